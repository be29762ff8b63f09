//! The state of a side's source when its recording began.
//!
//! A recording may be uploaded. So it has copies only of text that its reports show, and never of secrets.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use flameline_store::fingerprint;
use flameline_store::recording::{FileState, SourceState};
use flameline_symbols::recorded_path::is_dependency;
use flameline_symbols::secret_files::holds_secrets;

use crate::Error;
use crate::error::At;
use crate::file_kinds::is_code;
use crate::worktree::{Repository, Worktree};

const LARGEST_COPY: u64 = 2 << 20;

#[derive(Clone)]
pub(crate) struct Sources {
    pub state: SourceState,
    /// By fingerprint.
    pub copies: BTreeMap<String, Vec<u8>>,
    /// Code that no commit has. It is copied once a run has used it.
    unused: Vec<String>,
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
            sources.copy(&repository.root, path);
        }
        let out = dunce::canonicalize(out).ok().filter(|out| !repository.root.starts_with(out));
        for path in repository.new_files()? {
            let is_ours = out.as_ref().is_some_and(|out| repository.root.join(&path).starts_with(out));
            if !is_ours && !is_dependency(path.as_ref()) {
                sources.note_new(path);
            }
        }
        Ok(sources)
    }

    /// `borrowed` are the files that the checkout got from the working tree.
    pub fn of_checkout(worktree: &Worktree, folder: &Path, borrowed: &[PathBuf]) -> Self {
        let mut sources = Self::new(&worktree.repository.root, folder, Some(worktree.commit.clone()));
        for file in borrowed {
            sources.note_new(relative(file, &worktree.root));
        }
        sources
    }

    /// Copies the new code that a run in `root` used: what it `names`, or else has among its `files`. Outside git no
    /// commit stands for any file, so all of it is new.
    pub fn note_used<'a>(
        &mut self,
        root: &Path,
        names: impl Fn(&str) -> bool,
        files: impl Iterator<Item = &'a Path>,
    ) {
        let mut paths = Vec::from_iter(self.unused.extract_if(.., |path| names(path)));
        if self.state.commit.is_none() {
            let code = files.filter(|file| is_code(file)).map(|file| relative(file, root));
            paths.extend(code.filter(|path| !self.state.files.contains_key(path)));
        }
        paths.into_iter().for_each(|path| self.copy(root, path));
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
        Self { state, copies: BTreeMap::new(), unused: Vec::new() }
    }

    fn note_new(&mut self, path: String) {
        self.unused.extend(is_code(path.as_ref()).then(|| path.clone()));
        self.state.files.insert(path, FileState::NotCopied);
    }

    /// A link is not followed: it may lead to anything.
    fn copy(&mut self, root: &Path, path: String) {
        let (file, name) = (root.join(&path), Path::new(&path));
        let is_shown = |bytes: &Vec<u8>| {
            flameline_source::decode(&bytes[..])
                .is_ok_and(|text| !text.contains('\0') && !holds_secrets(name, &text))
        };
        let state = match fs::symlink_metadata(&file) {
            Err(_) => FileState::Deleted,
            Ok(found) if !found.is_file() || found.len() > LARGEST_COPY || is_dependency(name) => {
                FileState::NotCopied
            }
            Ok(_) => fs::read(file).ok().filter(is_shown).map_or(FileState::NotCopied, |bytes| {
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
