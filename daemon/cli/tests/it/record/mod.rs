//! `flameline record`, in git repositories made for each test.
#![cfg(unix)]

mod action;
mod alone;
mod benchmarks;
mod bisect;
mod cases;
mod dependencies;
mod ecosystems;
mod exit_codes;
mod failures;
mod proof;
mod reasons;
mod results;
mod secrets;
mod servers;
mod sides;
mod timing;
mod twin;

use std::fs;
use std::process::Command;

use crate::support::{Outcome, Sandbox};

/// Long enough for the profiler to see the file.
const BUSY: &str = "for (let i = 0, sum = 0; i < 3e7; i++) sum = (sum * 31 + i) & 0xffff;\n";

/// What the recorded command printed after `says`: first in the working tree, and then in the baseline.
#[track_caller]
fn said(outcome: &Outcome) -> Vec<&str> {
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    outcome.stderr.lines().filter_map(|line| line.strip_prefix("says ")).collect()
}

/// A repository in `repo/` with one commit, and the `tmp/` that recordings of it use.
struct Project {
    sandbox: Sandbox,
}

impl Project {
    fn commit(files: &[(&str, &str)]) -> Self {
        let project = Self { sandbox: Sandbox::with(&[]) };
        fs::create_dir(project.sandbox.path("tmp")).unwrap();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project.run("git init -q && git add . && git commit -qm first").text();
        project
    }

    fn write(&self, name: &str, text: &str) {
        self.sandbox.write(&format!("repo/{name}"), text);
    }

    /// Root's privileges would hide what an ordinary user is refused, so the line runs without any.
    fn shell(&self, line: &str) -> Command {
        const UNPRIVILEGED: &str = r#"if [ "$(id -u)" = 0 ] && setpriv --bounding-set=-all true 2>/dev/null; then
            exec setpriv --bounding-set=-all --inh-caps=-all sh -c "$0"; else exec sh -c "$0"; fi"#;
        let mut command = self.privileged_shell(UNPRIVILEGED);
        command.arg(line);
        command
    }

    fn privileged_shell(&self, line: &str) -> Command {
        let mut command = self.sandbox.shell(line);
        command.current_dir(self.sandbox.path("repo"));
        command.env("TMPDIR", self.sandbox.path("tmp")).env("GIT_CONFIG_GLOBAL", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "");
        }
        command
    }

    fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.shell(line))
    }

    /// Records briefly, with no profiler.
    fn record(&self, arguments: &str) -> Outcome {
        self.run(&format!("flameline record --against HEAD --profiler none --budget 1ms {arguments}"))
    }

    fn description(&self, side: &str) -> serde_json::Value {
        self.run(&format!("cat {side}/.recording.json")).json()
    }

    /// The working tree's files with their checksums, git's view of it, and what recordings left in `tmp/`.
    fn state(&self) -> String {
        let files = "find . -name .git -prune -o -type f -exec cksum {} + -o -print | sort";
        let temporary = "find ../tmp -name 'flameline-*'";
        self.run(&format!("{files}; git status --short; git worktree list; git branch; {temporary}")).text()
    }
}
