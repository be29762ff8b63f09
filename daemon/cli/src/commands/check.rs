//! `flameline check`.

use std::process::ExitCode;

use clap::{ArgGroup, Args, ValueEnum};
use flameline_engine::Matching;
use flameline_render::report::check;

use crate::Result;
use crate::load::Baseline;
use crate::options::{Output, TableOptions, TwoSides};

/// Fail, with exit code 1, if a function grew by more than a limit and that is not noise
#[derive(Args)]
#[command(
    group(ArgGroup::new("limit").required(true).multiple(true)),
    after_help = "\
Examples:
  flameline check runs/baseline runs/current --max-increase 5
  flameline check runs/baseline runs/current --max-increase 5 --format markdown
  flameline check runs/baseline runs/current --max-increase 5 --max-total-increase 10
  flameline check before.heap.pb.gz after.heap.pb.gz --weight alloc_space --max-increase 10"
)]
pub struct Check {
    /// The most that a function may grow: in pp, or under --metric absolute in per cent of the baseline's total
    #[arg(long, value_name = "N", value_parser = parse_limit, allow_negative_numbers = true, group = "limit")]
    max_increase: Option<f64>,
    /// The most that the total may grow, in per cent
    #[arg(long, value_name = "N", value_parser = parse_limit, allow_negative_numbers = true, group = "limit")]
    max_total_increase: Option<f64>,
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

impl Check {
    pub fn run(self) -> Result {
        let Self { max_increase, max_total_increase, format, table, output, sides } = self;
        let mut request = sides.request(Baseline::Required).keeping_inputs(table.json);
        request.0.default_matching = Matching::Follow;
        let outcome = request.load()?;
        let (ranking, gate) = (outcome.ranking(), outcome.gate(max_increase, max_total_increase)?);
        if table.json {
            let hashes = outcome.hashes()?;
            output.write(outcome, |out| check::json(out, ranking, &gate, hashes.each_ref()))?;
        } else {
            output.write_page(outcome, table.top, |out, page| match format {
                Format::Text => check::text(out, ranking, &gate, page),
                Format::Markdown => check::markdown(out, ranking, &gate, page),
            })?;
        }
        Ok(ExitCode::from(u8::from(!gate.passes())))
    }
}

/// A unit is refused: `5%` would read as a relative limit, which this is not.
fn parse_limit(text: &str) -> std::result::Result<f64, &'static str> {
    let limit = text.trim().parse::<f64>().ok().filter(|limit| limit.is_finite() && *limit >= 0.0);
    limit.ok_or("expected a number of 0 or more with no unit, such as 5 or 2.5")
}
