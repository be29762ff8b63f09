//! The names of the workspace's files.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{WalkBuilder, WalkState};
use rustc_hash::FxHashMap;

use crate::recorded_path::{RecordedPath, is_dependency};

/// Every file that is not hidden, ignored or a dependency. Symbolic links are not followed.
#[derive(Debug, Default)]
pub(crate) struct FileIndex {
    /// By base name in lower case, and sorted.
    by_name: FxHashMap<String, Vec<PathBuf>>,
    /// The files that share a base name, as thousands of `index.ts` may, by their folder's name and their own.
    by_folder: FxHashMap<(String, String), Vec<PathBuf>>,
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
        for (name, paths) in &mut index.by_name {
            paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
            // One root may lie inside another.
            paths.dedup();
            for path in paths.iter().filter(|_| paths.len() > 1) {
                let folder = path.parent().map(key).unwrap_or_default();
                index.by_folder.entry((folder, name.clone())).or_default().push(path.clone());
            }
        }
        index
    }

    /// The files with this base name, in any letter case.
    pub fn named(&self, base_name: &str) -> &[PathBuf] {
        self.by_name.get(&base_name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    /// Some of the files that are named like `path`, among them all that end most like it.
    pub fn nearest(&self, path: &RecordedPath) -> &[PathBuf] {
        let in_folder = path.segments.last_chunk().and_then(|[folder, name]: &[String; 2]| {
            self.by_folder.get(&(folder.to_lowercase(), name.to_lowercase()))
        });
        let in_folder = in_folder.filter(|files| files.iter().any(|file| path.common_suffix(file) > 1));
        in_folder.map_or_else(|| self.named(path.base_name()), Vec::as_slice)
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
