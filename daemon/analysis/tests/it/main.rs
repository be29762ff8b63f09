//! The rules of analysis, each on a profile small enough to work out by hand.

mod arithmetic;
mod call_trees;
mod follow_names;
mod follow_paths;
mod follow_positions;
mod gate;
mod pairing;
mod properties;
mod recordings;
mod selection;
mod sketch;
mod verdict_rates;
mod verdicts;
