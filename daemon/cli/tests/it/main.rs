//! The binary, end to end.

mod annotate;
mod answer;
mod blame;
mod cases;
mod changes;
mod check;
mod contract;
mod delta;
mod faults;
mod field;
mod filters;
mod inference;
mod json_reference;
mod log;
#[cfg(unix)]
mod manual;
mod overwriting;
mod perf_data;
mod pprof_peer;
mod pyroscope;
mod record;
mod remote;
mod reports;
mod runs;
mod settings;
mod sides;
mod snapshots;
mod support;
mod svg;
#[cfg(target_os = "linux")]
mod terminal;
mod threads;
