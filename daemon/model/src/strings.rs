//! The string table.

use std::borrow::Cow;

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

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(StringId::new(row)))
    }

    /// All of them, with nothing in between.
    pub fn joined(&self) -> &str {
        &self.text
    }

    /// The table with each string changed, under its old id. `change` must keep them distinct.
    pub fn map(&self, change: impl Fn(&str) -> Cow<'_, str>) -> Self {
        let mut changed = Self::default();
        self.iter().for_each(|text| _ = changed.intern(&change(text)));
        assert_eq!(changed.ends.len(), self.ends.len(), "two strings became one");
        changed
    }
}

#[inline]
fn slice<'a>(text: &'a str, ends: &[usize], id: StringId) -> &'a str {
    let start = id.index().checked_sub(1).map_or(0, |previous| ends[previous]);
    &text[start..ends[id.index()]]
}
