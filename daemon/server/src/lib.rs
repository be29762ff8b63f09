//! The language server. It is the only crate that knows LSP.
//!
//! Requests change the [`daemon`]'s state one at a time, or read an immutable result and leave the state
//! alone. Each comparison is kept [`live`] by a task of its own, which watches its files and replaces its
//! result whole. The [`reporter`] tells the client whatever differs from what it was last told.

mod daemon;
mod documents;
mod editor_process;
mod failure;
mod live;
mod memory;
pub mod protocol;
mod reporter;
mod requests;
mod server;
mod transport;
mod watch;

use std::io;
use std::process::ExitCode;

/// Serves one client on standard input and output, until it says `exit` or is gone.
pub fn serve_stdio() -> io::Result<ExitCode> {
    memory::configure();
    // Two threads are plenty, since all real work runs off the runtime.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_time().build()?;
    let code = runtime.block_on(async {
        let (service, socket) = server::service();
        let orphaned = service.inner().orphaned();
        tokio::select! {
            code = transport::serve(service, socket, io::stdin(), io::stdout()) => code,
            () = orphaned => ExitCode::FAILURE,
        }
    });
    // A load in progress must not keep the process alive.
    runtime.shutdown_background();
    Ok(code)
}
