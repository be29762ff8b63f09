//! Requests that write a file, atomically, from a comparison's last good result.

use flameline_render::viewer::Picture;
use serde::Deserialize;
use ts_rs::TS;

#[derive(Debug, Deserialize, TS)]
#[ts(export, optional_fields)]
pub struct ExportParams {
    pub id: String,
    pub format: ExportFormat,
    /// A path or a `file:` URI.
    pub path: String,
    /// For an SVG. By default it is differential when there are two sides.
    pub differential: Option<bool>,
    pub widths: Option<ExportWidths>,
    /// For an SVG of what a viewer shows, in place of those two.
    pub picture: Option<Picture>,
}

#[derive(Clone, Copy, Debug, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum ExportFormat {
    Json,
    Csv,
    Svg,
}

#[derive(Clone, Copy, Debug, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum ExportWidths {
    Current,
    Combined,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct SaveSnapshotParams {
    pub id: String,
    /// A path or a `file:` URI.
    pub path: String,
}
