//! One profile as interned tables, whatever format it came from.
//!
//! The crate is pure: no file system, clock, network or async. A reader fills a [`Builder`], and
//! everything after it reads the immutable [`Profile`].
//!
//! ```
//! use flameline_model::{Builder, Identity, StackId};
//!
//! let mut builder = Builder::default();
//! let main = builder.function(Identity::named("main"));
//! let stack = builder.call(StackId::EMPTY, main);
//! assert_eq!(builder.call(StackId::EMPTY, main), stack);
//! let profile = builder.finish("example", Vec::new());
//! assert_eq!(profile.identity(profile.leaf_function(stack)).name, "main");
//! ```

mod builder;
mod case;
mod function;
mod ids;
mod index;
mod label;
mod measure;
mod observation;
mod profile;
mod progress;
mod proof;
mod reasons;
mod strings;
mod thread;
mod unit;
mod warning;

pub use builder::Builder;
pub use case::{Case, CaseHunk, CaseKind, CaseLine, CaseStatus, ChangedCase};
pub use function::{Activity, Frame, Function, Identity, LineMeaning};
pub use ids::{FrameId, FunctionId, LabelSetId, StackId, StringId};
pub use index::Index;
pub use label::{Label, LabelValue};
pub use measure::{Measure, MeasureKind};
pub use observation::{Observation, Observations, Usage, Work};
pub use profile::{EdgeTotal, ExactTotals, FunctionTotal, LineTicks, Metric, Profile, Stack};
pub use progress::Progress;
pub use proof::{Cause, EditPlace, Findings, Proofs, Taken};
pub use reasons::{
    ALLOCATED, AllocatedBytes, Allocations, CountPair, Executions, FunctionCalls, OwnedIdentity, Reasons,
};
pub use strings::Strings;
pub use thread::{Column, Counts, Recording, Thread, Timing};
pub use unit::{Dimension, MAX_WEIGHT, Unit, nearly_equal};
pub use warning::Warning;
