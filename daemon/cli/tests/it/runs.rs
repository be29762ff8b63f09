//! A side's runs are checked against each other.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, gzip, repository};

/// Five runs a side, in which `parse` takes 400 in `old` and `parse` in `new`. Run n has n more.
fn sides(parse: [u32; 5]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    for (at, weight) in (0..).zip(parse) {
        sandbox.write(&format!("old/{at}"), run(400 + at));
        sandbox.write(&format!("new/{at}"), run(weight + at) + "main;new 1\n");
    }
    sandbox
}

fn run(parse: u32) -> String {
    format!("main;draw 300\nmain;load 300\nmain;parse {parse}\n")
}

fn messages<'a>(report: &'a Value, code: &str) -> Vec<&'a str> {
    let warnings = report["warnings"].as_array().unwrap().iter();
    warnings.filter(|it| it["code"] == code).map(|it| it["message"].as_str().unwrap()).collect()
}

#[test]
fn a_cut_run_is_named_and_does_not_save_a_regression() {
    // It lost its last lines, or the program was stopped early.
    for (cut, part) in [("main;draw 300\n", 15), ("main;draw 90\nmain;load 90\nmain;parse 420\n", 30)] {
        let sandbox = sides([1400; 5]);
        sandbox.write("new/2", cut);
        let outcome = sandbox.run("check old new --max-total-increase 10");
        let named = format!("new/2 is left out: it seems cut short, with {part}% of the weight");
        assert!(
            outcome.code == Some(1) && outcome.stderr.replace("new\\", "new/").contains(&named),
            "{outcome:?}"
        );
        let report = sandbox.run("delta old new --json").json();
        assert_eq!(json!([report["current"]["runs"], report["current"]["total"]]), json!([4, 2003]));
    }
}

#[test]
fn a_run_that_lacks_a_function_and_its_weight_is_cut_though_most_is_there() {
    let sandbox = sides([1400; 5]);
    sandbox.write("new/2", "main;parse 1400\nmain;draw 200\n");
    assert_eq!(sandbox.run("delta old new --json").json()["current"]["runs"], 4);
}

#[test]
fn a_regression_that_comes_and_goes_keeps_all_its_runs() {
    for slow in 1..5 {
        let sandbox = sides(std::array::from_fn(|at| if at < slow { 9000 } else { 400 }));
        assert_eq!(sandbox.run("delta old new --json").json()["current"]["runs"], 5, "{slow} slow");
        (0..slow)
            .for_each(|at| sandbox.write(&format!("new/{at}"), run(400) + &format!("main;retry 900{at}\n")));
        assert_eq!(sandbox.run("delta old new --json").json()["current"]["runs"], 5, "{slow} retry");
    }
}

#[test]
fn profiles_of_other_programs_are_named_and_not_averaged() {
    let (sandbox, recorded) = (Sandbox::with(&[]), repository("fixtures/recorded"));
    let add = |from: &str, name: &str| sandbox.write(name, fs::read(recorded.join(from)).unwrap());
    (1..=5).for_each(|at| {
        add(&format!("python/profiles/repeats/after-{at}.speedscope.json"), &format!("py/{at}"))
    });
    let alone = sandbox.run("hotspots py --json").json();
    add("node/profiles/after.cpuprofile", "py/0-node");
    add("go/profiles/after.cpu.pb.gz", "py/go");
    let mixed = sandbox.run("hotspots py --json").json();
    assert_eq!(mixed["functions"], alone["functions"]);
    assert!(
        messages(&mixed, "left-out-run").iter().map(|it| it.ends_with("of another program")).eq([true; 2])
    );

    // Two programs of one runtime.
    ["before", "after"]
        .iter()
        .for_each(|name| add(&format!("node/profiles/{name}.noinline.cpuprofile"), &format!("js/{name}")));
    add("node/profiles/after-samelines.noinline.cpuprofile", "js/same");
    add("typescript/profiles/after.cpuprofile", "js/other");
    let report = sandbox.run("hotspots js --json").json();
    assert!(
        matches!(messages(&report, "left-out-run")[..], [only] if only.contains("other is left out")),
        "{}",
        report["warnings"]
    );
}

