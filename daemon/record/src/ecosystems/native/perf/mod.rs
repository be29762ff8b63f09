//! Linux perf, for native programs.
//!
//! perf only copies the top of each stack. Its own `perf script` cannot unwind Go, and takes minutes to find the
//! inlined frames of a large program, so the stacks are unwound and named here.

mod binary;
mod script;
mod unwind;

use std::cell::{Cell, RefCell};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::time::Duration;

use flameline_model::Usage;
use flameline_store::recording::Times;
use flameline_symbols::Language;

use crate::Error;
use crate::activity;
use crate::collector::{Collector, find_tool};
use crate::command::CommandLine;
use crate::error::At;
use crate::process::{Child, Exit, milliseconds};
use crate::run::{Companion, Run};
use crate::steps::Step;
pub(super) use binary::Binaries;
use script::Counts;

const NAME: &str = "perf";
/// The CPU clock works in virtual machines too, and gives weights in time.
const RECORD: [&str; 7] = [
    "record",
    "--no-buildid",
    "--no-buildid-cache",
    "--no-bpf-event",
    "--event",
    "cpu-clock",
    "--call-graph",
];
const INTERVAL: Duration = Duration::from_millis(1);
/// How much of a stack is copied at first, and the most that Linux allows.
const STACK_BYTES: [usize; 2] = [16_384, 65_528];
/// A smaller part of the samples may be cut without a word.
const FEW: f64 = 0.01;
const FORBIDDEN: [&str; 3] = ["paranoid", "permission", "not permitted"];

thread_local! {
    /// Reading a program's symbols is slow, so they are kept from run to run.
    static BINARIES: RefCell<Binaries> = RefCell::default();
    /// A newer kernel refuses an ordinary user the whole recording, if that asks for the kernel's frames too.
    static IS_USER_ONLY: Cell<bool> = const { Cell::new(false) };
}

pub(super) struct Perf;

impl Collector for Perf {
    fn name(&self) -> &'static str {
        NAME
    }

    fn sees(&self, language: Language) -> bool {
        super::is_native(language)
    }

    fn extension(&self) -> &'static str {
        "perf.txt"
    }

    fn check(&self, _: &CommandLine) -> Result<(), Error> {
        locate().map(drop)
    }

    fn record(&self, run: &Run) -> Result<Times, Error> {
        BINARIES.with(|binaries| record(run, binaries))
    }
}

fn locate() -> Result<PathBuf, Error> {
    find_tool("perf", "FLAMELINE_PERF").ok_or_else(|| {
        Error::Profiler(if cfg!(target_os = "linux") {
            "native programs are recorded with perf, which is not installed. Install `linux-perf` (Debian), \
             `linux-tools-generic` (Ubuntu) or `perf` (Fedora, Arch), or set FLAMELINE_PERF to its path"
                .into()
        } else {
            "native programs are recorded with perf, which only Linux has. \
             Record with samply (`cargo install samply`) and open its profile instead"
                .into()
        })
    })
}

fn record(run: &Run, binaries: &RefCell<Binaries>) -> Result<Times, Error> {
    let mut text = BufWriter::new(File::create(run.profile).at(run.profile)?);
    writeln!(text, "{}", flameline_formats::PERF_ALL_FRAMES).at(run.profile)?;
    let (is_deep, mut counts) = (binaries.borrow().has_deep_stacks, Counts::default());
    let times = run.each_step(|step| record_step(run, step, binaries, &mut text, &mut counts))?;
    text.into_inner().map_err(|error| Error::unreadable(NAME, error.error()))?;
    if counts.samples == 0 {
        return Err(Error::Profiler("the command ended before perf took a sample; give it more work".into()));
    }
    if counts.cut as f64 > FEW * counts.samples as f64 {
        binaries.borrow_mut().has_deep_stacks = true;
        if !is_deep && !run.observer.is_interrupted() {
            run.observer.note("some stacks are deep, so this run is made again with more of each copied");
            return record(run, binaries);
        }
        let limit = STACK_BYTES[usize::from(is_deep)].div_ceil(1024);
        run.warn(&format!(
            "some stacks are deeper than the {limit} KiB that perf copied, and start at [truncated]"
        ));
    }
    if counts.lost > counts.samples / 4 {
        run.warn(
            "the machine was too busy for perf to keep every sample; those that it kept stand for the others",
        );
    }
    Ok(Times { profiled_cpu_ms: Some(counts.nanoseconds as f64 / 1e6), ..times })
}

