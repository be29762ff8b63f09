//! What the recorder found by undoing hunks and measuring again.
//!
//! Recordings and snapshots store these types, so their serialized form is kept for ever.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proofs {
    pub time: Option<Findings>,
    pub memory: Option<Findings>,
    /// The same code has another peak memory in the baseline's folder, and that is most of the rise.
    pub is_memory_of_folder: bool,
    /// A sentence on why a rise has no proof, or only a part of it has.
    pub obstacle: Option<String>,
    /// The versions of the code that were measured.
    pub experiments: usize,
}

/// About one rise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    /// The cases whose time was measured together. If there are none, it was the whole command.
    pub cases: Vec<String>,
    pub causes: Vec<Cause>,
    /// The edits that a profile pointed to, and that turned out to hold none of the rise.
    pub cleared: Vec<(EditPlace, Taken)>,
    /// The causes leave nothing of the rise, so no other edit has a part in it.
    pub is_complete: bool,
}

/// Edits that were undone together, and changed the measurement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    /// The edit that holds the cost. Several are each free without the others.
    pub holders: Vec<EditPlace>,
    /// The edits without which it does not build or run.
    pub along: Vec<EditPlace>,
    /// Nothing tells which of the group holds the cost, so the holder only stands for it.
    pub is_guess: bool,
    pub taken: Taken,
    /// The cases of whose rise it is most.
    pub cases: Vec<String>,
}

/// How much of a rise an experiment took back, where 1 is all of it. Undoing a gain takes back less than 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Taken {
    pub part: f64,
    /// Half its 95% interval.
    pub margin: f64,
}

/// A hunk, or a whole file that has none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EditPlace {
    /// From the repository's root. It is the current side's, unless the file was deleted.
    pub path: String,
    /// In the baseline and on the current side, from 0.
    pub lines: Option<[Range<u32>; 2]>,
}
