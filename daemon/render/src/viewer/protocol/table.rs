//! The function table, a page at a time.

use flameline_analysis::{Basis, Span};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{FunctionKey, FunctionSummary};

/// Which functions, in which order.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct TableQuery {
    pub sort: TableColumn,
    pub ascending: bool,
    /// A pattern for the name or the file.
    pub search: String,
    pub filter: TableFilter,
    pub only_my_code: bool,
    /// As in a scene.
    pub span: Option<Span>,
    /// By default, that of the comparison's options, or else self.
    pub basis: Option<Basis>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub enum TableColumn {
    /// The culprits, and then the size of the delta or, with no baseline, the weight, on the table's basis.
    #[default]
    Rank,
    Name,
    Place,
    #[serde(rename = "self")]
    Own,
    Inclusive,
    Baseline,
    Current,
    Delta,
    ShareDelta,
    Cost,
    Verdict,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub enum TableFilter {
    #[default]
    All,
    Increased,
    Decreased,
    Newly,
    NoLonger,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, TS)]
#[ts(export)]
pub struct TableRange {
    pub offset: usize,
    pub count: usize,
    /// A function whose position is wanted too.
    pub find: Option<FunctionKey>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
pub struct TablePage {
    /// How many functions pass the search and the filter.
    pub total: usize,
    pub offset: usize,
    pub rows: Vec<FunctionSummary>,
    pub found: Option<usize>,
}
