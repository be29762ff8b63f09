//! V8's own profiler, in every Node process and worker that a command starts.

mod join;
mod source_maps;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use flameline_workspace::recording::Times;
use serde::{Deserialize, Serialize};

use super::files_in;
use crate::error::At;
use crate::process::wait_at_most;
use crate::run::{Companion, Run};
use crate::{Error, Profiler, activity};

const INTERVAL: Duration = Duration::from_millis(1);
const PATIENCE: Duration = Duration::from_secs(10);
const PRELOAD: &str = "flameline-preload.cjs";

/// What the preload writes for one thread.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Saved {
    profile: CpuProfile,
    cpu_ms: f64,
    /// Those with a source map, by id.
    scripts: HashMap<String, source_maps::Script>,
}

/// Times are in microseconds, on a clock that all processes share. A node comes before its children.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CpuProfile {
    nodes: Vec<Node>,
    start_time: i64,
    end_time: i64,
    samples: Vec<usize>,
    time_deltas: Vec<i64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: usize,
    call_frame: CallFrame,
    #[serde(default)]
    hit_count: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    position_ticks: Vec<LineTicks>,
}

/// Its line and column count from 0.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame {
    function_name: String,
    script_id: String,
    url: String,
    line_number: i64,
    column_number: i64,
}

/// Its line counts from 1.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct LineTicks {
    line: i64,
    ticks: u64,
}

pub(super) fn record(run: &Run) -> Result<Times, Error> {
    let interval = run.interval(INTERVAL).as_micros().to_string();
    let files = [
        (PRELOAD, include_str!("preload.cjs")),
        ("watcher.cjs", include_str!("watcher.cjs")),
        ("interval", &interval),
    ];
    for (name, text) in files {
        fs::write(run.scratch.join(name), text).map_err(|cause| Error::unreadable(Profiler::Node, cause))?;
    }
    let mut options = std::ffi::OsString::from(format!("--require {} ", quoted(&run.scratch.join(PRELOAD))));
    options.extend(run.side.command.variable("NODE_OPTIONS"));
    let mut command = run.side.command.whole()?;
    // What tsx has cached is all on one line: see the preload.
    command.env("NODE_OPTIONS", options).env("TSX_DISABLE_CACHE", "1");
    let times = run.finish(command, &mut Threads(run.scratch))?;

    let (mut profiles, mut cpu_ms, mut maps) = (Vec::new(), 0.0, source_maps::Cache::default());
    for path in files_in(run.scratch, "json") {
        let mut saved: Saved = serde_json::from_slice(&fs::read(&path).at(&path)?)
            .map_err(|cause| Error::unreadable(Profiler::Node, cause))?;
        maps.apply(&mut saved.profile, &saved.scripts);
        cpu_ms += saved.cpu_ms;
        profiles.push(saved.profile);
    }
    if profiles.is_empty() {
        return Err(Error::Profiler(format!(
            "`{}` left no Node profile; it must start Node, and that must not be ended by SIGKILL",
            run.side.command.text()
        )));
    }
    if !files_in(run.scratch, "started").is_empty() {
        run.warn("a Node process was killed before it could save its profile, so its work is missing");
    }
    let whole = join::join(profiles, times.waiting_ms);
    fs::write(run.profile, serde_json::to_vec(&whole).at(run.profile)?).at(run.profile)?;
    Ok(Times { profiled_cpu_ms: Some(cpu_ms), ..times })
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
