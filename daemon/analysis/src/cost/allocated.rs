//! The change in all the bytes that a recording's sides allocate.
//!
//! A sampler may know its total far better than any stack's share of it, so the runs tell the noise of the total. They
//! cannot tell what the sides' folders add: a runner that handles many paths allocates more for longer ones.

use flameline_symbols::Role;

use super::Difference;
use super::charged::Charged;
use super::ratio::log_ratio;
use crate::{Numbers, Weights, Which};

/// In another folder, the project's own code may allocate this part more or less, and so may a runner or a runtime.
const OF_OWN_CODE: f64 = 0.01;
const OF_OTHER_CODE: f64 = 0.1;

pub(super) fn whole(numbers: &Numbers, charged: &Charged) -> Difference {
    let totals =
        numbers.series_of(|side, run| charged.busy.of(side)[run] + numbers.runs(side)[run].unattributed);
    let is_own = Vec::from_iter(numbers.row_ids().map(|row| charged.owners.role(row) == Role::Own));
    let own = numbers.inclusive_of(&is_own).combined() / numbers.totals.combined();
    let levels = Weights { baseline: totals.mean(Which::Baseline), current: totals.mean(Which::Current) };
    let least_margin = own * OF_OWN_CODE + (1.0 - own) * OF_OTHER_CODE;
    Difference::of_ratio(levels, log_ratio(&totals), numbers.current().runs().len(), least_margin)
}
