//! What can be asked of Flameline, as plain calls and values. It knows no protocol.
//!
//! Every question is a method of an [`Outcome`]: two sides, loaded and compared. A command opens one from a
//! [`Request`]. A program that keeps running has a [`Session`], whose comparisons follow their files.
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

mod edits;
mod error;
mod functions;
mod history;
mod in_source;
mod live;
mod memory;
mod outcome;
mod request;
mod session;
mod spec;
mod stacks;
mod watch;

pub use edits::{PricedDiff, PricedEdit, PricedLine};
pub use error::{Error, Result, blocking, runtime};
pub use outcome::{Export, Outcome};
pub use request::Request;
pub use session::{
    ComparisonStatus, FetchQuestion, FolderRoot, LoadingStatus, NewTab, PROGRESS_TICK, ResultStatus, Session,
    SettingsReport, SideStatus, Trust,
};
pub use spec::{Baseline, Keys, Spec};
pub use stacks::Stacks;

pub use flameline_analysis::{
    Basis, Cause, Cost, Decision, Difference, Filter, Limits, Matching, Metric, Normalize, Relation, RowId,
    Verdict, Weights, Width,
};
pub use flameline_model::{Dimension, Progress, Unit, Warning};
pub use flameline_record as record;
pub use flameline_source::{Position, Range};
pub use flameline_symbols::names;
pub use flameline_workspace::annotations::{Annotation, Annotations, Jump, Kind, ListedLine, Listing, Tone};
pub use flameline_workspace::blame::NoDiff;
pub use flameline_workspace::settings::{Problem, parse_size, parse_timeout, parse_word};
pub use flameline_workspace::{Checkout, Choices, Settings};
