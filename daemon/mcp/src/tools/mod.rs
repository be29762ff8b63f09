//! One module per tool: its arguments, its description and its answer.

mod blame;
mod compare;
mod function;
mod hotspots;
mod record;

use std::path::Path;

use rmcp::schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub use blame::Blame;
pub use compare::Compare;
pub use function::Function;
pub use hotspots::Hotspots;
pub use record::Record;

use crate::reply::{Fallible, Reply};

/// The arguments of a tool that only reads.
pub trait Question: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;

    /// It blocks.
    fn reply(self, root: &Path) -> Fallible<Reply>;
}
