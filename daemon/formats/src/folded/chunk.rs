//! The part of reading folded stacks that runs on all cores: finding lines, and hashing their prefixes or names.

use std::ops::Range;

use super::line::{self, Line};
use crate::memo::Fingerprint;
use crate::prefixes::Batch;

#[derive(Default)]
pub(super) struct Chunk {
    pub samples: Vec<Sample>,
    /// The samples' stacks.
    pub batch: Batch<128>,
    /// Whether `batch` holds their prefixes. If not, all of their names have been found.
    pub has_prefixes: bool,
    /// The frames that no known prefix covers.
    pub names: Vec<Name>,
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
    /// A frame may hold a `; `, so where a frame ends depends on what follows. Its prefixes then mean nothing.
    pub has_inner_semicolon: bool,
}

pub(super) struct Name {
    pub sample: usize,
    /// Where it stands in the chunk.
    pub text: Range<usize>,
    pub key: Fingerprint,
}

impl Chunk {
    pub fn parse(&mut self, text: &[u8], terminator: u8, with_prefixes: bool) {
        self.has_prefixes = with_prefixes;
        self.samples.clear();
        self.batch.clear();
        self.skipped.clear();
        self.lines = 0;
        let unterminated = (!text.ends_with(&[terminator])).then_some(text.len());
        let (mut start, mut spaced) = (0, memchr::memmem::find_iter(text, b"; ").peekable());
        for end in memchr::memchr_iter(terminator, text).chain(unterminated) {
            let line = &text[start..end];
            let in_line = std::iter::from_fn(|| spaced.next_if(|&at| at < end));
            let has_inner_semicolon = in_line.filter(|&at| line::may_be_inner(&text[start..at])).count() > 0;
            match Line::parse(line) {
                Line::Blank => {}
                Line::Comment => self.skipped.push((self.lines, Skip::Comment)),
                Line::Negative => self.skipped.push((self.lines, Skip::Negative)),
                Line::Other => self.skipped.push((self.lines, Skip::Other)),
                Line::Sample { stack, weight } => {
                    let start = end - line.trim_ascii_start().len();
                    self.batch.add(if has_inner_semicolon || !with_prefixes { &[] } else { stack });
                    let text = start..start + stack.len();
                    self.samples.push(Sample { line: self.lines, weight, text, has_inner_semicolon });
                }
            }
            self.lines += 1;
            start = end + 1;
        }
        if !with_prefixes {
            self.find_names(text);
        }
    }

    pub fn find_names(&mut self, text: &[u8]) {
        self.names.clear();
        for (index, sample) in self.samples.iter().enumerate().filter(|(_, sample)| !sample.text.is_empty()) {
            let Range { start, end } = sample.text;
            let known = &text[start..start + self.batch.known(index)];
            let from = start + memchr::memrchr(b';', known).map_or(0, |separator| separator + 1);
            let mut start = from;
            let mut add = |end: usize| {
                self.names.push(Name {
                    sample: index,
                    text: start..end,
                    key: Fingerprint::from(&text[start..end]),
                });
                start = end + 1;
            };
            if sample.has_inner_semicolon {
                line::frame_ends(&text[from..end]).into_iter().for_each(|at| add(from + at));
            } else {
                memchr::memchr_iter(b';', &text[from..end]).for_each(|at| add(from + at));
                add(end);
            }
        }
    }
}
