//! `flameline callers` and `flameline callees`.

use clap::Args;
use flameline_engine::Relation;
use flameline_render::report::{json, text};

use crate::Result;
use crate::load::{Baseline, Request};
use crate::options::{ComparisonOptions, Output, TableOptions};

#[derive(Args)]
pub struct Neighbours {
    /// One profile, two sides or none, for those of flameline.toml. Then any part of the function's name, as
    /// recorded or as tidied
    #[arg(required = true, value_name = "[[BASELINE] CURRENT] NAME")]
    words: Vec<String>,
    /// Take only functions whose whole name is NAME
    #[arg(long)]
    whole_name: bool,
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    options: ComparisonOptions,
}

impl Neighbours {
    pub fn run(mut self, relation: Relation) -> Result {
        let name = self.words.pop().unwrap_or_default();
        let outcome = Request::new(self.words, self.options, Baseline::Optional).load()?;
        let found = outcome.neighbours(&name, self.whole_name, relation)?;
        if self.table.json {
            self.output.write(outcome, |out| json::neighbours(out, &found))
        } else {
            self.output.write_page(outcome, self.table.top, |out, page| text::neighbours(out, &found, page))
        }
    }
}
