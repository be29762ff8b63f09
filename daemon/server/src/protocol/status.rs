//! What a comparison is, and how its last load went.

use flameline_analysis::Matching;
use flameline_model::Warning;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct ComparisonStatus {
    pub id: String,
    /// The id of its workspace folder. It equals `id` on the folder's own status.
    pub folder: String,
    /// Whether this is the folder's active comparison, or a tab that shows it.
    pub active: bool,
    pub baseline: Option<SideStatus>,
    pub current: Option<SideStatus>,
    /// Whether the baseline is `previous`, and so can be pinned.
    pub previous: bool,
    pub pinned: bool,
    /// Differs for each new result, and is 0 while there is none.
    pub generation: u64,
    /// What the last good result holds.
    pub result: Option<ResultStatus>,
    pub loading: Option<LoadingStatus>,
    /// Why the last load failed. The last good result stays.
    pub error: Option<String>,
    /// Whether the last load was cancelled.
    pub cancelled: bool,
    /// The result's warnings and the daemon's own, such as `polling`.
    pub warnings: Vec<Warning>,
    /// What is wrong with `flameline.toml`. The last good settings stay.
    pub settings_error: Option<String>,
    /// The choices made in the editor. The client stores them as they are, and hands them back after a
    /// restart.
    #[ts(type = "unknown")]
    pub overrides: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct SideStatus {
    /// Short, for a status bar.
    pub label: String,
    /// The profile arguments, with paths made absolute.
    pub sources: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct ResultStatus {
    /// Whether it has two sides. A snapshot has both in `current`, and `previous` has none at first.
    pub compared: bool,
    /// The labels of its sides. After a failed load they need not be the sides that were asked for.
    pub baseline: Option<String>,
    pub current: String,
    /// How the total moved and which functions explain it, in a sentence.
    pub headline: String,
    #[serde(rename = "match")]
    pub matching: Matching,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct LoadingStatus {
    pub message: String,
    /// From 0 to 1, when the size is known.
    pub fraction: Option<f64>,
}
