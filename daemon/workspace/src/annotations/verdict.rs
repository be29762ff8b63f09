//! The verdict that speaks for a site.

use flameline_analysis::{Basis, Comparison, Matching, RowId, Verdict, Which};
use flameline_model::nearly_equal;

use super::site::Site;

/// Verdicts are per row, and py-spy's rows under `exact` are single lines, each too small to stand out
/// from noise. A definition made of several takes the verdict of the row that `follow` gathers them into.
pub(super) struct Verdicts {
    gathered: Option<Comparison>,
}

impl Verdicts {
    pub fn new(comparison: &Comparison, sites: &[Site]) -> Self {
        let is_needed = comparison.options.matching == Matching::Exact
            && sites.iter().any(|site| site.has_delta() && site.rows.len() > 1);
        let options = flameline_analysis::Options { matching: Matching::Follow, ..comparison.options };
        let gather =
            || Comparison::new(comparison.baseline().cloned(), comparison.current().clone(), options).ok();
        Self { gathered: is_needed.then(gather).flatten() }
    }

    pub fn is_noise(&self, comparison: &Comparison, site: &Site, basis: Basis) -> bool {
        let (judge, row) = self.of(comparison, site);
        site.has_delta() && judge.verdict(row, basis) == Verdict::Noise
    }

    /// The row whose verdict is the site's, and the comparison that has it.
    pub fn of<'a>(&'a self, comparison: &'a Comparison, site: &Site) -> (&'a Comparison, RowId) {
        let gathered_row = |gathered: &'a Comparison| {
            let member = [Which::Current, Which::Baseline]
                .into_iter()
                .find_map(|side| comparison.members(site.row(), side).next())?;
            let row = gathered.row_of(member.side, member.run as usize, member.function)?;
            let weights = gathered.row(row).inclusive;
            let is_same = nearly_equal(weights.baseline, site.inclusive.baseline)
                && nearly_equal(weights.current, site.inclusive.current);
            is_same.then_some((gathered, row))
        };
        self.gathered
            .as_ref()
            .filter(|_| site.rows.len() > 1)
            .and_then(gathered_row)
            .unwrap_or((comparison, site.row()))
    }
}
