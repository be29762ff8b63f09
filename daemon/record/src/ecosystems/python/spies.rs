//! The py-spy processes of one run: two for each Python.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::INTERVAL;
use crate::collector::files_in;
use crate::command::{CommandLine, program_name};
use crate::error::At;
use crate::process::{Child, Ending, Exit, Output, wait_at_most};
use crate::run::{Companion, Run};
use crate::{Error, activity};

/// Waits are measured without py-spy, and need only be placed.
const WAITING_INTERVAL: Duration = Duration::from_millis(13);
/// A Python that has not reported within this time was started without `sitecustomize.py`.
const REPORTS_WITHIN: Duration = Duration::from_millis(150);
const PATIENCE: Duration = Duration::from_secs(5);
const RECORD: [&str; 4] = ["record", "--format", "speedscope", "--full-filenames"];
const FORBIDDEN: [&str; 4] = ["permission denied", "not permitted", "requires root", "access is denied"];

pub(super) struct Spies<'a> {
    run: &'a Run<'a>,
    py_spy: PathBuf,
    at_work: BTreeMap<u32, Spy>,
    /// The processes that have had their spies.
    followed: BTreeSet<u32>,
    /// The Pythons that were running at the last search, and when that was.
    last_found: (Vec<u32>, Instant),
    /// The last error that a py-spy printed.
    said: Option<String>,
}

struct Spy {
    /// It samples the threads that run.
    running: Child,
    /// It samples them all, which tells where they wait.
    all: Child,
    /// Its Python waits for it to begin.
    is_awaited: bool,
}

impl Companion for Spies<'_> {
    fn attend(&mut self, program: &Child) -> Result<bool, Error> {
        for sign in files_in(self.run.scratch, "started") {
            let Some(process) = sign.file_stem().and_then(|it| it.to_str()?.parse().ok()) else { continue };
            if self.is_launcher(process) {
                fs::remove_file(&sign).at(&sign)?;
                continue;
            }
            if sign.with_extension("attached").exists() {
                self.set_aside(process)?;
            }
            self.follow(process)?;
            self.at_work.entry(process).and_modify(|spy| spy.is_awaited = true);
            let has_begun = |child: &mut Child| child.has_written("Sampling process") || !child.is_running();
            if self
                .at_work
                .get_mut(&process)
                .is_none_or(|spy| has_begun(&mut spy.running) && has_begun(&mut spy.all))
            {
                fs::rename(&sign, sign.with_extension("attached")).at(&sign)?;
            }
        }
        for process in self.unannounced(program) {
            self.follow(process)?;
        }
        let has_ended = |_: &u32, spy: &mut Spy| !spy.running.is_running() && !spy.all.is_running();
        for (process, spy) in Vec::from_iter(self.at_work.extract_if(.., has_ended)) {
            let (has_begun, exit) = (spy.running.has_written("Sampling process"), spy.running.into_exit()?);
            // A Python that is not held may not be up yet, or be gone. One that is held may have been killed.
            if !has_begun && (exit.mentions(&FORBIDDEN) || (spy.is_awaited && self.followed.len() == 1)) {
                return Err(failure(&exit));
            }
            if !has_begun && !spy.is_awaited {
                self.followed.remove(&process);
            }
            self.said = error_of(&exit);
        }
        Ok(!files_in(self.run.scratch, "started").is_empty())
    }
}

impl<'a> Spies<'a> {
    pub fn new(run: &'a Run<'a>, py_spy: PathBuf) -> Self {
        let last_found = (Vec::new(), Instant::now());
        Self { run, py_spy, at_work: BTreeMap::new(), followed: BTreeSet::new(), last_found, said: None }
    }

    /// Gives the last error that a py-spy printed.
    pub fn finish(self) -> Result<Option<String>, Error> {
        let mut said = self.said;
        for mut spy in self.at_work.into_values().flat_map(|spy| [spy.all, spy.running]) {
            wait_at_most(PATIENCE, || !spy.is_running());
            if spy.is_running() {
                // Its Python has outlived the command.
                spy.end(Ending::Interrupt);
            }
            let has_begun = spy.has_written("Sampling process");
            let exit = spy.into_exit()?;
            if !has_begun && exit.mentions(&FORBIDDEN) {
                return Err(failure(&exit));
            }
            said = error_of(&exit);
        }
        Ok(said)
    }

