//! The state of a side's source when its recording began.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use flameline_symbols::Language;
use flameline_symbols::recorded_path::is_dependency;
use flameline_workspace::recording::{FileState, SourceState, fingerprint};

use crate::Error;
use crate::error::At;
use crate::worktree::{Repository, Worktree};

const LARGEST_COPY: u64 = 2 << 20;

#[derive(Clone)]
pub(crate) struct Sources {
    pub state: SourceState,
    /// By fingerprint.
    pub copies: BTreeMap<String, Vec<u8>>,
}

impl Sources {
    pub fn of_working_tree(
        repository: Option<&Repository>,
        folder: &Path,
        out: &Path,
    ) -> Result<Self, Error> {
        let Some(repository) = repository else {
            return Ok(Self::new(&dunce::canonicalize(folder).at(folder)?, folder, None));
        };
        let commit = repository.commit("HEAD").ok();
        let mut sources = Self::new(&repository.root, folder, commit.clone());
        let Some(commit) = commit else { return Ok(sources) };
        for path in repository.changed_files(&commit)? {
            sources.note(&repository.root, path, true);
        }
        let out = dunce::canonicalize(out).ok().filter(|out| !repository.root.starts_with(out));
        for path in repository.new_files()? {
            let is_ours = out.as_ref().is_some_and(|out| repository.root.join(&path).starts_with(out));
            if !is_ours && !is_dependency(path.as_ref()) {
                let is_code = Language::of(path.as_ref()).is_some();
                sources.note(&repository.root, path, is_code);
            }
        }
        Ok(sources)
    }

    /// `borrowed` are the files that the checkout got from the working tree.
    pub fn of_checkout(worktree: &Worktree, folder: &Path, borrowed: &[PathBuf]) -> Self {
        let mut sources = Self::new(&worktree.repository.root, folder, Some(worktree.commit.clone()));
        for file in borrowed {
            sources.note(&worktree.root, relative(file, &worktree.root), Language::of(file).is_some());
        }
        sources
    }

    /// Outside git no commit stands for the other files, so each that was sampled is copied.
    pub fn note_sampled(&mut self, file: &Path) {
        let (root, path) = (self.state.root.clone(), relative(file, &self.state.root));
        if self.state.commit.is_none()
            && Language::of(file).is_some()
            && !self.state.files.contains_key(&path)
        {
            self.note(&root, path, true);
        }
    }

    /// Whether a file of source code is no longer what it was.
    pub fn has_other_version_of(&self, file: &Path) -> bool {
        let (root, path) = (&self.state.root, relative(file, &self.state.root));
        match (self.state.files.get(&path), &self.state.commit) {
            (Some(FileState::Copied(name)), _) => fs::read(file).is_ok_and(|now| fingerprint(&now) != *name),
            (None, Some(commit)) => Repository { root: root.clone() }.has_edited(commit, &path),
            _ => false,
        }
    }

    fn new(root: &Path, folder: &Path, commit: Option<String>) -> Self {
        let subfolder = dunce::canonicalize(folder).map(|folder| relative(&folder, root)).unwrap_or_default();
        let state = SourceState { root: root.to_owned(), subfolder, commit, files: BTreeMap::new() };
        Self { state, copies: BTreeMap::new() }
    }

    /// A link is not followed: it may lead to anything.
    fn note(&mut self, root: &Path, path: String, is_wanted: bool) {
        let file = root.join(&path);
        let state = match fs::symlink_metadata(&file) {
            Err(_) => FileState::Deleted,
            Ok(found) if !is_wanted || !found.is_file() || found.len() > LARGEST_COPY => FileState::NotCopied,
            Ok(_) => fs::read(file).map_or(FileState::NotCopied, |bytes| {
                let name = fingerprint(&bytes);
                self.copies.insert(name.clone(), bytes);
                FileState::Copied(name)
            }),
        };
        self.state.files.insert(path, state);
    }
}

/// With `/`, as git writes it.
pub(crate) fn relative(path: &Path, root: &Path) -> String {
    let parts = path.strip_prefix(root).unwrap_or("".as_ref()).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
