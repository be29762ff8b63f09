//! The commits to search.

use std::collections::HashMap;

use flameline_store::git;
use serde::Serialize;

use crate::Error;
use crate::worktree::Repository;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Commit {
    #[serde(rename = "commit")]
    pub hash: String,
    pub subject: String,
    #[serde(skip)]
    pub(super) parents: Vec<String>,
}

impl Commit {
    pub fn short(&self) -> &str {
        &self.hash[..self.hash.len().min(9)]
    }
}

/// One line of descent from `good` to `bad`, with both, by first parents wherever those lead to `good`. `None` if
/// `bad` does not descend from it.
pub(super) fn line(repository: &Repository, good: &str, bad: &str) -> Result<Option<Vec<Commit>>, Error> {
    let between = log(repository, &["--ancestry-path", &format!("{good}..{bad}")])?;
    let mut commits: HashMap<_, _> =
        between.into_iter().chain(log(repository, &["-1", good])?).map(|it| (it.hash.clone(), it)).collect();
    let mut line = Vec::from_iter(commits.remove(bad));
    while let Some(parent) =
        line.last().and_then(|last| last.parents.iter().find_map(|parent| commits.remove(parent)))
    {
        line.push(parent);
    }
    line.reverse();
    Ok((line.len() > 1 && line[0].hash == good).then_some(line))
}

/// The line of the branch that `merge` brought into `onto`, from where it forked.
pub(super) fn merged_branch(
    repository: &Repository,
    merge: &Commit,
    onto: &Commit,
) -> Result<Option<Vec<Commit>>, Error> {
    let Some(tip) = merge.parents.iter().find(|parent| **parent != onto.hash) else { return Ok(None) };
    match git::ask(&repository.root, &["merge-base", &onto.hash, tip]) {
        Ok(fork) => line(repository, fork.trim(), tip),
        Err(_) => Ok(None),
    }
}

fn log(repository: &Repository, range: &[&str]) -> Result<Vec<Commit>, Error> {
    let arguments = [&["log", "-z", "--no-show-signature", "--format=%H %P%n%s"], range, &["--"]].concat();
    let entries = git::list(&repository.root, &arguments)
        .map_err(|cause| Error::Git { action: "log", message: cause.to_string() })?;
    let commit = |entry: &String| {
        let (hashes, subject) = entry.split_once('\n')?;
        let mut hashes = hashes.split_whitespace().map(str::to_owned);
        Some(Commit { hash: hashes.next()?, subject: subject.to_owned(), parents: hashes.collect() })
    };
    Ok(entries.iter().filter_map(commit).collect())
}
