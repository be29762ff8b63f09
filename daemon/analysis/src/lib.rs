//! Every number that Flameline shows is computed here, once.
//!
//! A [`Run`] is one profile narrowed to some threads and a value type. A [`Side`] is a list of runs. A
//! [`Comparison`] pairs the functions of a current side, and of a baseline if there is one, into [`Row`]s.
//! Tables, hints, [`CallTree`]s and verdicts all read those rows.
//!
//! The crate is pure, and it reads only profiles, never source: a snapshot gives the same numbers on
//! every machine. Nothing recurses on stack depth.

mod call_tree;
mod comparison;
mod error;
mod neighbours;
mod options;
mod pairing;
mod run;
mod selection;
mod side;
mod stack_tree;
mod threads;
mod timing;
mod verdict;
mod warnings;
mod weights;

pub use call_tree::{CallNode, CallTree, NodeId, Shape, TreeOptions, Width};
pub use comparison::{Comparison, Observed, Row};
pub use error::Error;
pub use neighbours::{Neighbour, Relation};
pub use options::{Basis, Matching, Metric, Normalize, Options};
pub use pairing::{Member, RowId};
pub use run::Run;
pub use selection::{Selection, ThreadChoice};
pub use side::{Side, Which};
pub use stack_tree::{StackNode, StackTree, Totals};
pub use timing::{Interval, Span};
pub use verdict::{
    ConfidenceInterval, Evidence, Excess, Finding, Gate, GateError, Judgement, Limits, SideEvidence,
    TotalJudgement, Verdict,
};
pub use weights::Weights;
