//! `flameline check`.

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, repository};

/// Functions `a`, `b`, … under `main`, with these numbers of samples.
fn flat(samples: &[u32]) -> String {
    samples.iter().zip('a'..).map(|(samples, name)| format!("main;{name} {samples}\n")).collect()
}

fn sides(baseline: &[u32], current: &[u32]) -> Sandbox {
    Sandbox::with(&[("baseline", &flat(baseline)), ("current", &flat(current))])
}

/// Real py-spy recordings, five a side. `control` is `before` again.
fn repeats(line: &str) -> Outcome {
    let mut command = Sandbox::with(&[]).command(line);
    Outcome::of(command.current_dir(repository("fixtures/recorded/python/profiles/repeats")))
}

#[track_caller]
fn failed(outcome: Outcome) -> String {
    assert_eq!(outcome.code, Some(1), "{outcome:?}");
    outcome.stdout
}

#[track_caller]
fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

#[test]
fn the_same_code_passes_even_a_limit_of_0() {
    let report = repeats("check before-* control-* --max-increase 0 --max-total-increase 0").text();
    assert!(report.starts_with("Passed"), "{report}");
    assert_says(&report, "No change beyond noise");
    assert!(!report.contains("Record three"), "{report}");
}

#[test]
fn a_planted_regression_fails_and_is_named_first() {
    let report = failed(repeats("check before-* after-* --max-increase 5"));
    assert!(report.starts_with("Failed: `normalize_path` costs"), "{report}");

    let report = failed(repeats("check before-* after-* --max-increase 5 --json"));
    let report: Value = serde_json::from_str(&report).unwrap();
    let names: Vec<_> = report["regressions"].as_array().unwrap().iter().map(|row| &row["name"]).collect();
    assert_eq!(names, ["normalize_path"]);
    assert_eq!([&report["passed"], &report["match"]], [&json!(false), &json!("follow")]);
}

#[test]
fn one_run_a_side_decides_too_and_advises_more() {
    for run in 1..=5 {
        let check = |side| repeats(&format!("check before-{run}.* {side}-{run}.* --max-increase 5"));
        let control = check("control");
        assert!(control.code != Some(1) && control.stdout.contains("Record "), "{control:?}");
        assert!(failed(check("after")).starts_with("Failed: `normalize_path`"));
    }
}

#[test]
fn the_limit_is_in_per_cent_of_the_baselines_total() {
    // `a` goes from 20% to 36%, and gains a quarter of the baseline's total.
    let sandbox = sides(&[1000; 5], &[2250, 1000, 1000, 1000, 1000]);
    let check = |options| sandbox.run(&format!("check baseline current --max-increase {options}"));
    assert_says(&failed(check("24.9")), "`a` costs 25.0%, over the limit of 24.9%");
    assert_says(&check("25").text(), "Passed: nothing is shown to cost more than 25%");
    assert_says(&failed(sandbox.run("check baseline current")), "over the limit of 5%");
}

#[test]
fn a_share_that_rose_because_others_got_faster_passes() {
    let report = sides(&[5000, 5000], &[5000, 1000]).run("check baseline current").text();
    assert_says(&report, "40% faster");
    assert_says(&report, "`b` takes 80% less time");
}

#[test]
fn without_sample_counts_the_threshold_alone_decides() {
    let sandbox = sides(&[30; 5], &[42, 30, 30, 30, 30]);
    assert_says(&sandbox.run("check baseline current --max-increase 5").text(), "~ not confirmed");
    let report = failed(sandbox.run("check baseline current --max-increase 5 --unit ms"));
    assert_says(&report, "The threshold alone decides");
}

#[test]
fn the_total_catches_everything_slowing_together() {
    let sandbox = Sandbox::with(&[]);
    for (side, runs) in
        [("base", [990, 1000, 1010]), ("slow", [1190, 1200, 1210]), ("erratic", [900, 1700, 2500])]
    {
        runs.iter().for_each(|&run| sandbox.write(&format!("{side}/{run}"), flat(&[run; 5])));
    }
    let check = |words| sandbox.run(&format!("check {words}"));
    let report = failed(check("base slow"));
    assert!(report.starts_with("Failed: the change costs 20.0%, over the limit of 5%"), "{report}");
    assert_says(&report, "everything rose by one factor, as it would on another machine");
    assert_says(&check("base slow --max-total-increase 20").text(), "Passed");

    let erratic = check("base erratic --json");
    let report: Value = serde_json::from_str(&erratic.stdout).unwrap();
    assert_eq!(
        (erratic.code, &report["passed"], &report["total_finding"]),
        (Some(2), &json!(false), &json!("undecided"))
    );
    assert!(report["runs_needed"].as_u64().unwrap() > 3);
}

