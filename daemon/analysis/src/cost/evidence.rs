//! The runs and samples behind a comparison, and what they can show.

use crate::{Numbers, Which};

/// Below this many samples a side gets no verdicts.
pub const ENOUGH_SAMPLES: f64 = 100.0;
/// The same where a clock has shown the change, and the samples only have to place it.
const ENOUGH_BESIDE_CLOCK: f64 = 10.0;
/// From this many runs on, their spread is the measure of noise.
const ENOUGH_RUNS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evidence {
    pub baseline: SideEvidence,
    pub current: SideEvidence,
    /// Events were counted one by one, so that one run a side decides.
    pub is_exact: bool,
    /// The sides were recorded in turns, so that both met the same machine.
    pub took_turns: bool,
    /// The runs were scaled to a measured time.
    has_clock: bool,
    /// A sample is taken every so many bytes of the same work, so a side with few has shown that it allocates little.
    are_allocations: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SideEvidence {
    /// 0 for a baseline that is not there.
    pub runs: usize,
    /// How many equal, independent samples all the runs are worth, where that can be known.
    pub samples: Option<f64>,
}

impl Evidence {
    pub(crate) fn new(numbers: &Numbers) -> Self {
        let [baseline, current] = Which::BOTH.map(|side| {
            let runs = numbers.runs(side);
            let samples: Option<f64> = runs.iter().map(|run| run.samples).sum();
            SideEvidence { runs: runs.len(), samples: samples.map(f64::round) }
        });
        let is_exact = numbers.all_runs().all(|(_, _, run)| run.measure().is_exact);
        let took_turns = numbers.baseline().is_some_and(|side| side.took_turns_with(numbers.current()));
        let (has_clock, are_allocations) = (numbers.current().is_fitted, numbers.are_recorded_allocations());
        Self { baseline, current, is_exact, took_turns, has_clock, are_allocations }
    }

    /// Such as "5 runs and 10,250 samples against 5 runs and 9,980 samples".
    pub fn summary(&self) -> String {
        match self.baseline.runs {
            0 => self.current.summary(),
            _ if self.is_exact => "exact counts".into(),
            _ => format!("{} against {}", self.baseline.summary(), self.current.summary()),
        }
    }

    /// Whether functions get a verdict other than `unknown`.
    pub fn can_judge(&self) -> bool {
        let shows_noise = |side: SideEvidence| side.samples.is_some() || side.is_repeated();
        self.is_exact || (!self.has_few_samples() && shows_noise(self.baseline) && shows_noise(self.current))
    }

    pub fn is_repeated(&self) -> bool {
        self.baseline.is_repeated() && self.current.is_repeated()
    }

    pub fn has_few_samples(&self) -> bool {
        let enough = if self.has_clock { ENOUGH_BESIDE_CLOCK } else { ENOUGH_SAMPLES };
        let is_short = |side: SideEvidence| side.samples.is_some_and(|samples| samples < enough);
        !self.is_exact && !self.are_allocations && (is_short(self.baseline) || is_short(self.current))
    }

    /// Of the side that has fewer.
    pub fn runs(&self) -> usize {
        self.baseline.runs.min(self.current.runs)
    }

    pub(super) fn of(&self, side: Which) -> SideEvidence {
        [self.baseline, self.current][side as usize]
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
