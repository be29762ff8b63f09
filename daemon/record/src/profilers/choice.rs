//! Which profiler a command calls for: by its program's name, or else by what it really runs.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Profiler;
use crate::command::{CommandLine, program_name};
use crate::process::Child;
use crate::run::Companion;
use crate::{Error, activity, builds};

/// They may start anything.
const LAUNCHERS: &str = "sh bash dash zsh fish cmd pwsh powershell env make gmake just task mise nice time timeout \
    taskset xargs ctest cmake meson ninja uv uvx poetry pipenv pdm hatch pixi conda mamba micromamba tox nox \
    npm npx yarn pnpm pnpx corepack";
/// No profiler of ours would show the user's functions in them.
const OTHER_INTERPRETERS: &str =
    "ruby perl php deno bun lua luajit dotnet mono beam.smp r rscript julia pypy";
/// What they do is building, and no part of the program.
const BUILD_TOOLS: &str = "cc cc1 cc1plus c++ gcc g++ clang clang++ as ld ld.bfd ld.gold ld.lld lld mold collect2 lto \
    lto1 lto-wrapper ar ranlib strip ccache sccache rustc rustdoc rust-lld rustup cargo cargo-nextest build-script-build \
    go compile link vet asm cgo javac kotlinc git esbuild tsc tsgo pip";
/// A trial that is cut short has seen enough after so much work.
const ENOUGH: Duration = Duration::from_millis(500);
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

/// What a command's first word says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Program {
    /// It is itself what the profiler measures, or we know how it builds and runs that.
    Direct(Profiler),
    /// It builds or caches as it goes, and is known to run only this kind of program.
    Tool(Profiler),
    /// It may run anything, but most often this.
    Launcher(Option<Profiler>),
    OtherInterpreter,
}

impl Program {
    /// By the program's name, else by its `#!` line. A program with neither, or not built yet, is native.
    pub fn of(command: &CommandLine) -> Self {
        let file = || command.program().unwrap_or_else(|_| command.folder.join(&command.words[0]));
        if builds::builds(command) {
            return Self::Direct(if builds::is_go_test(command) { Profiler::Go } else { Profiler::Perf });
        }
        let by_name = Self::named(&command.program_name());
        match by_name.or_else(|| Self::named(&interpreter_of(&file())?)) {
            Some(Self::Direct(Profiler::Node)) if command.words.iter().any(|word| word == "--run") => {
                Self::Launcher(Some(Profiler::Node))
            }
            Some(Self::Direct(Profiler::Node))
                if by_name.is_none() || command.text().contains("node_modules") =>
            {
                Self::Tool(Profiler::Node)
            }
            found => found.unwrap_or(Self::Direct(Profiler::Perf)),
        }
    }

    fn named(name: &str) -> Option<Self> {
        Some(match without_version(name) {
            "node" | "nodejs" | "tsx" | "ts-node" => Self::Direct(Profiler::Node),
            "python" | "py" | "pytest" => Self::Direct(Profiler::PySpy),
            "java" => Self::Direct(Profiler::Jfr),
            "mvn" | "mvnw" | "gradle" | "gradlew" => Self::Tool(Profiler::Jfr),
            "jest" | "vitest" => Self::Tool(Profiler::Node),
            "npm" | "npx" | "yarn" | "pnpm" => Self::Launcher(Some(Profiler::Node)),
            "uv" | "poetry" | "pipenv" | "pdm" | "hatch" => Self::Launcher(Some(Profiler::PySpy)),
            name if is_among(LAUNCHERS, name) || name == "cargo" || name == "go" => Self::Launcher(None),
            name if is_among(OTHER_INTERPRETERS, name) => Self::OtherInterpreter,
            _ => return None,
        })
    }
}

/// Whether a program only builds or starts others, so that its own work is no part of a run.
pub(crate) fn is_scaffolding(program: &Path) -> bool {
    let name = program_name(&program.to_string_lossy());
    // A cross-compiler's name starts with its target.
    let name = without_version(name.rsplit("-gnu-").next().unwrap_or(&name));
    is_among(BUILD_TOOLS, name) || is_among(LAUNCHERS, name)
}

/// Watches a run with no profiler, to see which kind of program does the work.
pub(crate) struct Trial {
    /// For how long each profiler's programs were seen running. `None` is for other interpreters.
    work: Vec<(Option<Profiler>, Duration)>,
    /// A native program that is not the user's counts for little.
    root: PathBuf,
    last_look: Instant,
    is_cut_short: bool,
    has_seen_enough: bool,
}

