//! Each test runner and benchmark harness, for real: only like is compared with like.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use super::Project;
use crate::support::tool;

/// How a language writes a suite. A test's body is one call of `work`, which logs its name, sleeps, and fails if that
/// name is "broken".
struct Suite {
    /// It has `PAUSE`, the milliseconds that `work` sleeps for the test "slower".
    library: (&'static str, &'static str),
    /// The file of the tests, and a new one.
    files: [&'static str; 2],
    heading: &'static str,
    /// With `NAME`, and `WORD` for the argument of `work`.
    test: &'static str,
    others: &'static [(&'static str, &'static str)],
}

impl Suite {
    fn project(&self) -> Project {
        let file = |tests: &[(&str, &str)]| {
            let tests =
                tests.iter().map(|(name, word)| self.test.replace("NAME", name).replace("WORD", word));
            self.heading.to_owned() + &tests.collect::<String>()
        };
        let library = |pause: &str| self.library.1.replace("PAUSE", pause);
        let [broken, slower] = [("broken", "broken"), ("slower", "slower")];
        let old = file(&[broken, ("edited", "light"), ("removed", "removed"), slower]);
        let project = Project::commit(
            &[&[(self.library.0, &*library("100")), (self.files[0], &old)], self.others].concat(),
        );
        project.write(self.library.0, &library("600"));
        project.write(self.files[0], &file(&[("added", "added"), broken, ("edited", "heavy"), slower]));
        project.write(self.files[1], &file(&[("apart", "apart")]));
        project
    }
}

impl Project {
    fn timed(&self, command: &str) -> Value {
        let line =
            "LOG=$PWD/../log flameline record --against HEAD --profiler none --budget 1ms --in-turns --json";
        self.run(&format!("{line} -- {command}")).json()
    }

    #[track_caller]
    fn compares_like_with_like(&self, command: &str) {
        let report = self.timed(command);
        let statuses = ["added", "apart", "broken", "edited", "removed", "slower"]
            .map(|name| case(&report, name)["status"].clone());
        assert_eq!(
            json!(statuses),
            json!(["added", "added", "failed", "edited", "removed", "both"]),
            "{report:#}"
        );
        // It sleeps for 100 and 600 ms.
        let times = ["baseline", "current"].map(|side| case(&report, "slower")[side].as_f64().unwrap());
        assert!((90.0..300.0).contains(&times[0]) && (500.0..1100.0).contains(&times[1]), "{times:?}");
        // Three timed pairs follow the tries, and run nothing else.
        let log = self.run("tail -n 6 ../log").text();
        assert_eq!(log, "slower\n".repeat(6));
    }

    /// Its benchmark "slower" has four times the work, and "same" has not.
    #[track_caller]
    fn compares_by_the_round(&self, command: &str) {
        let line =
            format!("flameline record --against HEAD --profiler none --precision 30 --json -- {command}");
        let report = self.run(&line).json();
        let percent = |name: &str| case(&report, name)["cost"]["percent"].as_f64().unwrap();
        assert!((180.0..480.0).contains(&percent("slower")) && percent("same").abs() < 45.0, "{report:#}");
        // The whole is their geometric mean.
        let mean = ((1.0 + percent("slower") / 100.0) * (1.0 + percent("same") / 100.0)).sqrt();
        assert!(
            ((1.0 + report["cost"]["percent"].as_f64().unwrap() / 100.0) / mean - 1.0).abs() < 0.15,
            "{report:#}"
        );
        assert_eq!(
            (&case(&report, "slower")["kind"], self.run("flameline check").code),
            (&json!("benchmark"), Some(1))
        );
    }

    fn borrow(&self, packages: &Path) {
        self.write(".git/info/exclude", "node_modules\n");
        symlink(packages, self.sandbox.path("repo/node_modules")).unwrap();
    }
}

#[track_caller]
fn case<'a>(report: &'a Value, name: &str) -> &'a Value {
    let is_meant = |case: &&Value| case["name"].as_str().unwrap().ends_with(name);
    report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .find(is_meant)
        .unwrap_or_else(|| panic!("no {name} in {report:#}"))
}

