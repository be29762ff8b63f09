//! Long arrays, whose elements are parsed on all cores for as long as they are written in the usual way.

use super::Json;
use crate::{Result, chunks};

/// An array that is shorter, in bytes, is not worth the threads.
const SHORT: u64 = 256 << 10;

/// When to hand an array to all cores next.
pub(crate) struct Bulk {
    /// An offset in the input.
    due: u64,
    /// It doubles with each try that gets nowhere.
    wait: u64,
}

impl Bulk {
    /// For the array that starts at the cursor.
    pub fn new(json: &Json) -> Self {
        Self { due: json.input.offset() + SHORT, wait: SHORT }
    }

    /// Where an element is due, reads any number of them with their commas, so that another is due.
    ///
    /// `opening` is how an element starts. `parse` and `commit` are those of [`chunks::while_taken`].
    #[inline]
    pub fn read<State: Default + Send>(
        &mut self,
        json: &mut Json,
        opening: &[u8],
        parse: impl Fn(&mut State, &[u8]) + Sync,
        commit: impl FnMut(&mut State, &[u8]) -> usize + Send,
    ) -> Result<()> {
        let start = json.input.offset();
        if start < self.due {
            return Ok(());
        }
        json.peek()?;
        chunks::while_taken(json.input, |text| memchr::memmem::rfind(text, opening), parse, commit)?;
        self.wait = if json.input.offset() - start < 4 * SHORT { 2 * self.wait } else { SHORT };
        self.due = json.input.offset() + self.wait;
        Ok(())
    }
}