    /// The Pythons that will not report by themselves, since they ignore `sitecustomize.py` or cannot find it.
    fn unannounced(&mut self, program: &Child) -> Vec<u32> {
        let mut found = Vec::from_iter(is_isolated(&self.run.side.command).then(|| program.id()));
        if self.last_found.1.elapsed() >= REPORTS_WITHIN {
            let is_python = |&process: &u32| {
                activity::program(process)
                    .is_some_and(|(it, _)| program_name(&it.to_string_lossy()).starts_with("python"))
            };
            let now = Vec::from_iter(
                activity::processes(&[program.id()])
                    .into_iter()
                    .filter(is_python)
                    .filter(|&it| !self.is_launcher(it)),
            );
            found.extend(now.iter().filter(|process| self.last_found.0.contains(process)));
            self.last_found = (now, Instant::now());
        }
        found
    }

    /// As Poetry or pip, whose work is no part of the program.
    fn is_launcher(&self, process: u32) -> bool {
        let words = activity::program(process).map(|(_, words)| words).unwrap_or_default();
        let script = words.iter().skip(1).find(|word| !word.starts_with('-'));
        script.is_some_and(|it| self.run.is_scaffolding(it.as_ref()))
    }

    /// The process has become another Python through `exec`, which its spies cannot follow.
    fn set_aside(&mut self, process: u32) -> Result<(), Error> {
        for mut spy in self.at_work.remove(&process).into_iter().flat_map(|spy| [spy.all, spy.running]) {
            spy.end(Ending::Interrupt);
            wait_at_most(PATIENCE, || !spy.is_running());
        }
        self.followed.remove(&process);
        let earlier = files_in(self.run.scratch, "attached").len();
        for extension in ["attached", "running", "all"] {
            let file = self.run.scratch.join(format!("{process}.{extension}"));
            if file.exists() {
                fs::rename(&file, file.with_file_name(format!("{process}-{earlier}.{extension}")))
                    .at(&file)?;
            }
        }
        Ok(())
    }

    fn follow(&mut self, process: u32) -> Result<(), Error> {
        if self.followed.insert(process) {
            let running = self.attach(process, "running", self.run.interval(INTERVAL), &[])?;
            let all = self.attach(process, "all", WAITING_INTERVAL, &["--idle", "--nonblocking"])?;
            self.at_work.insert(process, Spy { running, all, is_awaited: false });
        }
        Ok(())
    }

    fn attach(
        &self,
        process: u32,
        extension: &str,
        interval: Duration,
        options: &[&str],
    ) -> Result<Child, Error> {
        let mut attach = self.run.side.typed.beside(&self.py_spy);
        let rate = format!("{:.0}", 1.0 / interval.as_secs_f64());
        attach.args(RECORD).args(options).args(["--rate", &rate, "--pid", &process.to_string(), "--output"]);
        attach.arg(self.run.scratch.join(format!("{process}.{extension}")));
        Child::spawn(attach, Output::Hidden, self.run.observer)
    }
}

/// Whether the command is a Python that is told to ignore `sitecustomize.py`.
fn is_isolated(command: &CommandLine) -> bool {
    let mut flags = command.arguments().iter().map_while(|word| word.strip_prefix('-'));
    command.program_name().starts_with("python")
        && flags.any(|flag| !flag.starts_with(['-', 'm', 'c', 'W', 'X']) && flag.contains(['I', 'E', 'S']))
}

fn error_of(exit: &Exit) -> Option<String> {
    exit.last_lines.lines().find(|line| line.starts_with("Error")).map(str::to_owned)
}

fn failure(exit: &Exit) -> Error {
    if !exit.mentions(&FORBIDDEN) {
        let said = error_of(exit).unwrap_or_else(|| exit.status.to_string());
        return Error::Profiler(format!("py-spy could not read this Python ({said}); a newer py-spy may"));
    }
    let fix = if cfg!(target_os = "linux") {
        "Allow it with `sudo sysctl kernel.yama.ptrace_scope=0`; in Docker, add `--cap-add SYS_PTRACE`"
    } else if cfg!(windows) {
        "Run flameline from a terminal started as administrator"
    } else {
        "Run flameline with sudo, and use a Python other than the system's own"
    };
    Error::Profiler(format!("this system does not permit py-spy to read the Python process. {fix}"))
}
