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
    assert_says(&report, "no function stands out from noise");
    assert!(!report.contains("Record three"), "{report}");
}

#[test]
fn a_planted_regression_fails_and_is_named_first() {
    let report = failed(repeats("check before-* after-* --max-increase 5"));
    assert!(report.starts_with("Failed: normalize_path grew"), "{report}");

    let report = failed(repeats("check before-* after-* --max-increase 5 --json"));
    let report: Value = serde_json::from_str(&report).unwrap();
    let names: Vec<_> = report["regressions"].as_array().unwrap().iter().map(|row| &row["name"]).collect();
    assert_eq!(names, ["normalize_path", "redact_query"]);
    assert_eq!([&report["passed"], &report["match"]], [&json!(false), &json!("follow")]);
}

#[test]
fn one_run_a_side_decides_too_and_advises_more() {
    for run in 1..=5 {
        let check = |side| repeats(&format!("check before-{run}.* {side}-{run}.* --max-increase 5"));
        assert_says(&check("control").text(), "Record three or more runs a side");
        assert!(failed(check("after")).starts_with("Failed: normalize_path"));
    }
}

#[test]
fn the_limit_is_in_points_or_in_per_cent_of_the_baselines_total() {
    // `a` goes from 20% to 36%, and gains a quarter of the baseline's total.
    let sandbox = sides(&[1000; 5], &[2250, 1000, 1000, 1000, 1000]);
    let check = |options| sandbox.run(&format!("check baseline current --max-increase {options}"));
    assert_says(&failed(check("15.9")), "a grew by 16.0 pp, over the limit of 15.9 pp");
    assert_says(&check("16").text(), "no function grew by more than 16 pp");
    assert_says(&failed(check("24 --metric absolute")), "a grew by 25.0%, over the limit of 24% of the");
    assert_says(&check("25 --metric absolute").text(), "Passed");
}

#[test]
fn a_share_that_rose_because_others_got_faster_passes() {
    let report = sides(&[5000, 5000], &[5000, 1000]).run("check baseline current --max-increase 5").text();
    assert_says(&report, "+33.3 pp");
    assert_says(&report, "did not grow that much itself");
}

#[test]
fn without_sample_counts_the_threshold_alone_decides() {
    let sandbox = sides(&[30; 5], &[45, 30, 30, 30, 30]);
    assert_says(&sandbox.run("check baseline current --max-increase 5").text(), "~ noise");
    let report = failed(sandbox.run("check baseline current --max-increase 5 --unit ms"));
    assert_says(&report, "the threshold alone decides");
}

#[test]
fn the_total_catches_everything_slowing_together() {
    let sandbox = Sandbox::with(&[]);
    for (side, runs) in
        [("base", [990, 1000, 1010]), ("slow", [1190, 1200, 1210]), ("erratic", [700, 1200, 1700])]
    {
        runs.iter().for_each(|&run| sandbox.write(&format!("{side}/{run}"), flat(&[run; 5])));
    }
    let check = |words| sandbox.run(&format!("check --max-increase 1 {words}"));
    assert_says(&check("base slow").text(), "The total rose 20.0%");
    let report = failed(check("base slow --max-total-increase 10"));
    assert!(report.starts_with("Failed: the total grew by 20.0%, over the limit of 10%"), "{report}");
    assert_says(&check("base slow --max-total-increase 20").text(), "Passed");
    assert_says(&check("base erratic --max-total-increase 10").text(), "20.0%, but within noise");
    assert_says(&failed(check("base/1000 slow/1200 --max-total-increase 10")), "threshold alone decides");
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

    assert_says(&failed(check("long --max-total-increase 10")), "the total grew by 200.0%");
    assert_says(&check("long --max-total-increase 10 --normalize duration").text(), "ran for 30 s");
    // Each second had 500 ms of work, and `a` adds 150 ms.
    let report = failed(check("busier --normalize duration --format markdown"));
    assert_says(&report, "a grew by 30.0%");
    assert_says(&report, "Total: 15 s (scaled) → 19.5 s. Ran for: 10 s → 30 s.");
    // From a tenth of the total to four thirteenths.
    assert_says(&failed(check("busier --normalize total")), "a grew by 20.8%");
    check("long --normalize total --max-total-increase 10").assert_refused("could never fail");
}

#[test]
fn markdown_keeps_a_name_as_text() {
    let side = |samples| format!("<img src=x>|*b* [c](d) @e `f` {samples}\n{}", flat(&[1000; 4]));
    let sandbox = Sandbox::with(&[("baseline", &side(1000)), ("current", &side(4000))]);
    let report = failed(sandbox.run("check baseline current --max-increase 5 --format markdown"));
    let name = r"&lt;img src=x&gt;\|\*b\* \[c\](d) @&#8203;e \`f\`";
    assert_says(&report, &format!("**Failed:** {name} grew by 30.0 pp"));
    assert_says(&report, &format!("\n| {name} | +30.0 pp | "));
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
    sandbox.run("check current current").assert_refused("--max-increase");
    sandbox.run("check current absent --max-increase 5").assert_refused("absent");
    for limit in ["-1", "5%", "nan"] {
        sandbox.run(&format!("check current current --max-increase {limit}")).assert_refused("0 or more");
    }
}
