//! `textDocument/inlayHint`.

use flameline_workspace::annotations::Annotation;
use tower_lsp::lsp_types::{InlayHint, InlayHintParams, InlayHintTooltip, MarkupContent, MarkupKind};

use super::hinted::{Hinted, lsp_position};
use crate::daemon::Daemon;
use crate::failure::Fallible;

pub async fn handle(daemon: &Daemon, params: InlayHintParams) -> Fallible<Vec<InlayHint>> {
    if daemon.client().draws_decorations {
        return Ok(Vec::new());
    }
    let lines = params.range.start.line..=params.range.end.line;
    let hints = Hinted::ask(daemon, &params.text_document.uri, move |document| {
        let annotations = document.annotations()?;
        let in_range = annotations.iter().filter(|annotation| lines.contains(&annotation.position.line));
        Some(in_range.map(|annotation| hint(document, annotation)).collect())
    });
    Ok(hints.await?.unwrap_or_default())
}

fn hint(document: &Hinted, annotation: &Annotation) -> InlayHint {
    let tooltip = MarkupContent { kind: MarkupKind::Markdown, value: document.hover(annotation) };
    InlayHint {
        position: lsp_position(annotation.position),
        label: annotation.label.clone().into(),
        kind: None,
        text_edits: None,
        tooltip: Some(InlayHintTooltip::MarkupContent(tooltip)),
        padding_left: Some(true),
        padding_right: None,
        data: None,
    }
}
