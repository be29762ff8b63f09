//! One version of the code, ready to be run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use crate::command::CommandLine;
use crate::error::At;
use crate::sources::Sources;
use crate::worktree::{Repository, Worktree};
use crate::{Error, Observer, dependencies};

pub(crate) struct Side {
    /// What reports call it.
    pub name: String,
    pub command: CommandLine,
    /// Where its code is.
    pub root: PathBuf,
    pub sources: Sources,
    /// Absent for the working tree. Declared before `scratch`, which holds it.
    pub worktree: Option<Worktree>,
    scratch: Scratch,
}

/// A temporary folder, by its path with no links in it, which is how profilers name files.
struct Scratch {
    path: PathBuf,
    _removed_on_drop: TempDir,
}

impl Side {
    /// `out` receives the recording, so it is no part of the source.
    pub fn working_tree(
        command: &CommandLine,
        repository: Option<&Repository>,
        out: &Path,
    ) -> Result<Self, Error> {
        let sources = Sources::of_working_tree(repository, &command.folder, out)?;
        Ok(Self {
            name: "working tree".into(),
            command: command.clone(),
            root: sources.state.root.clone(),
            sources,
            worktree: None,
            scratch: Scratch::new()?,
        })
    }

    pub fn check_out(
        command: &CommandLine,
        repository: &Repository,
        (name, commit): (&str, &str),
        observer: &Arc<dyn Observer>,
    ) -> Result<Self, Error> {
        let scratch = Scratch::new()?;
        let worktree = repository.check_out(commit, &scratch.path, observer)?;
        let moved = dependencies::for_baseline(command, &worktree);
        fs::create_dir_all(&moved.folder).at(&moved.folder)?;
        dependencies::copy_node_modules(&worktree, &**observer)?;
        let borrowed = dependencies::copy_named_files(command, &worktree, &**observer)?;
        Ok(Self {
            name: name.to_owned(),
            command: moved,
            root: worktree.root.clone(),
            sources: Sources::of_checkout(&worktree, &command.folder, &borrowed),
            worktree: Some(worktree),
            scratch,
        })
    }

    /// A folder that lasts as long as the side.
    pub fn scratch(&self) -> &Path {
        &self.scratch.path
    }
}

impl Scratch {
    fn new() -> Result<Self, Error> {
        let folder = tempfile::Builder::new().prefix("flameline-").tempdir().at(std::env::temp_dir())?;
        Ok(Self { path: dunce::canonicalize(folder.path()).at(folder.path())?, _removed_on_drop: folder })
    }
}
