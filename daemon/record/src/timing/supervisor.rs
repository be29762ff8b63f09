//! A small process between the recorder and each timed command, which tells what that command alone used.
//!
//! The recorder cannot tell that itself. The system adds up the CPU time of all its children, whichever side they
//! belong to, and leaves out orphans. It also starts a child's peak memory at its parent's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::Instant;
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use super::order::Order;
use crate::command::CommandLine;
use crate::error::{At, Error};
use crate::footprint::Footprint;
use crate::process::milliseconds;

const FLAG: &str = "--supervise";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Report {
    /// As the system encodes it.
    status: i32,
    pub wall_ms: f64,
    pub cpu_ms: Option<f64>,
    /// Of its largest process.
    pub peak_bytes: Option<f64>,
    pub footprint: Option<Footprint>,
}

/// The command that runs `step` under a supervisor, which then leaves its [`Report`] in the file `report`.
pub(super) fn command(step: &CommandLine, order: &Order, report: &Path) -> Result<Command, Error> {
    let mut command = step.beside(env::current_exe().at("flameline")?);
    command.arg(FLAG).arg(serde_json::to_string(order).at(report)?).arg(report);
    command.arg(step.program()?).args(step.arguments());
    Ok(command)
}

/// If this process was started as a supervisor, does that job.
pub(crate) fn act_as_supervisor() -> Option<io::Result<ExitCode>> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|flag| flag == FLAG)?;
    let (order, report, program) = (arguments.next()?, PathBuf::from(arguments.next()?), arguments.next()?);
    let mut command = Command::new(&program);
    command.args(arguments);
    Some(
        supervise(&order, command, &report)
            .map_err(|cause| io::Error::other(format!("{}: {cause}", program.display()))),
    )
}

fn supervise(order: &OsString, command: Command, file: &Path) -> io::Result<ExitCode> {
    let report = run(&serde_json::from_slice(order.as_encoded_bytes())?, command)?;
    fs::write(file, serde_json::to_vec(&report)?)?;
    Ok(if report.status().success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Report {
    /// Stands in for the report of a supervisor that was killed.
    pub fn of_killed(wall_ms: f64, cpu_ms: Option<f64>) -> Self {
        Self { wall_ms, cpu_ms, ..Self::default() }
    }

    /// `None` if the supervisor was killed, or could not start the command.
    pub fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    #[cfg(unix)]
    pub fn status(&self) -> ExitStatus {
        std::os::unix::process::ExitStatusExt::from_raw(self.status)
    }

    #[cfg(windows)]
    pub fn status(&self) -> ExitStatus {
        std::os::windows::process::ExitStatusExt::from_raw(self.status.cast_unsigned())
    }
}

#[cfg(windows)]
fn run(_order: &Order, mut command: Command) -> io::Result<Report> {
    let start = Instant::now();
    let status = command.status()?.code().unwrap_or(1);
    Ok(Report { status, wall_ms: milliseconds(start.elapsed()), ..Report::default() })
}

#[cfg(unix)]
fn run(order: &Order, mut command: Command) -> io::Result<Report> {
    use std::os::unix::process::CommandExt;
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use rustix::process::{WaitOptions, getgid, wait};
    use signal_hook::consts::{SIGINT, SIGTERM};

    // These signals go to the whole process group, and are meant for the command.
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::new(AtomicBool::new(false)))?;
    }
    // Naming a group makes the standard library fork, so that our own code is no part of the child's peak memory.
    command.gid(getgid().as_raw());
    let start = Instant::now();
    let tree = super::tree::Tree::start(order, command)?;
    let status = loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((id, status))) if id.as_raw_pid().cast_unsigned() == tree.root => break status.as_raw(),
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(cause) => return Err(cause.into()),
        }
    };
    let wall_ms = milliseconds(start.elapsed());
    let (left_running, footprint) = tree.finish();
    let used = crate::process::used_by_children();
    Ok(Report {
        status,
        wall_ms,
        cpu_ms: used.map(|used| milliseconds(used.cpu + left_running)),
        peak_bytes: used.map(|used| used.peak_bytes),
        footprint,
    })
}
