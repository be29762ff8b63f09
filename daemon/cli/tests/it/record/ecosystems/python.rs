use super::{Project, slowed};

const WORK: &str = "\
def parse() -> None:
    for _ in range(STEPS * 10_000):
        pass

def draw() -> None:
    for _ in range(100_000):
        pass

def work() -> None:
    for _ in range(200):
        parse()
        draw()
";

const PYPROJECT: &str = "\
[build-system]
requires = ['setuptools']
build-backend = 'setuptools.build_meta'
[project]
name = 'shop'
version = '1'
[tool.setuptools]
packages = ['shop']
package-dir = { shop = 'code' }
";

/// A package that only its installation can find, in an environment that borrows the tools of pytest's.
fn installed(how: &str) -> Project {
    let others = [
        ("pyproject.toml", PYPROJECT),
        (".gitignore", ".venv\n*.egg-info\n/build\n"),
        ("tests/test_work.py", "from shop import work\ndef test_work(): work()\n"),
    ];
    let project = slowed(("code/__init__.py", WORK), &others);
    let python = crate::support::tool("pytest").unwrap().with_file_name("python");
    let packages = "-c 'import site; print(site.getsitepackages()[0])'";
    let setup = format!(
        "'{0}' -m venv --without-pip .venv && '{0}' {packages} > \"$(.venv/bin/python {packages})/tools.pth\" && \
         .venv/bin/python -m pip install -q --no-index --no-build-isolation {how} .",
        python.display()
    );
    project.run(&setup).text();
    project
}

#[test]
#[ignore = "needs python3, py-spy"]
fn python_leaves_no_bytecode() {
    let project = slowed(("work.py", WORK), &[("main.py", "import work\nwork.work()\n")]);
    project.finds("parse", "-- python3 main.py");
    assert_eq!(project.run("git status --short").text(), " M work.py\n");
}

#[test]
#[ignore = "needs pytest, py-spy"]
fn pytest_after_an_editable_install() {
    installed("-e").finds("parse", "-- .venv/bin/python -m pytest");
}

#[test]
#[ignore = "needs pytest, py-spy"]
fn an_installed_copy_that_both_sides_would_run_is_refused() {
    let outcome = installed("").run("flameline record --against HEAD -- .venv/bin/python -m pytest");
    outcome.assert_refused("site-packages/shop/__init__.py, which is not its own version");
}

#[test]
#[ignore = "needs uv, py-spy"]
fn uv_run() {
    let others = [
        ("main.py", "import work\nwork.work()\n"),
        ("pyproject.toml", "[project]\nname = 'shop'\nversion = '1'\n"),
    ];
    slowed(("work.py", WORK), &others)
        .finds("parse", "-- UV_OFFLINE=1 UV_CACHE_DIR=\"$PWD/../cache\" uv run main.py");
}

#[test]
#[ignore = "needs make, python3, py-spy"]
fn make_that_runs_python() {
    let makefile = ("Makefile", "bench:\n\tpython3 -c 'import work; work.work()'\n");
    slowed(("work.py", WORK), &[makefile]).finds("parse", "-- make bench");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs python3, py-spy"]
fn a_new_sleep_is_placed() {
    let main = "import time, work\ndef fetch():\n    time.sleep((STEPS - 1) * 0.08)\nwork.work()\nfetch()\n";
    let project = slowed(("main.py", main), &[("work.py", &WORK.replace("STEPS", "1"))]);
    project.finds("fetch", "-- python3 main.py");
}

#[test]
#[ignore = "needs python3, py-spy"]
fn a_full_collection_is_not_charged_to_the_line_that_set_it_off_unless_that_asked_for_it() {
    let main = "import gc\ndef keep(): return [[] for _ in range(3_000_000)]\ndef tidy(): gc.collect()\nkept = keep()\ntidy()\n";
    let project = Project::commit(&[("main.py", main)]);
    let report = project.run("flameline record -- python3 main.py && flameline hotspots --json").json();
    let weight = |name| crate::support::function(&report, name)["self"].as_f64().unwrap();
    // A full collection is due each time that the objects have grown by a quarter, so all of them take about as long as
    // five of the last.
    assert!((1.0..15.0).contains(&(weight("(garbage collector)") / weight("tidy"))), "{report:#}");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs pytest"]
fn tests_with_temporary_folders_run_at_once() {
    let project =
        Project::commit(&[("test_a.py", "def test_a(tmp_path): (tmp_path / 'a').write_text('a')\n")]);
    let report =
        project.run("flameline record --against HEAD --profiler none --budget 1s --json -- pytest").json();
    assert_eq!(report["measured"]["at_once"], true);
}

#[test]
#[ignore = "needs python3, py-spy"]
fn short_subprocesses_and_forks_are_sampled() {
    let main = "import multiprocessing, subprocess, sys, time
def spin():
    end = time.process_time() + 0.04
    while time.process_time() < end: sum(range(999))
def started(): spin()
def forked(): spin()
if sys.argv[1:]: started()
for _ in range(0 if sys.argv[1:] else 8):
    subprocess.run([sys.executable, __file__, 'child'])
    child = multiprocessing.get_context('fork').Process(target=forked); child.start(); child.join()
";
    let project = Project::commit(&[("main.py", main)]);
    let report = project.run("flameline record -- python3 main.py && flameline hotspots --json").json();
    // Each has 8 × 40 ms.
    for name in ["started", "forked"] {
        let weight = crate::support::function(&report, name)["inclusive"].as_f64().unwrap();
        assert!((160.0..640.0).contains(&weight), "{name} has {weight} ms");
    }
}

#[test]
#[ignore = "needs python3, py-spy"]
fn a_python_that_another_becomes_is_sampled() {
    let start =
        "import os, sys\nos.execv(sys.executable, [sys.executable, '-c', 'import work; work.work()'])\n";
    let project = slowed(("work.py", WORK), &[("start.py", start)]);
    project.run("flameline record -- python3 start.py").text();
    assert!(project.stacks().iter().any(|stack| stack.ends_with("work;parse")));
}
