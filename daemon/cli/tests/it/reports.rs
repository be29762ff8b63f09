//! The commands that read one profile, and the command line itself.

use serde_json::json;

use crate::support::{AFTER, Outcome, Sandbox, column, function, squeezed};

const RECURSIVE: &str = "main;walk__tree;walk__tree;visit 10\nmain;load;walk__tree 5\nmain;load;visit 1\n";

#[test]
fn hotspots_leaves_pass_through_functions_out_of_the_text_only() {
    let sandbox = Sandbox::with_sides();
    let report = sandbox.run("hotspots b --json").json();
    assert_eq!(json!([report["unit"], report["total"], report["unattributed"]]), json!(["none", 250, 10]));
    assert_eq!(column(&report, "name"), json!(["parse", "draw", "lex", "new", "main"]));
    assert_eq!(column(&report, "self"), json!([100, 85, 50, 5, 0]));
    assert_eq!(column(&report, "inclusive"), json!([150, 85, 50, 5, 240]));
    let lines = squeezed(&sandbox.run("hotspots b").text());
    assert_eq!(lines[3], "100 40.0% 150 60.0% parse src/parse.js:12");
    assert_eq!(lines.last().unwrap(), "5 2.0% 5 2.0% new");
}

#[test]
fn weights_scale_to_a_readable_unit() {
    let sandbox = Sandbox::with(&[("p", "f 871808200\n")]);
    for (unit, expected) in [("count", "871,808,200"), ("ns", "871.81 ms"), ("bytes", "831.42 MiB")] {
        assert!(sandbox.run(&format!("hotspots p --unit {unit}")).text().contains(expected), "{unit}");
    }
}

#[test]
fn neighbours_are_direct_and_found_by_either_name() {
    let sandbox = Sandbox::with(&[("p", RECURSIVE)]);
    for name in ["walk_tree", "walk__tree", "k_t"] {
        let callers = sandbox.run(&format!("callers p {name} --json")).json();
        assert_eq!(
            [column(&callers, "name"), column(&callers, "weight")],
            [json!(["main", "load"]), json!([10, 5])]
        );
        assert_eq!([&callers["total"], &callers["matched_weight"]], [16, 15]);
    }
    let callees = sandbox.run("callees p load --json").json();
    assert_eq!(
        [column(&callees, "name"), column(&callees, "weight")],
        [json!(["walk__tree", "visit"]), json!([5, 1])]
    );
    assert!(squeezed(&sandbox.run("callees p load").text()).contains(&"1 6.2% 16.7% visit".into()));
    assert!(sandbox.run("callers p main").text().contains("No callers"));
}

#[test]
fn a_whole_name_leaves_out_the_names_that_only_contain_it() {
    let sandbox = Sandbox::with(&[("p", "a;walk__tree 3\nb;walk_trees 2\n")]);
    let callers =
        |flags: &str| column(&sandbox.run(&format!("callers p walk_tree --json {flags}")).json(), "name");
    assert_eq!([callers(""), callers("--whole-name")], [json!(["a", "b"]), json!(["a"])]);
    sandbox.run("callers p walk --whole-name").assert_refused("no function's name is `walk`");
}

#[test]
fn a_location_is_the_checkouts_own_path() {
    let sandbox = Sandbox::with(&[
        ("p", "parse (/ci/app/src/parse.py:2) 5\nparse (/usr/lib/site-packages/other/parse.py:9) 1\n"),
        ("app/src/parse.py", "def parse():\n    pass\n"),
    ]);
    let locations = |flags: &str| -> Vec<String> {
        let lines = squeezed(&sandbox.run(&format!("hotspots p {flags}")).text());
        lines[3..].iter().map(|line| line.rsplit(' ').next().unwrap().replace('\\', "/")).collect()
    };
    assert_eq!(locations("--root app"), ["app/src/parse.py:2", "/usr/lib/site-packages/other/parse.py:9"]);
    assert_eq!(locations("")[0], "/ci/app/src/parse.py:2");
}

#[test]
fn a_report_written_to_a_file_is_what_a_pipe_gets() {
    let sandbox = Sandbox::with_sides();
    for line in ["delta a b", "delta a b --csv", "hotspots b", "info b --json", "callers b lex"] {
        let mut command = sandbox.command(&format!("{line} -o out"));
        assert_eq!(Outcome::of(command.env("COLUMNS", "30").env("CLICOLOR_FORCE", "1")).text(), "");
        assert_eq!(sandbox.read("out"), sandbox.run(line).text().as_bytes(), "{line}");
    }
}

