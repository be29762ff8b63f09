//! `flameline check`.

use std::process::ExitCode;

use clap::{Args, ValueEnum};
use flameline_engine::{Decision, Limits};
use flameline_render::report::check;

use crate::Result;
use crate::load::Baseline;
use crate::options::{Output, TableOptions, TwoSides};

/// Fail, with exit code 1, if the change costs more than a limit; exit 2 if the runs cannot tell
#[derive(Args)]
#[command(after_help = "\
A cost is extra weight for the same work, in per cent of the baseline's total.

Examples:
  flameline check runs
  flameline check runs --max-increase 2 --format markdown
  flameline check runs --max-increase 5 --max-total-increase 10
  flameline check before.heap.pb.gz after.heap.pb.gz --weight alloc_space --max-increase 10")]
pub struct Check {
    /// The most that any one function, or the whole change, may cost [default: 5]
    #[arg(long, value_name = "N", value_parser = parse_limit, allow_negative_numbers = true)]
    max_increase: Option<f64>,
    /// The most that the whole change may cost; given alone, it is the only limit
    #[arg(long, value_name = "N", value_parser = parse_limit, allow_negative_numbers = true)]
    max_total_increase: Option<f64>,
    /// The most that a recording's peak memory may rise, in per cent [default: no limit]
    #[arg(long, value_name = "N", value_parser = parse_limit, allow_negative_numbers = true)]
    max_memory_increase: Option<f64>,
    /// `markdown` is a pull-request comment, and `github` annotates its lines from a workflow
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
    Github,
}

impl Check {
    pub fn run(self) -> Result {
        let Self { max_increase, max_total_increase, max_memory_increase, format, table, output, sides } =
            self;
        let request = sides.request(Baseline::Required).keeping_inputs(table.json);
        let outcome = request.load()?;
        let limits = Limits { max_memory_increase, ..Limits::new(max_increase, max_total_increase) };
        let (ranking, gate) = (outcome.ranking(), outcome.answer().gate(limits)?);
        if table.json {
            let hashes = outcome.hashes()?;
            output.write(outcome, |out| check::json(out, ranking, &gate, hashes.each_ref()))?;
        } else {
            output.write_page(outcome, table.top, |out, page| match format {
                Format::Text => check::text(out, ranking, &gate, page),
                Format::Markdown => check::markdown(out, ranking, &gate, page),
                Format::Github => check::github(out, ranking, &gate, page),
            })?;
        }
        Ok(ExitCode::from(match gate.decision() {
            Decision::Passed => 0,
            Decision::Failed => 1,
            Decision::Undecided { .. } => 2,
        }))
    }
}

pub fn parse_limit(text: &str) -> std::result::Result<f64, &'static str> {
    let limit = text
        .trim()
        .trim_end_matches('%')
        .parse::<f64>()
        .ok()
        .filter(|limit| limit.is_finite() && *limit >= 0.0);
    limit.ok_or("expected a number of 0 or more, such as 5 or 2.5")
}
