//! `flameline mcp`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use crate::Result;

/// Answer a coding agent over the Model Context Protocol, on standard input and output
#[derive(Args)]
#[command(
    after_help = "The agent's client starts this.\n\nExample:\n  claude mcp add flameline -- flameline mcp"
)]
pub struct Mcp {
    /// The project. No file outside it is read
    #[arg(long = "root", value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

impl Mcp {
    pub fn run(self) -> Result {
        flameline_mcp::serve_stdio(&self.project)?;
        Ok(ExitCode::SUCCESS)
    }
}
