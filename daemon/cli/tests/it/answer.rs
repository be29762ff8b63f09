//! One comparison has one answer, whichever way it is asked for.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Sandbox, seeded, squeezed};

const OLD: &str = "\
function spin(rounds) {
  for (let i = 0; i < rounds; i++) work();
}
function run() {
  spin(10);
  return 0;
}
function start() {
  items.forEach((item) => {
    use(item);
  });
}
";

/// A frame: its name, the line that defines it, and its callees with their samples.
struct Node(&'static str, u32, u32, Vec<Node>);

/// V8's profile of app.js, in which a sample takes a millisecond. A function's ticks are on its second line.
fn v8(roots: Vec<Node>) -> String {
    fn add(
        Node(name, line, samples, callees): Node,
        nodes: &mut Vec<Value>,
        taken: &mut Vec<usize>,
    ) -> usize {
        let id = nodes.len() + 1;
        let url = if line == 0 { "" } else { "file:///srv/app.js" };
        let column = if name.is_empty() { 16 } else { 9 + name.len() };
        let frame = json!({ "functionName": name, "url": url, "lineNumber": i64::from(line) - 1, "columnNumber": column, "scriptId": "1" });
        nodes.push(json!({ "id": id, "callFrame": frame }));
        if samples > 0 {
            nodes[id - 1]["positionTicks"] = json!([{ "line": line + 1, "ticks": samples }]);
        }
        taken.extend(std::iter::repeat_n(id, samples as usize));
        nodes[id - 1]["children"] = callees.into_iter().map(|it| add(it, nodes, taken)).collect();
        id
    }
    let (mut nodes, mut samples) = (Vec::new(), Vec::new());
    add(Node("(root)", 0, 0, roots), &mut nodes, &mut samples);
    let (deltas, end) = (vec![1000; samples.len()], 1000 * (samples.len() + 1));
    json!({ "nodes": nodes, "samples": samples, "timeDeltas": deltas, "startTime": 0, "endTime": end })
        .to_string()
}

/// Writes a side as `record` does. Each run has its profile and its CPU time, and `timed` are those of the other runs.
fn write_side(
    sandbox: &Sandbox,
    side: &str,
    source: &str,
    runs: &[(String, f64)],
    timed: &[f64],
    warnings: &[&str],
) {
    let folder = format!(".flameline/runs/{side}");
    let copy: String = Sha256::digest(source).iter().map(|byte| format!("{byte:02x}")).collect();
    sandbox.write(&format!("{folder}/.sources/{copy}"), source);
    let run = |(turn, (profile, cpu)): (usize, &(String, f64))| {
        let file = format!("run-{}.cpuprofile", turn + 1);
        sandbox.write(&format!("{folder}/{file}"), profile);
        json!({ "file": file, "bytes": profile.len(), "turn": turn, "order": turn, "wall_ms": 2.0 * cpu, "cpu_ms": cpu, "profiled_cpu_ms": cpu, "waiting_ms": 0.0 })
    };
    let observe = |ms: &f64| json!({ "at_once": false, "wall_ms": ms, "cpu_ms": ms, "waiting_ms": 0.0, "working_ms": ms });
    let timed = (!timed.is_empty()).then(|| json!({ "work": "fixed", "ran_own_code": true, "runs": Vec::from_iter(timed.iter().map(observe)) }));
    let description = json!({
        "version": 1, "started": "2027-01-01T00:00:00Z", "name": side, "command": ["node"], "profiler": "node",
        "source": { "root": "/srv", "subfolder": "", "commit": null, "files": { "app.js": { "copied": copy } } },
        "runs": Vec::from_iter(runs.iter().enumerate().map(run)), "timed": timed, "warnings": warnings,
    });
    sandbox.write(&format!("{folder}/.recording.json"), description.to_string());
}

/// `run` calls `spin`, and `start` its closure. `shift` is the number of lines that were added in `run`.
fn profile([spin, closure]: [u32; 2], shift: u32) -> String {
    v8(vec![
        Node("run", 4, 1, vec![Node("spin", 1, spin, vec![])]),
        Node("start", 8 + shift, 1, vec![Node("", 9 + shift, closure, vec![])]),
    ])
}

/// The baseline takes 1,002 ms, half of it in `spin` and half in the closure.
fn recording(source: &str, samples: [u32; 2]) -> Sandbox {
    let sandbox = Sandbox::with(&[("app.js", source)]);
    let shift = (source.lines().count() - OLD.lines().count()) as u32;
    for (side, source, samples, shift) in
        [("baseline", OLD, [500, 500], 0), ("current", source, samples, shift)]
    {
        let ms = f64::from(samples[0] + samples[1] + 2);
        write_side(
            &sandbox,
            side,
            source,
            &vec![(profile(samples, shift), ms); 5],
            &[ms - 1.0, ms, ms, ms + 1.0],
            &[],
        );
    }
    sandbox
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_snapshot_gives_the_answer_of_its_recording(
        runs in vec([([50u32..300, 50u32..300], 100.0..900.0), ([50u32..900, 50u32..300], 100.0..900.0)], 1..6),
        timed in vec([300.0..330.0, 300.0..600.0], 0..6),
        has_warning: bool,
    ) {
        let new = OLD.replace("spin(10)", "spin(30)").replace("use(item)", "use(item, 2)");
        let sandbox = Sandbox::with(&[("app.js", &new)]);
        for (at, (side, source)) in [("baseline", OLD), ("current", &new)].into_iter().enumerate() {
            let runs = Vec::from_iter(runs.iter().map(|pair| (profile(pair[at].0, 0), pair[at].1)));
            let timed = Vec::from_iter(timed.iter().map(|pair: &[f64; 2]| pair[at]));
            write_side(&sandbox, side, source, &runs, &timed, &["samples were lost"][..usize::from(has_warning)]);
        }
        sandbox.run("snapshot -o saved.flameline");
        for command in ["delta", "blame"] {
            let [live, saved] = ["", " saved.flameline"].map(|side| {
                let mut report = sandbox.run(&format!("{command}{side} --json")).json();
                // A snapshot holds its profiles without what may be private, so their hashes are others.
                for side in ["baseline", "current"] {
                    report[side]["sha256"].take();
                    report[side]["inputs"].take();
                }
                report
            });
            prop_assert_eq!(live, saved);
        }
    }
}

#[test]
fn an_anonymous_function_has_one_name() {
    let sandbox = recording(&OLD.replace("use(item)", "use(item, slowly)"), [500, 1000]);
    sandbox.run("snapshot -o saved.flameline");
    for command in ["delta", "check", "blame", "delta saved.flameline"] {
        let text = sandbox.run(command).stdout;
        assert!(text.contains("`(anonymous) in start`"), "{command}: {text}");
        assert_eq!(
            text.matches("(anonymous)").count(),
            text.matches("(anonymous) in start").count(),
            "{text}"
        );
    }
}

#[test]
fn check_names_the_edit_that_blame_does_beside_the_function_that_got_slower() {
    let sandbox = recording(&OLD.replace("spin(10)", "spin(20)"), [1000, 500]);
    for command in ["check", "blame"] {
        let text = squeezed(&sandbox.run(command).stdout).join("\n");
        assert!(text.contains("`spin` takes 2× as long. The one edit explains it."), "{text}");
        assert!(text.contains("app.js:5, in run +49.9% +500 ms"), "{text}");
    }
}

#[test]
fn a_call_that_two_lines_may_have_made_is_on_neither() {
    let sandbox = recording(&OLD.replace("  return 0;", "  spin(11);\n  return 0;"), [1000, 500]);
    let text = squeezed(&sandbox.run("blame").text());
    let calls = Vec::from_iter(text.iter().filter(|line| line.contains(" spin(1")));
    assert_eq!(calls, ["5 spin(10); unknown", "+ 6 spin(11); unknown"]);
    let hints = sandbox.run("annotate --json").json();
    assert!(hints["annotations"].as_array().unwrap().iter().all(|hint| hint["line"] != 5), "{hints}");
}

#[test]
fn a_function_that_got_faster_while_its_row_rose_says_why() {
    // Every run lasted 20,000 samples. The current side did nine times the work, at 10,800 / 9 = 1,200 samples in `scan`.
    let side = |parse: u32, scan: u32, other: u32| {
        let others = (0..8).map(|at| format!("other{at} {other}\n"));
        others.chain([format!("parse {parse}\nscan {scan}\n")]).collect::<String>()
    };
    let sandbox = Sandbox::with(&[]);
    for run in 0..3 {
        sandbox.write(&format!("a/{run}.folded"), side(14_210 - 10 * run, 4990 + 10 * run, 100));
        sandbox.write(&format!("b/{run}.folded"), side(2010 - 10 * run, 10_790 + 10 * run, 900));
    }
    let text = squeezed(&sandbox.run("delta a b").text()).join("\n");
    assert!(text.contains("That is for the same work: the current side did 9.00× as much."), "{text}");
    assert!(text.contains("scan (own work 5,000 → 1,200)"), "{text}");
}
