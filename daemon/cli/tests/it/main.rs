//! The binary, end to end.

mod annotate;
mod delta;
mod faults;
mod pprof_peer;
mod remote;
mod reports;
mod settings;
mod sides;
mod snapshots;
mod support;
mod svg;