fn record_step(
    run: &Run,
    step: &Step,
    binaries: &RefCell<Binaries>,
    text: &mut dyn Write,
    counts: &mut Counts,
) -> Result<Times, Error> {
    let (is_deep, is_user_only) = (binaries.borrow().has_deep_stacks, IS_USER_ONLY.get());
    let (data, stack_bytes) = (run.scratch.join("perf.data"), STACK_BYTES[usize::from(is_deep)]);
    let interval = run.interval(INTERVAL * if is_deep { 2 } else { 1 });
    let mut record = step.beside(locate()?);
    record.args(RECORD).arg(format!("dwarf,{stack_bytes}")).arg(format!("--count={}", interval.as_nanos()));
    record.args(is_user_only.then_some("--user-callchains"));
    record.arg(format!("--mmap-pages={}", buffer_bytes())).arg("--output").arg(&data).arg("--");
    record.arg(step.program()?).args(step.arguments());
    let mut own = OwnWork(Duration::ZERO);
    let finished = run.watch(record, &mut own)?;
    if let Some(exit) = finished.failure() {
        if !fs::metadata(&data).is_ok_and(|file| file.len() > 0) {
            if exit.mentions(&FORBIDDEN) && !IS_USER_ONLY.replace(true) {
                return record_step(run, step, binaries, text, counts);
            }
            return Err(refusal(exit));
        }
        if exit.mentions(&["failed to write perf data"]) {
            return Err(Error::unreadable(NAME, "perf could not write it"));
        }
    }
    let output = finished.exit.output.clone();
    let Times { wall_ms, cpu_ms, waiting_ms, .. } = run.require_success(finished)?;
    let cpu_ms = cpu_ms.map(|cpu| cpu - milliseconds(own.0));
    let usage = Usage { wall_ms, cpu_ms, waiting_ms, working_ms: cpu_ms, peak_bytes: None };
    let (_, to_planned) = step.cases(&output, &usage);
    script::write(run, binaries, &data, interval.mul_f64(to_planned).as_nanos() as u64, text, counts)?;
    fs::remove_file(&data).at(&data)?;
    let Usage { wall_ms, cpu_ms, waiting_ms, .. } = usage.times(to_planned);
    Ok(Times { wall_ms, cpu_ms, waiting_ms, profiled_cpu_ms: None })
}

/// The CPU time of perf itself, which is no part of the command's.
struct OwnWork(Duration);

impl Companion for OwnWork {
    fn attend(&mut self, perf: &Child) -> Result<bool, Error> {
        self.0 = self.0.max(activity::threads_of(&[perf.id()]).map(|thread| thread.cpu).sum());
        Ok(false)
    }
}

/// perf's default holds 30 of our samples, and loses the rest while perf waits for a core. Each core has a buffer,
/// with one more page of up to 64 KiB, and they count as locked memory.
fn buffer_bytes() -> String {
    #[cfg(target_os = "linux")]
    let lockable = rustix::process::getrlimit(rustix::process::Resource::Memlock).current.unwrap_or(u64::MAX);
    #[cfg(not(target_os = "linux"))]
    let lockable = 0_u64;
    let cores = fs::read_to_string("/proc/cpuinfo").unwrap_or_default().matches("processor\t").count().max(1);
    format!("{}K", 1_u64 << (lockable / cores as u64 / 1024).saturating_sub(64).clamp(512, 8192).ilog2())
}

/// Why perf did not start the command.
fn refusal(exit: &Exit) -> Error {
    if !exit.mentions(&FORBIDDEN) {
        return Error::Profiler(format!("perf could not start: {}", exit.last_lines.trim()));
    }
    let setting = fs::read_to_string("/proc/sys/kernel/perf_event_paranoid").unwrap_or_default();
    let fix = match setting.trim().parse::<i32>() {
        Ok(3..) => {
            "Allow it with `sudo sysctl kernel.perf_event_paranoid=2`; in Docker, add `--cap-add PERFMON`"
        }
        _ => {
            "Its setting allows it, so a container or a security module is in the way; in Docker, add `--cap-add PERFMON`"
        }
    };
    Error::Profiler(format!("this system does not permit perf. {fix}"))
}
