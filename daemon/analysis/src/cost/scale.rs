//! The scale between the sides: the machine's speed, or the amount of work done in a fixed time.
//!
//! Owners that did not change keep one ratio, and that ratio is the scale. Each votes with its own. Of the groups
//! that agree, the winner is large and has a ratio that the drift between runs can explain.

use flameline_model::Dimension;

use super::charged::Charged;
use super::noise::Noise;
use super::statistics::{Spread, Variance, squares};
use crate::{Normalize, Numbers, RowId, Series, Which};

/// With fewer owners than this, agreeing says too little about which of them changed.
pub(super) const FEWEST_VOTERS: usize = 4;
/// A voter belongs to a group within this many standard errors of its ratio.
const AGREEING_ERRORS: f64 = 2.5;
/// Groups that are closer than this are one, roughly measured.
const RIVAL_FACTOR: f64 = 1.5;
/// With under three runs a side, a common factor of up to this is put down to the machine.
const MACHINE_FACTOR: f64 = 1.5;
/// The standard error of the log of the machine's speed when the runs are too few to show it.
const ASSUMED_DRIFT: f64 = 0.15;
/// The same where equal work is taken on trust.
const TRUSTED_DRIFT: f64 = 0.03;
/// Bytes do not depend on the machine's speed.
const ASSUMED_DRIFT_OF_BYTES: f64 = 0.01;

/// What the current weights are divided by.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Factor {
    pub log: f64,
    pub variance: Variance,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Voter {
    /// `None` in a filtered comparison, whose rows are others.
    pub row: Option<RowId>,
    pub log_ratio: f64,
    pub variance: f64,
}

#[derive(Debug)]
pub(super) struct Scale {
    /// The scale if the sides did equal work, as far as the runs' totals or CPU times tell.
    pub equal_work: Factor,
    drift: Drift,
    /// The voters that are taken to be unchanged, or to have changed by the common factor.
    group: Vec<Voter>,
    basis: Basis,
    /// A benchmark ran for a fixed time, and the votes do not show how much work it did.
    pub is_work_unknown: bool,
}

/// What the scale rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Basis {
    Group,
    EqualWork,
    /// There are too few owners for a vote. The group only tells how far equal work can be trusted.
    Anchored,
    /// Everything changed by one factor, which is beyond the drift between runs or may be.
    Common {
        is_confirmed: bool,
    },
}

/// What the scale can be by chance.
#[derive(Clone, Copy, Debug)]
struct Drift {
    spread: Spread,
    /// Whether `spread` was measured, or needs no measuring.
    is_known: bool,
    /// The logs of the ratios of the sides' totals and of their CPU times.
    cpu: Option<[f64; 2]>,
}

