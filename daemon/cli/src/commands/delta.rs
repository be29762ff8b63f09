//! `flameline delta`.

use clap::Args;
use flameline_engine::Export;
use flameline_render::report::text;

use crate::Result;
use crate::load::Baseline;
use crate::options::{Output, TableOptions, TwoSides};

/// Rank functions by how much they changed
#[derive(Args)]
#[command(after_help = "\
Examples:
  flameline delta before.cpuprofile after.cpuprofile
  flameline delta 'runs/main-*.pb.gz' 'runs/branch-*.pb.gz' --basis inclusive
  flameline delta review.flameline --json")]
pub struct Delta {
    #[command(flatten)]
    table: TableOptions,
    /// Print the whole table as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    sides: TwoSides,
}

impl Delta {
    pub fn run(self) -> Result {
        let outcome = self.sides.request(Baseline::Required).keeping_inputs(self.table.json).load()?;
        if self.table.json {
            self.output.export(outcome, &Export::Json)
        } else if self.csv {
            self.output.export(outcome, &Export::Csv)
        } else {
            self.output
                .write_page(outcome, self.table.top, |out, page| text::delta(out, outcome.ranking(), page))
        }
    }
}
