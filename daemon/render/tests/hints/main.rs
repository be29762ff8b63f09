//! Hints, on profiles small enough to work out by hand and on real recordings.

mod edits;
mod hover;
mod labels;
mod light;
mod lines;
mod project;
mod recorded;
