//! `flameline record`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use clap::builder::PossibleValuesParser;
use flameline_engine::Export;
use flameline_engine::record::{self, Recorded};
use flameline_render::format;
use flameline_render::report;

use super::check::parse_limit;
use crate::console::ConsoleOptions;
use crate::load::{Baseline, Request};
use crate::options::{ComparisonOptions, Output};
use crate::{Result, terminal};

/// Time a command against another git revision, and profile it to show where the time went
#[derive(Args)]
#[command(after_help = "\
Examples:
  flameline record -- node main.js
  flameline record --against main -- npm test
  flameline record --against HEAD --build 'cc -O2 -g app.c -o app' -- ./app
  flameline record --against main --load 'node requests.js' -- node server.js")]
pub struct Record {
    /// The folder that receives current/ and baseline/ [default: .flameline/runs]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also record the commit where HEAD left this git revision, and print the comparison
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// Record that revision itself, even if it has moved on
    #[arg(long, requires = "against")]
    no_merge_base: bool,
    /// Profiled runs of each side [default: 3 or more with --against, else 1]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// Rows of the comparison; 0 is all
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Print the comparison as `delta --json` does
    #[arg(long, requires = "against")]
    json: bool,
    #[command(flatten)]
    workload: Workload,
    #[command(flatten)]
    console: ConsoleOptions,
    #[command(flatten)]
    options: ComparisonOptions,
    /// The program and its arguments, after any NAME=value for its environment
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

/// What is run, and how.
#[derive(Args)]
pub struct Workload {
    /// A shell command to run once on each side before recording
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// The profiler to use; `none` only times the command [default: told from what the command runs]
    #[arg(long, value_parser = PossibleValuesParser::new(record::profiler_names()), ignore_case = true)]
    profiler: Option<String>,
    /// End each run after this long, such as 10s
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Option<Duration>,
    /// A shell command that gives a server its work; each run ends when it does
    #[arg(long, value_name = "COMMAND")]
    load: Option<String>,
    /// Measure until the interval reaches no further than this from the estimate [default: 1.5, or a tenth of the cost]
    #[arg(long, value_name = "PERCENT", value_parser = precision, allow_negative_numbers = true)]
    precision: Option<f64>,
    /// Stop measuring after this long, such as 2m [default: the time of 40 runs, from 1 to 10 minutes]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    budget: Option<Duration>,
    /// Never run both sides at once
    #[arg(long)]
    in_turns: bool,
    /// Undo hunks to prove a rise, even if the command uses a server or writes outside its tree
    #[arg(long)]
    proof: bool,
    /// Undo no hunks
    #[arg(long, conflicts_with = "proof")]
    no_proof: bool,
}

impl Record {
    pub fn run(self) -> Result {
        if self.against.is_none() && self.options.profile.case.is_some() {
            return Err(
                record::Error::Refused("--case compares two sides, so it needs --against".into()).into()
            );
        }
        let (against, out) = (self.against.clone(), self.out.clone());
        let request = record::Request {
            against,
            no_merge_base: self.no_merge_base,
            out,
            runs: self.runs,
            case: self.options.profile.case.clone(),
            ..self.workload.request(&self.command)?
        };
        let Request(asked) = Request::new(Vec::new(), self.options.clone(), Baseline::Required);
        self.console.run(|observer| Ok(asked.record(&request, observer)?), |recorded| self.report(recorded))
    }

    fn report(&self, Recorded { baseline, current, runs }: Recorded) -> Result {
        let Some(baseline) = baseline else {
            terminal::note(&format!("wrote {} to {}", format::count(runs, "run"), current.display()));
            return Ok(ExitCode::SUCCESS);
        };
        let sides = [baseline, current].map(|side| side.to_string_lossy().into_owned());
        let outcome = Request::new(sides.into(), self.options.clone(), Baseline::Required)
            .keeping_inputs(self.json)
            .load()?;
        if self.json {
            return Output { out: None }.export(outcome, &Export::Json);
        }
        terminal::print_page(outcome, self.top, |out, page| report::recorded(out, outcome.ranking(), page))
    }
}

impl Workload {
    pub fn request(&self, command: &[String]) -> Result<record::Request> {
        Ok(record::Request {
            profiler: self.profiler.clone(),
            build: self.build.clone(),
            duration: self.duration,
            load: self.load.clone(),
            precision: self.precision,
            budget: self.budget,
            in_turns: self.in_turns,
            proof: (self.proof || self.no_proof).then_some(self.proof),
            ..record::Request::new(command.to_vec(), std::env::current_dir()?)
        })
    }
}

/// A number alone is seconds.
fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| humantime::parse_duration(&text.to_lowercase()).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a time such as 500ms, 10s or 2m")
}

fn precision(text: &str) -> std::result::Result<f64, &'static str> {
    parse_limit(text)
        .ok()
        .filter(|&percent| percent > 0.0)
        .ok_or("expected a number above 0, such as 1 or 0.5")
}
