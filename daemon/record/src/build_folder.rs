//! Cargo's target folders. Two trees must never share one.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flameline_store::fingerprint;
use serde_json::Value;

use crate::command::CommandLine;
use crate::error::{At, Error};

/// A target folder of one side's own, inside the user's. It is kept, so that dependencies are compiled once.
///
/// Cargo tells stale from fresh by time stamps alone. Two trees that share a folder therefore run each other's code.
pub(crate) struct BuildFolder {
    pub path: PathBuf,
    /// It is locked while the folder is in use, and its time stamp says when that ended.
    lock: File,
}

/// The user's target folder, if a checkout would build into it too.
pub(crate) fn shared_target_folder(command: &CommandLine, root: &Path) -> Option<PathBuf> {
    let mut folders = command.folder.ancestors();
    folders.find(|folder| folder.join("Cargo.toml").is_file())?;
    let is_set =
        ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"].iter().any(|name| command.variable(name).is_some());
    target_folder(command, None).filter(|target| is_set || !target.starts_with(root))
}

pub(crate) fn target_folder(command: &CommandLine, manifest: Option<&str>) -> Option<PathBuf> {
    let mut cargo = command.beside("cargo");
    cargo
        .args(["metadata", "--no-deps", "--format-version=1"])
        .args(manifest.map(|it| format!("--manifest-path={it}")));
    let metadata: Value = serde_json::from_slice(&cargo.output().ok()?.stdout).ok()?;
    Some(metadata["target_directory"].as_str()?.into())
}

impl BuildFolder {
    /// A checkout takes any folder whose last build is older than its own files, so that Cargo compiles them. So it
    /// gives the time when it was `checked_out`.
    pub fn take(target: &Path, root: &Path, checked_out: Option<SystemTime>) -> Result<Self, Error> {
        let parent = target.join("flameline");
        fs::create_dir_all(&parent).at(&parent)?;
        let kind = match checked_out {
            Some(_) => "checkout".to_owned(),
            None => format!("tree-{}", &fingerprint(root.as_os_str().as_encoded_bytes())[..8]),
        };
        for number in 1.. {
            let path = dunce::canonicalize(&parent).at(&parent)?.join(format!("{kind}-{number}"));
            let name = path.with_extension("lock");
            let (is_new, lock) =
                (!name.exists(), File::options().create(true).truncate(false).write(true).open(&name));
            let lock = lock.at(&name)?;
            let last_used =
                lock.metadata().and_then(|it| it.modified()).unwrap_or_else(|_| SystemTime::now());
            if (is_new || checked_out.is_none_or(|time| last_used < time)) && lock.try_lock().is_ok() {
                return Ok(Self { path, lock });
            }
        }
        unreachable!("numbers do not run out")
    }
}

impl Drop for BuildFolder {
    fn drop(&mut self) {
        let _ = self.lock.write_all(b"\n");
    }
}
