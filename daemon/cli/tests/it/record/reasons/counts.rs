//! Calls and executed lines.

use serde_json::{Value, json};

use super::{Project, edited};
use crate::json_reference;
use crate::record::cases::own_packages;
use crate::support::tool;

fn exactly(baseline: u64, current: u64) -> Value {
    json!({ "baseline": baseline, "current": current, "approximate": false })
}

impl Project {
    /// In each of these programs, an edit has the untouched `lookup` called 200 times instead of 20. A line of the same
    /// function changes in a branch that is never taken, and so does the function `unused`.
    #[track_caller]
    fn counts_exactly(&self, file: &str, arguments: &str) -> Value {
        let blame = self.explain(arguments);
        let report = self.run("flameline delta --json").json();
        json_reference::check(&blame, "blame");
        json_reference::check(&report, "delta");
        let culprit = &report["culprits"][0];
        assert!(culprit["name"].as_str().is_some_and(|name| name.contains("lookup")), "{blame:#}");
        assert_eq!(culprit["calls"], exactly(20, 200), "{blame:#}");
        let headline = report["headline"].as_str().unwrap();
        assert!(headline.contains("lookup` is called 200 times instead of 20"), "{headline}");
        assert_eq!(self.hunk(&blame, file, "200")["reached"], true, "{blame:#}");
        assert_eq!(self.hunk(&blame, file, "+ 2")["executions"], exactly(20, 200), "{blame:#}");
        for text in ["-222", "444"] {
            let hunk = self.hunk(&blame, file, text);
            assert_eq!((&hunk["reached"], &hunk["executions"]), (&json!(false), &exactly(0, 0)), "{blame:#}");
        }
        blame
    }
}

const JAVASCRIPT: &str = "function lookup(key) {
  for (let i = 0; i < 1e6; i++) key = (Math.imul(key, 31) + i) % 65521;
  return key;
}
EXPORT function total(key) {
  const rounds = «20|200»;
  let sum = 0;
  if (key < 0) {
    return «-111|-222»;
  }
  for (let i = 0; i < rounds; i++) {
    sum += lookup(key) + «1|2»;
  }
  return sum;
}
EXPORT function unused(«three|four» = «333|444») {
  return 0;
}
";

fn common_js() -> String {
    JAVASCRIPT.replace("EXPORT ", "") + "module.exports = { total };\n"
}

#[test]
#[ignore = "needs node"]
fn node_in_every_interface() {
    let project = edited(&[
        ("shop.mjs", &JAVASCRIPT.replace("EXPORT", "export")),
        ("main.mjs", "import { total } from './shop.mjs';\ntotal(1);\n"),
        ("other.mjs", "console.log(«1|2»);\n"),
        ("rates.json", "«1|2»\n"),
    ]);
    let blame = project.counts_exactly("shop.mjs", "-- node main.mjs");
    assert_eq!(project.hunk(&blame, "other.mjs", "log")["reached"], false);
    assert_eq!(project.hunk(&blame, "rates.json", "2")["reached"], Value::Null);

    let reach = "The command ran 2 of your 5 edits of code, but not other.mjs:1, shop.mjs:9, shop.mjs:16.";
    for command in
        ["blame", "delta", "check; true", "blame --format markdown", "check --format markdown; true"]
    {
        let text = project.run(&format!("flameline {command}")).text();
        assert!(text.replace('`', "").contains(reach), "{command}: {text}");
    }
    assert!(project.run("flameline blame").text().contains("\n  lookup: 20 → 200 calls\n"));
    let hints = project.run("flameline annotate --json").text();
    assert!(hints.contains("▲ 20 → 200 calls · ") && !hints.contains("× slower"), "{hints}");

    project.run("flameline snapshot -o ../saved.json").text();
    assert_eq!(project.run("flameline blame --json ../saved.json").json()["hunks"], blame["hunks"]);
}

#[test]
#[ignore = "needs node"]
fn nodes_own_coverage_report_stays_whole() {
    let test = "require('node:test')('total', () => require('./shop.js').total(1));\n";
    let project = edited(&[("shop.js", &common_js()), ("shop.test.js", test), (".gitignore", "coverage\n")]);
    let script = "rm -rf coverage; NODE_V8_COVERAGE=coverage node --test; node sum.js >> ../sums-$$.txt\n";
    let sum = "const fs = require('fs');
        const scripts = fs.readdirSync('coverage').flatMap((it) => JSON.parse(fs.readFileSync('coverage/' + it)).result);
        const calls = scripts.flatMap((it) => it.url.endsWith('shop.js') ? it.functions : []).filter((it) => it.functionName == 'lookup');
        console.log(calls.reduce((sum, it) => sum + it.ranges[0].count, 0));\n";
    project.write("check.sh", script);
    project.write("sum.js", sum);
    project.run("git add check.sh sum.js && git commit -qm check").text();
    project.counts_exactly("shop.js", "-- sh check.sh");
    assert_eq!(project.run("cat ../sums-*.txt | sort -u").text(), "200\n");
}

