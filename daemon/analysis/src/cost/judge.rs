//! From a weight in every run to a cost, and from costs to verdicts.

use flameline_model::nearly_equal;
use rustc_hash::FxHashSet;

use super::change::{ConfidenceInterval, Cost, Difference, Verdict};
use super::noise::{Nature, Noise};
use super::scale::{Factor, Scale};
use super::statistics::{Variance, discovery_threshold};
use crate::{RowId, Series, Weights, Which};

/// Functions with at least this share, in per cent and on average over the sides, are tested as one family.
/// The many lighter ones form another, so that they do not drown the few that matter.
const HEAVY_SHARE: f64 = 2.0;
/// The false discovery rates of the light and the heavy family.
const RATES: [f64; 2] = [0.005, 0.02];

/// With very many samples everything is significant, so a change must also reach one of these pairs of a cost
/// and a ratio between the sides' weights.
const LEAST_WITH_REPEATS: [(f64, f64); 3] = [(0.5, 1.25), (1.0, 1.1), (2.5, 1.05)];
const LEAST_WITHOUT_REPEATS: [(f64, f64); 2] = [(1.0, 1.25), (3.0, 1.15)];
const LEAST_WHEN_EXACT: [(f64, f64); 1] = [(0.1, 1.002)];

/// Knows the noise and the scale of one comparison.
#[derive(Debug)]
pub(super) struct Judge {
    pub noise: Noise,
    pub scale: Scale,
    /// The baseline's total, which costs are in per cent of.
    total: f64,
    divisor: f64,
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
    pub fn delta(&self) -> f64 {
        if nearly_equal(self.weights.baseline, self.weights.current) { 0.0 } else { self.weights.delta() }
    }

    /// The geometric mean of the weights favours neither side.
    pub fn variance(&self) -> Variance {
        self.own + self.scale.variance.times(self.scaled.baseline * self.scaled.current)
    }

    pub fn p_value(&self) -> f64 {
        self.variance().p_value(self.delta())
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

    /// As if the baseline had already had the `weight` that moved in from `source`, or out if it is negative.
    pub fn with_moved(mut self, weight: f64, source: &Self) -> Self {
        self.weights.baseline = (self.weights.baseline + weight).max(0.0);
        self.own = self.own + source.own;
        self
    }

    /// The current weight over the baseline's, as recorded.
    fn raw_ratio(&self) -> f64 {
        self.weights.current * self.scale.log.exp() / self.weights.baseline
    }
}

impl Judge {
    pub fn new(noise: Noise, scale: Scale, total: f64) -> Self {
        Self { divisor: scale.applied(None).log.exp(), noise, scale, total }
    }

    pub fn estimate(&self, series: &Series, nature: Nature, owner: Option<RowId>) -> Estimate {
        self.estimate_with(series, nature, self.scale.applied(owner))
    }

