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
    pub skipped: Vec<usize>,
}

pub(super) struct Sample {
    /// Counted from the chunk's start.
    pub line: usize,
    pub weight: f64,
    /// Where its stack stands in the chunk.
    pub text: Range<usize>,
}

impl Chunk {
    pub fn parse(&mut self, text: &[u8], terminator: u8) {
        self.samples.clear();
        self.batch.clear();
        self.skipped.clear();
        self.lines = 0;
        let unterminated = (!text.ends_with(&[terminator])).then_some(text.len());
        let mut start = 0;
        for end in memchr::memchr_iter(terminator, text).chain(unterminated) {
            let line = &text[start..end];
            match Line::parse(line) {
                Line::Blank => {}
                Line::Other => self.skipped.push(self.lines),
                Line::Sample { stack, weight } => {
                    self.add(stack, end - line.trim_ascii_start().len(), weight)
                }
            }
            self.lines += 1;
            start = end + 1;
        }
    }

    fn add(&mut self, stack: &[u8], start: usize, weight: f64) {
        self.batch.add(stack);
        self.samples.push(Sample { line: self.lines, weight, text: start..start + stack.len() });
    }
}
