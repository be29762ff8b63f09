//! `flameline annotate`.

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, repository, squeezed};

const APP: &str = "def main():\n    parse()\n    draw()\n\ndef parse():\n    split()\n    loads()\n\ndef draw():\n    pass\n";

/// `parse` goes from 200 of 1,000 to 1,200 of 2,000, all of it in a library that line 7 calls.
fn project() -> Sandbox {
    let profile = |root, parse| {
        format!(
            "main ({root}/src/app.py:2);parse ({root}/src/app.py:7);loads (/usr/lib/python3/json.py:3) {parse}\n\
             main ({root}/src/app.py:3);draw ({root}/src/app.py:10) 800\n"
        )
    };
    Sandbox::with(&[
        ("shop/src/app.py", APP),
        ("a", &profile("/ci", 200)),
        ("b", &profile("/ci", 1200)),
        ("elsewhere", &profile("C:\\build", 200)),
    ])
}

fn labels(report: &Value) -> Vec<String> {
    let text = |hint: &Value| format!("{} {}", hint["line"], hint["label"].as_str().unwrap());
    report["annotations"].as_array().unwrap().iter().map(text).collect()
}

#[test]
fn a_function_is_listed_whole_with_the_weight_of_each_line() {
    let source = "def walk(tree):\n    total = weigh(tree)\n    for child in tree:\n        walk(child)\n\ndef weigh(tree):\n    return 1\n";
    let stacks = "walk (app.py:2);weigh (app.py:7) 30\nwalk (app.py:3) 20\n\
                  walk (app.py:4);walk (app.py:4);walk (app.py:3) 50\n";
    let sandbox = Sandbox::with(&[("app.py", source), ("p", stacks)]);
    let report = sandbox.run("annotate p --function walk --json").json();
    let lines = report["functions"][0]["lines"].as_array().unwrap().iter();
    let lines: Vec<_> =
        lines.map(|it| ["line", "self", "inclusive"].map(|key| it[key].as_f64().unwrap())).collect();
    // The recursive call counts once in its stack.
    assert_eq!(lines, [[1.0, 0.0, 0.0], [2.0, 0.0, 30.0], [3.0, 70.0, 70.0], [4.0, 0.0, 50.0]]);
    let text = sandbox.run("annotate p --function walk").text();
    assert!(text.contains("for child in tree:") && !text.contains("def weigh"), "{text}");
    sandbox.run("annotate p --function wakl").assert_refused("did you mean `walk`?");
}

#[test]
fn text_has_each_line_with_its_hint() {
    let text = project().run("annotate a b --root shop --unit ms").text().replace('\\', "/");
    assert_eq!(
        squeezed(&text)[2..],
        [
            "",
            "shop/src/app.py",
            "1 def main(): ~ 0.0 pp · 100.0% · via parse",
            "5 def parse(): ▲ 6× slower · +1 s · +40.0 pp",
            "7 loads() ▪ 60.0% · 1.2 s",
            "9 def draw(): ~ -40.0 pp · 40.0%",
        ]
    );
}

#[test]
fn json_is_complete_and_starts_with_the_culprit() {
    let report = project().run("annotate a b --root shop --unit ms --json --top 1").json();
    let hints = report["annotations"].as_array().unwrap();
    let expected = json!({
        "path": "src/app.py", "line": 5, "kind": "function", "name": "parse", "tone": "more",
        "label": "▲ 6× slower · +1 s · +40.0 pp", "baseline": 200, "current": 1200, "verdict": "unknown",
    });
    assert_eq!(hints[0], expected);
    assert_eq!(json!([hints[1]["line"], hints[1]["kind"], hints[1]["current"]]), json!([7, "line", 1200]));
    assert_eq!(hints.len(), 5);
}

#[test]
fn top_keeps_the_culprit() {
    let lines = squeezed(&project().run("annotate a b --root shop --unit ms --top 1").text());
    assert_eq!(
        lines[4..],
        ["5 def parse(): ▲ 6× slower · +1 s · +40.0 pp", "", "… 3 more rows; --top 0 shows all"]
    );
}

#[test]
fn one_profile_gives_shares() {
    let report = project().run("annotate a --root shop --unit ms --json").json();
    assert_eq!(labels(&report)[..2], ["9 80.0% · 800 ms", "10 ▪ 80.0% · 800 ms"]);
}

