//! Settings: `flameline.toml`, and the same keys as JSON.
//!
//! Each source of settings is a layer in which every key is optional. Flags and a client's options go
//! [over](Settings::over) the file.

mod edit;
mod file;
mod keys;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use flameline_analysis::Choices;
use serde::{Serialize, Serializer};

pub use edit::{set, set_path_map_entry};
pub use file::{parse, read};
pub use keys::{KEYS, from_json, parse_size, parse_timeout, parse_word};

pub const FILE_NAME: &str = "flameline.toml";

/// Serializes to what [`from_json`] reads.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    /// Profile arguments, relative to the root. An empty list is a side that was cleared.
    pub baseline: Option<Vec<String>>,
    pub current: Option<Vec<String>>,
    /// The git revision that the baseline was recorded from.
    pub since: Option<String>,
    /// A folder that holds the baseline's source. Only a flag sets it, since it may lie anywhere.
    #[serde(skip)]
    pub baseline_root: Option<std::path::PathBuf>,
    #[serde(flatten)]
    pub choices: Choices,
    /// From a recorded path or folder to one in the workspace.
    pub path_map: BTreeMap<String, String>,
    /// In bytes, after decompression.
    pub max_input: Option<u64>,
    /// For one request to a server.
    #[serde(serialize_with = "as_seconds")]
    pub timeout: Option<Duration>,
}

/// Settings that could be used, and the keys that were ignored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parsed {
    pub settings: Settings,
    pub warnings: Vec<Problem>,
}

/// Something wrong with the settings. It displays with the file's name and line, where it has them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Problem {
    pub message: String,
    /// The 1-based line of the file, or `None` for JSON.
    pub line: Option<u32>,
}

impl Settings {
    /// These settings, with `lower`'s for the keys that they leave out. Path maps are merged.
    pub fn over(&self, lower: &Self) -> Self {
        Self {
            baseline: self.baseline.clone().or_else(|| lower.baseline.clone()),
            current: self.current.clone().or_else(|| lower.current.clone()),
            since: self.since.clone().or_else(|| lower.since.clone()),
            baseline_root: self.baseline_root.clone().or_else(|| lower.baseline_root.clone()),
            choices: self.choices.over(&lower.choices),
            path_map: lower.path_map.clone().into_iter().chain(self.path_map.clone()).collect(),
            max_input: self.max_input.or(lower.max_input),
            timeout: self.timeout.or(lower.timeout),
        }
    }

    /// Whether the baseline is whatever the current side last held.
    pub fn baseline_is_previous(&self) -> bool {
        matches!(self.baseline.as_deref(), Some([only]) if only.eq_ignore_ascii_case("previous"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{FILE_NAME}:{line}: {}", self.message),
            None => out.write_str(&self.message),
        }
    }
}

fn as_seconds<S: Serializer>(time: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(|time| time.as_secs_f64()).serialize(serializer)
}
