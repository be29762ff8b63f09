//! Threads are matched by name, whatever their order and their ids.

use serde_json::json;

use crate::support::Sandbox;

/// Each thread runs one function of its own, for its weight in milliseconds. The first is the active one.
fn speedscope(threads: &[(&str, u32)]) -> String {
    let profile = |&(name, weight): &(&str, u32)| {
        json!({ "type": "sampled", "name": name, "unit": "milliseconds", "startValue": 0, "endValue": weight,
                "samples": [[usize::from(name.contains("db"))]], "weights": [weight] })
    };
    json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": { "frames": [{ "name": "paint" }, { "name": "query" }] },
        "activeProfileIndex": 0,
        "profiles": threads.iter().map(profile).collect::<Vec<_>>(),
    })
    .to_string()
}

fn reordered() -> Sandbox {
    Sandbox::with(&[
        ("old", &speedscope(&[("Thread 4711 \"ui\"", 100), ("Thread 4712 \"db\"", 700)])),
        ("new", &speedscope(&[("Thread 5822 \"db\"", 701), ("Thread 5821 \"ui\"", 102)])),
    ])
}

fn totals(sandbox: &Sandbox, line: &str) -> serde_json::Value {
    let report = sandbox.run(&format!("delta {line} --json")).json();
    json!([report["baseline"]["total"], report["current"]["total"]])
}

#[test]
fn another_order_is_no_regression() {
    let sandbox = reordered();
    sandbox.run("check old new --max-increase 5").text();
    assert_eq!(totals(&sandbox, "old new"), json!([700, 701]));
    assert_eq!(totals(&sandbox, "old new --thread UI"), json!([100, 102]));
    let mut by_whole_name = sandbox.command("delta old new --json --thread");
    let report = crate::support::Outcome::of(by_whole_name.arg("Thread 4711 \"ui\"")).json();
    assert_eq!(report["total_delta"], 2);
}

#[test]
fn the_runs_of_a_side_show_the_same_thread() {
    let sandbox = reordered();
    assert_eq!(sandbox.run("hotspots [no]* --json").json()["total"], 700.5);
}

#[test]
fn an_index_stays_a_position_and_says_what_it_paired() {
    let sandbox = reordered();
    assert_eq!(totals(&sandbox, "old new --thread 0"), json!([100, 701]));
    let warned = sandbox.run("delta old new --thread 0").stderr;
    assert!(warned.contains("thread `ui` of old is compared with thread `db` of new"), "{warned}");
}

#[test]
fn position_decides_only_among_same_named_and_strangers() {
    let sandbox = Sandbox::with(&[
        ("old", &speedscope(&[("db (11)", 1), ("db (12)", 2), ("ui", 3)])),
        ("new", &speedscope(&[("gc", 40), ("db (21)", 10), ("db (22)", 20)])),
        ("other", &speedscope(&[("x", 5), ("y", 6)])),
    ]);
    assert_eq!(totals(&sandbox, "old new"), json!([1, 10]));
    assert_eq!(totals(&sandbox, "old new --thread db"), json!([3, 30]));
    assert_eq!(totals(&sandbox, "old new --thread db#2"), json!([2, 20]));
    assert_eq!(totals(&sandbox, "old other"), json!([1, 5]));
}

#[test]
fn every_report_names_the_thread() {
    let sandbox = reordered();
    for line in [
        "delta old new",
        "check old new",
        "check old new --format markdown",
        "hotspots new",
        "callers new query",
        "annotate old new",
        "diff old new",
        "delta old new --json",
        "check old new --json",
        "hotspots new --json",
        "callees new query --json",
    ] {
        let report = sandbox.run(line).text();
        assert!(report.contains("thread db"), "{line}: {report}");
    }
}
