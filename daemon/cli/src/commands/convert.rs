//! `flameline convert`.

use clap::{Args, ValueEnum};
use flameline_engine::{Outcome, Stacks};

use crate::load::Baseline;
use crate::options::{OneProfile, Output};
use crate::{Result, terminal};

/// Write a profile in another format
#[derive(Args)]
#[command(after_help = "\
Examples:
  flameline convert app.cpuprofile --to pprof -o app.pb.gz
  flameline convert heap.pb.gz --weight alloc_space --to folded")]
pub struct Convert {
    /// The format to write
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Format,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    profile: OneProfile,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Folded,
    Speedscope,
    Pprof,
}

impl Convert {
    pub fn run(self) -> Result {
        if self.to == Format::Pprof {
            terminal::check_binary("pprof", &self.output)?;
        }
        let outcome = self.profile.request(Baseline::Unused).load()?;
        let stacks = outcome.stacks();
        if self.to == Format::Pprof && stacks.pprof_rounds() {
            terminal::note(&"pprof holds only whole numbers, so the weights were rounded");
        }
        match self.to {
            Format::Folded => write_folded(outcome, &stacks, None, &self.output),
            Format::Speedscope => self.output.write(outcome, |out| stacks.write_speedscope(out)),
            Format::Pprof => self.output.write(outcome, |out| stacks.write_pprof(out)),
        }
    }
}

/// Folded text has no place for a unit, so a note gives it.
pub fn write_folded(
    outcome: &Outcome,
    stacks: &Stacks<'_>,
    kept: Option<&[bool]>,
    output: &Output,
) -> Result {
    let mut unit = None;
    let code = output.write(outcome, |out| stacks.write_folded(kept, out).map(|written| unit = written))?;
    if let Some(word) = serde_json::to_value(unit)?.as_str() {
        terminal::note(&format_args!("read this back with --unit {word}"));
    }
    Ok(code)
}
