//! Which versions are read. A later one may give a column a new meaning, so it is refused, not guessed at.

use std::ops::RangeInclusive;

use crate::{Error, Result};

/// Vernier writes 47 or 48. 50 added `timeDeltas`, 56 shared the strings, 58 moved file names to `sources`, 60 shared
/// the tables, 66 replaced `prefix` with `prefixOffset`, and 70 moved `lib` to the frame. The others changed nothing
/// used here.
const PROCESSED: RangeInclusive<u32> = 47..=70;

/// Before 5, other processes and the libraries were JSON inside strings.
const RAW: RangeInclusive<u32> = 5..=36;

const OLDER: &str = "record it again with a current Firefox or samply, or load it at profiler.firefox.com and \
                     download it, which upgrades it";
const NEWER: &str = "update Flameline. Meanwhile samply 0.13 writes version 49, and Firefox writes a raw profile \
                     when run with MOZ_PROFILER_STARTUP=1 MOZ_PROFILER_SHUTDOWN=FILE";
const NEWER_RAW: &str = "update Flameline, or record with an earlier Firefox";

pub(super) fn check(processed: Option<u32>, raw: Option<u32>) -> Result<()> {
    let (format, version, known, newer) = match processed {
        Some(version) => ("the Firefox Profiler's processed format", version, PROCESSED, NEWER),
        None => ("the raw Gecko format", raw.unwrap_or(0), RAW, NEWER_RAW),
    };
    if known.contains(&version) {
        return Ok(());
    }
    let (first, last) = known.into_inner();
    let (age, advice) = if version < first { ("older", OLDER) } else { ("newer", newer) };
    Err(Error::invalid(format!(
        "this is version {version} of {format}, {age} than the versions {first} to {last} that Flameline reads; {advice}"
    )))
}
