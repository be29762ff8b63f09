//! Requests that write a file, atomically, from a comparison's last good result.

use serde::Deserialize;
use ts_rs::TS;

#[derive(Debug, Deserialize, TS)]
#[ts(export, optional_fields)]
pub struct ExportParams {
    pub id: String,
    #[ts(type = "\"json\" | \"csv\" | \"svg\"")]
    pub format: String,
    /// A path or a `file:` URI.
    pub path: String,
    /// For an SVG. By default it is differential when there are two sides.
    pub differential: Option<bool>,
    #[ts(type = "\"current\" | \"combined\"", optional)]
    pub widths: Option<String>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct SaveSnapshotParams {
    pub id: String,
    /// A path or a `file:` URI.
    pub path: String,
}
