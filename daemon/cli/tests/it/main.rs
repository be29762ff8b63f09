//! The binary, end to end.

mod annotate;
mod check;
mod delta;
mod faults;
mod pprof_peer;
mod record;
mod remote;
mod reports;
mod settings;
mod sides;
mod snapshots;
mod support;
mod svg;
