//! How a timed command is to be run.

use std::io;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Order {
    /// The cores that it may use. If there are none, it may use all.
    pub cores: Vec<usize>,
    /// Runs with the same number get the same layout of memory. With none, it is random.
    pub layout: Option<u64>,
    /// Whether to learn its footprint, which slows it down.
    pub is_traced: bool,
}

/// The cores that a command can be pinned to. There are none where the system cannot pin.
#[cfg(target_os = "linux")]
pub(crate) fn cores() -> Vec<usize> {
    use rustix::thread::{CpuSet, sched_getaffinity};

    let allowed = sched_getaffinity(None).unwrap_or_default();
    (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect()
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn cores() -> Vec<usize> {
    Vec::new()
}

/// Keeps this thread, and whatever it starts, on these cores.
#[cfg(target_os = "linux")]
pub(super) fn pin(cores: &[usize]) -> io::Result<()> {
    let mut set = rustix::thread::CpuSet::new();
    cores.iter().for_each(|&core| set.set(core));
    Ok(rustix::thread::sched_setaffinity(None, &set)?)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn pin(_: &[usize]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
