//! A revision, checked out for the length of a recording.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_workspace::git;

use crate::error::At;
use crate::process::{Child, Output};
use crate::{Error, Observer};

/// The user's working tree.
#[derive(Clone)]
pub(crate) struct Repository {
    pub root: PathBuf,
}

/// Removed, and forgotten by git, when dropped.
pub(crate) struct Worktree {
    pub repository: Repository,
    pub commit: String,
    pub root: PathBuf,
}

impl Repository {
    /// The error says what is missing.
    pub fn find(folder: &Path) -> Result<Self, Error> {
        let root = ask(folder, "rev-parse", &["--show-toplevel"])
            .map_err(|cause| Error::Refused(format!("a git repository at {}: {cause}", folder.display())))?;
        Ok(Self { root: dunce::canonicalize(root.trim_end_matches(['\r', '\n'])).at(folder)? })
    }

    /// The full hash.
    pub fn commit(&self, revision: &str) -> Result<String, Error> {
        git::commit(&self.root, revision).map_err(|cause| Error::Refused(cause.to_string()))
    }

    /// Checks the commit out under `scratch`, in a folder named like the user's.
    pub fn check_out(
        &self,
        commit: &str,
        scratch: &Path,
        observer: &Arc<dyn Observer>,
    ) -> Result<Worktree, Error> {
        let root = scratch.join("baseline").join(self.root.file_name().unwrap_or("checkout".as_ref()));
        let mut add = git::command(&self.root);
        // A partial clone fetches the files that it lacks.
        add.env_remove("GIT_NO_LAZY_FETCH");
        // A post-checkout hook is written for the user's own tree, and may change it.
        add.arg("-c").arg(format!("core.hooksPath={}", scratch.join("no-hooks").display()));
        add.args(["worktree", "add", "--quiet", "--detach"]).arg(&root).arg(commit);

        // Made first, so that a checkout which stops half-way is removed too.
        let worktree = Worktree { repository: self.clone(), commit: commit.to_owned(), root };
        let exit = Child::spawn(add, Output::Hidden, observer)?.wait()?;
        if !exit.status.success() {
            return Err(Error::Git { action: "worktree add", message: exit.last_lines.trim().to_owned() });
        }
        Ok(worktree)
    }

    /// Tracked files that differ between the commit and the working tree, relative to the root.
    pub fn changed_files(&self, commit: &str) -> Result<Vec<String>, Error> {
        // Unlike `git diff`, this never rewrites the index. In return it lists files that were only touched.
        self.list("diff-index", &["-z", "--name-only", "--ignore-submodules", commit, "--"])
    }

    /// Files that git neither tracks nor ignores, relative to the root.
    pub fn new_files(&self) -> Result<Vec<String>, Error> {
        self.list("ls-files", &["-z", "--others", "--exclude-standard"])
    }

    /// Files that git does not ignore, relative to the root.
    pub fn files(&self) -> Result<Vec<String>, Error> {
        self.list("ls-files", &["-z", "--cached", "--others", "--exclude-standard"])
    }

    /// Files and whole folders that git does not track, ignored or not, relative to the root.
    pub fn untracked(&self) -> Result<Vec<String>, Error> {
        let mut paths = self.list("ls-files", &["-z", "--others", "--directory", "--exclude-standard"])?;
        paths.extend(
            self.list("ls-files", &["-z", "--others", "--directory", "--exclude-standard", "--ignored"])?,
        );
        Ok(paths)
    }

    /// Whether a file that the commit has differs from it now.
    pub fn has_edited(&self, commit: &str, path: &str) -> bool {
        let committed = ask(&self.root, "rev-parse", &["--verify", &format!("{commit}:{path}")]);
        committed.is_ok_and(|hash| ask(&self.root, "hash-object", &["--", path]).is_ok_and(|now| now != hash))
    }

    pub fn ignores(&self, path: &Path) -> bool {
        ask(&self.root, "check-ignore", &["--quiet", "--", &path.to_string_lossy()]).is_ok()
    }

    fn list(&self, action: &'static str, arguments: &[&str]) -> Result<Vec<String>, Error> {
        Ok(ask(&self.root, action, arguments)?.split_terminator('\0').map(str::to_owned).collect())
    }
}

impl Worktree {
    /// The place here of a path in the user's tree.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        // The path may reach the tree through a link, as /tmp does on macOS.
        let is_root =
            |folder: &&Path| dunce::canonicalize(folder).is_ok_and(|real| real == self.repository.root);
        let root = path.ancestors().filter(is_root).last()?;
        Some(self.root.join(path.strip_prefix(root).ok()?).components().collect())
    }
}

impl Drop for Worktree {
    fn drop(&mut self) {
        // Twice --force also removes one that is still locked as being made. `git worktree prune` is no
        // substitute: it would forget the user's own worktrees on unplugged disks.
        let remove = ["remove", "--force", "--force", &self.root.to_string_lossy()];
        let _ = ask(&self.repository.root, "worktree", &remove);
    }
}

fn ask(folder: &Path, action: &'static str, arguments: &[&str]) -> Result<String, Error> {
    git::ask(folder, &[&[action], arguments].concat())
        .map_err(|cause| Error::Git { action, message: cause.to_string() })
}
