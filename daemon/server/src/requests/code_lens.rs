//! `textDocument/codeLens`.

use flameline_workspace::annotations::{Annotation, Kind};
use tower_lsp::lsp_types::{CodeLens, CodeLensParams, Command};

use super::hinted::{Hinted, SHOW_IN_GRAPH, lsp_range};
use crate::daemon::Daemon;
use crate::failure::Fallible;

pub async fn handle(daemon: &Daemon, params: CodeLensParams) -> Fallible<Vec<CodeLens>> {
    let lenses = Hinted::ask(daemon, &params.text_document.uri, |document| {
        let annotations = document.annotations()?;
        let functions = annotations.iter().filter(|annotation| annotation.kind == Kind::Function);
        Some(functions.map(|annotation| lens(document, annotation)).collect())
    });
    Ok(lenses.await?.unwrap_or_default())
}

fn lens(document: &Hinted, annotation: &Annotation) -> CodeLens {
    let title = annotation.label.clone();
    // A lens with an empty command is plain text.
    let command = match document.has_graph {
        true => Command::new(
            title,
            SHOW_IN_GRAPH.to_owned(),
            Some(vec![serde_json::json!(document.in_graph(annotation))]),
        ),
        false => Command::new(title, String::new(), None),
    };
    CodeLens { range: lsp_range(annotation.name_range), command: Some(command), data: None }
}
