//! Where Flameline keeps what belongs to the user, and not to a repository.

use std::path::PathBuf;
use std::{env, fs, io};

use crate::fingerprint;

/// `FLAMELINE_STATE_DIR`, or `flameline` in the system's folder for such state. It is made if need be, for the
/// user's eyes only.
pub fn folder() -> io::Result<PathBuf> {
    let chosen = env::var_os("FLAMELINE_STATE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let usual = || Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("flameline"));
    let folder = chosen.or_else(usual).ok_or_else(|| io::Error::other("there is no home folder"))?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder)?;
    Ok(folder)
}

/// A file name that stands for `key`, whatever characters that holds.
pub fn name_for(key: &str) -> String {
    fingerprint(key.as_bytes())[..32].to_owned()
}
