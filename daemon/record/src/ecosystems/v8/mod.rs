//! V8's format of CPU profiles, which Node, Bun and Deno write.

mod join;
mod profile;

use std::fs;

use flameline_store::recording::Times;

pub(super) use join::{CASES_FOLDER, INSTRUMENTS, PRELOAD};
pub(super) use profile::{CallFrame, CpuProfile, Node};

use crate::collector::files_in;
use crate::error::{At, Error};
use crate::run::Run;

pub(super) const EXTENSION: &str = "cpuprofile";

/// The profiles that a runtime wrote into the run's scratch folder. There is at least one.
pub(super) fn read_all(profiler: &str, run: &Run) -> Result<Vec<CpuProfile>, Error> {
    let paths = files_in(run.scratch, EXTENSION);
    if paths.is_empty() {
        return Err(Error::Profiler(format!(
            "the command left no profile; a newer {profiler} may write one"
        )));
    }
    let read = |path| {
        serde_json::from_slice(&fs::read(path).at(path)?).map_err(|cause| Error::unreadable(profiler, cause))
    };
    paths.iter().map(read).collect()
}

/// Writes the profiles of all threads as the run's one file.
pub(super) fn write(
    profiler: &str,
    run: &Run,
    profiles: Vec<CpuProfile>,
    times: Times,
) -> Result<Times, Error> {
    let (whole, awaiting_ms) = join::join(profiles, times.waiting_ms);
    let whole = serde_json::to_vec(&whole).at(run.profile)?;
    fs::write(run.profile, whole).map_err(|cause| Error::unreadable(profiler, cause))?;
    // While a call waits for another program that works, its samples stand for that program's CPU time.
    let of_others = (awaiting_ms - times.waiting_ms.unwrap_or(0.0)).max(0.0);
    Ok(Times { profiled_cpu_ms: times.profiled_cpu_ms.map(|own| own + of_others), ..times })
}
