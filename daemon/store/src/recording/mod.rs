//! What `flameline record` writes beside a side's runs, so that a recording describes itself.
//!
//! ```text
//! runs/
//!   baseline/  run-1.cpuprofile …  .recording.json  .sources/
//!   current/   run-1.cpuprofile …  .recording.json  .sources/
//!     .cases/1/  run-1.cpuprofile …  .recording.json  .sources/
//!     .allocated/  run-1.pb.gz …  .recording.json  .sources/
//! ```
//!
//! The additions are hidden, so a side is still a plain folder of runs. The first release wrote none of them. Each folder
//! in `.cases` is the same side of a recording in which one test or benchmark ran alone. Each side's `.allocated` holds its
//! allocations.

mod source;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use flameline_model::Observations;
use serde::{Deserialize, Serialize};

pub use source::{FileState, RecordedSource, SOURCES, SourceState};

pub const BASELINE: &str = "baseline";
pub const CURRENT: &str = "current";
pub const DESCRIPTION: &str = ".recording.json";
/// Where `record` writes when it is told no folder.
pub const DEFAULT_FOLDER: &str = ".flameline/runs";
pub const CASES: &str = ".cases";
pub const ALLOCATIONS: &str = ".allocated";
pub const VERSION: u32 = 1;

/// One side of a recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub version: u32,
    /// When the recording began, in RFC 3339. Two sides with the same one were taken in turns.
    pub started: String,
    /// What reports call the side: the revision as it was typed, or "working tree".
    pub name: String,
    /// Without the `NAME=value` words in front of it, and with `***` for any value that may be a secret.
    pub command: Vec<String>,
    pub profiler: String,
    pub source: SourceState,
    /// The profiled runs. A recording that was only timed has none.
    pub runs: Vec<RecordedRun>,
    /// The runs with no profiler, which a recording of two sides has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timed: Option<Arc<Observations>>,
    /// What the runs lack.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The folder that it was read from.
    #[serde(skip)]
    pub folder: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedRun {
    /// Its name in the side's folder.
    pub file: String,
    pub bytes: u64,
    /// From 0. The other side's run of the same turn was taken right before or after it.
    pub turn: usize,
    /// From 0, among the runs of both sides.
    pub order: usize,
    /// The user ended it, so it may be shorter than the others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_interrupted: bool,
    #[serde(flatten)]
    pub times: Times,
}

/// What a profiled run took. What the system or the profiler cannot tell is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Times {
    pub wall_ms: f64,
    /// Of the command and all that it started.
    pub cpu_ms: Option<f64>,
    /// The CPU time that the profile stands for, which leaves out a launcher such as npm.
    pub profiled_cpu_ms: Option<f64>,
    /// For how long none of its threads could run. Unlike wall time less CPU time, it does not grow when the
    /// machine is busy.
    pub waiting_ms: Option<f64>,
}

/// The folders that a recording's folder stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SideFolders {
    pub baseline: Option<PathBuf>,
    pub current: PathBuf,
}

impl Description {
    /// `None` for a folder with no description.
    pub fn read(side: &Path) -> io::Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Version {
            version: u32,
        }
        let path = side.join(DESCRIPTION);
        if !path.is_file() {
            return Ok(None);
        }
        let bytes = fs::read(path)?;
        let damaged = |cause| io::Error::other(format!("its {DESCRIPTION} is damaged: {cause}"));
        if serde_json::from_slice::<Version>(&bytes).map_err(damaged)?.version > VERSION {
            return Err(io::Error::other("a newer Flameline recorded it; upgrade to open it"));
        }
        Ok(Some(Self { folder: side.to_owned(), ..serde_json::from_slice(&bytes).map_err(damaged)? }))
    }

    /// The entry of a file in the side's folder, unless something else has been written over it.
    pub fn run(&self, file: &Path) -> Option<&RecordedRun> {
        let (name, bytes) = (file.file_name()?, file.metadata().ok()?.len());
        self.runs.iter().find(|run| name == run.file.as_str() && run.bytes == bytes)
    }
}

impl SideFolders {
    /// `None` unless `record` wrote into `folder`. A baseline left from an earlier recording is no part of it.
    pub fn of(folder: &Path) -> Option<Self> {
        let (baseline, current) = (folder.join(BASELINE), folder.join(CURRENT));
        let started = |side| Description::read(side).ok().flatten().map(|side| side.started);
        holds_runs(&current).then(|| Self {
            baseline: (holds_runs(&baseline) && started(&baseline) == started(&current))
                .then(|| baseline.clone()),
            current: current.clone(),
        })
    }

    /// The last recording that was made in `root` with no folder named.
    pub fn last(root: &Path) -> Option<Self> {
        Self::of(&root.join(DEFAULT_FOLDER))
    }
}

/// Whether the first release, which wrote no description, gave its runs such a name.
pub fn is_first_release_run(name: &str) -> bool {
    let parts = name.strip_prefix("run-").and_then(|rest| rest.split_once('.'));
    parts.is_some_and(|(number, extension)| {
        !number.is_empty()
            && number.bytes().all(|byte| byte.is_ascii_digit())
            && ["cpuprofile", "speedscope.json", "pb.gz", "perf.txt"].contains(&extension)
    })
}

fn holds_runs(side: &Path) -> bool {
    let mut entries = fs::read_dir(side).into_iter().flatten().flatten();
    side.join(DESCRIPTION).is_file()
        || entries.any(|entry| entry.file_name().to_string_lossy().starts_with("run-"))
}

/// Where a side's folder holds the recording of a case alone.
pub fn case_folder(side: &Path, number: usize) -> PathBuf {
    side.join(CASES).join(number.to_string())
}

/// What a [`CaseLine`](flameline_model::CaseLine) keeps of its text.
pub fn line_fingerprint(text: &str) -> String {
    crate::fingerprint(text.trim().as_bytes())[..8].to_owned()
}
