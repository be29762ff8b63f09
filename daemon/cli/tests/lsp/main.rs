//! The language server, end to end: the real binary, on its standard input and output.

mod client;
mod project;

mod browser;
mod comparisons;
mod exports;
mod faults;
mod hints;
mod neovim;
mod previous;
mod protocol;
mod settings;
mod sources;
mod staleness;
mod trust;
mod watching;
