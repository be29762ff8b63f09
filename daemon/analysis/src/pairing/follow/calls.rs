//! Who calls a function and whom it calls, as evidence of which function it is.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Evidence;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Calls {
    pub callers: NameSet,
    pub callees: NameSet,
    /// The least hash of a callee's recorded name.
    pub first_callee: Option<u64>,
}

/// What the calls of two functions say about their being one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Likeness {
    /// They share a callee.
    Alike,
    /// A shared caller says little, since one caller reaches all the methods of a name.
    Silent,
    /// They have different callees or, failing callees, different callers.
    Unlike,
}

impl Calls {
    pub fn union(self, other: Self) -> Self {
        Self {
            callers: self.callers.union(other.callers),
            callees: self.callees.union(other.callees),
            first_callee: self.first_callee.into_iter().chain(other.first_callee).min(),
        }
    }

    pub fn likeness(self, other: Self) -> Likeness {
        if self.callees.overlaps(other.callees) {
            Likeness::Alike
        } else if self.callees.agrees_with(other.callees) && self.callers.agrees_with(other.callers) {
            Likeness::Silent
        } else {
            Likeness::Unlike
        }
    }
}

/// A set of names, one hashed bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct NameSet(u128);

impl NameSet {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether they share a name, or one of them is empty and so says nothing.
    pub fn agrees_with(self, other: Self) -> bool {
        self.is_empty() || other.is_empty() || self.overlaps(other)
    }

    /// Whether they share at least half of the names of the larger.
    pub fn is_mostly(self, other: Self) -> bool {
        self.overlaps(other)
            && 2 * (self.0 & other.0).count_ones() >= self.0.count_ones().max(other.0.count_ones())
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

pub(super) fn hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

pub(super) fn of_entries(evidence: &Evidence<'_>) -> Vec<Calls> {
    let catalog = evidence.catalog;
    let marks: Vec<(NameSet, u64)> = (catalog.entries.iter().zip(0..))
        .map(|(entry, index)| {
            (NameSet(1 << (hash(&evidence.key(index).text) % 128)), hash(entry.identity.name))
        })
        .collect();
    let mut calls = vec![Calls::default(); marks.len()];
    for (side, index, run) in catalog.sides.all_runs() {
        let entry_of = &catalog.entry_of[side as usize][index];
        for node in run.tree.nodes.iter().skip(1).filter(|node| node.parent != 0) {
            let caller = entry_of[run.tree.nodes[node.parent as usize].function.index()];
            let Some((caller, callee)) = caller.zip(entry_of[node.function.index()]) else { continue };
            let (caller, callee) = (caller as usize, callee as usize);
            let (callee_name, recorded) = marks[callee];
            let call = Calls { callees: callee_name, first_callee: Some(recorded), ..Calls::default() };
            calls[callee].callers = calls[callee].callers.union(marks[caller].0);
            calls[caller] = calls[caller].union(call);
        }
    }
    calls
}
