//! Go's own profilers of CPU time and of allocations, in each program that `go test` built.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use flameline_store::recording::Times;
use flameline_symbols::Language;

use crate::Error;
use crate::collector::Collector;
use crate::command::CommandLine;
use crate::error::At;
use crate::run::Run;

const NAME: &str = "go";
pub(super) struct Pprof {
    /// Whether a command is `go test`.
    pub is_test: fn(&CommandLine) -> bool,
}

impl Collector for Pprof {
    fn name(&self) -> &'static str {
        NAME
    }

    fn sees(&self, language: Language) -> bool {
        language == Language::Go
    }

    fn extension(&self) -> &'static str {
        "pb.gz"
    }

    fn check(&self, command: &CommandLine) -> Result<(), Error> {
        let refusal =
            "Go's own profiler records only `go test`; leave out --profiler, and a Go program gets perf";
        if (self.is_test)(command) { Ok(()) } else { Err(Error::Refused(refusal.into())) }
    }

    fn keep(&self, written: &Path, kept: &Path, moved: &dyn Fn(&str) -> String) -> Result<(), Error> {
        join(&[fs::read(written).at(written)?], kept, moved)
    }

    fn record(&self, run: &Run) -> Result<Times, Error> {
        record(run)
    }
}

fn record(run: &Run) -> Result<Times, Error> {
    let (cpu, heap, mut files) = (run.scratch.join("cpu"), run.scratch.join("heap"), Vec::new());
    let times = run.each_step(|step| {
        let mut command = step.launch()?;
        command
            .arg(format!("-test.cpuprofile={}", cpu.display()))
            .arg(format!("-test.memprofile={}", heap.display()));
        let is_ours =
            |word: &&String| ["-test.cpuprofile=", "-test.memprofile="].iter().any(|it| word.starts_with(it));
        command.args(step.arguments().iter().filter(|word| !is_ours(word)));
        // On a busy machine the signal that preempts a goroutine takes its samples, as `runtime.asyncPreempt`.
        // The last setting wins, so the user's own does.
        let mut settings = OsString::from("asyncpreemptoff=1,");
        settings.extend(step.variable("GODEBUG"));
        command.env("GODEBUG", settings);
        let times = run.finish(command, &mut ())?;
        // A program that was ended, or whose `TestMain` ran nothing, leaves neither.
        if heap.exists() {
            files.extend([fs::read(&cpu).at(&cpu)?, fs::read(&heap).at(&heap)?]);
            fs::remove_file(&heap).at(&heap)?;
        }
        Ok(times)
    })?;
    if files.is_empty() {
        return Err(Error::Profiler("Go wrote no profile; its tests must run, and end by themselves".into()));
    }
    join(&files, run.profile, str::to_owned)?;
    Ok(Times { profiled_cpu_ms: times.cpu_ms, ..times })
}

fn join(files: &[Vec<u8>], out: &Path, rename: impl Fn(&str) -> String) -> Result<(), Error> {
    let joined = flameline_formats::join_pprof(files, "cpu", rename);
    fs::write(out, joined.map_err(|cause| Error::unreadable(NAME, cause))?).at(out)
}
