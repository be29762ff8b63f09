//! `flameline record`, in git repositories made for each test.
#![cfg(unix)]

mod action;
mod bisect;
mod ecosystems;
mod failures;
mod results;
mod servers;
mod sides;
mod timing;

use std::fs;
use std::process::Command;

use crate::support::{Outcome, Sandbox};

/// Long enough for the profiler to see the file.
const BUSY: &str = "for (let i = 0, sum = 0; i < 3e7; i++) sum = (sum * 31 + i) & 0xffff;\n";

/// A repository in `repo/` with one commit, and the `tmp/` that recordings of it use.
struct Project {
    sandbox: Sandbox,
}

impl Project {
    fn commit(files: &[(&str, &str)]) -> Self {
        let project = Self { sandbox: Sandbox::with(&[]) };
        fs::create_dir(project.sandbox.path("tmp")).unwrap();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
            .run("git init -q && git add . && git -c user.name=test -c user.email= commit -qm first")
            .text();
        project
    }

    fn write(&self, name: &str, text: &str) {
        self.sandbox.write(&format!("repo/{name}"), text);
    }

    fn shell(&self, line: &str) -> Command {
        let mut command = self.sandbox.shell(line);
        command.current_dir(self.sandbox.path("repo"));
        command.env("TMPDIR", self.sandbox.path("tmp")).env("GIT_CONFIG_GLOBAL", "/dev/null");
        command
    }

    fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.shell(line))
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
