//! Finds out why the cost changed. Each side runs again under instruments that count its calls, lines and allocations.
//!
//! These runs come after the first answer, and before the proof, which they spare the edits that never ran.

mod instrumented;
mod placing;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use flameline_analysis::{Difference, Hunk, LEAST_ALLOCATED, Measured};
use flameline_blame::Answer;
use flameline_model::{AllocatedBytes, Reasons, Work};
use flameline_store::recording::{BASELINE, CURRENT, RecordedRun};

use crate::ecosystems;
use crate::error::Error;
use crate::experiment::Measurement;
use crate::instrument::{Allocations, Instrument};
use crate::ready::Ready;
use crate::recorder::Recorder;
use crate::request::Compared;
use crate::scheduler::COUNTED_PART;
use instrumented::{Instrumented, Stop};

/// Allocations that seem to differ are sampled this many times, since only runs show how much they vary.
const ALLOCATION_RUNS: usize = 3;
/// They seem to differ from this part of the baseline's on.
const LEAST_DIFFERENCE: f64 = 0.01;
const NO_INSTRUMENT: &str = "Flameline has no instrument for this kind of program";
const TOO_LITTLE: &str = "the command allocates too little to be sampled, or has an allocator of its own";
const FIXED_TIME: &str = "the command runs for a fixed time";

/// Whether anything can be counted of the command.
pub(crate) fn has_instrument(recorder: &Recorder) -> bool {
    let command = &recorder.command;
    let has = |it| {
        ecosystems::counter(command, it).is_some() || ecosystems::allocation_sampler(command, it).is_some()
    };
    recorder.suited.get().is_some_and(has)
}

/// Adds the reasons to the measurement's results. What cannot be counted gets a sentence, and is no error.
pub(crate) fn find(
    recorder: &Recorder,
    sides: [&Ready; 2],
    measurement: &mut Measurement,
) -> Result<(), Error> {
    if recorder.only_times() || recorder.observer.is_interrupted() {
        return Ok(());
    }
    // If the runs cannot be compared, the report will say why.
    let Ok(answer) = (recorder.compare)(measurement.results.staging(), Compared::Profiles) else {
        return Ok(());
    };
    if has_instrument(recorder) {
        measurement.give_first_answer(recorder, &answer);
    }
    let mut search = Search::new(recorder, sides, measurement);
    let mut reasons = Reasons::default();
    let counted = search.count(&answer, &mut reasons);
    let sampled = search.sample_allocations().map(|found| reasons.allocations = Some(found));
    measurement.deadline += search.building;
    let [counted, sampled] = [counted, sampled].map(|it| it.err().map(Stop::into_cause).transpose());
    reasons.lacking = match (counted?, sampled?) {
        (Some(first), Some(second)) if first == second => {
            vec![lacking("Calls, lines and allocations", &first)]
        }
        (first, second) => {
            let first = first.map(|cause| lacking("Calls and lines", &cause));
            first.into_iter().chain(second.map(|cause| lacking("Allocations", &cause))).collect()
        }
    };
    measurement.results.add_reasons(reasons)
}

/// Adds only the allocations, and fails if there are none.
pub(crate) fn find_allocations(
    recorder: &Recorder,
    sides: [&Ready; 2],
    measurement: &mut Measurement,
) -> Result<(), Error> {
    let mut search = Search::new(recorder, sides, measurement);
    search.deadline = search.deadline.max(Instant::now() + measurement.budget);
    match search.sample_allocations() {
        Ok(_) => Ok(()),
        Err(stop) => {
            Err(Error::Refused(format!("the allocations cannot be counted, because {}", stop.into_cause()?)))
        }
    }
}

fn lacking(what: &str, cause: &str) -> String {
    format!("{what} were not counted, because {cause}")
}

struct Search<'a> {
    recorder: &'a Recorder<'a>,
    sides: [&'a Ready; 2],
    measurement: &'a Measurement,
    /// Whether anything in the timed runs changed.
    has_changed: bool,
    /// Whether both sides do the same work however slowly they run. If not, their counts cannot be compared.
    is_same_work: bool,
    deadline: Instant,
    /// The time that the instruments' builds took. The budget pays for no build.
    building: Duration,
}

