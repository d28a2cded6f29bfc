use std::borrow::Cow;

/// Splits on byte 0x0A alone: Codex sends U+2028 raw. Each byte is looked at once.
#[derive(Debug)]
pub struct Framer {
    partial: Vec<u8>,
    limit: usize,
}

/// The stream cannot be read any further.
#[derive(Debug, PartialEq)]
pub struct TooLarge;

impl Framer {
    pub fn new(limit: usize) -> Self {
        Self { partial: Vec::new(), limit }
    }

    /// Takes the next whole line off `chunk`. When there is none, the rest is kept for the next chunk.
    pub fn next_line<'a>(&mut self, chunk: &mut &'a [u8]) -> Result<Option<Cow<'a, [u8]>>, TooLarge> {
        let end = memchr::memchr(b'\n', chunk);
        let (piece, rest) = chunk.split_at(end.unwrap_or(chunk.len()));
        *chunk = rest.get(1..).unwrap_or_default();
        let needed = self.partial.len() + piece.len();
        if needed > self.limit {
            self.partial = Vec::new();
            return Err(TooLarge);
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

    fn frame(stream: &[u8], chunk_size: usize, limit: usize) -> (Vec<Vec<u8>>, bool) {
        let (mut framer, mut lines) = (Framer::new(limit), Vec::new());
        for mut chunk in stream.chunks(chunk_size) {
            loop {
                match framer.next_line(&mut chunk) {
                    Ok(Some(line)) => lines.push(line.into_owned()),
                    Ok(None) => break,
                    Err(TooLarge) => return (lines, true),
                }
            }
            assert!(framer.partial.len() <= limit);
        }
        (lines, false)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn chunking_changes_neither_the_lines_nor_where_the_limit_strikes(
            stream in prop::collection::vec(prop_oneof![1 => Just(b'\n'), 9 => any::<u8>()], 0..400),
            chunk_size in 1..50usize,
            limit in 1..60usize,
        ) {
            let mut expected: Vec<Vec<u8>> = stream.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
            let too_large = expected.iter().position(|line| line.len() > limit);
            expected.truncate(too_large.unwrap_or(expected.len() - 1));
            prop_assert_eq!(frame(&stream, chunk_size, limit), (expected, too_large.is_some()));
        }
    }
}
