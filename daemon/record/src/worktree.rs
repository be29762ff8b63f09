//! A revision, checked out for the length of a recording.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_store::git;

use crate::error::At;
use crate::lease::SCRATCH;
use crate::process::{Child, Output};
use crate::{Error, Observer};

/// The folder of a side's scratch folder that holds its checkout.
const CHECKOUTS: &str = "baseline";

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
    /// Those that the working tree has on disk, each at the commit that this one names.
    submodules: Vec<Worktree>,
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
        let root = scratch.join(CHECKOUTS).join(self.root.file_name().unwrap_or("checkout".as_ref()));
        self.check_out_at(commit, root, scratch, observer)
    }

    fn check_out_at(
        &self,
        commit: &str,
        root: PathBuf,
        scratch: &Path,
        observer: &Arc<dyn Observer>,
    ) -> Result<Worktree, Error> {
        self.forget_dead_checkouts()?;
        let mut add = git::command(&self.root);
        // A partial clone fetches the files that it lacks.
        add.env_remove("GIT_NO_LAZY_FETCH");
        // A post-checkout hook is written for the user's own tree, and may change it.
        add.arg("-c").arg(format!("core.hooksPath={}", scratch.join("no-hooks").display()));
        add.args(["worktree", "add", "--quiet", "--detach"]).arg(&root).arg(commit);

        // Made first, so that a checkout which stops half-way is removed too.
        let mut worktree =
            Worktree { repository: self.clone(), commit: commit.to_owned(), root, submodules: Vec::new() };
        let exit = Child::spawn(add, Output::Hidden, observer)?.wait()?;
        if !exit.status.success() {
            return Err(Error::Git { action: "worktree add", message: exit.last_lines.trim().to_owned() });
        }
        let has_submodules = worktree.root.join(".gitmodules").exists();
        let entries =
            if has_submodules { self.list("ls-tree", &["-r", "-d", "-z", commit])? } else { Vec::new() };
        for (commit, path) in
            entries.iter().filter_map(|it| it.strip_prefix("160000 commit ")?.split_once('\t'))
        {
            let submodule = Self { root: self.root.join(path) };
            if submodule.root.join(".git").exists() {
                let commit = submodule.commit(commit)?;
                worktree.submodules.push(submodule.check_out_at(
                    &commit,
                    worktree.root.join(path),
                    scratch,
                    observer,
                )?);
            }
        }
        Ok(worktree)
    }

    /// Those of a recording that was killed, once their folders have gone.
    fn forget_dead_checkouts(&self) -> Result<(), Error> {
        let listed = ask(&self.root, "worktree", &["list", "--porcelain"])?;
        for path in listed.lines().filter_map(|line| line.strip_prefix("worktree ")).map(Path::new) {
            let is_scratch = |it: &Path| {
                it.file_name().is_some_and(|name| name.to_string_lossy().starts_with(SCRATCH.prefix))
            };
            let mut scratch = path.ancestors().filter(|it| it.ends_with(CHECKOUTS)).filter_map(Path::parent);
            if scratch.any(|it| is_scratch(it) && !it.exists()) {
                self.remove_worktree(path);
            }
        }
        Ok(())
    }

    /// Twice --force also removes one that is still locked as being made. `git worktree prune` is no substitute: it
    /// would forget the user's own worktrees on unplugged disks.
    fn remove_worktree(&self, root: &Path) {
        let _ = ask(&self.root, "worktree", &["remove", "--force", "--force", &root.to_string_lossy()]);
    }

    /// Tracked files that may differ between the commit and the working tree, relative to the root.
    pub fn changed_files(&self, commit: &str) -> Result<Vec<String>, Error> {
        let changed = git::changed_since(&self.root, &[commit]);
        Ok(changed
            .map_err(|cause| Error::Git { action: "status", message: cause.to_string() })?
            .into_iter()
            .collect())
    }

    /// Files that git neither tracks nor ignores, relative to the root.
    pub fn new_files(&self) -> Result<Vec<String>, Error> {
        self.list("ls-files", &["-z", "--others", "--exclude-standard"])
    }

    /// Files that git does not ignore, relative to the root.
    pub fn files(&self) -> Result<Vec<String>, Error> {
        self.list("ls-files", &["-z", "--cached", "--others", "--exclude-standard"])
    }

    /// Files and whole folders that git neither tracks nor ignores, relative to the root.
    pub fn untracked(&self) -> Result<Vec<String>, Error> {
        self.list("ls-files", &["-z", "--others", "--directory", "--exclude-standard"])
    }

    /// Files and whole folders that git ignores, relative to the root.
    pub fn ignored(&self) -> Result<Vec<String>, Error> {
        self.list("ls-files", &["-z", "--others", "--directory", "--exclude-standard", "--ignored"])
    }

    /// Tracked files that the user has edited, and has told git to overlook, as is done with local settings.
    pub fn edited_unseen(&self) -> Result<Vec<String>, Error> {
        let is_overlooked = |tag: &str| tag == "S" || tag.bytes().all(|letter| letter.is_ascii_lowercase());
        let entries = self.list("ls-files", &["-z", "-v"])?;
        let paths = entries.iter().filter_map(|it| it.split_once(' ')).filter(|(tag, _)| is_overlooked(tag));
        let is_edited = |path: &&str| self.root.join(path).is_file() && self.has_edited("HEAD", path);
        Ok(paths.map(|(_, path)| path).filter(is_edited).map(str::to_owned).collect())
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
    pub fn with_submodules(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.submodules.iter().flat_map(Self::with_submodules)).collect()
    }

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
        self.submodules.clear();
        self.repository.remove_worktree(&self.root);
    }
}

fn ask(folder: &Path, action: &'static str, arguments: &[&str]) -> Result<String, Error> {
    git::ask(folder, &[&[action], arguments].concat())
        .map_err(|cause| Error::Git { action, message: cause.to_string() })
}
