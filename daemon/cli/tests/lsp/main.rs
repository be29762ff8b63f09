//! The language server, end to end: the real binary, on its standard input and output.

mod client;
mod project;

mod comparisons;
mod exports;
mod faults;
mod hints;
mod neovim;
mod previous;
mod protocol;
mod settings;
mod sources;
mod trust;
mod watching;

/// Says that a test cannot run here, which CI does not allow.
fn skip(test: &str, reason: &str) {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{test} cannot run: {reason}");
    println!("Skipped {test}: {reason}");
}
