//! Times a command at two revisions, and runs it under its ecosystem's profiler.
//!
//! The `scheduler` decides what to run next, and knows no language. An `experiment` carries that out: `timing`
//! measures the runs with no profiler, and a `collector` of one of the `ecosystems` profiles the others. `reasons` counts
//! calls, lines and allocations. A `proof` then undoes hunks, to find those that cause a rise.
//!
//! Three things hold however a recording ends: no process that it started is left running, no git worktree
//! is left registered, and earlier results are replaced only by complete new ones. Each is the `Drop` of one
//! type: `Child`, `Worktree` and `Results`. The folders of one that was killed are a `Lease`, which the next removes.

mod activity;
mod agreement;
mod baseline;
mod bisect;
mod build_folder;
mod cases;
mod collector;
mod command;
mod ecosystems;
mod ending;
mod error;
mod experiment;
mod file_kinds;
mod footprint;
mod instrument;
mod lease;
mod own_code;
mod pair;
mod preparation;
mod process;
mod profiled;
mod proof;
mod ready;
mod reasons;
mod recorder;
mod recording;
mod request;
mod results;
mod run;
mod scaffolding;
mod scheduler;
mod side;
mod sources;
mod steps;
mod timing;
mod trial;
mod twin;
mod worktree;

use std::process::ExitCode;

pub use bisect::{Bisected, Bisection, Commit, Finding, Quantity, bisect};
pub use ecosystems::profiler_names;
pub use error::Error;
pub use lease::Lease;
pub use recording::record;
pub use request::{Compare, Compared, Observer, Recorded, Request};

/// The recorder starts copies of its own program as helpers. If this process is one, does that job and gives its
/// outcome. A program that records must ask before it reads its arguments.
pub fn act_as_helper() -> Option<std::io::Result<ExitCode>> {
    ecosystems::act_as_runner().or_else(ecosystems::act_as_rustc).or_else(timing::act_as_supervisor)
}
