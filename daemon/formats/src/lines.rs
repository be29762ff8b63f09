//! The lines of a text, for the formats that are read one line at a time.

use flameline_model::Warning;

use crate::{Error, Input, Result, decode};

/// Gives `read` each line with its number and without the space at its end. An error gets the line's number.
pub(crate) fn for_each(input: &mut Input, mut read: impl FnMut(usize, &str) -> Result<()>) -> Result<()> {
    let (terminator, mut number) = (decode::line_terminator(input.window()), 0);
    let mut next = |line: &[u8]| {
        number += 1;
        read(number, &decode::text(line.trim_ascii_end()))
            .map_err(|cause| Error::at(format!("line {number}"), cause))
    };
    loop {
        let length = memchr::memrchr(terminator, input.window()).map_or(0, |last| last + 1);
        input.split_off(length).split_inclusive(|&byte| byte == terminator).try_for_each(&mut next)?;
        if !input.grow()? {
            return if input.window().is_empty() { Ok(()) } else { next(input.window()) };
        }
    }
}

/// The lines of a file's first bytes that are not blank, without the space at their ends.
pub(crate) fn of_head(head: &[u8]) -> impl Iterator<Item = &str> + Clone {
    let lines = head.split(|byte| matches!(byte, b'\r' | b'\n')).map(<[u8]>::trim_ascii_end);
    let valid_start = |line| <[u8]>::utf8_chunks(line).next().map(|chunk| chunk.valid());
    lines.filter_map(valid_start)
}

/// The lines that a reader could make nothing of.
#[derive(Default)]
pub(crate) struct Skipped {
    count: usize,
    first: usize,
}

impl Skipped {
    pub fn add(&mut self, number: usize) {
        self.first = if self.count == 0 { number } else { self.first.min(number) };
        self.count += 1;
    }

    /// The last one turned out to have a meaning.
    pub fn take_back(&mut self) {
        self.count -= 1;
    }

    /// `what` reads on from "lines that are".
    pub fn warning(&self, what: &str) -> Option<Warning> {
        let Self { count, first } = *self;
        let lines = if count == 1 { "1 line that is".to_owned() } else { format!("{count} lines that are") };
        let message = format!("skipped {lines} {what}; the first is line {first}");
        (count > 0).then(|| Warning::new("skipped-lines", message))
    }
}
