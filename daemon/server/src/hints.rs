//! Hints in standard LSP: inlay hints, code lenses and hovers.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use flameline_engine::{self as engine, Hint, Kind, Outcome, Remark, blocking};
use flameline_render::{hover, label};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use tower_lsp::lsp_types::*;

use crate::context::{ClientKind, Context, Fallible};
use crate::documents::path_of;
use crate::plain_text;
use crate::protocol::{OPEN_IN_BROWSER, ShowInGraphArgs};

const SHOW_IN_GRAPH: &str = "flameline.showInGraph";

/// Helix asks for hints once and takes no refresh, so an empty first answer would be its last.
const FIRST_LOAD_WAIT: Duration = Duration::from_secs(3);

pub async fn inlay_hints(context: &Context, params: InlayHintParams) -> Fallible<Option<Vec<InlayHint>>> {
    if context.client().draws_decorations {
        return Ok(Some(Vec::new()));
    }
    let lines = params.range.start.line..=params.range.end.line;
    let hints = Hinted::ask(context, &params.text_document.uri, move |document| {
        let inlay = |(at, label, hover): (engine::Position, String, MarkupContent)| InlayHint {
            tooltip: Some(InlayHintTooltip::MarkupContent(hover)),
            position: position(at),
            label: label.into(),
            kind: None,
            text_edits: None,
            padding_left: Some(true),
            padding_right: None,
            data: None,
        };
        let (mut hints, mut remarks) = document.hints_and_remarks()?;
        hints.retain(|hint| lines.contains(&hint.position.line));
        remarks.retain(|hint| lines.contains(&hint.position.line));
        let hints = hints.iter().map(|hint| (hint.position, document.label(hint), document.markup(hint)));
        let remarks =
            remarks.into_iter().map(|hint| (hint.position, hint.label, document.in_markup(hint.hover)));
        Some(hints.chain(remarks).map(inlay).collect())
    });
    Ok(Some(hints.await?.unwrap_or_default()))
}

pub async fn code_lenses(context: &Context, params: CodeLensParams) -> Fallible<Option<Vec<CodeLens>>> {
    let lenses = Hinted::ask(context, &params.text_document.uri, |document| {
        let lens = |hint: Hint| {
            let arguments = Some(vec![json!(document.in_graph(&hint))]);
            let name = if document.client.is_editor { SHOW_IN_GRAPH } else { OPEN_IN_BROWSER };
            let command = Some(Command::new(document.label(&hint), name.to_owned(), arguments));
            CodeLens { range: range(hint.name_range), command, data: None }
        };
        let all = document.hints()?.into_iter();
        Some(all.filter(|hint| hint.kind() == Kind::Function).map(lens).collect())
    });
    Ok(Some(lenses.await?.unwrap_or_default()))
}

pub async fn hover(context: &Context, params: HoverParams) -> Fallible<Option<Hover>> {
    let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
    let position = engine::Position { line: position.line, character: position.character };
    Hinted::ask(context, &text_document.uri, move |document| {
        let hint = document.outcome.hints().at(&document.path, position)?;
        let contents = HoverContents::Markup(document.markup(&hint));
        Some(Hover { contents, range: Some(range(hint.name_range)) })
    })
    .await
}

/// A document, and the active comparison that has hints for it.
pub struct Hinted {
    pub path: PathBuf,
    pub outcome: Arc<Outcome>,
    folder: String,
    client: ClientKind,
}

impl Hinted {
    /// Gives `read`'s first answer, asking the folder that holds the document before the others.
    pub async fn ask<T: Send + 'static>(
        context: &Context,
        uri: &Url,
        read: impl Fn(&Self) -> Option<T> + Send + 'static,
    ) -> Fallible<Option<T>> {
        let Some(path) = path_of(uri) else { return Ok(None) };
        let client = context.client();
        if !client.is_editor {
            _ = tokio::time::timeout(FIRST_LOAD_WAIT, context.session.first_loads()).await;
        }
        let mut outcomes = context.session.outcomes_for(&path).into_iter();
        let ask = move |(folder, outcome)| read(&Self { path: path.clone(), outcome, folder, client });
        Ok(blocking(move || Ok(outcomes.find_map(ask))).await?)
    }

    /// `None` when there are none, so that another folder is asked.
    pub fn hints(&self) -> Option<Vec<Hint>> {
        Some(self.outcome.hints().in_file(&self.path)).filter(|hints| !hints.is_empty())
    }

    /// The same with the remarks. On its line, a remark replaces any other hint.
    pub fn hints_and_remarks(&self) -> Option<(Vec<Hint>, Vec<Remark>)> {
        let (mut hints, remarks) = (self.hints().unwrap_or_default(), self.outcome.remarks(&self.path));
        hints.retain(|hint| remarks.iter().all(|remark| remark.position.line != hint.position.line));
        (hints.len() + remarks.len() > 0).then_some((hints, remarks))
    }

    pub fn label(&self, hint: &Hint) -> String {
        label::of(self.outcome.hints(), hint)
    }

    pub fn in_graph(&self, hint: &Hint) -> ShowInGraphArgs {
        ShowInGraphArgs { id: self.folder.clone(), generation: self.outcome.generation, row: hint.row().0 }
    }

    /// Markdown. The link holds only numbers and the folder's id, never text from a profile.
    pub fn hover(&self, hint: &Hint) -> String {
        let text = hover::of(self.outcome.answer(), hint);
        if !self.client.is_editor {
            return text;
        }
        // VS Code decodes the query twice, which a `%` of the id would not survive.
        let arguments = json!([self.in_graph(hint)]).to_string().replace('%', r"\u0025");
        let query = utf8_percent_encode(&arguments, NON_ALPHANUMERIC);
        // After the first sentences, since the end of a hover is often out of sight.
        let (lead, rest) = text.split_once("\n\n").unwrap_or((&text, ""));
        format!("{lead} [Show in flame graph](command:{SHOW_IN_GRAPH}?{query})\n\n{rest}")
    }

    fn markup(&self, hint: &Hint) -> MarkupContent {
        let is_plain = self.client.wants_plain_hovers;
        self.in_markup(if is_plain { hover::of(self.outcome.answer(), hint) } else { self.hover(hint) })
    }

    fn in_markup(&self, markdown: String) -> MarkupContent {
        match self.client.wants_plain_hovers {
            true => MarkupContent { kind: MarkupKind::PlainText, value: plain_text::of_markdown(&markdown) },
            false => MarkupContent { kind: MarkupKind::Markdown, value: markdown },
        }
    }
}

fn position(position: engine::Position) -> Position {
    Position::new(position.line, position.character)
}

fn range(range: engine::Range) -> Range {
    Range::new(position(range.start), position(range.end))
}
