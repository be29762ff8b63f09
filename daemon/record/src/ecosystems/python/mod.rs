//! py-spy, attached to every Python that a command starts.
//!
//! py-spy hides the exit status of a program that it starts, and cannot see through a launcher. So we start the
//! command, and `sitecustomize.py` holds each Python until py-spy has attached. py-spy's own search for subprocesses
//! would miss the short ones.

mod instruments;
mod speedscope;
mod spies;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use flameline_store::recording::Times;
use flameline_symbols::Language;

use super::ecosystem::{Ecosystem, Program};
use crate::Error;
use crate::collector::{Collector, Profiler, files_in, find_tool};
use crate::command::CommandLine;
use crate::error::At;
use crate::instrument::{Allocations, Instrument, Tally};
use crate::run::Run;
use crate::side::Side;
use speedscope::Speedscope;
use spies::Spies;

const NAME: &str = "py-spy";
/// At py-spy's default of 10 ms, a short run has too few samples for a verdict.
const INTERVAL: Duration = Duration::from_millis(2);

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

    fn counter(&self, _: &CommandLine, profiler: Profiler) -> Option<&'static dyn Instrument<Tally>> {
        (profiler.name() == NAME).then_some(&instruments::Counter)
    }

    fn allocation_sampler(
        &self,
        _: &CommandLine,
        profiler: Profiler,
    ) -> Option<&'static dyn Instrument<Allocations>> {
        (profiler.name() == NAME).then_some(&instruments::Sampler)
    }

    fn confine_build(&self, build: &mut Command, side: &Side) -> Result<(), Error> {
        hook(build, side, &hook_folder(side), false)
    }

    fn prepare(&self, command: &mut Command, run: &Run) -> Result<(), Error> {
        hook(command, run.side, &hook_folder(run.side), run.is_compared)?;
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

    fn sees(&self, language: Language) -> bool {
        language == Language::Python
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

fn is_comprehension(function: &str) -> bool {
    ["<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>"].iter().any(|it| function.ends_with(it))
}

fn hook_folder(side: &Side) -> PathBuf {
    side.scratch().join("python")
}

/// Makes the side's Pythons import its own code, through a module in `folder`. With `has_cases`, pytest
/// and pyperf report those.
fn hook(command: &mut Command, side: &Side, folder: &Path, has_cases: bool) -> Result<(), Error> {
    let hook = folder.join("sitecustomize.py");
    if !hook.exists() {
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&hook, include_str!("sitecustomize.py")))
            .at(&hook)?;
    }
    let given = side.command.variable("PYTHONPATH");
    let plugins = has_cases.then(|| side.scratch().join("python-plugins"));
    plugins.iter().filter(|it| !it.exists()).try_for_each(|it| add_plugins(it).at(it))?;
    let folders =
        [folder.to_owned()].into_iter().chain(given.iter().flat_map(env::split_paths)).chain(plugins);
    command.env("PYTHONPATH", env::join_paths(folders).map_err(std::io::Error::other).at(folder)?);
    command
        .env("FLAMELINE_PYTHON_ROOT", &side.root)
        .env("FLAMELINE_PYTHON_WORKING_TREE", &side.sources.state.root);
    command.env("FLAMELINE_PYTHON_CACHE", side.scratch().join("pycache"));
    Ok(())
}

/// pytest finds its own as it would an installed one. Naming it in a variable would stop a pytest that has another path.
fn add_plugins(folder: &Path) -> std::io::Result<()> {
    let about = folder.join("flameline-0.dist-info");
    fs::create_dir_all(&about)?;
    fs::write(folder.join("flameline_pytest.py"), include_str!("flameline_pytest.py"))?;
    fs::write(folder.join("flameline_pyperf.py"), include_str!("flameline_pyperf.py"))?;
    fs::write(folder.join("flameline_cases.py"), include_str!("flameline_cases.py"))?;
    fs::write(about.join("METADATA"), "Metadata-Version: 2.1\nName: flameline\nVersion: 0\n")?;
    fs::write(about.join("entry_points.txt"), "[pytest11]\nflameline = flameline_pytest\n")
}

fn record(run: &Run) -> Result<Times, Error> {
    let mut command = run.side.command.whole()?;
    hook(&mut command, run.side, run.scratch, run.is_compared)?;
    command.env("FLAMELINE_PYTHON_RECORDER", std::process::id().to_string());
    allow_tracing(&mut command);
    let py_spy = locate(&run.side.typed)?;
    let mut spies = Spies::new(run, py_spy);
    let finished = run.watch(command, &mut spies)?;
    let said = spies.finish()?;
    let times = run.require_success(finished)?;

    // A Python that was killed could not note its own CPU time.
    let cpu = |sign: &PathBuf| fs::read_to_string(sign.with_extension("cpu")).ok()?.parse::<f64>().ok();
    let noted: Option<f64> = files_in(run.scratch, "attached").iter().map(cpu).sum();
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

fn no_samples(said: Option<String>) -> Error {
    Error::Profiler(format!(
        "{NAME} took no sample{}. The command may end too soon, or start no Python, or start it without PYTHONPATH",
        said.map(|line| format!(" ({line})")).unwrap_or_default()
    ))
}
