//! The scale between two sides that were not timed: the machine's speed, or the work done in a fixed time.
//!
//! Owners that did not change keep one ratio, and that ratio is the scale. So the estimate is the ratio that the most
//! weight agrees on, among those that the drift between runs can explain. Swapping the sides inverts it.

use flameline_model::MeasureKind;
use flameline_stats::Variance;

use super::MOST;
use super::charged::Charged;
use super::noise::{BUILD_ERROR, Noise};
use super::ratio::{AGREEING_ERRORS, Factor, log_ratio, stays_put};
use crate::{Normalize, Numbers, RowId};

/// Fewer owners than this that agree say too little about which owners changed.
const FEWEST_VOTERS: usize = 4;
/// The standard error of the logarithm of the machine's speed, when the runs are too few to show it.
const ASSUMED_DRIFT: f64 = 0.15;

/// An owner, as evidence of the scale.
#[derive(Clone, Copy, Debug)]
pub(super) struct Voter {
    /// `None` in a filtered comparison, whose rows are others.
    pub row: Option<RowId>,
    pub ratio: Factor,
    /// The square root of its share, so that neither one heavy owner nor many light ones decide alone.
    pub votes: f64,
}

#[derive(Debug, Default)]
pub(super) struct Scale {
    /// The scale if the sides did equal work, as far as the runs' totals or CPU times tell.
    equal_work: Factor,
    /// The owners that are taken to be unchanged.
    unchanged: Vec<Voter>,
    /// The owners that all changed by one factor, if none kept its weight.
    common: Vec<Voter>,
    /// There are enough voters to tell a heavy owner's change from the machine's.
    has_quorum: bool,
    /// The runs show how much the machine drifts, or the weights do not depend on it.
    pub is_drift_known: bool,
    /// The runs lasted a fixed time, and the votes do not show how much work they did.
    pub is_work_unknown: bool,
}

impl Scale {
    /// For runs that have been scaled already, within this variance.
    pub fn known(variance: Variance) -> Self {
        Self { equal_work: Factor { estimate: 0.0, variance }, is_drift_known: true, ..Self::default() }
    }

    /// With `is_timed`, each run is known to have done as much as fitted into a fixed time.
    pub fn estimate(
        numbers: &Numbers,
        noise: &Noise,
        voters: &[Voter],
        charged: &Charged,
        is_timed: bool,
    ) -> Self {
        let is_window = is_timed || numbers.normalize == Some(Normalize::Total);
        // The recorder counts allocations only where both sides do the same work, and no machine changes those.
        let is_same_work = noise.evidence.is_exact || numbers.are_recorded_allocations();
        if is_same_work && numbers.normalize.is_none() && !is_window {
            return Self::known(Variance::default());
        }
        let totals = noise.total_ratio(&charged.busy);
        let shifted = |voter: &Voter| voter.votes.powi(2) * (voter.ratio.estimate - totals.estimate).abs();
        let is_speed = numbers.current().runs()[0].measure().kind == MeasureKind::Time;
        let is_window =
            is_window || (is_speed && stays_put(totals, voters.iter().map(shifted).sum::<f64>() / 2.0));
        let has_quorum = voters.len() >= FEWEST_VOTERS;
        let equal_work = match &charged.cpu {
            // With too few voters to find another scale, the weights are taken as they are.
            _ if !has_quorum && !is_timed && (is_window || !noise.evidence.can_judge()) => {
                Factor { estimate: 0.0, variance: Variance::known(BUILD_ERROR.powi(2)) }
            }
            _ if is_window => Factor { estimate: 0.0, variance: Variance::known(1.0) },
            // A busy machine stretches a profile, but not the CPU time that the recorder noted beside it.
            Some(cpu) if noise.evidence.is_repeated() => {
                let cpu = log_ratio(cpu);
                Factor { estimate: totals.estimate - cpu.estimate, ..cpu }
            }
            _ if noise.evidence.is_repeated() => Factor { estimate: 0.0, ..log_ratio(&noise.speeds) },
            _ if is_speed => assumed_drift(),
            _ => Factor::default(),
        };

        let groups = groups(voters);
        // However much the runs vary, the machine is not blamed for more than it usually drifts.
        let drift = [equal_work.variance, assumed_drift().variance];
        let drift = drift[usize::from(!is_window && drift[0].value > drift[1].value)];
        let merit = |group: &Group| {
            // A lone owner may be the one that changed, so it shows no drift unless it is most of the program.
            let lead = group.voters.iter().map(|voter| voter.votes).fold(0.0, f64::max);
            let may_drift = is_timed || lead < MOST * group.votes || lead * lead > MOST;
            let variance = group.ratio.variance + if may_drift { drift } else { Variance::default() };
            group.votes * variance.likelihood(group.ratio.estimate - equal_work.estimate)
        };
        // That no owner kept its weight is as likely as the largest group would be at the edge of the drift.
        let of_none =
            groups.first().map_or(0.0, |largest| largest.votes * (-AGREEING_ERRORS.powi(2) / 2.0).exp());
        let best =
            groups.iter().filter(|group| merit(group) > of_none).max_by(|a, b| merit(a).total_cmp(&merit(b)));
        let is_large = |group: &&Group| group.voters.len() >= FEWEST_VOTERS;
        let members = |group: Option<&Group>| group.map(|group| group.voters.clone()).unwrap_or_default();
        // Each benchmark has a scale of its own, and several cannot be told from one in which much changed.
        let has_rival = |best: &Group| {
            let is_apart =
                |other: &Group| (other.ratio.estimate - best.ratio.estimate).abs() > 3.0 * ASSUMED_DRIFT;
            groups.iter().filter(is_large).any(is_apart)
        };
        Self {
            equal_work,
            unchanged: members(best),
            common: members(groups.first().filter(|group| best.is_none() && is_large(group))),
            has_quorum,
            is_drift_known: noise.evidence.is_repeated() || !is_speed,
            is_work_unknown: is_timed
                && best.is_none_or(|best| {
                    !has_quorum || best.voters.len() < FEWEST_VOTERS - 1 || has_rival(best)
                }),
        }
    }

