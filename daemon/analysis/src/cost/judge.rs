//! From a weight in every run to a cost, and from costs to verdicts.

use flameline_model::nearly_equal;
use flameline_stats::{Effect, Test, Variance};

use super::change::{ConfidenceInterval, Cost, Difference, Verdict};
use super::clock::Clock;
use super::noise::{BUILD_ERROR, Nature, Noise};
use super::ratio::{Factor, log_ratio};
use super::scale::{self, Scale};
use crate::{RowId, Series, Weights, Which};

/// How often chance alone may make anything stand out, in one comparison.
pub(super) const FALSE_ALARMS: f64 = 0.025;
/// A smaller change is not reported, in per cent of the total: with samples, and with exact counts.
const LEAST_COSTS: [f64; 2] = [0.5, 0.1];

/// Knows the noise and the scale of one comparison.
#[derive(Debug)]
pub(super) struct Judge {
    pub noise: Noise,
    pub scale: Scale,
    /// The baseline's total, which costs are in per cent of.
    total: f64,
    /// The weight of all the owners, as recorded.
    busy: Weights,
    /// What the current weights are divided by, for the same work.
    divisor: f64,
    /// Present if the runs were scaled to a clock: the factor that would undo that.
    unscaled: Option<Factor>,
}

/// One quantity on both sides, for the same work.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Estimate {
    pub weights: Weights,
    /// Of the delta, if the scale were certain.
    own: Variance,
    /// The part of `weights` that an error in the scale would move.
    scaled: Weights,
    scale: Factor,
}

impl Estimate {
    /// Of something that was measured, and does not depend on the scale.
    pub fn measured(weights: Weights, variance: Variance) -> Self {
        Self { weights, own: variance, ..Self::default() }
    }

    pub fn delta(&self) -> f64 {
        if nearly_equal(self.weights.baseline, self.weights.current) { 0.0 } else { self.weights.delta() }
    }

    /// The geometric mean of the weights favours neither side.
    pub fn variance(&self) -> Variance {
        self.own + self.scale.variance.times(self.scaled.baseline * self.scaled.current)
    }

    pub fn effect(&self) -> Effect {
        Effect { estimate: self.delta(), variance: self.variance() }
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.weights = self.weights + other.weights;
        self.scaled = self.scaled + other.scaled;
        self.own = self.own + other.own;
        if self.scale.variance.value == 0.0 {
            self.scale = other.scale;
        }
        self
    }

    /// As if both sides had the `weight` that moved in from `source`, or out to it if that is negative.
    pub fn with_moved(mut self, weight: f64, source: &Self) -> Self {
        self.weights.add_to(if weight > 0.0 { Which::Baseline } else { Which::Current }, weight.abs());
        self.own = self.own + source.own;
        self
    }

    /// The same under another scale, where `factor` is relative to this one's.
    fn beside(&self, factor: Factor) -> Self {
        let more = self.scaled.current * (-factor.estimate).exp_m1();
        let moved = |weights: Weights| Weights { current: weights.current + more, ..weights };
        Self { weights: moved(self.weights), scaled: moved(self.scaled), scale: factor, own: self.own }
    }
}

impl Judge {
    pub fn new(noise: Noise, scale: Scale, busy: &Series, waiting: &Series) -> Self {
        let busy = noise.weights(busy);
        let (total, divisor) =
            (busy.baseline + noise.weights(waiting).baseline, scale.applied(None).estimate.exp());
        Self { noise, scale, total, busy, divisor, unscaled: None }
    }

