//! One version of the code, ready to be run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use crate::build_folder::BuildFolder;
use crate::command::CommandLine;
use crate::file_kinds::is_source_under;
use crate::lease::Lease;
use crate::sources::Sources;
use crate::steps::Step;
use crate::twin::{Commands, Twin};
use crate::worktree::Repository;
use crate::{Error, Observer};

pub(crate) struct Side {
    /// What reports call it.
    pub name: String,
    /// As the user gave it, for the working tree.
    pub typed: CommandLine,
    pub command: CommandLine,
    /// The shell text of `--build`, as this side runs it.
    pub build: Option<String>,
    /// What a run consists of, once the side is built.
    pub steps: Vec<Step>,
    /// Present if `steps` lack what a profiler needs.
    pub debug_build: Option<DebugBuild>,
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
    pub twin: Option<Twin>,
    scratch: Lease,
}

impl Side {
    /// `out` receives the recording, so it is no part of the source.
    pub fn working_tree(
        Commands { command, build }: Commands,
        repository: Option<&Repository>,
        out: &Path,
    ) -> Result<Self, Error> {
        let created = SystemTime::now();
        let sources = Sources::of_working_tree(repository, &command.folder, out)?;
        Ok(Self {
            name: "working tree".into(),
            typed: command.clone(),
            command,
            build,
            steps: Vec::new(),
            debug_build: None,
            build_folder: None,
            created,
            files: OnceLock::new(),
            changed: Vec::new(),
            root: sources.state.root.clone(),
            sources,
            twin: None,
            scratch: Lease::scratch()?,
        })
    }

    pub fn check_out(
        typed: &Commands,
        repository: &Repository,
        (name, commit): (&str, &str),
        observer: &Arc<dyn Observer>,
    ) -> Result<Self, Error> {
        let (created, scratch) = (SystemTime::now(), Lease::scratch()?);
        let (worktree, changed) =
            (repository.check_out(commit, scratch.path(), observer)?, repository.changed_files(commit)?);
        let (twin, Commands { command, build }) =
            Twin::new(worktree, &changed, typed, scratch.path(), observer)?;
        Ok(Self {
            name: name.to_owned(),
            typed: typed.command.clone(),
            command,
            build,
            steps: Vec::new(),
            debug_build: None,
            build_folder: None,
            created,
            files: OnceLock::new(),
            changed,
            root: twin.worktree.root.clone(),
            sources: Sources::of_checkout(&twin.worktree, &typed.command.folder, &twin.loans.named),
            twin: Some(twin),
            scratch,
        })
    }

    /// Its name within a sentence.
    pub fn title(&self) -> String {
        if self.twin.is_some() { self.name.clone() } else { format!("the {}", self.name) }
    }

    /// Names a checkout in the failure of its command or its build.
    pub fn blamed(&self, cause: Error) -> Error {
        match self.twin.is_some() && cause.is_commands() {
            true => Error::InCheckout { revision: self.name.clone(), cause: Box::new(cause) },
            false => cause,
        }
    }

    pub fn files(&self) -> &[String] {
        self.files.get_or_init(|| Repository { root: self.root.clone() }.files().unwrap_or_default())
    }

    pub fn changed(&self) -> &[String] {
        &self.changed
    }

    /// Whether a path is in its tree, or was built for it alone.
    pub fn holds(&self, path: &Path) -> bool {
        self.has_built(path) || path.starts_with(&self.root) || path.starts_with(self.scratch())
    }

    /// Whether a path from its root is no dependency's, and not in the folder that Cargo builds it in.
    pub fn is_own(&self, path: &Path) -> bool {
        let path = self.root.join(path);
        is_source_under(&self.root, &path) && !self.has_built(&path)
    }

    /// Whether a path, whole or from its root, is in the folder that Cargo builds this side in.
    pub fn has_built(&self, path: &Path) -> bool {
        self.build_folder.as_ref().is_some_and(|folder| self.root.join(path).starts_with(&folder.path))
    }

    /// What a build generates is ignored by git, and does not count.
    pub fn is_edited_since_start(&self, file: &Path) -> bool {
        let is_newer = fs::metadata(file).and_then(|it| it.modified()).is_ok_and(|time| time > self.created);
        self.twin.is_none() && is_newer && self.sources.has_other_version_of(file)
    }

    /// A folder that lasts as long as the side.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }
}

type Build = fn(&Side, &Arc<dyn Observer>) -> Result<Vec<Step>, Error>;

/// A second build of a side, for the profiler alone.
///
/// Debug information moves optimised code in memory, and 32 bytes can change a tight loop's speed by a fifth. So the
/// timed runs use the build that the user typed, and this one is made when a profile is first wanted.
pub(crate) struct DebugBuild {
    build: Build,
    steps: OnceLock<Vec<Step>>,
}

impl DebugBuild {
    pub fn new(build: Build) -> Self {
        Self { build, steps: OnceLock::new() }
    }

    pub fn is_made(&self) -> bool {
        self.steps.get().is_some()
    }

    pub fn steps(&self, side: &Side, observer: &Arc<dyn Observer>) -> Result<&[Step], Error> {
        match self.steps.get() {
            Some(steps) => Ok(steps),
            None => (self.build)(side, observer).map(|steps| &self.steps.get_or_init(|| steps)[..]),
        }
    }
}
