//! The profilers, one module each, and which of them a command calls for.

mod callgrind;
mod choice;
mod go;
mod jfr;
mod node;
mod perf;
mod python;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fmt};

use flameline_model::{Profile, Progress};
use flameline_workspace::recording::Times;

use crate::Error;
use crate::command::CommandLine;
use crate::error::At;
use crate::run::Run;
pub(crate) use choice::{Program, Trial, interpreter_of, is_scaffolding};
pub(crate) use perf::Binaries;
pub(crate) use python::hook as hook_python;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profiler {
    Node,
    PySpy,
    Go,
    Perf,
    Jfr,
    Callgrind,
}

impl Profiler {
    pub const ALL: [Self; 6] = [Self::Node, Self::PySpy, Self::Go, Self::Perf, Self::Jfr, Self::Callgrind];

    pub fn name(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::PySpy => "py-spy",
            Self::Go => "go",
            Self::Perf => "perf",
            Self::Jfr => "jfr",
            Self::Callgrind => "callgrind",
        }
    }

    /// Finds what would stop every run, before anything is checked out or built.
    pub(crate) fn check(self, command: &CommandLine) -> Result<(), Error> {
        match self {
            Self::Node | Self::Jfr => Ok(()),
            Self::PySpy => python::locate(command).map(drop),
            Self::Go if crate::builds::is_go_test(command) => Ok(()),
            Self::Go => Err(Error::Refused(
                "Go's own profiler records only `go test`; leave out --profiler, and a Go program gets perf"
                    .into(),
            )),
            Self::Perf => perf::locate().map(drop),
            Self::Callgrind => callgrind::locate().map(drop),
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Node => "cpuprofile",
            Self::PySpy => "speedscope.json",
            Self::Go => "pb.gz",
            Self::Perf => "perf.txt",
            Self::Jfr => "jfr",
            Self::Callgrind => "callgrind",
        }
    }

    pub(crate) fn record(self, run: &Run) -> Result<Times, Error> {
        match self {
            Self::Node => node::record(run),
            Self::PySpy => python::record(run),
            Self::Go => go::record(run),
            Self::Perf => perf::record(run),
            Self::Jfr => jfr::record(run),
            Self::Callgrind => callgrind::record(run),
        }
    }

    /// A full disk cuts a file short, and most profilers do not say so.
    pub(crate) fn read(self, path: &Path) -> Result<Profile, Error> {
        let read =
            flameline_formats::read(File::open(path).at(path)?, &Default::default(), &Progress::default());
        read.map(|profiles| profiles.current).map_err(|cause| Error::unreadable(self, cause))
    }

    /// Copies a run, with the paths of a checkout changed to the repository's, so that they outlive it.
    pub(crate) fn keep(self, written: &Path, kept: &Path, [from, to]: [&Path; 2]) -> Result<(), Error> {
        if from == to || self == Self::Jfr {
            return fs::copy(written, kept).map(drop).at(kept);
        }
        let (bytes, from, to) = (fs::read(written).at(written)?, spellings(from), spellings(to));
        let moved = |text: &str| {
            from.iter().zip(&to).fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
        };
        match self {
            Self::Go => go::join(&[bytes], kept, moved),
            _ => fs::write(kept, moved(&String::from_utf8_lossy(&bytes))).at(kept),
        }
    }
}

impl fmt::Display for Profiler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Profiler {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|profiler| profiler.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// A path as a profile may spell it: as it is, in JSON, and in a `file:` URL.
fn spellings(folder: &Path) -> [String; 3] {
    let plain = format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR);
    let quoted = serde_json::Value::from(plain.as_str()).to_string();
    let url = url::Url::from_directory_path(folder).map_or_else(|()| plain.clone(), String::from);
    [url, quoted[1..quoted.len() - 1].to_owned(), plain]
}

/// The program that `variable` names, else `name` on the PATH.
fn find_tool(name: &str, variable: &str) -> Option<PathBuf> {
    which::which(env::var_os(variable).unwrap_or_else(|| name.into())).ok()
}

/// In the order of their names.
pub(crate) fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
    paths.sort();
    paths
}
