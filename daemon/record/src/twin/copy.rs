//! Copies from the working tree into a checkout.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::error::At;
use crate::worktree::Worktree;
use crate::{Error, Observer};

/// Tools keep what they made of the working tree's code in these folders of `node_modules`.
const PACKAGE_CACHES: [&str; 4] = [".cache", ".vite", ".vite-temp", ".vitest"];

pub(super) struct Copier<'a> {
    pub worktree: &'a Worktree,
    pub observer: &'a dyn Observer,
    /// Whether a link to a file will do.
    pub may_link: &'a (dyn Fn(&Path, &Metadata) -> bool + Sync),
}

impl<'a> Copier<'a> {
    pub fn new(worktree: &'a Worktree, observer: &'a dyn Observer) -> Self {
        Self { worktree, observer, may_link: &|_, _| false }
    }

    /// Copies a file or a folder, by its path from the root.
    pub fn copy(&self, path: &Path) -> Result<(), Error> {
        let (from, to) = (self.worktree.repository.root.join(path), self.worktree.root.join(path));
        fs::create_dir_all(to.parent().unwrap_or(&to)).at(&to)?;
        // The packages may be kept elsewhere, behind a link, and the baseline must not write there either.
        self.entry(
            &from,
            &to,
            if from.ends_with("node_modules") { from.metadata() } else { from.symlink_metadata() },
        )
    }

    fn entry(&self, from: &Path, to: &Path, found: io::Result<Metadata>) -> Result<(), Error> {
        let copied = match found {
            Ok(found) if found.is_dir() => match fs::read_dir(from) {
                Ok(entries) => return self.folder(from, to, entries),
                Err(cause) => Err(cause),
            },
            Ok(found) if found.is_symlink() => {
                self.link_target(from).and_then(|it| link(&it, to, from.is_dir()))
            }
            Ok(found) if found.is_file() && (self.may_link)(from, &found) => link(from, to, false),
            Ok(found) if found.is_file() => copy_file(from, to, &found),
            // A socket or a pipe has no contents.
            found => found.map(drop),
        };
        match copied {
            // The working tree's side cannot read it either.
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => Ok(()),
            copied => copied.at(from),
        }
    }

    fn folder(&self, from: &Path, to: &Path, entries: fs::ReadDir) -> Result<(), Error> {
        if self.observer.is_cancelled() || self.observer.is_interrupted() {
            return Err(Error::Cancelled);
        }
        fs::create_dir_all(to).at(to)?;
        let is_left_out = |path: &Path| {
            let is_cache =
                from.ends_with("node_modules") && PACKAGE_CACHES.iter().any(|it| path.ends_with(it));
            // The temporary folder may be inside the working tree.
            is_cache || self.worktree.root.starts_with(path)
        };
        let entries = Vec::from_iter(entries.flatten().filter(|entry| !is_left_out(&entry.path())));
        entries.par_iter().try_for_each(|it| self.entry(&it.path(), &to.join(it.file_name()), it.metadata()))
    }

    /// A link into the working tree, as to a package of a workspace, must lead to the checkout's version. One that
    /// leaves the tree keeps its destination.
    fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        match dunce::canonicalize(link) {
            Ok(real) => Ok(self.worktree.counterpart(&real).unwrap_or(real)),
            Err(_) => fs::read_link(link),
        }
    }
}

/// The copy keeps its date. So it is older than the checkout's sources, and a build that makes it makes it again.
fn copy_file(from: &Path, to: &Path, found: &Metadata) -> io::Result<()> {
    fs::copy(from, to)?;
    // Windows keeps the date by itself, and refuses this.
    let _ = File::open(to)?.set_modified(found.modified()?);
    Ok(())
}

#[cfg(not(windows))]
pub(super) fn link(target: &Path, place: &Path, _is_folder: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

/// Junctions need no privilege, unlike symbolic links, and are what npm makes.
#[cfg(windows)]
pub(super) fn link(target: &Path, place: &Path, is_folder: bool) -> io::Result<()> {
    if is_folder {
        junction::create(target, place)
    } else {
        std::os::windows::fs::symlink_file(target, place)
    }
}
