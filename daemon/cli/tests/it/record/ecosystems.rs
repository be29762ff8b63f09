//! Each real profiler finds a function that was slowed.
//!
//! The function goes from under a tenth of the work to most of it, which no load on the machine hides.

use super::Project;
use crate::support::{squeezed, tool};

/// Slows the program by writing 40 for `STEPS` in `file`, and checks the comparison that `record` prints.
fn finds(planted: &str, file: (&str, &str), others: &[(&str, &str)], arguments: &str) {
    let (name, source) = file;
    let project = Project::commit(&[others, &[(name, &source.replace("STEPS", "1"))]].concat());
    // The blank lines move every function, as a real edit would.
    project.write(name, &format!("\n\n{}", source.replace("STEPS", "40")));
    let before = project.state();

    let outcome = project.run(&format!("flameline record --against HEAD -o ../runs {arguments}"));
    if outcome.stderr.contains("does not permit") {
        return println!("Skipped a recording: {}", outcome.stderr);
    }
    let report = outcome.text();
    let lines = squeezed(&report);
    let mut rows = lines.iter().skip_while(|line| !line.contains("Δ share"));
    let largest_rise = rows.find(|row| row.trim_start_matches(['▲', '~', ' ']).starts_with('+'));
    assert!(largest_rise.is_some_and(|row| row.split(' ').any(|word| word == planted)), "{report}");
    assert_eq!(project.run("rm -f app").code, Some(0));
    assert_eq!(project.state(), before);
}

const JAVASCRIPT: &str = "\
function parse(sum) { for (let i = 0; i < STEPS * 1e5; i++) sum = (sum * 31 + i) & 0xffff; return sum; }
function draw(sum) { for (let i = 0; i < 6e5; i++) sum = (sum * 31 + i) & 0xffff; return sum; }
function save(sum) { for (let i = 0; i < 6e5; i++) sum = (sum * 31 + i) & 0xffff; return sum; }
for (let round = 0, sum = 0; round < 100; round++) sum = save(draw(parse(sum)));
";

#[test]
fn node() {
    if tool("node").is_some() {
        finds("parse", ("main.js", JAVASCRIPT), &[], "--runs 3 -- node main.js");
    }
}

#[test]
fn node_behind_npm() {
    if tool("npm").is_some() {
        let files = [
            ("package.json", r#"{ "scripts": { "bench": "node main.js" } }"#),
            (".npmrc", "update-notifier=false\n"),
        ];
        finds("parse", ("main.js", JAVASCRIPT), &files, "--runs 2 -- npm run bench");
    }
}

#[test]
fn python() {
    let source = "\
def parse() -> None:
    for _ in range(STEPS * 10_000):
        pass

def draw() -> None:
    for _ in range(150_000):
        pass
";
    let main = "import work\nfor _ in range(200):\n    work.parse()\n    work.draw()\n";
    if tool("python3").and(tool("py-spy")).is_some() {
        finds("parse", ("work.py", source), &[("main.py", main)], "--runs 2 -- python3 main.py");
    }
}

#[test]
fn go_test() {
    let source = r#"package shop

import "testing"

var sum int

func parse() { for i := 0; i < STEPS*100000; i++ { sum = sum*31 + i } }
func draw() { for i := 0; i < 1200000; i++ { sum = sum*31 + i } }
func TestAll(t *testing.T) { for i := 0; i < 200; i++ { parse(); draw() } }
"#;
    if tool("go").is_some() {
        finds("shop.parse", ("shop_test.go", source), &[("go.mod", "module shop\n")], "--runs 1 -- go test");
    }
}

#[test]
fn perf() {
    let source = "\
volatile unsigned sum;
void parse(void) { for (int i = 0; i < STEPS * 10000; i++) sum = sum * 31 + i; }
void draw(void) { for (int i = 0; i < 120000; i++) sum = sum * 31 + i; }
int main(void) { for (int i = 0; i < 500; i++) { parse(); draw(); } return 0; }
";
    if cfg!(target_os = "linux") && tool("perf").and(tool("cc")).is_some() {
        finds("parse", ("app.c", source), &[], "--runs 1 --build 'cc app.c -o app' -- ./app");
    }
}
