//! Changing one entry of `flameline.toml` and nothing else in it.

use std::path::Path;

use flameline_store::atomic;
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::keys::{PATH_MAP, canonical};
use super::{FILE_NAME, Problem, file};

/// Sets a key to a text, or removes it. The file is made if there is none, and left alone if it is broken.
pub fn set(root: &Path, key: &str, value: Option<&str>) -> Result<(), Problem> {
    edit(root, |document| {
        let key = as_written(document, key);
        match value {
            Some(value) => put(document.as_table_mut(), &key, value),
            None => remove(document, &key),
        }
    })
}

/// Adds an entry to `[path-map]`, or changes the one for `from`.
pub fn set_path_map_entry(root: &Path, from: &str, to: &str) -> Result<(), Problem> {
    edit(root, |document| {
        let key = as_written(document, PATH_MAP);
        if let Some(table) = document.entry(&key).or_insert(Item::Table(Table::new())).as_table_like_mut() {
            put(table, from, to);
        }
    })
}

fn edit(root: &Path, change: impl FnOnce(&mut DocumentMut)) -> Result<(), Problem> {
    let old = file::read_text(root)?;
    file::parse(&old)?;
    let mut document = file::document(&old)?.into_mut();
    // In a file of comments alone they count as its tail, and would end up below the first key.
    let preface = if document.is_empty() { std::mem::take(&mut document).to_string() } else { String::new() };
    change(&mut document);
    let mut new: String =
        preface.lines().map(|line| format!("{line}\n")).chain([document.to_string()]).collect();
    if old.contains("\r\n") {
        new = new.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    file::parse(&new).map_err(|problem| Problem { line: None, ..problem })?;
    if new == old {
        return Ok(());
    }
    let path = root.join(FILE_NAME);
    if path.canonicalize().is_ok_and(|real| !root.canonicalize().is_ok_and(|root| real.starts_with(root))) {
        let message = format!("{FILE_NAME} is a link that leads out of the workspace, so it was not changed");
        return Err(Problem { message, line: None });
    }
    atomic::write(&path, |out| out.write_all(new.as_bytes()))
        .map_err(|error| Problem { message: error.to_string(), line: None })
}

/// The file's own spelling of a key, if it has the key.
fn as_written(document: &DocumentMut, key: &str) -> String {
    let key = canonical(key).unwrap_or(key);
    let mut written = document.iter().map(|(written, _)| written);
    written.find(|written| canonical(written) == Some(key)).unwrap_or(key).to_owned()
}

fn put(table: &mut dyn TableLike, key: &str, text: &str) {
    let mut new = Value::from(text);
    if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
        *new.decor_mut() = old.decor().clone();
        *old = new;
    } else {
        table.insert(key, Item::Value(new));
    }
}

/// The comments above and beside a key belong to it in the syntax tree, so they move to whatever follows.
fn remove(document: &mut DocumentMut, key: &str) {
    let next =
        document.iter().map(|(key, _)| key).skip_while(|other| *other != key).nth(1).map(str::to_owned);
    let Some((key, item)) = document.remove_entry(key) else { return };
    let beside = raw(item.as_value().and_then(|value| value.decor().suffix())).trim();
    let comments =
        format!("{}{beside}{}", raw(key.leaf_decor().prefix()), if beside.is_empty() { "" } else { "\n" });
    let before =
        |decor: &mut toml_edit::Decor| decor.set_prefix(format!("{comments}{}", raw(decor.prefix())));
    match next.and_then(|next| document.get_key_value_mut(&next)) {
        Some((_, Item::Table(table))) if !table.is_implicit() => before(table.decor_mut()),
        Some((mut key, Item::Value(_))) => before(key.leaf_decor_mut()),
        _ => {
            let tail = format!("{comments}{}", raw(Some(document.trailing())));
            document.set_trailing(tail);
        }
    }
}

fn raw(text: Option<&toml_edit::RawString>) -> &str {
    text.and_then(toml_edit::RawString::as_str).unwrap_or("")
}
