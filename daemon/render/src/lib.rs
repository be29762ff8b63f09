//! Spells an answer: its sentences, hints and hovers, text, JSON and CSV reports, SVG, and the boxes of a viewport.
//!
//! The crate reads no file, and decides nothing: it lays out and spells the values that it is given.
//!
//! ```
//! use flameline_model::Dimension;
//! use flameline_render::format;
//!
//! assert_eq!(format::points(12.44), "+12.4 pp");
//! assert_eq!(format::delta(310.2, Dimension::Milliseconds), "+310 ms");
//! ```

pub mod cases;
mod counts;
pub mod format;
pub mod headline;
pub mod hover;
pub mod label;
pub mod listing;
pub mod measured;
pub mod palette;
pub mod proof;
pub mod reasons;
pub mod report;
pub mod svg;
pub mod viewer;
pub mod words;
