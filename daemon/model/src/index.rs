//! Finding a table's rows by their keys.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Holds each row's number and hash, but not its key. It grows without visiting the rows, which in a large
/// table would miss the processor's cache once each.
#[derive(Clone, Debug, Default)]
pub struct Index(HashTable<Entry>);

#[derive(Clone, Copy, Debug)]
struct Entry {
    hash: u32,
    row: u32,
}

impl Index {
    pub fn with_capacity(rows: usize) -> Self {
        Self(HashTable::with_capacity(rows))
    }

    /// The row that `has_key`. If there is none, the key's row is `new` from now on, and the caller adds it.
    #[inline]
    pub fn row(&mut self, key: impl Hash, new: usize, has_key: impl Fn(usize) -> bool) -> usize {
        // The table looks at both ends of a 64-bit hash.
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = FxBuildHasher.hash_one(key) as u32;
        let is_match = |entry: &Entry| entry.hash == hash && has_key(entry.row as usize);
        let entry = self.0.entry(spread(hash), is_match, |entry| spread(entry.hash));
        entry.or_insert(Entry { hash, row: new as u32 }).get().row as usize
    }
}
