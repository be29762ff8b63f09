//! A hunk with its price.

use std::ops::Range;

use flameline_model::CountPair;
use serde::Serialize;
use ts_rs::TS;

use super::Proof;
use crate::{Difference, RowId, Weights};

/// One hunk, or the span of several in one function that the profile cannot tell apart. An array of two holds the
/// baseline's and then the current side's.
#[derive(Clone, Debug)]
pub struct Hunk {
    /// Indices into [`EditMap::hunks`](super::EditMap::hunks), in order and in one file.
    pub parts: Vec<usize>,
    /// From the root, and `None` where there is no such file.
    pub paths: [Option<String>; 2],
    /// From 0.
    pub lines: [Range<u32>; 2],
    /// The edited function in which most of the change arose.
    pub function: Option<String>,
    /// The functions whose own change it explains.
    pub owners: Vec<RowId>,
    pub difference: Difference,
    /// The cases whose change it explains, as indices into the comparison's.
    pub cases: Vec<usize>,
    /// What undoing it did to the time, and to the peak memory.
    pub proof: Option<Proof>,
    pub memory_proof: Option<Proof>,
    /// Whether either side ran it. `None` if it is no code, or that was not counted.
    pub reached: Option<bool>,
    /// How often its busiest line ran.
    pub executions: Option<CountPair>,
    /// The bytes that it allocates, with all that it calls.
    pub allocated: Option<Difference>,
    /// Empty where the source is not at hand.
    pub excerpt: Vec<ExcerptLine>,
}

#[derive(Clone, Debug)]
pub struct ExcerptLine {
    pub mark: Mark,
    /// From 1. That of a removed line is the baseline's.
    pub line: u32,
    pub text: String,
    /// For the same work, with all that it calls.
    pub weights: Option<Weights>,
    /// It may well have weight, but the profile does not say which line made its calls.
    pub is_unknown: bool,
    /// Its cost changed.
    pub is_marked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "DiffMark")]
pub enum Mark {
    Same,
    Added,
    Removed,
}

impl Hunk {
    /// The current side's, unless the file was deleted.
    pub fn path(&self) -> &str {
        self.paths.iter().flatten().last().map_or("", String::as_str)
    }

    /// Its proof, if undoing it showed that it holds a cost.
    pub fn proven(&self) -> Option<&Proof> {
        self.proof.as_ref().filter(|proof| proof.holds)
    }

    /// The same for peak memory.
    pub fn proven_in_memory(&self) -> Option<&Proof> {
        self.memory_proof.as_ref().filter(|proof| proof.holds)
    }

    /// The change in what it allocates, if that is beyond noise.
    pub fn allocation_change(&self) -> Option<Difference> {
        self.allocated.filter(|it| it.stands_out)
    }

    /// As `git diff -U0` numbers it: its first new line or, if it has none, the line before it.
    pub fn line(&self) -> u32 {
        header_line(&self.lines[1])
    }

    /// The same for its old lines.
    pub fn baseline_line(&self) -> u32 {
        header_line(&self.lines[0])
    }

    /// The line to show it by, from 1: that of its changed lines whose cost changed most.
    pub fn main_line(&self) -> u32 {
        let added = self.excerpt.iter().filter(|it| it.mark == Mark::Added && it.is_marked);
        let size = |it: &&ExcerptLine| it.weights.map_or(0.0, |it| it.delta().abs());
        added.max_by(|a, b| size(a).total_cmp(&size(b))).map_or(self.line().max(1), |it| it.line)
    }
}

/// Lines count from 1 in a hunk's header, and an empty range is given by the line before it.
pub(super) fn header_line(lines: &Range<u32>) -> u32 {
    lines.start + u32::from(!lines.is_empty())
}
