//! Requests that lead between functions and source. Lines and characters count from 0, as in LSP.

use flameline_engine::{Kind, Tone, Which};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The server's own command, for a client with no viewer. It takes [`ShowInGraphArgs`], or nothing.
pub const OPEN_IN_BROWSER: &str = "flameline.openInBrowser";

/// What a code lens, and the "Show in flame graph" link of a hover, pass to the client's command
/// `flameline.showInGraph`. A row means nothing in another generation.
#[derive(Debug, Deserialize, Serialize, TS)]
#[ts(export)]
pub struct ShowInGraphArgs {
    /// The folder whose active comparison has the function.
    pub id: String,
    pub generation: u64,
    pub row: u32,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct AnnotationsChangedParams {}

/// A document's hints, for its text as the daemon last heard it.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct AnnotationsParams {
    pub uri: String,
}

#[derive(Debug, Default, Serialize, TS)]
#[ts(export)]
pub struct AnnotationsResult {
    pub generation: u64,
    /// The version of the document that the lines refer to, when it is open.
    pub version: Option<i32>,
    pub annotations: Vec<DocumentHint>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct DocumentHint {
    pub line: u32,
    pub kind: Kind,
    pub label: String,
    pub tone: Tone,
    /// The function was edited after it was profiled.
    pub stale: bool,
    /// From 0 to 1: the size of the change, or the heat of the line.
    pub strength: f64,
    /// Markdown, the same as `textDocument/hover` gives on the function's name.
    pub hover: String,
}

/// The innermost profiled function around a position, for "Show in flame graph" at the cursor.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct FunctionAtParams {
    pub uri: String,
    pub line: u32,
    pub character: u32,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export, optional_fields)]
pub struct LargestChangesParams {
    /// A folder's id.
    pub id: String,
    /// 50 by default.
    pub limit: Option<usize>,
}

#[derive(Debug, Default, Serialize, TS)]
#[ts(export)]
pub struct LargestChangesResult {
    pub generation: u64,
    pub changes: Vec<LargestChange>,
}

/// A function that the answer names or, with no baseline, a heavy one.
#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct LargestChange {
    /// Tidied for display.
    pub name: String,
    pub label: String,
    pub tone: Tone,
    /// Null if it is a library's, or its definition is not found any more.
    pub place: Option<SourcePlace>,
    pub row: u32,
}

/// The hunks whose cost is beyond noise. Null if there is no diff to price.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct BlameParams {
    pub id: String,
}

/// The tests and benchmarks that changed. Those that got slower come first.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct CasesParams {
    pub id: String,
}

/// The baseline's text of a changed file. Null if it is not at hand.
#[derive(Debug, Deserialize, TS)]
#[ts(export, optional_fields)]
pub struct BaselineSourceParams {
    pub id: String,
    /// An edit's `baselinePath`.
    pub path: String,
    /// With `current`, it gives that side's text of an edit's `path`, as it was recorded.
    pub side: Option<Which>,
}

/// Finds where to jump for a function. It may look outside the workspace, so send it only on a click.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct LocateParams {
    pub id: String,
    pub generation: u64,
    pub row: u32,
}

#[derive(Debug, Default, Serialize, TS)]
#[ts(export)]
pub struct LocateResult {
    pub place: Option<SourcePlace>,
    /// The function is not in its file any more, so the place is the file's top.
    pub gone: bool,
    /// Without a place: the path in the profile, if it has one. Only then can a file be picked.
    pub recorded: Option<String>,
    /// Without a place: what was tried, a sentence each.
    pub tried: Vec<String>,
    /// Without a place: URIs of the files that it could be.
    pub candidates: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct SourcePlace {
    pub uri: String,
    pub line: u32,
    pub character: u32,
}

/// Records in the path map of `flameline.toml` that the function is in this file, and locates it again.
#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct PickSourceParams {
    pub id: String,
    pub generation: u64,
    pub row: u32,
    pub uri: String,
}
