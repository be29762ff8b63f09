//! Java Flight Recorder files: execution and allocation samples.
//!
//! The jfrs crate allocates whatever a length in the file asks for and follows offsets in circles, so a
//! corrupt file aborts or hangs the process. That is why the container is read here.

mod async_profiler;
mod bytes;
mod chunk;
mod scrub;
mod stacks;
mod truncation;
mod types;

use std::io::BufRead;

use flameline_model::{Builder, Profile, StackId, Unit};
use rustc_hash::FxHashMap;

use crate::recorder::{Counted, Recorder, Sample};
use crate::{Error, Input, Options, Profiles, Result};
use chunk::{Chunk, Value};
pub(crate) use scrub::scrub;
use stacks::Stacks;
use truncation::Truncation;

const EXECUTION_SAMPLE: &str = "jdk.ExecutionSample";

/// Each event that is a sample, with the field that holds its weight.
const SAMPLES: [(&str, Kind, Option<&str>); 6] = [
    (async_profiler::WALL_SAMPLE, Kind::Wall, Some("samples")),
    (EXECUTION_SAMPLE, Kind::Execution, None),
    ("jdk.CPUTimeSample", Kind::CpuTime, Some("samplingPeriod")),
    ("jdk.ObjectAllocationSample", Kind::Allocation, Some("weight")),
    ("jdk.ObjectAllocationInNewTLAB", Kind::Buffer, Some("tlabSize")),
    ("jdk.ObjectAllocationOutsideTLAB", Kind::Buffer, Some("allocationSize")),
];

pub(crate) fn detect(head: &[u8]) -> bool {
    head.starts_with(chunk::MAGIC)
}

pub(crate) fn read(input: &mut Input, _: &Options) -> Result<Profiles> {
    let mut recording = Recording::default();
    let mut number = 0;
    while !input.fill_buf()?.is_empty() {
        Chunk::read(input).and_then(|chunk| recording.add(&chunk)).map_err(|error| match error {
            Error::Invalid(cause) if cause.starts_with("byte ") => {
                Error::invalid(format!("chunk {number}, {cause}"))
            }
            Error::Invalid(cause) => Error::at(format!("chunk {number}"), cause),
            other => other,
        })?;
        number += 1;
    }
    recording.finish().map(Profiles::from)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// The JDK's, which lasts for the period that was set at its time.
    Execution,
    /// async-profiler's, of CPU time or of another event.
    Async,
    /// async-profiler's, of every thread whether it runs or not.
    Wall,
    /// From JDK 25 on. It measures much the same time as [`Kind::Execution`], so the two are never added.
    CpuTime,
    Allocation,
    /// The older way to sample allocations. It measures the same bytes, so the two are never added.
    Buffer,
}

struct Event {
    kind: Kind,
    thread: usize,
    stack: StackId,
    time_ms: f64,
    /// Bytes or nanoseconds.
    weight: f64,
    /// How many samples were merged into it.
    count: f64,
}

/// The samples wait for the end of the file, since a setting can come after those that it governs.
#[derive(Default)]
struct Recording {
    builder: Builder,
    recorder: Recorder,
    events: Vec<Event>,
    /// When the sampling period was set, and to how many nanoseconds.
    periods: Vec<(f64, f64)>,
    /// The JVM was told to sample its threads.
    samples_execution: bool,
    async_profiler: async_profiler::Settings,
    truncation: Truncation,
    start_nanos: Option<i64>,
    /// Each chunk's start and end.
    spans_ms: Vec<(f64, f64)>,
}

impl Recording {
    fn add(&mut self, chunk: &Chunk) -> Result<()> {
        let start_ms =
            chunk.start_nanos.wrapping_sub(*self.start_nanos.get_or_insert(chunk.start_nanos)) as f64 / 1e6;
        self.spans_ms.push((start_ms, start_ms + chunk.duration_nanos as f64 / 1e6));
        let is_async = async_profiler::wrote(chunk);
        let time_of =
            |event: Value| event.integer("startTime").map(|ticks| start_ms + chunk.milliseconds(ticks));
        let samples = SAMPLES.map(|(name, kind, field)| (chunk.types.id_of(name), kind, field));
        let (setting, execution) =
            (chunk.types.id_of("jdk.ActiveSetting"), chunk.types.id_of(EXECUTION_SAMPLE));
        let (mut stacks, mut threads) = (Stacks::default(), FxHashMap::default());

        chunk.for_each_event(|event| {
            if let Some(&(_, kind, field)) = samples.iter().find(|(id, ..)| *id == Some(event.type_id)) {
                let is_sampled = matches!(kind, Kind::Execution | Kind::Wall);
                let thread = event.field(if is_sampled { "sampledThread" } else { "eventThread" })?;
                let thread = self.thread(thread, &mut threads)?;
                let stack = self.stack(event.field("stackTrace")?, &mut stacks)?;
                let amount = field.map_or(Ok(0), |field| event.integer(field))? as i64 as f64;
                let settings = &self.async_profiler;
                let (kind, weight, count) = match kind {
                    Kind::Wall => (kind, amount * settings.wall_nanoseconds(), amount),
                    Kind::Execution if is_async && settings.is_wall(&event.text("state")?) => {
                        (Kind::Wall, settings.wall_nanoseconds(), 1.0)
                    }
                    Kind::Execution if is_async => {
                        (Kind::Async, settings.cpu_nanoseconds().unwrap_or(0.0), 1.0)
                    }
                    Kind::CpuTime => (kind, chunk.nanoseconds(amount), 1.0),
                    _ => (kind, amount, 1.0),
                };
                self.events.push(Event { kind, thread, stack, time_ms: time_of(event)?, weight, count });
            } else if setting == Some(event.type_id) && is_async {
                self.async_profiler.set(&event.text("name")?, &event.text("value")?);
            } else if setting == Some(event.type_id) && execution == Some(event.integer("id")?) {
                let (name, value) = (event.text("name")?, event.text("value")?);
                self.samples_execution |= name == "enabled" && value == "true";
                if let Some(period) = nanoseconds(&value).filter(|_| name == "period") {
                    self.periods.push((time_of(event)?, period));
                }
            }
            Ok(())
        })
    }

