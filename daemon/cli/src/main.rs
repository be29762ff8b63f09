//! The `flameline` binary: arguments in, text out.

mod commands;
mod console;
mod load;
mod log;
mod options;
mod paths;
mod progress;
#[cfg(test)]
mod reference;
mod terminal;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// An error is bad input or usage: it is printed, and the exit code is 2.
type Result<T = ExitCode> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What did my change do to performance? Flameline compares profiles from any mainstream profiler.
#[derive(Parser)]
#[command(
    name = "flameline",
    version,
    max_term_width = 110,
    override_usage = "flameline <COMMAND>\n       flameline <PROFILE> [-o FILE]",
    after_help = "\
A profile is a file, - for standard input, an http(s) URL, a pyroscope: query or, for several runs, a folder \
or a quoted glob. The format is told from the content.

Examples:
  flameline record --against main -- npm test
  flameline cpu.pb.gz -o flame.svg
  flameline hotspots app.cpuprofile
  flameline delta before.cpuprofile after.cpuprofile
  flameline check runs/main runs/branch --max-increase 5

Exit codes: 0 done, 1 `check` found a regression, 2 bad input or usage."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    if let Some(outcome) = flameline_engine::record::act_as_helper() {
        return outcome.inspect_err(terminal::error).unwrap_or(ExitCode::from(2));
    }
    let cli = Cli::parse_from(with_default_command(std::env::args_os().collect()));
    log::start();
    cli.command.run().unwrap_or_else(|error| {
        terminal::error(&error);
        ExitCode::from(2)
    })
}

/// Makes `flameline PROFILE` mean `flameline svg PROFILE`. A plain word that names no file is left as a
/// misspelled command, for which clap has a suggestion.
fn with_default_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let Some(first) = arguments.get(1).map(|first| first.to_string_lossy()) else { return arguments };
    let is_word = first.chars().all(|letter| letter.is_ascii_alphabetic());
    let is_profile = if is_word {
        Path::new(&*first).exists() && first != "help" && Cli::command().find_subcommand(&*first).is_none()
    } else {
        !["-h", "--help", "-V", "--version"].contains(&&*first)
    };
    if is_profile {
        arguments.insert(1, "svg".into());
    }
    arguments
}
