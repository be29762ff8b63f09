//! What can be asked of Flameline, as plain calls and values. It knows no protocol.
//!
//! An [`Outcome`] is two sides, loaded and compared. It yields the one [`Answer`] that every interface spells. A
//! command opens one from a [`Request`]. A program that keeps running has a [`Session`], whose comparisons follow their
//! files.
//!
//! ```no_run
//! use flameline_engine::{Baseline, Request};
//!
//! let request = Request::new(vec!["before.json".into(), "after.json".into()], Baseline::Required);
//! let (spec, _ignored_keys) = request.resolve()?;
//! println!("{}", spec.open(&Default::default())?.headline());
//! # Ok::<(), flameline_engine::Error>(())
//! ```
//!
//! The command line and the language server depend on no crate that loads or compares, so the types of the
//! answers are exported again here.

mod cases;
mod edits;
mod error;
mod functions;
mod history;
mod in_source;
mod live;
mod memory;
mod outcome;
mod recorder;
mod remarks;
mod request;
mod session;
mod spec;
mod stacks;
mod watch;

pub use cases::ListedCase;
pub use edits::{PricedDiff, PricedEdit, PricedLine};
pub use error::{Error, Result, blocking, runtime};
pub use functions::ListedFunction;
pub use outcome::{Export, Outcome};
pub use recorder::Recorder;
pub use remarks::{Remark, Undoing};
pub use request::Request;
pub use session::{
    ComparisonStatus, FetchQuestion, FolderRoot, LoadingStatus, NewTab, PROGRESS_TICK, RecordingEvent,
    ResultStatus, Session, SettingsReport, SideStatus, Trust,
};
pub use spec::{Baseline, Keys, Spec};
pub use stacks::Stacks;

pub use flameline_analysis::Choices;
pub use flameline_analysis::{
    Basis, Cost, Culprit, Decision, Difference, Filter, Limits, Matching, Metric, Normalize, Relation, RowId,
    Verdict, Weights, Which, Width,
};
pub use flameline_blame::Answer;
pub use flameline_blame::Checkout;
pub use flameline_blame::NoDiff;
pub use flameline_blame::hints::{Hint, Hints, Jump, Kind, Tone};
pub use flameline_load::Settings;
pub use flameline_load::settings::{Problem, parse_size, parse_timeout, parse_word};
pub use flameline_model::{Dimension, Progress, Unit, Warning};
pub use flameline_record as record;
pub use flameline_render::listing::{ListedLine, Listing};
pub use flameline_source::{Position, Range};
pub use flameline_symbols::names;
