//! Placing functions, each case in a checkout of a few lines.

mod checkout;
mod confinement;
mod diffs;
mod edited_before;
mod edits;
mod line_map;
mod lookalikes;
mod many;
mod names;
mod outlines;
mod outside;
mod paths;
mod source_maps;
