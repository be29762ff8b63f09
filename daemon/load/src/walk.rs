//! The paths that a glob matches.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::{fs, io};

use glob::{MatchOptions, Pattern};
use rustc_hash::FxHashSet;

/// As in a shell: `*` stays within a folder and passes over hidden files.
const SHELL: MatchOptions = MatchOptions {
    case_sensitive: !cfg!(windows),
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

/// The glob crate follows links in circles for `**`, so it is given one component at a time.
pub(crate) fn matches(folder: &Path, pattern: &str) -> io::Result<Vec<PathBuf>> {
    let invalid = |error: glob::PatternError| io::Error::other(format!("not a valid glob: {}", error.msg));
    Pattern::new(pattern).map_err(invalid)?;
    let mut found = vec![folder.to_owned()];
    for part in Path::new(pattern) {
        let folders = std::mem::take(&mut found);
        if part == "**" {
            found = with_subfolders(folders)?;
            continue;
        }
        for folder in folders {
            let whole = Path::new(&Pattern::escape(&folder.to_string_lossy())).join(part);
            for path in glob::glob_with(&whole.to_string_lossy(), SHELL).map_err(invalid)? {
                found.push(path?);
            }
        }
    }
    Ok(found)
}

/// Each folder once, and by its own name if it is reached that way too.
fn with_subfolders(folders: Vec<PathBuf>) -> io::Result<Vec<PathBuf>> {
    let (mut found, mut seen, mut waiting) = (Vec::new(), FxHashSet::default(), VecDeque::from(folders));
    while let Some(folder) = waiting.pop_front() {
        let here = Path::new(".").join(&folder);
        if !here.is_dir() || !seen.insert(fs::canonicalize(&here)?) {
            continue;
        }
        for entry in fs::read_dir(&here)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            match name.as_encoded_bytes().starts_with(b".") {
                false if kind.is_dir() => waiting.push_front(folder.join(name)),
                false if kind.is_symlink() => waiting.push_back(folder.join(name)),
                _ => {}
            }
        }
        found.push(folder);
    }
    Ok(found)
}
