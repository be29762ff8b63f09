//! The client's notifications about documents, files, folders and settings.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};
use tower_lsp::lsp_types::*;

use super::initialize::folder_at;
use crate::daemon::Daemon;
use crate::documents::{Document, path_of};
use crate::failure::blocking;

pub async fn did_open(daemon: &Arc<Daemon>, params: DidOpenTextDocumentParams) {
    let TextDocumentItem { uri, version, text, .. } = params.text_document;
    let Some(path) = path_of(&uri) else { return };
    daemon.edit(|documents, sources| {
        sources.set_buffer(&path, &text);
        documents.insert(path.clone(), Document { version, text });
    });
    // From a client that watches no files, this may be the first news of one.
    update_index(daemon, vec![path]).await;
}

pub fn did_change(daemon: &Daemon, params: DidChangeTextDocumentParams) {
    let Some(path) = path_of(&params.text_document.uri) else { return };
    daemon.edit(|documents, sources| {
        let Some(document) = documents.get_mut(&path) else { return };
        params.content_changes.into_iter().for_each(|change| document.apply(change));
        document.version = params.text_document.version;
        sources.set_buffer(&path, &document.text);
    });
}

pub fn did_close(daemon: &Daemon, params: DidCloseTextDocumentParams) {
    let Some(path) = path_of(&params.text_document.uri) else { return };
    daemon.edit(|documents, sources| {
        documents.remove(&path);
        sources.close_buffer(&path);
    });
}

pub fn watch_registration() -> Registration {
    Registration {
        id: "flameline/files".to_owned(),
        method: "workspace/didChangeWatchedFiles".to_owned(),
        register_options: Some(json!({ "watchers": [{ "globPattern": "**/*" }] })),
    }
}

/// Files were saved, made or removed, as by a branch switch.
pub async fn files_changed(daemon: &Arc<Daemon>, uris: &[Url]) {
    let paths: Vec<_> = uris.iter().filter_map(path_of).collect();
    update_index(daemon, paths.clone()).await;
    let outcomes: Vec<_> =
        daemon.read(|state| state.folders.iter().filter_map(|folder| folder.live.outcome()).collect());
    let hinted = blocking(move || {
        let mut files = outcomes.iter().map(|outcome| outcome.annotations.files());
        Ok(files.any(|files| paths.iter().any(|path| files.binary_search(path).is_ok())))
    });
    if hinted.await == Ok(true) {
        daemon.change(|state| state.source_edits += 1);
    }
}

pub fn folders_changed(daemon: &Arc<Daemon>, event: WorkspaceFoldersChangeEvent) {
    daemon.change(|state| {
        let added: Vec<_> = event.added.iter().map(|folder| folder_at(&folder.uri)).collect();
        let removed: Vec<_> = event.removed.iter().map(|folder| folder_at(&folder.uri)).collect();
        let old = state.folders.iter().map(|folder| (folder.id.clone(), folder.root.clone()));
        let stays = |folder: &(String, _)| {
            !folder.0.is_empty() && !removed.contains(folder) && !added.contains(folder)
        };
        let folders = old.filter(stays).chain(added.iter().cloned()).collect();
        daemon.set_folders(state, folders);
    });
}

/// A `flameline` section takes the place of the initialization options.
pub fn configuration_changed(daemon: &Daemon, settings: &Value) {
    if let Some(options) = settings.get("flameline").filter(|options| options.is_object()) {
        daemon.change(|state| state.set_options(options));
    }
}

async fn update_index(daemon: &Daemon, paths: Vec<PathBuf>) {
    let sources = daemon.shared.sources();
    if blocking(move || Ok(sources.files_changed(&paths))).await == Ok(true) {
        daemon.read(|state| state.lives().for_each(|live| live.relocate()));
    }
}
