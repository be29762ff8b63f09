//! What a checkout borrows of the working tree's files that git does not track.
//!
//! Small ones are copied at once. The others wait for the working tree's first run, which shows whether they are used.
//! Paths here start at the repository's root.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flameline_symbols::recorded_path::is_dependency;
use flameline_symbols::secret_files;

use super::built::{Change, is_output_folder, modified};
use super::copy::Copier;
use super::python;
use crate::error::At;
use crate::file_kinds::is_code;
use crate::footprint::Used;
use crate::scaffolding::is_among;
use crate::worktree::Worktree;
use crate::{Error, Observer};

/// Each side's first run fills these for itself, or no command needs them.
const NEVER_LENT: &str = ".flameline __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .gradle .turbo \
    .parcel-cache .eslintcache .idea";
/// The most files and bytes of an ignored folder that is copied without being needed.
const SMALL: (usize, u64) = (2000, 32 << 20);
/// A larger file that the command only reads is linked.
const LARGEST_COPIED: u64 = 256 << 20;

#[derive(Default)]
pub(crate) struct Loans {
    lent: Vec<PathBuf>,
    withheld: Vec<(PathBuf, Withheld)>,
    /// The new files that the command names, by their place in the checkout.
    pub named: Vec<PathBuf>,
}

/// Why a file or a folder has not been copied.
#[derive(Clone, Copy, PartialEq)]
enum Withheld {
    /// It is lent if the command uses it.
    Large,
    /// It is lent if the checkout does not make its own, and the change cannot be in it.
    Built,
    /// It is data that git does not ignore, so a part of the change. It is lent if the checkout fails without it.
    New,
}

impl Withheld {
    /// `None` for what is copied at once.
    fn of(worktree: &Worktree, change: &Change, path: &Path, is_ignored: bool) -> Option<Self> {
        let root = &worktree.repository.root;
        // What lies in a folder that the change adds is hardly of use to the baseline's code.
        let has_place = worktree.root.join(path).parent().is_some_and(Path::is_dir);
        match () {
            _ if path.ends_with("node_modules") => (!has_place).then_some(Self::Large),
            _ if !is_ignored && secret_files::has_secret_name(path) && !is_code(path) => None,
            _ if !is_ignored => Some(Self::New),
            _ if is_output_folder(path) && root.join(path).is_dir() => Some(Self::Built),
            _ => match files_if_small(root, path) {
                None => Some(Self::Large),
                Some(files) if files.iter().any(|file| change.is_built(file)) => Some(Self::Built),
                Some(_) => (!has_place).then_some(Self::Large),
            },
        }
    }
}

impl Loans {
    pub(super) fn new(
        worktree: &Worktree,
        changed: &[String],
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (root, mut loans) = (&worktree.repository.root, Self::default());
        let (copier, change) =
            (Copier::new(worktree, observer), Change::new(root, changed, &BTreeSet::new()));
        let (mut ignored, mut new) =
            (BTreeSet::new(), BTreeSet::from_iter(changed.iter().map(PathBuf::from)));
        for tree in worktree.with_submodules() {
            let within = tree.root.strip_prefix(&worktree.root).unwrap_or("".as_ref());
            let from_root =
                |paths: Vec<String>| paths.into_iter().map(|path| within.join(path).components().collect());
            ignored.extend(from_root(tree.repository.ignored()?));
            new.extend(from_root(tree.repository.untracked()?));
            from_root(tree.repository.edited_unseen()?).try_for_each(|path: PathBuf| copier.copy(&path))?;
        }
        let mut last_folder = None::<&Path>;
        for listed in ignored.union(&new) {
            // An environment ignores its own files, so git lists those one by one.
            let is_environment = |it: &&Path| it.parent().is_some() && python::is_environment(&root.join(it));
            let path = listed.ancestors().find(is_environment).unwrap_or(listed);
            if last_folder.is_some_and(|folder| path.starts_with(folder))
                || path.iter().any(|part| is_among(NEVER_LENT, &part.to_string_lossy()))
                || worktree.root.join(path).symlink_metadata().is_ok()
                || !root.join(path).exists()
            {
                continue;
            }
            if python::provide(worktree, path)? {
                last_folder = Some(path);
                continue;
            }
            let withheld = Withheld::of(worktree, &change, path, ignored.contains(listed));
            match withheld {
                Some(reason) => loans.withheld.push((path.to_owned(), reason)),
                None => loans.lend(&copier, path)?,
            }
            // A new folder may hold ignored files, which are dealt with by themselves.
            last_folder = Some(path).filter(|_| withheld != Some(Withheld::New));
        }
        Ok(loans)
    }

    /// Lends the large files and folders that the working tree's first run `used`.
    pub fn lend_used(
        &mut self,
        worktree: &Worktree,
        change: &Change,
        used: &Used,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let is_only_read = |file: &Path, found: &Metadata| {
            let is_written =
                file.strip_prefix(&worktree.repository.root).is_ok_and(|it| used.written.contains(it));
            found.len() > LARGEST_COPIED && used.is_complete && !is_written
        };
        let copier = Copier { may_link: &is_only_read, ..Copier::new(worktree, observer) };
        for (path, reason) in std::mem::take(&mut self.withheld) {
            let files = Vec::from_iter(used.within(&path));
            match reason {
                Withheld::Large if files.iter().any(|file| change.is_built(file)) => {
                    self.withheld.push((path, Withheld::Built))
                }
                Withheld::Large if !files.is_empty() && !worktree.root.join(&path).exists() => {
                    self.lend(&copier, &path)?
                }
                _ => self.withheld.push((path, reason)),
            }
        }
        Ok(())
    }

