//! Node's own profiler.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Run;
use crate::Error;
use crate::error::At;
use flameline_workspace::recording::Times;

pub(super) fn record(run: &Run) -> Result<Times, Error> {
    let mut command = run.side.command.launch()?;
    if matches!(run.side.command.program_name().as_str(), "node" | "nodejs") {
        command.args(flags_against_inlining(run)?).args(["--cpu-prof", "--cpu-prof-dir"]).arg(run.scratch);
        command.arg(format!(
            "--cpu-prof-interval={}",
            run.interval(std::time::Duration::from_millis(1)).as_micros()
        ));
    } else {
        let preload = run.scratch.join("flameline-preload.cjs");
        fs::write(&preload, include_str!("node-preload.cjs")).at(&preload)?;
        let mut options = run.side.command.variable("NODE_OPTIONS").unwrap_or_default();
        options.push(format!(" --require {}", quoted(&preload)));
        command.env("NODE_OPTIONS", options);
    }
    command.args(run.side.command.arguments());
    let times = run.finish(command, &mut ())?;

    match profiles_in(run.scratch)?.as_slice() {
        [] => Err(Error::Profiler(format!(
            "`{}` left no Node profile; it must start Node, and Node must exit and not be killed",
            run.side.command.text()
        ))),
        [only] => fs::copy(only, run.profile).map(drop).at(run.profile),
        several => join(several, run.profile),
    }?;
    Ok(times)
}

/// V8 charges the time of an inlined function to its caller. Node refuses a flag that its V8 lacks.
fn flags_against_inlining(run: &Run) -> Result<Vec<String>, Error> {
    let listed =
        run.side.command.launch()?.arg("--v8-options").output().at(&run.side.command.words[0])?.stdout;
    let listed = String::from_utf8_lossy(&listed);
    let known = ["turbo-inlining", "maglev-inlining"].into_iter();
    Ok(known
        .filter(|flag| listed.contains(&format!("--{flag} ")))
        .map(|flag| format!("--no-{flag}"))
        .collect())
}

/// As NODE_OPTIONS wants a path that may hold spaces or backslashes.
fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', r"\\").replace('"', "\\\""))
}

fn profiles_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).at(folder)? {
        paths.push(entry.at(folder)?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cpuprofile"));
    paths.sort();
    Ok(paths)
}

/// Each process and worker writes a profile, but a run is one file: they are laid end to end.
fn join(paths: &[PathBuf], out: &Path) -> Result<(), Error> {
    let mut whole = CpuProfile::default();
    for path in paths {
        whole.append(
            serde_json::from_slice(&fs::read(path).at(path)?)
                .map_err(|cause| Error::unreadable(crate::Profiler::Node, cause))?,
        );
    }
    fs::write(out, serde_json::to_vec(&whole).at(out)?).at(out)
}

/// Times are in microseconds. The first node is the root.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CpuProfile {
    nodes: Vec<Node>,
    start_time: i64,
    end_time: i64,
    samples: Vec<u64>,
    time_deltas: Vec<i64>,
}

#[derive(Serialize, Deserialize)]
struct Node {
    id: u64,
    #[serde(default)]
    children: Vec<u64>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl CpuProfile {
    fn append(&mut self, mut next: Self) {
        let Some(offset) = self.nodes.iter().map(|node| node.id).max() else {
            *self = next;
            return;
        };
        let (Some(root), Some(&lead_in)) = (next.nodes.first().map(|root| root.id), next.time_deltas.first())
        else {
            return;
        };
        let our_root = self.nodes[0].id;
        let renumber = |id: &mut u64| *id = if *id == root { our_root } else { *id + offset };
        for node in &mut next.nodes {
            renumber(&mut node.id);
            node.children.iter_mut().for_each(renumber);
        }
        next.samples.iter_mut().for_each(renumber);

        // A sample lasts until the next, so the first of `next` must fall exactly on our end.
        next.time_deltas[0] = self.end_time - self.start_time - self.time_deltas.iter().sum::<i64>();
        self.end_time += next.end_time - next.start_time - lead_in;
        self.nodes[0].children.append(&mut next.nodes[0].children);
        self.nodes.extend(next.nodes.into_iter().skip(1));
        self.samples.append(&mut next.samples);
        self.time_deltas.append(&mut next.time_deltas);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn joined_profiles_keep_each_samples_length() {
        let profile = |name: &str, start: i64, end: i64| {
            let nodes = json!([{ "id": 1, "children": [2] }, { "id": 2, "callFrame": name }]);
            let text = json!({
                "nodes": nodes, "startTime": start, "endTime": end, "samples": [2, 2], "timeDeltas": [5, 10]
            });
            serde_json::from_value::<CpuProfile>(text).unwrap()
        };
        let mut whole = CpuProfile::default();
        whole.append(profile("a", 100, 122));
        whole.append(profile("b", 900, 918));
        // `a` lasts 10 and 7, and `b` 10 and 3.
        let nodes = json!([
            { "id": 1, "children": [2, 4] },
            { "id": 2, "children": [], "callFrame": "a" },
            { "id": 4, "children": [], "callFrame": "b" },
        ]);
        let expected = json!({
            "nodes": nodes, "startTime": 100, "endTime": 135, "samples": [2, 2, 4, 4], "timeDeltas": [5, 10, 7, 10]
        });
        assert_eq!(serde_json::to_value(&whole).unwrap(), expected);
    }

    #[test]
    fn a_windows_path_survives_node_options() {
        assert_eq!(quoted(Path::new(r"C:\Users\A B\p.cjs")), r#""C:\\Users\\A B\\p.cjs""#);
    }
}
