//! Each command, as users type it, gets back a function that was slowed as the first culprit.
//!
//! The function goes from a small part of the work to most of it, which no load on the machine hides.

mod bun_and_deno;
mod go;
pub(super) mod java;
mod native;
mod node;
mod python;

use serde_json::Value;

use super::Project;

/// `source` is committed with 1 for `STEPS`, and then has 40 and two more lines on top, as a real edit might.
fn slowed((name, source): (&str, &str), others: &[(&str, &str)]) -> Project {
    let project = Project::commit(&[others, &[(name, &source.replace("STEPS", "1"))]].concat());
    project.write(name, &format!("\n\n{}", source.replace("STEPS", "40")));
    project
}

fn first_culprit(report: &Value) -> &Value {
    report["culprits"].get(0).unwrap_or_else(|| panic!("{} {}", report["headline"], report["warnings"]))
}

impl Project {
    /// Records with one run a side, checks that nothing is left behind, and gives the report.
    #[track_caller]
    fn compare(&self, arguments: &str) -> Value {
        let precision = if arguments.contains("--precision") { "" } else { "--precision 40" };
        let report = self
            .run(&format!("flameline record --against HEAD --runs 1 {precision} --json {arguments}"))
            .json();
        assert_eq!(
            self.run("git worktree list | wc -l; ls ../tmp | grep -c flameline-; true").text().trim(),
            "1\n0"
        );
        report
    }

    /// Gives the culprit.
    #[track_caller]
    fn finds(&self, planted: &str, arguments: &str) -> Value {
        let report = self.compare(arguments);
        let first = first_culprit(&report);
        assert!(first["name"].as_str().is_some_and(|name| name.contains(planted)), "{first:#}");
        first.clone()
    }

    /// The working tree's stacks, as folded text without the functions' places.
    fn stacks(&self) -> Vec<String> {
        let text = self.run("flameline convert .flameline/runs/current --to folded").text();
        let names =
            |stack: &str| Vec::from_iter(stack.split(';').map(|it| it.split(" (").next().unwrap())).join(";");
        text.lines().map(|line| names(line.rsplit_once(' ').unwrap().0)).collect()
    }

    /// The hottest line of a file, from 1.
    #[track_caller]
    fn hottest_line(&self, file: &str) -> u64 {
        let report = self.run("flameline annotate .flameline/runs/current --json").json();
        let is_wanted = |it: &&Value| it["kind"] == "line" && it["path"] == file;
        let first = report["annotations"].as_array().unwrap().iter().find(is_wanted);
        first.unwrap_or_else(|| panic!("{report:#}"))["line"].as_u64().unwrap()
    }
}
