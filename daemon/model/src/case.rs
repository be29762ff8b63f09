//! The tests and benchmarks of a recorded command.
//!
//! Recordings and snapshots store these types, so their serialized form is kept for ever.

use serde::{Deserialize, Serialize};

use crate::EditPlace;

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
    /// Those that a benchmark makes in a run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rounds: Option<u64>,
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

/// What the recorder found out about a case whose time changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangedCase {
    pub name: String,
    pub definition: Option<CaseLine>,
    /// The number of the recording in which it ran alone, if one was made.
    pub alone: Option<usize>,
    /// The hunks to which that recording traced the change, the largest first.
    pub hunks: Vec<CaseHunk>,
}

/// The line that names a case's function, on the current side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseLine {
    /// From the repository's root.
    pub path: String,
    /// From 0.
    pub line: u32,
    /// Of the line's text, which finds it again after an edit.
    pub fingerprint: String,
}

/// One hunk, or several of one file that the profile cannot tell apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseHunk {
    pub places: Vec<EditPlace>,
    /// How much of the case's change it explains, up to 1.
    pub part: f64,
}

impl Case {
    /// The one that a user means: that of this very name, or else the only one whose name holds the text in any letter
    /// case. The error has the names that fit, if several do.
    pub fn find<'a>(names: impl Iterator<Item = &'a str>, wanted: &str) -> Result<&'a str, Vec<&'a str>> {
        let part = wanted.to_lowercase();
        let fitting = Vec::from_iter(names.filter(|name| name.to_lowercase().contains(&part)));
        let ending =
            Vec::from_iter(fitting.iter().copied().filter(|name| name.to_lowercase().ends_with(&part)));
        match (fitting.iter().find(|name| **name == wanted), &fitting[..], &ending[..]) {
            (Some(name), ..) | (_, [name], _) | (_, _, [name]) => Ok(name),
            _ => Err(fitting),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_found_by_a_part_of_its_name() {
        let find =
            |wanted| Case::find(["a::test_area", "a::test_area_big", "a::test_sum"].into_iter(), wanted);
        assert_eq!([find("SUM"), find("test_area")], [Ok("a::test_sum"), Ok("a::test_area")]);
        assert_eq!([find("are"), find("none")], [Err(vec!["a::test_area", "a::test_area_big"]), Err(vec![])]);
    }
}
