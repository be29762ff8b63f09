//! One version of the code, ready to be run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use tempfile::TempDir;

use crate::build_folder::BuildFolder;
use crate::command::CommandLine;
use crate::dependencies::Packages;
use crate::error::At;
use crate::sources::Sources;
use crate::steps::Step;
use crate::worktree::{Repository, Worktree};
use crate::{Error, Observer, dependencies};

pub(crate) struct Side {
    /// What reports call it.
    pub name: String,
    /// As the user gave it, for the working tree.
    pub typed: CommandLine,
    pub command: CommandLine,
    /// What a run consists of, once the side is built.
    pub steps: Vec<Step>,
    pub build_folder: Option<BuildFolder>,
    /// Before its files were read or checked out.
    pub created: SystemTime,
    /// Its files that git does not ignore, from `root`.
    files: OnceLock<Vec<String>>,
    /// Those that differ from the working tree's.
    changed: Vec<String>,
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
        let created = SystemTime::now();
        let sources = Sources::of_working_tree(repository, &command.folder, out)?;
        Ok(Self {
            name: "working tree".into(),
            typed: command.clone(),
            command: command.clone(),
            steps: Vec::new(),
            build_folder: None,
            created,
            files: OnceLock::new(),
            changed: Vec::new(),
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
        packages: Packages,
        observer: &Arc<dyn Observer>,
    ) -> Result<Self, Error> {
        let (created, scratch) = (SystemTime::now(), Scratch::new()?);
        let worktree = repository.check_out(commit, &scratch.path, observer)?;
        dependencies::provide(&worktree, packages, &**observer)?;
        let moved = dependencies::for_checkout(command, &worktree, &scratch.path);
        fs::create_dir_all(&moved.folder).at(&moved.folder)?;
        let borrowed = dependencies::copy_named_files(command, &worktree, &**observer)?;
        Ok(Self {
            name: name.to_owned(),
            typed: command.clone(),
            command: moved,
            steps: Vec::new(),
            build_folder: None,
            created,
            files: OnceLock::new(),
            changed: repository.changed_files(commit)?,
            root: worktree.root.clone(),
            sources: Sources::of_checkout(&worktree, &command.folder, &borrowed),
            worktree: Some(worktree),
            scratch,
        })
    }

    /// Its name within a sentence.
    pub fn title(&self) -> String {
        if self.worktree.is_some() { self.name.clone() } else { format!("the {}", self.name) }
    }

    pub fn files(&self) -> &[String] {
        self.files.get_or_init(|| Repository { root: self.root.clone() }.files().unwrap_or_default())
    }

    pub fn changed(&self) -> &[String] {
        &self.changed
    }

    /// Whether a path is in its tree, or was built for it alone.
    pub fn holds(&self, path: &Path) -> bool {
        let is_built = self.build_folder.as_ref().is_some_and(|folder| path.starts_with(&folder.path));
        is_built || path.starts_with(&self.root) || path.starts_with(self.scratch())
    }

    /// What a build generates is ignored by git, and does not count.
    pub fn is_edited_since_start(&self, file: &Path) -> bool {
        let is_newer = fs::metadata(file).and_then(|it| it.modified()).is_ok_and(|time| time > self.created);
        self.worktree.is_none() && is_newer && self.sources.has_other_version_of(file)
    }

    /// A folder that lasts as long as the side.
    pub fn scratch(&self) -> &Path {
        &self.scratch.path
    }
}

impl Scratch {
    fn new() -> Result<Self, Error> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("flameline-");
        // It holds the code, and the environment of a program that a build tool would have run.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.tempdir().at(std::env::temp_dir())?;
        Ok(Self { path: dunce::canonicalize(folder.path()).at(folder.path())?, _removed_on_drop: folder })
    }
}
