//! What a piece of text meant the last time it was seen.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

/// How much text [`Memo::insert_bounded`] keeps.
const BOUND: usize = 32 << 20;

/// A map from bytes, with the keys stored end to end in one allocation.
#[derive(Clone)]
pub(crate) struct Memo<T> {
    text: Vec<u8>,
    entries: HashTable<Entry<T>>,
}

#[derive(Clone)]
struct Entry<T> {
    start: usize,
    length: u32,
    value: T,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { text: Vec::new(), entries: HashTable::new() }
    }
}

impl<T: Copy> Memo<T> {
    #[inline]
    pub fn get(&self, key: &[u8]) -> Option<T> {
        self.entries.find(hash(key), |entry| entry.key(&self.text) == key).map(|entry| entry.value)
    }

    /// Adds a key that is not there yet.
    pub fn insert(&mut self, key: &[u8], value: T) {
        let Ok(length) = u32::try_from(key.len()) else { return };
        let entry = Entry { start: self.text.len(), length, value };
        self.text.extend_from_slice(key);
        self.entries.insert_unique(hash(key), entry, |entry| hash(entry.key(&self.text)));
    }

    /// Like [`Self::insert`], but starts afresh when full, so that a streamed file does not pile up here.
    pub fn insert_bounded(&mut self, key: &[u8], value: T) {
        if self.text.len() + self.entries.len() * size_of::<Entry<T>>() > BOUND {
            self.text.clear();
            self.entries.clear();
        }
        self.insert(key, value);
    }
}

impl<T> Entry<T> {
    #[inline]
    fn key<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.start..][..self.length as usize]
    }
}

#[inline]
fn hash(key: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(key);
    hasher.finish()
}
