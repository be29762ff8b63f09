//! The string table.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::StringId;

/// Distinct strings, stored end to end in one allocation.
#[derive(Clone, Debug, Default)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
    index: HashTable<StringId>,
}

impl Strings {
    pub fn intern(&mut self, value: &str) -> StringId {
        let hash = FxBuildHasher.hash_one(value);
        if let Some(&id) = self.index.find(hash, |&id| self.get(id) == value) {
            return id;
        }
        let id = StringId::new(self.ends.len());
        self.text.push_str(value);
        self.ends.push(self.text.len());
        let (text, ends) = (&self.text, &self.ends);
        self.index.insert_unique(hash, id, |&id| FxBuildHasher.hash_one(slice(text, ends, id)));
        id
    }

    #[inline]
    pub fn get(&self, id: StringId) -> &str {
        slice(&self.text, &self.ends, id)
    }
}

#[inline]
fn slice<'a>(text: &'a str, ends: &[usize], id: StringId) -> &'a str {
    let start = id.index().checked_sub(1).map_or(0, |previous| ends[previous]);
    &text[start..ends[id.index()]]
}
