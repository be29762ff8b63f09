//! What a profile argument names.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use flameline_formats::secrets::mask_url;
use flameline_store::recording::{DESCRIPTION, SideFolders};
use url::Url;

use crate::{pyroscope, walk};

const WILDCARDS: [char; 3] = ['*', '?', '['];

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Stdin,
    /// A file, or a folder of runs. It need not exist yet.
    Path(PathBuf),
    /// The runs under `folder` that match `pattern`, which starts at its first wildcard.
    Glob {
        folder: PathBuf,
        pattern: String,
    },
    Url(String),
    /// What follows `pyroscope:`.
    Pyroscope(String),
}

impl Argument {
    /// Relative paths start at `root`. A file that exists is itself, even if its name looks like a glob.
    pub fn parse(text: &str, root: &Path) -> Self {
        let (scheme, rest) = text.split_once(':').unwrap_or_default();
        match scheme.to_ascii_lowercase().as_str() {
            _ if text == "-" => Self::Stdin,
            "http" | "https" => Self::Url(text.to_owned()),
            "pyroscope" => Self::Pyroscope(rest.to_owned()),
            "file" => Self::Path(file_of_uri(text).unwrap_or_else(|| root.join(text))),
            _ => Self::on_disk(text, root),
        }
    }

    /// What to watch: the file, the folder, or the folder that a glob starts in.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) | Self::Glob { folder: path, .. } => Some(path),
            _ => None,
        }
    }

    /// The files that loading it would read right now. Those of a recording are its sides' runs and descriptions.
    pub fn files(&self) -> Vec<PathBuf> {
        let Self::Path(path) = self else { return self.list().and_then(Result::ok).unwrap_or_default() };
        let folders = match SideFolders::of(path) {
            Some(SideFolders { baseline, current }) => baseline.into_iter().chain([current]).collect(),
            None if path.is_dir() => vec![path.clone()],
            None => return Vec::from_iter(path.is_file().then(|| path.clone())),
        };
        let of_folder = |folder: PathBuf| {
            let description = Some(folder.join(DESCRIPTION)).filter(|file| file.is_file());
            Self::Path(folder).list().and_then(Result::ok).into_iter().flatten().chain(description)
        };
        folders.into_iter().flat_map(of_folder).collect()
    }

    /// What to call it in a message: relative to `root`, and without credentials.
    pub fn label(&self, root: &Path) -> String {
        let shown = |path: &Path| match path.strip_prefix(root) {
            Ok(relative) if !relative.as_os_str().is_empty() => relative.display().to_string(),
            _ => path.display().to_string(),
        };
        match self {
            Self::Stdin => "standard input".to_owned(),
            Self::Path(path) => shown(path),
            Self::Glob { folder, pattern } => shown(&folder.join(pattern)),
            Self::Url(url) => mask_url(url),
            Self::Pyroscope(query) => pyroscope::label(query),
        }
    }

    /// Whether reading it would talk to another machine, as a Windows share does too.
    pub fn needs_network(&self, root: &Path) -> bool {
        match self.path() {
            Some(path) => is_share(path) && !(is_share(root) && path.starts_with(root)),
            None => *self != Self::Stdin,
        }
    }

    /// The files of a folder or a glob, sorted, or `None` for anything else.
    pub(crate) fn list(&self) -> Option<io::Result<Vec<PathBuf>>> {
        let paths: io::Result<Vec<PathBuf>> = match self {
            Self::Path(folder) if folder.is_dir() => {
                fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
            }
            Self::Glob { folder, pattern } => walk::matches(folder, pattern),
            _ => return None,
        };
        Some(paths.map(|mut paths| {
            paths.retain(|path| is_run_name(path) && path.is_file());
            paths.sort();
            paths
        }))
    }

    fn on_disk(text: &str, root: &Path) -> Self {
        let (start, relative) = match (text.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => (home, Path::new(rest)),
            _ => (root.to_owned(), Path::new(text)),
        };
        let parts: Vec<Component<'_>> = relative.components().collect();
        let joined = |parts: &[Component<'_>]| -> PathBuf {
            start.join(PathBuf::from_iter(parts)).components().collect()
        };
        let is_wild = |part: &Component<'_>| matches!(part, Component::Normal(name) if name.to_string_lossy().contains(WILDCARDS));
        // A share is never probed here: whether the network may be used is decided later.
        let exists = |path: PathBuf| !is_share(relative) && path.exists();
        match (0..parts.len()).find(|&at| is_wild(&parts[at]) && !exists(joined(&parts[..=at]))) {
            Some(at) => {
                let pattern = PathBuf::from_iter(&parts[at..]).to_string_lossy().into_owned();
                Self::Glob { folder: joined(&parts[..at]), pattern }
            }
            None => Self::Path(joined(&parts)),
        }
    }
}

fn file_of_uri(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok()?.to_file_path().ok()
}

fn is_share(path: &Path) -> bool {
    use std::path::Prefix::{Disk, VerbatimDisk};

    matches!(path.components().next(), Some(Component::Prefix(prefix)) if !matches!(prefix.kind(), Disk(_) | VerbatimDisk(_)))
}

/// Hidden files, backups and unfinished downloads are no runs.
fn is_run_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with('.') && !["~", ".tmp", ".part"].iter().any(|ending| name.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_starts_at_its_first_wildcard() {
        let glob = Argument::parse("./runs/v*/cpu-?.json", Path::new("/shop[1]"));
        assert_eq!(glob.path(), Some(Path::new("/shop[1]/runs")));
    }

    #[test]
    fn a_file_that_exists_is_no_glob() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("cpu[1].json"), "").unwrap();
        assert_eq!(
            Argument::parse("cpu[1].json", root.path()),
            Argument::Path(root.path().join("cpu[1].json"))
        );
    }

    #[cfg(windows)]
    #[test]
    fn a_share_needs_the_network_and_a_drive_does_not() {
        let root = Path::new(r"C:\work");
        assert!(Argument::parse(r"\\host\share\a.json", root).needs_network(root));
        assert!(!Argument::parse(r"D:\a.json", root).needs_network(root));
    }
}
