//! Telling whether a file is still the one that was read.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// File systems take their time from a clock that ticks about this seldom.
const TICK: Duration = Duration::from_millis(20);

/// FAT, and others that keep no fraction of a second.
const COARSE_TICK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    modified: Option<SystemTime>,
    /// Tells a file from its replacement, even one with the same size and a preserved time.
    identity: [i64; 4],
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self { size: metadata.len(), modified: metadata.modified().ok(), identity: identity(metadata) }
    }

    /// Whether an open file was written to. Renaming another over it leaves what is being read whole.
    pub fn differs_in_content(&self, later: &Self) -> bool {
        (self.size, self.modified) != (later.size, later.modified)
    }

    /// How long until any further write must change the stamp.
    pub fn unsettled_for(&self) -> Duration {
        let Some(modified) = self.modified else { return Duration::ZERO };
        let is_coarse = modified.duration_since(UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
        let tick = if is_coarse { COARSE_TICK } else { TICK };
        modified.elapsed().map_or(Duration::ZERO, |age| tick.saturating_sub(age))
    }
}

#[cfg(unix)]
fn identity(metadata: &Metadata) -> [i64; 4] {
    use std::os::unix::fs::MetadataExt;

    [metadata.dev() as i64, metadata.ino() as i64, metadata.ctime(), metadata.ctime_nsec()]
}

#[cfg(not(unix))]
fn identity(metadata: &Metadata) -> [i64; 4] {
    let created = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    [0, 0, 0, created.map_or(0, |time| time.as_nanos() as i64)]
}
