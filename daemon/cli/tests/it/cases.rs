//! What the reports say of a recording's tests and benchmarks.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Sandbox, repository, squeezed};

/// The demo's recording, timed anew in `runs`. Its total is the same on both sides, but one benchmark takes 2 and then
/// 3 ms, and another 1 ms.
pub(crate) fn recording() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    let case = |name, kind, status| json!({ "name": name, "kind": kind, "status": status });
    let cases = [
        case("fresh", "test", "added"),
        case("same", "benchmark", "both"),
        case("a|`b`", "benchmark", "both"),
    ];
    for (side, ms) in [("baseline", 2.0), ("current", 3.0)] {
        let path = repository(&format!("fixtures/demo/runs/{side}/.recording.json"));
        let mut description: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let run = json!({ "at_once": false, "wall_ms": 500.0, "cpu_ms": 500.0, "cases": [null, 1.0, ms] });
        description["timed"] =
            json!({ "work": "fixed", "ran_own_code": true, "cases": cases, "runs": vec![run; 4] });
        (description["runs"], description["source"]["files"]) = (json!([]), json!({}));
        sandbox.write(&format!("runs/{side}/.recording.json"), description.to_string());
    }
    sandbox
}

#[test]
fn one_slow_benchmark_fails_the_gate_whatever_the_total() {
    let sandbox = recording();
    let checked = sandbox.run("check runs --max-increase 40");
    let text = squeezed(&checked.stdout).join("\n");
    assert_eq!(checked.code, Some(1), "{checked:?}");
    // The root of 1.5 is 1.225.
    for expected in [
        "Failed: “a|'b'” is 50.0% slower, over the limit of 40%.",
        "as the geometric mean of 2 benchmarks",
        "22.5% slower",
        "a|`b` 2 ms 3 ms +50.0%",
        "No change is confirmed in 1 other benchmark. Left out as added: “fresh”.",
    ] {
        assert!(text.contains(expected), "no {expected:?} in {text}");
    }
    assert_eq!(sandbox.run("check runs --max-total-increase 40").code, Some(0));
    let markdown = sandbox.run("check runs --format markdown").stdout;
    assert!(markdown.contains("| a\\|\\`b\\` | 2 ms | 3 ms | +50.0% |"), "{markdown}");
}

#[test]
fn a_snapshot_keeps_the_cases() {
    let sandbox = recording();
    sandbox.run("snapshot runs -o saved.flameline").text();
    let [live, saved] = ["runs", "saved.flameline"]
        .map(|it| sandbox.run(&format!("delta {it} --json")).json()["cases"].take());
    assert_eq!((live.as_array().unwrap().len(), &live), (3, &saved));
    assert_eq!(
        live[1],
        json!({ "name": "fresh", "kind": "test", "status": "added", "baseline": null, "current": null, "cost": null })
    );
}
