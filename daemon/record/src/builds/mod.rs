//! Build tools that also run what they build. The building must be no part of the measurement.
//!
//! Cargo and Go each run a program through a runner, if they are given one. Ours only notes what would have run.
//! So the tool does all that the user typed, once, and each run is then those programs alone.

mod benchmarks;
mod cargo;
mod go;
mod gradle;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, io};

use crate::command::CommandLine;
use crate::error::At;
use crate::process::{Child, Output};
use crate::profilers::files_in;
use crate::side::Side;
use crate::{Error, Observer};
pub(crate) use benchmarks::{Step, same_work};
pub(crate) use cargo::{BuildFolder, shared_target_folder};
pub(crate) use go::is_test as is_go_test;
pub(crate) use gradle::OPTIONS as GRADLE_OPTIONS;

const RUNNER_FLAG: &str = "--note-program-in";

/// Whether [`plan`] builds the command's programs.
pub(crate) fn builds(command: &CommandLine) -> bool {
    cargo::action(command).is_some() || go::action(command).is_some()
}

/// What a run of the side consists of.
pub(crate) fn plan(
    side: &mut Side,
    is_compared: bool,
    observer: &Arc<dyn Observer>,
) -> Result<Vec<Step>, Error> {
    let plain = |commands: Vec<CommandLine>| commands.into_iter().map(Step::plain).collect();
    match (cargo::action(&side.command), go::action(&side.command)) {
        (Some(at), _) => cargo::programs(side, at, observer).map(plain),
        (_, Some(at)) if is_compared => benchmarks::of_go(go::programs(side, at, observer)?, side, observer),
        (_, Some(at)) => go::programs(side, at, observer).map(plain),
        _ => Ok(plain(vec![gradle::with_fresh_jvms(side)?])),
    }
}

/// If this process was started as a build tool's runner, does that job and gives its outcome.
/// A program that records must ask before it reads its arguments.
pub fn act_as_runner() -> Option<io::Result<()>> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|flag| flag == RUNNER_FLAG)?;
    let folder = PathBuf::from(arguments.next()?);
    Some(note_program(&folder, arguments.map(|word| word.to_string_lossy().into_owned()).collect()))
}

fn note_program(folder: &Path, mut words: Vec<String>) -> io::Result<()> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).map_err(io::Error::other)?.as_nanos();
    let place = folder.join(format!("{now}-{}", std::process::id()));
    let program = std::path::absolute(words.first().ok_or(io::ErrorKind::InvalidInput)?)?;
    words[0] = program.to_string_lossy().into_owned();
    // Go deletes its programs when it has run them.
    if env::var_os(go::COPY_PROGRAMS).is_some() {
        let copy = place.join(program.file_name().unwrap_or_default());
        fs::create_dir(&place).and_then(|()| fs::copy(&program, &copy))?;
        words[0] = copy.to_string_lossy().into_owned();
    }
    let env = env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value))).collect();
    let noted = serde_json::to_vec(&CommandLine { words, folder: env::current_dir()?, env })?;
    fs::write(place.with_extension("json"), noted)
}

/// A runner, and the programs that it has noted.
struct Runner {
    folder: PathBuf,
}

impl Runner {
    fn new(side: &Side) -> Result<Self, Error> {
        let folder = side.scratch().join("programs");
        fs::create_dir_all(&folder).at(&folder)?;
        Ok(Self { folder })
    }

    fn words(&self) -> Result<[String; 3], Error> {
        let words: [OsString; 3] =
            [env::current_exe().at("flameline")?.into(), RUNNER_FLAG.into(), (&self.folder).into()];
        Ok(words.map(|word| word.to_string_lossy().into_owned()))
    }

    /// The tool's standard output would say that tests passed which have not run.
    fn programs(
        &self,
        tool: Command,
        side: &Side,
        observer: &Arc<dyn Observer>,
    ) -> Result<Vec<CommandLine>, Error> {
        let typed = side.command.text();
        Child::spawn_to(tool, Some(Stdio::null()), Output::Shown, observer)?
            .wait()?
            .require_success(&typed)?;
        let read = |path: &PathBuf| serde_json::from_slice(&fs::read(path).at(path)?).at(path);
        let programs: Vec<_> = files_in(&self.folder, "json").iter().map(read).collect::<Result<_, _>>()?;
        match programs.is_empty() {
            true => Err(Error::Refused(format!("`{typed}` runs no program, so there is nothing to record"))),
            false => Ok(programs),
        }
    }
}