    pub fn with_clock(mut noise: Noise, clock: &Clock, busy: &Series) -> Self {
        noise.fixed_totals = Some(Which::BOTH.map(|side| busy.mean(side)));
        let mut slowness = log_ratio(&clock.slowness);
        if !noise.evidence.is_repeated() {
            slowness.variance = scale::assumed_drift().variance;
        }
        // How much of the CPU time the samples cover differs from run to run, and moves all owners together.
        let scale = Scale::known(clock.work.1.variance + log_ratio(busy).variance);
        Self {
            total: clock.whole.weights.baseline,
            busy: noise.weights(busy),
            divisor: 1.0,
            unscaled: Some(Factor { estimate: -slowness.estimate, ..slowness }),
            noise,
            scale,
        }
    }

    pub fn estimate(&self, series: &Series, nature: Nature, owner: Option<RowId>) -> Estimate {
        let scale = if nature == Nature::Waiting { Factor::default() } else { self.scale.applied(owner) };
        let [baseline, current] = Which::BOTH.map(|side| self.noise.mean(series, side, nature));
        let divisor = scale.estimate.exp();
        let weights = Weights { baseline: baseline.estimate, current: current.estimate / divisor };
        // Another build shifts weight between functions, which leaves alone a function that has all of it.
        let others = (1.0 - (baseline.estimate + current.estimate) / self.busy.combined()).max(0.0);
        let error = if self.noise.evidence.is_exact { 0.0 } else { BUILD_ERROR * others };
        Estimate {
            weights,
            own: baseline.variance
                + current.variance.times(divisor.powi(-2))
                + Variance::known(error * error * weights.baseline * weights.current),
            scaled: if nature == Nature::Waiting { Weights::default() } else { weights },
            scale,
        }
    }

    /// All the weight that owners have. `unchanged` is the part of it that the scale was found from, so that
    /// most errors of the two cancel.
    pub fn estimate_all(&self, all: &Series, unchanged: &Series) -> Estimate {
        let mut rest = all.clone();
        rest.0
            .iter_mut()
            .flatten()
            .zip(unchanged.0.iter().flatten())
            .for_each(|(all, part)| *all = (*all - part).max(0.0));
        let [mut unchanged, rest] =
            [unchanged, &rest].map(|series| self.estimate(series, Nature::Steady, None));
        unchanged.own = Variance::known(unchanged.delta().powi(2));
        unchanged.scaled =
            Weights { baseline: unchanged.scaled.baseline / 2.0, current: unchanged.scaled.current / 2.0 };
        rest.plus(&unchanged)
    }

    pub fn for_same_work(&self, weights: Weights) -> Weights {
        Weights { current: weights.current / self.divisor, ..weights }
    }

    /// Takes the owners that turned out to have changed out of those that the scale rests on.
    pub fn exclude(&mut self, has_changed: impl Fn(RowId) -> bool) {
        self.scale.exclude(has_changed);
        self.divisor = self.scale.applied(None).estimate.exp();
    }

    pub fn percent(&self, weight: f64) -> f64 {
        100.0 * weight / self.total
    }

    /// The smallest cost that can stand out.
    pub fn least_cost(&self) -> f64 {
        LEAST_COSTS[usize::from(self.noise.evidence.is_exact)]
    }

    /// The smallest cost that is told of when no one function holds it.
    pub fn least_spread_cost(&self) -> f64 {
        4.0 * self.least_cost()
    }

    pub fn is_large_enough(&self, estimate: &Estimate) -> bool {
        self.percent(estimate.delta()).abs() >= self.least_cost()
    }

    /// Which of some quantities changed. Testing many of them makes each test stricter, a light one's the most.
    pub fn discoveries(&self, estimates: &[Estimate]) -> Vec<bool> {
        let test = |estimate: &Estimate| {
            let is_tested = self.percent(estimate.weights.combined()) >= self.least_cost();
            Test {
                p_value: if self.is_large_enough(estimate) {
                    estimate.variance().p_value(estimate.delta())
                } else {
                    1.0
                },
                weight: if is_tested { estimate.weights.combined().sqrt() } else { 0.0 },
            }
        };
        let tests: Vec<Test> = estimates.iter().map(test).collect();
        if self.noise.evidence.can_judge() {
            return flameline_stats::discoveries(&tests, FALSE_ALARMS);
        }
        // Beside a clock, a profile that cannot be judged explains nothing. Alone, it is all that there is.
        let is_large = |it: &Estimate| self.is_large_enough(it) && it.effect().is_significant();
        estimates.iter().map(|estimate| self.unscaled.is_none() && is_large(estimate)).collect()
    }

