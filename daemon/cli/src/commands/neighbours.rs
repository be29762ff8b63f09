//! `flameline callers` and `flameline callees`.

use clap::Args;
use flameline_engine::Relation;
use flameline_render::report::{json, text};

use crate::Result;
use crate::load::{Baseline, Request};
use crate::options::{Output, ProfileOptions, TableOptions};

#[derive(Args)]
pub struct Neighbours {
    /// A file, - for standard input, a URL, a folder or a quoted glob
    profile: String,
    /// Any part of the function's name, as recorded or as tidied
    name: String,
    /// Take only functions whose whole name is NAME
    #[arg(long)]
    whole_name: bool,
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    options: ProfileOptions,
}

impl Neighbours {
    pub fn run(self, relation: Relation) -> Result {
        let outcome = Request::new(vec![self.profile], self.options.into(), Baseline::Unused).load()?;
        let found = outcome.neighbours(&self.name, self.whole_name, relation)?;
        if self.table.json {
            self.output.write(outcome, |out| json::neighbours(out, &found))
        } else {
            self.output.write_page(outcome, self.table.top, |out, page| text::neighbours(out, &found, page))
        }
    }
}
