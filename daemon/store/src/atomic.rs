//! Writing a file so that a full disk or a kill leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Writes beside `path`, flushes to the disk, and only then takes its place.
///
/// A symbolic link stays one, and a replaced file keeps its permissions. A device or a pipe, which cannot
/// be replaced, is written directly.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), WriteError> {
    replace(path, fill).map_err(|cause| WriteError { path: path.to_owned(), cause })
}

/// The same for a file that Flameline keeps of its own accord, at `relative` below `root`.
///
/// A cloned repository may hold a link anywhere, so none is followed: a link in the file's place is replaced,
/// and one among its folders is refused.
pub fn write_own(
    root: &Path,
    relative: &str,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), WriteError> {
    let (folder, name) = relative.rsplit_once('/').unwrap_or(("", relative));
    let path = own_folder(root, folder)?.join(name);
    take_place(&path, None, fill).map_err(|cause| WriteError { path, cause })
}

/// Makes the folder `relative` below `root`, unless the way to it has a link.
pub fn own_folder(root: &Path, relative: &str) -> Result<PathBuf, WriteError> {
    let path = root.join(relative);
    let made = match path.ancestors().take_while(|folder| *folder != root).find(|folder| folder.is_symlink())
    {
        Some(link) => Err(io::Error::other(format!("{} is a link, which is not followed", link.display()))),
        None => fs::create_dir_all(&path),
    };
    match made {
        Ok(()) => Ok(path),
        Err(cause) => Err(WriteError { path, cause }),
    }
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    match &old {
        Some(old) if !old.is_file() => return buffered(&File::create(path)?, fill),
        Some(old) if old.permissions().readonly() => return Err(io::Error::other("the file is read-only")),
        _ => {}
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    take_place(&target, old, fill)
}

fn take_place(
    target: &Path,
    old: Option<fs::Metadata>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let draft = draft_in(target.parent().unwrap_or(target))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    buffered(draft.as_file(), fill)?;
    draft.as_file().sync_data()?;
    draft.persist(target)?;
    Ok(())
}

/// The name is hidden, so that a draft left by a kill is not taken for a run of a watched folder.
fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".flameline-").make_in(folder, |path| File::create_new(path))
}

fn buffered(file: &File, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    fill(&mut out)?;
    out.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        fs::write(&path, "old").unwrap();
        let error = write(&path, |out| {
            out.write_all(&[b'x'; 200_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(error.unwrap_err().cause.kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_and_its_permissions_survive() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        write(&link, |out| out.write_all(b"new")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&real).unwrap(), "new");
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
