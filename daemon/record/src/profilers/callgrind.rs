//! Valgrind's Callgrind, which counts every instruction, so that one run a side is enough.

use std::fs;
use std::path::PathBuf;

use flameline_workspace::recording::Times;

use super::{files_in, find_tool};
use crate::error::At;
use crate::run::Run;
use crate::{Error, Profiler};

/// With names in full, the files of several processes can be laid end to end.
const OPTIONS: [&str; 4] = ["--tool=callgrind", "--quiet", "--trace-children=yes", "--compress-strings=no"];

pub(super) fn locate() -> Result<PathBuf, Error> {
    find_tool("valgrind", "FLAMELINE_VALGRIND").ok_or_else(|| {
        Error::Profiler(
            "callgrind is part of Valgrind; install `valgrind`, or set FLAMELINE_VALGRIND to its path".into(),
        )
    })
}

pub(super) fn record(run: &Run) -> Result<Times, Error> {
    let times = run.each_step(|step| {
        let mut command = step.beside(locate()?);
        command.args(OPTIONS).arg(format!("--callgrind-out-file={}/%p.callgrind", run.scratch.display()));
        command.arg("--").arg(step.program()?).args(step.arguments());
        run.finish(command, &mut ())
    })?;
    let mut whole = String::new();
    for path in files_in(run.scratch, "callgrind") {
        let text = String::from_utf8_lossy(&fs::read(&path).at(&path)?).into_owned();
        let program = text.lines().find_map(|line| line.strip_prefix("cmd:")?.split_whitespace().next());
        if !program.is_some_and(|program| run.is_scaffolding(&run.side.command.folder.join(program))) {
            whole.push_str(&text);
        }
    }
    fs::write(run.profile, whole).map_err(|cause| Error::unreadable(Profiler::Callgrind, cause))?;
    Ok(times)
}
