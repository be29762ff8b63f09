//! How far chance moves a weight on one side.
//!
//! A whole run is faster or slower than the next, and that moves all its functions together. What is left once
//! each run's speed is taken out is the noise of a single function.

use flameline_stats::{Effect, Variance};

use super::evidence::Evidence;
use super::ratio;
use crate::{Numbers, Series, Weights, Which};

/// The dispersion is how many times more a weight varies than independent samples would. This much is assumed
/// until runs show otherwise.
const ASSUMED_DISPERSION: f64 = 2.0;
/// The same for work that comes in bursts, such as garbage collection.
const BURSTY_DISPERSION: f64 = 24.0;
/// Repeated runs that happen to agree never bring it below this.
const LEAST_DISPERSION: f64 = 1.5;
/// A profiler that repeats samples after a stall learns something new only this often, whatever its rate.
const STALL_MS: f64 = 25.0;
/// Student's distribution assumes that only the runs tell of their spread. Sampling theory tells much too, and
/// is worth this many degrees of freedom.
const SAMPLING_FREEDOM: f64 = 4.0;
/// However many samples it has, a function is taken to vary by this part. Another build lays code out, inlines and
/// caches it differently, and more runs do not average that away.
pub(super) const BUILD_ERROR: f64 = 0.03;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nature {
    Steady,
    Bursty,
    /// Bursty, and as long on a fast machine as on a slow one.
    Waiting,
}

#[derive(Debug)]
pub(super) struct Noise {
    pub evidence: Evidence,
    /// How heavy each run is for the same work. Each side's mean is 1.
    pub speeds: Series,
    /// By side: what one sample adds to a mean. 0 where samples are not counted.
    sample_weights: [f64; 2],
    dispersions: [f64; 2],
    baseline_scale: f64,
    /// The sum of the precisions that `speeds` are weighted by, if there were several.
    precisions: [f64; 2],
    /// The weight of all stacks, if a clock has fixed it. Chance can then only move weight between functions.
    pub fixed_totals: Option<[f64; 2]>,
}

impl Noise {
    /// `parts` are heavy, steady and disjoint parts of the program.
    pub fn new(numbers: &Numbers, evidence: Evidence, parts: &[&Series]) -> Self {
        let sample_weights = Which::BOTH.map(|side| match evidence.of(side).samples {
            Some(samples) if evidence.can_judge() && !evidence.is_exact => {
                numbers.side(side).map_or(0.0, |side| side.total()) / samples
            }
            _ => 0.0,
        });
        let dispersions = Which::BOTH.map(|side| match evidence.of(side).is_repeated() {
            true => LEAST_DISPERSION,
            false => {
                let repeating = numbers.runs(side).iter().filter(|run| run.profile.repeats_samples);
                let stalls = repeating.filter_map(|run| Some(STALL_MS * run.samples? / run.total));
                stalls.fold(ASSUMED_DISPERSION, f64::max)
            }
        });
        let mut noise = Self {
            evidence,
            speeds: numbers.series_of(|_, _| 1.0),
            sample_weights,
            dispersions,
            baseline_scale: numbers.baseline_scale,
            precisions: [0.0; 2],
            fixed_totals: None,
        };
        if !parts.is_empty() {
            Which::BOTH.into_iter().for_each(|side| noise.find_speeds(side, parts));
            let typical = noise.typical_dispersion(numbers, parts);
            noise.dispersions = dispersions.map(|assumed| assumed.max(typical));
        }
        noise
    }

    /// Both sides' mean weights, normalized.
    pub fn weights(&self, series: &Series) -> Weights {
        Weights {
            baseline: self.baseline_scale * series.mean(Which::Baseline),
            current: series.mean(Which::Current),
        }
    }

    /// One side's mean weight, normalized.
    pub fn mean(&self, series: &Series, side: Which, nature: Nature) -> Effect {
        let (value, evidence) = (series.mean(side), self.evidence.of(side));
        let freedom = evidence.runs as f64 - 1.0;
        let between = || self.between_runs(series, side, nature);
        let sampling = self.sampling(value, side);
        let dispersion = self.dispersions[side as usize];
        let variance = match (evidence.is_repeated(), sampling > 0.0, nature) {
            _ if self.evidence.is_exact => Variance::default(),
            (true, true, Nature::Steady) => {
                Variance::estimated(between().max(dispersion * sampling), freedom + SAMPLING_FREEDOM)
            }
            (true, ..) => Variance::estimated(between().max(dispersion * sampling), freedom),
            (false, true, Nature::Steady) => Variance::known(between().max(dispersion * sampling)),
            (false, true, _) => Variance::known(between().max(BURSTY_DISPERSION.max(dispersion) * sampling)),
            (false, false, _) => Variance::known(between().max((BUILD_ERROR * value).powi(2))),
        };
        let scale = if side == Which::Baseline { self.baseline_scale } else { 1.0 };
        Effect { estimate: value * scale, variance: variance.times(scale * scale) }
    }

    /// The variance of a share of the total, in per cent. The run is the unit, so samples are never pooled.
    pub fn of_share(&self, series: &Series, totals: &Series, side: Which, nature: Nature) -> Variance {
        let (total, evidence) = (totals.mean(side), self.evidence.of(side));
        let share = series.mean(side) / total;
        let residuals =
            series.of(side).iter().zip(totals.of(side)).map(|(part, all)| (part - share * all) / total);
        let between = variance_of_mean(residuals);
        let sampling = self.sampling(total * share * (1.0 - share).max(0.0), side) / (total * total);
        let dispersion = self.dispersions[side as usize];
        let variance = match (evidence.is_repeated(), nature == Nature::Steady) {
            (true, is_steady) => {
                let known = if is_steady && sampling > 0.0 { SAMPLING_FREEDOM } else { 0.0 };
                Variance::estimated(between.max(dispersion * sampling), evidence.runs as f64 - 1.0 + known)
            }
            (false, true) => Variance::known(between.max(dispersion * sampling)),
            (false, false) => Variance::known(between.max(BURSTY_DISPERSION.max(dispersion) * sampling)),
        };
        variance.times(1e4)
    }

