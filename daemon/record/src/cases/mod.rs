//! Makes both sides of a test suite or a set of benchmarks do the same work.
//!
//! Each side's first run reports its cases. The [`Plan`] then leaves out those that differ between the sides, and gives
//! each benchmark the same rounds on both. All later runs follow it, so that totals and profiles compare like with like.

mod edited;
mod plan;
mod report;

pub(crate) use edited::Edits;
pub(crate) use plan::Plan;
pub(crate) use report::{Definition, Reported, Reports};
