//! Answers the viewer's questions about one comparison.
//!
//! A request names a [`Scene`], which `layout` turns into frames on a plane. Only what is wide enough to
//! see is ever laid out, so an answer costs what the screen holds and not what the profile does.

mod cache;
mod details;
mod drawing;
mod functions;
mod layout;
mod picture;
mod protocol;
mod scope;
mod search;
mod summary;
mod table;
mod viewport;

use std::sync::Arc;

use flameline_analysis::{Basis, Metric, RowId};
use flameline_blame::Answer;

use self::functions::Functions;
use self::layout::Layouts;
pub use self::protocol::*;
use self::scope::Scopes;
use self::search::Searches;
use self::table::Table;

/// One comparison, with the trees and orders that earlier requests built for it.
pub struct Viewer {
    answer: Arc<Answer>,
    functions: Functions,
    layouts: Layouts,
    scopes: Scopes,
    searches: Searches,
    table: Table,
}

/// What the viewer needs besides the comparison.
pub struct Context {
    /// `None` until the user chooses: the table then goes by self weight, and colour by inclusive.
    pub basis: Option<Basis>,
    pub metric: Metric,
    /// The cases that can be chosen.
    pub cases: Vec<String>,
    /// Whether a recording's allocations can be chosen.
    pub has_allocations: bool,
    /// Called only once "Only my code" is on.
    pub in_workspace: Box<dyn Fn(RowId) -> bool + Send + Sync>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ViewError {
    #[error("there is no timeline: the selected threads have no timing")]
    NoTiming,
    #[error("there is no diff: no baseline is set")]
    NoBaseline,
    #[error("a window needs 0 <= left < right <= 1, and a width of 1 to {} pixels", drawing::MOST_PIXELS)]
    BadWindow,
}

impl Viewer {
    /// Does no work until the first request.
    pub fn new(answer: Arc<Answer>, context: Context) -> Self {
        Self {
            functions: Functions::new(answer.comparison.clone(), context),
            answer,
            layouts: Layouts::default(),
            scopes: Scopes::default(),
            searches: Searches::default(),
            table: Table::default(),
        }
    }

    pub fn answer(&self, request: ViewRequest) -> Result<ViewResponse, ViewError> {
        Ok(match request {
            ViewRequest::Summary => ViewResponse::Summary(Box::new(self.summary())),
            ViewRequest::Viewport { scene, window, search } => {
                ViewResponse::Viewport(Box::new(self.viewport(&scene, window, &search)?))
            }
            ViewRequest::Minimap { scene, pixels, bands, search } => {
                ViewResponse::Minimap(self.minimap(&scene, pixels, bands, &search)?)
            }
            ViewRequest::Search { scene, search } => ViewResponse::Search(self.search(&scene, &search)?),
            ViewRequest::Details { scene, target, step } => {
                ViewResponse::Details(self.details(&scene, &target, step)?.map(Box::new))
            }
            ViewRequest::Stack { scene, address } => ViewResponse::Stack(self.stack(&scene, &address)?),
            ViewRequest::Table { query, page } => ViewResponse::Table(self.table_page(query, page)),
        })
    }
}
