//! The viewer in a browser: HTTP in, one call of the engine, HTTP out.
//!
//! A site shows one comparison. No request names a file to read: the page gets that comparison, and the source
//! of its functions inside the root. It listens on loopback, and [`guard`] refuses whoever lacks its token.
//!
//! `assets/viewer.*` are built from `vscode-extension/webview` by `npm run embed`, and committed so that
//! `cargo install` needs no npm.

mod guard;
mod routes;

use std::io;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::{Router, middleware};
use flameline_engine::Session;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// Shows a file at a 1-based line, in the editor that started the site.
pub type ShowInEditor = Box<dyn Fn(PathBuf, u32) + Send + Sync>;

/// What a site shows.
pub struct Subject {
    pub session: Arc<Session>,
    /// The id of a comparison in the session.
    pub id: String,
    pub editor: Option<ShowInEditor>,
}

/// It serves until it is dropped.
pub struct Site {
    url: String,
    task: JoinHandle<io::Result<()>>,
}

impl Site {
    /// Port 0 is any that is free.
    pub async fn start(subject: Subject, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let token = guard::new_token()?;
        let url = format!("http://{}/{token}/", listener.local_addr()?);
        let routes = Router::new().nest(&format!("/{token}/"), routes::all(subject));
        let guarded = routes.layer(middleware::from_fn_with_state(Arc::<str>::from(token), guard::check));
        Ok(Self { url, task: tokio::spawn(axum::serve(listener, guarded).into_future()) })
    }

    /// The address of the page, token included.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The same, with a function selected.
    pub fn url_of(&self, generation: u64, row: u32) -> String {
        format!("{}#generation={generation}&row={row}", self.url)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Starts the user's browser, and does not wait for it.
pub fn open_in_browser(url: &str) -> io::Result<()> {
    open::that_detached(url)
}