impl<'a> Search<'a> {
    fn new(recorder: &'a Recorder<'a>, sides: [&'a Ready; 2], measurement: &'a Measurement) -> Self {
        let measured = Measured::new(measurement.timed.each_ref());
        let will_prove = recorder.request.proof != Some(false)
            && measured.as_ref().is_some_and(Measured::has_rise_to_prove);
        let time = measurement.time_left() / if will_prove { 2 } else { 1 };
        // The fewest pairs of a long command may spend the default budget, which is no limit that the user has set.
        let least =
            recorder.request.budget.map_or(measurement.budget.mul_f64(COUNTED_PART), |_| Duration::ZERO);
        let chooses_rounds =
            recorder.runs(&sides[1].side, &measurement.agreement.plan, None).chooses_rounds();
        Self {
            recorder,
            sides,
            measurement,
            has_changed: measured.as_ref().is_some_and(|it| {
                it.whole().stands_out || it.cases.iter().any(|case| case.change().is_some())
            }),
            is_same_work: measured.is_some_and(|it| it.work == Work::Fixed) && !chooses_rounds,
            deadline: Instant::now() + time.max(least),
            building: Duration::ZERO,
        }
    }

    fn count(&mut self, answer: &Answer, reasons: &mut Reasons) -> Result<(), Stop> {
        let Self { recorder, sides, measurement, .. } = *self;
        let Ok(blame) = &answer.blame else { return Ok(()) };
        reasons.left_out = placing::left_out(blame, sides, &measurement.agreement.plan);
        let counter = recorder.suited.get().and_then(|it| ecosystems::counter(&recorder.command, it));
        let paths = blame.places().iter().flat_map(|hunk| hunk.paths.iter().flatten());
        let changed = Vec::from_iter(BTreeSet::from_iter(paths.map(|path| blame.in_repository(path))));
        let counter = self.build(counter, &changed, "counting")?;
        // The allocations are still to come.
        let time = self.deadline.saturating_duration_since(Instant::now());
        let (start, task) = (Instant::now(), "Counting calls and lines");
        let mut runs = vec![counter.run(0, task, start + time.mul_f64(0.75))?];
        // A count is shown only beside a change, and only then need a second run tell whether it is exact.
        if self.is_same_work
            && (self.has_changed || answer.culprits().next().is_some())
            && 3 * start.elapsed() < time
        {
            runs.extend(Stop::unless_cancelled(counter.run(1, task, self.deadline))?);
        }
        placing::place(blame, sides, &runs, reasons);
        if !self.is_same_work {
            reasons.calls.clear();
            reasons.executions.iter_mut().for_each(|it| it.counts = None);
        }
        Ok(())
    }

    fn sample_allocations(&mut self) -> Result<flameline_model::Allocations, Stop> {
        let Self { recorder, sides, measurement, .. } = *self;
        let sampler =
            recorder.suited.get().and_then(|it| ecosystems::allocation_sampler(&recorder.command, it));
        if sampler.is_some() && !self.is_same_work {
            return Err(Stop::Because(FIXED_TIME.into()));
        }
        let sampler = self.build(sampler, &[], "sampling allocations")?;
        let add = |turn: usize| {
            let both = sampler.run(
                turn,
                &format!("Sampling allocations, run {} of each side", turn + 1),
                self.deadline,
            )?;
            if both.iter().all(Allocations::is_empty) {
                return Err(Stop::Because(TOO_LITTLE.into()));
            }
            let (times, [old, new]) = (both.each_ref().map(|it| it.times), both);
            let files = [old.into_pprof(&sides[0].side)?, new.into_pprof(&sides[1].side)?];
            for (at, name) in [BASELINE, CURRENT].into_iter().enumerate() {
                let (order, times) = (2 * turn + at, times[at]);
                let run =
                    RecordedRun { file: String::new(), bytes: 0, turn, order, is_interrupted: false, times };
                measurement.results.add_allocations(name, &files[at], run)?;
            }
            (recorder.compare)(measurement.results.staging(), Compared::Allocations).map_err(Stop::Because)
        };
        let mut answer = add(0)?;
        let least = LEAST_ALLOCATED.max(LEAST_DIFFERENCE * answer.totals.baseline);
        let seems_to_differ = answer.culprits().next().is_some() || answer.totals.delta().abs() >= least;
        for turn in (1..ALLOCATION_RUNS).filter(|_| seems_to_differ) {
            let Some(next) = Stop::unless_cancelled(add(turn))? else { break };
            answer = next;
        }
        summary(&answer).ok_or_else(|| Stop::Because(TOO_LITTLE.into()))
    }

    fn build<'b, T>(
        &mut self,
        instrument: Option<&'static dyn Instrument<T>>,
        changed: &'b [String],
        purpose: &str,
    ) -> Result<Instrumented<'b, T>, Stop>
    where
        'a: 'b,
    {
        let (instrument, start) =
            (instrument.ok_or_else(|| Stop::Because(NO_INSTRUMENT.into()))?, Instant::now());
        let mut instrumented =
            Instrumented::new(self.recorder, self.sides, self.measurement, instrument, changed);
        instrumented.require_time(self.deadline)?;
        let built = instrumented.build(purpose);
        self.building += start.elapsed();
        self.deadline += start.elapsed();
        built.map(|()| instrumented)
    }
}

/// What the comparison of the allocations shows.
fn summary(answer: &Answer) -> Option<flameline_model::Allocations> {
    let bytes = |Difference { cost, weights, stands_out }| AllocatedBytes {
        baseline: weights.baseline,
        current: weights.current,
        interval: cost.interval.map(|it| [it.low, it.high]),
        stands_out,
    };
    let hunks = answer.blame.iter().flat_map(|blame| {
        let of =
            |hunk: &Hunk| (hunk.parts.iter().map(|&it| blame.place_of(it)).collect(), bytes(hunk.difference));
        blame.prices.hunks.iter().filter(|hunk| hunk.difference.weights.combined() > 0.0).map(of)
    });
    let whole = bytes(Difference { weights: answer.totals, ..answer.changes()?.whole });
    Some(flameline_model::Allocations { whole, hunks: hunks.collect() })
}
