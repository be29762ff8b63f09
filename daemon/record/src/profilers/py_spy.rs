//! py-spy, for Python.
//!
//! py-spy hides the exit status of a program that it starts, so we start the program and py-spy attaches.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::{Profiler, Run, find_tool};
use crate::Error;
use crate::command::CommandLine;
use crate::error::At;
use crate::process::{Child, Exit, Output};
use flameline_workspace::recording::Times;

/// At the default 100 samples a second, a short run has too few for a verdict. Subprocesses cover
/// `multiprocessing` and launchers.
const RECORD: [&str; 8] =
    ["record", "--format", "speedscope", "--rate", "500", "--subprocesses", "--full-filenames", "--output"];

const FORBIDDEN: [&str; 4] = ["permission denied", "not permitted", "requires root", "access is denied"];

/// Also looks beside the interpreter, where pip puts it in an environment that is not activated.
pub(super) fn locate(command: &CommandLine) -> Result<PathBuf, Error> {
    let beside_python = || which::which(command.program().ok()?.with_file_name("py-spy")).ok();
    find_tool("py-spy", "FLAMELINE_PY_SPY").or_else(beside_python).ok_or_else(|| {
        Error::Profiler(
            "Python is recorded with py-spy, which is not installed. \
             Run `pip install py-spy`, or set FLAMELINE_PY_SPY to its path"
                .into(),
        )
    })
}

pub(super) fn record(run: &Run) -> Result<Times, Error> {
    let mut command = run.side.command.launch()?;
    command.args(run.side.command.arguments());
    if !run.side.worktree.as_ref().map_or(Ok(false), crate::dependencies::has_bytecode)? {
        command.env("PYTHONDONTWRITEBYTECODE", "1");
    }
    allow_tracing(&mut command);
    let start = std::time::Instant::now();
    let mut program = Child::spawn(command, Output::Shown, run.observer)?;

    // On Windows, a virtual environment's python.exe only starts the real one.
    if !cfg!(windows) && Profiler::for_command(&run.side.command).is_ok_and(|found| found == Profiler::PySpy)
    {
        // A recording that starts before Python is up, as behind pyenv's shim, loses a second to retries.
        let probe = ["dump", "--nonblocking"].map(OsStr::new);
        attach_until(run, &mut program, &probe, |exit| exit.status.success())?;
    }
    let arguments: Vec<_> = RECORD.map(OsStr::new).into_iter().chain([run.profile.as_os_str()]).collect();
    let spied = attach_until(run, &mut program, &arguments, |_| run.profile.exists())?;
    program.wait()?.require_success(run.side.command.text())?;

    let recorded = fs::read(run.profile).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let profile = recorded.and_then(without_process_frames).ok_or_else(|| no_samples(&spied))?;
    fs::write(run.profile, profile.to_string()).at(run.profile)?;
    Ok(Times { wall_ms: crate::run::milliseconds(start.elapsed()), ..Times::default() })
}

/// Runs py-spy on the program again and again, until it has worked or the program has ended.
fn attach_until(
    run: &Run,
    program: &mut Child,
    arguments: &[&OsStr],
    has_worked: impl Fn(&Exit) -> bool,
) -> Result<Exit, Error> {
    loop {
        let mut attach = run.side.command.beside(locate(&run.side.command)?);
        attach.args(arguments).args(["--pid", &program.id().to_string()]);
        let exit = Child::spawn(attach, Output::Hidden, run.observer)?.wait()?;
        if has_worked(&exit) || !program.is_running() {
            return Ok(exit);
        }
        if exit.mentions(&FORBIDDEN) {
            return Err(forbidden());
        }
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

/// py-spy roots each stack in frames that name process ids, which would be new functions in every run.
/// `None` if there are no samples.
fn without_process_frames(mut profile: Value) -> Option<Value> {
    let frames = profile.pointer("/shared/frames")?.as_array()?;
    let is_process = |frame: &Value| frame["name"].as_str().is_some_and(|name| name.starts_with("process "));
    let is_process: Vec<bool> = frames.iter().map(is_process).collect();
    let mut samples = 0;
    for thread in profile.get_mut("profiles")?.as_array_mut()? {
        for stack in thread.get_mut("samples")?.as_array_mut()? {
            let names_process = |frame: &Value| is_process.get(frame.as_u64()? as usize).copied();
            stack.as_array_mut()?.retain(|frame| names_process(frame) != Some(true));
            samples += 1;
        }
    }
    (samples > 0).then_some(profile)
}

fn no_samples(exit: &Exit) -> Error {
    let said = exit.last_lines.lines().find(|line| line.starts_with("Error"));
    Error::Profiler(format!(
        "py-spy took no sample{}. Either the command ended too soon, and needs more work, or py-spy could not \
         read it: run Python itself and not a launcher, update py-spy, and in Docker add `--cap-add SYS_PTRACE`",
        said.map(|line| format!(" ({line})")).unwrap_or_default()
    ))
}

fn forbidden() -> Error {
    let fix = if cfg!(target_os = "linux") {
        "Allow it with `sudo sysctl kernel.yama.ptrace_scope=0`; in Docker, add `--cap-add SYS_PTRACE`"
    } else if cfg!(windows) {
        "Run flameline from a terminal started as administrator"
    } else {
        "Run flameline with sudo, and use a Python other than the system's own"
    };
    Error::Profiler(format!("this system does not permit py-spy to read the Python process. {fix}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn process_frames_leave_the_stacks() {
        let frames =
            json!([{ "name": "process" }, { "name": "process 12:\"python a.py\"" }, { "name": "f" }]);
        let profile =
            json!({ "shared": { "frames": frames }, "profiles": [{ "samples": [[1, 0, 2], [1]] }] });
        assert_eq!(without_process_frames(profile).unwrap()["profiles"][0]["samples"], json!([[0, 2], []]));
        assert_eq!(without_process_frames(json!({ "shared": { "frames": [] }, "profiles": [] })), None);
    }
}
