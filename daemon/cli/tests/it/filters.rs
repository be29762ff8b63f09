//! `--focus`, `--ignore`, `--hide`, `--label` and `--only-my-code`.

use serde_json::{Value, json};

use crate::support::{Sandbox, function};

/// Each function's self and inclusive weight.
fn weights(report: &Value) -> Value {
    let rows = report["functions"].as_array().unwrap().iter();
    rows.map(|row| (row["name"].as_str().unwrap(), json!([row["self"], row["inclusive"]]))).collect()
}

#[test]
fn stacks_are_kept_dropped_or_shortened_and_the_total_stays() {
    let sandbox = Sandbox::with_sides();
    let cases = [
        ("--focus lex|old", json!({ "main": [0, 60], "parse": [0, 40], "lex": [40, 40], "old": [20, 20] })),
        (r"--focus src/.*\.js --ignore ^lex$", json!({ "main": [0, 40], "parse": [40, 40] })),
        ("--hide ^(lex|draw|old)$", json!({ "main": [120, 200], "parse": [80, 80] })),
        // A hidden frame still counts for the focus, and a stack with no frame left is dropped.
        ("--focus lex --hide lex|main", json!({ "parse": [40, 40] })),
        ("--hide main|draw|parse|lex", json!({ "old": [20, 20] })),
    ];
    for (flags, expected) in cases {
        let report = sandbox.run(&format!("hotspots a --json {flags}")).json();
        assert_eq!((weights(&report), &report["total"]), (expected, &json!(200)), "{flags}");
    }
}

#[test]
fn every_report_is_filtered_and_says_so() {
    let sandbox = Sandbox::with_sides();
    for line in ["hotspots b", "delta a b", "callees b main", "svg b", "diff a b"] {
        let text = sandbox.run(&format!("{line} --focus parse")).text();
        assert!(
            text.contains("parse") && !text.contains(">draw") && !text.contains(" draw"),
            "{line}: {text}"
        );
        assert!(text.contains("focus `parse`"), "{line}: {text}");
    }
    assert_eq!(sandbox.run("convert b --to folded --ignore parse|new").text(), "main;draw 85\n");
    sandbox.run("snapshot a b --hide lex -o s.flameline").text();
    let parse = function(&sandbox.run("delta s.flameline --json").json(), "parse").clone();
    assert_eq!([&parse["self"]["baseline"], &parse["self"]["current"]], [80, 150]);
}

#[test]
fn the_gate_judges_only_what_is_kept() {
    let runs =
        |slow: u32| format!("main;a 20000\nmain;b 20000\nmain;c 20000\nmain;d 20000\nmain;slow {slow}\n");
    let sandbox = Sandbox::with(&[("a", &runs(20_000)), ("b", &runs(50_000))]);
    let code = |flags: &str| sandbox.run(&format!("check a b --max-increase 5 {flags}")).code;
    assert_eq!(["", "--focus slow", "--ignore slow", "--focus ^a$"].map(code), [1, 1, 0, 0].map(Some));
}

#[test]
fn what_is_left_out_still_tells_the_speed_of_the_machine() {
    let profile = |speed: u32, slow: u32| -> String {
        let weights = [("a", 2000), ("b", 2000), ("c", 2000), ("d", 2000), ("e", 1000), ("slow", slow)];
        weights.map(|(name, weight)| format!("main;{name} {}\n", weight * speed)).concat()
    };
    // The second machine takes 1.3 times as long, and `slow` adds 2,000 to a total of 10,000.
    let sandbox = Sandbox::with(&[("a", &profile(10, 1000)), ("b", &profile(13, 3000))]);
    let cost =
        |filter: &str| sandbox.run(&format!("delta a b --json {filter}")).json()["cost"]["percent"].as_f64();
    assert_eq!(
        ["--focus slow", "--focus ^a$"].map(|filter| cost(filter).map(f64::round)),
        [Some(20.0), Some(0.0)]
    );
}

#[test]
fn a_focus_on_a_new_function_has_its_cost_and_one_on_nothing_passes_no_gate() {
    let sandbox = Sandbox::with(&[("a", "main;f 1000\n"), ("b", "main;f 1000\nmain;added 300\n")]);
    assert_eq!(sandbox.run("delta a b --json --focus added").json()["cost"]["percent"], 30.0);
    assert_eq!(sandbox.run("check a b --focus typo").code, Some(2));
}

#[test]
fn only_my_code_charges_a_library_to_its_caller() {
    let profile = "main (app.py:1);load (app.py:5);loads (/usr/lib/python3.11/json/__init__.py:299) 70\n\
                   main (app.py:1);load (app.py:5) 10\nmain (app.py:1) 20\n";
    let report = Sandbox::with(&[("p", profile)]).run("hotspots p --only-my-code --json").json();
    assert_eq!(weights(&report), json!({ "main": [20, 100], "load": [80, 80] }));
}

#[test]
fn a_bad_pattern_is_refused_and_an_idle_one_named() {
    let sandbox = Sandbox::with_sides();
    sandbox
        .run("hotspots a --focus (")
        .assert_refused("focus `(` is not a regular expression: unclosed group");
    assert!(sandbox.run("hotspots a --hide nothing").stderr.contains("hide `nothing` matches nothing"));
    sandbox.write("flameline.toml", "\nignore = '['");
    sandbox.run("hotspots a").assert_refused("flameline.toml:2");
}

#[test]
fn a_long_name_is_shortened_in_a_piped_table_and_never_in_data() {
    let name = format!("RegExp:{}end", "x".repeat(1000));
    let sandbox = Sandbox::with(&[("p", &format!("main;{name} 5\n"))]);
    let table = sandbox.run("hotspots p").text();
    assert!(table.lines().all(|line| line.len() < 250) && table.contains("xend"), "{table}");
    for line in ["hotspots p --json", "hotspots p --csv", "convert p --to folded"] {
        assert!(sandbox.run(line).text().contains(&name), "{line}");
    }
}

#[test]
fn callers_and_callees_take_two_sides() {
    let sandbox = Sandbox::with_sides();
    let report = sandbox.run("callees a b main --json").json();
    let sides = |name| json!([function(&report, name)["baseline"], function(&report, name)["weight"]]);
    assert_eq!(["parse", "old", "new"].map(sides), [json!([80, 150]), json!([20, 0]), json!([0, 5])]);
    assert!(sandbox.run("callers a b lex").text().contains("+10"));
    sandbox.write("flameline.toml", "baseline = 'a'\ncurrent = 'b'");
    assert_eq!(sandbox.run("callees main --json").json(), report);
}
