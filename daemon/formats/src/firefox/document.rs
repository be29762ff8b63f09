//! The parts of a Firefox profile that Flameline uses, in whichever version's places they are.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer};

use super::table::Table;
use super::versions;
use crate::json::{Json, Scalar};
use crate::{Error, Result};

/// Firefox nests processes one deep, and its old developer tools wrapped that once more.
const DEEPEST: usize = 8;

pub(super) const TABLES: [&str; 8] = [
    "samples",
    "jsAllocations",
    "nativeAllocations",
    "stackTable",
    "frameTable",
    "funcTable",
    "resourceTable",
    "sources",
];

/// A processed profile, or one process of a raw one.
#[derive(Default)]
pub(super) struct Document {
    pub meta: Option<Meta>,
    pub libs: Vec<Lib>,
    pub shared: Scope,
    pub threads: Vec<Scope>,
    pub counters: Vec<Scope>,
    pub processes: Vec<Document>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Meta {
    /// Of the raw format.
    pub version: Option<u32>,
    pub preprocessed_profile_version: Option<u32>,
    /// Between samples, in milliseconds.
    pub interval: Option<f64>,
    pub start_time: Option<f64>,
    pub sample_units: Option<FxHashMap<String, String>>,
    pub product: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    pub categories: Vec<Category>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Category {
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Lib {
    pub name: String,
    pub breakpad_id: Option<String>,
    /// Where a raw profile's process had it loaded.
    pub start: f64,
    pub end: f64,
    pub offset: Option<f64>,
}

/// A thread, a counter, or what all threads share.
#[derive(Default)]
pub(super) struct Scope {
    pub name: String,
    pub category: String,
    pub pid: Option<u64>,
    pub tid: Option<u64>,
    pub strings: Option<Vec<String>>,
    tables: Vec<(&'static str, Table)>,
}

impl Document {
    pub fn read(json: &mut Json, depth: usize) -> Result<Self> {
        if depth > DEEPEST {
            return Err(json.error("processes nest deeper than Firefox's do"));
        }
        let (mut document, mut wrapped) = (Self::default(), None);
        json.object()?;
        while let Some(key) = json.key()? {
            match key {
                // Checked at once, since the rest of another version may not even parse.
                b"meta" => {
                    let meta = document.meta.insert(json.value()?);
                    versions::check(meta.preprocessed_profile_version, meta.version)?;
                }
                b"libs" => {
                    document.libs =
                        if json.peek()? == b'[' { json.value()? } else { json.skip().map(|()| Vec::new())? }
                }
                b"shared" => document.shared = Scope::read(json)?,
                b"threads" => document.threads = json.list(Scope::read)?,
                b"counters" => document.counters = json.list(Scope::read)?,
                b"processes" => document.processes = json.list(|json| Self::read(json, depth + 1))?,
                b"profile" => wrapped = Some(Self::read(json, depth + 1)?),
                _ => json.skip()?,
            }
        }
        Ok(wrapped.unwrap_or(document))
    }
}

impl Scope {
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|(key, _)| *key == name).map(|(_, table)| table)
    }

    /// A table of this thread's own or, from the version that moved it on, the shared one.
    pub fn table_or<'a>(&'a self, shared: &'a Self, name: &str) -> Result<&'a Table> {
        self.table(name)
            .or_else(|| shared.table(name))
            .ok_or_else(|| Error::invalid(format!("`{name}` is missing")))
    }

    fn read(json: &mut Json) -> Result<Self> {
        let mut scope = Self::default();
        json.object()?;
        while let Some(key) = json.key()? {
            let table = TABLES.into_iter().find(|name| name.as_bytes() == key);
            match (key, table) {
                (_, Some(name)) => Table::read(json).map(|table| scope.set_table(name, table))?,
                (b"name", _) => scope.name = text(json.scalar()?),
                (b"category", _) => scope.category = text(json.scalar()?),
                (b"pid", _) => scope.pid = id(json.scalar()?),
                (b"tid", _) => scope.tid = id(json.scalar()?),
                (b"stringArray" | b"stringTable", _) => {
                    scope.strings = Some(json.list(|json| json.scalar().map(text))?)
                }
                (b"sample_groups", _) => scope.read_sample_groups(json)?,
                _ => json.skip()?,
            }
        }
        Ok(scope)
    }

    /// Before raw version 29, a counter's samples are in a group, and from 18 on in a list of one group.
    fn read_sample_groups(&mut self, json: &mut Json) -> Result<()> {
        let is_list = json.peek()? == b'[';
        let mut group = |json: &mut Json| {
            json.object()?;
            while let Some(key) = json.key()? {
                if key == b"samples" {
                    Table::read(json).map(|table| self.set_table("samples", table))?
                } else {
                    json.skip()?
                }
            }
            Ok(())
        };
        if is_list { json.list(group).map(drop) } else { group(json) }
    }

    fn set_table(&mut self, name: &'static str, table: Option<Table>) {
        self.tables.retain(|(key, _)| *key != name);
        self.tables.extend(table.map(|table| (name, table)));
    }
}

fn text(value: Scalar) -> String {
    value.into_text().unwrap_or_default()
}

fn or_empty<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<Category>, D::Error> {
    Option::deserialize(json).map(Option::unwrap_or_default)
}

/// samply writes an id as a string, and `12.1` for the second thread that had it.
fn id(value: Scalar) -> Option<u64> {
    match value {
        Scalar::Text(text) => text.split('.').next()?.parse().ok(),
        other => other.as_index(),
    }
}
