//! The readers and writers, through the crate's public interface.

mod support;

mod corpus;
mod cprofile;
mod decoding;
mod firefox;
mod invariants;
mod jfr;
mod mutation;
mod otlp;
mod perf;
mod trace;
mod detection;
mod folded;
mod pprof;
mod speedscope;
mod v8;
mod writing;
