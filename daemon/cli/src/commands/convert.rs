//! `flameline convert`.

use clap::{Args, ValueEnum};
use flameline_formats::write::{self, Samples};
use flameline_model::{StackId, Unit};

use super::merge::Merged;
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
        let merged = Merged::of(self.profile.request(Baseline::Unused).load()?.comparison.current());
        let samples = merged.samples();
        if self.to == Format::Pprof && write::pprof_rounds(&samples) {
            terminal::note(&"pprof holds only whole numbers, so the weights were rounded");
        }
        match self.to {
            Format::Folded => write_folded(&samples, |_| true, &self.output),
            Format::Speedscope => self.output.write(|out| write::speedscope(&samples, out)),
            Format::Pprof => self.output.write(|out| write::pprof(&samples, out)),
        }
    }
}

/// Folded text has no place for a unit, so a note gives it.
pub fn write_folded(samples: &Samples<'_>, keep: impl Fn(StackId) -> bool, output: &Output) -> Result {
    let mut unit = Unit::Count;
    let code = output.write(|out| write::folded(samples, keep, out).map(|written| unit = written))?;
    if unit != Unit::Count && samples.profile.spellings.is_empty() {
        let word = serde_json::to_value(unit)?;
        terminal::note(&format_args!("read this back with --unit {}", word.as_str().unwrap_or_default()));
    }
    Ok(code)
}
