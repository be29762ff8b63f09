//! The step from loaded sides to a comparison.

use std::sync::Arc;

use flameline_analysis::{
    Choices, Comparison, Error, Options, Run, Selection, Side, SourceFacts, ThreadChoice,
};
use flameline_model::Warning;
use rustc_hash::FxHashMap;

use crate::parallel::{cores, in_parallel};
use crate::run::Loaded;
use crate::{Runs, Sides};

impl Sides {
    /// The baseline takes the current side's thread unless it has a choice of its own.
    pub fn compare(&self, choices: &Choices, facts: SourceFacts) -> Result<Comparison, Error> {
        let selections = |sides: &[&Runs], thread: &Option<String>| -> Vec<Selection> {
            let profiles: Vec<_> =
                sides.iter().flat_map(|side| &side.runs).map(|run| &*run.profile).collect();
            let threads = ThreadChoice::parse(thread.as_deref()).across(&profiles).into_iter();
            threads.map(|thread| Selection { thread, weight: choices.weight.clone() }).collect()
        };
        let selections = match (&self.baseline, &choices.baseline_thread) {
            (None, _) => selections(&[&self.current], &choices.thread),
            (Some(baseline), None) => selections(&[&self.current, baseline], &choices.thread),
            (Some(baseline), own) => {
                [selections(&[&self.current], &choices.thread), selections(&[baseline], own)].concat()
            }
        };
        let (of_current, of_baseline) = selections.split_at(self.current.runs.len());
        let baseline = self.baseline.as_ref().map(|runs| (runs, of_baseline));
        let wanted: Vec<_> = baseline.into_iter().chain([(&self.current, of_current)]).collect();
        let sides = in_parallel(&wanted, 2, |(runs, selections)| runs.select(selections));
        let mut sides = sides.into_iter().collect::<Result<Vec<_>, _>>()?;
        let current = sides.pop().expect("there is always a current side");
        let options = Options { matching: choices.matching, normalize: choices.normalize };
        let mut comparison = Comparison::corrected(sides.pop(), current, options, facts)?;
        comparison.warnings.extend(wanted.iter().flat_map(|(runs, _)| runs.warnings.clone()));
        let threads = comparison.different_threads().filter(|_| choices.baseline_thread.is_none());
        comparison.warnings.extend(threads.into_iter().chain(self.sameness(&comparison)));
        comparison.filtered(&choices.filter)
    }

    /// A comparison of a profile with itself passes every gate, and is nearly always a slip in a script.
    fn sameness(&self, comparison: &Comparison) -> Option<Warning> {
        let (baseline, current) =
            (self.baseline.as_ref().filter(|_| comparison.measured().is_none())?, &self.current);
        let mut by_total = FxHashMap::<u64, Vec<_>>::default();
        for (loaded, run) in baseline.runs.iter().zip(comparison.baseline()?.runs()) {
            by_total.entry(run.total.to_bits()).or_default().push((loaded, run));
        }
        let twin = |(loaded, run): (&Loaded, &Arc<Run>)| {
            let mut alike = by_total.get(&run.total.to_bits())?.iter();
            let (twin, _) =
                alike.find(|(other, its)| its.threads == run.threads && other.is_copy_of(loaded))?;
            // A profiler that counts instructions gives the same bytes for the same code.
            let took_turns = loaded.recorded.is_some() && twin.recorded.is_some();
            (!took_turns || loaded.label() == twin.label()).then(|| (twin.label(), loaded.label()))
        };
        let twins: Vec<_> = current.runs.iter().zip(comparison.current().runs()).filter_map(twin).collect();
        let message = match twins.first()? {
            _ if twins.len() == current.runs.len() && twins.len() == baseline.runs.len() => format!(
                "both sides are the same bytes ({} and {}), so nothing can have changed",
                baseline.label, current.label
            ),
            (first, second) => format!("a run is on both sides: {first} and {second} are the same bytes"),
        };
        Some(Warning::new("same-profile", message))
    }
}

impl Runs {
    fn select(&self, selections: &[Selection]) -> Result<Side, Error> {
        let wanted: Vec<_> = self.runs.iter().zip(selections).collect();
        let runs = in_parallel(&wanted, cores(), |(run, selection)| run.select(selection));
        let side = Side::new(&self.label, runs.into_iter().collect::<Result<_, _>>()?)?;
        let times = self.runs.iter().map(|run| run.times().unwrap_or_default()).collect();
        Ok(match &self.started {
            Some(started) => side.recorded(started, times).timed(self.timed.clone()),
            None => side,
        })
    }
}
