use std::collections::VecDeque;

/// The last `limit` raw bytes of a stream.
#[derive(Debug)]
pub struct StderrTail {
    bytes: VecDeque<u8>,
    limit: usize,
    dropped: u64,
}

impl StderrTail {
    pub fn new(limit: usize) -> Self {
        Self { bytes: VecDeque::new(), limit, dropped: 0 }
    }

    pub fn push(&mut self, chunk: &[u8]) {
        let (skipped, kept) = chunk.split_at(chunk.len().saturating_sub(self.limit));
        let displaced = (self.bytes.len() + kept.len()).saturating_sub(self.limit);
        self.bytes.drain(..displaced);
        self.bytes.extend(kept);
        self.dropped += (skipped.len() + displaced) as u64;
    }

    pub fn text(&mut self) -> String {
        String::from_utf8_lossy(self.bytes.make_contiguous()).into_owned()
    }

    pub fn dropped(&self) -> u64 {
        self.dropped
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn keeps_exactly_the_end_and_counts_the_rest(
            chunks in prop::collection::vec(prop::collection::vec(any::<u8>(), 0..40), 0..20),
            limit in 0..64usize,
        ) {
            let mut tail = StderrTail::new(limit);
            chunks.iter().for_each(|chunk| tail.push(chunk));
            let all = chunks.concat();
            let dropped = all.len().saturating_sub(limit);
            prop_assert_eq!(tail.dropped(), dropped as u64);
            prop_assert_eq!(tail.text(), String::from_utf8_lossy(&all[dropped..]));
        }
    }
}
