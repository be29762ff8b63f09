//! The Firefox Profiler's processed format, which samply writes too, and the raw Gecko format.

mod document;
mod frames;
mod scrub;
mod symbol_file;
mod table;
mod vernier;
mod versions;

use flameline_model::{Builder, StackId, Unit};

use crate::error::quoted;
use crate::json::Json;
use crate::recorder::{self, Counted, Recorder, Sample};
use crate::{Error, Input, Options, Profiles, Result, address};
use document::{Document, Meta, Scope};
pub(crate) use scrub::scrub;
use symbol_file::SymbolFile;
use table::{Table, running_sum};

pub(crate) const KEYS: &[&str] = &[
    "meta.preprocessedProfileVersion",
    "meta.interval",
    "shared.stringArray",
    "shared.stackTable",
    "shared.frameTable",
    "threads[].samples",
    "threads[].markers",
    "threads[].frameTable",
    "profile.meta.interval",
    "profile.threads",
];

const SYMBOLICATE: &str = "to get names, record with `samply record --presymbolicate` (`--unstable-presymbolicate` in \
                           samply 0.13), or open the file with `samply load FILE` where the binaries are and \
                           download it from the Firefox Profiler";

pub(crate) fn read(input: &mut Input, _: &Options) -> Result<Profiles> {
    let mut json = Json::new(input);
    let document = Document::read(&mut json, 0)?;
    let symbols = SymbolFile::read_following(&mut json)?;
    json.end()?;
    let meta = document
        .meta
        .as_ref()
        .ok_or_else(|| Error::invalid("`meta` is missing, so the version is unknown"))?;
    let mut reading = Reading { start_ms: meta.start_time.unwrap_or(0.0), symbols, ..Reading::default() };
    let mut processes = vec![&document];
    while let Some(process) = processes.pop() {
        reading.add_process(process, process.meta.as_ref().unwrap_or(meta))?;
        processes.extend(process.processes.iter().rev());
    }
    let format = if meta.preprocessed_profile_version.is_some() { "Firefox Profiler" } else { "Gecko" };
    let mut profile = reading.recorder.finish(reading.builder, format);
    address::warn(&mut profile, SYMBOLICATE);
    Ok(profile.into())
}

#[derive(Default)]
struct Reading {
    builder: Builder,
    recorder: Recorder,
    symbols: SymbolFile,
    /// When the first process started. Each has a clock of its own.
    start_ms: f64,
}

/// What a thread's tables of samples are read with.
struct Context<'a> {
    meta: &'a Meta,
    thread: usize,
    stacks: &'a [StackId],
    offset_ms: f64,
}

impl Reading {
    fn add_process(&mut self, process: &Document, meta: &Meta) -> Result<()> {
        let offset_ms = meta.start_time.map_or(0.0, |start| start - self.start_ms);
        let shares_tables = process.shared.table("stackTable").is_some();
        let shared = shares_tables
            .then(|| frames::stacks(process, &process.shared, &self.symbols, &mut self.builder))
            .transpose()?;
        for scope in &process.threads {
            let mut add = || {
                let own = shared
                    .is_none()
                    .then(|| frames::stacks(process, scope, &self.symbols, &mut self.builder))
                    .transpose()?;
                let stacks = own.as_ref().or(shared.as_ref()).map_or(&[][..], Vec::as_slice);
                let thread = self.recorder.new_thread(scope.pid, scope.tid, &scope.name);
                self.add_thread(scope, &Context { meta, thread, stacks, offset_ms })
            };
            add().map_err(|error| Error::at(format!("thread {}", quoted(&scope.name)), error))?;
        }
        let pid = process.threads.first().and_then(|thread| thread.pid);
        for counter in &process.counters {
            self.add_counter(counter, counter.pid.or(pid), offset_ms);
        }
        Ok(())
    }

    fn add_thread(&mut self, scope: &Scope, context: &Context) -> Result<()> {
        self.add_samples(scope, context)?;
        for (key, name) in [("jsAllocations", "js_alloc_space"), ("nativeAllocations", "alloc_space")] {
            let Some(table) = scope.table(key).filter(|table| table.column("stack").len() > 0) else {
                continue;
            };
            // Vernier counts the objects that it sampled.
            let (name, unit) = if vernier::wrote(context.meta) {
                ("alloc_objects", Unit::Count)
            } else {
                (name, Unit::Bytes)
            };
            let (value_type, bytes) =
                (self.recorder.value_type(name, unit, Counted::Yes)?, table.column("weight"));
            for (row, sample) in samples(table, context)?.into_iter().enumerate() {
                // A negative weight is memory that was freed.
                if let Some(bytes) = bytes.number(row).filter(|&bytes| bytes > 0.0) {
                    self.recorder.push(context.thread, sample, [(value_type, bytes)]);
                }
            }
        }
        Ok(())
    }

