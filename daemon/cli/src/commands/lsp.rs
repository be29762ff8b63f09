//! `flameline lsp`.

use clap::Args;

use crate::Result;

/// Run the language server, on standard input and output
#[derive(Args)]
#[command(
    after_help = "An editor starts this. It reads flameline.toml at the root of the workspace.\n\nExample:\n  flameline lsp"
)]
pub struct Lsp {
    /// Some clients pass this to every server, and there is no other transport.
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self) -> Result {
        Ok(flameline_server::serve_stdio()?)
    }
}