fn own_packages() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../node_modules").canonicalize().unwrap()
}

/// `library` is committed with 1 for `FACTOR`, and then has 4.
fn slowed((name, library): (&str, &str), others: &[(&str, &str)]) -> Project {
    let project = Project::commit(&[&[(name, &*library.replace("FACTOR", "1"))], others].concat());
    project.write(name, &library.replace("FACTOR", "4"));
    project
}

const PYTHON: Suite = Suite {
    library: (
        "shop.py",
        "import os, time\ndef work(word):\n    with open(os.environ['LOG'], 'a') as log: log.write(word + '\\n')\n    \
         assert word != 'broken'\n    time.sleep(PAUSE / 1e3 * (word == 'slower'))\n",
    ),
    files: ["test_a.py", "test_b.py"],
    heading: "from shop import work\n",
    test: "def test_NAME():\n    work('WORD')\n",
    others: &[],
};

const JAVASCRIPT: Suite = Suite {
    library: (
        "shop.cjs",
        "exports.work = async (word) => {\n  require('fs').appendFileSync(process.env.LOG, word + '\\n');\n  \
         if (word === 'broken') throw new Error(word);\n  \
         if (word === 'slower') await new Promise((done) => setTimeout(done, PAUSE));\n};\n",
    ),
    files: ["a.test.js", "b.test.js"],
    heading: "const { work } = require('./shop.cjs');\n",
    test: "describe('shop', () => {\n  it('NAME', async () => {\n    await work('WORD');\n  });\n});\n",
    others: &[("package.json", "{}")],
};

