//! What happened to a function, or to the whole. Everything that is shown reads these values.

use serde::Serialize;
use ts_rs::TS;

use crate::{RowId, Weights};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum Verdict {
    Increased,
    Decreased,
    /// Chance, or the changes of other functions, can explain the delta.
    Noise,
    /// The profiles cannot tell.
    Unknown,
}

/// A 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct ConfidenceInterval {
    pub low: f64,
    pub high: f64,
}

/// Extra weight for the same work, in per cent of the baseline's total.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct Cost {
    pub percent: f64,
    pub interval: Option<ConfidenceInterval>,
    pub verdict: Verdict,
}

/// How one quantity differs between the sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub cost: Cost,
    /// For the same work on a machine of the same speed.
    pub weights: Weights,
    /// It is beyond noise or, where noise cannot be judged, large.
    pub stands_out: bool,
}

/// A part of the program that got slower or faster itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Culprit {
    /// `None` for time in which nothing ran.
    pub function: Option<RowId>,
    /// Who is charged for it. That is `function` itself, unless only one side has that.
    pub owner: Option<RowId>,
    pub difference: Difference,
}

/// What happened to one function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// Its own work changed, with that of the libraries that it calls. Only this is highlighted.
    Own(Difference),
    /// Another function's change passes through it.
    Via(Via),
    Noise,
    /// Noise cannot be judged, and it did not change much. So is every function with no baseline.
    Unknown,
    /// The baseline has it elsewhere, and the matching does not pair the two.
    Moved,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Via {
    /// The function whose own change it is.
    pub function: RowId,
    /// How much of that cost passes through.
    pub percent: f64,
    /// No other function's change matters here.
    pub is_sole: bool,
    /// That function is the caller, and is charged for this one.
    pub is_caller: bool,
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Increased => "increased",
            Self::Decreased => "decreased",
            Self::Noise => "noise",
            Self::Unknown => "unknown",
        }
    }

    pub(crate) fn of(change: f64, is_real: bool) -> Self {
        match (is_real, change > 0.0) {
            (false, _) => Self::Noise,
            (true, true) => Self::Increased,
            (true, false) => Self::Decreased,
        }
    }
}

impl Difference {
    pub fn rose(&self) -> bool {
        self.cost.percent > 0.0
    }

    /// The change of two parts together. The larger one gives the verdict.
    pub(crate) fn plus(self, other: Self) -> Self {
        let (a, b) = (self.cost, other.cost);
        let interval = a.interval.zip(b.interval);
        let interval =
            interval.map(|(a, b)| ConfidenceInterval { low: a.low + b.low, high: a.high + b.high });
        let larger = if a.percent.abs() >= b.percent.abs() { self } else { other };
        let cost = Cost { percent: a.percent + b.percent, interval, ..larger.cost };
        Self { cost, weights: self.weights + other.weights, ..larger }
    }
}

impl Change {
    /// Of several rows that are one function in the source, the heaviest first.
    pub fn of_several(changes: impl Iterator<Item = Self> + Clone) -> Self {
        let own = changes.clone().filter_map(Self::own).reduce(Difference::plus).map(Self::Own);
        let via = || changes.clone().find(|change| matches!(change, Self::Via(_)));
        own.or_else(via).or_else(|| changes.clone().next()).unwrap_or(Self::Unknown)
    }

    pub fn own(self) -> Option<Difference> {
        if let Self::Own(difference) = self { Some(difference) } else { None }
    }
}
