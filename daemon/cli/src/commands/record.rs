//! `flameline record`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use flameline_engine::Export;
use flameline_engine::record::{self, Profiler, Recorded};
use flameline_render::format;
use flameline_render::report::text;

use super::blame;
use crate::console::ConsoleOptions;
use crate::load::{Baseline, Request};
use crate::options::{ComparisonOptions, Output};
use crate::{Result, terminal};

/// Run a command under its ecosystem's profiler, and compare it with another git revision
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
    /// Also record this git revision, in a temporary worktree, and print the comparison
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// Runs of each side [default: 5 or more with --against, else 1]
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
    /// The profiler to use [default: told from what the command runs]
    #[arg(long, value_parser = profilers(), ignore_case = true)]
    profiler: Option<Profiler>,
    /// End each run after this long, such as 10s
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Option<Duration>,
    /// A shell command that gives a server its work; each run ends when it does
    #[arg(long, value_name = "COMMAND")]
    load: Option<String>,
}

impl Record {
    pub fn run(self) -> Result {
        let (against, out) = (self.against.clone(), self.out.clone());
        let request =
            record::Request { against, out, runs: self.runs, ..self.workload.request(&self.command)? };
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
        // Where no hunk is to blame, the functions say more.
        let report =
            outcome.blame().ok().map(|blame| &blame.report).filter(|it| it.standing().next().is_some());
        terminal::print_page(outcome, self.top, |out, page| match report {
            Some(report) => blame::text(out, outcome, report, page),
            None => text::delta(out, outcome.ranking(), page),
        })
    }
}

impl Workload {
    pub fn request(&self, command: &[String]) -> Result<record::Request> {
        Ok(record::Request {
            profiler: self.profiler,
            build: self.build.clone(),
            duration: self.duration,
            load: self.load.clone(),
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

fn profilers() -> impl TypedValueParser<Value = Profiler> {
    PossibleValuesParser::new(Profiler::ALL.map(Profiler::name)).try_map(|name| name.parse::<Profiler>())
}
