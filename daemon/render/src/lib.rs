//! Turns results into what people see: boxes for a viewport, SVG, and text, JSON and CSV reports.
//!
//! The crate is pure, and computes no result of its own: it lays out and spells what analysis found.
//!
//! ```
//! use flameline_model::Dimension;
//! use flameline_render::format;
//!
//! assert_eq!(format::points(12.44), "+12.4 pp");
//! assert_eq!(format::delta(310.2, Dimension::Milliseconds), "+310 ms");
//! ```

pub mod answer;
pub mod format;
pub mod measured;
pub mod palette;
pub mod report;
pub mod svg;
pub mod viewer;