    /// Whether a change is only that of everything around it, and not the function's own.
    pub fn is_excused(&self, estimate: &Estimate, owner: Option<RowId>) -> bool {
        let shows = |beside: Estimate, sign: f64| {
            sign * beside.delta() * estimate.delta() > 0.0 && beside.effect().is_significant()
        };
        if let Some(common) = self.scale.common(owner) {
            let beside =
                estimate.beside(Factor { estimate: common.estimate - estimate.scale.estimate, ..common });
            return !(shows(beside, 1.0) && beside.variance().p_value(beside.delta()) < FALSE_ALARMS);
        }
        if self.unscaled.is_none() {
            // With too few runs to check the scale, the recorded weight must have moved too.
            let own = (estimate.weights.current / estimate.weights.baseline).ln();
            return !self.scale.is_drift_known
                && own.is_finite()
                && (own + estimate.scale.estimate) / own < 1.0 / 3.0;
        }
        // A change of the total that no sample shows would be spread over all functions. So the profiles must show
        // the change too, in the share or in the weight. Only a share that is most of the whole can hardly move.
        let totals = Factor { estimate: (self.busy.current / self.busy.baseline).ln(), ..Factor::default() };
        let in_share = estimate.beside(totals);
        let is_most = Which::BOTH.iter().all(|&side| estimate.scaled.of(side) > self.busy.of(side) / 2.0);
        !(shows(in_share, 1.0) || self.shows_unscaled(estimate) || (is_most && !shows(in_share, -1.0)))
    }

    /// Whether the profiled runs show a change by themselves, without the clock.
    pub fn shows_unscaled(&self, estimate: &Estimate) -> bool {
        let beside = estimate.beside(self.unscaled.unwrap_or_default());
        beside.delta() * estimate.delta() > 0.0 && beside.effect().is_significant()
    }

    pub fn difference(&self, estimate: &Estimate, stands_out: bool) -> Difference {
        let (delta, can_judge) = (estimate.delta(), self.noise.evidence.can_judge());
        let errors = estimate.variance().critical_value();
        // The scale is off by a factor, so a fall never passes 100%.
        let margin = |sign: f64| {
            let of_scale =
                estimate.scaled.current * (sign * errors * estimate.scale.variance.error()).exp_m1();
            (errors * estimate.own.error()).hypot(of_scale)
        };
        let interval = ConfidenceInterval {
            low: self.percent((delta - margin(-1.0)).max(-estimate.weights.baseline)),
            high: self.percent(delta + margin(1.0)),
        };
        // What a clock measured needs no samples.
        let can_judge = can_judge || (self.unscaled.is_some() && stands_out);
        let cost = Cost {
            percent: self.percent(delta),
            interval: can_judge.then_some(interval),
            verdict: if can_judge { Verdict::of(delta, stands_out) } else { Verdict::Unknown },
        };
        let weights = Weights { current: estimate.weights.baseline + delta, ..estimate.weights };
        Difference { cost, weights, stands_out }
    }

    /// About how many runs a side would confirm a change of this size. It needs 3.5 standard errors, after the
    /// correction for many tests.
    pub fn runs_needed(&self, estimate: &Estimate) -> usize {
        let evidence = self.noise.evidence;
        let more = (3.5 * estimate.variance().error() / estimate.delta()).powi(2);
        let runs = evidence.runs() as f64;
        (if evidence.is_repeated() { (runs * more).ceil().min(100.0).max(runs + 2.0) } else { 5.0 }) as usize
    }
}
