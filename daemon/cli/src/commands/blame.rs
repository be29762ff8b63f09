//! `flameline blame`.

use clap::{Args, ValueEnum};
use flameline_render::report::blame;

use crate::load::Baseline;
use crate::options::{Output, TableOptions, TwoSides};
use crate::{Result, terminal};

/// Show the edits that changed the cost, each with its price
#[derive(Args)]
#[command(after_help = "\
The current side's source is under --root. A recording knows the baseline's.

Examples:
  flameline record --against main -- npm test && flameline blame
  flameline blame before.pb.gz after.pb.gz --since main
  flameline blame before.cpuprofile after.cpuprofile --baseline-root ../release --json")]
pub struct Blame {
    /// Markdown is ready to post as a pull-request comment
    #[arg(long, value_enum, default_value_t = Format::Text, ignore_case = true, conflicts_with = "json")]
    format: Format,
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    sides: TwoSides,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
}

impl Blame {
    pub fn run(self) -> Result {
        let outcome = self.sides.request(Baseline::Required).load()?;
        let (answer, priced) = (outcome.answer(), outcome.blame()?);
        terminal::warnings(&priced.warnings);
        if self.table.json {
            return self.output.write(outcome, |out| blame::json(out, answer, priced));
        }
        self.output.write_page(outcome, self.table.top, |out, page| match self.format {
            Format::Text => blame::text(out, answer, page),
            Format::Markdown => blame::markdown(out, answer, page),
        })
    }
}
