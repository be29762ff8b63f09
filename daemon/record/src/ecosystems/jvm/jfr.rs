//! Java Flight Recorder, in every JVM that a command starts.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::Duration;

use flameline_model::{Profile, Thread};
use flameline_store::recording::Times;
use flameline_symbols::Language;

use super::gradle::OPTIONS as GRADLE_OPTIONS;
use crate::Error;
use crate::collector::{self, Collector, files_in};
use crate::error::At;
use crate::instrument::{Allocations, Instrument};
use crate::own_code::Sampled;
use crate::run::Run;

const NAME: &str = "jfr";
/// JFR counts in whole milliseconds.
const INTERVAL: Duration = Duration::from_millis(4);
/// Without `DebugNonSafepoints`, an inlined method's cost goes to its caller. By default a stack has 64 frames. The
/// recorder's banner would go to standard output, which a test may read.
const OPTIONS: &str = "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints \
    -XX:FlightRecorderOptions=stackdepth=2048 -Xlog:jfr*=error";

/// An allocation is sampled when a thread's buffer is full, and by default that grows to megabytes.
const BUFFER_BYTES: f64 = 65536.0;
/// The value type of the allocations.
const BYTES: &str = "alloc_space";

pub(super) struct Jfr;

impl Collector for Jfr {
    fn name(&self) -> &'static str {
        NAME
    }

    fn sees(&self, language: Language) -> bool {
        language == Language::Java
    }

    fn extension(&self) -> &'static str {
        "jfr"
    }

    /// A recording names classes, and no files.
    fn keep(&self, written: &Path, kept: &Path, _: &dyn Fn(&str) -> String) -> Result<(), Error> {
        fs::copy(written, kept).map(drop).at(kept)
    }

    fn record(&self, run: &Run) -> Result<Times, Error> {
        record(run, &event("ObjectAllocationSample", &[("throttle", "300/s"), ("stackTrace", "true")]), "")
    }
}

impl Instrument<Allocations> for Jfr {
    fn measure(&self, run: &Run) -> Result<Allocations, Error> {
        // The newer, throttled event would lose all that comes after its last sample.
        let events = ["ObjectAllocationInNewTLAB", "ObjectAllocationOutsideTLAB"]
            .map(|it| event(it, &[("stackTrace", "true")]));
        let flags = format!("-XX:TLABSize={:.0} -XX:-ResizeTLAB", BUFFER_BYTES * run.spacing());
        let mut allocations = Allocations::default();
        allocations.times = record(run, &events.concat(), &flags)?;
        let mut profile = collector::read(self, run.profile)?;
        leave_out_the_recorder(&mut profile);
        allocations.add_profile(&profile, BYTES, |_, bytes| (bytes / BUFFER_BYTES).max(1.0));
        Ok(allocations)
    }
}

fn leave_out_the_recorder(profile: &mut Profile) {
    let mut is_its = vec![false];
    for stack in &profile.stacks[1..] {
        let name = profile.identity(profile.frames[stack.frame.index()].function).name;
        is_its.push(is_its[stack.parent.index()] || name.starts_with("jdk.jfr."));
    }
    for Thread { stacks, columns, .. } in &mut profile.threads {
        let weights = columns.iter_mut().flat_map(|column| column.weights.iter_mut().zip(&*stacks));
        weights.filter(|(_, stack)| is_its[stack.index()]).for_each(|(weight, _)| *weight = 0.0);
    }
}

/// With these events of `allocations`. The JVM also gets the `flags`.
fn record(run: &Run, allocations: &str, flags: &str) -> Result<Times, Error> {
    let settings = run.scratch.join("flameline.jfc");
    fs::write(&settings, events(run.interval(INTERVAL), allocations)).at(&settings)?;
    let times = run.each_step(|step| {
        // Given a folder, each JVM names a file of its own.
        let start = format!(
            "-XX:StartFlightRecording=settings={},filename={}",
            settings.display(),
            run.scratch.display()
        );
        let mut options = OsString::from(format!("{OPTIONS} {flags} \"{start}\" "));
        options.extend(step.variable("JAVA_TOOL_OPTIONS"));
        let mut command = step.whole()?;
        command.env(
            if step.env.contains_key(GRADLE_OPTIONS) { GRADLE_OPTIONS } else { "JAVA_TOOL_OPTIONS" },
            options,
        );
        run.finish(command, &mut ())
    })?;

    // Maven's own JVM is no part of the program, unless it runs the program itself.
    let mut jvms = Vec::new();
    for path in files_in(run.scratch, "jfr") {
        let (mut sampled, profile) = (Sampled::default(), collector::read(&Jfr, &path)?);
        sampled.add(&profile);
        let columns = profile.threads.iter().filter_map(|thread| thread.column("cpu"));
        let cpu_ms: f64 = columns.map(|column| column.unit.convert(column.weights.iter().sum())).sum();
        jvms.push((sampled.has_code_of(run.side), path, cpu_ms));
    }
    let has_own = jvms.iter().any(|&(is_own, ..)| is_own);
    jvms.retain(|&(is_own, ..)| is_own || !has_own);
    if jvms.is_empty() {
        return Err(Error::Profiler(
            "the command left no flight recording; it must start a JVM of version 11 or later".into(),
        ));
    }
    // A recording is a row of chunks, each complete in itself.
    let chunks = jvms.iter().map(|(_, path, _)| fs::read(path).at(path)).collect::<Result<Vec<_>, _>>()?;
    fs::write(run.profile, chunks.concat()).at(run.profile)?;
    // The system's count is mostly the compilers', and the build tool's.
    Ok(Times { profiled_cpu_ms: Some(jvms.iter().map(|&(.., cpu_ms)| cpu_ms).sum()), ..times })
}

/// Only these, so that a run holds neither the environment nor the arguments.
fn events(interval: Duration, allocations: &str) -> String {
    let period = format!("{:.0} ms", 1e3 * interval.as_secs_f64());
    let events =
        [&event("ExecutionSample", &[("period", &period)]), allocations, &event("ActiveSetting", &[])];
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configuration version=\"2.0\">{}</configuration>\n",
        events.concat()
    )
}

fn event(name: &str, settings: &[(&str, &str)]) -> String {
    let settings = [("enabled", "true")].iter().chain(settings);
    let settings: String =
        settings.map(|(name, value)| format!("<setting name=\"{name}\">{value}</setting>")).collect();
    format!("<event name=\"jdk.{name}\">{settings}</event>")
}
