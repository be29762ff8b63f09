//! The source that a side ran: a commit, and copies of the files that differed from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::{fingerprint, git};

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
    /// It is large or binary, may hold secrets, or is untracked and no code that the command used.
    NotCopied,
    Deleted,
}

/// The source with its copies at hand, so that it outlives the recording's folder. A pin keeps it in this form.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedSource {
    pub state: SourceState,
    /// By name, in Base64.
    copies: BTreeMap<String, String>,
}

impl RecordedSource {
    /// Reads the copies in a side's folder. One that cannot be read is an error only when it is asked for.
    pub fn read(state: SourceState, side: &Path) -> Self {
        let copy = |file: &FileState| {
            let FileState::Copied(name) = file else { return None };
            let bytes = fs::read(side.join(SOURCES).join(hexadecimal(name).ok()?)).ok()?;
            Some((name.clone(), BASE64_STANDARD.encode(bytes)))
        };
        Self { copies: state.files.values().filter_map(copy).collect(), state }
    }

    /// Files as the side ran them, each `None` if it had no such file or that is not known.
    ///
    /// `paths` start at the repository's root. `repository` is any folder of a clone that has the commit.
    pub fn files(&self, repository: &Path, paths: &[String]) -> io::Result<Vec<Option<Vec<u8>>>> {
        let committed = match &self.state.commit {
            Some(commit) => git::files(repository, &git::commit(repository, hexadecimal(commit)?)?, paths)?,
            None => vec![None; paths.len()],
        };
        let file = |(path, committed): (&String, _)| match self.state.files.get(path) {
            Some(FileState::Copied(name)) => {
                let bytes =
                    self.copies.get(hexadecimal(name)?).and_then(|it| BASE64_STANDARD.decode(it).ok());
                let damaged = || io::Error::other(format!("the recording's copy of {path} is damaged"));
                bytes.filter(|bytes| fingerprint(bytes) == *name).map(Some).ok_or_else(damaged)
            }
            Some(_) => Ok(None),
            None => Ok(committed),
        };
        paths.iter().zip(committed).map(file).collect()
    }
}

/// A description may come from anyone, so a name in it must be no path and no option.
fn hexadecimal(name: &str) -> io::Result<&str> {
    match !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        true => Ok(name),
        false => Err(io::Error::other("the recording's description is damaged: a hash is not hexadecimal")),
    }
}
