//! The gate: whether the change cost more than the user allows.

use flameline_model::Work;
use serde::Serialize;

use crate::cost::Rise;
use crate::{CaseChange, Comparison, Culprit, Difference, Evidence, Measured, Normalize, Verdict};

/// In per cent of the baseline's total.
pub const DEFAULT_LIMIT: f64 = 5.0;

/// Costs, in per cent of the baseline's total.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// For any one function or benchmark and, unless `max_total_increase` is given, for the whole.
    pub max_increase: Option<f64>,
    pub max_total_increase: Option<f64>,
    /// For peak memory, in per cent of the baseline's.
    pub max_memory_increase: Option<f64>,
}

/// Everything that is or may be over its limit, whether or not it counts.
#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    pub limits: Limits,
    /// Those that fail first, then the largest first.
    pub functions: Vec<Excess>,
    /// Each with its place among the comparison's cases. Its cost is in per cent of its own baseline.
    pub benchmarks: Vec<(usize, Excess)>,
    pub whole: Option<Excess>,
    pub memory: Option<Excess>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Excess {
    pub culprit: Culprit,
    pub finding: Finding,
    /// About how many runs a side would settle an undecided one.
    pub runs_needed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// Beyond noise. It fails the gate.
    Regression,
    /// Noise cannot be judged, so the limit alone decides. It fails the gate.
    Unjudged,
    /// The runs can neither confirm it nor rule it out.
    Undecided,
    /// Chance explains it.
    Noise,
    /// It is over the limit only because other functions, or the machine's speed, changed.
    OthersChanged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Passed,
    Failed,
    Undecided { runs_needed: usize },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GateError {
    #[error("there is no baseline to check against")]
    NoBaseline,
    #[error("{0} has no samples, so there is nothing to check")]
    Empty(String),
    #[error("too few samples to check: {}, and 100 a side are needed; record for longer, or more runs", .0.summary())]
    FewSamples(Evidence),
    #[error("the command runs for a fixed time, which hides the cost, so there is nothing to check")]
    UnknownWork,
    #[error("the command ran none of the repository's code, so there is nothing to check")]
    SameProgram,
    #[error("the check is undecided. {0}")]
    BlindSpot(String),
    #[error("--max-memory-increase needs peak memory, which only `record --against` measures")]
    NoMemory,
    #[error(
        "--normalize total makes the totals equal, so --max-total-increase could never fail; drop one of them"
    )]
    EqualTotals,
}

impl Limits {
    /// With neither given, the default holds for each function and for the whole.
    pub fn new(max_increase: Option<f64>, max_total_increase: Option<f64>) -> Self {
        Self {
            max_increase: max_increase.or(max_total_increase.is_none().then_some(DEFAULT_LIMIT)),
            max_total_increase,
            max_memory_increase: None,
        }
    }

    pub fn of_whole(self) -> Option<f64> {
        self.max_total_increase.or(self.max_increase)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new(None, None)
    }
}

impl Finding {
    pub fn fails(self) -> bool {
        matches!(self, Self::Regression | Self::Unjudged)
    }
}