#[test]
#[ignore = "needs jest"]
fn jest_with_either_kind_of_coverage() {
    let test = "test('total', () => { require('./shop.js').total(1); });\n";
    for provider in ["v8", "babel"] {
        let files = [
            ("shop.js", &*common_js().replace("1e6", "5e4")),
            ("shop.test.js", test),
            ("package.json", "{}"),
            (".gitignore", "coverage\n"),
        ];
        // The threshold fails the run if Jest's own counts are lost.
        let threshold = r#"--coverageThreshold='{"global":{"functions":60}}'"#;
        let jest = tool("jest").unwrap();
        edited(&files).counts_exactly(
            "shop.js",
            &format!("-- {} --coverage --coverageProvider={provider} {threshold}", jest.display()),
        );
    }
}

#[test]
#[ignore = "needs node"]
fn typescript_under_vitest() {
    let shop = format!(
        "interface Rate {{\n  value: «number|bigint»;\n}}\n\n{}",
        JAVASCRIPT.replace("EXPORT", "export").replace("(key) {", "(key: number) {")
    );
    let test = "import { it } from 'vitest';\nimport { total } from './shop';\nit('total', () => { total(1); }, 60000);\n";
    let project = edited(&[("shop.ts", &shop), ("shop.test.ts", test)]);
    project.borrow(&own_packages());
    let blame = project.counts_exactly("shop.ts", "-- node_modules/.bin/vitest run --no-cache");
    assert_eq!(project.hunk(&blame, "shop.ts", "bigint")["reached"], Value::Null);
}

const PYTHON: &str = r#""""A shop."""
from __future__ import annotations


def lookup(key):
    """Spins."""
    return max((key * 31 + i) % 65521 for i in range(60_000))


def total(key):
    rounds = «20|200»
    result = 0
    if key < 0:
        return «-111|-222»
    for _ in range(rounds):
        result += lookup(key) + «1|2»
    return result


def unused(number=«333|444»):
    return number
"#;

#[test]
#[ignore = "needs py-spy"]
fn a_python_script_that_sets_a_trace_function_of_its_own() {
    let main = "
import os, sys
assert (__name__, __spec__, __doc__, lookup.__doc__) == ('__main__', None, 'A shop.', 'Spins.')
assert sys.path[0] == os.getcwd() and os.path.samefile(__file__, sys.argv[0])
sys.settrace(None)
sys.setprofile(None)
total(1)
os._exit(0)
";
    edited(&[("shop.py", &format!("{PYTHON}{main}"))]).counts_exactly("shop.py", "-- python3 shop.py");
}

#[test]
#[ignore = "needs py-spy"]
fn pythons_forked_children_add_their_counts() {
    let main = "import multiprocessing, shop\nchild = multiprocessing.get_context('fork').Process(target=shop.total, args=(1,))\nchild.start()\nchild.join()\n";
    edited(&[("shop.py", PYTHON), ("main.py", main)]).counts_exactly("shop.py", "-- python3 -m main");
}

#[test]
#[ignore = "needs pytest, py-spy"]
fn under_pytest_a_test_that_was_left_out_is_no_edit_that_never_ran() {
    let tests = "import shop\n\n\ndef test_total():\n    assert shop.total(1)\n«|\n\ndef test_new():\n    assert shop.total(-1)\n»";
    let project = edited(&[("shop.py", PYTHON), ("test_shop.py", tests)]);
    let blame = project.counts_exactly("shop.py", "-- pytest -q");
    assert_eq!(project.hunk(&blame, "test_shop.py", "test_new")["reached"], Value::Null);
    assert!(
        project.run("flameline blame").text().contains("The compared cases ran 2 of your 4 edits of code")
    );
}

#[test]
#[ignore = "needs py-spy"]
fn code_that_may_have_run_unseen_is_not_said_to_have_never_run() {
    let main = "import subprocess, sys, shop\nsubprocess.run([sys.executable, '-c', 'import shop; shop.unused()'], env={}, check=True)\n";
    let project = edited(&[("shop.py", PYTHON), ("main.py", main), (".gitignore", "__pycache__\n")]);
    let blame = project.explain("-- python3 main.py");
    assert_eq!(project.hunk(&blame, "shop.py", "444")["reached"], Value::Null, "{blame:#}");
}

const GO: &str = "package main

const limit = «5|6»

func lookup(key int) int {
	for i := 0; i < 2500000; i++ {
		key = (key*31 + i) % 65521
	}
	return key
}

func total(key int) int {
	rounds := «20|200»
	sum := 0
	if key < 0 {
		return «-111|-222»
	}
	for i := 0; i < rounds; i++ {
		sum += lookup(key) + «1|2»
	}
	return sum
}