    /// Takes the owners that turned out to have changed out of those that the scale rests on.
    pub fn exclude(&mut self, has_changed: impl Fn(RowId) -> bool) {
        let is_kept = |voter: &Voter| !voter.row.is_some_and(&has_changed);
        if !self.has_quorum || self.unchanged.iter().any(is_kept) {
            self.unchanged.retain(is_kept);
        }
    }

    pub fn forget_rows(&mut self) {
        self.unchanged.iter_mut().chain(&mut self.common).for_each(|voter| voter.row = None);
    }

    /// What an owner's cost is worked out with: the unchanged owners' ratio, unless equal work is far more
    /// precise. An owner is measured against itself only if it alone kept its weight.
    pub fn applied(&self, owner: Option<RowId>) -> Factor {
        let voters = others(&self.unchanged, owner.filter(|_| self.unchanged.len() > 1));
        let voted = voters.clone().next().map(|_| combined(voters));
        voted
            .filter(|voted| voted.variance.error() < 2.0 * self.equal_work.variance.error())
            .unwrap_or(self.equal_work)
    }

    /// The factor by which everything changed, which a culprit must stand out from.
    pub fn common(&self, owner: Option<RowId>) -> Option<Factor> {
        (!self.common.is_empty()).then(|| combined(others(&self.common, owner)))
    }

    /// The owners that the scale was found from.
    pub fn unchanged(&self) -> impl Iterator<Item = RowId> + '_ {
        self.unchanged.iter().filter_map(|voter| voter.row)
    }
}

pub(super) fn assumed_drift() -> Factor {
    Factor { estimate: 0.0, variance: Variance::known(ASSUMED_DRIFT.powi(2)) }
}

/// Voters that agree on one ratio.
struct Group {
    voters: Vec<Voter>,
    ratio: Factor,
    votes: f64,
}

/// The peaks of the votes' density, the one with most votes first. They are found by mean shift from each voter.
fn groups(voters: &[Voter]) -> Vec<Group> {
    let errors = |voter: &Voter, log: f64| (voter.ratio.estimate - log).abs() / voter.ratio.variance.error();
    let closeness = |voter: &Voter, log: f64| (-0.5 * errors(voter, log).powi(2)).exp();
    let mut groups: Vec<Group> = Vec::new();
    for start in voters {
        if groups.iter().any(|group| errors(start, group.ratio.estimate) < 1.0) {
            continue;
        }
        let shift = |peak: f64, _| {
            let weight = |voter: &Voter| closeness(voter, peak) / voter.ratio.variance.value;
            voters.iter().map(|it| weight(it) * it.ratio.estimate).sum::<f64>()
                / voters.iter().map(weight).sum::<f64>()
        };
        let peak = (0..30).fold(start.ratio.estimate, shift);
        let members: Vec<Voter> =
            voters.iter().filter(|voter| errors(voter, peak) <= AGREEING_ERRORS).copied().collect();
        if !members.is_empty() {
            let votes = members.iter().map(|voter| voter.votes * closeness(voter, peak)).sum();
            groups.push(Group { ratio: combined(others(&members, None)), voters: members, votes });
        }
    }
    groups.sort_by(|a, b| b.votes.total_cmp(&a.votes));
    groups
}

fn others(voters: &[Voter], owner: Option<RowId>) -> impl Iterator<Item = Factor> + Clone {
    voters.iter().filter(move |voter| owner.is_none() || voter.row != owner).map(|voter| voter.ratio)
}

/// The mean of independent estimates, each weighted by its precision.
fn combined(factors: impl Iterator<Item = Factor> + Clone) -> Factor {
    let precision = |factor: Factor| 1.0 / factor.variance.value.max(1e-12);
    let all: f64 = factors.clone().map(precision).sum();
    let part = |factor: Factor| {
        let weight = precision(factor) / all;
        Factor { estimate: weight * factor.estimate, variance: factor.variance.times(weight * weight) }
    };
    factors.map(part).fold(Factor::default(), |sum, part| sum + part)
}
