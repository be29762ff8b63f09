//! A baseline that is kept in the workspace, so that it outlives its file and the daemon.
//!
//! The copy may be the only one there is, so nothing but unpinning removes it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::atomic::{self, WriteError};

type Result<T> = std::result::Result<T, WriteError>;

const FOLDER: &str = ".flameline/pin";
const IGNORE: &str = ".flameline/pin/.gitignore";
const RECORD: &str = ".flameline/pin/pin.json";
const COPY: &str = ".flameline/pin/pinned.flameline";

/// Stored beside the copy, so the serialized form is kept for ever.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Pin {
    /// The `baseline` setting that it stands in for. Under any other it does not apply.
    pub instead_of: Vec<String>,
}

impl Pin {
    pub fn read(root: &Path) -> Option<Self> {
        let record = Some(root.join(RECORD)).filter(|record| record.is_file())?;
        serde_json::from_slice(&fs::read(record).ok()?).ok()
    }

    /// The profile argument of the copy.
    pub fn side() -> Vec<String> {
        vec![COPY.to_owned()]
    }

    pub fn copy_in(root: &Path) -> PathBuf {
        root.join(COPY)
    }

    /// Blocks. The record is written last, so a pin that is cut short is no pin.
    /// An earlier copy is kept under another name, unless it `is_replaced`.
    pub fn save(
        &self,
        root: &Path,
        is_replaced: bool,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        atomic::write_own(root, IGNORE, |out| out.write_all(b"*\n"))?;
        if !is_replaced {
            Self::lift(root)?;
            keep_earlier_copy(root)?;
        }
        atomic::write_own(root, COPY, fill)?;
        self.apply(root)
    }

    /// Makes the copy that is there the baseline.
    pub fn apply(&self, root: &Path) -> Result<()> {
        atomic::write_own(root, RECORD, |out| Ok(serde_json::to_writer(out, self)?))
    }

    /// Ends the pin, and leaves its copy.
    pub fn lift(root: &Path) -> Result<()> {
        remove(root, RECORD)
    }

    pub fn remove_copy(root: &Path) -> Result<()> {
        remove(root, COPY)
    }
}

fn keep_earlier_copy(root: &Path) -> Result<()> {
    let mut names = (1..).map(|number| root.join(FOLDER).join(format!("earlier-{number}.flameline")));
    let free = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    unless_absent(fs::rename(root.join(COPY), free), root.join(COPY))
}

fn remove(root: &Path, file: &str) -> Result<()> {
    atomic::own_folder(root, FOLDER)?;
    unless_absent(fs::remove_file(root.join(file)), root.join(file))
}

fn unless_absent(result: io::Result<()>, path: PathBuf) -> Result<()> {
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(WriteError { path, cause }),
        _ => Ok(()),
    }
}
