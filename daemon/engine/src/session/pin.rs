//! A baseline that is kept in the workspace, so that it outlives its file and the daemon.

use std::path::{Path, PathBuf};
use std::{fs, io};

use flameline_workspace::{Sides, atomic, snapshot};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::outcome::Outcome;

const FOLDER: &str = ".flameline/pin";
const RECORD: &str = "pin.json";
const SNAPSHOT: &str = "pinned.flameline";

/// Stored beside the copy, so the serialized form is kept for ever.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Pin {
    /// The `baseline` setting that it stands in for. Under any other it does not apply.
    pub instead_of: Vec<String>,
}

impl Pin {
    pub fn read(root: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(root.join(FOLDER).join(RECORD)).ok()?).ok()
    }

    /// The profile argument of the copy.
    pub fn side() -> Vec<String> {
        vec![format!("{FOLDER}/{SNAPSHOT}")]
    }

    /// Blocks. The record is written last, so a pin that is cut short is no pin.
    pub fn save(&self, root: &Path, outcome: &Outcome) -> Result<()> {
        let Outcome { sides, spec, choices, .. } = outcome;
        let kept = match &sides.baseline {
            None => &sides.current,
            Some(_) if spec.baseline.is_empty() && !spec.previous => return Err(Error::NothingToPin),
            // The side that follows its file stays live, wherever it is shown.
            Some(_) if spec.swapped && !spec.swaps_named_sides() => &sides.current,
            Some(baseline) => baseline,
        };
        let folder = root.join(FOLDER);
        fs::create_dir_all(&folder).map_err(|cause| cannot("make", &folder, cause))?;
        atomic::write(&folder.join(".gitignore"), |out| out.write_all(b"*\n"))?;
        snapshot::save(
            &folder.join(SNAPSHOT),
            &Sides { baseline: None, current: kept.clone(), saved: None },
            choices,
        )?;
        Ok(atomic::write(&folder.join(RECORD), |out| Ok(serde_json::to_writer(out, self)?))?)
    }

    pub fn remove(root: &Path) -> Result<()> {
        let paths: [PathBuf; 2] = [RECORD, SNAPSHOT].map(|name| root.join(FOLDER).join(name));
        paths.iter().try_for_each(|path| match fs::remove_file(path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cannot("remove", path, cause)),
            _ => Ok(()),
        })
    }
}

fn cannot(verb: &str, path: &Path, cause: io::Error) -> Error {
    io::Error::other(format!("cannot {verb} {}: {cause}", path.display())).into()
}