    /// Lends what the checkout still lacks after a try, and gives whether there was any such thing.
    ///
    /// `used` is from the working tree's first run, which began at `started`. If it is not complete, anything may be
    /// what a checkout that `has_failed` lacks. The error names build output that cannot be lent.
    pub fn lend_lacking(
        &mut self,
        worktree: &Worktree,
        change: &Change,
        (used, started): (&Used, SystemTime),
        has_failed: bool,
        observer: &dyn Observer,
    ) -> Result<bool, Error> {
        let (root, copier, before) =
            (&worktree.repository.root, Copier::new(worktree, observer), self.lent.len());
        let may_be_any = has_failed && !used.is_complete;
        for (path, reason) in std::mem::take(&mut self.withheld) {
            let read = Vec::from_iter(used.within(&path));
            let wanted = match reason {
                _ if reason != Withheld::New && worktree.root.join(&path).exists() => Vec::new(),
                Withheld::Large => Vec::from_iter(may_be_any.then(|| path.clone())),
                Withheld::New if !has_failed => Vec::new(),
                Withheld::New => {
                    let files =
                        if may_be_any { files_if_small(root, &path).unwrap_or_default() } else { Vec::new() };
                    let files = files.into_iter().chain(read.into_iter().cloned());
                    let is_data = |file: &PathBuf| {
                        root.join(file).is_file() && !is_code(file) && !change.is_built(file)
                    };
                    files.filter(|file| is_data(file) && !worktree.root.join(file).exists()).collect()
                }
                Withheld::Built => {
                    // What the working tree's side has just made, the checkout's code had no reason to make.
                    let old = Vec::from_iter(
                        read.into_iter().filter(|it| modified(&root.join(it)) < Some(started)),
                    );
                    let with_source =
                        |file: &&PathBuf| Some(((*file).clone(), change.possible_source(file)?));
                    match old.iter().find_map(with_source) {
                        Some((_, source)) if !has_failed && !worktree.root.join(source).exists() => {
                            Vec::new()
                        }
                        Some((file, source)) => {
                            return Err(Error::NotBuilt { file, source_file: source.to_owned() });
                        }
                        None => Vec::from_iter((!old.is_empty()).then(|| path.clone())),
                    }
                }
            };
            for path in &wanted {
                observer.note(&format!("the baseline lacks {}, so both sides use your copy", path.display()));
                self.lend(&copier, path)?;
            }
            if wanted.is_empty() {
                self.withheld.push((path, reason));
            }
        }
        // A command may take the folder for its output for granted.
        let folders = used
            .written
            .iter()
            .filter_map(|file| file.parent())
            .filter(|it| has_failed && root.join(it).is_dir());
        let missing = Vec::from_iter(folders.map(|it| worktree.root.join(it)).filter(|it| !it.exists()));
        missing.iter().try_for_each(|folder| fs::create_dir_all(folder).at(folder))?;
        Ok(self.lent.len() > before || !missing.is_empty())
    }

    /// A sentence if the checkout's run `used` a borrowed file that may hold the change. The checkout was `created` then.
    pub fn stand_in(
        &self,
        worktree: &Worktree,
        change: &Change,
        used: &Used,
        created: SystemTime,
    ) -> Option<String> {
        // A generator may write into a hidden folder of the packages, as Prisma's does.
        let is_package = |file: &Path| {
            let mut below =
                file.iter().skip_while(|name| *name != "node_modules").skip(1).map(|it| it.to_string_lossy());
            is_dependency(file)
                && !below.next().is_some_and(|it| it.starts_with('.') && it != ".pnpm" && it != ".bin")
        };
        let read = self.lent.iter().flat_map(|path| used.within(path)).filter(|file| !is_package(file));
        let mut unchanged = read.filter(|file| modified(&worktree.root.join(file)) < Some(created));
        let (file, source) = unchanged.find_map(|file| Some((file, change.carried_by(file)?)))?;
        Some(format!(
            "Both sides read your {}, which may have been made from the changed {}. Make it with --build",
            file.display(),
            source.display()
        ))
    }

    fn lend(&mut self, copier: &Copier, path: &Path) -> Result<(), Error> {
        self.lent.push(path.to_owned());
        copier.copy(path)
    }
}

/// The files at or below `path`, unless they are many or large.
fn files_if_small(root: &Path, path: &Path) -> Option<Vec<PathBuf>> {
    let (mut open, mut files, mut bytes) = (vec![path.to_owned()], Vec::new(), 0);
    while let Some(path) = open.pop() {
        let Ok(found) = root.join(&path).symlink_metadata() else { continue };
        if found.is_dir() {
            let names =
                fs::read_dir(root.join(&path)).into_iter().flatten().flatten().map(|it| it.file_name());
            open.extend(
                names.filter(|name| name != "__pycache__").take(SMALL.0 + 1).map(|name| path.join(name)),
            );
        } else {
            bytes += found.len();
            files.push(path);
        }
        if files.len() + open.len() > SMALL.0 || bytes > SMALL.1 {
            return None;
        }
    }
    Some(files)
}
