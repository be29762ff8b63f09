//! `flameline completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Cli, Result, terminal};

/// Print the completion script for a shell
#[derive(Args)]
#[command(after_help = "Example:\n  source <(flameline completions bash)")]
pub struct Completions {
    /// The shell that will read it
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "flameline", &mut script);
        terminal::print(|out| out.write_all(&script))
    }
}
