//! Runs both sides under an instrument, within a deadline.

use std::thread;
use std::time::{Duration, Instant};

use crate::error::Error;
use crate::experiment::Measurement;
use crate::instrument::Instrument;
use crate::ready::Ready;
use crate::recorder::Recorder;
use crate::request::Quiet;
use crate::steps::Step;

const NO_TIME: &str = "that would take too much of the budget. A larger --budget would allow it";

/// Why an instrument gave nothing.
pub(super) enum Stop {
    /// The end of a sentence.
    Because(String),
    Cancelled,
}

pub(super) struct Instrumented<'a, T: 'static> {
    recorder: &'a Recorder<'a>,
    sides: [&'a Ready; 2],
    measurement: &'a Measurement,
    instrument: &'static dyn Instrument<T>,
    /// The files that differ between the sides, from the root.
    changed: &'a [String],
    built: [Option<Vec<Step>>; 2],
}

impl<'a, T> Instrumented<'a, T> {
    pub fn new(
        recorder: &'a Recorder<'a>,
        sides: [&'a Ready; 2],
        measurement: &'a Measurement,
        instrument: &'static dyn Instrument<T>,
        changed: &'a [String],
    ) -> Self {
        Self { recorder, sides, measurement, instrument, changed, built: [None, None] }
    }

    pub fn build(&mut self, purpose: &str) -> Result<(), Stop> {
        let quiet = Quiet::of(&self.recorder.observer, None);
        for (at, Ready { side, .. }) in
            self.sides.into_iter().enumerate().filter(|(_, it)| self.instrument.builds(&it.side))
        {
            let begun = self.recorder.begin(&format!("Building {} for {purpose}", side.title()));
            self.built[at] = Some(begun.and_then(|()| self.instrument.build(side, &quiet)).map_err(
                |cause| match cause {
                    Error::Failed { .. } => Stop::Because(format!("the build for {purpose} failed")),
                    other => self.stop(other),
                },
            )?);
        }
        Ok(())
    }

    /// Fails if not even plain runs would end in time.
    pub fn require_time(&self, deadline: Instant) -> Result<(), Stop> {
        let [old, new] =
            self.measurement.timed.each_ref().map(|it| it.runs.first().map_or(0.0, |run| run.usage.wall_ms));
        let ms = if self.measurement.may_run_at_once { old.max(new) } else { old + new };
        let fits = Instant::now() + Duration::from_secs_f64(ms / 1e3) < deadline;
        fits.then_some(()).ok_or_else(|| Stop::Because(NO_TIME.into()))
    }

    /// Gives the baseline's result and the current side's.
    pub fn run(&self, turn: usize, task: &str, deadline: Instant) -> Result<[T; 2], Stop>
    where
        T: Send,
    {
        self.require_time(deadline)?;
        self.recorder.expect(2);
        self.recorder.begin(task).map_err(|cause| self.stop(cause))?;
        let Self {
            recorder,
            sides,
            measurement: Measurement { agreement, may_run_at_once, .. },
            instrument,
            ..
        } = *self;
        let observer = Quiet::of(&recorder.observer, Some(deadline));
        let runs = [0, 1].map(|at| {
            let runs =
                recorder.runs(&sides[at].side, &agreement.plan.for_side(at), Some(agreement.exit_code(at)));
            runs.instrumented(self.built[at].as_deref(), self.changed, &observer)
        });
        let measure = |at: usize| runs[at].run(turn, |run| instrument.measure(run));
        // A library that meets output which it does not know may panic, and that must not cost the recording.
        let joined = |thread: thread::ScopedJoinHandle<Result<T, Error>>| {
            thread
                .join()
                .unwrap_or_else(|_| Err(Error::Profiler("the instrument's output cannot be read".into())))
        };
        let both = thread::scope(|scope| {
            let start = |at: usize| scope.spawn(move || measure(at));
            if *may_run_at_once {
                let [old, new] = [0, 1].map(start).map(joined);
                return Ok([old?, new?]);
            }
            Ok([joined(start(0))?, joined(start(1))?])
        });
        both.map_err(|cause| self.stop(cause))
    }

    fn stop(&self, cause: Error) -> Stop {
        let observer = &self.recorder.observer;
        match cause {
            _ if observer.is_cancelled() => Stop::Cancelled,
            _ if observer.is_interrupted() => Stop::Because("the recording was interrupted".into()),
            Error::Cancelled => Stop::Because(NO_TIME.into()),
            Error::Failed { status, .. } => {
                Stop::Because(format!("the command fails under the instrument ({status})"))
            }
            other => other.into(),
        }
    }
}

impl Stop {
    pub fn into_cause(self) -> Result<String, Error> {
        match self {
            Self::Because(cause) => Ok(cause),
            Self::Cancelled => Err(Error::Cancelled),
        }
    }

    /// For a run that would only have added to earlier ones.
    pub fn unless_cancelled<T>(outcome: Result<T, Self>) -> Result<Option<T>, Self> {
        match outcome {
            Err(Self::Because(_)) => Ok(None),
            outcome => outcome.map(Some),
        }
    }
}

impl From<Error> for Stop {
    fn from(cause: Error) -> Self {
        Self::Because(cause.to_string())
    }
}
