//! The names of the workspace's files.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use flameline_symbols::recorded_path::{RecordedPath, is_dependency};
use ignore::{WalkBuilder, WalkState};
use rustc_hash::FxHashMap;

/// Every file that is not hidden, ignored or a dependency. Symbolic links are not followed.
#[derive(Debug, Default)]
pub(crate) struct FileIndex {
    /// By base name in lower case.
    by_name: FxHashMap<String, NameGroup>,
}

/// The files of one base name, of which there may be thousands: `index.ts`, `__init__.py`.
#[derive(Debug, Default)]
struct NameGroup {
    /// Sorted by `folders`, so that paths which end alike lie together.
    paths: Vec<PathBuf>,
    /// For each path, its folders in lower case, from its own up to its root.
    folders: Vec<Vec<String>>,
}

impl FileIndex {
    /// `version` adds files to the disk's, and takes away those that are `None`.
    pub fn build<'a, File>(
        roots: impl Iterator<Item = &'a Path>,
        version: &FxHashMap<PathBuf, Option<File>>,
    ) -> Self {
        let mut files: Vec<(PathBuf, usize)> = Vec::new();
        for root in roots {
            let (sender, receiver) = mpsc::channel();
            walker(root).build_parallel().run(|| {
                Box::new(|entry| {
                    if let Ok(entry) = entry
                        && entry.file_type().is_some_and(|kind| kind.is_file())
                    {
                        let depth = entry.depth();
                        sender.send((entry.into_path(), depth)).expect("the receiver outlives the walk");
                    }
                    WalkState::Continue
                })
            });
            files.extend(receiver.try_iter().filter(|(path, _)| !version.contains_key(path)));
            let added = version.iter().filter(|(_, file)| file.is_some()).map(|(path, _)| path);
            files.extend(
                added.filter_map(|path| Some((path.clone(), path.strip_prefix(root).ok()?.iter().count()))),
            );
        }
        // One root may lie inside another.
        files.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()).then(b.1.cmp(&a.1)));
        files.dedup_by(|a, b| a.0.as_os_str() == b.0.as_os_str());
        let mut by_name: FxHashMap<String, Vec<(PathBuf, usize)>> = FxHashMap::default();
        files.into_iter().for_each(|file| by_name.entry(key(&file.0)).or_default().push(file));
        Self { by_name: by_name.into_iter().map(|(name, files)| (name, NameGroup::of(files))).collect() }
    }

    /// The files with this base name, in any letter case.
    pub fn named(&self, base_name: &str) -> &[PathBuf] {
        self.by_name.get(&base_name.to_lowercase()).map_or(&[], |same_named| &same_named.paths)
    }

    /// The files that are named like `path` and share the most folders with its end. Those whose whole path
    /// is that end come first.
    pub fn nearest(&self, path: &RecordedPath) -> &[PathBuf] {
        let Some(NameGroup { paths, folders }) = self.by_name.get(&path.base_name().to_lowercase()) else {
            return &[];
        };
        let mut range = 0..paths.len();
        for (depth, folder) in path.segments.iter().rev().skip(1).enumerate() {
            let (wanted, rest) = (folder.to_lowercase(), &folders[range.clone()]);
            let start = range.start + rest.partition_point(|file| file.get(depth) < Some(&wanted));
            let end = range.start + rest.partition_point(|file| file.get(depth) <= Some(&wanted));
            if !paths[start..end].iter().any(|file| path.common_suffix(file) > depth + 1) {
                break;
            }
            range = start..end;
        }
        &paths[range]
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.named(&key(path)).iter().any(|known| known == path)
    }

    /// In no particular order.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.by_name.values().flat_map(|same_named| &same_named.paths).map(PathBuf::as_path)
    }
}

impl NameGroup {
    /// Takes each path with its depth below its root.
    fn of(files: Vec<(PathBuf, usize)>) -> Self {
        let is_alone = files.len() == 1;
        let with_folders = |(path, depth): (PathBuf, usize)| {
            let folders = path.ancestors().take(if is_alone { 0 } else { depth }).skip(1).map(key);
            (folders.collect(), path)
        };
        let mut files: Vec<(Vec<String>, PathBuf)> = files.into_iter().map(with_folders).collect();
        files.sort_by(|a, b| a.0.cmp(&b.0));
        let (folders, paths) = files.into_iter().unzip();
        Self { paths, folders }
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
