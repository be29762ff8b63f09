//! Makes a checkout the working tree's twin, so that the two differ by the change and by nothing else.
//!
//! A checkout has only committed files. It gets copies of what else the working tree has, but never of what was built
//! there: that would compare the working tree's code with itself. Nothing in it leads back into the working tree or
//! the user's environment, so whatever runs there can change neither.

mod built;
mod command;
mod copy;
mod loans;
mod manifests;
mod named;
mod packages;
mod python;

use std::path::Path;
use std::sync::Arc;

pub(crate) use built::{Change, stale_program};
pub(crate) use loans::Loans;
pub(crate) use manifests::asks_for_other_packages;
pub(crate) use packages::Installation;
pub(crate) use python::in_virtual_environment;

use crate::command::CommandLine;
use crate::error::{At, Error};
use crate::request::Observer;
use crate::worktree::Worktree;
use python::Environments;

/// A checkout, with what it got beyond its commit.
pub(crate) struct Twin {
    pub worktree: Worktree,
    pub loans: Loans,
    environments: Environments,
}

/// What a side runs: as the user typed it, or as a checkout has it.
pub(crate) struct Commands {
    pub command: CommandLine,
    pub build: Option<String>,
}

impl Twin {
    /// `changed` are the files that differ between the checkout and the working tree.
    pub fn new(
        worktree: Worktree,
        changed: &[String],
        typed: &Commands,
        scratch: &Path,
        observer: &Arc<dyn Observer>,
    ) -> Result<(Self, Commands), Error> {
        let mut loans = Loans::new(&worktree, changed, &**observer)?;
        let environments = Environments::new(&worktree, changed, typed, scratch)?;
        let moved = command::for_checkout(typed, &worktree, &environments, scratch);
        std::fs::create_dir_all(&moved.command.folder).at(&moved.command.folder)?;
        loans.named = named::copy_named_files(&typed.command, &worktree, changed, &**observer)?;
        Ok((Self { worktree, loans, environments }, moved))
    }

    /// Tells the working tree's command as much as the checkout's is told. A tool that has to search for its
    /// environment on one side alone would be slower there.
    pub fn start_alike(&self, in_working_tree: &mut CommandLine) {
        in_working_tree
            .env
            .extend(self.environments.kept.iter().map(|[users, _]| ("VIRTUAL_ENV".into(), users.into())));
    }
}

/// `--input=a.txt` is `--input=` and `a.txt`.
pub(crate) fn split_option(word: &str) -> (&str, &str) {
    word.split_at(word.find('=').filter(|_| word.starts_with('-')).map_or(0, |equals| equals + 1))
}
