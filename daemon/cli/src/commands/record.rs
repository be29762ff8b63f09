//! `flameline record`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::{self, ExitCode};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use flameline_engine::Matching;
use flameline_engine::record::{Error, Observer, Profiler, Recorded};
use flameline_render::format::{self, printable};
use serde_json::json;

use super::delta;
use crate::load::{Baseline, Request};
use crate::options::ComparisonOptions;
use crate::{Result, terminal};

/// As a shell reports a program that Ctrl-C ended.
const CANCELLED: u8 = 130;
const RUNS_TO_COMPARE: NonZeroUsize = NonZeroUsize::new(5).unwrap();

/// Run a command under its ecosystem's profiler, and compare it with another git revision
#[derive(Args)]
#[command(after_help = "\
Examples:
  flameline record -o runs -- node main.js
  flameline record --against HEAD -o runs -- python3 -m app
  flameline record --against main -o runs -- go test -run '^$' -bench . -benchtime 500x
  flameline record --against HEAD --build 'cargo build --release' -o runs -- target/release/app")]
pub struct Record {
    /// The folder that receives current/ and baseline/
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Also record this git revision, in a temporary worktree, and print the comparison
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// Runs of each side [default: 5 with --against, else 1]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// A shell command to run once on each side before recording
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// The profiler to use [default: told from the command]
    #[arg(long, value_parser = profilers(), ignore_case = true)]
    profiler: Option<Profiler>,
    /// How steps and errors are written to standard error
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t = Steps::Text, ignore_case = true)]
    progress: Steps,
    /// Cancel when standard input closes, for a program that runs this one
    #[arg(long)]
    cancel_on_stdin_close: bool,
    /// Rows of the comparison; 0 is all
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// The program and its arguments, after any NAME=value for its environment
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
    #[command(flatten)]
    options: ComparisonOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Steps {
    Text,
    Json,
}

/// Tells standard error how the recording goes, and hears of its cancelling.
struct Console {
    steps: Steps,
    is_recording: AtomicBool,
    is_cancelled: AtomicBool,
}

impl Record {
    pub fn run(self) -> Result {
        let console =
            Arc::new(Console { steps: self.progress, is_recording: true.into(), is_cancelled: false.into() });
        let outcome = self.record(&console).and_then(|recorded| self.report(recorded));
        match outcome {
            Err(_) if console.is_cancelled() => {
                console.note(&Error::Cancelled.to_string());
                Ok(ExitCode::from(CANCELLED))
            }
            Err(error) if self.progress == Steps::Json => {
                tell(json!({ "event": "error", "message": error.to_string() }));
                Ok(ExitCode::from(2))
            }
            outcome => outcome,
        }
    }

    fn record(&self, console: &Arc<Console>) -> Result<Recorded> {
        let interrupted = console.clone();
        ctrlc::set_handler(move || interrupted.cancel())?;
        if self.cancel_on_stdin_close {
            let abandoned = console.clone();
            thread::spawn(move || {
                let _ = io::copy(&mut io::stdin(), &mut io::sink());
                abandoned.cancel();
            });
        }
        let request = flameline_engine::record::Request {
            command: self.command.clone(),
            folder: std::env::current_dir()?,
            profiler: self.profiler,
            build: self.build.clone(),
            against: self.against.clone(),
            runs: self.runs(),
            out: self.out.clone(),
        };
        let recorded = flameline_engine::record::record(&request, console.clone())?;
        console.is_recording.store(false, Relaxed);
        Ok(recorded)
    }

    fn report(&self, Recorded { baseline, current }: Recorded) -> Result {
        let Some(baseline) = baseline else {
            terminal::note(&format!(
                "wrote {} to {}",
                format::count(self.runs().get(), "run"),
                current.display()
            ));
            return Ok(ExitCode::SUCCESS);
        };
        // The sides ran in different folders, so no other pairing in flameline.toml can suit them.
        let mut options = self.options.clone();
        options.profile.matching.get_or_insert(Matching::Follow);
        let sides = [baseline, current].map(|side| side.to_string_lossy().into_owned());
        delta::print_text(Request::new(sides.into(), options, Baseline::Required).load()?, self.top)
    }

    fn runs(&self) -> NonZeroUsize {
        self.runs.unwrap_or(if self.against.is_some() { RUNS_TO_COMPARE } else { NonZeroUsize::MIN })
    }
}

impl Console {
    /// While recording there is cleaning up to do. After it, there is nothing to wait for.
    fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
        if !self.is_recording.load(Relaxed) {
            process::exit(CANCELLED.into());
        }
    }
}

impl Observer for Console {
    fn step(&self, done: usize, total: usize, message: &str) {
        match self.steps {
            Steps::Text => tell(format_args!("[{}/{total}] {}", done + 1, printable(message))),
            Steps::Json => {
                tell(json!({ "event": "progress", "done": done, "total": total, "message": message }))
            }
        }
    }

    fn note(&self, message: &str) {
        terminal::note(&message);
    }

    fn output(&self, line: &[u8]) {
        let _ = io::stderr().write_all(line);
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

/// Unlike `eprintln!`, it does not panic when the terminal has gone.
fn tell(line: impl std::fmt::Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

fn profilers() -> impl TypedValueParser<Value = Profiler> {
    PossibleValuesParser::new(Profiler::ALL.map(Profiler::name)).try_map(|name| name.parse::<Profiler>())
}
