//! One run with no profiler: its CPU time, wall time and peak memory, over the whole tree of processes.

mod in_step;
#[cfg(target_os = "linux")]
mod layout;
mod meter;
mod order;
mod supervisor;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod trace;
#[cfg(unix)]
mod tree;

use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flameline_model::{Observation, Usage};

pub(crate) use in_step::InStep;
use meter::Meter;
pub(crate) use order::{Order, cores};
use supervisor::Report;
pub(crate) use supervisor::act_as_supervisor;

use crate::cases::{Plan, Reports};
use crate::collector::files_in;
use crate::ecosystems;
use crate::error::Error;
use crate::footprint::Footprint;
use crate::process::{Child, Exit, milliseconds};
use crate::run::{Companion, Run};
use crate::steps::Step;

#[derive(Clone)]
pub(crate) struct Timed {
    pub usage: Usage,
    pub cases: Reports,
    /// Present if the run was traced.
    pub footprint: Option<Footprint>,
    /// How it ended, if not with 0.
    pub failure: Option<Exit>,
    /// The end of what its last step wrote.
    pub output: Arc<str>,
}

impl Timed {
    /// With the times of the plan's cases.
    pub fn observed(&self, plan: &Plan, at_once: bool) -> Observation {
        Observation { at_once, usage: self.usage, cases: plan.times(&self.cases) }
    }

    pub fn exit_code(&self) -> i32 {
        self.failure.as_ref().and_then(|exit| exit.status.code()).unwrap_or(0)
    }
}

/// Lets a run work for only a quarter of the time, to see whether it then does less.
pub(crate) struct Pauses {
    start: Instant,
    is_paused: bool,
}

/// Runs each of the side's steps to its usual end.
pub(crate) fn time(run: &Run, order: &Order, companion: &mut dyn Companion) -> Result<Timed, Error> {
    let mut steps = Vec::new();
    companion.between_steps();
    for step in run.steps {
        steps.push(time_step(run, step, order, companion)?);
        companion.between_steps();
    }
    let usage = steps.iter().map(|step| step.usage).reduce(Usage::then).unwrap_or_default();
    let failure = steps.iter().find_map(|step| step.failure.clone());
    if let (Some(usual @ 1..), None) = (run.exit_code, &failure) {
        let command = run.side.typed.text();
        return Err(Error::Refused(format!(
            "`{command}` ended with {usual} at first and now with 0, so its runs differ"
        )));
    }
    let (mut cases, output) =
        (Reports::default(), steps.last().map(|step| step.output.clone()).unwrap_or_default());
    cases.extend(steps.iter_mut().flat_map(|step| std::mem::take(&mut step.cases.0).into_values()));
    let footprint = steps.into_iter().try_fold(Footprint::default(), |mut all, step| {
        all.extend(step.footprint?);
        Some(all)
    });
    Ok(Timed { usage, cases, footprint, failure, output })
}

fn time_step(run: &Run, step: &Step, order: &Order, companion: &mut dyn Companion) -> Result<Timed, Error> {
    let file = run.scratch.join("report.json");
    let _ = fs::remove_file(&file);
    let mut command = supervisor::command(step, order, &file)?;
    ecosystems::prepare(&mut command, run)?;
    let mut watcher = Watcher { meter: Meter::new(), load: None, before_load: Duration::ZERO, companion };
    let mut finished = run.watch(command, &mut watcher)?;
    let (report, mut cases) =
        (Report::read(&file), Reports::take_from(files_in(&run.cases_folder(), "jsonl")));
    finished.exit.status = report.as_ref().map_or(finished.exit.status, Report::status);
    let was_hindered = report.as_ref().and_then(|it| it.footprint.as_ref()).is_some_and(|it| it.was_hindered);
    if was_hindered && finished.failure().is_some() {
        run.observer
            .note("the command may have failed because its system calls were watched; running it again");
        return time_step(run, step, &Order { is_traced: false, ..order.clone() }, watcher.companion);
    }
    let (load, failure) = (finished.load, finished.failure().cloned());
    let times = finished.times;

    let Watcher { mut meter, before_load, .. } = watcher;
    // A command that had to be killed takes its supervisor with it.
    let seen = Report::of_killed(times.wall_ms, times.waiting_ms.map(|_| milliseconds(meter.cpu())));
    let Report { wall_ms, cpu_ms, peak_bytes, footprint, .. } = report.unwrap_or(seen);
    let (wall_ms, busy_ms) = match load {
        Some((wall, cpu)) => {
            let of_server = cpu_ms.map(|cpu| (cpu - milliseconds(before_load)).max(0.0));
            (milliseconds(wall), of_server.zip(cpu).map(|(server, load)| server + milliseconds(load)))
        }
        None => (wall_ms, cpu_ms),
    };
    let working_ms = busy_ms.zip(times.waiting_ms).map(|(cpu, _)| (cpu / meter.cores_used()).min(wall_ms));
    let waiting_ms =
        times.waiting_ms.zip(working_ms).map(|(waiting, working)| waiting.min(wall_ms - working));
    let peak_bytes = peak_bytes.map(|largest| largest.max(meter.peak_bytes));
    let usage = Usage { wall_ms, cpu_ms, waiting_ms, working_ms, peak_bytes };
    let output = finished.exit.output.clone();
    let (of_harness, to_planned) = step.cases(&output, &usage);
    cases.extend(of_harness);
    // A test that fails prints a stack trace, as a crash does.
    if run.exit_code.is_some() || !cases.has_failure() {
        run.require_success(finished)?;
    }
    Ok(Timed { usage: usage.times(to_planned), cases, footprint, failure, output })
}

/// Keeps the meter going beside another companion.
struct Watcher<'a> {
    meter: Meter,
    load: Option<u32>,
    /// The CPU time that a server took to start.
    before_load: Duration,
    companion: &'a mut dyn Companion,
}

impl Companion for Watcher<'_> {
    fn attend(&mut self, program: &Child) -> Result<bool, Error> {
        self.meter.look(program.id(), self.load);
        self.companion.attend(program)
    }

    fn load_started(&mut self, process: u32) {
        (self.load, self.before_load) = (Some(process), self.meter.cpu());
        self.meter.restart();
    }

    fn has_seen_enough(&self) -> bool {
        self.companion.has_seen_enough()
    }
}

impl Pauses {
    /// Short enough that no timeout notices a pause, and that each of many brief benchmarks meets one.
    const PERIOD_MS: u128 = 80;

    pub fn new() -> Self {
        Self { start: Instant::now(), is_paused: false }
    }
}

impl Companion for Pauses {
    fn attend(&mut self, program: &Child) -> Result<bool, Error> {
        let is_due = self.start.elapsed().as_millis() % Self::PERIOD_MS >= Self::PERIOD_MS / 4;
        if std::mem::replace(&mut self.is_paused, is_due) != is_due {
            program.set_paused(is_due);
        }
        // The clock of `--duration` goes on, as the command's own does.
        Ok(false)
    }
}