#[test]
fn a_name_that_matches_nothing_gets_suggestions() {
    let sandbox = Sandbox::with(&[("p", RECURSIVE)]);
    sandbox.run("callers p wlak_tree").assert_refused("did you mean `walk_tree`?");
    sandbox.run("callees p VISIT").assert_refused("did you mean `visit`?");
}

#[test]
fn filter_keeps_names_and_weights_and_pipes_back_in() {
    let sandbox = Sandbox::with(&[("p", RECURSIVE), ("runs/1", "a;b 1\nc 2\n"), ("runs/2", "a;b 4\n")]);
    let kept = sandbox.run("filter walk_tree p").text();
    assert_eq!(kept, "main;walk__tree;walk__tree;visit 10\nmain;load;walk__tree 5\n");
    assert_eq!(sandbox.run_with_input("hotspots - --json", kept).json()["total"], 15);
    assert_eq!(
        sandbox.run_with_input("hotspots - --json", sandbox.run("filter b runs").text()).json()["total"],
        5
    );
    let none = sandbox.run("filter zzz p");
    assert!(none.stderr.contains("no function's name contains `zzz`") && none.text().is_empty());
}

#[test]
fn convert_writes_what_reads_back_the_same() {
    let sandbox = Sandbox::with_sides();
    for format in ["folded", "speedscope", "pprof"] {
        sandbox.run(&format!("convert b --unit ms --to {format} -o out")).text();
        let report = sandbox.run("hotspots out --unit ms --json").json();
        assert_eq!(json!([report["unit"], report["total"]]), json!(["milliseconds", 250]), "{format}");
        let parse = function(&report, "parse");
        assert_eq!(
            json!([parse["file"], parse["self"], parse["inclusive"]]),
            json!(["src/parse.js", 100, 150])
        );
    }
    assert!(sandbox.run("convert out --to folded").stderr.contains("read this back with --unit"));
}

#[test]
fn info_lists_threads_and_a_broken_one_matters_only_when_selected() {
    let profile = |name, weights| {
        json!({ "type": "sampled", "name": name, "unit": "seconds", "startValue": 0, "endValue": 3,
                "samples": [[0], []], "weights": weights })
    };
    let file = json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": { "frames": [{ "name": "f" }] },
        "profiles": [profile("good", [2, 1]), profile("bad", [4, -1])],
    });
    let sandbox = Sandbox::with(&[("p", &file.to_string())]);
    let info = sandbox.run("info p --thread good --json").json();
    assert_eq!(
        json!([info["format"], info["total"], info["unattributed"]]),
        json!(["speedscope", 3000, 1000])
    );
    assert_eq!([&info["threads"][0]["selected"], &info["threads"][1]["selected"]], [true, false]);
    assert!(info["threads"][1]["fault"].is_string());
    assert!(squeezed(&sandbox.run("info p --thread 0").text()).contains(&"* 0 good 3 s".into()));
    sandbox.run("info p --thread bad").assert_refused("p: profile 1");
}

#[test]
fn escape_sequences_in_names_are_not_passed_on() {
    let sandbox = Sandbox::with(&[("p", "main;\x1b]0owned\x07\x1b[2J\u{9b}x (\x1b[1m.py:1) 5\n")]);
    for line in ["hotspots p", "delta p p", "callers p owned", "callees p main", "callers p ownde"] {
        let outcome = Outcome::of(sandbox.command(line).env("CLICOLOR_FORCE", "1"));
        let all = outcome.stdout + &outcome.stderr;
        assert!(all.contains(r"\u{1b}]0owned"), "{all}");
        assert!(
            !all.contains("\x1b]") && !all.contains("\x1b[2J") && !all.contains(['\x07', '\u{9b}']),
            "{all}"
        );
    }
}

#[test]
fn a_profile_alone_means_svg() {
    let sandbox = Sandbox::with_sides();
    let svg = sandbox.run("svg b").text();
    assert_eq!(sandbox.run("b").text(), svg);
    assert_eq!(sandbox.run("--width 1400 ./b -o -").text(), svg);
    assert_eq!(sandbox.run_with_input("-", AFTER).text(), svg);
    sandbox.run("hotspot b").assert_refused("hotspots");
}

#[test]
fn version_and_completions_print() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!(sandbox.run("--version").text(), concat!("flameline ", env!("CARGO_PKG_VERSION"), "\n"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(sandbox.run(&format!("completions {shell}")).text().contains("max-depth"), "{shell}");
    }
}
