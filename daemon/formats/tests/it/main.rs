//! The readers and writers, through the crate's public interface.

mod support;

mod decoding;
mod detection;
mod folded;
mod pprof;
mod speedscope;
mod v8;
mod writing;