func unused() int {
	return «333|444»
}

func main() {
	println(total(1))
}
";

fn go_project() -> Project {
    edited(&[
        ("go.mod", "module shop\n\ngo 1.21\n"),
        ("shop.go", GO),
        (
            "shop_test.go",
            "package main\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) { t.Log(total(1)) }\n",
        ),
        ("refunds/refunds.go", "package refunds\n\nfunc Refund() int {\n\treturn «7|8»\n}\n"),
    ])
}

#[test]
#[ignore = "needs go"]
fn go_test_with_its_own_coverage() {
    let project = go_project();
    let blame = project.counts_exactly("shop.go", "-- go test -covermode=set .");
    assert_eq!(project.hunk(&blame, "shop.go", "limit")["reached"], Value::Null);
    assert_eq!(project.hunk(&blame, "refunds/refunds.go", "8")["reached"], false);
}

#[test]
#[ignore = "needs go, perf events"]
fn go_run() {
    go_project().counts_exactly("shop.go", "-- go run shop.go");
}

const RUST: &str = "const LIMIT: u64 = «5|6»;

fn lookup(mut key: i64) -> i64 {
    let mut i = 0;
    while i < 500_000 {
        key = (key * 31 + i) % 65521;
        i += 1;
    }
    key
}

pub fn total(key: i64) -> i64 {
    let rounds = «20|200»;
    let mut sum = LIMIT as i64;
    if key < 0 {
        return «-111|-222»;
    }
    for _ in 0..rounds {
        sum += lookup(key) + «1|2»;
    }
    sum
}

pub fn unused() -> i64 {
    «333|444»
}
";

/// Both the test's program and the one that it starts hold the library.
#[test]
#[ignore = "needs cargo, perf events"]
fn rust_in_a_program_that_a_test_starts() {
    let test = "#[test]\nfn runs() {\n    assert!(std::process::Command::new(env!(\"CARGO_BIN_EXE_shop\")).status().unwrap().success());\n    \
                std::hint::black_box(shop::unused as fn() -> i64);\n}\n";
    let project = edited(&[
        ("Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
        (".gitignore", "target\nCargo.lock\n"),
        ("src/lib.rs", RUST),
        ("src/main.rs", "fn main() {\n    shop::total(1);\n}\n"),
        ("tests/run.rs", test),
    ]);
    let blame = project.counts_exactly("src/lib.rs", "-- cargo test");
    assert_eq!(project.hunk(&blame, "src/lib.rs", "LIMIT")["reached"], Value::Null);
    assert_eq!(project.run("git status --short").text(), " M src/lib.rs\n");
}

#[test]
#[ignore = "needs node"]
fn a_command_that_runs_no_edit_does_not_say_no_change() {
    let project =
        edited(&[("main.js", "function unused() {\n  return «1|2»;\n}\n"), ("README.md", "«a|b»\n")]);
    project.run("flameline record --against HEAD --runs 1 --precision 40 -- node main.js").text();
    let headline = project.run("flameline blame --json").json()["headline"].to_string();
    assert!(headline.starts_with("\"The command never ran your edit, so its cost is unknown."), "{headline}");
}

#[test]
#[ignore = "needs node"]
fn a_count_that_differs_between_runs_is_approximate() {
    let main = format!(
        "{}for (let n = «100|1000» + process.pid % 50; n > 0; n--) lookup(1);\n",
        common_js().replace("1e6", "2e5").replace("«20|200»", "1")
    );
    let project = edited(&[("main.js", &main)]);
    project.explain("-- node main.js");
    let report = project.run("flameline delta --json").json();
    // One run in fifty has the same count as another, and both sides would have to.
    assert_eq!(report["culprits"][0]["calls"]["approximate"], true, "{report:#}");
    assert!(
        report["headline"].as_str().unwrap().contains("`lookup` is called about 1,0"),
        "{}",
        report["headline"]
    );
}

#[test]
#[ignore = "needs node, perl"]
fn what_cannot_be_counted_is_null_and_one_line_says_why() {
    let project = edited(&[("main.js", "console.log(«1|2»);\n"), ("main.pl", "print «1|2»;\n")]);
    for (arguments, cause) in [
        ("--budget 1ms -- node main.js", "too much of the budget"),
        ("--precision 40 -- perl main.pl", "no instrument"),
    ] {
        project.run(&format!("flameline record --against HEAD {arguments}")).text();
        let blame = project.run("flameline blame --json").json();
        assert!(
            matches!(&blame["uncounted"].as_array().unwrap()[..], [only] if only.as_str().unwrap().contains(cause)),
            "{blame:#}"
        );
        assert!(["reached", "executions", "allocated"].iter().all(|key| blame["hunks"][0][key].is_null()));
        let refusal = project.run("flameline blame --weight allocated");
        assert!(refusal.code == Some(2) && refusal.stderr.contains(cause), "{refusal:?}");
    }
}
