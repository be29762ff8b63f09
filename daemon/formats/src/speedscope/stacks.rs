//! `samples`, which is most of a file: stacks, each an array of frame indices.

use std::io::BufRead;
use std::ops::Range;

use flameline_model::{Builder, FrameId, StackId};

use super::Indices;
use crate::Result;
use crate::json::{Bulk, Json, after_space, plain_integers};
use crate::memo::{Fingerprint, Memo};
use crate::prefixes::{Batch, Prefixes};

/// In place of a sample that is no array.
pub(super) const NO_STACK: StackId = StackId(u32::MAX);

/// How many samples are looked up together.
const BATCH: usize = 256;

/// Stacks whose frames are the file's own indices.
#[derive(Default)]
pub(super) struct RawStacks {
    pub builder: Builder,
    pub indices: Indices,
    /// By the whole text of a sample.
    memo: Memo<StackId>,
    prefixes: Prefixes,
    batch: Batch<32>,
}

/// What may be an array of plain integers.
struct Candidate {
    /// Between its brackets.
    inside: Range<usize>,
    key: Fingerprint,
}

#[derive(Default)]
struct Chunk {
    candidates: Vec<Candidate>,
    /// Where the sample after them starts.
    end: usize,
}

impl Chunk {
    fn parse(&mut self, text: &[u8]) {
        self.candidates.clear();
        self.candidates.extend(candidates(text));
        let ends_text =
            |last: &Candidate| after_comma(&text[last.inside.end + 1..]).is_some_and(<[u8]>::is_empty);
        self.end = match self.candidates.last() {
            Some(last) if ends_text(last) => text.len(),
            _ => self.candidates.pop().map_or(0, |last| last.inside.start - 1),
        };
    }
}

impl RawStacks {
    /// `None` when the value is no array.
    pub fn read_samples(&mut self, json: &mut Json) -> Result<Option<Vec<StackId>>> {
        if json.peek()? != b'[' {
            return json.skip().map(|()| None);
        }
        // Once a sample is not plain, the rest of its batch is read the general way, not to be hashed again.
        let (mut samples, mut general_until) = (Vec::new(), 0);
        let mut bulk = Bulk::new(json);
        json.array()?;
        while json.element()? {
            bulk.read(json, b"[", Chunk::parse, |chunk, text| self.commit(chunk, text, &mut samples))?;
            json.peek()?;
            let (before, window) = (samples.len(), json.input.window());
            let candidates =
                if before < general_until { Vec::new() } else { candidates(window).take(BATCH).collect() };
            general_until = general_until.max(before + candidates.len());
            self.read_plain(window, &candidates, &mut samples);
            match candidates[..samples.len() - before].last() {
                Some(last) => json.input.consume(last.inside.end + 1),
                None => samples.push(self.read_any(json)?),
            }
        }
        Ok(Some(samples))
    }

    /// Returns how much of `text` was read.
    fn commit(&mut self, chunk: &Chunk, text: &[u8], samples: &mut Vec<StackId>) -> usize {
        for candidates in chunk.candidates.chunks(BATCH) {
            let before = samples.len();
            self.read_plain(text, candidates, samples);
            if let Some(unread) = candidates.get(samples.len() - before) {
                return unread.inside.start - 1;
            }
        }
        chunk.end
    }

    /// Reads the candidates up to the first that is not plain.
    fn read_plain(&mut self, text: &[u8], candidates: &[Candidate], samples: &mut Vec<StackId>) {
        let first = samples.len();
        samples.extend(candidates.iter().map(|sample| self.memo.get(sample.key).unwrap_or(NO_STACK)));
        let new: Vec<_> = (first..).zip(candidates).filter(|&(at, _)| samples[at] == NO_STACK).collect();
        self.batch.clear();
        new.iter().for_each(|(_, sample)| self.batch.add(&text[sample.inside.clone()]));
        self.prefixes.recognise(&mut self.batch);
        for (index, &(at, sample)) in new.iter().enumerate() {
            if !self.push_frames(index, &text[sample.inside.start..=sample.inside.end]) {
                self.batch.truncate(index);
                samples.truncate(at);
                break;
            }
        }
        for (&(at, sample), stack) in new.iter().zip(self.prefixes.intern(&self.batch, &mut self.builder)) {
            samples[at] = stack;
            self.memo.insert_bounded(sample.key, stack);
        }
    }

    /// `text` follows the opening bracket. Returns whether it is plain.
    fn push_frames(&mut self, index: usize, text: &[u8]) -> bool {
        let from = memchr::memrchr(b',', &text[..self.batch.known(index)]).map_or(0, |comma| comma + 1);
        let push = |frame, end| self.batch.push(index, from + end, FrameId(frame));
        text == b"]" || plain_integers(&text[from..], Indices::FIRST_INVALID - 1, push)
    }

    fn read_any(&mut self, json: &mut Json) -> Result<StackId> {
        if json.peek()? != b'[' {
            return json.skip().map(|()| NO_STACK);
        }
        let frames = json.list(|json| Ok(self.indices.frame(json.scalar()?)))?;
        Ok(frames.into_iter().fold(StackId::EMPTY, |stack, frame| self.builder.stack(stack, frame)))
    }
}

/// The bracketed texts that `text` starts with, as long as commas part them.
fn candidates(text: &[u8]) -> impl Iterator<Item = Candidate> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let inside = rest.strip_prefix(b"[")?;
        let (start, length) = (text.len() - inside.len(), memchr::memchr(b']', inside)?);
        rest = after_comma(&inside[length + 1..]).unwrap_or_default();
        Some(Candidate { inside: start..start + length, key: Fingerprint::from(&inside[..length]) })
    })
}

fn after_comma(text: &[u8]) -> Option<&[u8]> {
    after_space(text).strip_prefix(b",").map(after_space)
}
