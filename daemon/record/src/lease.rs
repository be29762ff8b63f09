//! Temporary folders that a later recording removes if their own was killed.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use crate::error::{At, Error};

/// A sort of temporary folder.
pub(crate) struct Kind {
    pub prefix: &'static str,
    /// The file that marks a folder as of this sort. Its recording keeps it locked.
    pub mark: &'static str,
    /// It may hold secrets, so only the user may read it.
    pub is_private: bool,
}

/// A side's checkout, the copies of ignored files in it, and its runs' environment.
pub(crate) const SCRATCH: Kind = Kind { prefix: "flameline-", mark: ".flameline-lease", is_private: true };

/// Removed when dropped.
pub struct Lease {
    /// With no links in it, which is how profilers name files.
    path: PathBuf,
    _lock: File,
    _folder: TempDir,
}

impl Lease {
    /// Also removes the folders of this kind in `parent` whose recordings are dead.
    pub(crate) fn new(kind: &Kind, parent: &Path) -> Result<Self, Error> {
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            let is_of_kind = entry.file_name().to_string_lossy().starts_with(kind.prefix)
                && entry.file_type().is_ok_and(|it| it.is_dir());
            if is_of_kind
                && File::open(entry.path().join(kind.mark)).is_ok_and(|mark| mark.try_lock().is_ok())
            {
                // Another recording may be removing it too.
                let _ = fs::remove_dir_all(entry.path());
            }
        }

        let mut builder = tempfile::Builder::new();
        builder.prefix(kind.prefix);
        #[cfg(unix)]
        if kind.is_private {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        }
        let folder = builder.tempdir_in(parent).at(parent)?;
        let path = dunce::canonicalize(folder.path()).at(folder.path())?;
        // It gets its name once it is locked. The text makes git ignore the folder, where the mark is a `.gitignore`.
        let mut mark = NamedTempFile::new_in(&path).at(&path)?;
        mark.write_all(b"*\n").at(&path)?;
        // On a file system with no locks, nobody can take this one either.
        let _ = mark.as_file().try_lock();
        Ok(Self { _lock: mark.persist(path.join(kind.mark)).at(&path)?, path, _folder: folder })
    }

    pub(crate) fn scratch() -> Result<Self, Error> {
        Self::new(&SCRATCH, &std::env::temp_dir())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}
