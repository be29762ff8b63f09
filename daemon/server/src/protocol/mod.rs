//! The `flameline/…` methods. The TypeScript types are generated from these.
//!
//! Everything is addressed to a comparison by its id. Each workspace folder has one active comparison,
//! which feeds the hints and whose id is the folder's URI (`""` in a window with no folder). A tab opens
//! one more, under an id of the client's choosing.

mod comparisons;
mod files;
mod source;

pub use comparisons::*;
pub use files::*;
pub use flameline_engine::{ComparisonStatus, ListedCase, PricedDiff, RecordingEvent};
pub use source::*;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Raised when a change would break a client that was built for the number before.
pub const PROTOCOL_VERSION: u32 = 1;

/// A request's name and result, on the type of its params.
pub trait Method {
    const NAME: &'static str;
    type Result: Serialize + Send;
}

/// Writes the requests both as [`Method`]s and as a TypeScript map from name to types.
macro_rules! declared {
    ($($field:ident: $name:literal, $params:ty => $result:ty;)*) => {
        $(impl Method for $params {
            const NAME: &'static str = $name;
            type Result = $result;
        })*

        /// The name of every request.
        pub const REQUESTS: &[&str] = &[$($name),*];

        /// Each request's params and result.
        #[derive(TS)]
        #[ts(export)]
        pub struct DaemonRequests {
            $(#[ts(rename = $name)] pub $field: ($params, $result),)*
        }
    };
}

/// Hands the one table of requests to another macro, so that types and routes cannot drift apart.
macro_rules! with_requests {
    ($then:ident) => {
        $then! {
            version: "flameline/version", VersionParams => VersionResult;
            set_trust: "flameline/setTrust", SetTrustParams => ();
            comparisons: "flameline/comparisons", ComparisonsParams => Vec<ComparisonStatus>;
            open: "flameline/open", OpenParams => ComparisonStatus;
            release: "flameline/release", ReleaseParams => ();
            set_sides: "flameline/setSides", SetSidesParams => ComparisonStatus;
            set_options: "flameline/setOptions", SetOptionsParams => ComparisonStatus;
            swap: "flameline/swap", SwapParams => ComparisonStatus;
            clear: "flameline/clear", ClearParams => ComparisonStatus;
            pin: "flameline/pin", PinParams => ComparisonStatus;
            cancel: "flameline/cancel", CancelParams => ComparisonStatus;
            reload: "flameline/reload", ReloadParams => ComparisonStatus;
            record: "flameline/record", RecordParams => Option<ComparisonStatus>;
            cancel_recording: "flameline/cancelRecording", CancelRecordingParams => ();
            view: "flameline/view", ViewParams => ViewResult;
            annotations: "flameline/annotations", AnnotationsParams => AnnotationsResult;
            function_at: "flameline/functionAt", FunctionAtParams => Option<ShowInGraphArgs>;
            largest_changes: "flameline/largestChanges", LargestChangesParams => LargestChangesResult;
            blame: "flameline/blame", BlameParams => Option<PricedDiff>;
            cases: "flameline/cases", CasesParams => Vec<ListedCase>;
            baseline_source: "flameline/baselineSource", BaselineSourceParams => Option<String>;
            locate: "flameline/locate", LocateParams => LocateResult;
            pick_source: "flameline/pickSource", PickSourceParams => LocateResult;
            export: "flameline/export", ExportParams => ();
            save_snapshot: "flameline/saveSnapshot", SaveSnapshotParams => ();
        }
    };
}
pub(crate) use with_requests;

with_requests!(declared);

/// Each notification's params. The first two go only to a client that sent [`EditorOptions`].
#[derive(TS)]
#[ts(export)]
pub struct DaemonNotifications {
    /// Anything in a comparison's status changed.
    #[ts(rename = "flameline/status")]
    pub status: ComparisonStatus,
    /// Ask again for the annotations of visible documents, and for the largest changes.
    #[ts(rename = "flameline/annotationsChanged")]
    pub annotations_changed: AnnotationsChangedParams,
    /// A recording that the client asked for has gone on.
    #[ts(rename = "flameline/recording")]
    pub recording: RecordingEvent,
}

/// `initializationOptions.editor`, beside the settings. A client that sends it gets the notifications,
/// and reports failures itself.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(export)]
pub struct EditorOptions {
    /// The client draws `flameline/annotations`, so it is sent no inlay hints.
    pub decorations: bool,
    /// Whether URLs may be fetched.
    pub trusted: bool,
    /// The last [`ComparisonStatus::overrides`] of each folder, by its id.
    #[ts(type = "Record<string, unknown>")]
    pub overrides: serde_json::Map<String, serde_json::Value>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct VersionParams {}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct VersionResult {
    pub version: String,
    pub protocol: u32,
}

#[derive(Debug, Deserialize, TS)]
#[ts(export)]
pub struct SetTrustParams {
    pub trusted: bool,
}
