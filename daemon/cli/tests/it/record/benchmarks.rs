//! Each benchmark harness, for real: a benchmark is compared by the round, however long it runs.

use serde_json::json;

use super::Project;
use super::cases::{case, own_packages};
use crate::support::tool;

impl Project {
    /// Its benchmark "slower" has four times the work, and "same" has not.
    #[track_caller]
    fn compares_by_the_round(&self, command: &str) {
        self.compares_by_the_round_with("", command);
    }

    #[track_caller]
    fn compares_by_the_round_with(&self, options: &str, command: &str) {
        let line = format!(
            "flameline record --against HEAD --profiler none --precision 30 --json {options} -- {command}"
        );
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
}

/// `library` is committed with 1 for `FACTOR`, and then has 4.
fn slowed((name, library): (&str, &str), others: &[(&str, &str)]) -> Project {
    let project = Project::commit(&[&[(name, &*library.replace("FACTOR", "1"))], others].concat());
    project.write(name, &library.replace("FACTOR", "4"));
    project
}

const PYTHON: (&str, &str) =
    ("shop.py", "def slower(): return sum(range(FACTOR * 9000))\ndef same(): return sum(range(9000))\n");

#[test]
#[ignore = "needs pytest"]
fn pytest_benchmark() {
    let tests = "import shop\ndef test_slower(benchmark): benchmark(shop.slower)\ndef test_same(benchmark): benchmark(shop.same)\n";
    slowed(PYTHON, &[("test_a.py", tests)]).compares_by_the_round("pytest --benchmark-max-time=0.1");
}

#[test]
#[ignore = "needs pyperf"]
fn pyperf() {
    let main = "import pyperf, shop\nrunner = pyperf.Runner()\n\
                runner.bench_func('slower', shop.slower)\nrunner.bench_func('same', shop.same)\n";
    let python = tool("pyperf").unwrap().with_file_name("python");
    slowed(PYTHON, &[("bench.py", main)]).compares_by_the_round(&format!("{} bench.py", python.display()));
}

#[test]
#[ignore = "needs pyperf"]
fn a_long_warm_up_does_not_shrink_the_change() {
    let main = "import functools, pyperf, shop\nset_up = functools.cache(lambda: sum(range(10 ** 8)))\n\
                def rounds(count):\n    set_up()\n    start = pyperf.perf_counter()\n    \
                for _ in range(count): shop.slower()\n    return pyperf.perf_counter() - start\n\
                pyperf.Runner().bench_time_func('slower', rounds)\n";
    let python = tool("pyperf").unwrap().with_file_name("python");
    let line =
        format!("flameline record --against HEAD --profiler none --json -- {} bench.py", python.display());
    let report = slowed(PYTHON, &[("bench.py", main)]).run(&line).json();
    // Four times the work. If the slower side had the core alone for its last rounds, this would be under 200.
    assert!(
        (235.0..400.0).contains(&case(&report, "slower")["cost"]["percent"].as_f64().unwrap()),
        "{report:#}"
    );
}

const NODE: (&str, &str) = (
    "shop.mjs",
    "const spin = (n) => { let h = 1; while (n--) h = Math.imul(h, 31) ^ n; return h; };\n\
     export const slower = async () => spin(await FACTOR * 2e5);\nexport const same = () => spin(2e5);\n",
);

fn in_node(file: (&str, &str), command: &str) {
    let main = format!("import {{ slower, same }} from './shop.mjs';\n{}", file.1);
    let project = slowed(NODE, &[(file.0, &main), ("package.json", "{}")]);
    project.borrow(&own_packages());
    project.compares_by_the_round(command);
}

#[test]
#[ignore = "needs node"]
fn tinybench() {
    let main = "import { Bench } from 'tinybench';\nawait new Bench({ time: 100 }).add('slower', slower).add('same', same).run();\n";
    in_node(("bench.mjs", main), "node bench.mjs");
}

#[test]
#[ignore = "needs node"]
fn a_harness_that_only_a_subfolder_installs() {
    let main = "import { Bench } from 'tinybench';\nimport { slower, same } from '../shop.mjs';\n\
                await new Bench({ time: 100 }).add('slower', slower).add('same', same).run();\n";
    let others = [("bench/all.mjs", main), ("bench/package.json", "{}"), (".gitignore", "node_modules\n")];
    let project = slowed(NODE, &others);
    let harness = own_packages().join("tinybench");
    project
        .run(&format!("mkdir bench/node_modules && cp -R '{}' bench/node_modules", harness.display()))
        .text();
    project.compares_by_the_round("node bench/all.mjs");
}

#[test]
#[ignore = "needs node"]
fn mitata() {
    let main = "import { bench, run } from 'mitata';\nbench('slower', slower);\nbench('same', same);\nawait run();\n";
    in_node(("bench.mjs", main), "node bench.mjs");
}

#[test]
#[ignore = "needs node"]
fn vitest_bench() {
    let main = "import { bench, describe } from 'vitest';\ndescribe('shop', () => { bench('slower', slower); bench('same', same); });\n";
    in_node(("a.bench.mjs", main), "node_modules/.bin/vitest bench --run --no-cache");
}

/// `more` ends the manifest.
fn in_rust(more: &str, main: &str) -> Project {
    let library = "fn spin(n: u32) -> u32 { (0..n).fold(1, |h, i| std::hint::black_box(h * 31) ^ i) }\n\
                   #[inline(never)]\npub fn slower() -> u32 { spin(FACTOR * 9000) }\n\
                   #[inline(never)]\npub fn same() -> u32 { spin(9000) }\n";
    let manifest = format!("[package]\nname = 'shop'\nedition = '2021'\n[[bench]]\nname = 'all'\n{more}");
    let others =
        [("Cargo.toml", &*manifest), ("benches/all.rs", main), (".gitignore", "target\nCargo.lock\n")];
    slowed(("src/lib.rs", library), &others)
}

#[test]
#[ignore = "needs cargo"]
fn divan() {
    let main = "fn main() { divan::main() }\n#[divan::bench]\nfn slower() -> u32 { shop::slower() }\n\
                #[divan::bench(max_time = 0.2)]\nfn same() -> u32 { shop::same() }\n";
    in_rust("harness = false\n[dev-dependencies]\ndivan = '0.1'\n", main)
        .compares_by_the_round("cargo bench");
}

#[test]
#[ignore = "needs cargo"]
fn criterion() {
    let main = "fn all(c: &mut criterion::Criterion) {\n    c.bench_function(\"slower\", |b| b.iter(shop::slower));\n    \
                c.bench_function(\"(x)/same\", |b| b.iter(shop::same));\n}\n\
                criterion::criterion_group!(group, all);\ncriterion::criterion_main!(group);\n";
    // Its dependencies compile much sooner if they are not optimised.
    let more = "harness = false\n[dev-dependencies]\ncriterion = { version = '0.5', default-features = false }\n\
                [profile.bench.package.'*']\nopt-level = 0\n";
    in_rust(more, main).compares_by_the_round("cargo bench");
}

#[test]
#[ignore = "needs cargo"]
fn rusts_own_benchmarks() {
    let main = "#![feature(test)]\nextern crate test;\n#[bench]\nfn slower(b: &mut test::Bencher) { b.iter(shop::slower) }\n\
                #[bench]\nfn same(b: &mut test::Bencher) { b.iter(shop::same) }\n";
    in_rust("", main).compares_by_the_round("RUSTC_BOOTSTRAP=1 cargo bench");
}

const BUILD: &str = "--build 'c++ -O2 -g all.cc -lbenchmark -lpthread -o all'";

fn with_google_benchmark() -> Project {
    let main = "#include <benchmark/benchmark.h>\n#include \"shop.h\"\n\
                static void slower(benchmark::State& state) { for (auto _ : state) spin(SIZE); }\n\
                static void same(benchmark::State& state) { for (auto _ : state) spin(9000); }\n\
                BENCHMARK(slower);\nBENCHMARK(same);\nBENCHMARK_MAIN();\n";
    let library =
        "const int SIZE = FACTOR * 9000;\nvoid spin(int n) { for (volatile int i = 0; i < n; i++); }\n";
    slowed(("shop.h", library), &[("all.cc", main), (".gitignore", "all\n")])
}

#[test]
#[ignore = "needs c++, Debian's Google Benchmark"]
fn google_benchmark() {
    with_google_benchmark().compares_by_the_round_with(BUILD, "./all");
}

#[test]
#[ignore = "needs c++, Debian's Google Benchmark"]
fn google_benchmark_behind_a_script_does_not_pass_as_unchanged() {
    let project = with_google_benchmark();
    project.record(&format!("{BUILD} -- sh -c './all --benchmark_min_time=0.1; true'")).text();
    let checked = project.run("flameline check");
    assert!(checked.code == Some(2) && checked.stderr.contains("fixed time"), "{checked:?}");
}

#[test]
#[ignore = "needs c++, Debian's Google Benchmark"]
fn an_edit_of_every_benchmark_leaves_nothing_to_record() {
    let project = with_google_benchmark();
    project.run("sed -i 's/spin(/spin(2 * /' all.cc").text();
    let refused = project.record(&format!("{BUILD} -- ./all"));
    let names = "nothing is compared. Left out as edited: “same”, “slower”";
    assert!(refused.code == Some(2) && refused.stderr.contains(names), "{refused:?}");
}

#[test]
#[ignore = "needs javac, JMH's jars"]
fn jmh() {
    let library = "package shop;\nclass Shop {\n  static int slower(int n) { return spin(FACTOR * n); }\n  \
                   static int spin(int n) { int h = 1; while (n-- > 0) h = h * 31 + (h >> 3) + n; return h; }\n}\n";
    let main = "package shop;\nimport org.openjdk.jmh.annotations.*;\n@State(Scope.Thread)\npublic class All {\n  \
                @Param({\"10\", \"20\"}) int size;\n  @Benchmark public int slower() { return Shop.slower(size); }\n  \
                @Benchmark @BenchmarkMode(Mode.AverageTime) public int same() { return Shop.spin(size); }\n}\n";
    let project =
        slowed(("shop/Shop.java", library), &[("shop/All.java", main), (".gitignore", "classes\n")]);
    project.compares_by_the_round_with(
        "--build 'javac -cp $FLAMELINE_JMH -d classes shop/*.java'",
        "java -cp classes:$FLAMELINE_JMH org.openjdk.jmh.Main -f 3 -p size=9000",
    );
}