    fn thread(&mut self, thread: Option<Value>, seen: &mut FxHashMap<usize, usize>) -> Result<usize> {
        let Some(thread) = thread else { return Ok(self.recorder.thread(None, None, "")) };
        if let Some(&index) = seen.get(&thread.offset()) {
            return Ok(index);
        }
        let java_name = thread.text("javaName")?;
        let name = if java_name.is_empty() { thread.text("osName")? } else { java_name };
        // Virtual threads have no id of the system's, so those of one name become one thread.
        let tid = Some(thread.integer("osThreadId")?).filter(|&id| id as i64 > 0);
        let index = self.recorder.thread(None, tid, &name);
        seen.insert(thread.offset(), index);
        Ok(index)
    }

    fn stack(&mut self, trace: Option<Value>, stacks: &mut Stacks) -> Result<StackId> {
        let Some(trace) = trace else { return Ok(StackId::EMPTY) };
        let (stack, depth) = stacks.stack(trace, &mut self.builder)?;
        self.truncation.note(depth, trace.integer("truncated")? != 0);
        Ok(stack)
    }

    fn finish(mut self) -> Result<Profile> {
        let has = |kind| self.events.iter().any(|event| event.kind == kind);
        let mut value_type = |wanted: bool, name, unit| {
            wanted.then(|| self.recorder.value_type(name, unit, Counted::Yes)).transpose()
        };
        // A short run may have no samples of its time, and must still measure what a longer one does.
        let has_no_time = ![Kind::CpuTime, Kind::Wall, Kind::Async].into_iter().any(has);
        let is_sampled = has(Kind::Execution) || (self.samples_execution && has_no_time);
        let has_cpu = is_sampled && !self.periods.is_empty()
            || self.events.iter().any(|event| event.kind == Kind::Async && event.weight > 0.0);
        let cpu = value_type(has_cpu, "cpu", Unit::Nanoseconds)?;
        let name = if cpu.is_some() { "cpu_time" } else { "cpu" };
        let cpu_time = value_type(has(Kind::CpuTime), name, Unit::Nanoseconds)?;
        let has_only_wall = has(Kind::Wall) && !has(Kind::Execution) && !has(Kind::Async);
        let first_wall = value_type(has_only_wall, "wall", Unit::Nanoseconds)?;
        let samples =
            value_type(has(Kind::Execution) || has(Kind::Async) || has_only_wall, "samples", Unit::Count)?;
        let wall = value_type(has(Kind::Wall), "wall", Unit::Nanoseconds)?;
        let allocated = value_type(has(Kind::Allocation), "alloc_space", Unit::Bytes)?;
        let buffered = value_type(
            has(Kind::Buffer),
            if allocated.is_some() { "alloc_tlab" } else { "alloc_space" },
            Unit::Bytes,
        )?;

        self.periods.sort_by(|a, b| a.0.total_cmp(&b.0));
        for &Event { kind, thread, stack, time_ms, weight, count } in &self.events {
            let weights = match kind {
                Kind::Execution => [samples.zip(Some(1.0)), cpu.zip(period_at(&self.periods, time_ms))],
                Kind::Async => [samples.zip(Some(1.0)), cpu.zip(Some(weight))],
                Kind::Wall => [first_wall.and(samples).zip(Some(count)), wall.zip(Some(weight))],
                Kind::Allocation => [allocated.zip(Some(weight)), None],
                Kind::Buffer => [buffered.zip(Some(weight)), None],
                Kind::CpuTime => [cpu_time.zip(Some(weight)), None],
            };
            self.recorder.push(
                thread,
                Sample { stack, time_ms: Some(time_ms), count },
                weights.into_iter().flatten(),
            );
        }
        let mut profile = self.recorder.finish(self.builder, "JFR");
        profile.duration_ms = Some(covered(self.spans_ms)).filter(|&duration| duration > 0.0);
        profile.warnings.extend(self.truncation.warning());
        Ok(profile)
    }
}

/// How long the spans last together. Those of two recorders overlap.
fn covered(mut spans: Vec<(f64, f64)>) -> f64 {
    spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    let add = |(sum, until): (f64, f64), &(start, end): &(f64, f64)| {
        (sum + (end - start.max(until)).max(0.0), until.max(end))
    };
    spans.iter().fold((0.0, f64::NEG_INFINITY), add).0
}

/// The period that was set last before `time_ms`, or else the first.
fn period_at(periods: &[(f64, f64)], time_ms: f64) -> Option<f64> {
    let earlier = periods.partition_point(|&(set_at, _)| set_at <= time_ms);
    periods.get(earlier.saturating_sub(1)).map(|&(_, period)| period)
}

/// From a setting such as `20 ms`.
fn nanoseconds(setting: &str) -> Option<f64> {
    let (number, unit) = setting.trim().split_at(setting.trim().find(|c: char| !c.is_ascii_digit())?);
    let scale = match unit.trim() {
        "ns" => 1.0,
        "us" => 1e3,
        "ms" => 1e6,
        "s" => 1e9,
        "m" => 60e9,
        _ => return None,
    };
    // The JVM samples in whole milliseconds, and at least one apart.
    let period = number.parse::<f64>().ok().filter(|&number| number > 0.0)? * scale;
    Some((period / 1e6).floor().max(1.0) * 1e6)
}