#[test]
fn normalizing_compares_windows_of_different_lengths() {
    let window = |seconds: usize, a_each_second: usize| {
        let second = [vec![[0]; a_each_second], vec![[1]; 30], vec![[2]; 30], vec![[3]; 30]].concat();
        let samples = second.repeat(seconds);
        let profile = json!({
            "type": "sampled", "name": "", "unit": "milliseconds", "startValue": 0, "endValue": 1000 * seconds,
            "weights": vec![5; samples.len()], "samples": samples,
        });
        let frames = ["a", "b", "c", "d"].map(|name| json!({ "name": name }));
        let schema = "https://www.speedscope.app/file-format-schema.json";
        json!({ "$schema": schema, "shared": { "frames": frames }, "profiles": [profile] }).to_string()
    };
    let sandbox =
        Sandbox::with(&[("short", &window(10, 10)), ("long", &window(30, 10)), ("busier", &window(30, 40))]);
    let check = |words| sandbox.run(&format!("check --metric absolute --max-increase 10 short {words}"));

    assert_says(&check("long --max-total-increase 10").stdout, "Undecided: the change may cost 200.0%");
    assert_says(&check("long --max-total-increase 10 --normalize duration").text(), "ran for 30 s");
    // Each second had 500 ms of work, and `a` adds 150 ms.
    let report = failed(check("busier --normalize duration --format markdown"));
    assert_says(&report, "costs 30.0%");
    assert_says(&report, "Total: 15 s (scaled) → 19.5 s. Ran for: 10 s → 30 s.");
    assert_says(&failed(check("busier --normalize total")), "`a` costs 30.0%");
    check("long --normalize total --max-total-increase 10").assert_refused("could never fail");
}

#[test]
fn markdown_keeps_a_name_as_text() {
    let side = |samples| format!("<img src=x>|*b* [c](d) @e `f` {samples}\n{}", flat(&[1000; 4]));
    let sandbox = Sandbox::with(&[("baseline", &side(1000)), ("current", &side(4000))]);
    let report = failed(sandbox.run("check baseline current --max-increase 5 --format markdown"));
    let name = r"&lt;img src=x&gt;\|\*b\* \[c\](d) @&#8203;e \`f\`";
    assert_says(&report, &format!("**Failed:** {} costs 60.0%", name.replace(r"\`", "'")));
    assert_says(&report, &format!("\n| {name} | +60.0% | "));
    assert_eq!(
        failed(sandbox.run("check baseline current --max-increase 5 --format markdown -o out.md")),
        ""
    );
    assert_eq!(sandbox.read("out.md"), report.as_bytes());
    assert!(!report.contains(['<', '\u{1b}']) && !report.contains("@e"), "{report}");
}

#[test]
fn what_cannot_be_checked_exits_with_2() {
    let sandbox = sides(&[9, 90], &[900, 90]);
    sandbox.run("check baseline current --max-increase 5").assert_refused("1 run and 99 samples");
    sandbox.run("check current absent --max-increase 5").assert_refused("absent");
    for limit in ["-1", "5pp", "nan"] {
        sandbox.run(&format!("check current current --max-increase {limit}")).assert_refused("0 or more");
    }
}

/// `e` costs 80 of 1,200 samples, and a fall of the collector that is mere noise hides that in the total.
#[test]
fn a_total_that_cannot_rule_out_its_culprit_is_not_called_unchanged() {
    let side = |e, collector| format!("{}(garbage collector) {collector}\n", flat(&[200, 200, 200, 200, e]));
    let sandbox = Sandbox::with(&[("baseline", &side(10, 390)), ("current", &side(90, 330))]);
    let report = failed(sandbox.run("check baseline current"));
    assert_says(&report, "`e` costs 6.7%");
    assert_says(&report, "too noisy to tell the total");
}
