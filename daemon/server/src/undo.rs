//! The code action that undoes a proven hunk.

use std::collections::HashMap;

use flameline_engine::Undoing;
use tower_lsp::lsp_types::*;

use crate::context::{Context, Fallible};
use crate::hints::Hinted;

pub async fn code_actions(
    context: &Context,
    params: &CodeActionParams,
) -> Fallible<Vec<CodeActionOrCommand>> {
    let (lines, uri) = (params.range.start.line..params.range.end.line + 1, &params.text_document.uri);
    let actions = Hinted::ask(context, uri, move |document| {
        let undoings = document.outcome.undoings(&document.path, lines.clone());
        (!undoings.is_empty()).then(|| undoings.into_iter().filter_map(action).collect())
    });
    Ok(actions.await?.unwrap_or_default())
}

fn action(Undoing { title, replacements }: Undoing) -> Option<CodeActionOrCommand> {
    let mut changes = HashMap::<Url, Vec<TextEdit>>::new();
    for (file, lines, text) in replacements {
        let range = Range::new(Position::new(lines.start, 0), Position::new(lines.end, 0));
        changes.entry(Url::from_file_path(file).ok()?).or_default().push(TextEdit::new(range, text));
    }
    let (kind, edit) = (Some(CodeActionKind::QUICKFIX), Some(WorkspaceEdit::new(changes)));
    Some(CodeAction { title, kind, edit, ..CodeAction::default() }.into())
}
