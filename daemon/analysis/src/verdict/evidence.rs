//! The runs and samples behind a comparison, and what they can show.

use flameline_model::Warning;
use serde::Serialize;
use ts_rs::TS;

use crate::{Comparison, Which};

/// Below this many samples a side gets no verdicts.
const ENOUGH_SAMPLES: f64 = 100.0;
/// From this many runs on, their spread is the measure of noise.
const ENOUGH_RUNS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct Evidence {
    pub baseline: SideEvidence,
    pub current: SideEvidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct SideEvidence {
    /// 0 for a baseline that is not there.
    pub runs: usize,
    /// How many equal, independent samples all the runs are worth, where that can be known.
    pub samples: Option<f64>,
}

impl Comparison {
    pub fn evidence(&self) -> Evidence {
        let [baseline, current] = [Which::Baseline, Which::Current].map(|side| {
            let runs = self.sides.runs(side);
            let samples: Option<f64> = runs.iter().map(|run| run.samples).sum();
            SideEvidence { runs: runs.len(), samples: samples.map(f64::round) }
        });
        Evidence { baseline, current }
    }
}

impl Evidence {
    /// Such as "5 runs and 10,250 samples against 5 runs and 9,980 samples".
    pub fn summary(&self) -> String {
        match self.baseline.runs {
            0 => self.current.summary(),
            _ => format!("{} against {}", self.baseline.summary(), self.current.summary()),
        }
    }

    /// What these runs cannot show, and what would help.
    pub fn caveat(&self) -> Option<&'static str> {
        Some(if self.baseline.runs == 0 {
            return None;
        } else if self.has_few_samples() {
            "Under 100 samples a side are too few for a verdict. Record for longer, or more runs."
        } else if !self.can_judge() {
            "Noise cannot be judged: the number of samples is unknown. Three or more runs a side would show it."
        } else if self.baseline.runs.min(self.current.runs) == 1 {
            "One run shows only what is beyond sampling noise, not how much runs differ. \
             Record three or more runs a side."
        } else if !self.is_repeated() {
            "Two runs say little about how much runs differ. Record three or more runs a side."
        } else {
            return None;
        })
    }

    /// Whether functions get a verdict other than `unknown`.
    pub fn can_judge(&self) -> bool {
        let shows_noise = |side: SideEvidence| side.samples.is_some() || side.is_repeated();
        !self.has_few_samples() && shows_noise(self.baseline) && shows_noise(self.current)
    }

    pub(crate) fn warning(&self) -> Option<Warning> {
        (self.baseline.runs > 0 && self.has_few_samples()).then(|| {
            let message = format!("{}: a verdict needs {ENOUGH_SAMPLES} samples a side", self.summary());
            Warning::new("few-samples", message)
        })
    }

    pub(super) fn of(&self, side: Which) -> SideEvidence {
        match side {
            Which::Baseline => self.baseline,
            Which::Current => self.current,
        }
    }

    pub(super) fn is_repeated(&self) -> bool {
        self.baseline.is_repeated() && self.current.is_repeated()
    }

    pub(super) fn has_few_samples(&self) -> bool {
        [self.baseline, self.current].iter().any(|side| side.samples.is_some_and(|n| n < ENOUGH_SAMPLES))
    }
}

impl SideEvidence {
    pub(super) fn is_repeated(self) -> bool {
        self.runs >= ENOUGH_RUNS
    }

    fn summary(self) -> String {
        let runs = counted(self.runs as u64, "run");
        match self.samples {
            Some(samples) => format!("{runs} and {}", counted(samples as u64, "sample")),
            None => runs,
        }
    }
}

fn counted(number: u64, noun: &str) -> String {
    let mut digits = number.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}