    pub fn estimate_with(&self, series: &Series, nature: Nature, scale: Factor) -> Estimate {
        let scale = if nature == Nature::Waiting { Factor::default() } else { scale };
        let [baseline, current] = Which::BOTH.map(|side| self.noise.mean(series, side, nature));
        let divisor = scale.log.exp();
        let weights = Weights { baseline: baseline.value, current: current.value / divisor };
        Estimate {
            weights,
            own: baseline.variance + current.variance.times(divisor.powi(-2)),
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
    pub fn exclude(mut self, changed: &FxHashSet<RowId>) -> Self {
        self.scale.exclude(|row| changed.contains(&row));
        Self::new(self.noise, self.scale, self.total)
    }

    pub fn percent(&self, weight: f64) -> f64 {
        100.0 * weight / self.total
    }

    /// The smallest cost that can stand out.
    pub fn least_cost(&self) -> f64 {
        self.least_effects()[0].0
    }

    pub fn is_large_enough(&self, estimate: &Estimate) -> bool {
        let Weights { baseline, current } = estimate.weights;
        let (cost, ratio) =
            (self.percent(estimate.delta()).abs(), baseline.max(current) / baseline.min(current).max(0.0));
        self.least_effects()
            .iter()
            .any(|&(least_cost, least_ratio)| cost >= least_cost && ratio >= least_ratio)
    }

    /// Which of some disjoint quantities changed. Testing many of them makes each test stricter.
    pub fn discoveries(&self, estimates: &[Estimate]) -> Vec<bool> {
        let family =
            |estimate: &Estimate| usize::from(self.percent(estimate.weights.combined()) >= 2.0 * HEAVY_SHARE);
        let test = |estimate: &Estimate| self.is_large_enough(estimate).then(|| estimate.p_value());
        let p_values: Vec<Option<f64>> = estimates.iter().map(test).collect();
        if !self.noise.evidence.can_judge() {
            return p_values.iter().map(|p_value| p_value.is_some_and(|p_value| p_value < 0.05)).collect();
        }
        let thresholds = [0, 1].map(|wanted| {
            let is_tested = |estimate: &Estimate| {
                family(estimate) == wanted && self.percent(estimate.weights.combined()) >= self.least_cost()
            };
            let members = estimates.iter().zip(&p_values).filter(|(estimate, _)| is_tested(estimate));
            discovery_threshold(
                members.clone().filter_map(|(_, p)| *p).collect(),
                members.count(),
                RATES[wanted],
            )
        });
        let passes = |(estimate, p_value): (&Estimate, Option<f64>)| {
            p_value.is_some_and(|p_value| p_value <= thresholds[family(estimate)])
        };
        estimates.iter().zip(p_values).map(passes).collect()
    }

    /// Whether a change could be nothing but a wrong guess of the scale. With too few runs to check that guess,
    /// the recorded weight must have moved too.
    pub fn may_be_the_scale(&self, estimate: &Estimate) -> bool {
        let own = (estimate.weights.current / estimate.weights.baseline).ln();
        !self.noise.evidence.is_repeated() && own.is_finite() && estimate.raw_ratio().ln() / own < 1.0 / 3.0
    }

    /// Whether a change is merely that of everything, if everything changed by one factor.
    pub fn is_common(&self, series: &Series, nature: Nature, owner: Option<RowId>, rose: bool) -> bool {
        match self.scale.common(owner) {
            Some((factor, is_confirmed)) if self.scale.has_enough_voters() || !is_confirmed => {
                let beside = self.estimate_with(series, nature, factor);
                !(self.is_large_enough(&beside) && beside.p_value() < 0.002 && (beside.delta() > 0.0) == rose)
            }
            _ => false,
        }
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
        let cost = Cost {
            percent: self.percent(delta),
            interval: can_judge.then_some(interval),
            verdict: if can_judge { Verdict::of(delta, stands_out) } else { Verdict::Unknown },
        };
        let weights = Weights { current: estimate.weights.baseline + delta, ..estimate.weights };
        Difference { cost, weights, stands_out }
    }

    /// About how many runs a side would confirm a change of this size.
    pub fn runs_needed(&self, estimate: &Estimate) -> usize {
        /// The standard errors that a change must reach, after the correction for many tests.
        const ERRORS: f64 = 3.5;
        const MOST: f64 = 100.0;

        let evidence = self.noise.evidence;
        let more = (ERRORS * estimate.variance().error() / estimate.delta()).powi(2);
        let runs = evidence.runs() as f64;
        (if evidence.is_repeated() { (runs * more).ceil().min(MOST).max(runs + 2.0) } else { 5.0 }) as usize
    }

    fn least_effects(&self) -> &'static [(f64, f64)] {
        match self.noise.evidence {
            evidence if evidence.is_exact => &LEAST_WHEN_EXACT,
            evidence if evidence.is_repeated() => &LEAST_WITH_REPEATS,
            _ => &LEAST_WITHOUT_REPEATS,
        }
    }
}