impl Scale {
    /// With too few owners, `voters` are any functions.
    pub fn find(
        numbers: &Numbers,
        noise: &Noise,
        voters: &[Voter],
        has_enough_owners: bool,
        charged: &Charged,
    ) -> Self {
        let (busy, cpu, is_timed) = (&charged.busy, charged.cpu.as_ref(), charged.owners.is_timed());
        let total_ratio = log_ratio(busy) - numbers.baseline_scale.ln();
        let drift = Drift::new(numbers, noise, total_ratio, busy, cpu);
        let equal_work = drift.equal_work();
        let scale = |group, basis| Self { equal_work, drift, group, basis, is_work_unknown: false };
        if noise.evidence.is_exact && numbers.normalize.is_none() && !is_timed {
            return scale(Vec::new(), Basis::EqualWork);
        }
        let mut groups = groups(voters);
        if is_timed {
            let Some((best, others)) = groups.split_first() else {
                return Self { is_work_unknown: true, ..scale(Vec::new(), Basis::EqualWork) };
            };
            // Each benchmark has a scale of its own, and several cannot be told from one in which much changed.
            let is_rival = |other: &Group| {
                other.voters.len() >= FEWEST_VOTERS
                    && (other.factor.log - best.factor.log).abs() > RIVAL_FACTOR.ln()
            };
            let is_work_unknown =
                !has_enough_owners || best.voters.len() < FEWEST_VOTERS - 1 || others.iter().any(is_rival);
            return Self { is_work_unknown, ..scale(best.voters.clone(), Basis::Group) };
        }
        if !has_enough_owners {
            let agrees = |group: &&Group| {
                let factor = mean(&group.voters, None);
                let tolerance = AGREEING_ERRORS * factor.variance.error();
                group.voters.len() == voters.len() && (factor.log - total_ratio).abs() <= tolerance
            };
            let Some(all) = groups.first().filter(agrees) else {
                // Equal totals speak for equal work, and where samples are not counted nothing speaks against it.
                let is_uncounted = !noise.evidence.can_judge() && !noise.evidence.has_few_samples();
                if !drift.is_known && (is_uncounted || is_fixed(busy, numbers.baseline_scale)) {
                    let equal_work =
                        Factor { variance: Variance::known(TRUSTED_DRIFT.powi(2)), ..equal_work };
                    return Self { equal_work, ..scale(voters.to_vec(), Basis::Anchored) };
                }
                return scale(voters.to_vec(), Basis::Anchored);
            };
            // One function alone is the whole program, so nothing speaks for the machine.
            return match drift.judge(all.factor) {
                Some(is_confirmed) => scale(all.voters.clone(), Basis::Common { is_confirmed }),
                None if voters.len() > 1 => scale(all.voters.clone(), Basis::Group),
                None => scale(Vec::new(), Basis::EqualWork),
            };
        }
        if numbers.normalize == Some(Normalize::Total) || is_fixed(busy, numbers.baseline_scale) {
            // Owners that all disagree are no group, so the one nearest to equal work speaks for the machine.
            if groups[0].voters.len() == 1 {
                groups.sort_by(|a, b| {
                    (a.factor.log - total_ratio).abs().total_cmp(&(b.factor.log - total_ratio).abs())
                });
            }
            return scale(groups.swap_remove(0).voters, Basis::Group);
        }
        let merit = |group: &Group| 3.0 * group.support.ln() + drift.log_density(group.factor);
        let possible = groups.iter().filter(|group| drift.judge(group.factor) != Some(true));
        let Some(best) = possible.max_by(|a, b| merit(a).total_cmp(&merit(b))) else {
            return scale(groups.swap_remove(0).voters, Basis::Common { is_confirmed: true });
        };
        let basis = match drift.judge(best.factor) {
            Some(is_confirmed) => Basis::Common { is_confirmed },
            None if 2.0 * equal_work.variance.margin() < best.factor.variance.margin() && cpu.is_none() => {
                Basis::EqualWork
            }
            None => Basis::Group,
        };
        scale(best.voters.clone(), basis)
    }

    /// Takes the owners that turned out to have changed out of the group, while others are left.
    pub fn exclude(&mut self, has_changed: impl Fn(RowId) -> bool) {
        if self.group.iter().filter(|voter| !voter.row.is_some_and(&has_changed)).count() > 1 {
            self.group.retain(|voter| !voter.row.is_some_and(&has_changed));
        }
    }

    pub fn forget_rows(&mut self) {
        self.group.iter_mut().for_each(|voter| voter.row = None);
    }

    /// What an owner's cost is worked out with. No owner is measured against itself.
    pub fn applied(&self, owner: Option<RowId>) -> Factor {
        match self.basis {
            _ if self.rests_on_group() && !self.group.is_empty() => mean(&self.group, owner),
            Basis::Anchored => {
                // Another function that kept its weight shows that the machine kept its speed.
                let others = self.group.iter().filter(|voter| owner.is_none() || voter.row != owner);
                let doubts =
                    others.map(|voter| voter.variance + (voter.log_ratio - self.equal_work.log).powi(2));
                let anchor = doubts.reduce(f64::min).map(Variance::known);
                let anchor = anchor.filter(|anchor| anchor.margin() < self.equal_work.variance.margin());
                Factor { variance: anchor.unwrap_or(self.equal_work.variance), ..self.equal_work }
            }
            _ => self.equal_work,
        }
    }

