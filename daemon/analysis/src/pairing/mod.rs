//! Which baseline function is which current function.
//!
//! Pairing has one output, a map from each run's functions to rows. Everything else reads that map.

mod catalog;
mod corrections;
mod follow;

use flameline_model::{FunctionId, Identity, LineMeaning, Profile, index_type};
use rustc_hash::{FxHashMap, FxHashSet};

use self::catalog::Catalog;
use crate::side::Sides;
use crate::{Correction, Matching, Run, Which};

index_type!(
    /// A row of one [`Comparison`](crate::Comparison). It means nothing in another.
    RowId
);

/// A distinct identity of one side, in the first run that observed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub side: Which,
    pub run: u32,
    pub function: FunctionId,
}

impl Member {
    pub(crate) fn profile(self, sides: &Sides) -> &Profile {
        &sides.runs(self.side)[self.run as usize].profile
    }

    pub(crate) fn identity(self, sides: &Sides) -> Identity<'_> {
        self.profile(sides).identity(self.function)
    }
}

#[derive(Debug)]
pub(crate) struct Pairing {
    /// The one that applied.
    pub matching: Matching,
    /// By row.
    pub moved: Vec<bool>,
    /// By row.
    pub merged: Vec<bool>,
    /// By side, run and function.
    rows: [Vec<Vec<Option<RowId>>>; 2],
    /// Sorted by row, then by position.
    members: Vec<Member>,
    /// Where each row's members start, and one more entry for the end.
    starts: Vec<u32>,
}

/// A way of putting a catalog's entries into rows.
struct Grouping {
    /// By entry.
    rows: Vec<RowId>,
    /// By row, so its length is the number of rows.
    merged: Vec<bool>,
}

impl Pairing {
    /// With no `matching`, exact identity holds unless `follow` shows that code moved. The strict ones take
    /// no `corrections`.
    pub fn new(sides: &Sides, matching: Option<Matching>, corrections: &[Correction]) -> Self {
        let catalog = Catalog::new(sides);
        let has_lines_as_rows = || sides.all_runs().any(|(_, _, run)| has_executing_lines(run));
        let (mut applied, mut grouping) = match matching {
            Some(Matching::NameFile) => (Matching::NameFile, name_file(&catalog)),
            Some(Matching::Follow) => (Matching::Follow, follow::group(&catalog)),
            None if has_lines_as_rows() => (Matching::Follow, follow::group(&catalog)),
            Some(Matching::Exact) | None => (Matching::Exact, exact(&catalog)),
        };
        let paired = grouping.paired(&catalog);
        let mut moved = vec![false; paired.len()];
        if applied != Matching::Follow && sides.baseline.is_some() && paired.contains(&false) {
            let followed = follow::group(&catalog);
            let paired_by_follow = followed.paired(&catalog);
            for (row, followed_row) in grouping.rows.iter().zip(&followed.rows) {
                moved[row.index()] |= !paired[row.index()] && paired_by_follow[followed_row.index()];
            }
            if matching.is_none() && moved.contains(&true) {
                (applied, moved, grouping) = (Matching::Follow, vec![false; followed.merged.len()], followed);
            }
        }
        if matches!(matching, None | Some(Matching::Follow))
            && corrections::apply(&catalog, &mut grouping, corrections)
        {
            (applied, moved) = (Matching::Follow, vec![false; grouping.merged.len()]);
        }
        let (members, starts) = members_by_row(&catalog, &grouping);
        let row_of = |entry: &Option<u32>| entry.map(|entry| grouping.rows[entry as usize]);
        let rows = catalog
            .entry_of
            .each_ref()
            .map(|runs| runs.iter().map(|entries| entries.iter().map(row_of).collect()).collect());
        Self { matching: applied, moved, merged: grouping.merged, rows, members, starts }
    }

    pub fn len(&self) -> usize {
        self.merged.len()
    }

    #[inline]
    pub fn row_of(&self, side: Which, run: usize, function: FunctionId) -> Option<RowId> {
        self.rows[side as usize][run][function.index()]
    }

    /// Never empty.
    pub fn members(&self, row: RowId) -> &[Member] {
        &self.members[self.starts[row.index()] as usize..self.starts[row.index() + 1] as usize]
    }
}

impl Grouping {
    /// For each row, whether both sides are in it.
    fn paired(&self, catalog: &Catalog<'_>) -> Vec<bool> {
        let mut sides = vec![[false; 2]; self.merged.len()];
        for (entry, row) in catalog.entries.iter().zip(&self.rows) {
            sides[row.index()][entry.member.side as usize] = true;
        }
        sides.into_iter().map(|sides| sides == [true; 2]).collect()
    }
}

fn exact(catalog: &Catalog<'_>) -> Grouping {
    let rows = catalog.entries.iter().map(|entry| entry.exact_row).collect();
    Grouping { rows, merged: vec![false; catalog.identities] }
}

fn name_file(catalog: &Catalog<'_>) -> Grouping {
    let mut index = FxHashMap::default();
    let mut counts: Vec<[u32; 2]> = Vec::new();
    let mut rows = Vec::with_capacity(catalog.entries.len());
    for entry in &catalog.entries {
        let row = *index.entry((entry.identity.name, entry.identity.file)).or_insert_with(|| {
            counts.push([0; 2]);
            RowId::new(counts.len() - 1)
        });
        counts[row.index()][entry.member.side as usize] += 1;
        rows.push(row);
    }
    Grouping { rows, merged: counts.iter().map(|counts| counts.iter().any(|&count| count > 1)).collect() }
}

/// Whether a run has one function under several lines, as py-spy writes them.
fn has_executing_lines(run: &Run) -> bool {
    let profile = &run.profile;
    // A speedscope file from anywhere else is taken at its word.
    let may_be_py_spy = profile.repeats_samples || !profile.spellings.is_empty();
    let mut seen = FxHashSet::default();
    let mut in_python = run.observed().map(|function| profile.identity(function)).filter(|identity| {
        identity.col.is_none()
            && identity.line.is_some()
            && identity.file.is_some_and(|file| file.ends_with(".py"))
    });
    may_be_py_spy
        && profile.line_meaning == LineMeaning::AsWritten
        && in_python.any(|identity| !seen.insert((identity.name, identity.file)))
}

fn members_by_row(catalog: &Catalog<'_>, grouping: &Grouping) -> (Vec<Member>, Vec<u32>) {
    let mut order: Vec<(RowId, u32)> = grouping.rows.iter().copied().zip(0..).collect();
    order.sort();
    let mut starts = vec![0];
    for row in order.chunk_by_mut(|a, b| a.0 == b.0) {
        if row.len() > 1 {
            row.sort_by_key(|&(_, entry)| {
                let entry = &catalog.entries[entry as usize];
                let Identity { line, col, .. } = entry.identity;
                (entry.member.side as u8, line.unwrap_or(u64::MAX), col, entry.identity)
            });
        }
        starts.push(starts[starts.len() - 1] + row.len() as u32);
    }
    (order.iter().map(|&(_, entry)| catalog.entries[entry as usize].member).collect(), starts)
}
