//! Reading `flameline.toml`, with each problem at its line.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::{Value, json};
use toml_edit::{Document, Item, TableLike};

use super::keys::{BACKSLASH_ADVICE, PATH_MAP, canonical};
use super::{FILE_NAME, Parsed, Problem};

/// Reads the root's `flameline.toml`. Having none is the same as having an empty one.
pub fn read(root: &Path) -> Result<Parsed, Problem> {
    parse(&read_text(root)?)
}

pub fn parse(text: &str) -> Result<Parsed, Problem> {
    let document = document(text)?;
    let mut parsed = Parsed::default();
    let mut seen = Vec::new();
    for (written, item, line) in entries(document.as_table(), text) {
        let key = canonical(written);
        if let Some(key) = key.filter(|key| seen.contains(&Some(*key))) {
            return Err(Problem { message: format!("`{key}` is set twice"), line });
        }
        seen.push(key);
        match item.as_table_like().filter(|_| key == Some(PATH_MAP)) {
            Some(table) => add_path_map(&mut parsed, table, text)?,
            None => parsed.add(written, &as_json(item), line)?,
        }
    }
    Ok(parsed)
}

pub(super) fn read_text(root: &Path) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    let read = File::open(root.join(FILE_NAME))
        .and_then(|file| DecodeReaderBytesBuilder::new().strip_bom(true).build(file).read_to_end(&mut bytes));
    match read {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Problem { message: format!("cannot read {FILE_NAME}: {error}"), line: None })
        }
        _ => String::from_utf8(bytes).map_err(|error| Problem {
            message: "this line is not UTF-8; save the file as UTF-8".to_owned(),
            line: Some(line_at(error.as_bytes(), error.utf8_error().valid_up_to())),
        }),
    }
}

pub(super) fn document(text: &str) -> Result<Document<&str>, Problem> {
    Document::parse(text).map_err(|error| {
        let mut message = error.message().trim().replace('\n', "; ");
        let line = line_of(error.span(), text).unwrap_or(1);
        let written = text.lines().nth(line as usize - 1).unwrap_or_default();
        // Text pasted from a page or a chat brings spaces and quotes that only look like TOML's.
        if let Some(odd) =
            written.chars().find(|&c| "“”‘’".contains(c) || (c.is_whitespace() && !c.is_ascii()))
        {
            message = format!(
                "{message}; this line holds U+{:04X}, so retype its spaces and quotes",
                u32::from(odd)
            );
        } else if written.contains('\\') {
            message = format!("{message}; {BACKSLASH_ADVICE}");
        }
        Problem { message, line: Some(line) }
    })
}

fn add_path_map(parsed: &mut Parsed, table: &dyn TableLike, text: &str) -> Result<(), Problem> {
    for (from, to, line) in entries(table, text) {
        // In TOML, a key added at the end of the file belongs to the last table. A quoted one is meant as a path.
        let is_bare = table.key(from).and_then(|key| key.span()).is_some_and(|span| text[span] == *from);
        if is_bare && canonical(from).is_some() {
            let message = format!("move `{from}` above [{PATH_MAP}], or put it in quotes if it is a path");
            return Err(Problem { message, line });
        }
        parsed.add(PATH_MAP, &json!({ from: as_json(to) }), line)?;
    }
    Ok(())
}

fn entries<'a>(
    table: &'a dyn TableLike,
    text: &'a str,
) -> impl Iterator<Item = (&'a str, &'a Item, Option<u32>)> {
    // Keys come in the order of the file, nearly always, so each line count goes on from the last.
    let (mut offset, mut line) = (0, 1);
    table.iter().map(move |(key, item)| {
        let start = table.key(key).and_then(|key| key.span()).map_or(offset, |span| span.start);
        if start < offset {
            (offset, line) = (0, 1);
        }
        (offset, line) = (start, line + line_at(&text.as_bytes()[offset..], start - offset) - 1);
        (key, item, Some(line))
    })
}

fn as_json(item: &Item) -> Value {
    let value = item.clone().into_value().ok();
    value.and_then(|value| Value::deserialize(value.into_deserializer()).ok()).unwrap_or_default()
}

fn line_of(span: Option<Range<usize>>, text: &str) -> Option<u32> {
    span.map(|span| line_at(text.as_bytes(), span.start))
}

fn line_at(bytes: &[u8], offset: usize) -> u32 {
    1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count() as u32
}
