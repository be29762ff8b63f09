//! What a run says of its cases.
//!
//! A plug-in in the runner's process finds a folder in `FLAMELINE_CASES`. It reads `plan.json` there, if there is
//! one, and writes a [`Reported`] a line into a `.jsonl` file of its own. A compiled runner's output is read instead.

use std::collections::BTreeMap;
use std::fs;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use flameline_model::CaseKind;
use serde::Deserialize;

/// One case of one run.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Reported {
    pub name: String,
    pub kind: CaseKind,
    pub passed: bool,
    /// A benchmark's is that of one round.
    pub ms: Option<f64>,
    #[serde(default)]
    pub resolution_ms: f64,
    /// Present if its harness takes no number of rounds, and so chose this one.
    #[serde(skip)]
    pub own_rounds: Option<f64>,
    /// What its runner can leave out whole: its file, or its program.
    pub group: String,
    /// Its time is that of the cases inside it.
    #[serde(default)]
    pub is_parent: bool,
    pub definition: Option<Definition>,
}

/// Where to look for a case's own code.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged)]
pub(crate) enum Definition {
    /// The first function that starts on this line or after it. Lines count from 1.
    At { file: PathBuf, line: u32 },
    /// A function of this name, in a file under the folder whose name ends so.
    #[serde(skip)]
    Named { function: String, folder: PathBuf, ending: String },
    /// The first function after one of these strings, in a file under the folder that names the harness. The first
    /// string that is found counts.
    #[serde(skip)]
    Labelled { labels: Vec<String>, folder: PathBuf, harness: String },
}

impl Definition {
    /// A method of `shop.Cart`. An inner class, `shop.Cart$Line` or `shop.Cart.Line`, is in its outer class's file.
    pub fn of_java(root: &Path, class: &str, method: &str) -> Self {
        let parts = Vec::from_iter(class.split('$').next().unwrap_or(class).split('.'));
        let outer = parts.iter().position(|part| part.starts_with(char::is_uppercase));
        let file = parts[..outer.map_or(parts.len(), |at| at + 1)].join(MAIN_SEPARATOR_STR);
        Self::Named { function: method.to_owned(), folder: root.to_owned(), ending: format!("{file}.java") }
    }
}

/// The cases of a run, by name. Several of one name are taken together.
#[derive(Clone, Default)]
pub(crate) struct Reports(pub BTreeMap<String, Reported>);

impl Reported {
    /// One that passed, and of which nothing else is known yet.
    pub fn new(kind: CaseKind, group: &str, name: String) -> Self {
        let group = group.to_owned();
        Self {
            name,
            kind,
            passed: true,
            ms: None,
            resolution_ms: 0.0,
            own_rounds: None,
            group,
            is_parent: false,
            definition: None,
        }
    }
}

impl Reports {
    /// Reads and removes the files that plug-ins wrote. A process that was killed may have left half a line.
    pub fn take_from(files: Vec<PathBuf>) -> Self {
        let mut reports = Self::default();
        for path in files {
            let text = fs::read_to_string(&path).unwrap_or_default();
            reports.extend(text.lines().filter_map(|line| serde_json::from_str(line).ok()));
            let _ = fs::remove_file(path);
        }
        reports
    }

    pub fn has_failure(&self) -> bool {
        self.0.values().any(|case| !case.passed)
    }
}

impl Extend<Reported> for Reports {
    fn extend<I: IntoIterator<Item = Reported>>(&mut self, cases: I) {
        for case in cases {
            match self.0.get_mut(&case.name) {
                Some(known) => {
                    known.passed &= case.passed;
                    known.ms = known.ms.zip(case.ms).map(|(first, second)| first + second);
                }
                None => drop(self.0.insert(case.name.clone(), case)),
            }
        }
    }
}
