use super::{Project, slowed};

/// Once it is slowed, the loop of `parse` is on line 5.
const C: &str = "\
volatile unsigned sum;
static inline void parse(void) {
  for (int i = 0; i < STEPS * 10000; i++) sum = sum * 31 + i;
}
__attribute__((noinline)) void draw(void) { for (int i = 0; i < 120000; i++) sum = sum * 31 + i; }
int main(void) { for (int i = 0; i < 600; i++) { parse(); draw(); } return 0; }
";

const RUST: &str = "\
use std::hint::black_box;
#[inline(always)]
fn parse(sum: u64) -> u64 { (0..STEPS * 10_000_u64).fold(sum, |sum, i| black_box(sum ^ i)) }
#[inline(never)]
fn draw(sum: u64) -> u64 { (0..100_000).fold(sum, |sum, i| black_box(sum + i)) }
pub fn work() { black_box((0..3000).fold(0, |sum, _| draw(parse(sum)))); }
#[test]
fn works() { work() }
";

fn with_cargo() -> Project {
    let manifest = "[package]\nname = 'shop'\nedition = '2021'\n[[bench]]\nname = 'all'\nharness = false\n";
    let main = "fn main() { shop::work() }";
    slowed(("src/lib.rs", RUST), &[("Cargo.toml", manifest), ("src/main.rs", main), ("benches/all.rs", main)])
}

#[test]
#[ignore = "needs cc, perf events"]
fn an_inlined_function_is_named_with_its_lines() {
    let project = slowed(("app.c", C), &[]);
    project.finds("parse", "--build 'cc -O2 -g app.c -o app' -- ./app");
    assert!(project.stacks().iter().any(|stack| stack.ends_with(";main;parse")));
    assert_eq!(project.hottest_line("app.c"), 5);
}

#[test]
#[ignore = "needs cargo, perf events"]
fn a_cargo_example_that_is_not_committed() {
    let project = with_cargo();
    project.write("examples/try.rs", "fn main() { shop::work() }");
    project.finds("parse", "-- cargo run --release --example try");
}

#[test]
#[ignore = "needs cargo, perf events"]
fn an_optimised_program_is_timed_as_typed_and_profiled_with_debug_information() {
    let project = with_cargo();
    let script = r#"fn main() { println!("cargo:rustc-env=HAS_DEBUG={}", std::env::var("DEBUG").unwrap()) }"#;
    // Only the timed runs show peak memory, and only debug information names the inlined `parse`.
    let main = r#"fn main() {
        let _held = std::hint::black_box(vec![1_u8; if env!("HAS_DEBUG") == "true" { 0 } else { 64 << 20 }]);
        shop::work()
    }"#;
    project.write("build.rs", script);
    project.write("src/main.rs", main);
    project.run("git add build.rs src/main.rs && git commit -qm script").text();
    project.finds("parse", "-- cargo run --release");
    let memory = &project.run("flameline delta --json").json()["measured"]["peak_memory"];
    assert!(["baseline", "current"].iter().all(|side| memory[side].as_f64().unwrap() > 64e6), "{memory}");
}

#[test]
#[ignore = "needs make, cc, perf events"]
fn make_that_builds_and_runs() {
    let project = slowed(("app.c", C), &[("Makefile", "bench:\n\tcc -O2 -g app.c -o app\n\t./app\n")]);
    project.finds("parse", "-- make bench");
    assert_eq!(project.run("grep -c '^cc1 ' .flameline/runs/current/run-1.perf.txt").stdout, "0\n");
}

#[test]
#[ignore = "needs cc, perf events"]
fn deep_stacks_are_whole_or_said_to_be_cut() {
    let source = "volatile unsigned sum;
        void down(int left) { volatile char pad[64]; if (left) down(left - 1); else for (int i = 0; i < 1e8; i++) sum += i; }
        int main(void) { down(DEPTH); return 0; }";
    let project = Project::commit(&[("app.c", source)]);
    let record =
        |depth| project.run(&format!("cc -DDEPTH={depth} app.c -o app && flameline record -- ./app")).stderr;
    assert!(!record(400).contains("[truncated]"));
    assert!(project.stacks().iter().any(|stack| stack.ends_with(&format!(";main{}", ";down".repeat(401)))));
    assert!(record(2000).contains("deeper than the 64 KiB"));
    assert!(project.run("flameline hotspots").stderr.contains("deeper than the 64 KiB"));
}

