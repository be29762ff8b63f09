//! The user's word on where a recording's folders are.

use std::path::{Path, PathBuf};

use flameline_symbols::recorded_path::{Origin, RecordedPath, join};

/// The `[path-map]` of the settings: recorded prefixes, and the local folders or files that they stand for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PathMap {
    /// The longest prefix first.
    entries: Vec<(RecordedPath, PathBuf)>,
    /// The workspace folder whose settings these are.
    root: PathBuf,
}

impl PathMap {
    /// A relative local path starts at `root`.
    pub fn new(root: &Path, entries: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<Path>)>) -> Self {
        let entry = |(prefix, local): (_, _)| {
            let local = root.join::<&Path>(AsRef::as_ref(&local));
            (RecordedPath::parse(AsRef::as_ref(&prefix)), std::path::absolute(&local).unwrap_or(local))
        };
        let mut entries: Vec<_> = entries.into_iter().map(entry).collect();
        entries.sort_by_key(|(prefix, _)| std::cmp::Reverse(prefix.segments.len()));
        Self { entries, root: std::path::absolute(root).unwrap_or_else(|_| root.into()) }
    }

    /// Of equally good files in several workspace folders, keeps those of the one that names the profile.
    pub(crate) fn prefer_own<T>(&self, candidates: &mut Vec<T>, path_of: impl Fn(&T) -> &Path) {
        let is_own = |candidate: &T| path_of(candidate).starts_with(&self.root);
        if candidates.iter().any(is_own) {
            candidates.retain(is_own);
        }
    }

    /// Where each entry that applies puts `recorded`, the most specific first.
    pub(crate) fn apply<'a>(&'a self, recorded: &'a RecordedPath) -> impl Iterator<Item = PathBuf> + 'a {
        self.entries.iter().filter_map(|(prefix, local)| join(local, recorded.after(prefix)?))
    }
}

/// The path-map entry that sends `recorded` to the file that the user chose, and its neighbours with it.
pub fn path_map_entry(recorded: &str, chosen: &Path, root: &Path) -> (String, String) {
    let recorded = RecordedPath::parse(recorded);
    let local = chosen.strip_prefix(root).unwrap_or(chosen);
    // An entry for every relative path would send unrelated files to this one's folder.
    let kept = usize::from(recorded.origin != Origin::Unix);
    let shared = recorded.common_suffix(local).min(recorded.segments.len().saturating_sub(kept));
    let folder = local.ancestors().nth(shared).unwrap_or(local).to_string_lossy();
    let folder = if folder.is_empty() { ".".into() } else { folder.replace(std::path::MAIN_SEPARATOR, "/") };
    (recorded.prefix_text(recorded.segments.len() - shared), folder)
}
