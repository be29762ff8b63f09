//! `flameline/annotations` and `flameline/functionAt`.

use std::sync::Arc;

use flameline_source::Position;
use flameline_workspace::annotations::Annotation;
use tower_lsp::lsp_types::Url;

use super::Handle;
use super::hinted::Hinted;
use crate::daemon::Daemon;
use crate::documents::path_of;
use crate::failure::Fallible;
use crate::protocol::{
    AnnotationsParams, AnnotationsResult, DocumentAnnotation, FunctionAtParams, ShowInGraphArgs,
};

impl Handle for AnnotationsParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<AnnotationsResult> {
        let uri = Url::parse(&self.uri)?;
        // Taken first: if an edit slips in, the client sees an old version and asks again.
        let version = daemon.read(|state| Some(state.documents.get(&path_of(&uri)?)?.version));
        let result = Hinted::ask(daemon, &uri, move |document| {
            let annotations =
                document.annotations()?.iter().map(|annotation| drawn(document, annotation)).collect();
            Some(AnnotationsResult { generation: document.outcome.generation, version, annotations })
        });
        Ok(result.await?.unwrap_or(AnnotationsResult { version, ..AnnotationsResult::default() }))
    }
}

impl Handle for FunctionAtParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<Option<ShowInGraphArgs>> {
        let position = Position { line: self.line, character: self.character };
        Hinted::ask(daemon, &Url::parse(&self.uri)?, move |document| {
            Some(document.in_graph(&document.outcome.annotations.enclosing(&document.path, position)?))
        })
        .await
    }
}

fn drawn(document: &Hinted, annotation: &Annotation) -> DocumentAnnotation {
    DocumentAnnotation {
        line: annotation.position.line,
        kind: annotation.kind,
        label: annotation.label.clone(),
        tone: annotation.tone,
        stale: annotation.stale,
        strength: annotation.strength,
        hover: document.hover(annotation),
    }
}
