//! Refusing to write a report over what it was made from.

use std::io;
use std::path::{Path, PathBuf};

use flameline_store::atomic::WriteError;
use flameline_store::recording::{DESCRIPTION, SOURCES};
use same_file::Handle;

use crate::Sides;

/// Fails if `output` is an input of `sides` or one of `others`, by whatever spelling or link.
pub fn check(output: &Path, sides: &Sides, others: Vec<PathBuf>) -> Result<(), WriteError> {
    // Opening a pipe would wait for its other end, and nothing is lost by writing to one.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(target) = handle(output) else { return Ok(()) };
    let mut files = others;
    let mut is_stdin = false;
    for side in sides.baseline.iter().chain([&sides.current]) {
        files.extend(side.inputs().iter().filter_map(|input| input.path()).map(Path::to_owned));
        is_stdin |= side.inputs().iter().any(|input| input.is_stdin());
        if let Some(recording) = &side.recording {
            let copies = recording.folder.join(SOURCES).read_dir().into_iter().flatten().flatten();
            files.extend(copies.map(|copy| copy.path()).chain([recording.folder.join(DESCRIPTION)]));
        }
    }
    let inputs = files.iter().filter_map(|path| handle(path));
    if inputs.chain(is_stdin.then(Handle::stdin).and_then(Result::ok)).any(|input| input == target) {
        let cause = io::Error::other("it is one of the inputs, which would be lost; choose another name");
        return Err(WriteError { path: output.to_owned(), cause });
    }
    Ok(())
}
