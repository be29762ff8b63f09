//! Nodes exactly as V8 writes them, which need no JSON parser and can be found anywhere in a file.

use std::ops::Range;

use crate::json::{plain_integer, plain_integers};
use crate::memo::Fingerprint;

pub(super) const OPENING: &[u8] = br#"{"id":"#;

/// The plain nodes that a text starts with, each followed by a comma.
#[derive(Default)]
pub(super) struct Chunk {
    pub nodes: Vec<Node>,
    pub children: Vec<u32>,
    /// Lines and their ticks.
    pub ticks: Vec<(u32, u64)>,
    /// Where the node after them starts.
    pub end: usize,
}

pub(super) struct Node {
    pub start: usize,
    pub id: u32,
    /// Up to the first `}`, which need not be the call frame's own.
    pub call_frame: Range<usize>,
    pub key: Fingerprint,
    pub hits: u32,
    /// In the chunk's lists.
    pub children: Range<usize>,
    pub ticks: Range<usize>,
}

impl Chunk {
    pub fn parse(&mut self, text: &[u8]) {
        self.nodes.clear();
        self.children.clear();
        self.ticks.clear();
        self.end = 0;
        while let Some(rest) = self.add(text) {
            self.end = text.len() - rest.len();
        }
    }

    /// Adds the node at `self.end`, and returns what follows its comma.
    #[inline]
    fn add<'a>(&mut self, text: &'a [u8]) -> Option<&'a [u8]> {
        let (id, rest) = integer(text[self.end..].strip_prefix(OPENING)?)?;
        let rest = rest.strip_prefix(br#","callFrame":"#)?;
        let from = text.len() - rest.len();
        let (call_frame, rest) = rest.split_at(memchr::memchr(b'}', rest)? + 1);
        let (hits, mut rest) = rest.strip_prefix(br#","hitCount":"#).map_or(Some((0, rest)), integer)?;

        let (first_child, first_ticks) = (self.children.len(), self.ticks.len());
        if let Some(list) = rest.strip_prefix(br#","children":["#) {
            let mut end = 0;
            let add = |child, after| {
                self.children.push(child);
                end = after;
            };
            let is_plain = list.starts_with(b"]") || plain_integers(list, u32::MAX, add);
            rest = is_plain.then(|| &list[end + 1..])?;
        }
        if let Some(mut list) = rest.strip_prefix(br#","positionTicks":["#) {
            rest = loop {
                let (line, after) = integer(list.strip_prefix(br#"{"line":"#)?)?;
                let (ticks, after) = integer(after.strip_prefix(br#","ticks":"#)?)?;
                self.ticks.push((line, ticks.into()));
                match after.strip_prefix(b"},") {
                    Some(more) => list = more,
                    None => break after.strip_prefix(b"}]")?,
                }
            };
        }
        let rest = rest.strip_prefix(b"},")?;
        self.nodes.push(Node {
            start: self.end,
            id,
            call_frame: from..from + call_frame.len(),
            key: call_frame.into(),
            hits,
            children: first_child..self.children.len(),
            ticks: first_ticks..self.ticks.len(),
        });
        Some(rest)
    }
}

#[inline]
fn integer(text: &[u8]) -> Option<(u32, &[u8])> {
    let (value, length) = plain_integer(text)?;
    Some((value.try_into().ok()?, &text[length..]))
}
