//! What the webview asks and is told. The TypeScript types are generated from these.
//!
//! A graph is a plane. Across, 0 is its left edge and 1 its right. Down, row 0 is the root, and a
//! sandwich's callers have negative rows.

mod details;
mod summary;
mod table;
mod viewport;

use flameline_analysis::{Span, Weights, Width};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::details::*;
pub use self::summary::*;
pub use self::table::*;
pub use self::viewport::*;

#[derive(Debug, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
#[ts(export)]
pub enum ViewRequest {
    Summary,
    /// The boxes of a window, with those that match `search` marked.
    Viewport {
        scene: Scene,
        window: Window,
        search: String,
    },
    /// The whole graph, at most `pixels` wide and `bands` rows high.
    Minimap {
        scene: Scene,
        pixels: f64,
        bands: u32,
        search: String,
    },
    Search {
        scene: Scene,
        search: String,
    },
    /// About the frame that `target` names or, with a `step`, its neighbour.
    Details {
        scene: Scene,
        target: Target,
        step: Option<Step>,
    },
    /// A frame's whole stack as text, outermost first.
    Stack {
        scene: Scene,
        address: Address,
    },
    Table {
        query: TableQuery,
        page: TableRange,
    },
}

/// Has the `type` of its request.
#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", content = "value", rename_all = "camelCase")]
#[ts(export)]
pub enum ViewResponse {
    Summary(Box<Summary>),
    Viewport(Box<Viewport>),
    Minimap(Minimap),
    Search(SearchResult),
    /// Null when the graph has no such frame.
    Details(Option<Box<Details>>),
    Stack(String),
    Table(TablePage),
}

/// Everything that decides where frames lie.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Scene {
    pub view: View,
    /// For Aggregated, Diff and Radial.
    pub bottom_up: bool,
    /// For Diff, and a comparison's Sandwich.
    pub widths: Width,
    /// For Aggregated and Diff: whether chains fold, other than those that start at an `unfolded` call path.
    pub fold: bool,
    pub unfolded: Vec<Vec<FunctionKey>>,
    pub only_my_code: bool,
    /// Aggregated, Sandwich, Radial and every function's totals are then of the timeline's samples in it.
    pub span: Option<Span>,
    /// For Sandwich. By default, the first function of the table.
    pub centre: Option<FunctionKey>,
}

/// What is on the screen, for an export.
#[derive(Clone, Debug, Deserialize, TS)]
#[ts(export, rename = "ViewPicture")]
pub struct Picture {
    pub scene: Scene,
    /// The part of the plane that the zoom shows.
    pub left: f64,
    pub right: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub enum View {
    #[default]
    Aggregated,
    Timeline,
    Sandwich,
    Diff,
    Radial,
}

/// Names a function in a way that outlives a reload, even one that moved it. It fits in 53 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct FunctionKey(pub u64);

/// Names a frame in a way that outlives a reload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(export, rename = "FrameAddress")]
pub struct Address {
    /// The functions from the root to the frame. Only a sandwich's root is one of them.
    pub path: Vec<FunctionKey>,
    /// In a sandwich, whether the path leads through callers.
    pub callers: bool,
    /// In a timeline, the index of the lane and a time within the frame.
    pub moment: Option<(usize, f64)>,
}

/// A weight on each side. Without a baseline, that side's is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct BothSides {
    pub baseline: f64,
    pub current: f64,
}

impl From<Weights> for BothSides {
    fn from(Weights { baseline, current }: Weights) -> Self {
        Self { baseline, current }
    }
}
