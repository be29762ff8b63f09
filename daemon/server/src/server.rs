//! Routes each of the client's messages to its handler.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use tokio::sync::watch;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService};

use crate::daemon::Daemon;
use crate::protocol::{Method, with_requests};
use crate::requests::{Handle, code_lens, hover, initialize, inlay_hint, synchronize};
use crate::{editor_process, reporter};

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
    client: Client,
    daemon: Arc<Daemon>,
    editor_process: watch::Sender<Option<u32>>,
}

impl Server {
    fn new(client: Client) -> Self {
        Self { client, daemon: Arc::new(Daemon::new()), editor_process: watch::Sender::new(None) }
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
        Ok(params.handle(&self.daemon).await?)
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.editor_process.send_replace(params.process_id);
        Ok(initialize::handle(&self.daemon, params)?)
    }

    async fn initialized(&self, _: InitializedParams) {
        tokio::spawn(reporter::run(self.daemon.clone(), self.client.clone()));
        if self.daemon.client().watches_files {
            // A client that refuses only loses the news of files that it has not opened.
            _ = self.client.register_capability(vec![synchronize::watch_registration()]).await;
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        synchronize::did_open(&self.daemon, params).await;
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        synchronize::did_change(&self.daemon, params);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        synchronize::files_changed(&self.daemon, &[params.text_document.uri]).await;
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        synchronize::did_close(&self.daemon, params);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let uris: Vec<_> = params.changes.into_iter().map(|change| change.uri).collect();
        synchronize::files_changed(&self.daemon, &uris).await;
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        synchronize::folders_changed(&self.daemon, params.event);
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        synchronize::configuration_changed(&self.daemon, &params.settings);
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        Ok(Some(inlay_hint::handle(&self.daemon, params).await?))
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        Ok(Some(code_lens::handle(&self.daemon, params).await?))
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        Ok(hover::handle(&self.daemon, params).await?)
    }
}