impl Trial {
    pub fn new(root: &Path, is_cut_short: bool) -> Self {
        Self {
            work: Vec::new(),
            root: root.to_owned(),
            last_look: Instant::now(),
            is_cut_short,
            has_seen_enough: false,
        }
    }

    pub fn busiest(&self) -> Option<Profiler> {
        self.work.iter().max_by_key(|(_, time)| *time)?.0
    }

    fn look(&mut self, process: u32, time: Duration) -> Option<()> {
        let (program, words) = activity::program(process)?;
        let is_own =
            program.starts_with(&self.root) && !program.iter().any(|folder| folder == "node_modules");
        let is_tool = |word: &String| is_scaffolding(word.split([' ', '.']).next().unwrap_or(word).as_ref());
        let (profiler, weight) = match Program::named(&program_name(&program.to_string_lossy())) {
            // As `npm test`, or `python -m pip`.
            Some(Program::Direct(Profiler::Node | Profiler::PySpy))
                if words
                    .iter()
                    .filter(|word| !word.starts_with('-'))
                    .take(2)
                    .any(|word| is_tool(&program_name(word)) && !self.root.join(word).is_file()) =>
            {
                return None;
            }
            _ if !is_own && is_scaffolding(&program) => return None,
            Some(Program::Direct(profiler)) => (Some(profiler), 1.0),
            Some(Program::OtherInterpreter) => (None, 0.5),
            _ if is_own || program.to_string_lossy().contains("go-build") => (Some(Profiler::Perf), 1.0),
            _ if !program.starts_with("/usr") => (Some(Profiler::Perf), 0.05),
            _ => return None,
        };
        // A program that only waits is still better than none.
        let weight = weight * if activity::is_running(process) { 1.0 } else { 0.01 };
        let at = self.work.iter().position(|(known, _)| *known == profiler).unwrap_or_else(|| {
            self.work.push((profiler, Duration::ZERO));
            self.work.len() - 1
        });
        self.work[at].1 += time.mul_f64(weight);
        self.has_seen_enough |=
            self.is_cut_short && (self.work[at].1 > ENOUGH || activity::is_listening(process));
        Some(())
    }
}

impl Companion for Trial {
    fn attend(&mut self, program: &Child) -> Result<bool, Error> {
        if self.last_look.elapsed() >= BETWEEN_LOOKS {
            let time = std::mem::replace(&mut self.last_look, Instant::now()).elapsed();
            activity::processes(&[program.id()])
                .into_iter()
                .for_each(|it| self.look(it, time).unwrap_or_default());
        }
        Ok(false)
    }

    fn has_seen_enough(&self) -> bool {
        self.has_seen_enough
    }
}

/// The program that a script's `#!` line names.
pub(crate) fn interpreter_of(script: &Path) -> Option<String> {
    let mut line = String::new();
    BufReader::new(File::open(script).ok()?.take(256)).read_line(&mut line).ok()?;
    let words = line.strip_prefix("#!")?.split_whitespace();
    words.filter(|word| !word.starts_with('-')).map(program_name).find(|name| name != "env")
}

fn without_version(name: &str) -> &str {
    name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.' || letter == '-')
}

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_decides() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("tool"), "#!/usr/bin/env -S python3 -u\n").unwrap();
        std::fs::write(folder.path().join("start"), "#!/bin/sh\n").unwrap();
        for (command, expected) in [
            ("npm run bench", Program::Launcher(Some(Profiler::Node))),
            ("/opt/node20/bin/node a.js", Program::Direct(Profiler::Node)),
            (".venv/bin/python3.12 -m app", Program::Direct(Profiler::PySpy)),
            ("./tool --fast", Program::Direct(Profiler::PySpy)),
            ("go test -bench .", Program::Direct(Profiler::Go)),
            ("target/release/not-built-yet", Program::Direct(Profiler::Perf)),
            ("./start", Program::Launcher(None)),
            ("ruby3.1 a.rb", Program::OtherInterpreter),
        ] {
            assert_eq!(
                Program::of(&CommandLine::new(&[command.into()], folder.path()).unwrap()),
                expected,
                "{command}"
            );
        }
    }
}
