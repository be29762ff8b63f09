//! Gathering one side's functions of one name into definitions: executing lines, and copies that a build made.

use flameline_model::{Identity, LineMeaning};

use super::{Definition, Evidence, File, NameGroup, Style, calls};
use crate::Which;

/// Sampled lines further apart than this are suspected of being in two functions.
const LONGEST_GAP: u64 = 20;
/// An anonymous function is short, and the next one may be near.
const LONGEST_ANONYMOUS_GAP: u64 = 2;

/// `entries` are one file's, with equal `names` adjacent.
pub(super) fn definitions<'a>(evidence: &Evidence<'_>, entries: &'a mut [u32], names: &[u32]) -> File<'a> {
    let mut file = File { definitions: Vec::with_capacity(entries.len()), same_named: Vec::new() };
    for same_named in entries.chunk_by_mut(|&a, &b| names[a as usize] == names[b as usize]) {
        add_same_named(evidence, same_named, &mut file);
    }
    mark_merged(evidence, &mut file);
    file
}

fn add_same_named<'a>(evidence: &Evidence<'_>, entries: &'a mut [u32], file: &mut File<'a>) {
    let entry = |index: u32| &evidence.catalog.entries[index as usize];
    let style = evidence.key(entries[0]).style;
    let is_line_rough = has_executing_lines(evidence, entries, style);
    let tags_matter = style != Style::Generated || has_several_in_a_run(evidence, entries);
    let tag = |index: u32| match style {
        Style::Generated if tags_matter => {
            evidence.calls(index).first_callee.unwrap_or_else(|| calls::hash(entry(index).identity.name))
        }
        Style::Numbered => calls::hash(entry(index).identity.name),
        _ => 0,
    };
    entries.sort_unstable_by_key(|&index| {
        let Identity { line, col, .. } = entry(index).identity;
        (entry(index).member.side as u8, tag(index), line, col)
    });
    let is_one_definition = |&a: &u32, &b: &u32| {
        let (first, second) = (entry(a).identity, entry(b).identity);
        let is_near = || first.line.zip(second.line).is_some_and(|(a, b)| b - a <= LONGEST_ANONYMOUS_GAP);
        let is_same_place = (first.line, first.col) == (second.line, second.col);
        entry(a).member.side == entry(b).member.side
            && tag(a) == tag(b)
            && (is_same_place || (is_line_rough && (style != Style::Anonymous || is_near())))
    };
    let start = file.definitions.len();
    let entries: &'a [u32] = entries;
    file.definitions.extend(entries.chunk_by(is_one_definition).map(|entries| {
        let first = entry(entries[0]);
        Definition {
            side: first.member.side,
            entries,
            line: first.identity.line.map(|line| line as i64),
            col: first.identity.col,
            is_line_rough,
            tag: tag(entries[0]),
            merged: false,
            partner: None,
        }
    }));
    let middle =
        start + file.definitions[start..].partition_point(|definition| definition.side == Which::Baseline);
    file.same_named.push(NameGroup { style, sides: [start..middle, middle..file.definitions.len()] });
}

/// A column marks a definition. Without one, a line is suspect where the format does not say what it is, and
/// where an exporter wrote one function for each line that it sampled.
fn has_executing_lines(evidence: &Evidence<'_>, entries: &[u32], style: Style) -> bool {
    let catalog = evidence.catalog;
    let entries = || entries.iter().map(|&index| &catalog.entries[index as usize]);
    let is_as_written = entries().any(|entry| {
        entry.identity.col.is_none()
            && entry.member.profile(catalog.sides).line_meaning == LineMeaning::AsWritten
    });
    let is_one_for_each_line = || {
        let has_several = |side| entries().filter(|entry| entry.member.side == side).count() > 1;
        (has_several(Which::Baseline) || has_several(Which::Current))
            && entries().all(|entry| evidence.executes_only_its_own_line(entry.member))
    };
    is_as_written || (style == Style::Named && is_one_for_each_line())
}

fn has_several_in_a_run(evidence: &Evidence<'_>, entries: &[u32]) -> bool {
    let run_of = |&index: &u32| {
        let member = evidence.catalog.entries[index as usize].member;
        (member.side, member.run)
    };
    let runs: rustc_hash::FxHashSet<_> = entries.iter().map(run_of).collect();
    runs.len() < entries.len()
}

/// Flags the definitions whose lines look like those of two functions: they are far apart under a name that
/// no class qualifies, or another function lies between them.
fn mark_merged(evidence: &Evidence<'_>, file: &mut File<'_>) {
    if !file.definitions.iter().any(|definition| definition.is_line_rough && definition.entries.len() > 1) {
        return;
    }
    let identity = |entry: u32| evidence.catalog.entries[entry as usize].identity;
    let mut lines: [Vec<u64>; 2] = Default::default();
    for definition in &file.definitions {
        let key = evidence.key(definition.entries[0]);
        let is_nested =
            key.style == Style::Anonymous || key.text.contains("<locals>") || key.text == "<module>";
        if !is_nested {
            let own = definition.entries.iter().filter_map(|&entry| identity(entry).line);
            lines[definition.side as usize].extend(own);
        }
    }
    lines.iter_mut().for_each(|lines| lines.sort_unstable());
    for definition in file.definitions.iter_mut().filter(|definition| definition.is_line_rough) {
        let name = &evidence.key(definition.entries[0]).text;
        let lines = &lines[definition.side as usize];
        let is_split = |pair: &[u32]| {
            let Some((a, b)) = identity(pair[0]).line.zip(identity(pair[1]).line) else { return false };
            let next = lines.get(lines.partition_point(|&line| line <= a));
            next.is_some_and(|&line| line < b) || (b - a > LONGEST_GAP && !name.contains(['.', ':', '#']))
        };
        definition.merged = name != "<module>" && definition.entries.windows(2).any(is_split);
    }
}
