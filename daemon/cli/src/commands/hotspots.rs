//! `flameline hotspots`.

use clap::Args;
use flameline_engine::Export;
use flameline_render::report::text;

use crate::Result;
use crate::load::Baseline;
use crate::options::{OneProfile, Output, TableOptions};

/// Rank functions by self weight
#[derive(Args)]
#[command(after_help = "\
Examples:
  flameline hotspots app.cpuprofile --top 10
  flameline hotspots heap.pb.gz --weight alloc_space
  perf script | flameline hotspots -")]
pub struct Hotspots {
    #[command(flatten)]
    table: TableOptions,
    /// Print the whole table as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    profile: OneProfile,
}

impl Hotspots {
    pub fn run(self) -> Result {
        let outcome = self.profile.request(Baseline::Unused).load()?;
        if self.table.json {
            self.output.export(outcome, &Export::Json)
        } else if self.csv {
            self.output.export(outcome, &Export::Csv)
        } else {
            self.output
                .write_page(outcome, self.table.top, |out, page| text::hotspots(out, outcome.ranking(), page))
        }
    }
}
