use std::borrow::Cow;

/// Enough of a line to tell whose reply it is.
const HEAD_BYTES: usize = 64;

/// Splits on byte 0x0A alone: Codex sends U+2028 raw. Each byte is looked at once.
#[derive(Debug)]
pub struct Framer {
    partial: Vec<u8>,
    limit: usize,
    /// The rest of a line that was too large is being dropped.
    is_skipping: bool,
}

/// The first bytes of a line that is over the limit. The next line is read as usual.
#[derive(Debug, PartialEq)]
pub struct TooLarge(pub Vec<u8>);

impl Framer {
    pub fn new(limit: usize) -> Self {
        Self { partial: Vec::new(), limit, is_skipping: false }
    }

    /// Takes the next piece off `chunk`, and returns the line that it completes, if any.
    pub fn next_line<'a>(&mut self, chunk: &mut &'a [u8]) -> Result<Option<Cow<'a, [u8]>>, TooLarge> {
        let end = memchr::memchr(b'\n', chunk);
        let (piece, rest) = chunk.split_at(end.unwrap_or(chunk.len()));
        *chunk = rest.get(1..).unwrap_or_default();
        if self.is_skipping {
            self.is_skipping = end.is_none();
            return Ok(None);
        }
        let needed = self.partial.len() + piece.len();
        if needed > self.limit {
            self.is_skipping = end.is_none();
            let head = std::mem::take(&mut self.partial).into_iter().chain(piece.iter().copied());
            return Err(TooLarge(head.take(HEAD_BYTES.min(self.limit)).collect()));
        }
        if end.is_some() && self.partial.is_empty() {
            return Ok(Some(Cow::Borrowed(piece)));
        }
        if needed > self.partial.capacity() {
            // Electron's allocator copies on each growth, while pages that stay untouched cost nothing.
            self.partial.reserve_exact(needed.saturating_mul(8).min(self.limit) - self.partial.len());
        }
        self.partial.extend_from_slice(piece);
        Ok(end.map(|_| Cow::Owned(std::mem::take(&mut self.partial))))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn frame(stream: &[u8], chunk_size: usize, limit: usize) -> Vec<Result<Vec<u8>, TooLarge>> {
        let (mut framer, mut lines) = (Framer::new(limit), Vec::new());
        for mut chunk in stream.chunks(chunk_size) {
            while !chunk.is_empty() {
                lines.extend(framer.next_line(&mut chunk).map(|line| line.map(Cow::into_owned)).transpose());
            }
            assert!(framer.partial.len() <= limit);
        }
        lines
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn chunking_changes_neither_the_lines_nor_where_the_limit_strikes(
            stream in prop::collection::vec(prop_oneof![1 => Just(b'\n'), 9 => any::<u8>()], 0..400),
            chunk_size in 1..50usize,
            limit in 1..60usize,
        ) {
            let framed = |line: &[u8]| if line.len() > limit { Err(TooLarge(line[..limit].into())) } else { Ok(line.into()) };
            let mut expected: Vec<_> = stream.split(|&byte| byte == b'\n').map(framed).collect();
            expected.pop_if(|unfinished| unfinished.is_ok());
            prop_assert_eq!(frame(&stream, chunk_size, limit), expected);
        }
    }
}
