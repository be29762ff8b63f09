//! What the requests about one document share: which comparison speaks for it, and how a hint is told.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use flameline_workspace::annotations::Annotation;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tower_lsp::lsp_types::{Position, Range, Url};

use crate::daemon::Daemon;
use crate::documents::path_of;
use crate::failure::{Fallible, blocking};
use crate::live::Outcome;
use crate::protocol::ShowInGraphArgs;

pub const SHOW_IN_GRAPH: &str = "flameline.showInGraph";

/// Helix asks for hints once and takes no refresh, so an empty first answer would be its last.
const FIRST_LOAD_WAIT: Duration = Duration::from_secs(3);

/// A document, and the active comparison that has hints for it.
pub struct Hinted {
    pub path: PathBuf,
    pub outcome: Arc<Outcome>,
    folder: String,
    /// Whether the client can show a graph.
    pub has_graph: bool,
}

impl Hinted {
    /// Gives `read`'s first answer, asking the folder that holds the document before the others.
    pub async fn ask<T: Send + 'static>(
        daemon: &Daemon,
        uri: &Url,
        read: impl Fn(&Self) -> Option<T> + Send + 'static,
    ) -> Fallible<Option<T>> {
        let Some(path) = path_of(uri) else { return Ok(None) };
        let has_graph = daemon.client().is_editor;
        if !has_graph {
            first_loads(daemon).await;
        }
        let candidates: Vec<_> = daemon.read(|state| {
            let folders = state.folders_for(&path).into_iter();
            let hinted = |folder: &crate::daemon::Folder| {
                Some(Self {
                    path: path.clone(),
                    outcome: folder.live.outcome()?,
                    folder: folder.id.clone(),
                    has_graph,
                })
            };
            folders.filter_map(hinted).collect()
        });
        blocking(move || Ok(candidates.iter().find_map(read))).await
    }

    /// `None` when there are none, so that another folder is asked.
    pub fn annotations(&self) -> Option<Vec<Annotation>> {
        Some(self.outcome.annotations.in_file(&self.path)).filter(|annotations| !annotations.is_empty())
    }

    pub fn in_graph(&self, annotation: &Annotation) -> ShowInGraphArgs {
        ShowInGraphArgs {
            id: self.folder.clone(),
            generation: self.outcome.generation,
            row: annotation.row.0,
        }
    }

    /// Markdown. The link holds only numbers and the folder's id, never text from a profile.
    pub fn hover(&self, annotation: &Annotation) -> String {
        let text = self.outcome.annotations.hover(annotation);
        if !self.has_graph {
            return text;
        }
        // VS Code decodes the query twice, which a `%` of the id would not survive.
        let arguments = serde_json::json!([self.in_graph(annotation)]).to_string().replace('%', r"\u0025");
        let query = utf8_percent_encode(&arguments, NON_ALPHANUMERIC);
        // Beside the name, since the end of a hover is often out of sight.
        let (name, rest) = text.split_once("\n\n").unwrap_or((&text, ""));
        format!("{name} · [Show in flame graph](command:{SHOW_IN_GRAPH}?{query})\n\n{rest}")
    }
}

pub fn lsp_position(position: flameline_source::Position) -> Position {
    Position::new(position.line, position.character)
}

pub fn lsp_range(range: flameline_source::Range) -> Range {
    Range::new(lsp_position(range.start), lsp_position(range.end))
}

async fn first_loads(daemon: &Daemon) {
    let loads: Vec<_> = daemon.read(|state| {
        let lives = state.folders.iter().map(|folder| &folder.live);
        lives.map(|live| live.until(|now| now.outcome.is_some() || !now.is_busy())).collect()
    });
    _ = tokio::time::timeout(FIRST_LOAD_WAIT, futures::future::join_all(loads)).await;
}
