//! A profiler, as the recorder sees it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, fmt};

use flameline_model::{Profile, Progress};
use flameline_store::recording::Times;
use flameline_symbols::Language;

use crate::command::CommandLine;
use crate::error::{At, Error};
use crate::run::Run;

/// Wraps a command, so that a run of it leaves a profile.
pub(crate) trait Collector: Sync {
    /// What `--profiler` calls it.
    fn name(&self) -> &'static str;

    /// That of the files that it writes.
    fn extension(&self) -> &'static str;

    /// Whether its profiles name the functions of this language.
    fn sees(&self, language: Language) -> bool;

    /// Whether it counts events one by one, so that one run a side decides.
    fn is_exact(&self) -> bool {
        false
    }

    /// Finds what would stop every run, before anything is checked out or built.
    fn check(&self, _command: &CommandLine) -> Result<(), Error> {
        Ok(())
    }

    /// Runs the side once, and writes `run.profile`.
    fn record(&self, run: &Run) -> Result<Times, Error>;

    /// Copies a run, with the paths of a checkout changed to the repository's, so that they outlive it.
    fn keep(&self, written: &Path, kept: &Path, moved: &dyn Fn(&str) -> String) -> Result<(), Error> {
        fs::write(kept, moved(&String::from_utf8_lossy(&fs::read(written).at(written)?))).at(kept)
    }
}

pub(crate) type Profiler = &'static dyn Collector;

impl fmt::Debug for dyn Collector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl PartialEq for dyn Collector {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

/// A full disk cuts a file short, and most profilers do not say so.
pub(crate) fn read(profiler: &dyn Collector, path: &Path) -> Result<Profile, Error> {
    let read = flameline_formats::read(File::open(path).at(path)?, &Default::default(), &Progress::default());
    read.map(|profiles| profiles.current).map_err(|cause| Error::unreadable(profiler.name(), cause))
}

/// Copies a run whose paths start in the folder `from`, as if it had been recorded in `to`.
pub(crate) fn keep(
    profiler: Profiler,
    written: &Path,
    kept: &Path,
    [from, to]: [&Path; 2],
) -> Result<(), Error> {
    if from == to {
        return fs::copy(written, kept).map(drop).at(kept);
    }
    profiler.keep(written, kept, &mover([from, to]))
}

/// Changes the paths in a text that start in the first folder, so that they start in the second.
pub(crate) fn mover(folders: [&Path; 2]) -> impl Fn(&str) -> String {
    let [from, to] = folders.map(spellings);
    move |text| from.iter().zip(&to).fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}

/// A path as a profile may spell it: as it is, in JSON, and in a `file:` URL.
fn spellings(folder: &Path) -> [String; 3] {
    let plain = format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR);
    let quoted = serde_json::Value::from(plain.as_str()).to_string();
    let url = url::Url::from_directory_path(folder).map_or_else(|()| plain.clone(), String::from);
    [url, quoted[1..quoted.len() - 1].to_owned(), plain]
}

/// The program that `variable` names, else `name` on the PATH.
pub(crate) fn find_tool(name: &str, variable: &str) -> Option<PathBuf> {
    which::which(env::var_os(variable).unwrap_or_else(|| name.into())).ok()
}

/// In the order of their names.
pub(crate) fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
    paths.sort();
    paths
}
