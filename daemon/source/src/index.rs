//! The names of the workspace's files.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{WalkBuilder, WalkState};
use rustc_hash::FxHashMap;

use crate::recorded_path::is_dependency;

/// Every file that is not hidden, ignored or a dependency. Symbolic links are not followed.
#[derive(Debug, Default)]
pub(crate) struct FileIndex {
    /// By base name in lower case, and sorted.
    by_name: FxHashMap<String, Vec<PathBuf>>,
}

impl FileIndex {
    pub fn build<'a>(roots: impl Iterator<Item = &'a Path>) -> Self {
        let (sender, receiver) = mpsc::channel();
        for root in roots {
            walker(root).build_parallel().run(|| {
                Box::new(|entry| {
                    if let Ok(entry) = entry
                        && entry.file_type().is_some_and(|kind| kind.is_file())
                    {
                        sender.send(entry.into_path()).expect("the receiver outlives the walk");
                    }
                    WalkState::Continue
                })
            });
        }
        let mut index = Self::default();
        for path in receiver.try_iter() {
            index.by_name.entry(key(&path)).or_default().push(path);
        }
        for paths in index.by_name.values_mut() {
            paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
            // One root may lie inside another.
            paths.dedup();
        }
        index
    }

    /// The files with this base name, in any letter case.
    pub fn named(&self, base_name: &str) -> &[PathBuf] {
        self.by_name.get(&base_name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.named(&key(path)).iter().any(|known| known == path)
    }

    /// In no particular order.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.by_name.values().flatten().map(PathBuf::as_path)
    }
}

/// Whether a walk of `root` would come to `path`.
pub(crate) fn is_listed(root: &Path, path: &Path) -> bool {
    let wanted = path.to_owned();
    let mut walker = walker(root);
    walker.filter_entry(move |entry| wanted.starts_with(entry.path()) && is_own(entry));
    walker.build().flatten().any(|entry| entry.path() == path)
}

fn walker(root: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(root);
    // An unpacked archive has its .gitignore but no repository. Outside a repository, though, the rules of
    // the folders above have nothing to do with this one.
    let real = dunce::canonicalize(root).unwrap_or_else(|_| root.into());
    let in_repository = real.ancestors().any(|folder| folder.join(".git").exists());
    walker.require_git(in_repository).parents(in_repository).filter_entry(is_own);
    walker
}

fn is_own(entry: &ignore::DirEntry) -> bool {
    !is_dependency(Path::new(entry.file_name()))
}

fn key(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
