//! A library that samples what a program asks of `malloc`, for Python and for native programs. See `sampler.c`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::collector::files_in;
use crate::error::{At, Error};
use crate::run::Run;
use crate::steps::Step;

pub(super) const LIBRARY_NAME: &str = "flameline-sampler.so";
const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sampler.so"));

/// Makes each process of a step load the library. Gives the library's path.
pub(super) fn preload(command: &mut Command, step: &Step, run: &Run) -> Result<PathBuf, Error> {
    if !cfg!(all(target_os = "linux", target_env = "gnu")) {
        return Err(Error::Profiler("that works only on Linux with glibc".into()));
    }
    let path = run.scratch.join(LIBRARY_NAME);
    if !path.exists() {
        fs::write(&path, LIBRARY).at(&path)?;
    }
    // The user's own allocator must come after it.
    let mut libraries = path.clone().into_os_string();
    libraries.push(" ");
    libraries.extend(step.variable("LD_PRELOAD"));
    command.env("LD_PRELOAD", libraries);
    Ok(path)
}

/// One allocation, which stands for those around it.
pub(super) struct Sample<'a> {
    pub bytes: f64,
    /// A large allocation is worth several samples.
    pub worth: f64,
    /// Empty for Python.
    pub program: &'a str,
    /// The lines of its stack, innermost first.
    pub frames: &'a [&'a str],
}

/// Visits each sample that the run left.
pub(super) fn each_sample(run: &Run, mut visit: impl FnMut(Sample)) -> Result<(), Error> {
    for path in files_in(run.scratch, "samples") {
        let bytes = fs::read(&path).at(&path)?;
        let text = String::from_utf8_lossy(&bytes);
        let lines = Vec::from_iter(text.lines());
        let samples = lines.chunk_by(|_, next| !next.starts_with(|first: char| first.is_ascii_digit()));
        samples.filter_map(sample).for_each(&mut visit);
    }
    Ok(())
}

fn sample<'a>(lines: &'a [&'a str]) -> Option<Sample<'a>> {
    let (first, frames) = lines.split_first()?;
    let mut fields = first.splitn(3, ' ');
    let [bytes, worth] = [fields.next()?, fields.next()?].map(|it| it.parse().ok());
    Some(Sample { bytes: bytes?, worth: worth?, program: fields.next()?, frames })
}
