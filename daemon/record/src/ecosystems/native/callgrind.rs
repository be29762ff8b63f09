//! Valgrind's Callgrind, which counts every instruction, so that one run a side is enough.

use std::fs;
use std::path::PathBuf;

use flameline_store::recording::Times;
use flameline_symbols::Language;

use crate::Error;
use crate::collector::{Collector, files_in, find_tool};
use crate::command::CommandLine;
use crate::error::At;
use crate::run::Run;

const NAME: &str = "callgrind";
/// With names in full, the files of several processes can be laid end to end.
const OPTIONS: [&str; 4] = ["--tool=callgrind", "--quiet", "--trace-children=yes", "--compress-strings=no"];

pub(super) struct Callgrind;

impl Collector for Callgrind {
    fn name(&self) -> &'static str {
        NAME
    }

    fn sees(&self, language: Language) -> bool {
        super::is_native(language)
    }

    fn extension(&self) -> &'static str {
        "callgrind"
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn check(&self, _: &CommandLine) -> Result<(), Error> {
        locate().map(drop)
    }

    fn record(&self, run: &Run) -> Result<Times, Error> {
        record(run)
    }
}

fn locate() -> Result<PathBuf, Error> {
    find_tool("valgrind", "FLAMELINE_VALGRIND").ok_or_else(|| {
        Error::Profiler(
            "callgrind is part of Valgrind; install `valgrind`, or set FLAMELINE_VALGRIND to its path".into(),
        )
    })
}

fn record(run: &Run) -> Result<Times, Error> {
    if run.steps.iter().any(|step| step.chooses_rounds()) {
        return Err(Error::Profiler(
            "the benchmarks' harness runs for a fixed time, so counts of instructions do not compare; use perf".into(),
        ));
    }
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
            // The arguments may be secrets.
            let shown = |line| {
                if str::starts_with(line, "cmd:") {
                    format!("cmd: {}\n", program.unwrap_or_default())
                } else {
                    line.into()
                }
            };
            whole.extend(text.split_inclusive('\n').map(shown));
        }
    }
    fs::write(run.profile, whole).map_err(|cause| Error::unreadable(NAME, cause))?;
    Ok(times)
}
