//! `textDocument/hover`.

use flameline_source::Position;
use tower_lsp::lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::hinted::{Hinted, lsp_range};
use crate::daemon::Daemon;
use crate::failure::Fallible;

pub async fn handle(daemon: &Daemon, params: HoverParams) -> Fallible<Option<Hover>> {
    let place = params.text_document_position_params;
    let position = Position { line: place.position.line, character: place.position.character };
    let hover = Hinted::ask(daemon, &place.text_document.uri, move |document| {
        let annotation = document.outcome.annotations.at(&document.path, position)?;
        let markdown = MarkupContent { kind: MarkupKind::Markdown, value: document.hover(&annotation) };
        Some(Hover {
            contents: HoverContents::Markup(markdown),
            range: Some(lsp_range(annotation.name_range)),
        })
    });
    hover.await
}
