//! `flameline filter`.

use clap::Args;
use flameline_analysis::names;
use flameline_model::{FunctionId, Profile};

use super::convert::write_folded;
use super::merge::Merged;
use super::neighbours::no_match;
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
        let comparison = &self.profile.request(Baseline::Unused).load()?.comparison;
        let merged = Merged::of(comparison.current());
        let samples = merged.samples();
        let is_kept = stacks_containing(samples.profile, &self.pattern);
        if !is_kept.contains(&true) {
            terminal::warning(&no_match(comparison, "contains", &self.pattern));
        }
        write_folded(&samples, |stack| is_kept[stack.index()], &self.output)
    }
}

/// By stack. A folded frame is matched as it was written too, location and all.
fn stacks_containing(profile: &Profile, pattern: &str) -> Vec<bool> {
    let functions = (0..profile.functions.len()).map(|at| profile.identity(FunctionId::new(at)));
    let is_named: Vec<bool> = functions.map(|function| names::contains(function.name, pattern)).collect();
    let is_spelled: Vec<bool> =
        profile.spellings.iter().map(|&text| profile.strings.get(text).contains(pattern)).collect();
    let mut contains = vec![false];
    for stack in &profile.stacks[1..] {
        let frame = stack.frame.index();
        let matches =
            is_named[profile.frames[frame].function.index()] || is_spelled.get(frame) == Some(&true);
        contains.push(matches || contains[stack.parent.index()]);
    }
    contains
}
