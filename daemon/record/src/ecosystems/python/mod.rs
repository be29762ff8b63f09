//! py-spy, attached to every Python that a command starts.
//!
//! py-spy hides the exit status of a program that it starts, and cannot see through a launcher. So we start the
//! command, and `sitecustomize.py` holds each Python until py-spy has attached.

mod speedscope;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use flameline_workspace::recording::Times;

use super::ecosystem::{Ecosystem, Program};
use crate::Error;
use crate::collector::{Collector, Profiler, files_in, find_tool};
use crate::command::CommandLine;
use crate::error::At;
use crate::process::{Child, Ending, Exit, Output, wait_at_most};
use crate::run::{Companion, Run};
use speedscope::Speedscope;

const NAME: &str = "py-spy";
/// At py-spy's default of 10 ms, a short run has too few samples for a verdict.
const INTERVAL: Duration = Duration::from_millis(2);
/// Waits are measured without py-spy, and need only be placed.
const WAITING_INTERVAL: Duration = Duration::from_millis(13);
/// Set for a Python that need not wait for py-spy.
const FOLLOWED: &str = "FLAMELINE_PYTHON_FOLLOWED";
const PATIENCE: Duration = Duration::from_secs(5);
const RECORD: [&str; 5] = ["record", "--format", "speedscope", "--subprocesses", "--full-filenames"];
const FORBIDDEN: [&str; 4] = ["permission denied", "not permitted", "requires root", "access is denied"];

pub(super) struct Python;

impl Ecosystem for Python {
    fn profilers(&self) -> &'static [Profiler] {
        &[&Python]
    }

    fn named(&self, name: &str) -> Option<Program> {
        match name {
            "python" | "py" | "pytest" => Some(Program::Known(&Python)),
            "uv" | "poetry" | "pipenv" | "pdm" | "hatch" => Some(Program::Launcher(Some(&Python))),
            _ => None,
        }
    }

    fn prepare(&self, command: &mut Command, run: &Run) -> Result<(), Error> {
        let folder = run.side.scratch().join("python");
        hook(command, run, &folder)?;
        command.env(FOLLOWED, "1");
        // pytest keeps a link to its newest temporary folder, which both sides would write.
        if run.side.command.variable("PYTEST_DEBUG_TEMPROOT").is_none() {
            command.env("PYTEST_DEBUG_TEMPROOT", run.side.scratch());
        }
        // The order of a set can change what a run costs. Both runs of a pair get the same, and each pair another.
        if run.side.command.variable("PYTHONHASHSEED").is_none() {
            command.env("PYTHONHASHSEED", (run.turn + 1).to_string());
        }
        Ok(())
    }
}

impl Collector for Python {
    fn name(&self) -> &'static str {
        NAME
    }

    fn extension(&self) -> &'static str {
        "speedscope.json"
    }

    fn check(&self, command: &CommandLine) -> Result<(), Error> {
        locate(command).map(drop)
    }

    fn record(&self, run: &Run) -> Result<Times, Error> {
        record(run)
    }
}

/// Also looks where pip puts it in an environment that is not activated.
fn locate(command: &CommandLine) -> Result<PathBuf, Error> {
    let beside_python = || which::which(command.program().ok()?.with_file_name("py-spy")).ok();
    let in_project =
        || command.folder.ancestors().find_map(|it| which::which(it.join(".venv/bin/py-spy")).ok());
    find_tool("py-spy", "FLAMELINE_PY_SPY").or_else(beside_python).or_else(in_project).ok_or_else(|| {
        Error::Profiler(
            "Python is recorded with py-spy, which is not installed. \
             Run `pip install py-spy`, or set FLAMELINE_PY_SPY to its path"
                .into(),
        )
    })
}

/// Makes the side's Pythons import its own code, through a module in `folder`.
fn hook(command: &mut Command, run: &Run, folder: &Path) -> Result<(), Error> {
    let (side, hook) = (run.side, folder.join("sitecustomize.py"));
    if !hook.exists() {
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&hook, include_str!("sitecustomize.py")))
            .at(&hook)?;
    }
    let given = side.command.variable("PYTHONPATH");
    let folders = [folder.to_owned()].into_iter().chain(given.iter().flat_map(env::split_paths));
    command.env("PYTHONPATH", env::join_paths(folders).map_err(std::io::Error::other).at(run.scratch)?);
    command
        .env("FLAMELINE_PYTHON_ROOT", &side.root)
        .env("FLAMELINE_PYTHON_WORKING_TREE", &side.sources.state.root);
    command.env("FLAMELINE_PYTHON_CACHE", side.scratch().join("pycache"));
    Ok(())
}