#[test]
fn another_checkout_is_moved_until_follow_pairs_it() {
    let label = |matching| {
        let line = format!("annotate elsewhere b --root shop --unit ms --json --match {matching}");
        labels(&project().run(&line).json()).into_iter().find(|label| label.starts_with("5 ")).unwrap()
    };
    assert_eq!(label("exact"), "5 moved · 60.0% · 1.2 s");
    assert_eq!(label("follow"), "5 ▲ 6× slower · +1 s · +40.0 pp");
}

#[test]
fn a_snapshot_a_difference_or_the_settings_stand_for_both_sides() {
    let sandbox = project();
    sandbox.run("snapshot a b --unit ms -o saved.flameline").text();
    sandbox.write("difference", "parse (src/app.py:7) 200 1200\ndraw (src/app.py:10) 800 800\n");
    sandbox.write("shop/flameline.toml", "baseline = '../a'\ncurrent = '../b'\nunit = 'ms'\n");
    for sides in ["saved.flameline", "difference", ""] {
        let report = sandbox.run(&format!("annotate {sides} --root shop --json")).json();
        assert_eq!(labels(&report)[0], "5 ▲ 6× slower · +1 s · +40.0 pp", "{sides}");
    }
}

#[test]
fn two_candidates_get_a_warning_until_the_path_map_chooses() {
    let sandbox = project();
    sandbox.write("copy/src/app.py", APP);
    let unsure = sandbox.run("annotate a --json");
    assert!(unsure.stderr.contains("[ambiguous-sources]"), "{unsure:?}");
    assert_eq!(unsure.json(), json!({ "annotations": [] }));
    sandbox.write("flameline.toml", "[path-map]\n'/ci' = 'copy'\n");
    assert_eq!(sandbox.run("annotate a --json").json()["annotations"][0]["path"], "copy/src/app.py");
}

#[test]
fn without_sources_it_says_what_to_do() {
    let outcome = Sandbox::with_sides().run("annotate a b");
    assert!(outcome.stderr.contains("name the checkout with --root"), "{outcome:?}");
    assert!(outcome.text().ends_with("No hints.\n"));
    project().run("annotate a --root nowhere").assert_refused("nowhere: no such folder");
}

#[test]
fn source_text_is_cut_around_the_name_and_stays_text() {
    let source = format!("{}function slow() {{ '\u{1b}[2J' }}{}", "var é;".repeat(500), ";".repeat(500));
    let sandbox = Sandbox::with(&[("a.js", &source), ("p", "slow 5")]);
    let text = Outcome::of(sandbox.command("annotate p").env("COLUMNS", "60")).text();
    let line = text.lines().last().unwrap();
    assert!(line.starts_with(r"  1  …slow() { '\u{1b}[2J' };") && line.chars().count() <= 60, "{line}");
}

#[test]
fn the_demos_regression_is_highlighted_on_its_definition() {
    let mut command = Sandbox::with(&[]).command("annotate --match follow --json --root after");
    command.current_dir(repository("fixtures/recorded/node"));
    command.args(["profiles/before.noinline.cpuprofile", "profiles/after.noinline.cpuprofile"]);
    let report = Outcome::of(&mut command).json();
    let hints = report["annotations"].as_array().unwrap();
    let hint = hints.iter().find(|hint| hint["name"] == "bestDiscount").unwrap();
    assert_eq!(json!([hint["path"], hint["line"], hint["tone"]]), json!(["src/pricing.js", 31, "more"]));
}

#[test]
fn sources_are_read_as_editors_save_them() {
    let text = "# größe\ndef größe():\n    pass\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let savings: [Vec<u8>; 3] = [format!("\u{feff}{text}").into(), text.replace('\n', "\r\n").into(), utf16];
    for bytes in savings {
        let sandbox = Sandbox::with(&[("p", "größe (C:\\Ci\\模块\\Maß.py:3) 5")]);
        sandbox.write("模块/maß.py", bytes);
        let lines = squeezed(&sandbox.run("annotate p --unit ms").text());
        assert_eq!(lines[3..], ["2 def größe(): 100.0% · 5 ms", "3 pass ▪ 100.0% · 5 ms"]);
    }
}
