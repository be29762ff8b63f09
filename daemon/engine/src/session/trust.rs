//! Whether a workspace's URLs may be fetched.
//!
//! A cloned repository must not send requests, least of all with the user's token. So where the client has no
//! notion of trust, the user is asked. The answer holds for those URLs in that folder, and is stored outside it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use flameline_load::{Argument, Settings};
use flameline_store::{atomic, user_state};

const ALLOWED: &str = "allowed\n";
const REFUSED: &str = "refused\n";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    Granted,
    #[default]
    Refused,
    /// The URLs of `flameline.toml` need the user's answer. Those that the client gives are the user's own.
    Ask,
}

impl From<bool> for Trust {
    fn from(trusted: bool) -> Self {
        if trusted { Self::Granted } else { Self::Refused }
    }
}

/// May the URLs of a folder's `flameline.toml` be fetched?
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FetchQuestion {
    pub root: PathBuf,
    /// The profile arguments as written, secrets included.
    pub(super) arguments: Vec<String>,
    pub answer: Option<bool>,
}

impl FetchQuestion {
    /// The URLs, as they may be shown.
    pub fn labels(&self) -> Vec<String> {
        self.arguments.iter().map(|text| Argument::parse(text, &self.root).label(&self.root)).collect()
    }

    pub fn sends_credentials(&self) -> bool {
        self.arguments.iter().any(|text| matches!(Argument::parse(text, &self.root), Argument::Pyroscope(_)))
    }

    /// The file that holds the answer. Without it, the user is asked again.
    pub fn answer_file(&self) -> io::Result<PathBuf> {
        let key = serde_json::json!([self.root.to_string_lossy(), self.arguments]).to_string();
        Ok(user_state::folder()?.join("trust").join(user_state::name_for(&key)))
    }

    /// `None` if the file names no URL.
    pub(super) fn of(root: &Path, file: &Settings) -> Option<Self> {
        let named = file.baseline.iter().chain(&file.current).flatten();
        let arguments: Vec<_> =
            named.filter(|text| Argument::parse(text, root).needs_network(root)).cloned().collect();
        let question = Self { root: root.to_owned(), arguments, answer: None };
        (!question.arguments.is_empty()).then(|| {
            let stored = question.answer_file().and_then(fs::read_to_string).ok();
            Self { answer: stored.map(|answer| answer == ALLOWED), ..question }
        })
    }

    pub(super) fn remember(&self, allowed: bool) -> io::Result<()> {
        let file = self.answer_file()?;
        fs::create_dir_all(file.parent().unwrap_or(&file))?;
        let answer = if allowed { ALLOWED } else { REFUSED };
        atomic::write(&file, |out| out.write_all(answer.as_bytes())).map_err(io::Error::other)
    }
}