    fn add_samples(&mut self, scope: &Scope, context: &Context) -> Result<()> {
        let table = scope.table("samples").ok_or_else(|| Error::invalid("`samples` is missing"))?;
        let mut samples = samples(table, context)?;
        let (weights, cpu_deltas) = (table.column("weight"), table.column("threadCPUDelta"));
        if ![0, samples.len()].contains(&weights.len()) {
            return Err(Error::invalid(format!(
                "there are {} samples, but {} weights",
                samples.len(),
                weights.len()
            )));
        }
        if samples.is_empty() {
            return Ok(());
        }
        samples
            .iter_mut()
            .enumerate()
            .for_each(|(row, sample)| sample.count = weights.number(row).unwrap_or(1.0));
        if vernier::wrote(context.meta) && table.weight_type.as_deref() == Some("samples") {
            return self.add_merged_samples(samples, scope, table, context);
        }
        let scales = self.scales(table, context.meta)?;
        let has_cpu = (0..samples.len()).any(|row| cpu_deltas.number(row).is_some_and(|delta| delta > 0.0));
        let cpu = cpu_unit(context.meta)
            .filter(|_| has_cpu)
            .map(|unit| self.recorder.value_type("cpu", unit, Counted::Yes));
        let cpu = cpu.transpose()?;
        for (row, sample) in samples.into_iter().enumerate() {
            let scaled = scales.iter().map(|&(value_type, scale)| (value_type, sample.count * scale));
            // The first sample's CPU time was spent before the recording, as the Firefox Profiler has it.
            let cpu = cpu.zip(cpu_deltas.number(row).filter(|_| row > 0));
            self.recorder.push(context.thread, sample, scaled.chain(cpu));
        }
        Ok(())
    }

    /// Vernier's samples, whose times follow their timestamps.
    fn add_merged_samples(
        &mut self,
        samples: Vec<Sample>,
        scope: &Scope,
        table: &Table,
        context: &Context,
    ) -> Result<()> {
        let durations = vernier::durations_ms(&samples);
        let mut time_type = |name| {
            durations
                .as_ref()
                .map(|_| self.recorder.value_type(name, Unit::Milliseconds, Counted::Yes))
                .transpose()
        };
        let (time, cpu) = (time_type("time")?, time_type("cpu")?);
        let counts = self.recorder.value_type("samples", Unit::Count, Counted::Yes)?;
        let (stacks, categories) =
            (table.column("stack"), scope.table("stackTable").map(|table| table.column("category")));
        for (row, sample) in samples.into_iter().enumerate() {
            let category = categories
                .zip(stacks.number(row))
                .and_then(|(categories, stack)| categories.number(stack as usize));
            let duration = durations.as_ref().map(|durations| durations[row]);
            let cpu = cpu.filter(|_| !vernier::is_waiting(context.meta, category));
            let weights = [time.zip(duration), cpu.zip(duration), Some((counts, sample.count))];
            self.recorder.push(context.thread, sample, weights.into_iter().flatten());
        }
        Ok(())
    }

    /// The value types that a table's weights go into, each with its factor.
    fn scales(&mut self, table: &Table, meta: &Meta) -> Result<Vec<(usize, f64)>> {
        let mut scale = |name, unit, counted, factor| {
            self.recorder.value_type(name, unit, counted).map(|index| (index, factor))
        };
        match table.weight_type.as_deref().unwrap_or("samples") {
            "samples" => {
                let interval = meta.interval.filter(|&interval| interval > 0.0);
                let time = interval.map(|interval| scale("time", Unit::Milliseconds, Counted::Yes, interval));
                time.into_iter().chain([scale("samples", Unit::Count, Counted::Yes, 1.0)]).collect()
            }
            "tracing-ms" => Ok(vec![scale("traced", Unit::Milliseconds, Counted::No, 1.0)?]),
            "bytes" => Ok(vec![scale("bytes", Unit::Bytes, Counted::No, 1.0)?]),
            other => Err(Error::invalid(format!(
                "the weight type {} is not samples, tracing-ms or bytes",
                quoted(other)
            ))),
        }
    }

    fn add_counter(&mut self, counter: &Scope, pid: Option<u64>, offset_ms: f64) {
        let Some(table) = counter.table("samples") else { return };
        let counts = table.column("count");
        let counts = (0..counts.len()).map(|row| counts.number(row).unwrap_or(0.0));
        // Each count is the change since the last one. For memory, the level is what matters.
        let values: Vec<f64> =
            if counter.category == "Memory" { running_sum(counts).collect() } else { counts.collect() };
        let unit = if matches!(counter.category.as_str(), "Memory" | "Bandwidth") {
            Unit::Bytes
        } else {
            Unit::Count
        };
        let name = pid.map_or_else(|| counter.name.clone(), |pid| format!("{} (pid {pid})", counter.name));
        let points: Vec<_> = table.times().into_iter().map(|time| time + offset_ms).zip(values).collect();
        if !points.is_empty() {
            self.recorder.metrics.push(recorder::metric(name, unit, points));
        }
    }
}

fn samples(table: &Table, context: &Context) -> Result<Vec<Sample>> {
    // A profile of sizes has offsets in place of times.
    let has_times = sample_unit(context.meta, "time").is_none_or(|unit| unit == "ms");
    let (stacks, times) = (table.column("stack"), if has_times { table.times() } else { Vec::new() });
    if !times.is_empty() && times.len() != stacks.len() {
        return Err(Error::invalid(format!("there are {} samples, but {} times", stacks.len(), times.len())));
    }
    let sample = |row| {
        let stack = stacks.item(row, context.stacks)?.copied().unwrap_or(StackId::EMPTY);
        Ok(Sample { stack, time_ms: times.get(row).map(|time: &f64| time + context.offset_ms), count: 1.0 })
    };
    (0..stacks.len()).map(sample).collect()
}

fn cpu_unit(meta: &Meta) -> Option<Unit> {
    match sample_unit(meta, "threadCPUDelta")? {
        "ns" => Some(Unit::Nanoseconds),
        "µs" | "us" => Some(Unit::Microseconds),
        "variable CPU cycles" => Some(Unit::Count),
        _ => None,
    }
}

fn sample_unit<'a>(meta: &'a Meta, column: &str) -> Option<&'a str> {
    meta.sample_units.as_ref()?.get(column).map(String::as_str)
}
