//! `delta`, as JSON, CSV and text.

use serde_json::json;

use crate::support::{Outcome, Sandbox, column, function, squeezed};

#[test]
fn json_has_the_numbers_worked_out_by_hand() {
    let report = Sandbox::with_sides().run("delta a b --json --unit ms --top 1").json();
    for (key, value) in [("match", "exact"), ("basis", "self"), ("metric", "share"), ("unit", "milliseconds")]
    {
        assert_eq!(report[key], value);
    }
    let side = |name: &str| ["path", "runs", "total", "unattributed"].map(|key| report[name][key].clone());
    assert_eq!(json!([side("baseline"), side("current")]), json!([["a", 1, 200, 0], ["b", 1, 250, 10]]));
    assert_eq!([&report["total_delta"], &report["total_delta_percent"]], [50, 25]);
    // Self shares move by +20, -16, -10, +2, 0 and 0 pp; `lex` has the larger absolute delta of the last two.
    assert_eq!(column(&report, "name"), json!(["parse", "draw", "old", "new", "lex", "main"]));
    assert_eq!(column(&report, "observed"), json!(["both", "both", "no-longer", "newly", "both", "both"]));
    let parse = function(&report, "parse");
    assert_eq!(json!([parse["file"], parse["line"], parse["col"]]), json!(["src/parse.js", 12, null]));
    assert_eq!(parse["self"], json!({ "baseline": 40, "current": 100, "delta": 60, "share_delta": 20 }));
    assert_eq!(parse["inclusive"], json!({ "baseline": 80, "current": 150, "delta": 70, "share_delta": 20 }));
    assert_eq!(
        json!([parse["moved"], parse["paired_with"], parse["verdict"]]),
        json!([false, null, "unknown"])
    );
}

#[test]
fn basis_and_metric_choose_the_order() {
    // Inclusive deltas: parse +70, main +40, old -20, draw -15, lex +10, new +5.
    let report = Sandbox::with_sides().run("delta a b --json --basis INCLUSIVE --metric absolute").json();
    assert_eq!(column(&report, "name"), json!(["parse", "main", "old", "draw", "lex", "new"]));
}

#[test]
fn bytes_rank_by_the_absolute_delta() {
    let report = Sandbox::with_sides().run("delta a b --json --unit bytes").json();
    assert_eq!([&report["unit"], &report["metric"]], ["bytes", "absolute"]);
}

#[test]
fn normalizing_scales_the_baseline() {
    let report = Sandbox::with_sides().run("delta a b --json --normalize total").json();
    assert_eq!([&report["baseline"]["total"], &report["total_delta"]], [250, 0]);
    assert_eq!(function(&report, "parse")["self"]["delta"], 50);
}

#[test]
fn an_empty_side_has_no_shares() {
    let sandbox = Sandbox::with(&[("empty", "main 0\n"), ("b", "main 5\n")]);
    let report = sandbox.run("delta empty b --json").json();
    assert!(
        report["total_delta_percent"].is_null() && function(&report, "main")["self"]["share_delta"].is_null()
    );
    assert!(
        squeezed(&sandbox.run("delta b empty").text())
            .contains(&"n/a -5 5 0 n/a main (no longer observed)".into())
    );
}

#[test]
fn a_moved_function_is_never_called_new() {
    let sandbox = Sandbox::with(&[("a", "f (x.py:1) 5\n"), ("b", "f (x.py:8) 5\n")]);
    let exact = sandbox.run("delta a b --match exact");
    assert!(exact.stderr.contains("--match follow"), "{exact:?}");
    assert!(exact.stdout.contains("f (moved)") && !exact.stdout.contains("observed"), "{exact:?}");
    let followed = sandbox.run("delta a b --json").json();
    assert_eq!(followed["match"], "follow");
    assert_eq!(
        column(&followed, "paired_with"),
        json!([{ "name": "f", "file": "x.py", "line": 1, "col": null }])
    );
}

#[test]
fn text_names_both_sides_and_stops_at_top() {
    let lines = squeezed(&Sandbox::with_sides().run("delta a b --unit ms --top 2").text());
    assert!(
        lines[0].starts_with("baseline a · 200 ms") && lines[1].starts_with("current b · 250 ms"),
        "{lines:?}"
    );
    let table = lines.iter().position(|line| line.contains("Δ share")).unwrap();
    assert_eq!(
        lines[table + 1..table + 5],
        [
            "▲ +35.0% +20.0 pp +60 ms 40 ms 100 ms 40.0% parse src/parse.js:12",
            "▲ +5.0% +10 ms 0 ms 10 ms (waiting)",
            "▼ -7.5% -16.0 pp -15 ms 100 ms 85 ms 34.0% draw",
            "… 4 more rows; --top 0 shows all"
        ]
    );
}

#[test]
fn text_fits_the_terminal_and_keeps_the_location() {
    let stack = format!("{} (/srv/{}parse.js:12)", "long".repeat(40), "deep/".repeat(20));
    let sandbox = Sandbox::with(&[("a", &format!("{stack} 5\nb 5")), ("b", &format!("{stack} 50\nb 5"))]);
    for columns in [70, 80, 120] {
        let text = Outcome::of(sandbox.command("delta a b").env("COLUMNS", columns.to_string())).text();
        assert!(text.lines().all(|line| line.chars().count() <= columns), "{text}");
        assert!(text.contains("parse.js:12"), "{text}");
    }
}

#[test]
fn csv_is_complete_and_names_stay_text() {
    let sandbox = Sandbox::with(&[("a", "=cmd|x 30\nsay \"a,b\" 10\n"), ("b", "=cmd|x 10\n@x 30\n1e5 10\n")]);
    let text = sandbox.run("delta a b --csv --top 1").text();
    let mut table = csv::Reader::from_reader(text.as_bytes());
    let headers = table.headers().unwrap().clone();
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    let cells = |name: &str| {
        let at = headers.iter().position(|header| header == name).unwrap();
        rows.iter().map(|row| &row[at]).collect::<Vec<_>>()
    };
    assert_eq!(cells("name"), ["'@x", "'=cmd|x", "say \"a,b\"", "'1e5"]);
    assert_eq!(cells("self_delta"), ["30", "-20", "-10", "10"]);
    assert_eq!(cells("self_share_delta"), ["60", "-55", "-25", "20"]);
    assert_eq!(cells("observed"), ["newly", "both", "no-longer", "newly"]);
}
