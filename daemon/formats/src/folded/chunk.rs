//! The part of reading folded stacks that runs on all cores: finding lines, and hashing their prefixes.

use std::ops::Range;

use super::line::Line;
use crate::prefixes::Batch;

#[derive(Default)]
pub(super) struct Chunk {
    pub samples: Vec<Sample>,
    /// The samples' stacks.
    pub batch: Batch<128>,
    pub lines: usize,
    /// The lines that are no samples, counted from the chunk's start.
    pub skipped: Vec<(usize, Skip)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Skip {
    Comment,
    Negative,
    Other,
}

pub(super) struct Sample {
    /// Counted from the chunk's start.
    pub line: usize,
    pub weight: f64,
    /// Where its stack stands in the chunk.
    pub text: Range<usize>,
    /// It holds a `; `, so where a frame ends depends on what follows. Its prefixes then mean nothing.
    pub has_inner_semicolon: bool,
}

impl Chunk {
    pub fn parse(&mut self, text: &[u8], terminator: u8) {
        self.samples.clear();
        self.batch.clear();
        self.skipped.clear();
        self.lines = 0;
        let unterminated = (!text.ends_with(&[terminator])).then_some(text.len());
        let (mut start, mut spaced) = (0, memchr::memmem::find_iter(text, b"; ").peekable());
        for end in memchr::memchr_iter(terminator, text).chain(unterminated) {
            let line = &text[start..end];
            let has_inner_semicolon = std::iter::from_fn(|| spaced.next_if(|&at| at < end)).count() > 0;
            match Line::parse(line) {
                Line::Blank => {}
                Line::Comment => self.skipped.push((self.lines, Skip::Comment)),
                Line::Negative => self.skipped.push((self.lines, Skip::Negative)),
                Line::Other => self.skipped.push((self.lines, Skip::Other)),
                Line::Sample { stack, weight } => {
                    let start = end - line.trim_ascii_start().len();
                    self.batch.add(if has_inner_semicolon { &[] } else { stack });
                    let text = start..start + stack.len();
                    self.samples.push(Sample { line: self.lines, weight, text, has_inner_semicolon });
                }
            }
            self.lines += 1;
            start = end + 1;
        }
    }
}
