//! `flameline snapshot`.

use std::path::PathBuf;

use clap::Args;
use flameline_engine::Export;

use crate::load::Baseline;
use crate::options::{Output, TwoSides};
use crate::{Result, terminal};

/// Save a comparison, with its whole inputs, as one .flameline file
#[derive(Args)]
#[command(after_help = "\
Example:
  flameline snapshot runs/main runs/branch -o review.flameline
  flameline delta review.flameline")]
pub struct Snapshot {
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// Also keep the text of the changed files, so that `blame` shows their lines anywhere
    #[arg(long)]
    with_source: bool,
    #[command(flatten)]
    sides: TwoSides,
}

impl Snapshot {
    pub fn run(self) -> Result {
        let output = Output { out: Some(self.out) };
        terminal::check_binary("a snapshot", &output)?;
        let outcome = self.sides.request(Baseline::Required).keeping_inputs(true).load()?;
        if self.with_source {
            outcome.blame()?;
        }
        output.export(outcome, &Export::Snapshot { with_source: self.with_source })
    }
}
