//! Which owners are looked at, and which of them tell the noise and the scale.

use flameline_symbols::Role;

use super::charged::Charged;
use super::evidence::Evidence;
use super::judge::Judge;
use super::noise::Noise;
use super::scale::{FEWEST_VOTERS, Scale, Voter};
use crate::{Basis, Numbers, Observed, RowId, Series, Which};

/// An owner with less of the total than this, in per cent, is not looked at.
const LEAST_SHARE: f64 = 0.02;
/// Only the heaviest owners vote on the scale.
const MOST_VOTERS: usize = 200;
/// An owner votes if it has this many samples a side or, where they are not counted, this part of the total.
const VOTING_SAMPLES: f64 = 10.0;
const VOTING_PART: f64 = 0.005;

/// The heaviest first.
pub(super) fn heavy_owners(numbers: &Numbers, charged: &Charged) -> Vec<RowId> {
    let all: f64 = Which::BOTH.map(|side| charged.busy.of(side).iter().sum::<f64>()).iter().sum();
    let least = LEAST_SHARE / 100.0 * all;
    let lightest_side = Which::BOTH
        .map(|side| charged.busy.of(side).iter().sum::<f64>() / all)
        .into_iter()
        .fold(1.0, f64::min);
    let sums = numbers.row_ids().map(|row| (charged.sum(row), row));
    let mut sums: Vec<_> =
        sums.filter(|&(sum, _)| sum > 0.0 && sum >= least * lightest_side.max(0.05)).collect();
    sums.sort_by(|a, b| {
        crate::weights::heaviest_first(a.0, b.0).then_with(|| numbers.compare_identities(a.1, b.1))
    });
    sums.into_iter().map(|(_, row)| row).collect()
}

/// Measures the noise and finds the scale, from the owners that are heavy on both sides.
pub(super) fn judge(numbers: &Numbers, charged: &Charged, rows: &[RowId], series: &[Series]) -> Judge {
    let evidence = Evidence::new(numbers);
    let may_vote = |row: RowId, series: &Series| {
        let has_enough = |side| {
            let part = series.mean(side) / numbers.side(side).map_or(1.0, |side| side.total());
            match evidence.of(side).samples.filter(|_| evidence.can_judge()) {
                Some(samples) => part * samples + 1e-9 >= VOTING_SAMPLES,
                None => part >= VOTING_PART,
            }
        };
        !charged.owners.role(row).is_bursty() && Which::BOTH.into_iter().all(has_enough)
    };
    // A runtime's own threads work as hard as the program makes them, so they change together with it.
    let is_own = |row: RowId| charged.owners.role(row) == Role::Own;
    let (own, all) = rows.iter().fold((0.0, 0.0), |(own, all), &row| {
        (own + if is_own(row) { charged.sum(row) } else { 0.0 }, all + charged.sum(row))
    });
    let speaks_for_the_machine = |row: RowId| is_own(row) || own < all / 2.0;
    let owners = rows.iter().copied().zip(series);
    let owners = owners.filter(|&(row, series)| speaks_for_the_machine(row) && may_vote(row, series));
    let mut voting: Vec<(RowId, Series)> =
        owners.take(MOST_VOTERS).map(|(row, series)| (row, series.clone())).collect();
    let has_enough_owners = voting.len() >= FEWEST_VOTERS;
    if !has_enough_owners {
        let mut paired = numbers.ranked(Basis::SelfWeight, crate::Metric::Absolute);
        paired.retain(|&row| numbers.row(row).observed == Observed::Both);
        paired.sort_by(|&a, &b| {
            numbers.row(b).self_weight.combined().total_cmp(&numbers.row(a).self_weight.combined())
        });
        let functions =
            paired.into_iter().take(MOST_VOTERS).map(|row| (row, numbers.series(row, Basis::SelfWeight)));
        voting = functions.filter(|(row, series)| may_vote(*row, series)).collect();
    }
    let parts: Vec<&Series> =
        voting.iter().map(|(_, series)| series).chain(voting.is_empty().then_some(&charged.busy)).collect();
    let noise = Noise::new(numbers, evidence, &parts);
    let voter = |(row, series): &(RowId, Series)| {
        let (log_ratio, variance) = noise.log_ratio(series);
        Voter { row: Some(*row), log_ratio, variance }
    };
    let voters: Vec<Voter> = voting.iter().map(voter).collect();
    let scale = Scale::find(numbers, &noise, &voters, has_enough_owners, charged);
    let total =
        numbers.baseline_scale * (charged.busy.mean(Which::Baseline) + charged.waiting.mean(Which::Baseline));
    Judge::new(noise, scale, total)
}
