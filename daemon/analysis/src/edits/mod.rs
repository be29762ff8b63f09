//! What the source says about a comparison, in terms of the profiles alone, and the cost of each hunk.
//!
//! A snapshot stores an [`EditMap`], so its serialized form is kept for ever. It holds no source text.

mod charge;
mod counted;
mod groups;
mod hunk;
mod in_cases;
mod price;
mod proofs;
mod suspects;

use std::ops::Range;

use flameline_model::{EditPlace, OwnedIdentity};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use counted::Reach;
pub use hunk::{ExcerptLine, Hunk, Mark};
pub use price::Prices;
pub use proofs::{Proof, ProvenFile};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EditMap {
    /// By file, and in order.
    pub hunks: Vec<HunkPlace>,
    /// By side: the observed functions that a hunk touches.
    pub functions: [Vec<EditedFunction>; 2],
    /// Pairs of hunks of which the second adds code much like what the first deleted, the most alike first.
    pub alike: Vec<[usize; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HunkPlace {
    /// The baseline's and the current side's, from the root and with `/`. `None` where there is no such file.
    pub paths: [Option<String>; 2],
    /// The baseline's and the current side's, from 0.
    pub lines: [Range<u32>; 2],
    /// The function that it begins in.
    pub function: Option<String>,
    pub kind: HunkKind,
}

/// What a hunk's text says of the costs that it can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HunkKind {
    /// It changes only documents, comments, spacing, imports or names.
    Cosmetic,
    /// It adds or removes a wait, which most profilers give no caller.
    Waiting,
    Code,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditedFunction {
    pub identity: OwnedIdentity,
    /// As the source calls it. `None` for the code outside functions.
    pub name: Option<String>,
    /// The other side's source has it too.
    pub is_paired: bool,
    pub points: Vec<(OwnedPoint, Target)>,
    /// For every other point.
    pub otherwise: Option<Target>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept_calls: Vec<KeptCall>,
}

/// A call on a changed line that the line made before too, as often and with the same arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptCall {
    pub hunk: usize,
    /// The callee's own name, without its module or its class.
    pub name: String,
    /// What is charged for it in that hunk's place.
    pub target: Option<Target>,
}

/// A [`Point`](crate::Point) that needs no profile.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OwnedPoint {
    Line(Option<String>, u32),
    Call(OwnedIdentity),
}

/// What is charged for the weight at a point.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// The hunk that changed the line.
    Changed(usize),
    /// The hunks that can have changed what an untouched or unknown line costs. Never empty.
    Near(Vec<usize>),
    /// The code uses a constant that this hunk changed, so the edits near its callers are not to blame.
    Constant(usize),
}

/// What the source shows of a baseline function and a current one, where the profiles suggest otherwise.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Correction {
    pub functions: [OwnedIdentity; 2],
    pub are_same: bool,
}

/// What the diff shows of the functions themselves. It is known before any hunk is priced.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceFacts {
    pub corrections: Vec<Correction>,
    /// By side: what the source calls the functions that the profiler left anonymous.
    #[serde(default)]
    pub names: [Vec<(OwnedIdentity, String)>; 2],
}

impl SourceFacts {
    /// The same for the sides the other way round.
    pub fn swap(&mut self) {
        self.corrections.iter_mut().for_each(|it| it.functions.reverse());
        self.names.reverse();
    }
}

impl HunkPlace {
    /// The current side's path, unless the file was deleted, and the line by which `git diff -U0` numbers it.
    pub fn start(&self) -> (&str, u32) {
        (self.paths.iter().flatten().last().map_or("", String::as_str), hunk::header_line(&self.lines[1]))
    }
}

impl EditedFunction {
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.points
            .iter()
            .map(|(_, target)| target)
            .chain(&self.otherwise)
            .chain(self.kept_calls.iter().flat_map(|it| &it.target))
    }
}

impl EditMap {
    /// Finds the hunk at a place that the recorder noted. The map's paths start at the reader's root, which may lie within
    /// the repository.
    pub(super) fn finder(&self) -> impl Fn(&EditPlace) -> Option<usize> {
        let path_of = |at: usize| self.hunks[at].start().0.trim_start_matches("../");
        let known =
            FxHashMap::from_iter((0..self.hunks.len()).map(|at| ((path_of(at), &self.hunks[at].lines), at)));
        move |EditPlace { path, lines }| {
            let mut endings = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
            endings.find_map(|start| known.get(&(&path[start..], lines.as_ref()?)).copied())
        }
    }

    /// Whether every index in it is a hunk's, which a damaged file's may not be.
    pub fn is_whole(&self) -> bool {
        let mut targets = self.functions.iter().flatten().flat_map(EditedFunction::targets);
        let are_hunks =
            |hunks: &[usize]| !hunks.is_empty() && hunks.iter().all(|&hunk| hunk < self.hunks.len());
        targets.all(|target| are_hunks(target.hunks())) && self.alike.iter().all(|pair| are_hunks(pair))
    }

    /// The same for the sides the other way round.
    pub fn swap(&mut self) {
        self.functions.reverse();
        self.alike.iter_mut().for_each(|pair| pair.reverse());
        for hunk in &mut self.hunks {
            hunk.paths.reverse();
            hunk.lines.reverse();
        }
    }
}

impl Target {
    pub fn hunks(&self) -> &[usize] {
        match self {
            Self::Changed(hunk) | Self::Constant(hunk) => std::slice::from_ref(hunk),
            Self::Near(hunks) => hunks,
        }
    }
}