impl Gate {
    pub fn new(comparison: &Comparison, limits: Limits) -> Result<Self, GateError> {
        let baseline = comparison.baseline().ok_or(GateError::NoBaseline)?;
        if comparison.is_work_unknown() {
            return Err(GateError::UnknownWork);
        }
        if comparison.ran_same_program() {
            return Err(GateError::SameProgram);
        }
        let Some(changes) = comparison.changes() else {
            let is_empty = !baseline.has_stacks();
            return Err(GateError::Empty(
                if is_empty { baseline } else { comparison.current() }.label.clone(),
            ));
        };
        if limits.max_total_increase.is_some() && comparison.normalize == Some(Normalize::Total) {
            return Err(GateError::EqualTotals);
        }
        if !changes.is_measured && comparison.evidence().has_few_samples() {
            return Err(GateError::FewSamples(comparison.evidence()));
        }
        let mut functions: Vec<_> =
            changes.rises.iter().filter_map(|rise| excess(rise, limits.max_increase?)).collect();
        functions.sort_by_key(|excess| !excess.finding.fails());
        let pairs = comparison.measured().map_or(0, |measured| measured.pairs);
        let mut whole = limits.of_whole().and_then(|limit| match changes.is_measured {
            true => measured_excess(comparison.whole()?, limit, pairs),
            false => excess(&changes.whole_rise, limit),
        });
        // A function's cost is a share of the measured total, so it is no surer than that.
        if changes.is_measured && !changes.whole.stands_out && whole.is_some() {
            functions.iter_mut().for_each(|excess| excess.finding = Finding::Undecided);
        }
        // One factor on everything may be the machine's doing, unless the runs confirm it.
        if changes.common_factor.is_some() && !changes.whole.stands_out {
            whole
                .iter_mut()
                .filter(|it| it.finding == Finding::Unjudged)
                .for_each(|it| it.finding = Finding::Undecided);
        }
        let memory = match (limits.max_memory_increase, comparison.measured().and_then(|it| it.peak_memory)) {
            (Some(limit), Some(memory)) => measured_excess(memory, limit, pairs),
            (Some(_), None) => return Err(GateError::NoMemory),
            (None, _) => None,
        };
        let of_benchmark = |(at, it): (usize, &CaseChange)| {
            Some((at, measured_excess(it.gated()?, limits.max_increase?, pairs)?))
        };
        let benchmarks = comparison.cases().iter().enumerate().filter_map(of_benchmark).collect();
        let gate = Self { limits, functions, benchmarks, whole, memory };
        match comparison.measured().filter(|_| gate.decision() != Decision::Failed) {
            // The profiles of a fixed time may show only a part of the rise.
            Some(Measured { work: Work::Unknown, .. }) => Err(GateError::UnknownWork),
            Some(Measured { blind_spot: Some(sentence), .. }) => Err(GateError::BlindSpot(sentence.clone())),
            _ => Ok(gate),
        }
    }

    pub fn decision(&self) -> Decision {
        let benchmarks = self.benchmarks.iter().map(|(_, excess)| excess);
        let excesses =
            || self.functions.iter().chain(benchmarks.clone()).chain(&self.whole).chain(&self.memory);
        let undecided = excesses().filter(|excess| excess.finding == Finding::Undecided);
        match undecided.map(|excess| excess.runs_needed).min() {
            _ if excesses().any(|excess| excess.finding.fails()) => Decision::Failed,
            Some(runs_needed) => Decision::Undecided { runs_needed },
            None => Decision::Passed,
        }
    }
}

/// A measured cost fails if it is confirmed and over the limit. It passes if it is within the limit, and its interval
/// ends under twice the limit or under 2%. Anything else is undecided.
fn measured_excess(difference: Difference, limit: f64, pairs: usize) -> Option<Excess> {
    let (cost, ceiling) = (difference.cost, (2.0 * limit).max(2.0));
    let is_over = cost.percent > limit + 1e-9;
    if !is_over && cost.interval.is_some_and(|interval| interval.high < ceiling) {
        return None;
    }
    let finding = if is_over && difference.stands_out { Finding::Regression } else { Finding::Undecided };
    // An interval narrows with the root of the number of pairs.
    let room = if is_over { cost.percent } else { ceiling - cost.percent };
    let more = cost.interval.map_or(1.0, |interval| ((interval.high - cost.percent) / room).powi(2));
    let runs_needed = ((pairs as f64 * more.min(100.0)).ceil() as usize).max(pairs + 2);
    Some(Excess { culprit: Culprit { function: None, owner: None, difference }, finding, runs_needed })
}

/// Exactly at the limit passes, however the rounding falls.
fn excess(&Rise { culprit, is_excused, runs_needed }: &Rise, limit: f64) -> Option<Excess> {
    let cost = culprit.difference.cost;
    // A limit of 0 asks for every confirmed rise, and would leave every other undecided.
    let too_large_for_noise = 2.0 * if limit > 0.0 { limit } else { DEFAULT_LIMIT };
    let finding = match cost.verdict {
        _ if is_excused => Finding::OthersChanged,
        Verdict::Increased => Finding::Regression,
        Verdict::Unknown => Finding::Unjudged,
        _ if cost.percent > too_large_for_noise + 1e-9 => Finding::Undecided,
        _ => Finding::Noise,
    };
    (cost.percent > limit + 1e-9).then_some(Excess { culprit, finding, runs_needed })
}
