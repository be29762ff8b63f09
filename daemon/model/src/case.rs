//! The tests and benchmarks of a recorded command.
//!
//! Recordings and snapshots store these types, so their serialized form is kept for ever.

use serde::{Deserialize, Serialize};

/// A test or a benchmark of either side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// Its runner's name for it, with its parameters.
    pub name: String,
    pub kind: CaseKind,
    pub status: CaseStatus,
    /// The step in which its runner gives a time. 0 if that is too fine to matter.
    #[serde(default)]
    pub resolution_ms: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseKind {
    Test,
    /// Its time is that of one round.
    Benchmark,
}

/// Only a case that is the same on both sides is run and compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseStatus {
    Both,
    Added,
    Removed,
    /// Its own code differs between the sides.
    Edited,
    /// It fails on a side.
    Failed,
}
