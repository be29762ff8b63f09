//! The files that may have a hint, told from their functions' weights alone.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use flameline_analysis::{Basis, Change, Comparison, Member, RowId, Which};
use flameline_source::{Locator, Place};
use rustc_hash::{FxHashMap, FxHashSet};

/// A change under this many pp gets no hint...
pub(crate) const LEAST_POINTS: f64 = 0.1 - 1e-9;
/// ...in a function under this share.
pub(crate) const LEAST_SHARE: f64 = 0.5;

/// The most that one definition in a file can show, since any of the file's rows may turn out to be the same one.
#[derive(Clone, Copy, Default)]
struct Bound {
    share: f64,
    /// Of what rose and of what fell, by self and by inclusive weight.
    points: [[f64; 2]; 2],
    has_cause: bool,
}

/// By their paths from the root. `places` are those of `members`.
pub(super) fn files(
    comparison: &Comparison,
    members: &[Vec<(Member, RowId)>; 2],
    places: &[Vec<Place>; 2],
    locators: [&Locator; 2],
) -> FxHashSet<PathBuf> {
    let mut bounds: FxHashMap<&OsStr, Bound> = FxHashMap::default();
    for side in 0..2 {
        let mut of_leads: FxHashMap<_, (&Path, Vec<RowId>)> = FxHashMap::default();
        for (&(_, row), place) in members[side].iter().zip(&places[side]) {
            if let Place::Unread(lead) = place {
                let new = || (&*lead.path, Vec::new());
                of_leads.entry(std::sync::Arc::as_ptr(lead)).or_insert_with(new).1.push(row);
            }
        }
        for (path, mut rows) in of_leads.into_values() {
            // A paired row counts once, where its current side is.
            rows.retain(|&row| side == 1 || comparison.members(row, Which::Current).next().is_none());
            rows.sort_unstable();
            rows.dedup();
            let bound = bounds.entry(locators[side].sources.relative(path).as_os_str()).or_default();
            rows.into_iter().for_each(|row| bound.add(comparison, row));
        }
    }
    bounds.into_iter().filter(|(_, bound)| bound.is_notable()).map(|(path, _)| path.into()).collect()
}

impl Bound {
    fn add(&mut self, comparison: &Comparison, row: RowId) {
        let shares = |basis| {
            let weights = comparison.row(row).weights(basis);
            Which::BOTH.map(|side| weights.share(side, comparison.totals).unwrap_or(0.0))
        };
        let [baseline, current] = shares(Basis::Inclusive);
        self.share += baseline.max(current);
        if comparison.baseline().is_none() {
            return;
        }
        for (points, [baseline, current]) in
            self.points.iter_mut().zip([Basis::SelfWeight, Basis::Inclusive].map(shares))
        {
            points[usize::from(current < baseline)] += (current - baseline).abs();
        }
        self.has_cause |= match comparison.change(row) {
            Change::Own(_) => true,
            // It may have to show the culprit, if that has no definition.
            Change::Via(via) => via.percent.abs() >= LEAST_POINTS / 2.0,
            _ => false,
        };
    }

    fn is_notable(&self) -> bool {
        self.has_cause
            || self.share >= LEAST_SHARE - 1e-9
            || self.points.as_flattened().iter().any(|&points| points >= LEAST_POINTS)
    }
}