    /// The factor by which everything changed, which a culprit must stand out from, and whether it is confirmed.
    pub fn common(&self, owner: Option<RowId>) -> Option<(Factor, bool)> {
        let Basis::Common { is_confirmed } = self.basis else { return None };
        Some((mean(&self.group, owner), is_confirmed))
    }

    /// The owners that the scale was found from.
    pub fn unchanged(&self) -> impl Iterator<Item = RowId> + '_ {
        self.group.iter().filter(|_| self.rests_on_group()).filter_map(|voter| voter.row)
    }

    fn rests_on_group(&self) -> bool {
        self.basis == Basis::Group
            || (self.basis == Basis::Common { is_confirmed: false } && self.has_enough_voters())
    }

    pub fn has_enough_voters(&self) -> bool {
        self.group.len() >= FEWEST_VOTERS
    }

    /// Whether the sides' totals may differ only because the machine's speed did.
    pub fn rests_on_equal_work(&self) -> bool {
        self.basis != Basis::Group
    }

    /// Whether the runs confirm that the whole changed by a factor with this log, for equal work.
    pub fn confirms(&self, log_ratio: f64) -> bool {
        self.drift.is_known && self.drift.spread.confirms(log_ratio)
    }
}

impl Drift {
    fn new(numbers: &Numbers, noise: &Noise, total_ratio: f64, busy: &Series, cpu: Option<&Series>) -> Self {
        let evidence = noise.evidence;
        // A profiler that follows the CPU's clock has it all, and the CPU time then tells nothing more.
        let is_other = |cpu: &&Series| {
            Which::BOTH.iter().any(|&side| (busy.mean(side) / cpu.mean(side) - 1.0).abs() > 0.02)
        };
        let assumed = |error: f64, is_known| Self {
            spread: Spread::assumed(Variance::estimated(error * error, 8.0)),
            is_known,
            cpu: None,
        };
        match cpu {
            _ if evidence.is_exact => {
                Self { spread: Spread::assumed(Variance::default()), is_known: true, cpu: None }
            }
            _ if evidence.is_repeated() => Self {
                spread: Spread::of(cpu.unwrap_or(&noise.speeds), evidence.took_turns),
                is_known: true,
                cpu: cpu.filter(is_other).map(|cpu| [total_ratio, log_ratio(cpu)]),
            },
            _ if numbers.dimension() == Dimension::Bytes => assumed(ASSUMED_DRIFT_OF_BYTES, true),
            _ => assumed(ASSUMED_DRIFT, false),
        }
    }

    fn equal_work(&self) -> Factor {
        Factor { log: self.cpu.map_or(0.0, |[total, cpu]| total - cpu), variance: self.spread.variance }
    }

    /// How far a scale is from what equal work gives.
    fn distance(&self, scale: f64) -> f64 {
        let Some([total, cpu]) = self.cpu else { return scale };
        // CPU time also covers a runtime's start and its other threads, which usually water a change down.
        let (implied, bounds) = (total - scale, [0.75 * cpu, 3.0 * cpu]);
        implied.clamp(bounds[0].min(bounds[1]), bounds[0].max(bounds[1])) - implied
    }

    fn log_density(&self, scale: Factor) -> f64 {
        (self.spread.variance + scale.variance).log_density(self.distance(scale.log))
    }

