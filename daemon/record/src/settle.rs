//! Recording until the answer is known.

use std::sync::Arc;
use std::time::{Duration, Instant};

use flameline_analysis::{Comparison, Decision, Finding, Gate, Limits};

use crate::Error;
use crate::recorder::{Recorder, Takes};

/// The numbers of runs at which the answer is looked at. Every look is a chance of a false alarm, so there are few.
const LOOKS: [usize; 4] = [5, 8, 12, 20];
/// More runs may take this long, or twice as long as the first ones if that is more.
const LEAST_BUDGET: Duration = Duration::from_secs(60);

impl Recorder<'_> {
    /// Adds runs until the comparison `is_settled` or the time is up. Those so far have taken `spent`.
    pub fn settle(
        &self,
        takes: &mut Takes,
        spent: Duration,
        mut is_settled: impl FnMut(&Comparison) -> bool,
    ) -> Result<Arc<Comparison>, Error> {
        let (turn, deadline) = (spent / takes.runs() as u32, Instant::now() + LEAST_BUDGET.max(2 * spent));
        loop {
            let (comparison, runs) =
                ((self.compare)(takes.results.staging()).map_err(Error::Compare)?, takes.runs());
            let affordable =
                deadline.saturating_duration_since(Instant::now()).div_duration_f64(turn) as usize;
            let next = LOOKS
                .into_iter()
                .find(|&look| look > runs)
                .map_or(runs, |look| look.min(runs.saturating_add(affordable)));
            if is_settled(&comparison) || comparison.evidence().is_exact || next < runs + 2 {
                return Ok(comparison);
            }
            self.observer
                .note(&format!("{runs} runs a side leave the answer open; recording {} more", next - runs));
            self.expect(2 * (next - runs));
            self.add_runs(takes, next)?;
        }
    }
}

/// Whether the default gate fails, or passes with no rise or gain of that size that is merely unconfirmed.
pub(crate) fn is_decided(comparison: &Comparison) -> bool {
    let whole = comparison.changes().map(|changes| changes.whole);
    let unconfirmed = whole.filter(|it| !it.stands_out).map(|it| it.cost.percent);
    match Gate::new(comparison, Limits::default()) {
        Ok(gate) if gate.decision() == Decision::Failed => true,
        Ok(gate) if unconfirmed.zip(gate.limits.of_whole()).is_some_and(|(cost, limit)| cost < -limit) => {
            false
        }
        Ok(gate) => {
            gate.functions.iter().chain(&gate.whole).all(|excess| excess.finding == Finding::OthersChanged)
        }
        Err(_) => !comparison.evidence().has_few_samples(),
    }
}

#[cfg(test)]
mod tests {
    use flameline_workspace::recording::{BASELINE, CURRENT};
    use flameline_workspace::{Loader, Settings};

    use super::*;

    /// Each number is the samples of one run, all in one function.
    fn decides(baseline: [u32; 5], current: [u32; 5]) -> bool {
        let (folder, settings) = (tempfile::tempdir().unwrap(), Settings::default());
        for (side, runs) in [(BASELINE, baseline), (CURRENT, current)] {
            for (run, samples) in runs.iter().enumerate() {
                std::fs::write(folder.path().join(format!("{side}-{run}")), format!("main;f {samples}\n"))
                    .unwrap();
            }
        }
        let sides =
            Loader::new(folder.path(), &settings).load(Some(&["baseline-*".into()]), &["current-*".into()]);
        is_decided(&sides.unwrap().compare(&settings.choices, None).unwrap())
    }

    #[test]
    fn an_unconfirmed_rise_or_gain_calls_for_more_runs() {
        let (steady, rough) = ([1000, 1010, 990, 1005, 995], [700, 1300, 850, 1150, 1001]);
        assert!(decides(steady, [1001, 1011, 991, 1006, 996]));
        assert!(decides(steady, steady.map(|samples| samples * 2)));
        assert!(decides(steady, steady.map(|samples| samples / 2)));
        assert!(!decides(rough, rough.map(|samples| samples * 115 / 100)));
        assert!(!decides(rough, rough.map(|samples| samples * 85 / 100)));
    }
}
