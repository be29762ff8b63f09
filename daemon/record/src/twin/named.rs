//! New files that the command names, such as a benchmark that is not committed yet.

use std::fs;
use std::path::{Path, PathBuf};

use super::{in_virtual_environment, split_option};
use crate::command::{CommandLine, interpreter_of};
use crate::error::At;
use crate::worktree::Worktree;
use crate::{Error, Observer};

/// The folder in which Cargo looks for the target that an option names.
const CARGO_TARGETS: [(&str, &str); 4] =
    [("--example", "examples"), ("--bench", "benches"), ("--test", "tests"), ("--bin", "src/bin")];

/// Copies them into the checkout. Ignored files are left to [`Loans`](super::Loans).
pub(crate) fn copy_named_files(
    command: &CommandLine,
    worktree: &Worktree,
    changed: &[String],
    observer: &dyn Observer,
) -> Result<Vec<PathBuf>, Error> {
    let mut copied = Vec::new();
    let words = command.words.iter().map(|word| split_option(word).1.to_owned());
    for name in words.chain(cargo_targets(command)) {
        let named = command.folder.join(&name);
        if worktree.counterpart(&named).is_none_or(|there| there.exists()) {
            continue;
        }
        let before = copied.len();
        for from in if named.is_dir() { files_of_new_folder(&named, worktree, changed)? } else { vec![named] }
        {
            let Some(to) = worktree.counterpart(&from).filter(|_| is_source(&from, worktree)) else {
                continue;
            };
            fs::create_dir_all(to.parent().unwrap_or(&to)).at(&to)?;
            fs::copy(&from, &to).at(&from)?;
            copied.push(to);
        }
        if copied.len() > before {
            observer.note(&format!("{name} is not in the baseline's revision, so both sides use your copy"));
        }
    }
    Ok(copied)
}

fn is_source(file: &Path, worktree: &Worktree) -> bool {
    file.is_file()
        && dunce::canonicalize(file).is_ok_and(|real| real.starts_with(&worktree.repository.root))
        && !worktree.repository.ignores(file)
        && !in_virtual_environment(file)
        && !is_native_program(file)
}

/// A compiled program is built from the working tree's code, even where git does not ignore it.
fn is_native_program(path: &Path) -> bool {
    which::which(path).is_ok() && interpreter_of(path).is_none()
}

/// None if the change moved code into the folder: a copy would compare that code with itself.
fn files_of_new_folder(
    folder: &Path,
    worktree: &Worktree,
    changed: &[String],
) -> Result<Vec<PathBuf>, Error> {
    let (repository, folder) = (&worktree.repository, dunce::canonicalize(folder).at(folder)?);
    let names = changed.iter().cloned().chain(repository.new_files()?);
    let (present, deleted): (Vec<_>, Vec<_>) =
        names.map(|name| repository.root.join(name)).partition(|file| file.exists());
    let files: Vec<_> = present.into_iter().filter(|file| file.starts_with(&folder)).collect();
    let was_moved = |file: &PathBuf| deleted.iter().any(|old| old.file_name() == file.file_name());
    Ok(if files.iter().any(was_moved) { Vec::new() } else { files })
}

/// Where the target of `cargo run --example NAME`, and of its like, may lie.
fn cargo_targets(command: &CommandLine) -> Vec<String> {
    let options = command.arguments().iter().take_while(|word| *word != "--");
    let words: Vec<&str> = options.flat_map(|word| word.splitn(2, '=')).collect();
    let places = |pair: &[&str]| {
        let (_, folder) = CARGO_TARGETS.iter().find(|(option, _)| *option == pair[0])?;
        Some([format!("{folder}/{}.rs", pair[1]), format!("{folder}/{}", pair[1])])
    };
    words.windows(2).filter(|_| command.program_name() == "cargo").filter_map(places).flatten().collect()
}
