//! Which commit `--against` stands for.

use flameline_store::git;

use crate::worktree::Repository;
use crate::{Error, Observer};

pub(crate) struct Baseline {
    /// What reports call it.
    pub name: String,
    pub commit: String,
}

impl Baseline {
    /// Where HEAD left `revision`, so that what happened there since is not taken for the user's change, reversed.
    /// `A...B` is where those two parted. With `is_exact`, a single revision is itself.
    pub fn find(
        repository: &Repository,
        revision: &str,
        is_exact: bool,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let merge_base = |commits: &[String]| {
            let arguments =
                Vec::from_iter(["merge-base"].into_iter().chain(commits.iter().map(String::as_str)));
            git::ask(&repository.root, &arguments).ok().map(|hash| hash.trim().to_owned())
        };
        if let Some(ends) = revision.split_once("...") {
            let [first, second] =
                [ends.0, ends.1].map(|end| repository.commit(if end.is_empty() { "HEAD" } else { end }));
            let commit = merge_base(&[first?, second?]).ok_or_else(|| {
                Error::Refused(format!(
                    "`{revision}` has no merge base; in a shallow clone, fetch more history"
                ))
            })?;
            return Ok(Self { name: revision.to_owned(), commit });
        }

        let exact = Self { name: revision.to_owned(), commit: repository.commit(revision)? };
        if is_exact {
            return Ok(exact);
        }
        // During a merge, the working tree has what both of its parents have.
        let heads = ["HEAD", "MERGE_HEAD"].into_iter().filter_map(|head| repository.commit(head).ok());
        match merge_base(&Vec::from_iter([exact.commit.clone()].into_iter().chain(heads))) {
            Some(commit) if commit != exact.commit => {
                let short = &commit[..9];
                observer.note(&format!(
                    "{revision} has moved on, so the baseline is {short}, where HEAD left it; --no-merge-base takes {revision} itself"
                ));
                Ok(Self { name: format!("merge base with {revision} ({short})"), commit })
            }
            Some(_) => Ok(exact),
            None => {
                observer.note(&format!(
                    "the history here does not show where HEAD left {revision}, so the baseline is {revision} itself"
                ));
                Ok(exact)
            }
        }
    }
}