#[test]
#[ignore = "needs cc, perf events"]
fn one_program_for_both_sides_is_refused() {
    let project = slowed(("app.c", C), &[]);
    let record = |flags| {
        format!(
            "flameline record --against HEAD --runs 1 --precision 20 --build 'cc {flags} app.c -o $TMPDIR/app' -- \"$TMPDIR/app\""
        )
    };
    project.run(&record("-g")).assert_refused("repo/app.c, which is not its own version");
    project.run(&record("")).text();
    project.run("flameline check").assert_refused("the command ran none of the repository's code");
}

#[test]
#[ignore = "needs cargo, perf events"]
fn cargo_with_a_target_folder_that_it_must_not_share() {
    let project = with_cargo();
    for command in ["cargo run --release", "cargo test --release", "cargo bench"] {
        project.finds("parse", &format!("-- CARGO_TARGET_DIR=\"$PWD/../target\" {command}"));
        assert_eq!(project.run("grep -c '^rustc ' .flameline/runs/current/run-1.perf.txt").stdout, "0\n");
    }
    assert_eq!(project.run("ls ../target").text(), "flameline\n");
}

#[test]
#[ignore = "needs cargo, perf events"]
fn a_program_that_cargo_built_into_a_shared_target_folder() {
    let variables = "CARGO_PROFILE_RELEASE_DEBUG=1 CARGO_TARGET_DIR=\"$TMPDIR/target\"";
    with_cargo().finds(
        "parse",
        &format!("--build 'cargo build --release' -- {variables} \"$TMPDIR/target/release/shop\""),
    );
}

#[test]
#[ignore = "needs cc, valgrind"]
fn callgrind_decides_a_small_change_with_one_run_a_side() {
    // Both loops have the same instructions, and the first goes from 1,001 to 1,040 rounds: +39 of 2,001.
    let source = "volatile unsigned sum;
        void parse(void) { for (int i = 0; i < 1000 + STEPS; i++) sum += i; }
        void draw(void) { for (int i = 0; i < 1000; i++) sum += i; }
        int main(void) { for (int i = 0; i < 3000; i++) { parse(); draw(); } return 0; }";
    let record =
        "flameline record --against HEAD --profiler callgrind --json --build 'cc -g app.c -o app' -- ./app";
    let project = slowed(("app.c", source), &[]);
    let culprit = &project.run(record).json()["culprits"][0];
    assert!(culprit["name"] == "parse" && culprit["cost"]["verdict"] == "increased", "{culprit}");
    assert!((culprit["cost"]["percent"].as_f64().unwrap() - 1.95).abs() < 0.05, "{culprit}");
    assert_eq!(project.run("ls .flameline/runs/current").text(), "run-1.callgrind\n");

    // Two builds that come out the same mean no change.
    project.run("git checkout -q app.c && echo words > README").text();
    assert_eq!(project.run(record).json()["culprits"], serde_json::json!([]));
}

#[test]
#[ignore = "needs cargo, perf events"]
fn a_projects_own_cargo_runner_is_kept() {
    let project = with_cargo();
    project.write(".cargo/config.toml", "[target.'cfg(unix)']\nrunner = 'env BY_RUNNER=yes'\n");
    project.write("src/main.rs", "fn main() { std::env::var(\"BY_RUNNER\").unwrap(); shop::work() }");
    project.run("git add .cargo src/main.rs && git commit -qm runner").text();
    project.finds("parse", "-- cargo run --release");
}

#[test]
#[ignore = "needs make, cc, python3, perf events"]
fn a_script_that_drives_the_changed_program_is_not_what_is_profiled() {
    let driver = "import subprocess\nsubprocess.run('./app')\nsum(range(100_000_000))\n";
    let makefile = "test: app\n\tpython3 drive.py\napp: app.c\n\tcc -O2 -g app.c -o app\n";
    let project =
        slowed(("app.c", C), &[("drive.py", driver), ("Makefile", makefile), (".gitignore", "app")]);
    project.finds("parse", "--precision 10 -- make test");
}
