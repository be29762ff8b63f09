//! The string table.

use crate::{Index, StringId};

/// Distinct strings, stored end to end in one allocation.
#[derive(Clone, Debug, Default)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
    index: Index,
}

impl Strings {
    pub fn intern(&mut self, value: &str) -> StringId {
        let Self { text, ends, index } = self;
        let id = index.row(value, ends.len(), |row| slice(text, ends, StringId::new(row)) == value);
        if id == ends.len() {
            text.push_str(value);
            ends.push(text.len());
        }
        StringId::new(id)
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
