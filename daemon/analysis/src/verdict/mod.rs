//! Whether a change is real. Verdicts stand beside the numbers and never alter them.
//!
//! A share also moves when other functions change, and a weight when the machine's speed does. So each
//! function is measured against a [`yardstick`] of the functions that did not change, that measure gets an
//! [`estimate`] of its variance, and [`decide`] tests it. Swapping the sides mirrors every result.

mod decide;
mod dispersion;
mod estimate;
mod evidence;
mod gate;
mod quiet;
mod sentences;
mod yardstick;

use std::sync::OnceLock;

use serde::Serialize;
use ts_rs::TS;

pub use evidence::{Evidence, SideEvidence};
pub use gate::{Excess, Finding, Gate, GateError, Limits};

use crate::{Basis, Comparison, RowId};
use yardstick::Yardstick;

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

/// One function's verdict under one basis, with the numbers behind it, in percentage points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Around the share delta.
    pub share_interval: Option<ConfidenceInterval>,
    /// The share delta once the changes of other functions are taken out. This is what the verdict judges.
    pub own_change: Option<f64>,
    pub own_interval: Option<ConfidenceInterval>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct TotalJudgement {
    pub verdict: Verdict,
    /// Around the total's delta, in per cent of the baseline.
    pub interval: Option<ConfidenceInterval>,
}

/// What a comparison works out once, and only when asked.
#[derive(Debug, Default)]
pub(crate) struct Verdicts {
    yardstick: OnceLock<Yardstick>,
    typical_dispersion: OnceLock<f64>,
    /// By basis and row.
    decided: [OnceLock<Vec<Verdict>>; 2],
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

    fn of_change(change: f64) -> Self {
        if change > 0.0 { Self::Increased } else { Self::Decreased }
    }
}

impl Comparison {
    /// The first call under a basis judges every row, in linear time. Later ones are a look-up.
    pub fn verdict(&self, row: RowId, basis: Basis) -> Verdict {
        self.verdicts.decided[basis as usize].get_or_init(|| decide::rows(self, basis))[row.index()]
    }

    pub fn judgement(&self, row: RowId, basis: Basis) -> Judgement {
        let verdict = self.verdict(row, basis);
        if !self.has_shares() || self.row(row).moved {
            return Judgement { verdict, share_interval: None, own_change: None, own_interval: None };
        }
        let own = self.own_change(row, basis);
        let is_judged = self.evidence().can_judge();
        Judgement {
            verdict,
            share_interval: is_judged.then(|| self.share_change(row, basis).interval()),
            own_change: Some(own.value),
            own_interval: is_judged.then(|| own.interval()),
        }
    }

    /// Unknown with under three runs a side: nothing within a run tells how fast the machine was.
    pub fn total_judgement(&self) -> TotalJudgement {
        let evidence = self.evidence();
        if !(self.has_shares() && evidence.can_judge() && evidence.is_repeated()) {
            return TotalJudgement { verdict: Verdict::Unknown, interval: None };
        }
        let change = self.total_change();
        TotalJudgement { verdict: decide::total(&change, self.totals), interval: Some(change.interval()) }
    }

    /// Whether an `unknown` row's share was tested and did not rise or fall with its weight, so that only
    /// the weight is in doubt.
    fn share_was_cleared(&self, row: RowId) -> bool {
        self.has_shares() && self.evidence().can_judge() && !self.row(row).moved
    }

    fn has_shares(&self) -> bool {
        self.totals.baseline > 0.0 && self.totals.current > 0.0
    }

    fn yardstick(&self) -> &Yardstick {
        self.verdicts.yardstick.get_or_init(|| Yardstick::find(self))
    }
}
