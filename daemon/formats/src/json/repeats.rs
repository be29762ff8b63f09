//! Objects that a file repeats word for word. Finding one again is much faster than parsing it.

use std::io::BufRead;

use super::Json;
use crate::Result;
use crate::memo::{Fingerprint, Memo};

/// How many bytes ahead objects are looked up together. A longer object is never remembered.
const REACH: usize = 16 << 10;

/// Text from a `{` to the next `}`, with no other brace between.
#[derive(Clone, Copy)]
pub(super) struct Braced {
    offset: u64,
    length: usize,
    key: Fingerprint,
}

impl Json<'_, '_> {
    /// Reads an object with `read`, unless `memo` has seen the same text.
    ///
    /// Braced text is remembered only if it was the whole object. No object is a prefix of another, so a match
    /// is exact.
    #[inline]
    pub fn memoized<T: Copy>(
        &mut self,
        memo: &mut Memo<T>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.peek()?;
        let start = self.input.offset();
        while self.ahead.front().is_some_and(|braced| braced.offset < start) {
            self.ahead.pop_front();
        }
        if self.ahead.is_empty() {
            self.scan_ahead();
            memo.prefetch(self.ahead.iter().map(|braced| braced.key));
        }
        let Some(&Braced { length, key, .. }) = self.ahead.front().filter(|braced| braced.offset == start)
        else {
            return read(self);
        };
        if let Some(value) = memo.get(key) {
            self.input.consume(length);
            return Ok(value);
        }
        let value = read(self)?;
        if self.input.offset() - start == length as u64 {
            memo.insert_bounded(key, value);
        }
        Ok(value)
    }

    fn scan_ahead(&mut self) {
        let window = self.input.window();
        let mut open = None;
        for at in memchr::memchr2_iter(b'{', b'}', &window[..window.len().min(REACH)]) {
            if window[at] == b'{' {
                open = Some(at);
            } else if let Some(open) = open.take() {
                let (offset, text) = (self.input.offset() + open as u64, &window[open..=at]);
                self.ahead.push_back(Braced { offset, length: text.len(), key: text.into() });
            }
        }
    }
}
