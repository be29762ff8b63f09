//! Which owners are looked at, and which of them tell the noise and the scale.

use flameline_symbols::Role;

use super::charged::Charged;
use super::clock::Clock;
use super::evidence::Evidence;
use super::judge::Judge;
use super::noise::Noise;
use super::scale::{Scale, Voter};
use crate::{Numbers, RowId, Series, Which};

/// An owner with less of the total than this is not looked at.
const LEAST_SHARE: f64 = 0.0002;
/// Only the heaviest owners vote on the scale.
const MOST_VOTERS: usize = 200;

/// The heaviest first.
pub(super) fn heavy_owners(numbers: &Numbers, charged: &Charged) -> Vec<RowId> {
    let [baseline, current] = Which::BOTH.map(|side| charged.busy.of(side).iter().sum::<f64>());
    let least = LEAST_SHARE * baseline.min(current).max(0.05 * (baseline + current));
    let sums = numbers.row_ids().map(|row| (charged.sum(row), row));
    let mut sums: Vec<_> = sums.filter(|&(sum, _)| sum > 0.0 && sum >= least).collect();
    sums.sort_by(|a, b| {
        crate::weights::heaviest_first(a.0, b.0).then_with(|| numbers.compare_identities(a.1, b.1))
    });
    sums.into_iter().map(|(_, row)| row).collect()
}

/// Measures the noise from the owners that both sides have. Without a clock, they also give the scale.
pub(super) fn judge(
    numbers: &Numbers,
    charged: &Charged,
    (rows, series): (&[RowId], &[Series]),
    clock: Option<&Clock>,
    is_timed: bool,
) -> Judge {
    // A runtime's own threads work as hard as the program makes them, so they change together with it.
    let is_own = |row: RowId| charged.owners.role(row) == Role::Own;
    let (own, all) = rows.iter().fold((0.0, 0.0), |(own, all), &row| {
        (own + if is_own(row) { charged.sum(row) } else { 0.0 }, all + charged.sum(row))
    });
    let may_vote = |&(row, series): &(RowId, &Series)| {
        (is_own(row) || own < all / 2.0)
            && !charged.owners.role(row).is_bursty()
            && Which::BOTH.into_iter().all(|side| series.mean(side) > 0.0)
    };
    let voting: Vec<_> = rows.iter().copied().zip(series).filter(may_vote).take(MOST_VOTERS).collect();
    let parts: Vec<&Series> =
        voting.iter().map(|&(_, series)| series).chain(voting.is_empty().then_some(&charged.busy)).collect();
    // A run on a slow machine allocates no more, so its parts have no speed to tell.
    let parts = if numbers.are_recorded_allocations() { &[][..] } else { &parts };
    let noise = Noise::new(numbers, Evidence::new(numbers), parts);
    if let Some(clock) = clock {
        return Judge::with_clock(noise, clock, &charged.busy);
    }
    let voter = |&(row, series): &(RowId, &Series)| {
        let [old, new] = Which::BOTH.map(|side| series.mean(side) / charged.busy.mean(side));
        Voter { row: Some(row), ratio: noise.log_ratio(series), votes: ((old + new) / 2.0).sqrt() }
    };
    let voters: Vec<Voter> = voting.iter().map(voter).collect();
    let scale = Scale::estimate(numbers, &noise, &voters, charged, is_timed);
    Judge::new(noise, scale, &charged.busy, &charged.waiting)
}
