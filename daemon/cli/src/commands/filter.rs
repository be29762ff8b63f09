//! `flameline filter`.

use clap::Args;

use super::convert::write_folded;
use crate::load::Baseline;
use crate::options::{OneProfile, Output};
use crate::{Result, terminal};

/// Print the stacks that contain a function, as folded text
#[derive(Args)]
#[command(after_help = "Example:\n  flameline filter parse app.cpuprofile | flameline - -o parse.svg")]
pub struct Filter {
    /// Any part of a function's name, as recorded or as tidied
    pattern: String,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    profile: OneProfile,
}

impl Filter {
    pub fn run(self) -> Result {
        let outcome = self.profile.request(Baseline::Unused).load()?;
        let stacks = outcome.stacks();
        let kept = stacks.containing(&self.pattern);
        if !kept.contains(&true) {
            terminal::warning(&outcome.no_such_function(&self.pattern, false));
        }
        write_folded(outcome, &stacks, Some(&kept), &self.output)
    }
}