#[test]
fn of_two_programs_the_other_side_says_which_is_meant() {
    let sandbox = Sandbox::with(&[("old", &run(400)), ("new/1", &run(500)), ("new/2", "serve;reply 900\n")]);
    assert_eq!(sandbox.run("delta old new --json").json()["current"]["total"], 1100);
    assert_eq!(messages(&sandbox.run("hotspots new --json").json(), "mixed-runs").len(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_and_a_compressed_copy_are_no_further_runs() {
    let sandbox = Sandbox::with(&[("old", &run(400)), ("new/run", &run(500))]);
    sandbox.write("new/run.gz", gzip(run(500).as_bytes()));
    std::os::unix::fs::symlink("run", sandbox.path("new/latest")).unwrap();
    sandbox.run("snapshot old new -o s").text();
    for line in ["delta old new --json", "delta s --json"] {
        let report = sandbox.run(line).json();
        assert_eq!(report["current"]["runs"], 1);
        let copies =
            ["latest", "run.gz"].map(|name| format!("new/{name} is left out: it is a copy of new/run"));
        assert_eq!(messages(&report, "left-out-run"), copies);
    }
}

#[test]
fn the_identical_runs_of_a_recording_stay() {
    let (sandbox, text) = (Sandbox::with(&[]), run(400));
    let entry = |turn| json!({ "file": format!("run-{turn}"), "bytes": text.len(), "turn": turn, "order": turn, "wall_ms": 1 });
    let description = json!({
        "version": 1, "started": "2026-01-01T00:00:00Z", "name": "working tree", "command": ["app"], "profiler": "callgrind",
        "source": { "root": "/app", "subfolder": "", "commit": null, "files": {} }, "runs": [entry(0), entry(1), entry(2)],
    });
    sandbox.write("current/.recording.json", description.to_string());
    ["run-0", "run-1", "run-2", "copy"]
        .iter()
        .for_each(|name| sandbox.write(&format!("current/{name}"), &text));
    sandbox.write("old", run(300));
    sandbox.run("snapshot old current -o s").text();
    for line in ["delta old current --json", "delta s --json"] {
        let report = sandbox.run(line).json();
        assert_eq!(json!([report["current"]["path"], report["current"]["runs"]]), json!(["working tree", 3]));
    }
}

#[test]
fn sides_that_are_the_same_bytes_say_so() {
    let sandbox = sides([400; 5]);
    sandbox.write("copy.gz", gzip(&sandbox.read("old/0")));
    let said = |line: &str| messages(&sandbox.run(line).json(), "same-profile").concat();
    assert!(said("delta old/0 copy.gz --json").starts_with("both sides are the same bytes"));
    assert!(said("delta old copy.gz --json").starts_with("a run is on both sides"));
    assert_eq!(said("delta old new --json"), "");
}

#[cfg(unix)]
#[test]
fn a_glob_ends_though_links_run_in_circles() {
    let sandbox = Sandbox::with(&[("runs/a/1.txt", "f 10\n"), ("runs/b/2.txt", "f 30\n")]);
    for (target, link) in [("..", "runs/a/up"), ("..", "runs/b/up"), (".", "runs/here"), ("../b", "runs/a/b")]
    {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    let report = sandbox.run("delta runs/a/1.txt runs/**/*.txt --json").json();
    assert_eq!(
        json!([report["current"]["total"], report["current"]["inputs"][1]["path"]]),
        json!([20, "runs/b/2.txt"])
    );
}

#[test]
#[ignore = "needs the corpus"]
fn no_real_run_on_a_busy_machine_is_left_out() {
    let corpus =
        std::path::PathBuf::from(std::env::var_os("FLAMELINE_CORPUS").expect("FLAMELINE_CORPUS is set"));
    let cases = fs::read_dir(corpus.join("changes")).unwrap().map(|entry| entry.unwrap().path());
    for case in cases.filter(|case| case.is_dir()) {
        let report =
            Outcome::of(Sandbox::with(&[]).command("delta baseline current --json").current_dir(&case))
                .json();
        assert_eq!(
            [messages(&report, "left-out-run"), messages(&report, "mixed-runs")].concat(),
            [""; 0],
            "{case:?}"
        );
    }
}

#[test]
fn a_recording_that_was_not_timed_opens_whole_with_an_estimated_cost() {
    let mut command = Sandbox::with(&[]).command("delta 0.2.0 --json");
    let report = Outcome::of(command.current_dir(repository("fixtures/recordings"))).json();
    let [baseline, current] =
        ["baseline", "current"].map(|side| (report[side]["path"].clone(), report[side]["runs"].clone()));
    assert_eq!([baseline, current], [("main".into(), 5.into()), ("working tree".into(), 5.into())]);
    assert!(
        report["measured"].is_null() && report["cost"]["verdict"] == "increased",
        "{}",
        report["headline"]
    );
    assert_eq!((&report["culprits"][0]["name"], report["culprits"].get(1)), (&"countStops".into(), None));
}
