//! The rules of analysis, each on a profile small enough to work out by hand.

mod arithmetic;
mod call_trees;
mod cases;
mod costs;
mod follow_names;
mod follow_paths;
mod follow_positions;
mod follow_refactorings;
mod gate;
mod measured;
mod pairing;
mod properties;
mod recordings;
mod selection;
mod simulation;
mod sketch;
mod verdicts;
