//! The manual's `console` blocks, run in a copy of the demo or of the fixture that a block names, and its links.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{Outcome, Sandbox, repository};

const GIT: &str = "git -c user.name=test -c user.email=";

/// A command, and its output. A line of `…` there stands for any lines.
struct Example {
    folder: String,
    command: String,
    output: Vec<String>,
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "CHANGELOG.md", "vscode-extension/README.md"].map(repository);
    docs.filter(|path| path.extension().is_some_and(|it| it == "md")).chain(others).collect()
}

fn examples() -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    for page in pages().iter().map(|path| fs::read_to_string(path).unwrap()) {
        for block in page.split("\n```console").skip(1) {
            let (folder, lines) = block.split_once("\n```\n").unwrap().0.split_once('\n').unwrap();
            let folder = if folder.is_empty() { "fixtures/demo" } else { folder.trim() };
            for line in lines.lines() {
                match line.strip_prefix("$ ") {
                    Some(command) => examples.push(Example {
                        folder: folder.into(),
                        command: command.into(),
                        output: Vec::new(),
                    }),
                    None => examples.last_mut().unwrap().output.push(line.into()),
                }
            }
        }
    }
    examples
}

impl Example {
    fn records(&self) -> bool {
        ["flameline record", "flameline bisect"].iter().any(|start| self.command.starts_with(start))
    }

    fn run(&self, sandbox: &Sandbox) -> Outcome {
        let mut command = sandbox.shell(&self.command);
        command.env("COLUMNS", "100").env("GIT_CONFIG_GLOBAL", "/dev/null");
        Outcome::of(&mut command)
    }
}

fn copy_of(folder: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    Outcome::of(sandbox.program("cp").arg("-R").arg(repository(folder).join(".")).arg(".")).text();
    sandbox
}

#[test]
fn the_examples_print_what_the_manual_shows() {
    let examples: Vec<_> = examples().into_iter().filter(|it| !it.records()).collect();
    assert!(examples.len() >= 10);
    for example in examples {
        let printed = example.run(&copy_of(&example.folder));
        let line = |line: &String| if line == "…" { "(?s:.*)".into() } else { regex::escape(line) + "\n" };
        let pattern = format!("^{}$", example.output.iter().map(line).collect::<String>());
        let has_failed = example.command.starts_with("flameline check");
        assert_eq!(printed.code, Some(i32::from(has_failed)), "{}: {printed:?}", example.command);
        assert!(
            Regex::new(&pattern).unwrap().is_match(&printed.stdout),
            "{}:\n{}",
            example.command,
            printed.stdout
        );
    }
}

/// The demo as a repository: `main` and `v1.0` are its baseline, and a branch has its change in three commits.
fn demo_with_history() -> Sandbox {
    let (sandbox, demo) = (copy_of("fixtures/demo"), repository("fixtures/demo"));
    let shell = |line: &str| Outcome::of(sandbox.shell(line).env("GIT_CONFIG_GLOBAL", "/dev/null")).text();
    let commit =
        |subject: &str| shell(&format!("git add -A && {GIT} commit -q --allow-empty -m '{subject}'"));
    let restore = |name: &str| sandbox.write(name, fs::read(demo.join(name)).unwrap());
    let recorded: serde_json::Value =
        serde_json::from_slice(&sandbox.read("runs/baseline/.recording.json")).unwrap();
    shell("rm src/*");
    for (name, file) in recorded["source"]["files"].as_object().unwrap() {
        sandbox.write(
            name,
            sandbox.read(&format!("runs/baseline/.sources/{}", file["copied"].as_str().unwrap())),
        );
    }
    shell("rm -r runs flameline.toml && git init -q -b main");
    commit("Print labels");
    shell("git tag v1.0 && git switch -q -c changes");
    ["src/geometry.js", "src/routes.js"].into_iter().for_each(restore);
    commit("Tidy the routes");
    restore("src/labels.js");
    commit("Count the changes of a trip");
    commit("Release");
    sandbox
}

/// Times differ with each run, so only the edit that is named must be the same.
#[test]
#[ignore = "needs node"]
fn the_examples_that_record_name_the_edit_that_the_manual_shows() {
    let (sandbox, mut examples) = (demo_with_history(), examples());
    examples.retain(Example::records);
    examples.sort_by(|a, b| a.command.cmp(&b.command));
    examples.dedup_by(|a, b| a.command == b.command);
    assert_eq!(examples.len(), 2);
    let lasting = Regex::new(r"^src/\S+, in \w+|^  [-+] +\d+  .*;|Count the changes of a trip").unwrap();
    for example in examples {
        let printed = example.run(&sandbox).text();
        let expected: Vec<_> = example.output.iter().filter_map(|line| lasting.find(line)).collect();
        assert!(expected.len() >= 4);
        for part in expected {
            assert!(
                printed.contains(part.as_str()),
                "{} lacks {}:\n{printed}",
                example.command,
                part.as_str()
            );
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let anchors = |path: &Path| -> Vec<String> {
        let text = fs::read_to_string(path).unwrap().to_lowercase();
        let headings = text.lines().filter_map(|line| Some(line.strip_prefix('#')?.split_once("# ")?.1));
        let is_kept = |letter: &char| letter.is_alphanumeric() || *letter == '-';
        headings.map(|heading| heading.replace(' ', "-").chars().filter(is_kept).collect()).collect()
    };
    for page in pages() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_anchor =
                || found.get(2).is_none_or(|anchor| anchors(&target).iter().any(|it| it == anchor.as_str()));
            assert!(target.exists() && has_anchor(), "{}: {}", page.display(), &found[0]);
        }
    }
}
