//! `flameline bisect`.

use std::process::ExitCode;

use clap::{Args, ValueEnum};
use flameline_engine::record::{self, Bisected, Bisection, Finding, Quantity};
use flameline_render::format;
use flameline_render::report::text::{STRONG, USUAL_TOP};
use flameline_render::report::{blame, json};
use serde_json::json;

use super::check::parse_limit;
use super::record::Workload;
use crate::console::ConsoleOptions;
use crate::load::{Baseline, Request};
use crate::options::ComparisonOptions;
use crate::{Result, terminal};

/// Find the commit that made a command slower or use more memory, and its edit that did it
#[derive(Args)]
#[command(after_help = "\
It exits with 0 when it names a commit, and with 1 when BAD is no slower or no one commit is to blame.

Examples:
  flameline bisect v1.4 -- node bench.js
  flameline bisect main~20 main --function parse -- go test -run '^$' -bench .
  flameline bisect v1.4 --weight peak-memory -- ./import.sh
  flameline bisect v1.4 --case test_large_cart -- pytest")]
pub struct Bisect {
    /// A revision that is fast
    good: String,
    /// A later one that is slow
    #[arg(default_value = "HEAD")]
    bad: String,
    /// Follow this function, with all that it calls, and not the whole program
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Run only this test or benchmark, and follow its own time; a part of its name will do
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// What to find the rise in
    #[arg(long, value_enum, default_value_t = Weight::Time, ignore_case = true)]
    weight: Weight,
    /// BAD counts as slower if it costs more than this, in per cent of GOOD's total
    #[arg(long, value_name = "N", default_value_t = 5.0, value_parser = parse_limit, allow_negative_numbers = true)]
    max_increase: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    workload: Workload,
    #[command(flatten)]
    console: ConsoleOptions,
    /// The program and its arguments, after any NAME=value for its environment
    #[arg(required = true, last = true)]
    command: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Weight {
    Time,
    PeakMemory,
    Allocated,
}

impl Bisect {
    pub fn run(self) -> Result {
        let Self { good, bad, function, max_increase, .. } = &self;
        let quantity = match self.weight {
            Weight::PeakMemory if function.is_some() => {
                let refusal =
                    "peak memory is that of the whole command; follow a function with --weight allocated";
                return Err(record::Error::Refused(refusal.into()).into());
            }
            Weight::Time => Quantity::Time,
            Weight::PeakMemory => Quantity::PeakMemory,
            Weight::Allocated => Quantity::Allocated,
        };
        let bisection =
            Bisection { good, bad, function: function.as_deref(), quantity, max_increase: *max_increase };
        let request = record::Request { case: self.case.clone(), ..self.workload.request(&self.command)? };
        let Request(asked) = Request::new(Vec::new(), ComparisonOptions::default(), Baseline::Required);
        self.console
            .run(|observer| Ok(asked.bisect(&request, &bisection, observer)?), |found| self.report(&found))
    }

    fn report(&self, found: &Bisected) -> Result {
        let sides = vec![found.recording.path().to_string_lossy().into_owned()];
        let outcome = Request::new(sides, ComparisonOptions::default(), Baseline::Required).load()?;
        let commit = if let Finding::Commit(commit) = &found.finding { Some(commit) } else { None };
        if self.json {
            let report = json!({
                "commit": commit.map(|it| &it.hash),
                "subject": commit.map(|it| &it.subject),
                "cost": found.cost,
                "culprits": json::culprits(outcome.answer()),
                "tested": found.tested,
                "conclusion": self.conclusion(found),
                "blame": outcome.blame().ok().map(|it| blame::data(outcome.answer(), it)),
            });
            terminal::print(|out| json::write(out, &report))?;
        } else {
            terminal::print_page(outcome, USUAL_TOP, |out, page| {
                page.paragraph(out, &self.conclusion(found), STRONG)?;
                writeln!(out)?;
                blame::text(out, outcome.answer(), page)
            })?;
        }
        Ok(ExitCode::from(u8::from(commit.is_none())))
    }

    fn conclusion(&self, found: &Bisected) -> String {
        let Self { good, bad, max_increase, .. } = self;
        let named = self.function.as_ref().or(self.case.as_ref());
        let subject = named.map_or("the command".to_owned(), |name| format!("`{name}`"));
        let [step, whole] = [found.cost, found.whole].map(|cost| format::percent_change(cost.percent));
        let named = |commit: &record::Commit| format!("{} ({})", commit.short(), commit.subject);
        let intervals = found.cost.interval.zip(found.whole.interval);
        let is_surely_less = intervals.is_none_or(|(step, whole)| step.high < whole.low);
        let (slower, get_slower) = match self.weight {
            Weight::Time => ("slower", "get slower"),
            Weight::PeakMemory => ("use more memory", "raise its peak memory"),
            Weight::Allocated => ("allocate more", "raise its allocations"),
        };
        match &found.finding {
            Finding::Commit(commit) if found.part < 0.7 && is_surely_less => {
                format!(
                    "{} made {subject} {slower}, by {step}. That is only part of the {whole} from {good} to {bad}.",
                    named(commit)
                )
            }
            Finding::Commit(commit) => format!("{} made {subject} {slower}.", named(commit)),
            Finding::NotSlower => {
                format!("From {good} to {bad}, {subject} did not {get_slower} by more than {max_increase}%.")
            }
            Finding::Undecided => format!(
                "From {good} to {bad}, {subject} may cost {whole}, but the runs cannot confirm it. Give it more work."
            ),
            Finding::Gradual(commit) => format!(
                "The rise is gradual: {whole} from {good} to {bad}, and {}, where it passes half of that, adds only {step}.",
                named(commit)
            ),
            Finding::Among(commits) => {
                let hashes: Vec<_> = commits.iter().map(record::Commit::short).collect();
                format!("It is one of {}, but those before the last cannot be measured.", hashes.join(", "))
            }
        }
    }
}
