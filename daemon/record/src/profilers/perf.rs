//! Linux perf, for native programs.

use std::fs::{self, File};
use std::path::PathBuf;

use super::{Run, find_tool};
use crate::Error;
use crate::error::At;
use crate::process::{Child, Exit, Output};
use flameline_workspace::recording::Times;

/// The CPU clock works in virtual machines too, and gives weights in time. DWARF unwinding needs no frame
/// pointers, which optimised builds omit. The odd rate avoids falling in step with timers.
const RECORD: [&str; 8] =
    ["record", "--no-buildid-cache", "--event", "cpu-clock", "--freq", "997", "--call-graph", "dwarf,16384"];

pub(super) fn locate() -> Result<PathBuf, Error> {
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

pub(super) fn record(run: &Run) -> Result<Times, Error> {
    let (perf, data) = (locate()?, run.scratch.join("perf.data"));
    let mut record = run.side.command.beside(&perf);
    record.args(RECORD).arg("--output").arg(&data).arg("--");
    record.arg(run.side.command.program()?).args(run.side.command.arguments());
    let finished = run.watch(record, &mut ())?;
    if let Some(exit) = finished.failure().filter(|_| !fs::metadata(&data).is_ok_and(|file| file.len() > 0)) {
        return Err(refusal(exit));
    }
    let times = run.require_success(finished)?;

    // Symbols must be read now, while the baseline's binary exists. Resolving inlined frames would take
    // minutes on a large binary.
    let mut script = run.side.command.beside(&perf);
    script.args(["script", "--no-inline", "--input"]).arg(&data);
    let text = File::create(run.profile).at(run.profile)?;
    let exit = Child::spawn_to(script, Some(text.into()), Output::Hidden, run.observer)?.into_exit()?;
    if !exit.status.success() {
        return Err(Error::Profiler(format!("`perf script` failed: {}", exit.last_lines.trim())));
    }
    if fs::metadata(run.profile).at(run.profile)?.len() == 0 {
        return Err(Error::Profiler("the command ended before perf took a sample; give it more work".into()));
    }
    Ok(times)
}

/// Why perf did not start the command.
fn refusal(exit: &Exit) -> Error {
    Error::Profiler(if exit.mentions(&["paranoid", "permission", "not permitted"]) {
        "this system does not permit perf. Allow it with `sudo sysctl kernel.perf_event_paranoid=2`; \
         in Docker, add `--cap-add PERFMON`"
            .into()
    } else {
        format!("perf could not start: {}", exit.last_lines.trim())
    })
}
