//! Go's own profilers of CPU time and of allocations, in each program that `go test` built.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use flameline_workspace::recording::Times;

use crate::error::At;
use crate::run::Run;
use crate::{Error, Profiler};

pub(super) fn record(run: &Run) -> Result<Times, Error> {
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

pub(super) fn join(files: &[Vec<u8>], out: &Path, rename: impl Fn(&str) -> String) -> Result<(), Error> {
    let joined = flameline_formats::join_pprof(files, "cpu", rename);
    fs::write(out, joined.map_err(|cause| Error::unreadable(Profiler::Go, cause))?).at(out)
}
