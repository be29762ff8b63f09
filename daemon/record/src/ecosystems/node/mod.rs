//! Node and its package managers. V8's own profiler runs in every Node process and worker that a command starts.

mod cases;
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

use super::ecosystem::{Ecosystem, Program};
use super::v8::{self, CpuProfile, PRELOAD};
use crate::collector::{Collector, Profiler, files_in};
use crate::error::At;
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
    let files = [
        (PRELOAD, include_str!("preload.cjs")),
        ("watcher.cjs", include_str!("watcher.cjs")),
        ("interval", &interval),
    ];
    for (name, text) in files {
        fs::write(run.scratch.join(name), text).map_err(|cause| Error::unreadable(NAME, cause))?;
    }
    let preload = format!("--require {}", quoted(&run.scratch.join(PRELOAD)));
    let mut options = std::ffi::OsString::from(format!("{preload} "));
    options.extend(run.side.command.variable("NODE_OPTIONS"));
    let mut command = run.side.command.whole()?;
    #[cfg(unix)]
    stand_in::install(&mut command, run.scratch, &preload).at(run.scratch)?;
    // What tsx has cached is all on one line: see the preload.
    command.env("TSX_DISABLE_CACHE", "1");
    cases::load(&mut command, run, options)?;
    let times = run.finish(command, &mut Threads(run.scratch))?;

    let (mut profiles, mut cpu_ms, mut maps) = (Vec::new(), 0.0, source_maps::Cache::default());
    for path in files_in(run.scratch, "json") {
        let mut saved: Saved = serde_json::from_slice(&fs::read(&path).at(&path)?)
            .map_err(|cause| Error::unreadable(NAME, cause))?;
        maps.apply(&mut saved.profile, &saved.scripts);
        cpu_ms += saved.cpu_ms;
        profiles.push(saved.profile);
    }
    if profiles.is_empty() {
        return Err(Error::Profiler(
            "the command left no Node profile; it must start Node, and that must not be ended by SIGKILL"
                .into(),
        ));
    }
    if !files_in(run.scratch, "started").is_empty() {
        run.warn("a Node process was killed before it could save its profile, so its work is missing");
    }
    v8::write(NAME, run, profiles, Times { profiled_cpu_ms: Some(cpu_ms), ..times })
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
