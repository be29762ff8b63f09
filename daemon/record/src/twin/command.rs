//! The command and the build as a checkout runs them.

use std::env;
use std::path::{Path, PathBuf};

use super::python::{Environments, is_of_packages};
use super::{Commands, split_option};
use crate::build_folder::shared_target_folder;
use crate::command::CommandLine;
use crate::worktree::Worktree;

/// Variables that list folders to find code in.
const SEARCH_PATHS: [&str; 7] =
    ["PATH", "VIRTUAL_ENV", "CLASSPATH", "PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];

/// Paths into the working tree lead into the checkout instead, and those into a Python environment lead into the
/// checkout's own. `scratch` stands in for a Cargo target folder that both would share.
pub(super) fn for_checkout(
    Commands { command, build }: &Commands,
    worktree: &Worktree,
    environments: &Environments,
    scratch: &Path,
) -> Commands {
    let (target, own_target) =
        (shared_target_folder(command, &worktree.repository.root), scratch.join("target"));
    let moved = |path: &Path| -> PathBuf {
        let whole = command.folder.join(path);
        if is_of_packages(&whole) {
            return whole;
        }
        let built = || Some(own_target.join(whole.strip_prefix(target.as_ref()?).ok()?));
        let in_tree = || path.is_absolute().then(|| worktree.counterpart(path)).flatten();
        let in_environment = path.iter().nth(1).and_then(|_| environments.counterpart(&whole));
        // What lies beside the repository is not beside the checkout.
        let beside = || {
            let folder =
                dunce::canonicalize(whole.parent()?).ok().filter(|_| path.iter().any(|part| part == ".."))?;
            let place = folder.join(whole.file_name()?);
            (!place.starts_with(&worktree.repository.root)).then_some(place)
        };
        in_environment.or_else(built).or_else(beside).or_else(in_tree).unwrap_or_else(|| path.to_owned())
    };
    let words = command.words.iter().map(|word| {
        let (option, value) = split_option(word);
        format!("{option}{}", moved(Path::new(value)).display())
    });

    let mut env = command.env.clone();
    let given = env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
    for (name, value) in given.chain(command.env.clone()) {
        let value = match SEARCH_PATHS.contains(&&*name) {
            true => env::join_paths(env::split_paths(&value).map(|folder| moved(&folder))).ok(),
            false if is_of_packages(value.as_ref()) => None,
            false => environments.counterpart(value.as_ref()).map(PathBuf::into_os_string),
        };
        env.extend(value.map(|value| (name, value)));
    }
    if target.is_some() {
        env.extend(
            ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
                .map(|name| (name.into(), own_target.clone().into())),
        );
    }
    let folder = worktree.counterpart(&command.folder).unwrap_or_else(|| worktree.root.clone());
    let mut in_checkout = CommandLine { words: words.collect(), folder, env };
    environments.activate(&mut in_checkout, scratch);
    Commands {
        command: in_checkout,
        build: build.as_ref().map(|text| environments.in_shell_text(text, command)),
    }
}
