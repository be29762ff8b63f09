//! `initialize`: what the client is, and what it is offered.

use std::path::PathBuf;

use flameline_engine::{FolderRoot, Trust};
use serde_json::Value;
use tower_lsp::lsp_types::*;

use crate::context::{ClientKind, Context, Failure, Fallible};
use crate::documents::folder_at;
use crate::protocol::{EditorOptions, OPEN_IN_BROWSER, VERSION};

pub fn handle(context: &Context, mut params: InitializeParams) -> Fallible<InitializeResult> {
    let mut options = params.initialization_options.take().unwrap_or_default();
    // Lua cannot tell an empty table from an empty list.
    if options.as_array().is_some_and(Vec::is_empty) {
        options = Value::Null;
    }
    let editor = options.as_object_mut().and_then(|options| options.remove("editor"));
    let editor: Option<EditorOptions> = serde_json::from_value(editor.unwrap_or_default())
        .map_err(|cause| Failure(format!("initializationOptions.editor: {cause}")))?;
    let kind = client_kind(&params.capabilities, editor.as_ref());
    _ = context.client.set(kind);
    let session = &context.session;
    session.set_options(&options);
    session.set_trust(editor.as_ref().map_or(Trust::Ask, |editor| editor.trusted.into()));
    session.restore(editor.map(|editor| editor.overrides).unwrap_or_default());
    session.set_folders(folders(params, kind));
    let server_info = Some(ServerInfo { name: "flameline".to_owned(), version: Some(VERSION.to_owned()) });
    Ok(InitializeResult { capabilities: capabilities(kind), server_info })
}

fn folders(params: InitializeParams, kind: ClientKind) -> Vec<FolderRoot> {
    if let Some(folders) = params.workspace_folders.filter(|folders| !folders.is_empty()) {
        return folders.iter().map(|folder| folder_at(&folder.uri)).collect();
    }
    #[expect(deprecated, reason = "older clients send nothing else")]
    let path = params.root_path.map(PathBuf::from);
    // A terminal editor that found no root was still started somewhere.
    let path = path.or_else(|| std::env::current_dir().ok().filter(|_| !kind.is_editor));
    let root = params.root_uri.or_else(|| Url::from_file_path(path?).ok());
    root.iter().map(folder_at).collect()
}

fn client_kind(client: &ClientCapabilities, editor: Option<&EditorOptions>) -> ClientKind {
    let workspace = client.workspace.clone().unwrap_or_default();
    let formats = client.text_document.as_ref().and_then(|it| it.hover.as_ref()?.content_format.as_ref());
    let is = |capability: Option<bool>| capability == Some(true);
    ClientKind {
        is_editor: editor.is_some(),
        draws_decorations: editor.is_some_and(|editor| editor.decorations),
        wants_plain_hovers: formats.is_some_and(|formats| formats.first() == Some(&MarkupKind::PlainText)),
        refreshes_hints: is(workspace.inlay_hint.and_then(|hints| hints.refresh_support)),
        refreshes_lenses: is(workspace.code_lens.and_then(|lenses| lenses.refresh_support)),
        shows_documents: is(client.window.as_ref().and_then(|it| Some(it.show_document.as_ref()?.support))),
        shows_progress: is(client.window.as_ref().and_then(|window| window.work_done_progress)),
        watches_files: is(workspace.did_change_watched_files.and_then(|files| files.dynamic_registration)),
    }
}

fn capabilities(kind: ClientKind) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..TextDocumentSyncOptions::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        inlay_hint_provider: (!kind.draws_decorations).then_some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        code_action_provider: Some(true.into()),
        execute_command_provider: (!kind.is_editor).then(|| ExecuteCommandOptions {
            commands: vec![OPEN_IN_BROWSER.to_owned()],
            ..ExecuteCommandOptions::default()
        }),
        hover_provider: Some(true.into()),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..ServerCapabilities::default()
    }
}
