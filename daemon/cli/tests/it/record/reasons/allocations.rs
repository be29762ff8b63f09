//! Allocated bytes. Each program makes 20,000 short-lived blocks, which an edit grows from 2,000 bytes to 20,000.

use serde_json::Value;

use super::{Project, edited, version};

const BYTES: [f64; 2] = [20_000.0 * 2_000.0, 20_000.0 * 20_000.0];

#[track_caller]
fn assert_near(change: &Value, expected: f64, tolerance: f64) {
    let added = change["current"].as_f64().zip(change["baseline"].as_f64()).map(|(new, old)| new - old);
    assert!(
        added.is_some_and(|added| (added / expected - 1.0).abs() < tolerance),
        "{change:#} is not {expected} more"
    );
}

impl Project {
    /// The edit is on the line with `size`.
    #[track_caller]
    fn allocates(&self, file: &str, size: &str, arguments: &str) -> Value {
        let blame = self.explain(arguments);
        assert_eq!(blame["measured"]["allocated"]["cost"]["verdict"], "increased", "{blame:#}");
        assert_near(&blame["measured"]["allocated"], BYTES[1] - BYTES[0], 0.05);
        assert_near(&self.hunk(&blame, file, size)["allocated"], BYTES[1] - BYTES[0], 0.08);
        let headline = blame["headline"].as_str().unwrap();
        assert!(headline.contains(&format!("mostly through the edit at {file}:")), "{headline}");

        let check = self.run("flameline check --weight allocated --json");
        let report: Value = serde_json::from_str(&check.stdout).unwrap();
        assert_eq!((check.code, &report["unit"]), (Some(1), &"bytes".into()), "{report:#}");
        assert!(
            report["culprits"][0]["name"].as_str().unwrap().contains("scratch"),
            "{:#}",
            report["culprits"]
        );
        blame
    }
}

/// A slot of an array has 8 bytes. V8 inlines `scratch` into the loop.
const JAVASCRIPT: &str = "function scratch(key) {
  const slots = new Array(«250|2500»).fill(0);
  slots[key % 250] = key;
  globalThis.last = slots;
}
for (let key = 0; key < 20000; key++) scratch(key);
";

#[test]
#[ignore = "needs node"]
fn node_and_a_second_recording_over_the_first() {
    let project = edited(&[("main.js", JAVASCRIPT)]);
    project.allocates("main.js", "2500", "-- node main.js");
    let graph =
        project.run("flameline convert .flameline/runs/current --weight allocated --to folded").text();
    assert!(graph.contains("scratch"), "{graph}");
    project.run("flameline snapshot --weight allocated -o ../saved.json").text();
    let hunks =
        |arguments: &str| project.run(&format!("flameline blame --json {arguments}")).json()["hunks"].clone();
    assert_eq!(hunks("../saved.json"), hunks("--weight allocated"));

    project.record("-- node main.js").text();
    assert_eq!(
        project
            .run("ls -A .flameline/runs .flameline/runs/current | grep -c 'allocated\\|earlier'; true")
            .text(),
        "0\n"
    );
}

/// The pair never leaves the loop, so V8 does not allocate it once the helper is inlined.
#[test]
#[ignore = "needs node"]
fn what_v8_spares_by_inlining_is_not_counted() {
    let main = "function pair(a) {\n  return { low: a & 255, high: a >> 8 };\n}\nfunction sum() {\n  let all = 0;\n  \
                for (let i = 0; i < 1e4; i++) all ^= «i & 255|pair(i).low»;\n  return all;\n}\nfor (let i = 0; i < 1e4; i++) sum();\n";
    let blame = edited(&[("main.js", main)]).explain("-- node main.js");
    // With no inlining it would be 100 million objects of 40 bytes.
    assert!(blame["measured"]["allocated"]["current"].as_f64().unwrap() < 0.1 * 4e9, "{blame:#}");
}

#[test]
#[ignore = "needs node"]
fn garbage_collection_is_laid_at_the_hunk_that_allocates() {
    let main = "const kept = [];\nfunction remember(key) {\n  kept[key % 300000] = «key|{ key, next: [key] }»;\n}\n\
                function title() {\n  return «'a'|'b'»;\n}\nfor (let key = 0; key < 4e6; key++) remember(key);\ntitle();\n";
    let project = edited(&[("main.js", main)]);
    let blame = project.explain("-- node --single-threaded-gc main.js");
    assert!(blame["headline"].as_str().unwrap().to_lowercase().contains("garbage collection"), "{blame:#}");
    let [whole, hunk] =
        [&blame, project.hunk(&blame, "main.js", "next")].map(|it| it["cost"]["percent"].as_f64().unwrap());
    assert!(hunk > 0.6 * whole, "{blame:#}");
}

