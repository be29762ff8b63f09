//! What the recorder found by counting calls, executed lines and allocated bytes.
//!
//! Recordings and snapshots store these types, so their serialized form is kept for ever.

use serde::{Deserialize, Serialize};

use crate::{EditPlace, Identity};

/// The value type of a recording's allocations, in bytes.
pub const ALLOCATED: &str = "allocated";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reasons {
    /// For the profiled functions that may get a hint.
    pub calls: Vec<FunctionCalls>,
    /// For the hunks that are code.
    pub executions: Vec<Executions>,
    /// The hunks that belong to tests and benchmarks which were left out of the runs.
    pub left_out: Vec<EditPlace>,
    pub allocations: Option<Allocations>,
    /// One sentence for each thing that could not be counted, which says why.
    pub lacking: Vec<String>,
}

/// How often something happened in one run of each side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CountPair {
    pub baseline: u64,
    pub current: u64,
    /// The most by which a side's second run gave another count.
    #[serde(default)]
    pub spread: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionCalls {
    /// Whether the identity is from the current side's profiles, or else from the baseline's.
    pub is_current: bool,
    pub identity: OwnedIdentity,
    pub calls: CountPair,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Executions {
    pub place: EditPlace,
    /// Whether either side ran any of the hunk's lines.
    pub reached: bool,
    /// For each side, the count of the line that ran most often. `None` unless it is known for both.
    pub counts: Option<CountPair>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allocations {
    pub whole: AllocatedBytes,
    /// Several hunks stand together if the stacks cannot tell them apart. Those that allocate nothing are left out.
    pub hunks: Vec<(Vec<EditPlace>, AllocatedBytes)>,
}

/// The bytes that one run of each side allocates, with those that are freed again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AllocatedBytes {
    pub baseline: f64,
    pub current: f64,
    /// The 95% interval of the change, in per cent of all that the baseline allocates.
    pub interval: Option<[f64; 2]>,
    /// The change is beyond noise.
    pub stands_out: bool,
}

/// An [`Identity`] that needs no profile.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct OwnedIdentity(String, Option<String>, Option<u64>, Option<u64>);

impl CountPair {
    pub fn is_approximate(self) -> bool {
        self.spread > 0
    }

    /// Whether the sides differ by clearly more than two runs of one side do.
    pub fn has_changed(self) -> bool {
        self.baseline.abs_diff(self.current) > self.spread.saturating_mul(3)
    }
}

impl OwnedIdentity {
    pub fn new(Identity { name, file, line, col }: Identity<'_>) -> Self {
        Self(name.into(), file.map(String::from), line, col)
    }

    pub fn get(&self) -> Identity<'_> {
        Identity { name: &self.0, file: self.1.as_deref(), line: self.2, col: self.3 }
    }
}
