use super::{first_culprit, slowed};

const WORK: &str = "\
package work

var sum int
var kept []byte

//go:noinline
func parse() { for i := 0; i < STEPS*100000; i++ { sum = sum*31 + i } }
func draw() { for i := 0; i < 1200000; i++ { sum = sum*31 + i } }
func keep() { for i := 0; i < STEPS; i++ { kept = make([]byte, 20000) } }
func Round() { parse(); draw(); keep() }
";

const FILES: [(&str, &str); 4] = [
    ("go.mod", "module shop\n"),
    (
        "main.go",
        "package main\nimport \"shop/work\"\nfunc inlined() { work.Round() }\nfunc main() { for i := 0; i < 200; i++ { inlined() } }\n",
    ),
    ("main_test.go", "package main\nimport \"testing\"\nfunc TestMain1(t *testing.T) { main() }\n"),
    (
        "work/work_test.go",
        "package work\nimport \"testing\"\n\
         func BenchmarkAll(b *testing.B) { b.Run(\"n=(1)\", func(b *testing.B) { for i := 0; i < b.N; i++ { Round() } }) }\n",
    ),
];

#[test]
#[ignore = "needs go"]
fn tests_of_many_packages() {
    let project = slowed(("work/work.go", WORK), &FILES);
    project.finds("work.parse", "-- go test ./...");
    let allocations = project.run("flameline delta --weight alloc_space --json").json();
    assert_eq!(first_culprit(&allocations)["name"], "shop/work.keep");
}

#[test]
#[ignore = "needs go"]
fn a_benchmark_does_the_same_work_on_both_sides() {
    let project = slowed(("work/work.go", WORK), &FILES);
    let outcome = project.run(
        "flameline record --against HEAD --runs 1 --precision 40 --json -- go test -run '^$' -bench . -benchtime 3s ./...",
    );
    // A round goes from 1.3 to 5.2 million steps. With Go's own fixed time, both sides would take as long.
    let report = outcome.json();
    assert!((150.0..600.0).contains(&report["cost"]["percent"].as_f64().unwrap()), "{}", report["headline"]);
    assert_eq!(first_culprit(&report)["name"], "shop/work.parse");
}

#[test]
#[ignore = "needs go, perf events"]
fn a_program_has_whole_stacks() {
    for arguments in ["-- go run .", "--build 'go build -o app' -- ./app"] {
        let project = slowed(("work/work.go", WORK), &FILES);
        project.finds("work.parse", arguments);
        let stacks = project.stacks();
        let whole = "runtime.goexit;runtime.main;main.main;main.inlined;shop/work.Round;shop/work.parse";
        assert!(stacks.iter().any(|stack| stack == whole), "{stacks:#?}");
    }
}

#[test]
#[ignore = "needs go"]
fn coverage_is_measured_and_the_users_report_stays() {
    let project = slowed(("work/work.go", WORK), &[&FILES[..], &[("cover.out", "mine")]].concat());
    project.finds("work.parse", "-- go test -coverprofile=cover.out .");
    assert_eq!(project.run("cat cover.out").text(), "mine");
}
