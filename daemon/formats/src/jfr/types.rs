//! A chunk's metadata, which gives the layout of every event and constant in it.

use rustc_hash::FxHashMap;

use super::bytes::{Cursor, Text};
use crate::Result;

/// The JDK's own types nest two deep. A type that holds itself would nest for ever.
const DEEPEST_VALUE: usize = 16;

pub(super) struct Types {
    strings: Vec<String>,
    by_id: FxHashMap<u64, Type>,
}

struct Type {
    /// Index into the strings.
    name: usize,
    layout: Layout,
    fields: Vec<Field>,
}

#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// By its width when it is not compressed.
    Integer(usize),
    /// Never compressed.
    Bytes(usize),
    Text,
    Fields,
}

#[derive(Clone, Copy)]
pub(super) struct Field {
    name: usize,
    pub type_id: u64,
    /// The value is a key into the pool of its type.
    pub is_constant: bool,
    pub is_array: bool,
}

impl Types {
    /// `cursor` is at the metadata event.
    pub fn read(mut cursor: Cursor) -> Result<Self> {
        cursor.size()?;
        if cursor.long()? != 0 {
            return Err(cursor.error("the header points to no metadata here"));
        }
        // Its time, its duration and its version.
        (0..3).try_for_each(|_| cursor.long().map(drop))?;
        let strings = (0..cursor.size()?).map(|_| match cursor.text()? {
            Text::Inline(text) => Ok(text),
            Text::Null | Text::Constant(_) => Ok(String::new()),
        });
        let mut types = Self { strings: strings.collect::<Result<_>>()?, by_id: FxHashMap::default() };
        // The elements are a tree in preorder, so a field belongs to the last class before it.
        let (mut unread, mut class) = (1, None);
        while unread > 0 {
            types.read_element(&mut cursor, &mut class)?;
            unread = unread - 1 + cursor.size()? as u64;
        }
        Ok(types)
    }

    pub fn id_of(&self, name: &str) -> Option<u64> {
        self.by_id.iter().filter(|(_, of)| self.strings[of.name] == name).map(|(&id, _)| id).min()
    }

    pub fn layout(&self, type_id: u64) -> Layout {
        self.by_id.get(&type_id).map_or(Layout::Fields, |of| of.layout)
    }

    pub fn fields(&self, type_id: u64) -> &[Field] {
        self.by_id.get(&type_id).map_or(&[], |of| &of.fields)
    }

    pub fn name_of(&self, field: &Field) -> &str {
        &self.strings[field.name]
    }

    /// Moves past one value. Each takes at least a byte, so no count in the file can make this slow.
    pub fn skip(&self, cursor: &mut Cursor, type_id: u64, depth: usize) -> Result<()> {
        let Some(of) = self.by_id.get(&type_id) else {
            return Err(
                cursor.error(format!("a value has type {type_id}, which the metadata does not describe"))
            );
        };
        match of.layout {
            Layout::Integer(width) => cursor.integer(width).map(drop),
            Layout::Bytes(count) => cursor.take(count).map(drop),
            Layout::Text => cursor.text().map(drop),
            Layout::Fields if of.fields.is_empty() => {
                Err(cursor.error(format!("type {type_id} has no fields")))
            }
            Layout::Fields if depth > DEEPEST_VALUE => {
                Err(cursor.error(format!("type {type_id} holds itself")))
            }
            Layout::Fields => {
                of.fields.iter().try_for_each(|field| self.skip_field(cursor, field, depth + 1))
            }
        }
    }

    pub fn skip_field(&self, cursor: &mut Cursor, field: &Field, depth: usize) -> Result<()> {
        let count = if field.is_array { cursor.size()? } else { 1 };
        (0..count).try_for_each(|_| {
            if field.is_constant { cursor.long().map(drop) } else { self.skip(cursor, field.type_id, depth) }
        })
    }

    /// Reads an element up to its number of children.
    fn read_element(&mut self, cursor: &mut Cursor, class: &mut Option<u64>) -> Result<()> {
        let element = self.string_index(cursor)?;
        let (mut name, mut id, mut is_constant, mut is_array) = (None, None, false, false);
        for _ in 0..cursor.size()? {
            let (key, value) = (self.string_index(cursor)?, self.string_index(cursor)?);
            match self.strings[key].as_str() {
                "name" => name = Some(value),
                "id" | "class" => id = self.strings[value].parse().ok(),
                "constantPool" => is_constant = self.strings[value] == "true",
                "dimension" => is_array = self.strings[value] != "0",
                _ => {}
            }
        }
        match (self.strings[element].as_str(), name.zip(id)) {
            ("class", Some((name, id))) => {
                self.by_id
                    .insert(id, Type { name, layout: layout_of(&self.strings[name]), fields: Vec::new() });
                *class = Some(id);
            }
            ("field", Some((name, type_id))) => {
                let owner = class.and_then(|id| self.by_id.get_mut(&id));
                let owner =
                    owner.ok_or_else(|| cursor.error("the metadata has a field outside any class"))?;
                owner.fields.push(Field { name, type_id, is_constant, is_array });
            }
            ("class" | "field", None) => return Err(cursor.error("a class or field lacks its name or type")),
            _ => {}
        }
        Ok(())
    }

    fn string_index(&self, cursor: &mut Cursor) -> Result<usize> {
        let (index, count) = (cursor.size()?, self.strings.len());
        if index < count {
            Ok(index)
        } else {
            Err(cursor.error(format!("the metadata refers to string {index}, but has {count}")))
        }
    }
}

fn layout_of(type_name: &str) -> Layout {
    match type_name {
        "boolean" | "byte" => Layout::Bytes(1),
        "float" => Layout::Bytes(4),
        "double" => Layout::Bytes(8),
        "char" | "short" => Layout::Integer(2),
        "int" => Layout::Integer(4),
        "long" => Layout::Integer(8),
        "java.lang.String" => Layout::Text,
        _ => Layout::Fields,
    }
}
