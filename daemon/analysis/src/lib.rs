//! Every number that Flameline shows is computed here, once.
//!
//! A [`Run`] is one profile narrowed to some threads and a value type. A [`Side`] is a list of runs. A
//! [`Comparison`] pairs the functions of a current side, and of a baseline if there is one, into [`Row`]s. Its
//! [`Numbers`] are the weights and shares, and its [`Changes`] say what the change cost and who is to blame.
//! For a recording, the cost is [`Measured`] from timed runs, and the profiles only explain it.
//! Tables, hints, [`CallTree`]s and the [`Gate`] all read those.
//!
//! The crate is pure, and never reads source. What a diff shows comes in as an [`EditMap`] and [`Correction`]s,
//! which a snapshot stores, so it gives the same numbers on every machine. Nothing recurses on stack depth.

mod call_tree;
mod cases;
mod choices;
mod comparison;
mod cost;
mod edits;
mod error;
mod filter;
mod gate;
mod gauge;
mod measured;
mod neighbours;
mod numbers;
mod offers;
mod options;
mod pairing;
mod points;
mod ratio;
mod reasons;
mod run;
mod selection;
mod series;
mod side;
mod stack_tree;
mod thread_names;
mod threads;
mod timing;
mod warnings;
mod weights;

pub use call_tree::{CallNode, CallTree, NodeId, Shape, TreeOptions, Width};
pub use cases::CaseChange;
pub use choices::Choices;
pub use comparison::Comparison;
pub use cost::{
    Change, Changes, ConfidenceInterval, Cost, Culprit, Difference, Evidence, Judgement, Part, SideEvidence,
    Verdict, Via,
};
pub use edits::{
    Correction, EditMap, EditedFunction, ExcerptLine, Hunk, HunkKind, HunkPlace, KeptCall, Mark, OwnedPoint,
    Prices, Proof, ProvenFile, Reach, SourceFacts, Target,
};
pub use error::Error;
pub use filter::Filter;
pub use flameline_model::OwnedIdentity;
pub use gate::{DEFAULT_LIMIT, Decision, Excess, Finding, Gate, GateError, Limits};
pub use gauge::{Gauge, Pair, Quantity};
pub use measured::Measured;
pub use neighbours::{Neighbour, Relation};
pub use numbers::{Numbers, Observed, Row};
pub use offers::Offer;
pub use options::{Basis, Matching, Metric, Normalize, Options};
pub use pairing::{Member, RowId};
pub use points::{Point, Visit};
pub use reasons::{LEAST_ALLOCATED, Reason};
pub use run::Run;
pub use selection::{Selection, ThreadChoice};
pub use series::Series;
pub use side::{RunTimes, Side};
pub use stack_tree::{StackNode, StackTree, Totals};
pub use timing::{Interval, Span};
pub use weights::{Weights, Which};
