//! Which folders to watch for some targets, and which of their events matter.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// As many as Linux follows. It ends a loop of links.
const MAX_LINKS: usize = 40;

/// A file, or a folder with the files in it that matter. None of them need exist.
pub struct Target {
    pub path: PathBuf,
    pub files: Vec<PathBuf>,
}

/// Its paths have no link in their folders, since that is how events name them.
#[derive(Debug, Default)]
pub struct Interest {
    /// The entries whose coming, going or changing matters.
    entries: HashSet<PathBuf>,
    /// The folders in which every entry matters.
    listed: HashSet<PathBuf>,
}

impl Interest {
    pub fn in_targets(targets: &[Target]) -> Self {
        let mut interest = Self::default();
        for Target { path, files } in targets {
            interest.follow(path);
            if path.is_dir() {
                let folders = files.iter().filter_map(|file| file.parent()).chain([path.as_path()]);
                let folders: HashSet<_> = folders.collect();
                interest.listed.extend(folders.iter().filter_map(|folder| folder.canonicalize().ok()));
            }
        }
        interest
    }

    /// Folders are watched and never files, because a watch on a file does not outlive a rename over it.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        let parents = self.entries.iter().filter_map(|entry| entry.parent());
        parents.chain(self.listed.iter().map(PathBuf::as_path))
    }

    pub fn concerns(&self, path: &Path) -> bool {
        self.entries.contains(path)
            || path.parent().is_some_and(|folder| self.listed.contains(folder))
            || self.folders().any(|folder| folder == path)
    }

    /// Adds each link on the way to `path`, and the last entry on that way whose folder exists.
    fn follow(&mut self, path: &Path) {
        let mut pending = vec![path.to_owned()];
        for _ in 0..MAX_LINKS {
            let Some(path) = pending.pop() else { break };
            self.entries.extend(path.ancestors().find_map(entry));
            for link in path.ancestors().filter(|ancestor| ancestor.is_symlink()).filter_map(entry) {
                if let (Some(folder), Ok(target)) = (link.parent(), link.read_link()) {
                    pending.push(folder.join(target));
                }
                self.entries.insert(link);
            }
        }
    }
}

fn entry(path: &Path) -> Option<PathBuf> {
    let folder = path.parent()?.canonicalize().ok().filter(|folder| folder.is_dir())?;
    Some(folder.join(path.file_name()?))
}
