//! The readers and writers, through the crate's public interface.

mod support;

mod callgrind;
mod chunked;
mod corpus;
mod cprofile;
mod decoding;
mod detection;
mod firefox;
mod folded;
mod invariants;
mod jfr;
mod mutation;
mod otlp;
mod perf;
mod pprof;
mod prefixes;
mod producers;
mod scrub;
mod speedscope;
mod trace;
mod tracers;
mod v8;
mod writing;
