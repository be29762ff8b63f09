//! `flameline delta`.

use clap::Args;
use flameline_render::report::text;
use flameline_workspace::export;

use crate::load::{Baseline, Loaded, Request};
use crate::options::{Output, TableOptions, TwoSides};
use crate::{Result, terminal};

/// Rank functions by how much they changed
#[derive(Args)]
#[command(after_help = "\
Examples:
  flameline delta before.cpuprofile after.cpuprofile --match follow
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
        let loaded =
            Request { needs_inputs: self.table.json, ..self.sides.request(Baseline::Required) }.load()?;
        let Loaded { sides, choices, comparison, .. } = loaded;
        if self.table.json {
            self.output.write(|out| export::json(out, sides, comparison, choices))
        } else if self.csv {
            self.output.write(|out| export::csv(out, comparison, choices))
        } else {
            self.output
                .write_page(loaded, self.table.top, |out, page| text::delta(out, loaded.ranking(), page))
        }
    }
}

pub fn print_text(loaded: &Loaded, top: usize) -> Result {
    terminal::print_page(loaded, top, |out, page| text::delta(out, loaded.ranking(), page))
}
