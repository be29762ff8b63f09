//! Requests that choose what is compared. Each answers at once; the load follows in `flameline/status`.
//!
//! A side is a list of profile arguments: paths, `file:` URIs, folders, globs or URLs, or `["previous"]`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use flameline_engine::Matching;
use flameline_render::viewer::{ViewRequest, ViewResponse};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

/// Lists every comparison, the folders' first.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct ComparisonsParams {}

/// Opens a tab on a profile, a snapshot, a file that holds a difference, or two sides.
///
/// Without a baseline, the tab shows its folder's active comparison whenever its profile is that one's
/// current side, and becomes the current side when the folder has none.
#[derive(Debug, Deserialize, TS)]
#[ts(export, optional_fields)]
pub struct OpenParams {
    /// Any string that is not in use. Opening an id again replaces what it showed.
    pub id: String,
    pub current: Vec<String>,
    pub baseline: Option<Vec<String>>,
    /// The workspace folder's id. By default, the folder that holds the profile, or else the first.
    pub folder: Option<String>,
    /// The tab's last [`super::ComparisonStatus::overrides`], after a restart. A tab that comes back
    /// this way never changes the active comparison.
    #[ts(type = "unknown", optional)]
    pub overrides: Option<Value>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct ReleaseParams {
    pub id: String,
}

/// Sets the sides of a folder's active comparison. A tab's id stands for its folder.
/// A side that is left out stays, unless the other takes its profile. An empty one is removed.
#[derive(Debug, Deserialize, TS)]
#[ts(export, optional_fields)]
pub struct SetSidesParams {
    pub id: String,
    pub baseline: Option<Vec<String>>,
    pub current: Option<Vec<String>>,
    /// A pairing for these sides alone. It is not written to `flameline.toml`.
    #[serde(rename = "match")]
    pub matching: Option<Matching>,
}

/// On the active comparison, `match` is written to `flameline.toml`; the rest are overrides.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct SetOptionsParams {
    pub id: String,
    /// Keys of `flameline.toml`, such as `match`, `basis`, `metric`, `thread`, `baseline-thread`,
    /// `weight`, `case`, `unit` and `normalize`, with `-` or `_`. `null` returns a key to its default.
    #[ts(type = "Record<string, string | number | boolean | null | undefined>")]
    pub options: Map<String, Value>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct SwapParams {
    pub id: String,
}

/// Empties both sides of a folder's active comparison. A tab's id stands for its folder.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct ClearParams {
    pub id: String,
}

/// Keeps a copy of the baseline (or, with none, of the current side) as the baseline, across runs and
/// restarts. A tab's id stands for its folder.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct PinParams {
    pub id: String,
    /// `false` goes back to the baseline that was set before.
    pub pinned: bool,
}

/// Stops a load in progress. The last good result stays.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct CancelParams {
    pub id: String,
}

/// Loads again after a cancel or a failure, and fetches URLs again.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct ReloadParams {
    pub id: String,
}

/// Records a command in a folder, at a revision and in the working tree, and makes that the folder's active
/// comparison. It answers once that has loaded, or with null if it was cancelled.
#[derive(Debug, Deserialize, TS)]
#[ts(export, optional_fields)]
pub struct RecordParams {
    pub id: String,
    /// It is split as a shell would. The other fields are the options of `flameline record`.
    pub command: String,
    pub against: String,
    pub out: Option<PathBuf>,
    pub build: Option<String>,
    pub profiler: Option<String>,
    pub runs: Option<NonZeroUsize>,
}

/// Stops the recording that is under way. It answers once nothing of it is left.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct CancelRecordingParams {}

/// Asks the viewer's question of the last good result. It is an error while the generation is 0.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct ViewParams {
    pub id: String,
    pub request: ViewRequest,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct ViewResult {
    pub generation: u64,
    pub response: ViewResponse,
}
