//! The profilers, one module each, and which of them a command calls for.

mod go;
mod node;
mod perf;
mod py_spy;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fmt};

use flameline_workspace::recording::Times;

use crate::Error;
use crate::command::{CommandLine, program_name};
use crate::error::At;
use crate::run::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profiler {
    Node,
    PySpy,
    Go,
    Perf,
}

impl Profiler {
    pub const ALL: [Self; 4] = [Self::Node, Self::PySpy, Self::Go, Self::Perf];

    pub fn name(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::PySpy => "py-spy",
            Self::Go => "go",
            Self::Perf => "perf",
        }
    }

    /// By the program's name, else by its `#!` line. A program with neither, or not built yet, is native.
    pub(crate) fn for_command(command: &CommandLine) -> Result<Self, Error> {
        let mut name = command.program_name();
        if Self::for_program(&name).is_none() && !is_launcher(&name) {
            let file = command.program().unwrap_or_else(|_| command.folder.join(&command.words[0]));
            name = interpreter_of(&file).unwrap_or(name);
        }
        match Self::for_program(&name) {
            Some(profiler) => Ok(profiler),
            None if is_launcher(&name) => Err(Error::Refused(format!(
                "cannot tell which profiler suits a command run by `{name}`; \
                 name the program itself, or choose with --profiler node, py-spy, go or perf"
            ))),
            None => Ok(Self::Perf),
        }
    }

    /// Finds what would stop every run, before anything is checked out or built.
    pub(crate) fn check(self, command: &CommandLine) -> Result<(), Error> {
        if !command.words[0].contains(['/', '\\']) {
            command.program()?;
        }
        match self {
            Self::Node => Ok(()),
            Self::PySpy => py_spy::locate(command).map(drop),
            Self::Go => go::flag_position(command.arguments()).map(drop),
            Self::Perf => perf::locate().map(drop),
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Node => "cpuprofile",
            Self::PySpy => "speedscope.json",
            Self::Go => "pb.gz",
            Self::Perf => "perf.txt",
        }
    }

    pub(crate) fn record(self, run: &Run) -> Result<Times, Error> {
        match self {
            Self::Node => node::record(run),
            Self::PySpy => py_spy::record(run),
            Self::Go => go::record(run),
            Self::Perf => perf::record(run),
        }
    }

    /// Copies a run, with the paths of a checkout changed to the repository's, so that they outlive it.
    pub(crate) fn keep(self, written: &Path, kept: &Path, [from, to]: [&Path; 2]) -> Result<(), Error> {
        if from == to || self == Self::Go {
            return fs::copy(written, kept).map(drop).at(kept);
        }
        let text = String::from_utf8_lossy(&fs::read(written).at(written)?).into_owned();
        let changes = spellings(from).into_iter().zip(spellings(to));
        fs::write(kept, changes.fold(text, |text, (from, to)| text.replace(&from, &to))).at(kept)
    }

    fn for_program(name: &str) -> Option<Self> {
        match name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.') {
            "node" | "nodejs" | "npm" | "npx" | "yarn" | "pnpm" | "tsx" | "ts-node" => Some(Self::Node),
            "python" | "py" | "pytest" => Some(Self::PySpy),
            "go" => Some(Self::Go),
            _ => None,
        }
    }
}

impl fmt::Display for Profiler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Profiler {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|profiler| profiler.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// A path as a profile may spell it: as it is, in JSON, and in a `file:` URL.
fn spellings(folder: &Path) -> [String; 3] {
    let plain = format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR);
    let quoted = serde_json::Value::from(plain.as_str()).to_string();
    let url = url::Url::from_directory_path(folder).map_or_else(|()| plain.clone(), String::from);
    [url, quoted[1..quoted.len() - 1].to_owned(), plain]
}

/// Whether a profiler would show this interpreter or build tool, and not the user's functions.
fn is_launcher(name: &str) -> bool {
    const NAMES: &str = "sh bash dash zsh fish cmd pwsh powershell env make cargo java ruby perl php deno bun \
                         uv poetry pipenv pdm hatch";
    NAMES.split(' ').any(|launcher| launcher == name)
}

/// The program that a script's `#!` line names.
pub(crate) fn interpreter_of(script: &Path) -> Option<String> {
    let mut line = String::new();
    BufReader::new(File::open(script).ok()?.take(256)).read_line(&mut line).ok()?;
    let words = line.strip_prefix("#!")?.split_whitespace();
    words.filter(|word| !word.starts_with('-')).map(program_name).find(|name| name != "env")
}

/// The program that `variable` names, else `name` on the PATH.
fn find_tool(name: &str, variable: &str) -> Option<PathBuf> {
    which::which(env::var_os(variable).unwrap_or_else(|| name.into())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choice(command: &str, folder: &Path) -> Result<Profiler, Error> {
        Profiler::for_command(&CommandLine::new(&[command.to_owned()], folder)?)
    }

    #[test]
    fn the_program_decides() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("tool"), "#!/usr/bin/env -S python3 -u\n").unwrap();
        std::fs::write(folder.path().join("start"), "#!/bin/sh\n").unwrap();
        for (command, expected) in [
            ("npm run bench", Profiler::Node),
            ("/opt/node20/bin/node a.js", Profiler::Node),
            (".venv/bin/python3.12 -m app", Profiler::PySpy),
            ("./tool --fast", Profiler::PySpy),
            ("go test -bench .", Profiler::Go),
            ("target/release/not-built-yet", Profiler::Perf),
        ] {
            assert_eq!(choice(command, folder.path()).unwrap(), expected, "{command}");
        }
        assert!(choice("./start", folder.path()).unwrap_err().to_string().contains("--profiler"));
    }
}
