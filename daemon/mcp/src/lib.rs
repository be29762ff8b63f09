//! Answers for coding agents: the Model Context Protocol in, calls of the engine, short Markdown out.
//!
//! An agent may have been told anything by what it read, so no file outside the root is read and no URL is
//! fetched. Only `record` runs a command, and it is marked so.

mod arguments;
mod reply;
mod server;
mod tools;

use std::io;
use std::path::Path;

use rmcp::ServiceExt;

/// Serves one client on standard input and output, until it closes them.
pub fn serve_stdio(root: &Path) -> io::Result<()> {
    let root = root
        .canonicalize()
        .ok()
        .filter(|root| root.is_dir())
        .ok_or_else(|| io::Error::other(flameline_engine::Error::NoRoot(root.to_owned())))?;
    let server = server::Server::new(root);
    let recorder = server.recorder.clone();
    let signalled = recorder.clone();
    // A client ends its server with a signal, and the recorded command must not outlive that.
    ctrlc::set_handler(move || {
        signalled.stop();
        std::process::exit(0);
    })
    .map_err(io::Error::other)?;
    let runtime = flameline_engine::runtime()?;
    let served = runtime.block_on(async {
        let service = server.serve(rmcp::transport::stdio()).await.map_err(io::Error::other)?;
        service.waiting().await.map(drop).map_err(io::Error::other)
    });
    recorder.stop();
    runtime.shutdown_background();
    served
}
