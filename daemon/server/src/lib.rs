//! The language server: LSP in, one call of the engine, LSP out. It is the only crate that knows LSP.
//!
//! The [`reporter`] tells the client whatever differs from what it was last told.

mod browser;
mod context;
mod documents;
mod editor_process;
mod hints;
mod initialize;
mod plain_text;
pub mod protocol;
mod recording;
mod reporter;
mod requests;
mod server;
mod transport;
mod undo;

use std::io;
use std::process::ExitCode;

/// Serves one client on standard input and output, until it says `exit` or is gone.
pub fn serve_stdio() -> io::Result<ExitCode> {
    let runtime = flameline_engine::runtime()?;
    let code = runtime.block_on(async {
        let (service, socket) = server::service();
        let (orphaned, session) = (service.inner().orphaned(), service.inner().session());
        let code = tokio::select! {
            code = transport::serve(service, socket, io::stdin(), io::stdout()) => code,
            () = orphaned => ExitCode::FAILURE,
        };
        session.stop_recording();
        code
    });
    // A load in progress must not keep the process alive.
    runtime.shutdown_background();
    Ok(code)
}
