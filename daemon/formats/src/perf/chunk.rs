//! The part of reading perf's text that runs on all cores: finding plain samples, and hashing their call chains.
//!
//! A plain sample is a header, rows that start with a tab, and a blank line. Other text is read line by line.

use std::ops::Range;

use super::lines::Header;
use crate::prefixes::Batch;

#[derive(Default)]
pub(super) struct Chunk {
    /// One run of them, with nothing in between.
    pub samples: Vec<PlainSample>,
    /// Their call chains.
    pub batch: Batch<256>,
}

/// Offsets are those of the chunk.
pub(super) struct PlainSample {
    pub start: usize,
    /// Without the end of its last line.
    pub chain: Range<usize>,
    /// With the header and the blank line.
    pub lines: usize,
    /// The header, without its texts.
    numbers: Header<'static>,
    comm: Range<usize>,
    event: Option<Range<usize>>,
}

impl Chunk {
    pub fn parse(&mut self, text: &[u8]) {
        self.samples.clear();
        self.batch.clear();
        let mut start = 0;
        for end in memchr::memmem::find_iter(text, b"\n\n") {
            // More rows of the same sample may follow a blank line.
            match PlainSample::parse(text, start..end).filter(|_| is_unindented(&text[end + 2..])) {
                Some(sample) => {
                    self.batch.add_backwards(&text[sample.chain.clone()]);
                    self.samples.push(sample);
                }
                None if self.samples.is_empty() => {}
                None => break,
            }
            start = end + 2;
        }
    }
}

impl PlainSample {
    fn parse(text: &[u8], Range { start, end }: Range<usize>) -> Option<Self> {
        let line = str::from_utf8(&text[start..start + memchr::memchr(b'\n', &text[start..end])?]).ok()?;
        let chain = start + line.len() + 1..end;
        let header =
            Header::parse(line).filter(|header| !header.is_side_band() && header.frame().is_none())?;
        let within = |part: &str| {
            let from = part.as_ptr().addr() - text.as_ptr().addr();
            from..from + part.len()
        };
        (is_unindented(line.as_bytes()) && text[chain.start] == b'\t').then(|| Self {
            start,
            lines: memchr::memchr_iter(b'\n', &text[chain.clone()]).count() + 3,
            chain,
            comm: within(header.comm),
            event: header.event.map(within),
            numbers: Header { comm: "", event: None, rest: "", ..header },
        })
    }

    pub fn header<'a>(&self, text: &'a [u8]) -> Header<'a> {
        let part = |range: &Range<usize>| str::from_utf8(&text[range.clone()]).unwrap_or_default();
        Header { comm: part(&self.comm), event: self.event.as_ref().map(part), ..self.numbers }
    }
}

/// Whether the first line of `text` is surely no row of a call chain, and no comment.
fn is_unindented(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| first > b' ' && !matches!(first, b'#' | b'|'))
        && text.get(16) != Some(&b'\t')
}