#[test]
#[ignore = "needs py-spy"]
fn python() {
    let main = "def scratch(key):\n    block = bytearray(«2000|20000»)\n    block[0] = key % 256\n\n\nfor key in range(20_000):\n    scratch(key)\n";
    edited(&[("größe.py", main)]).allocates("größe.py", "(20000)", "-- python3 größe.py");
}

/// Go rounds the sizes up to 2,048 and 20,480, which adds 2.4%.
const GO: &str = "package main

import \"os\"

var last []byte

func scratch() {
	last = make([]byte, «2000|20000»)
}

func work() {
	for i := 0; i < 2e4; i++ {
		scratch()
	}
}

func main() {
	work()
	os.Exit(0)
}
";

#[test]
#[ignore = "needs go, perf events"]
fn go_test_and_go_run() {
    let test = "package main\n\nimport \"testing\"\n\nfunc TestWork(t *testing.T) { work() }\n";
    let project = edited(&[("go.mod", "module shop\n\ngo 1.21\n"), ("shop.go", GO), ("shop_test.go", test)]);
    project.allocates("shop.go", "20000", "-- go test");
    project.allocates("shop.go", "20000", "-- go run .");
}

#[test]
#[ignore = "needs javac"]
fn java() {
    let main = "public class Shop {\n  static volatile byte[] last;\n  static void scratch() {\n    last = new byte[«2000|20000»];\n  }\n  \
                public static void main(String[] words) {\n    for (int i = 0; i < 2e4; i++) {\n      scratch();\n    }\n  }\n}\n";
    let project = edited(&[("Shop.java", main), (".gitignore", "*.class\n")]);
    project.allocates("Shop.java", "20000", "--build 'javac -g Shop.java' -- java Shop");
}

#[test]
#[ignore = "needs cc, perf events"]
fn c() {
    let main = "#include <stdlib.h>\nvoid *volatile last;\nvoid scratch(void) {\n  last = calloc(1, «2000|20000»);\n  free(last);\n}\n\
                int main(void) {\n  for (int i = 0; i < 2e4; i++) scratch();\n}\n";
    let project = edited(&[("shop.c", main), (".gitignore", "shop\n")]);
    project.allocates("shop.c", "20000", "--build 'cc -g -O1 -o shop shop.c' -- ./shop");
}

#[test]
#[ignore = "needs cc, perf events"]
fn a_program_that_allocated_nothing_before_fails_the_gate() {
    let main = "#include <stdlib.h>\nvoid *volatile last;\nint main(void) {\n  for (int i = 0; i < 2e4; i++)\n    \
                «last = 0|free(last = malloc(20000))»;\n}\n";
    let project = edited(&[("shop.c", main), (".gitignore", "shop\n")]);
    let blame = project.explain("--build 'cc -g -O1 -o shop shop.c' -- ./shop");
    assert_near(&project.hunk(&blame, "shop.c", "malloc(")["allocated"], BYTES[1], 0.05);
    assert_eq!(project.run("flameline check --weight allocated").code, Some(1));
}

#[test]
#[ignore = "needs node"]
fn bisect_finds_the_commit_that_allocates_more_and_the_one_that_keeps_more() {
    let main = |allocates: usize, keeps: usize| {
        format!(
            "{}globalThis.kept = Buffer.alloc({}, 1);\n",
            version(JAVASCRIPT, allocates),
            [1, 100_000_000][keeps]
        )
    };
    let project = Project::commit(&[("main.js", &main(0, 0))]);
    for (subject, allocates, keeps) in
        [("nothing", 0, 0), ("allocate", 1, 0), ("keep", 1, 1), ("nothing again", 1, 1)]
    {
        project.write("main.js", &format!("{}// {subject}\n", main(allocates, keeps)));
        project.run(&format!("git commit -qam '{subject}'")).text();
    }
    for (weight, subject) in [("allocated", "allocate"), ("peak-memory", "keep")] {
        let found = project
            .run(&format!("flameline bisect HEAD~4 --weight {weight} --precision 40 --json -- node main.js"))
            .json();
        assert_eq!(found["subject"], subject, "{found:#}");
    }
}
