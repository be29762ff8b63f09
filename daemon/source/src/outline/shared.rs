//! One outline for each text. Most files are the same on both sides of a change and on the disk, and each of the
//! three is read on its own.

use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, Weak};

use flameline_symbols::Language;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{LastTree, Outline};
use crate::lock::lock;

/// By the hash of the text. An entry lasts only while some file holds it.
static IN_USE: LazyLock<Mutex<FxHashMap<u64, Weak<Shared>>>> = LazyLock::new(Mutex::default);

#[derive(Debug)]
pub(crate) struct Shared {
    language: Language,
    text: Arc<str>,
    outline: OnceLock<Option<Outline>>,
}

impl Shared {
    pub fn of(language: Language, text: &Arc<str>) -> Arc<Self> {
        let hash = FxBuildHasher.hash_one((language, text));
        let mut in_use = lock(&IN_USE);
        let known = in_use.get(&hash).and_then(Weak::upgrade);
        known.filter(|it| (it.language, &it.text) == (language, text)).unwrap_or_else(|| {
            if in_use.len() == in_use.capacity() {
                in_use.retain(|_, it| it.strong_count() > 0);
                let alive = in_use.len();
                in_use.reserve(alive);
            }
            let new = Arc::new(Self { language, text: text.clone(), outline: OnceLock::new() });
            in_use.insert(hash, Arc::downgrade(&new));
            new
        })
    }

    pub fn outline(&self, last: Option<&LastTree>) -> Option<&Outline> {
        self.outline.get_or_init(|| Outline::parse(self.language, &self.text, last)).as_ref()
    }
}
