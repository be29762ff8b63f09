//! The viewer in a browser, for an editor that has none of its own: a code action, and its command.

use std::collections::hash_map::Entry;
use std::path::PathBuf;

use flameline_engine::Position;
use flameline_http::{Site, Subject, open_in_browser};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::Client;
use tower_lsp::lsp_types::{
    self as lsp, CodeAction, CodeActionParams, CodeActionResponse, Command, MessageType, ShowDocumentParams,
    Url,
};

use crate::context::{Context, Failure, Fallible};
use crate::hints::Hinted;
use crate::protocol::{OPEN_IN_BROWSER, ShowInGraphArgs};

pub async fn code_actions(
    context: &Context,
    params: CodeActionParams,
) -> Fallible<Option<CodeActionResponse>> {
    if params.context.only.is_some_and(|kinds| !kinds.is_empty()) {
        return Ok(None);
    }
    let position = Position { line: params.range.start.line, character: params.range.start.character };
    Hinted::ask(context, &params.text_document.uri, move |document| {
        let function = document.outcome.hints().enclosing(&document.path, position)?;
        let title = "Show in flame graph".to_owned();
        let arguments = vec![json!(document.in_graph(&function))];
        let command = Command::new(title.clone(), OPEN_IN_BROWSER.to_owned(), Some(arguments));
        Some(vec![CodeAction { title, command: Some(command), ..CodeAction::default() }.into()])
    })
    .await
}

/// Opens the page at the function of `argument` or, with none, on the first folder. Gives the address.
pub async fn open(context: &Context, client: &Client, argument: Option<&Value>) -> Fallible<String> {
    let function = argument.map(ShowInGraphArgs::deserialize).transpose()?;
    let first = || context.session.folders().first().map(|folder| folder.id.clone());
    let id = function
        .as_ref()
        .map(|it| it.id.clone())
        .or_else(first)
        .ok_or(Failure("no folder is open".into()))?;
    context.session.outcome(&id)?;

    let shows_documents = context.client().shows_documents;
    let mut sites = context.sites.lock().await;
    let site = match sites.entry(id.clone()) {
        Entry::Occupied(site) => site.into_mut(),
        Entry::Vacant(place) => {
            let client = client.clone();
            let show = move |file, line| _ = tokio::spawn(show_file(client.clone(), file, line));
            let editor = shows_documents.then(|| Box::new(show) as _);
            place.insert(Site::start(Subject { session: context.session.clone(), id, editor }, 0).await?)
        }
    };
    let url = function.map_or(site.url().to_owned(), |it| site.url_of(it.generation, it.row));
    tokio::spawn(show_page(client.clone(), Url::parse(&url)?, shows_documents));
    Ok(url)
}

/// The address is shown in any case, since over SSH no browser may start.
async fn show_page(client: Client, uri: Url, shows_documents: bool) {
    client.show_message(MessageType::INFO, format!("Flameline: the graph is at {uri}")).await;
    let page =
        ShowDocumentParams { uri: uri.clone(), external: Some(true), take_focus: None, selection: None };
    if !(shows_documents && client.show_document(page).await.unwrap_or(false)) {
        _ = open_in_browser(uri.as_str());
    }
}

async fn show_file(client: Client, file: PathBuf, line: u32) {
    let Ok(uri) = Url::from_file_path(file) else { return };
    let start = lsp::Position::new(line.saturating_sub(1), 0);
    let selection = Some(lsp::Range::new(start, start));
    _ = client
        .show_document(ShowDocumentParams { uri, external: None, take_focus: Some(true), selection })
        .await;
}
