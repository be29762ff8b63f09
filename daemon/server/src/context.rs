//! What every handler is given, and how it fails.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use flameline_engine::Session;
use flameline_http::Site;
use parking_lot::Mutex;
use tower_lsp::jsonrpc::{self, ErrorCode};

/// LSP's `RequestFailed`: the request was well formed, and could not be done.
const REQUEST_FAILED: i64 = -32803;

pub struct Context {
    pub session: Arc<Session>,
    /// The version of each open document.
    pub versions: Mutex<HashMap<PathBuf, i32>>,
    /// For what a request tells the client while it runs.
    pub peer: tower_lsp::Client,
    pub client: OnceLock<ClientKind>,
    /// The browser's view of each comparison that was opened in one, by its id.
    pub sites: tokio::sync::Mutex<HashMap<String, Site>>,
}

/// What the client can do and wants, resolved once.
#[derive(Clone, Copy, Default)]
pub struct ClientKind {
    /// It speaks `flameline/…`, so it gets statuses and reports failures itself.
    pub is_editor: bool,
    pub draws_decorations: bool,
    pub wants_plain_hovers: bool,
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
    pub shows_documents: bool,
    pub shows_progress: bool,
    pub watches_files: bool,
}

impl Context {
    pub fn client(&self) -> ClientKind {
        self.client.get().copied().unwrap_or_default()
    }
}

/// A sentence for the user.
#[derive(Debug)]
pub struct Failure(pub String);

pub type Fallible<T> = Result<T, Failure>;

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl From<Failure> for jsonrpc::Error {
    fn from(failure: Failure) -> Self {
        Self { code: ErrorCode::ServerError(REQUEST_FAILED), message: failure.0.into(), data: None }
    }
}
