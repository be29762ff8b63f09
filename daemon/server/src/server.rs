//! Routes each of the client's messages to its handler.

use std::sync::Arc;

use flameline_engine::Session;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService};

use crate::context::Context;
use crate::documents::{self, folder_at, path_of};
use crate::protocol::{Method, OPEN_IN_BROWSER, with_requests};
use crate::requests::Handle;
use crate::{browser, editor_process, hints, initialize, reporter, undo};

pub fn service() -> (LspService<Server>, ClientSocket) {
    macro_rules! routed {
        ($($field:ident: $name:literal, $params:ident => $result:ty;)*) => {
            LspService::build(Server::new)
                $(.custom_method(crate::protocol::$params::NAME, Server::handle::<crate::protocol::$params>))*
                .finish()
        };
    }
    with_requests!(routed)
}

pub struct Server {
    context: Arc<Context>,
    editor_process: watch::Sender<Option<u32>>,
}

impl Server {
    fn new(client: Client) -> Self {
        let context = Context {
            session: Session::new(),
            versions: Default::default(),
            peer: client.clone(),
            client: Default::default(),
            sites: Default::default(),
        };
        Self { context: Arc::new(context), editor_process: watch::Sender::new(None) }
    }

    pub fn session(&self) -> Arc<Session> {
        self.context.session.clone()
    }

    /// Resolves when the process that the client named as its own has ended.
    pub fn orphaned(&self) -> impl Future<Output = ()> + use<> {
        let mut named = self.editor_process.subscribe();
        async move {
            match named.wait_for(Option::is_some).await.ok().and_then(|process| *process) {
                Some(process) => editor_process::ended(process).await,
                None => std::future::pending().await,
            }
        }
    }

    async fn handle<Params: Handle + DeserializeOwned>(&self, params: Params) -> Result<Params::Result> {
        Ok(params.handle(&self.context).await?)
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.editor_process.send_replace(params.process_id);
        Ok(initialize::handle(&self.context, params)?)
    }

    async fn initialized(&self, _: InitializedParams) {
        tokio::spawn(reporter::run(self.context.clone(), self.context.peer.clone()));
        if self.context.client().watches_files {
            // A client that refuses only loses the news of files that it has not opened.
            let all_files = Registration {
                id: "flameline/files".to_owned(),
                method: "workspace/didChangeWatchedFiles".to_owned(),
                register_options: Some(json!({ "watchers": [{ "globPattern": "**/*" }] })),
            };
            _ = self.context.peer.register_capability(vec![all_files]).await;
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        let Some(path) = path_of(&uri) else { return };
        self.context.session.edit_buffer(&path, |buffer| *buffer = text);
        self.context.versions.lock().insert(path.clone(), version);
        // From a client that watches no files, this may be the first news of one.
        self.context.session.index_files(vec![path]).await;
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let Some(path) = path_of(&params.text_document.uri) else { return };
        if let Some(version) = self.context.versions.lock().get_mut(&path) {
            *version = params.text_document.version;
            self.context.session.edit_buffer(&path, |text| {
                params.content_changes.into_iter().for_each(|change| documents::apply(text, change));
            });
        }
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.context.session.files_changed(Vec::from_iter(path_of(&params.text_document.uri))).await;
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let Some(path) = path_of(&params.text_document.uri) else { return };
        self.context.versions.lock().remove(&path);
        self.context.session.close_buffer(&path);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| path_of(&change.uri));
        self.context.session.files_changed(paths.collect()).await;
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let [added, removed] = [params.event.added, params.event.removed]
            .map(|folders| Vec::from_iter(folders.iter().map(|folder| folder_at(&folder.uri))));
        let mut folders = self.context.session.folders();
        folders.retain(|old| !old.id.is_empty() && !removed.contains(old) && !added.contains(old));
        self.context.session.set_folders([folders, added].concat());
    }

    /// A `flameline` section takes the place of the initialization options.
    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if let Some(options) = params.settings.get("flameline").filter(|options| options.is_object()) {
            self.context.session.set_options(options);
        }
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        Ok(hints::inlay_hints(&self.context, params).await?)
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        Ok(hints::code_lenses(&self.context, params).await?)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let mut actions = undo::code_actions(&self.context, &params).await?;
        if !self.context.client().is_editor {
            actions.extend(browser::code_actions(&self.context, params).await?.unwrap_or_default());
        }
        Ok((!actions.is_empty()).then_some(actions))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        if params.command != OPEN_IN_BROWSER {
            return Err(Error::invalid_params(format!("the only command is {}", OPEN_IN_BROWSER)));
        }
        Ok(Some(browser::open(&self.context, &self.context.peer, params.arguments.first()).await?.into()))
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        Ok(hints::hover(&self.context, params).await?)
    }
}
