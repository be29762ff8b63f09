//! Makes the user's command work in a checkout that has only committed files, and keeps it from running
//! the working tree's code there, which would compare that code with itself.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::command::CommandLine;
use crate::error::At;
use crate::worktree::Worktree;
use crate::{Error, Observer};

/// Variables that list folders to find code in.
const SEARCH_PATHS: [&str; 5] = ["PATH", "PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];

/// Copies, and does not link: a build that writes there (`npm ci` empties it) must not reach the user's.
pub(crate) fn copy_node_modules(worktree: &Worktree, observer: &dyn Observer) -> Result<(), Error> {
    for path in worktree.repository.untracked()? {
        let (from, to) = (worktree.repository.root.join(&path), worktree.root.join(&path));
        if from.ends_with("node_modules") && !to.exists() && to.parent().is_some_and(Path::is_dir) {
            copy_folder(&from, &to, worktree, observer)?;
        }
    }
    Ok(())
}

/// Copies new files that the command names, such as a benchmark that is not committed yet. Ignored files
/// are left out: they are often built from the working tree's code.
pub(crate) fn copy_named_files(
    command: &CommandLine,
    worktree: &Worktree,
    observer: &dyn Observer,
) -> Result<Vec<PathBuf>, Error> {
    let mut copied = Vec::new();
    for word in &command.words {
        let name = split_option(word).1;
        let from = command.folder.join(name);
        let Some(to) = worktree.counterpart(&from) else { continue };
        let leaves_the_tree =
            dunce::canonicalize(&from).is_ok_and(|real| !real.starts_with(&worktree.repository.root));
        if !from.is_file() || to.exists() || leaves_the_tree || worktree.repository.ignores(&from) {
            continue;
        }
        if in_virtual_environment(&from) || is_native_program(&from) {
            continue;
        }
        fs::create_dir_all(to.parent().unwrap_or(&to)).at(&to)?;
        fs::copy(&from, &to).at(&from)?;
        observer.note(&format!("{name} is not in the baseline's revision, so both sides use your copy"));
        copied.push(to);
    }
    Ok(copied)
}

/// The command as the baseline runs it: paths into the working tree lead into the checkout instead.
pub(crate) fn for_baseline(command: &CommandLine, worktree: &Worktree) -> CommandLine {
    let moved = |path: &Path| -> PathBuf {
        let whole = command.folder.join(path);
        if in_virtual_environment(&whole) && whole.exists() {
            // Too large to copy, and not movable: both sides share it.
            return whole;
        }
        path.is_absolute().then(|| worktree.counterpart(path)).flatten().unwrap_or_else(|| path.to_owned())
    };
    let words = command.words.iter().map(|word| {
        let (option, value) = split_option(word);
        format!("{option}{}", moved(Path::new(value)).display())
    });
    let search_paths = SEARCH_PATHS.into_iter().filter_map(|name| {
        let folders = command.variable(name)?;
        let folders = env::split_paths(&folders).map(|folder| moved(&folder));
        Some((name.to_owned(), env::join_paths(folders).ok()?))
    });
    CommandLine {
        words: words.collect(),
        folder: worktree.counterpart(&command.folder).unwrap_or_else(|| worktree.root.clone()),
        env: command.env.clone().into_iter().chain(search_paths).collect(),
    }
}

/// Whether Python has cached compiled modules in the working tree. If not, it compiles them in every run
/// there, and must do so in the checkout too, or that work would look like a regression.
pub(crate) fn has_bytecode(worktree: &Worktree) -> Result<bool, Error> {
    Ok(worktree.repository.untracked()?.iter().any(|path| path.contains("__pycache__/")))
}

/// `--input=a.txt` is `--input=` and `a.txt`.
fn split_option(word: &str) -> (&str, &str) {
    word.split_at(word.find('=').filter(|_| word.starts_with('-')).map_or(0, |equals| equals + 1))
}

fn in_virtual_environment(path: &Path) -> bool {
    path.ancestors().any(|folder| folder.join("pyvenv.cfg").is_file())
}

/// A compiled program is built from the working tree's code, even where git does not ignore it.
fn is_native_program(path: &Path) -> bool {
    which::which(path).is_ok() && crate::profilers::interpreter_of(path).is_none()
}

fn copy_folder(from: &Path, to: &Path, worktree: &Worktree, observer: &dyn Observer) -> Result<(), Error> {
    if observer.is_cancelled() {
        return Err(Error::Cancelled);
    }
    fs::create_dir(to).at(to)?;
    for entry in fs::read_dir(from).at(from)? {
        let entry = entry.at(from)?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        let kind = entry.file_type().at(&from)?;
        if kind.is_symlink() {
            let target = link_target(&from, worktree).at(&from)?;
            link(&target, &to, from.is_dir()).at(&to)?;
        } else if kind.is_dir() && entry.file_name() != ".cache" {
            copy_folder(&from, &to, worktree, observer)?;
        } else if kind.is_file() {
            fs::copy(&from, &to).at(&from)?;
        }
    }
    Ok(())
}

/// A link to a workspace package must lead to the baseline's version of it; one that leaves the tree keeps
/// its destination.
fn link_target(link: &Path, worktree: &Worktree) -> io::Result<PathBuf> {
    match dunce::canonicalize(link) {
        Ok(real) => Ok(worktree.counterpart(&real).unwrap_or(real)),
        Err(_) => fs::read_link(link),
    }
}

#[cfg(not(windows))]
fn link(target: &Path, place: &Path, _is_folder: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

/// Junctions need no privilege, unlike symbolic links, and are what npm makes.
#[cfg(windows)]
fn link(target: &Path, place: &Path, is_folder: bool) -> io::Result<()> {
    if is_folder {
        junction::create(target, place)
    } else {
        std::os::windows::fs::symlink_file(target, place)
    }
}
