//! Each test runner, for real: only like is compared with like.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use super::Project;
use super::ecosystems::java;
use crate::support::tool;

/// How a language writes a suite. A test's body is one call of `work`, which logs its name, sleeps, and fails if that
/// name is "broken".
struct Suite {
    /// It has `PAUSE`, the milliseconds that `work` sleeps for the test "slower".
    library: (&'static str, &'static str),
    /// The file of the tests, and a new one.
    files: [&'static str; 2],
    /// With `FILE`, it opens a class of the file's name.
    heading: &'static str,
    /// With `NAME`, and `WORD` for the argument of `work`.
    test: &'static str,
    others: &'static [(&'static str, &'static str)],
}

impl Suite {
    fn project(&self) -> Project {
        self.with(&[])
    }

    fn with(&self, more: &[(&str, &str)]) -> Project {
        let file = |at: usize, tests: &[(&str, &str)]| {
            let tests =
                tests.iter().map(|(name, word)| self.test.replace("NAME", name).replace("WORD", word));
            let class = Path::new(self.files[at]).file_stem().unwrap().to_str().unwrap();
            let end = if self.heading.contains("FILE") { "}\n" } else { "" };
            self.heading.replace("FILE", class) + &tests.collect::<String>() + end
        };
        let library = |pause: &str| self.library.1.replace("PAUSE", pause);
        let [broken, slower] = [("broken", "broken"), ("slower", "slower")];
        let old = file(0, &[broken, ("edited", "light"), ("removed", "removed"), slower]);
        let project = Project::commit(
            &[&[(self.library.0, &*library("100")), (self.files[0], &old)], self.others, more].concat(),
        );
        project.write(self.library.0, &library("600"));
        project.write(self.files[0], &file(0, &[("added", "added"), broken, ("edited", "heavy"), slower]));
        project.write(self.files[1], &file(1, &[("apart", "apart")]));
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

    pub(super) fn borrow(&self, packages: &Path) {
        self.write(".git/info/exclude", "node_modules\n");
        symlink(packages, self.sandbox.path("repo/node_modules")).unwrap();
    }
}

#[track_caller]
pub(super) fn case<'a>(report: &'a Value, name: &str) -> &'a Value {
    let is_meant = |case: &&Value| case["name"].as_str().unwrap().split(" (").next().unwrap().ends_with(name);
    report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .find(is_meant)
        .unwrap_or_else(|| panic!("no {name} in {report:#}"))
}

pub(super) fn own_packages() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../node_modules").canonicalize().unwrap()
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

const NODE_TEST: Suite = Suite {
    heading: "const { describe, it } = require('node:test');\nconst { work } = require('./shop.cjs');\n",
    ..JAVASCRIPT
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
    NODE_TEST.project().compares_like_with_like("node --test");
}

#[test]
#[ignore = "needs jest"]
fn jest() {
    JAVASCRIPT.project().compares_like_with_like(&tool("jest").unwrap().display().to_string());
}

/// Jest needs this option for ES modules.
fn with_own_node_options() -> Project {
    let script = format!("NODE_OPTIONS=--experimental-vm-modules {}", tool("jest").unwrap().display());
    let package = json!({ "private": true, "scripts": { "test": script } }).to_string();
    JAVASCRIPT.with(&[("package.json", &package)])
}

#[test]
#[ignore = "needs jest, npm"]
fn an_npm_script_that_sets_node_options() {
    with_own_node_options().compares_like_with_like("npm test");
}

#[test]
#[ignore = "needs jest, yarn"]
fn a_yarn_script_that_sets_node_options() {
    with_own_node_options().compares_like_with_like("yarn test");
}

#[test]
#[ignore = "needs node"]
fn a_shell_script_that_sets_node_options_and_another_path() {
    let script = "node=$(command -v node)\nPATH=/nowhere NODE_OPTIONS=--no-warnings \"$node\" --test\n";
    NODE_TEST.with(&[("check.sh", script)]).compares_like_with_like("sh check.sh");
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

const RUST: Suite = Suite {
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

#[test]
#[ignore = "needs cargo"]
fn cargo_test() {
    let project = RUST.project();
    project.compares_like_with_like("cargo test -q");
    // This time Cargo finds the working tree's programs fresh.
    project.compares_like_with_like("cargo test -q");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest() {
    RUST.project().compares_like_with_like("cargo nextest run -p shop -E 'all()'");
}

const JUNIT_4: Suite = Suite {
    library: (
        "src/main/java/shop/Shop.java",
        "package shop;\npublic class Shop { static void work(String word) throws Exception {\n  \
         try (var log = new java.io.FileWriter(System.getenv(\"LOG\"), true)) { log.write(word + \"\\n\"); }\n  \
         if (word.equals(\"broken\")) throw new Exception();\n  if (word.equals(\"slower\")) Thread.sleep(PAUSE);\n} }\n",
    ),
    files: ["src/test/java/shop/ATest.java", "src/test/java/shop/BTest.java"],
    heading: "package shop;\nimport org.junit.Test;\npublic class FILE {\n",
    test: "  @Test\n  public void NAME() throws Exception { Shop.work(\"WORD\"); }\n",
    others: &[(".gitignore", "target\nbuild\n.gradle\n")],
};

#[test]
#[ignore = "needs mvn, Debian's Maven plugins"]
fn junit_4_under_maven() {
    JUNIT_4.with(&[("pom.xml", &java::pom())]).compares_like_with_like(&java::maven_test());
}

#[test]
#[ignore = "needs gradle, Debian's JUnit 5"]
fn junit_5_under_gradle() {
    let script = "apply plugin: 'java'\ntest { useJUnitPlatform() }\ndependencies { testImplementation fileTree('/usr/share/java') {
        include 'junit-jupiter-api.jar', 'junit-jupiter-engine.jar', 'junit-platform-commons.jar', 'junit-platform-engine.jar',
            'junit-platform-launcher.jar', 'opentest4j.jar', 'apiguardian-api.jar' } }";
    let suite =
        Suite { heading: "package shop;\nimport org.junit.jupiter.api.Test;\nclass FILE {\n", ..JUNIT_4 };
    suite.with(&[("build.gradle", script)]).compares_like_with_like(java::GRADLE_TEST);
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