#[test]
#[ignore = "needs pytest"]
fn pytest() {
    PYTHON.project().compares_like_with_like("pytest");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_with_workers_and_pytest_that_stops_at_a_failure() {
    PYTHON.project().compares_like_with_like("pytest -n 2");
    PYTHON.project().compares_like_with_like("pytest -x");
}

#[test]
#[ignore = "needs node"]
fn nodes_own_runner() {
    let heading = "const { describe, it } = require('node:test');\nconst { work } = require('./shop.cjs');\n";
    Suite { heading, ..JAVASCRIPT }.project().compares_like_with_like("node --test");
}

#[test]
#[ignore = "needs jest"]
fn jest() {
    JAVASCRIPT.project().compares_like_with_like(&tool("jest").unwrap().display().to_string());
}

#[test]
#[ignore = "needs node"]
fn vitest() {
    let heading = "import { describe, it } from 'vitest';\nimport { work } from './shop.cjs';\n";
    let project = Suite { heading, ..JAVASCRIPT }.project();
    project.borrow(&own_packages());
    project.compares_like_with_like("node_modules/.bin/vitest run --no-cache");
}

#[test]
#[ignore = "needs go"]
fn go_test() {
    let suite = Suite {
        library: (
            "shop.go",
            "package shop\nimport (\"os\"; \"time\")\nfunc work(word string) bool {\n\t\
             log, _ := os.OpenFile(os.Getenv(\"LOG\"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)\n\t\
             log.WriteString(word + \"\\n\")\n\tif word == \"slower\" { time.Sleep(PAUSE * time.Millisecond) }\n\t\
             return word != \"broken\"\n}\n",
        ),
        files: ["a_test.go", "b_test.go"],
        heading: "package shop\nimport \"testing\"\n",
        test: "func Test_NAME(t *testing.T) {\n\tif !work(\"WORD\") { t.Fail() }\n}\n",
        others: &[("go.mod", "module shop\ngo 1.21\n")],
    };
    suite.project().compares_like_with_like("go test");
}

#[test]
#[ignore = "needs cargo"]
fn cargo_test() {
    let suite = Suite {
        library: (
            "src/lib.rs",
            "pub fn work(word: &str) {\n    \
             let mut log = std::fs::File::options().append(true).create(true).open(std::env::var(\"LOG\").unwrap()).unwrap();\n    \
             std::io::Write::write_all(&mut log, format!(\"{word}\\n\").as_bytes()).unwrap();\n    \
             assert_ne!(word, \"broken\");\n    \
             if word == \"slower\" { std::thread::sleep(std::time::Duration::from_millis(PAUSE)) }\n}\n",
        ),
        files: ["tests/a.rs", "tests/b.rs"],
        heading: "",
        test: "#[test]\nfn NAME() {\n    shop::work(\"WORD\");\n}\n",
        others: &[
            ("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n"),
            (".gitignore", "target\nCargo.lock\n"),
        ],
    };
    suite.project().compares_like_with_like("cargo test -q");
}

#[test]
#[ignore = "needs pytest"]
fn a_suite_with_nothing_in_common_does_not_pass() {
    let project = Project::commit(&[("test_a.py", "def test_a():\n    assert 1\n")]);
    project.write("test_a.py", "def test_a():\n    assert 2\n");
    assert_eq!(case(&project.timed("pytest"), "test_a")["status"], "edited");
    let checked = project.run("flameline check --max-increase 1000");
    assert!(checked.code == Some(2) && checked.stderr.contains("nothing is compared"), "{checked:?}");
}

#[test]
#[ignore = "needs pytest"]
fn a_full_garbage_collection_is_not_the_time_of_the_test_that_it_falls_into() {
    let tests = "import gc\nheap = [[at] for at in range(2_000_000)]\ndef test_a():\n    for _ in range(5): gc.collect()\n";
    let report = Project::commit(&[("test_a.py", tests)]).timed("pytest");
    // Each collection visits two million lists, which takes tens of milliseconds.
    assert!(case(&report, "test_a")["current"].as_f64().unwrap() < 20.0, "{report:#}");
}

#[test]
#[ignore = "needs pytest"]
fn a_name_may_hold_a_path_or_be_new_in_every_run() {
    let tests = "import os, pytest\n@pytest.mark.parametrize('it', [__file__, os.urandom(8).hex()])\ndef test_a(it): pass\n";
    let report = Project::commit(&[("test_a.py", tests)]).timed("pytest");
    assert_eq!(case(&report, "test_a[./test_a.py]")["status"], "both");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_benchmark() {
    let library = "def slower(): return sum(range(FACTOR * 9000))\ndef same(): return sum(range(9000))\n";
    let tests = "import shop\ndef test_slower(benchmark): benchmark(shop.slower)\ndef test_same(benchmark): benchmark(shop.same)\n";
    slowed(("shop.py", library), &[("test_a.py", tests)])
        .compares_by_the_round("pytest --benchmark-max-time=0.1");
}

#[test]
#[ignore = "needs node"]
fn tinybench() {
    let library = "const spin = (n) => { let h = 1; while (n--) h = Math.imul(h, 31) ^ n; return h; };\n\
                   export const slower = async () => spin(await FACTOR * 2e5);\nexport const same = () => spin(2e5);\n";
    let main = "import { Bench } from 'tinybench';\nimport { slower, same } from './shop.mjs';\n\
                await new Bench({ time: 100 }).add('slower', slower).add('same', same).run();\n";
    let project = slowed(("shop.mjs", library), &[("bench.mjs", main)]);
    project.borrow(&own_packages());
    project.compares_by_the_round("node bench.mjs");
}

#[test]
#[ignore = "needs cargo"]
fn divan() {
    let library = "fn spin(n: u32) -> u32 { (0..n).fold(1, |h, i| std::hint::black_box(h * 31) ^ i) }\n\
                   pub fn slower() -> u32 { spin(FACTOR * 9000) }\npub fn same() -> u32 { spin(9000) }\n";
    let manifest = "[package]\nname = 'shop'\nedition = '2021'\n[lib]\nbench = false\n[dev-dependencies]\ndivan = '0.1'\n\
                    [[bench]]\nname = 'all'\nharness = false\n";
    let main = "fn main() { divan::main() }\n#[divan::bench]\nfn slower() -> u32 { shop::slower() }\n\
                #[divan::bench(max_time = 0.2)]\nfn same() -> u32 { shop::same() }\n";
    let others = [("Cargo.toml", manifest), ("benches/all.rs", main), (".gitignore", "target\nCargo.lock\n")];
    slowed(("src/lib.rs", library), &others).compares_by_the_round("cargo bench");
}
