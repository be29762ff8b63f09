//! `flameline info`.

use clap::Args;
use flameline_render::report::info;

use crate::load::Baseline;
use crate::options::{OneProfile, TableOptions};
use crate::{Result, terminal};

/// Describe a profile: format, threads, value types, totals and warnings
#[derive(Args)]
#[command(after_help = "Example:\n  flameline info heap.pb.gz")]
pub struct Info {
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    profile: OneProfile,
}

impl Info {
    pub fn run(self) -> Result {
        let loaded = self.profile.request(Baseline::IfHeld).load()?;
        if self.table.json {
            terminal::print(|out| info::json(out, &loaded.comparison))
        } else {
            terminal::print_page(loaded, self.table.top, |out, page| {
                info::text(out, &loaded.comparison, page)
            })
        }
    }
}
