//! The selected frame.

use flameline_analysis::{Span, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Address, FunctionKey};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "by", rename_all = "camelCase")]
#[ts(export, rename = "FrameTarget")]
pub enum Target {
    Point {
        row: i32,
        x: f64,
    },
    /// Where the path no longer exists, the deepest frame on it that does.
    Address {
        address: Address,
    },
    /// The function's frame that changed most, or else its widest.
    Function {
        key: FunctionKey,
    },
    /// The same, by a row of this generation.
    Row {
        row: u32,
    },
    /// A frame that matches the search, counted from 0 in reading order.
    Match {
        search: String,
        index: usize,
    },
}

/// A direction on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, rename = "FrameStep")]
pub enum Step {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, rename = "FrameDetails")]
pub struct Details {
    pub address: Address,
    pub row: i32,
    pub left: f64,
    pub right: f64,
    pub name: String,
    /// Null for a root.
    pub function: Option<FunctionSummary>,
    /// This frame's weights.
    pub instance: Measures,
    /// Whether the graph has two sides.
    pub differential: bool,
    /// Whether its path runs from callee to caller, so that it has a weight but no self weight.
    pub upward: bool,
    /// The function's verdict, in sentences.
    pub explanation: Option<String>,
    pub time: Option<Span>,
    pub chain: Option<ChainMembership>,
    /// From this frame towards the root, cut off where it is very long.
    pub stack: Vec<StackEntry>,
}

/// Where a frame stands in a chain that can fold.
#[derive(Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct ChainMembership {
    pub length: u32,
    /// 0 for the chain's first frame.
    pub position: u32,
    pub folded: bool,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct StackEntry {
    pub name: String,
    /// The file's name and the line.
    pub place: Option<String>,
    pub slot: u8,
}

/// All frames of a function together: a row of the table.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct FunctionSummary {
    pub row: u32,
    pub key: FunctionKey,
    pub name: String,
    pub recorded: String,
    /// The file and the line.
    pub place: Option<String>,
    pub slot: u8,
    pub measures: Measures,
    /// "newly observed", "no longer observed" or "moved".
    pub note: Option<&'static str>,
    /// The baseline's function, where it differs.
    pub paired_with: Option<String>,
    /// For the table's basis.
    pub verdict: Option<Verdict>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct Measures {
    #[serde(rename = "self")]
    pub own: Measure,
    pub inclusive: Measure,
}

/// One basis on both sides. A share is in per cent, and null when its total is 0.
#[derive(Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Measure {
    pub baseline: f64,
    pub current: f64,
    pub delta: f64,
    pub baseline_share: Option<f64>,
    pub current_share: Option<f64>,
    pub share_delta: Option<f64>,
    /// In per cent of the baseline's total. Null unless the function itself changed.
    pub cost: Option<f64>,
}
