//! How to load.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use flameline_model::{Progress, Unit};

use crate::{Input, Settings};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// Start from [`Loader::new`] and change what differs.
#[derive(Clone, Debug)]
pub struct Loader {
    /// Where relative paths start. Labels are relative to it too.
    pub root: PathBuf,
    /// What a folded file's numbers are. A snapshot keeps its own.
    pub unit: Option<Unit>,
    /// The same, chosen for this very comparison, so that it goes before a snapshot's too.
    pub unit_override: Option<Unit>,
    pub max_input: u64,
    pub timeout: Duration,
    /// Whether URLs are fetched, and `perf` is run on its recordings. Off in a workspace that is not trusted.
    pub network: bool,
    /// Whether standard input and named pipes may be read. A language server must not.
    pub pipes: bool,
    pub keep: Keep,
    /// Whether the command needs two sides. Only then is a lone pprof file with negative values a difference
    /// without being labelled as one.
    pub compares: bool,
    /// Inputs of earlier loads. A URL among them is not fetched again, nor an unchanged file read.
    pub known: Vec<Arc<Input>>,
    pub progress: Arc<Progress>,
}

/// What to keep a private copy of, for hashes and snapshots. A file without one is read again when they are
/// asked for, which fails if it has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Nothing,
    /// What cannot be read twice: pipes, responses, and the inputs inside a snapshot.
    Streams,
    /// For a process that outlives the files it read.
    Everything,
}

impl Loader {
    /// A loader that uses neither the network nor pipes, and keeps nothing.
    pub fn new(root: &Path, settings: &Settings) -> Self {
        Self {
            root: root.to_owned(),
            unit: settings.choices.unit,
            unit_override: None,
            max_input: settings.max_input.unwrap_or(flameline_formats::DEFAULT_MAX_INPUT),
            timeout: settings.timeout.unwrap_or(DEFAULT_TIMEOUT),
            network: false,
            pipes: false,
            keep: Keep::Nothing,
            compares: false,
            known: Vec::new(),
            progress: Arc::default(),
        }
    }
}
