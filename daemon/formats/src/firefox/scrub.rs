//! What is kept of a Firefox profile. Markers, pages and `meta` hold URLs, arguments and the machine's details.

use super::document::{Document, Scope};
use super::table::COLUMNS;
use crate::json::Json;
use crate::scrub::json::Copier;
use crate::scrub::json::Rule::{self, If, Keys, UsedStrings, Whole};
use crate::secrets::Masks;
use crate::{Input, Result, detect};

static DOCUMENT: Rule = Keys(&[
    (&["meta"], &Keys(&[(META, &Whole), (&["product"], &If(is_vernier)), (&["categories"], &NAMED)])),
    (&["libs"], &Keys(&[(&["name", "debugName", "breakpadId", "codeId", "start", "end", "offset"], &Whole)])),
    (&["shared", "threads", "counters"], &SCOPE),
    (&["processes", "profile"], &DOCUMENT),
]);

const META: &[&str] = &["version", "preprocessedProfileVersion", "interval", "startTime", "sampleUnits"];

static NAMED: Rule = Keys(&[(&["name"], &Whole)]);

static SCOPE: Rule = Keys(&[
    (&["name", "category", "pid", "tid"], &Whole),
    (&["stringArray", "stringTable"], &UsedStrings),
    (&super::document::TABLES, &Keys(&[(&COLUMNS, &Whole), (&["weightType", "schema", "data"], &Whole)])),
    (&["sample_groups"], &SCOPE),
]);

/// The columns that point to strings. Markers keep theirs in the same table.
const NAMING: [(&str, &str); 5] = [
    ("funcTable", "name"),
    ("funcTable", "fileName"),
    ("resourceTable", "name"),
    ("sources", "filename"),
    ("frameTable", "location"),
];

pub(crate) fn scrub(bytes: &[u8], masks: &Masks) -> Result<Option<Vec<u8>>> {
    let document = Document::read(&mut Json::new(&mut Input::new(&bytes[detect::json_start(bytes)?..])), 0)?;
    let (mut copier, mut processes) = (Copier::new(masks), vec![&document]);
    while let Some(process) = processes.pop() {
        for scope in process.threads.iter().chain([&process.shared]) {
            copier.used.extend(used_strings(scope, &process.shared));
        }
        processes.extend(&process.processes);
    }
    copier.rewrite(bytes, &DOCUMENT)
}

/// samply puts the program's name there.
fn is_vernier(product: &[u8]) -> bool {
    serde_json::from_slice::<String>(product).is_ok_and(|product| product == super::vernier::PRODUCT)
}

fn used_strings<'a>(scope: &'a Scope, shared: &'a Scope) -> impl Iterator<Item = &'a str> {
    let strings = scope.strings.as_ref().or(shared.strings.as_ref()).map_or(&[][..], Vec::as_slice);
    let columns = NAMING.iter().filter_map(|(table, column)| Some(scope.table(table)?.column(column)));
    columns.flat_map(move |cells| {
        (0..cells.len()).filter_map(move |row| Some(cells.item(row, strings).ok()??.as_str()))
    })
}
