//! `flameline hotspots`.

use clap::Args;
use flameline_render::report::{csv, json, text};

use crate::load::Baseline;
use crate::options::{OneProfile, TableOptions};
use crate::{Result, terminal};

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
    profile: OneProfile,
}

impl Hotspots {
    pub fn run(self) -> Result {
        let loaded = self.profile.request(Baseline::Unused).load()?;
        if self.table.json {
            terminal::print(|out| json::hotspots(out, loaded.ranking()))
        } else if self.csv {
            terminal::print(|out| csv::write(out, loaded.ranking()))
        } else {
            terminal::print_page(loaded, self.table.top, |out, page| {
                text::hotspots(out, loaded.ranking(), page)
            })
        }
    }
}