fn record(run: &Run) -> Result<Times, Error> {
    let mut command = run.side.command.whole()?;
    hook(&mut command, run, run.scratch)?;
    command.env_remove(FOLLOWED).env("FLAMELINE_PYTHON_PROFILED", "1");
    allow_tracing(&mut command);
    let py_spy = locate(&run.side.typed)?;
    let mut spies =
        Spies { run, py_spy, is_isolated: is_isolated(&run.side.command), by_process: BTreeMap::new() };
    let finished = run.watch(command, &mut spies)?;
    let said = spies.finish()?;
    let times = run.require_success(finished)?;

    // A Python that was killed could not note its own CPU time.
    let cpu = |started: &PathBuf| fs::read_to_string(started.with_extension("cpu")).ok()?.parse::<f64>().ok();
    let noted: Option<f64> = files_in(run.scratch, "started").iter().map(cpu).sum();
    let cpu_ms = noted.filter(|&cpu| cpu > 0.0).or(times.cpu_ms);

    let mut profile = Speedscope::read(&files_in(run.scratch, "running"))?;
    let waits = Speedscope::read(&files_in(run.scratch, "all")).unwrap_or_default();
    let seconds = |milliseconds: f64| milliseconds / 1e3;
    let interval = run.interval(INTERVAL).as_secs_f64();
    profile.add_waiting(&waits, times.waiting_ms.map_or(0.0, seconds), cpu_ms.map(seconds), interval);
    for path in files_in(run.scratch, "collections") {
        profile.part_collections(&String::from_utf8_lossy(&fs::read(&path).at(&path)?));
    }
    if profile.is_empty() {
        return Err(no_samples(said));
    }
    fs::write(run.profile, profile.into_json().to_string()).at(run.profile)?;
    Ok(Times { profiled_cpu_ms: cpu_ms, ..times })
}

/// Whether the command is a Python that is told to ignore `sitecustomize.py`.
fn is_isolated(command: &CommandLine) -> bool {
    let mut flags = command.arguments().iter().map_while(|word| word.strip_prefix('-'));
    command.program_name().starts_with("python")
        && flags.any(|flag| !flag.starts_with(['-', 'm', 'c', 'W', 'X']) && flag.contains(['I', 'E', 'S']))
}

struct Spies<'a> {
    run: &'a Run<'a>,
    py_spy: PathBuf,
    is_isolated: bool,
    by_process: BTreeMap<u32, Spy>,
}

struct Spy {
    /// It samples the threads that run.
    running: Child,
    /// It samples them all, which tells where they wait.
    all: Child,
    is_settled: bool,
}

impl Companion for Spies<'_> {
    fn attend(&mut self, program: &Child) -> Result<bool, Error> {
        let process = |file: PathBuf| file.file_stem()?.to_str()?.parse().ok();
        let started = files_in(self.run.scratch, "started").into_iter().filter_map(process);
        for process in started.chain(self.is_isolated.then(|| program.id())) {
            if !self.by_process.contains_key(&process) {
                let running = self.attach(process, "running", self.run.interval(INTERVAL), &[])?;
                let all = self.attach(process, "all", WAITING_INTERVAL, &["--idle", "--nonblocking"])?;
                self.by_process.insert(process, Spy { running, all, is_settled: false });
            }
        }
        for (process, spy) in self.by_process.iter_mut().filter(|(_, spy)| !spy.is_settled) {
            let has_begun = |child: &mut Child| child.has_written("Sampling process") || !child.is_running();
            spy.is_settled = has_begun(&mut spy.running) && has_begun(&mut spy.all);
            if spy.is_settled {
                let sign = self.run.scratch.join(format!("{process}.attached"));
                fs::write(&sign, "").at(&sign)?;
            }
        }
        let has_failed =
            |spy: &mut Spy| !spy.running.has_written("Sampling process") && !spy.running.is_running();
        let failed =
            self.by_process.iter_mut().find_map(|(&process, spy)| has_failed(spy).then_some(process));
        if let Some(spy) = failed.and_then(|process| self.by_process.remove(&process)) {
            let exit = spy.running.wait()?;
            // An isolated Python is not held, so it may not be up yet, or be gone.
            if !self.is_isolated || exit.mentions(&FORBIDDEN) {
                return Err(failure(&exit));
            }
        }
        Ok(!self.is_isolated && self.by_process.values().any(|spy| !spy.is_settled))
    }
}

impl Spies<'_> {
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

    /// Gives the last error that a py-spy printed.
    fn finish(self) -> Result<Option<String>, Error> {
        let mut said = None;
        for mut spy in self.by_process.into_values().flat_map(|spy| [spy.all, spy.running]) {
            wait_at_most(PATIENCE, || !spy.is_running());
            if spy.is_running() {
                // Its Python has outlived the command.
                spy.end(Ending::Interrupt);
            }
            said = error_of(&spy.into_exit()?);
        }
        Ok(said)
    }
}

/// Most Linux systems let only an ancestor trace a process, unless it names another; py-spy is a sibling.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the standard library has no safe way to make a system call before exec")]
fn allow_tracing(command: &mut Command) {
    use rustix::process::{PTracer, getpid, set_ptracer};
    use std::os::unix::process::CommandExt;

    let us_and_our_children = PTracer::ProcessID(getpid());
    // SAFETY: the closure makes one system call and allocates nothing, which is sound between fork and exec.
    unsafe {
        command.pre_exec(move || {
            // It fails on kernels that have no such restriction.
            let _ = set_ptracer(us_and_our_children);
            Ok(())
        });
    }
}

#[cfg(not(target_os = "linux"))]
fn allow_tracing(_command: &mut Command) {}

fn error_of(exit: &Exit) -> Option<String> {
    exit.last_lines.lines().find(|line| line.starts_with("Error")).map(str::to_owned)
}

fn no_samples(said: Option<String>) -> Error {
    Error::Profiler(format!(
        "{NAME} took no sample{}. The command may end too soon, or start no Python, or start it without PYTHONPATH",
        said.map(|line| format!(" ({line})")).unwrap_or_default()
    ))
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
