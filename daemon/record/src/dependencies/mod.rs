//! Makes the user's command work in a checkout that has only committed files, and keeps it from running
//! the working tree's code there, which would compare that code with itself.

mod named;
mod node_modules;
mod virtual_environment;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::build_folder::shared_target_folder;
use crate::command::{CommandLine, interpreter_of};
use crate::error::At;
use crate::worktree::Worktree;
use crate::{Error, Observer};
pub(crate) use named::copy_named_files;

/// Variables that list folders to find code in.
const SEARCH_PATHS: [&str; 7] =
    ["PATH", "VIRTUAL_ENV", "CLASSPATH", "PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];

/// Of each, both sides use what the working tree has installed.
const LOCK_FILES: [&str; 6] =
    ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "poetry.lock", "pdm.lock", "requirements.txt"];

/// How a checkout gets the packages in `node_modules`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Packages {
    /// It takes no time, however many there are.
    Linked,
    Copied,
}

/// Gives the checkout what is installed or generated in the working tree, and is not made from its code.
pub(crate) fn provide(worktree: &Worktree, packages: Packages, observer: &dyn Observer) -> Result<(), Error> {
    let root = &worktree.repository.root;
    for path in worktree.repository.untracked()? {
        let path = Path::new(&path);
        let environment =
            path.ancestors().find(|it| it.parent().is_some() && virtual_environment::is_one(&root.join(it)));
        let path: PathBuf = environment.unwrap_or(path).components().collect();
        let (from, to) = (root.join(&path), worktree.root.join(&path));
        if to.exists() || !to.parent().is_some_and(Path::is_dir) {
            continue;
        }
        // A package's build writes its version into a module. Without a lock, a checkout gets newer dependencies.
        let is_generated = || {
            let is_module =
                to.extension().is_some_and(|it| it == "py") && to.with_file_name("__init__.py").exists();
            (is_module || to.ends_with("Cargo.lock") || to.ends_with("uv.lock"))
                && worktree.repository.ignores(&from)
        };
        if environment.is_some() && cfg!(unix) {
            virtual_environment::provide(&from, &to).at(&from)?;
        } else if from.ends_with("node_modules") {
            node_modules::provide(&from, &to, packages, worktree, observer)?;
        } else if from.is_file() && is_generated() {
            fs::copy(&from, &to).at(&from)?;
        }
    }
    Ok(())
}

/// A warning for each list of dependencies that differs between sides which share them.
pub(crate) fn shared_despite_change(roots: [&Path; 2], subfolder: &str) -> Vec<String> {
    let folders = ["", subfolder].map(Path::new);
    let files = folders.iter().flat_map(|folder| LOCK_FILES.map(|name| folder.join(name)));
    let differs = |file: &PathBuf| {
        let [old, new] = roots.map(|root| fs::read(root.join(file)).ok());
        old.zip(new).is_some_and(|(old, new)| old != new)
    };
    let advice =
        "both use the packages that you have installed; to compare those too, install them with --build";
    files
        .filter(differs)
        .map(|file| format!("{} differs between the sides, but {advice}", file.display()))
        .collect()
}

/// The command as a checkout runs it: paths into the working tree lead into the checkout instead.
/// `scratch` stands in for a Cargo target folder that both would share.
pub(crate) fn for_checkout(command: &CommandLine, worktree: &Worktree, scratch: &Path) -> CommandLine {
    let (target, own_target) =
        (shared_target_folder(command, &worktree.repository.root), scratch.join("target"));
    let moved = |path: &Path| -> PathBuf {
        let whole = command.folder.join(path);
        let is_shared = !worktree.counterpart(&whole).is_some_and(|there| in_virtual_environment(&there));
        if is_shared && in_virtual_environment(&whole) && whole.exists() {
            return whole;
        }
        if let Some(built) = target.as_ref().and_then(|target| whole.strip_prefix(target).ok()) {
            return own_target.join(built);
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
    let mut env: BTreeMap<_, _> = command.env.clone().into_iter().chain(search_paths).collect();
    if target.is_some() {
        env.extend(
            ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
                .map(|name| (name.into(), own_target.clone().into())),
        );
    }
    // uv would install the checkout into the user's environment.
    if command.variable("UV_PROJECT_ENVIRONMENT").is_some_and(|folder| Path::new(&folder).is_absolute()) {
        env.insert("UV_PROJECT_ENVIRONMENT".into(), scratch.join("environment").into());
    }
    CommandLine {
        words: words.collect(),
        folder: worktree.counterpart(&command.folder).unwrap_or_else(|| worktree.root.clone()),
        env,
    }
}

/// `--input=a.txt` is `--input=` and `a.txt`.
fn split_option(word: &str) -> (&str, &str) {
    word.split_at(word.find('=').filter(|_| word.starts_with('-')).map_or(0, |equals| equals + 1))
}

pub(crate) fn in_virtual_environment(path: &Path) -> bool {
    path.ancestors().any(virtual_environment::is_one)
}

/// A compiled program is built from the working tree's code, even where git does not ignore it.
fn is_native_program(path: &Path) -> bool {
    which::which(path).is_ok() && interpreter_of(path).is_none()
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