    /// `None` if drift explains the scale. Otherwise whether it is sure that drift does not.
    fn judge(&self, scale: Factor) -> Option<bool> {
        let distance = self.distance(scale.log);
        if distance.abs() <= AGREEING_ERRORS * scale.variance.error() {
            return None;
        }
        let spread = self.spread.widened(scale.variance);
        if self.is_known && spread.confirms(distance) {
            return Some(true);
        }
        let p_value = if self.is_known { spread.variance.p_value(distance) } else { 1.0 };
        let factor = distance.abs().exp();
        let is_suspect = factor > MACHINE_FACTOR + 1e-9 || (factor > 1.25 && p_value < 0.1);
        is_suspect.then_some(false)
    }
}

/// Whether the totals agree so closely, in every run, that the runs were cut off after a fixed time.
pub(super) fn is_fixed(totals: &Series, baseline_scale: f64) -> bool {
    let logs = Which::BOTH.map(|side| totals.of(side).iter().map(|total| total.ln()).collect::<Vec<_>>());
    let [m, n] = logs.each_ref().map(|logs| logs.len() as f64);
    let deviation = ((squares(&logs[0]) + squares(&logs[1])) / (m + n - 2.0).max(1.0)).sqrt();
    let by_chance = 3.0 * deviation * (1.0 / m + 1.0 / n).sqrt();
    deviation <= 0.04 && (log_ratio(totals) - baseline_scale.ln()).abs() <= by_chance.clamp(0.015, 0.05)
}

fn log_ratio(series: &Series) -> f64 {
    (series.mean(Which::Current) / series.mean(Which::Baseline)).ln()
}

struct Group {
    voters: Vec<Voter>,
    factor: Factor,
    /// How much likelier the votes are if this is the scale than if they fell at random, as a logarithm.
    support: f64,
}

/// The peaks of the votes' density, the best supported first. They are found by mean shift from each vote.
fn groups(voters: &[Voter]) -> Vec<Group> {
    /// A second group needs one precise voter, or two rough ones.
    const LEAST_SUPPORT: f64 = 1.5;

    let closeness = |voter: &Voter, log: f64| (-0.5 * (voter.log_ratio - log).powi(2) / voter.variance).exp();
    let mut groups: Vec<Group> = Vec::new();
    for start in voters {
        let is_explained = |group: &Group| (start.log_ratio - group.factor.log).powi(2) < start.variance;
        if groups.iter().any(is_explained) {
            continue;
        }
        let mut peak = start.log_ratio;
        for _ in 0..30 {
            let weights =
                voters.iter().map(|voter| (closeness(voter, peak) / voter.variance, voter.log_ratio));
            let (sum, all) =
                weights.fold((0.0, 0.0), |(sum, all), (weight, log)| (sum + weight * log, all + weight));
            peak = sum / all;
        }
        let agrees =
            |voter: &&Voter| (voter.log_ratio - peak).abs() <= AGREEING_ERRORS * voter.variance.sqrt();
        let members: Vec<Voter> = voters.iter().filter(agrees).copied().collect();
        let evidence = |voter: &Voter| (0.5 * closeness(voter, peak) / voter.variance.sqrt()).ln_1p();
        if !members.is_empty() {
            let (factor, support) = (mean(&members, None), members.iter().map(evidence).sum());
            groups.push(Group { voters: members, factor, support });
        }
    }
    // Of two that are supported alike, the one nearer to equal work comes first.
    let rank = |group: &Group| group.support - 1e-6 * group.factor.log.abs();
    groups.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    groups.truncate(groups.iter().take_while(|group| group.support >= LEAST_SUPPORT).count().max(1));
    groups
}

/// The mean of the votes by their precision, without that of `except` if there are others.
fn mean(voters: &[Voter], except: Option<RowId>) -> Factor {
    let counted = voters.iter().filter(|voter| voters.len() == 1 || except.is_none() || voter.row != except);
    let (sum, precision) = counted.fold((0.0, 0.0), |(sum, all), voter| {
        (sum + voter.log_ratio / voter.variance, all + 1.0 / voter.variance)
    });
    Factor { log: sum / precision, variance: Variance::known(1.0 / precision) }
}
