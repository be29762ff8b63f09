//! The workspace's files as they were when a profile was recorded.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::lock::lock;
use crate::{SourceFile, Sources};

/// Each file as it was profiled, where that is known, and otherwise as it was first read after the profile arrived.
#[derive(Default)]
pub struct Profiled {
    files: Mutex<FxHashMap<PathBuf, (Arc<SourceFile>, Certainty)>>,
    known: Option<Box<Known>>,
}

type Known = dyn Fn(&Path) -> Option<(String, Certainty)> + Send + Sync;

/// How sure it is that a text is what was profiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// The recorder noted it.
    Recorded,
    /// It is the oldest that was seen together with the profile.
    FirstSeen,
}

impl Profiled {
    /// `known` gives the text that a file of the workspace had when it was profiled.
    pub fn with_known(known: impl Fn(&Path) -> Option<(String, Certainty)> + Send + Sync + 'static) -> Self {
        Self { known: Some(Box::new(known)), ..Self::default() }
    }

    /// The files that no recorder vouches for, in no particular order.
    pub fn first_seen(&self) -> Vec<Arc<SourceFile>> {
        let files = lock(&self.files);
        files.values().filter(|(_, it)| *it == Certainty::FirstSeen).map(|(file, _)| file.clone()).collect()
    }

    /// The profiler ran what was saved, so the editor's text is no part of this.
    pub(crate) fn file(&self, sources: &Sources, path: &Path) -> Option<Arc<SourceFile>> {
        let known = lock(&self.files).get(path).map(|(file, _)| file.clone());
        known.or_else(|| {
            let saved = sources.saved(path)?;
            let entry = match self.known.as_ref().and_then(|known| known(path)) {
                Some((text, certainty)) if **saved.text() == text => (saved, certainty),
                Some((text, certainty)) => (Arc::new(SourceFile::new(path.into(), &text)), certainty),
                None => (saved, Certainty::FirstSeen),
            };
            Some(lock(&self.files).entry(path.into()).or_insert(entry).0.clone())
        })
    }

    pub(crate) fn is_certain(&self, path: &Path) -> bool {
        lock(&self.files).get(path).is_some_and(|(_, certainty)| *certainty == Certainty::Recorded)
    }

    pub(crate) fn adopt(&self, file: Arc<SourceFile>) {
        lock(&self.files).insert(file.path().into(), (file, Certainty::FirstSeen));
    }
}
