//! The source that a side ran: a commit, and copies of the files that differed from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Description;

/// The folder of copies. They are named by [`fingerprint`], so that no test runner or compiler picks one up.
pub const SOURCES: &str = ".sources";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceState {
    /// Where the repository was; outside git, the command's folder. The paths in both sides' runs start here.
    pub root: PathBuf,
    /// The command's folder within `root`, with `/`. It is empty for `root` itself.
    pub subfolder: String,
    /// The full hash. `None` outside git, where `files` are those that were sampled.
    pub commit: Option<String>,
    /// What differed from the commit when the recording began, untracked files included, by path from `root`.
    pub files: BTreeMap<String, FileState>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileState {
    /// The name of its copy.
    Copied(String),
    /// It is large, or untracked and no source code, like a file of secrets.
    NotCopied,
    Deleted,
}

impl Description {
    /// A file as the side ran it, or `None` if it had no such file or that is not known.
    ///
    /// `path` starts at the repository's root. `repository` is any folder of a clone that has the commit.
    pub fn source_of(&self, repository: &Path, path: &str) -> io::Result<Option<Vec<u8>>> {
        match (self.source.files.get(path), &self.source.commit) {
            (Some(FileState::Copied(name)), _) => {
                let bytes = fs::read(self.folder.join(SOURCES).join(hexadecimal(name)?))?;
                match fingerprint(&bytes) == *name {
                    true => Ok(Some(bytes)),
                    false => Err(io::Error::other(format!("the recording's copy of {path} is damaged"))),
                }
            }
            (Some(_), _) | (None, None) => Ok(None),
            (None, Some(commit)) => committed(repository, hexadecimal(commit)?, path),
        }
    }
}

/// The SHA-256 of a file's bytes.
pub fn fingerprint(bytes: &[u8]) -> String {
    crate::load::sha256(bytes).expect("reading from memory cannot fail")
}

/// A description may come from anyone, so a name in it must be no path and no option.
fn hexadecimal(name: &str) -> io::Result<&str> {
    match !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        true => Ok(name),
        false => Err(io::Error::other("the recording's description is damaged: a hash is not hexadecimal")),
    }
}

fn committed(repository: &Path, commit: &str, path: &str) -> io::Result<Option<Vec<u8>>> {
    let show = |kind: &str, name: &str| {
        let mut git = Command::new("git");
        git.current_dir(repository).env("GIT_NO_LAZY_FETCH", "1").args(["cat-file", kind, name]).output()
    };
    let file = show("blob", &format!("{commit}:{path}"))?;
    if file.status.success() {
        return Ok(Some(file.stdout));
    }
    match show("commit", commit)?.status.success() {
        true => Ok(None),
        false => Err(io::Error::other(format!("{} has no commit {commit}", repository.display()))),
    }
}
