//! V8's format of CPU profiles, which Node, Bun and Deno write.

mod join;
mod profile;

use std::fs;

use flameline_workspace::recording::Times;

pub(super) use join::PRELOAD;
pub(super) use profile::{CpuProfile, Node};

use crate::collector::files_in;
use crate::error::{At, Error};
use crate::run::Run;

pub(super) const EXTENSION: &str = "cpuprofile";

/// The profiles that a runtime wrote into the run's scratch folder. There is at least one.
pub(super) fn read_all(profiler: &str, run: &Run) -> Result<Vec<CpuProfile>, Error> {
    let paths = files_in(run.scratch, EXTENSION);
    if paths.is_empty() {
        let command = run.side.typed.text();
        return Err(Error::Profiler(format!(
            "`{command}` left no profile; a newer {profiler} may write one"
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
    let whole = serde_json::to_vec(&join::join(profiles, times.waiting_ms)).at(run.profile)?;
    fs::write(run.profile, whole).map_err(|cause| Error::unreadable(profiler, cause))?;
    Ok(times)
}
