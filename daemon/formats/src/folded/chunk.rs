//! The part of reading folded stacks that runs on all cores: from text to numbered names.

use std::ops::Range;

use flameline_model::FrameId;

use super::line::Line;
use crate::memo::Memo;

/// One worker's state: the names it has met, and its current chunk.
#[derive(Default)]
pub(super) struct Chunk {
    numbers: Memo<u32>,
    /// By number. A name has its frame once a committed chunk has used it.
    pub names: Vec<Name>,
    pub samples: Vec<Sample>,
    /// The names of each sample, after those that it shares with the one before.
    pub tails: Vec<u32>,
    pub lines: usize,
    /// The lines that are no samples, counted from the chunk's start.
    pub skipped: Vec<usize>,
    /// Where each frame of the previous sample's stack ends.
    ends: Vec<usize>,
}

pub(super) enum Name {
    /// Where it stands in the current chunk.
    New(Range<usize>),
    Known(FrameId),
}

pub(super) struct Sample {
    /// Counted from the chunk's start.
    pub line: usize,
    pub weight: f64,
    /// How many outer frames are those of the sample before.
    pub shared: usize,
    pub own: usize,
}

impl Chunk {
    pub fn parse(&mut self, text: &[u8], terminator: u8) {
        self.samples.clear();
        self.tails.clear();
        self.skipped.clear();
        self.ends.clear();
        self.lines = 0;
        let (mut start, mut previous) = (0, &text[..0]);
        for end in memchr::memchr_iter(terminator, text)
            .chain((!text.ends_with(&[terminator])).then_some(text.len()))
        {
            let line = &text[start..end];
            match Line::parse(line) {
                Line::Blank => {}
                Line::Other => self.skipped.push(self.lines),
                Line::Sample { stack, weight } => {
                    let indent = line.len() - line.trim_ascii_start().len();
                    self.add(stack, start + indent, previous, weight);
                    previous = stack;
                }
            }
            self.lines += 1;
            start = end + 1;
        }
    }

    /// `stack` stands at `offset` in the chunk. Real files are sorted, so most of it repeats `previous`.
    #[inline]
    fn add(&mut self, stack: &[u8], offset: usize, previous: &[u8], weight: f64) {
        let common = common_prefix(stack, previous);
        let shared = self.ends.partition_point(|&end| end < common);
        self.ends.truncate(shared);
        if !stack.is_empty() {
            let from = self.ends.last().map_or(0, |end| end + 1);
            let mut start = from;
            for end in memchr::memchr_iter(b';', &stack[from..]).map(|end| from + end).chain([stack.len()]) {
                let number = self.number(&stack[start..end], offset + start);
                self.tails.push(number);
                self.ends.push(end);
                start = end + 1;
            }
        }
        self.samples.push(Sample { line: self.lines, weight, shared, own: self.ends.len() - shared });
    }

    #[inline]
    fn number(&mut self, name: &[u8], offset: usize) -> u32 {
        self.numbers.get(name).unwrap_or_else(|| {
            let number = self.names.len() as u32;
            self.numbers.insert(name, number);
            self.names.push(Name::New(offset..offset + name.len()));
            number
        })
    }
}

#[inline]
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 32;
    let blocks = a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0);
    let whole = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}
