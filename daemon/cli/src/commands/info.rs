//! `flameline info`.

use clap::Args;
use flameline_render::report::info;

use crate::Result;
use crate::load::Baseline;
use crate::options::{OneProfile, Output, TableOptions};

/// Describe a profile: format, threads, value types, totals and warnings
#[derive(Args)]
#[command(after_help = "Example:\n  flameline info heap.pb.gz")]
pub struct Info {
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    profile: OneProfile,
}

impl Info {
    pub fn run(self) -> Result {
        let outcome = self.profile.request(Baseline::IfHeld).load()?;
        if self.table.json {
            self.output.write(outcome, |out| info::json(out, &outcome.comparison))
        } else {
            self.output
                .write_page(outcome, self.table.top, |out, page| info::text(out, &outcome.comparison, page))
        }
    }
}
