//! A flame graph as one self-contained SVG: right as a plain image, and interactive when opened.
//!
//! The same stacks give the same bytes, so a single profile's picture does not hold its file's name.

mod colour;
mod document;
mod heading;
mod labels;
mod layout;
mod sector;

use std::io::{self, Write};

use flameline_analysis::{Basis, Comparison, Metric, Width};
use flameline_blame::Answer;

use crate::headline;
pub use colour::Palette;
pub(crate) use layout::{Frame, Graph, Kind, MARGIN};

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// Of the whole picture, in pixels.
    pub width: u32,
    /// Frames deeper than this are gathered into `(deeper)`. 0 is no limit.
    pub max_depth: u32,
    /// Puts the root on top.
    pub inverted: bool,
    /// Narrower frames, in pixels, are left out.
    pub min_width: f64,
    pub font_size: f64,
    pub labels: bool,
    /// Shows names as recorded, not tidied.
    pub raw_names: bool,
    pub palette: Palette,
    /// Off, it draws the current side alone even if there is a baseline.
    pub differential: bool,
    /// In a differential graph.
    pub widths: Width,
    pub title: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            width: 1400,
            max_depth: 32,
            inverted: false,
            min_width: 0.1,
            font_size: 12.0,
            labels: true,
            raw_names: false,
            palette: Palette::Hot,
            differential: true,
            widths: Width::Current,
            title: None,
        }
    }
}

/// `basis` and `metric` choose the delta that colours a differential graph.
pub fn write(
    out: &mut dyn Write,
    answer: &Answer,
    basis: Basis,
    metric: Metric,
    options: &Options,
) -> io::Result<()> {
    let comparison = &answer.comparison;
    let differential = options.differential && comparison.baseline().is_some();
    let widths = if differential { options.widths } else { Width::Current };
    let options = &Options { differential, widths, ..options.clone() };
    let frames = layout::frames(comparison, options);
    let graph = Graph {
        frames,
        totals: comparison.totals,
        threads: Vec::new(),
        caption: None,
        headline: headline::of(answer),
        is_radial: false,
    };
    write_graph(out, comparison, &graph, basis, metric, options)
}

pub(crate) fn write_graph(
    out: &mut dyn Write,
    comparison: &Comparison,
    graph: &Graph,
    basis: Basis,
    metric: Metric,
    options: &Options,
) -> io::Result<()> {
    let colours = colour::Colours::new(comparison, &graph.frames, basis, metric, options);
    document::Document::new(comparison, graph, colours, options).write(out)
}
