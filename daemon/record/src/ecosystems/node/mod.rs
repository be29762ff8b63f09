//! Node and its package managers. V8's own profiler runs in every Node process and worker that a command starts.

mod allocations;
mod cases;
mod counts;
mod source_maps;
#[cfg(unix)]
mod stand_in;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use flameline_store::recording::Times;
use flameline_symbols::Language;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::ecosystem::{Ecosystem, Program};
use super::v8::{self, CpuProfile, INSTRUMENTS, PRELOAD};
use crate::collector::{Collector, Profiler, files_in};
use crate::command::CommandLine;
use crate::error::At;
use crate::instrument::{Allocations, Instrument, Tally};
use crate::process::wait_at_most;
use crate::run::{Companion, Run};
use crate::{Error, activity};

const NAME: &str = "node";
const INTERVAL: Duration = Duration::from_millis(1);
const PATIENCE: Duration = Duration::from_secs(10);

/// What the preload writes for one thread.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Saved {
    profile: CpuProfile,
    cpu_ms: f64,
    /// Those with a source map, by id.
    scripts: HashMap<String, source_maps::Script>,
}

/// What the preload does in each thread. It is the name of a function in `instruments.cjs`.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "camelCase")]
enum Mode {
    Time,
    Counts,
    Allocations,
    AllocationsByCallee,
}

/// What the threads of a run saved.
struct Saves<T> {
    /// There is at least one.
    saved: Vec<T>,
    times: Times,
    /// A thread was killed before it could save anything.
    is_partial: bool,
}

pub(super) struct Node;

impl Ecosystem for Node {
    fn profilers(&self) -> &'static [Profiler] {
        &[&Node]
    }

    fn named(&self, name: &str) -> Option<Program> {
        match name {
            "node" | "nodejs" | "tsx" | "ts-node" | "jest" | "vitest" => Some(Program::Known(&Node)),
            "npm" | "npx" | "yarn" | "pnpm" => Some(Program::Launcher(Some(&Node))),
            _ => None,
        }
    }

    fn counter(&self, _: &CommandLine, profiler: Profiler) -> Option<&'static dyn Instrument<Tally>> {
        (profiler.name() == NAME).then_some(&counts::Counter)
    }

    fn allocation_sampler(
        &self,
        _: &CommandLine,
        profiler: Profiler,
    ) -> Option<&'static dyn Instrument<Allocations>> {
        (profiler.name() == NAME).then_some(&allocations::Sampler)
    }

    fn prepare(&self, command: &mut Command, run: &Run) -> Result<(), Error> {
        cases::load(command, run, run.side.command.variable("NODE_OPTIONS").unwrap_or_default())
    }
}

impl Collector for Node {
    fn name(&self) -> &'static str {
        NAME
    }

    fn sees(&self, language: Language) -> bool {
        language.is_script()
    }

    fn extension(&self) -> &'static str {
        v8::EXTENSION
    }

    fn record(&self, run: &Run) -> Result<Times, Error> {
        record(run)
    }
}

fn record(run: &Run) -> Result<Times, Error> {
    let interval = run.interval(INTERVAL).as_micros().to_string();
    let Saves { saved, times, is_partial } = run_in::<Saved>(run, Mode::Time, &interval)?;
    let (mut profiles, mut cpu_ms, mut maps) = (Vec::new(), 0.0, source_maps::Cache::default());
    for mut saved in saved {
        maps.apply(&mut saved.profile, &saved.scripts);
        cpu_ms += saved.cpu_ms;
        profiles.push(saved.profile);
    }
    if is_partial {
        run.warn("a Node process was killed before it could save its profile, so its work is missing");
    }
    v8::write(NAME, run, profiles, Times { profiled_cpu_ms: Some(cpu_ms), ..times })
}

/// Runs the side once, with the preload in every thread of Node. The `mode` gets the `argument`.
fn run_in<T: DeserializeOwned>(run: &Run, mode: Mode, argument: &str) -> Result<Saves<T>, Error> {
    let folder = tempfile::tempdir_in(run.scratch).at(run.scratch)?;
    let (folder, task) = (folder.path(), serde_json::json!([mode, argument]).to_string());
    let files = [
        (PRELOAD, include_str!("preload.cjs")),
        (INSTRUMENTS, include_str!("instruments.cjs")),
        ("watcher.cjs", include_str!("watcher.cjs")),
        ("task", &task),
    ];
    for (name, text) in files {
        fs::write(folder.join(name), text).map_err(|cause| Error::unreadable(NAME, cause))?;
    }
    let preload = format!("--require {}", quoted(&folder.join(PRELOAD)));
    let mut options = std::ffi::OsString::from(format!("{preload} "));
    options.extend(run.side.command.variable("NODE_OPTIONS"));
    let mut command = run.side.command.whole()?;
    #[cfg(unix)]
    stand_in::install(&mut command, folder, &preload).at(folder)?;
    // What tsx has cached is all on one line: see the preload.
    command.env("TSX_DISABLE_CACHE", "1");
    cases::load(&mut command, run, options)?;
    let times = run.finish(command, &mut Threads(folder))?;

    let read = |path: &PathBuf| {
        serde_json::from_slice(&fs::read(path).at(path)?).map_err(|cause| Error::unreadable(NAME, cause))
    };
    let saved: Vec<T> = files_in(folder, "json").iter().map(read).collect::<Result<_, _>>()?;
    if saved.is_empty() {
        return Err(Error::Profiler(
            "the command left no Node profile; it must start Node, and that must not be ended by SIGKILL"
                .into(),
        ));
    }
    Ok(Saves { saved, times, is_partial: !files_in(folder, "started").is_empty() })
}

/// The profiled threads, by the folder in which they meet.
struct Threads<'a>(&'a Path);

impl Companion for Threads<'_> {
    /// A program that listens for a signal may be too busy to hear it.
    fn before_ending(&mut self) {
        let started = files_in(self.0, "started");
        for thread in &started {
            let _ = fs::write(thread.with_extension("wanted"), "");
        }
        let process = |thread: &Path| thread.file_name()?.to_str()?.split('.').next()?.parse().ok();
        let is_awaited =
            |thread: &PathBuf| thread.exists() && !process(thread).is_some_and(activity::has_ended);
        wait_at_most(PATIENCE, || !started.iter().any(is_awaited));
    }
}

/// As NODE_OPTIONS wants a path that may hold spaces or backslashes, and as the preload writes its own.
fn quoted(path: &Path) -> String {
    serde_json::Value::from(path.to_string_lossy()).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_survives_node_options() {
        assert_eq!(quoted(Path::new(r"C:\Users\A B\p.cjs")), r#""C:\\Users\\A B\\p.cjs""#);
    }
}
