//! The file in which samply names the addresses of the profile beside it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use flameline_model::{Profile, Progress};

use crate::error::Cause;

const EXTENSION: &str = "syms.json";

/// `profile.json` has `profile.syms.json`, and `profile.json.gz` has `profile.json.syms.json`.
pub(crate) fn beside(profile: &Path) -> Option<PathBuf> {
    Some(profile.with_extension(EXTENSION)).filter(|symbols| symbols.is_file())
}

/// Such a file is no run, though a folder or a glob holds it.
pub(crate) fn is_named_so(path: &Path) -> bool {
    path.to_string_lossy().strip_suffix(EXTENSION).is_some_and(|rest| rest.ends_with('.'))
}

pub(crate) fn is_needed_by(profile: &Profile) -> bool {
    profile.format == "Firefox Profiler" && profile.warnings.iter().any(|it| it.code == "unsymbolicated")
}

/// The text of the profile and then that of its symbols, which is one input to readers, hashes and snapshots.
pub(crate) fn joined<'a>(
    profile: &Path,
    symbols: &Path,
    progress: &'a Progress,
) -> Result<impl Read + Send + 'a, Cause> {
    let text = |path| Ok::<_, Cause>(flameline_formats::decode(File::open(path)?, u64::MAX, progress)?);
    Ok(text(profile)?.chain(text(symbols)?))
}
