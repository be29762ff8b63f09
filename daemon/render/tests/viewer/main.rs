//! The viewer's answers on small profiles, against values worked out by hand.

mod details;
mod graphs;
mod numbers;
mod pictures;
mod scale;
mod search;
#[path = "../../../analysis/tests/it/sketch.rs"]
#[expect(dead_code, reason = "the analysis crate's tests use the rest")]
mod sketch;
mod support;
mod table;
mod timeline;
