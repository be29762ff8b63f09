//! Which function to name for an owner's change: the deepest of the user's that explains it, new or not.

use flameline_symbols::{NameKey, Role, Style};

use super::MOST;
use super::judge::Estimate;
use super::links::Links;
use super::owners::Owners;
use crate::weights::heaviest_first;
use crate::{Numbers, Observed, RowId, Weights, Which};

/// A new and a vanished function whose weights are within this ratio are taken for one that was renamed.
const RENAMED: f64 = 1.2;

/// The function that only one side has and that explains the owner's change, with its weight. `links` are for the
/// same work.
pub(super) fn one_sided(
    numbers: &Numbers,
    owners: &Owners,
    links: &Links,
    estimate: &Estimate,
) -> Option<(RowId, f64)> {
    let delta = estimate.delta().abs();
    let [lighter, heavier] =
        if estimate.delta() > 0.0 { Which::BOTH } else { [Which::Current, Which::Baseline] };
    let only_on = |side: Which| {
        let observed = if side == Which::Current { Observed::Newly } else { Observed::NoLonger };
        let fits = move |row: RowId| owners.role(row) == Role::Own && numbers.row(row).observed == observed;
        let links = links.iter().filter(move |(row, link)| link.is_charged && fits(**row));
        links.map(move |(&row, link)| (row, Weights::of(link.weights, side)))
    };
    let counterparts: Vec<f64> =
        only_on(lighter).map(|(_, weight)| weight).filter(|&it| it >= delta / 4.0).collect();
    let is_renamed =
        |weight: f64| counterparts.iter().any(|other| weight.max(*other) / weight.min(*other) < RENAMED);
    // A new closure is a part of the function that holds it, and that has a name.
    let has_name = |row| NameKey::of(numbers.identity(row)).style == Style::Named;
    let candidates = only_on(heavier)
        .filter(|&(row, weight)| weight >= MOST * delta && !is_renamed(weight) && has_name(row));
    // Prefer the deepest function, and of two as deep the lighter.
    let (row, weight) = candidates.filter(|&(row, _)| !numbers.row(row).moved).min_by(|a, b| {
        let by_depth = links[&b.0].depth.cmp(&links[&a.0].depth);
        by_depth.then(heaviest_first(b.1, a.1)).then_with(|| numbers.compare_identities(a.0, b.0))
    })?;
    // A helper far heavier than the change was extracted. The change is likelier where most of the work is.
    let is_extracted = counterparts.is_empty() && weight > 1.5 * delta;
    (!is_extracted || weight >= estimate.weights.of(heavier) / 2.0).then_some((row, weight))
}
