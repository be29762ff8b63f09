//! Build tools that also run what they build. The building must be no part of the measurement.
//!
//! Cargo and Go each run a program through a runner, if they are given one. Ours only notes what would have run.
//! So the tool does all that the user typed, once, and each run is then those programs alone.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, io};

use crate::collector::files_in;
use crate::command::CommandLine;
use crate::error::At;
use crate::process::{Child, Output};
use crate::side::Side;
use crate::{Error, Observer};

const RUNNER_FLAG: &str = "--note-program-in";
/// Set for the runner of a tool that deletes its programs when it has run them.
pub(super) const COPY_PROGRAMS: &str = "FLAMELINE_COPY_PROGRAMS";

/// If this process was started as a build tool's runner, does that job and gives its outcome.
pub(crate) fn act_as_runner() -> Option<io::Result<ExitCode>> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|flag| flag == RUNNER_FLAG)?;
    let folder = PathBuf::from(arguments.next()?);
    let words = arguments.map(|word| word.to_string_lossy().into_owned()).collect();
    Some(note_program(&folder, words).map(|()| ExitCode::SUCCESS))
}

fn note_program(folder: &Path, mut words: Vec<String>) -> io::Result<()> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).map_err(io::Error::other)?.as_nanos();
    let place = folder.join(format!("{now}-{}", std::process::id()));
    let program = std::path::absolute(words.first().ok_or(io::ErrorKind::InvalidInput)?)?;
    words[0] = program.to_string_lossy().into_owned();
    if env::var_os(COPY_PROGRAMS).is_some() {
        let copy = place.join(program.file_name().unwrap_or_default());
        fs::create_dir(&place).and_then(|()| fs::copy(&program, &copy))?;
        words[0] = copy.to_string_lossy().into_owned();
    }
    let env = env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value))).collect();
    let noted = serde_json::to_vec(&CommandLine { words, folder: env::current_dir()?, env })?;
    fs::write(place.with_extension("json"), noted)
}

/// A runner, and the programs that it has noted.
pub(super) struct Runner {
    folder: PathBuf,
}

impl Runner {
    /// Each build of a side has another `name`.
    pub fn new(side: &Side, name: &str) -> Result<Self, Error> {
        let folder = side.scratch().join(name);
        // A build that failed may have noted some.
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).at(&folder)?;
        Ok(Self { folder })
    }

    pub fn words(&self) -> Result<[String; 3], Error> {
        let words: [OsString; 3] =
            [env::current_exe().at("flameline")?.into(), RUNNER_FLAG.into(), (&self.folder).into()];
        Ok(words.map(|word| word.to_string_lossy().into_owned()))
    }

    /// The tool's standard output would say that tests passed which have not run.
    pub fn programs(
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