    /// The logarithm of the current weight over the baseline's. Neither weight is 0.
    pub fn log_ratio(&self, series: &Series) -> Effect {
        let [baseline, current] = Which::BOTH.map(|side| self.mean(series, side, Nature::Steady));
        let relative = |mean: Effect| mean.variance.value / mean.estimate.powi(2);
        let between_builds = if self.evidence.is_exact { 1e-8 } else { BUILD_ERROR.powi(2) };
        let variance = Variance::known(relative(baseline) + relative(current) + between_builds);
        Effect { estimate: (current.estimate / baseline.estimate).ln(), variance }
    }

    /// The same for the runs' totals, whose speeds are not taken out.
    pub fn total_ratio(&self, totals: &Series) -> Effect {
        let ratio = ratio::log_ratio(totals);
        let relative = |side| self.sampling(totals.mean(side), side) / totals.mean(side).powi(2);
        let sampling = Variance::known(Which::BOTH.map(relative).iter().sum());
        let variance = if ratio.variance.value > sampling.value { ratio.variance } else { sampling };
        Effect { estimate: ratio.estimate - self.baseline_scale.ln(), variance }
    }

    /// Two more samples keep a function that a side never caught from looking certain.
    fn sampling(&self, mean: f64, side: Which) -> f64 {
        let sample = self.sample_weights[side as usize];
        let of_others = self.fixed_totals.map_or(1.0, |totals| (1.0 - mean / totals[side as usize]).max(0.0));
        (mean * of_others + 2.0 * sample) * sample
    }

    fn between_runs(&self, series: &Series, side: Which, nature: Nature) -> f64 {
        let mean = series.mean(side);
        let runs = series.of(side).iter().zip(self.speeds.of(side));
        match nature {
            Nature::Waiting => variance_of_mean(runs.map(|(weight, _)| weight - mean)),
            _ => {
                // A heavy function draws the speeds towards itself, which hides that part of its spread.
                let all = self.precisions[side as usize];
                let leverage = if all > 0.0 { (self.precision(mean, side) / all).min(0.5) } else { 0.0 };
                variance_of_mean(runs.map(|(weight, speed)| weight - mean * speed)) / (1.0 - leverage)
            }
        }
    }

    /// How exactly a function of this weight tells one run's speed.
    fn precision(&self, mean: f64, side: Which) -> f64 {
        let runs = self.evidence.of(side).runs as f64;
        let sampling = if mean > 0.0 { runs * self.sampling(mean, side) / (mean * mean) } else { f64::MAX };
        1.0 / (ASSUMED_DISPERSION * sampling + BUILD_ERROR.powi(2))
    }

    /// A weighted mean over the parts. It is taken twice, so that a part that is slow in only some runs is not
    /// mistaken for a slow machine.
    fn find_speeds(&mut self, side: Which, parts: &[&Series]) {
        for is_second in [false, true] {
            let mut sums = vec![0.0; self.speeds.of(side).len()];
            let mut all = 0.0;
            for part in parts {
                let mean = part.mean(side);
                let spread =
                    self.between_runs(part, side, Nature::Steady) * sums.len() as f64 / (mean * mean);
                let precision = self.precision(mean, side);
                let precision = if is_second { precision.min(1.0 / spread) } else { precision };
                sums.iter_mut()
                    .zip(part.of(side))
                    .for_each(|(sum, weight)| *sum += precision * weight / mean);
                all += precision;
            }
            self.speeds.0[side as usize] = sums.into_iter().map(|sum| sum / all).collect();
            self.precisions[side as usize] = if parts.len() > 1 { all } else { 0.0 };
        }
    }

    /// The median over the parts with 1% of the weight, or 0 where it cannot be measured. What disturbs one
    /// function disturbs them all, and together they show it far better than one function's few runs.
    fn typical_dispersion(&self, numbers: &Numbers, parts: &[&Series]) -> f64 {
        let freedom = |side| self.evidence.of(side).runs as f64 - 1.0;
        let all_freedom: f64 = Which::BOTH.map(freedom).iter().sum();
        let is_heavy = |part: &&&Series| part.mean(Which::Current) >= 0.01 * numbers.totals.current;
        let of_part = |part: &&Series| {
            let of_side = |side| match self.sampling(part.mean(side), side) {
                0.0 => 0.0,
                sampling => self.between_runs(part, side, Nature::Steady) / sampling,
            };
            Which::BOTH.map(|side| of_side(side) * freedom(side) / all_freedom).iter().sum()
        };
        let mut measured: Vec<f64> = parts.iter().filter(is_heavy).map(of_part).collect();
        if all_freedom == 0.0 || measured.len() < 3 {
            return 0.0;
        }
        measured.sort_unstable_by(f64::total_cmp);
        // The median of estimated variances is below their mean, by Wilson and Hilferty's factor.
        measured[measured.len() / 2] / (1.0 - 2.0 / (9.0 * all_freedom)).powi(3)
    }
}

/// From each run's distance to what was expected of it. 0 for a single run.
fn variance_of_mean(residuals: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = residuals.len() as f64;
    residuals.map(|residual| residual * residual).sum::<f64>() / (count * (count - 1.0).max(1.0))
}
