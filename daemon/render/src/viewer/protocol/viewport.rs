//! What is drawn. Boxes travel as columns, since a message's cost is its size.

use flameline_model::Dimension;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{BothSides, FunctionKey};

/// The part of a graph that is on the screen.
#[derive(Clone, Copy, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, rename = "ViewWindow")]
pub struct Window {
    pub left: f64,
    pub right: f64,
    /// How wide `left..right` is drawn. For Radial, the length of the outermost ring.
    pub pixels: f64,
    pub first_row: i32,
    pub rows: u32,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Viewport {
    pub frames: Frames,
    /// Runs of frames that are each too narrow to see.
    pub dust: Shapes,
    pub labels: Labels,
    /// The rows that hold something between the window's left and right, whichever rows were asked for.
    pub top_row: i32,
    pub bottom_row: i32,
    /// What shares are of.
    pub totals: BothSides,
    /// Whether colour shows deltas.
    pub differential: bool,
    pub tracks: Vec<Track>,
}

/// Rectangles, one row high.
#[derive(Debug, Default, Serialize, TS)]
#[ts(export)]
pub struct Shapes {
    pub row: Vec<i32>,
    /// In tenths of a pixel from the window's left, cut off well outside it.
    pub x: Vec<i32>,
    pub width: Vec<i32>,
    /// A slot of the summary's `fills`. In a differential graph, from -100 (less) to 100 (more).
    pub colour: Vec<i8>,
    /// The indices of the shapes that match the search.
    pub matched: Vec<u32>,
}

/// The frames that are wide enough to see.
#[derive(Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Frames {
    pub shapes: Shapes,
    /// Indices into [`Labels`].
    pub label: Vec<u32>,
    pub current: Vec<Rounded>,
    pub current_self: Vec<Rounded>,
    /// Both are empty unless the graph is differential.
    pub baseline: Vec<Rounded>,
    pub baseline_self: Vec<Rounded>,
    /// The index and the cost of each frame whose own function changed there.
    pub costs: Vec<(u32, Rounded)>,
    pub chains: Vec<Chain>,
}

/// Frames that each call only the next, with nearly the same weight.
#[derive(Debug, Serialize, TS)]
#[ts(export, rename = "FrameChain")]
pub struct Chain {
    /// The index of its first frame, which stands for them all while it is folded.
    pub frame: u32,
    pub length: u32,
    pub folded: bool,
    /// The label of its last frame.
    pub last: u32,
}

/// The functions that a viewport shows, and its roots, which have no row.
#[derive(Debug, Default, Serialize, TS)]
#[ts(export, rename = "FrameLabels")]
pub struct Labels {
    pub row: Vec<Option<u32>>,
    pub key: Vec<Option<FunctionKey>>,
    pub name: Vec<String>,
    /// The name in the profile, where tidying changed it.
    pub recorded: Vec<Option<String>>,
    /// An index into `files`.
    pub file: Vec<Option<u32>>,
    pub line: Vec<Option<u64>>,
    pub files: Vec<String>,
}

/// A metric series across a window, in equal steps of time.
#[derive(Debug, Serialize, TS)]
#[ts(export, rename = "MetricTrack")]
pub struct Track {
    pub name: String,
    pub dimension: Dimension,
    /// Those of the whole series, so that the scale holds still while panning.
    pub least: f64,
    pub greatest: f64,
    /// The greatest value in each step, or null before the series starts.
    pub values: Vec<Option<Rounded>>,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Minimap {
    /// Their rows are bands, counted from 0.
    pub shapes: Shapes,
    pub pixels: f64,
    pub bands: u32,
    pub top_row: i32,
    pub bottom_row: i32,
    pub differential: bool,
}

#[derive(Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct SearchResult {
    pub frames: usize,
    /// False when the graph is too large to count them all.
    pub complete: bool,
    /// Each side's share in the graph's stacks that hold a match, in per cent. Null for a side not shown.
    pub baseline_share: Option<f64>,
    pub current_share: Option<f64>,
    /// The pattern is no regular expression, so it was looked for as plain text.
    pub literal: bool,
}

/// A weight that is written without the digits that only rounding put there.
#[derive(Clone, Copy, Debug, PartialEq, TS)]
#[ts(export, rename = "RoundedWeight")]
pub struct Rounded(pub f64);

impl Serialize for Rounded {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 {
            return serializer.serialize_i64(self.0 as i64);
        }
        // Eight significant digits and at least two decimals: more than a tooltip shows.
        let shift = 10f64.powi((7 - self.0.abs().log10().floor() as i32).clamp(2, 20));
        serializer.serialize_f64((self.0 * shift).round() / shift)
    }
}
