//! Carrying a place in one version of a file to another.

use std::cell::OnceCell;

use flameline_symbols::symbol::words;
use rustc_hash::FxHashMap;

use crate::{DefinitionId, LineMap, Outline, Position, Range, SourceFile, Spot};

/// The difference between a file as it was profiled and as it is now.
pub struct Edits<'a> {
    then: &'a SourceFile,
    now: &'a SourceFile,
    is_same: bool,
    lines: OnceCell<LineMap>,
    same_named: OnceCell<FxHashMap<QualifiedName<'a>, NameGroup<'a>>>,
}

/// A definition's name, then the name and the trait of each scope around it.
type QualifiedName<'a> = (&'a str, Vec<(&'a str, Option<&'a str>)>);

/// The definitions of one qualified name in the two versions.
#[derive(Default)]
struct NameGroup<'a> {
    all: Versions,
    by_parameters: OnceCell<FxHashMap<&'a [String], Versions>>,
    by_text: OnceCell<FxHashMap<Vec<&'a str>, Versions>>,
}

/// Each in the order of their lines.
#[derive(Default)]
struct Versions {
    old: Vec<DefinitionId>,
    new: Vec<DefinitionId>,
}

/// Where a function is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Carried {
    pub name_range: Range,
    pub extent: Range,
    /// Its text is not what was profiled.
    pub stale: bool,
}

impl<'a> Edits<'a> {
    pub fn between(then: &'a SourceFile, now: &'a SourceFile) -> Self {
        Self {
            then,
            now,
            is_same: then.text() == now.text(),
            lines: OnceCell::new(),
            same_named: OnceCell::new(),
        }
    }

    /// Absent if the function is gone, renamed, or cannot be told from the others of that name.
    pub fn carry(&self, spot: Spot) -> Option<Carried> {
        match spot {
            Spot::Definition(id) if self.is_same => Some(Carried {
                name_range: self.then.name_range(id),
                extent: self.then.extent(id),
                stale: false,
            }),
            Spot::Definition(id) => self.carry_definition(id),
            Spot::Line(line) => {
                let range = self.now.line_range(self.unchanged_line(line)?);
                Some(Carried { name_range: range, extent: range, stale: false })
            }
            Spot::Unknown => None,
        }
    }

    /// Where a 0-based line is now, if nobody touched it.
    pub fn unchanged_line(&self, line: u32) -> Option<u32> {
        if self.is_same { Some(line) } else { self.lines().new_line(line) }
    }

    fn lines(&self) -> &LineMap {
        self.lines.get_or_init(|| LineMap::ignoring_indentation(self.then.text(), self.now.text()))
    }

    fn carry_definition(&self, id: DefinitionId) -> Option<Carried> {
        let (then, now) = (self.then.outline()?, self.now.outline()?);
        if let Some(found) = self.counterpart(id, then, now) {
            let stale = !body(self.then, then, id).eq(body(self.now, now, found));
            return Some(Carried {
                name_range: self.now.name_range(found),
                extent: self.now.extent(found),
                stale,
            });
        }
        // Half-typed code can hide a definition from the parser, though nobody touched its first line.
        let line = self.unchanged_line(then[id].name_line).filter(|_| now.errors > then.errors)?;
        let is_taken =
            now.among_on_line(now.named(&then[id].name), line).any(|other| now[other].name_line == line);
        let is_comment = ["//", "#", "/*"]
            .iter()
            .any(|start| self.now.line(line).is_some_and(|text| text.trim_start().starts_with(start)));
        let mut name_range = self.then.name_range(id);
        (name_range.start.line, name_range.end.line) = (line, line);
        (!is_taken && !is_comment).then_some(Carried { name_range, extent: name_range, stale: true })
    }

    fn counterpart(&self, id: DefinitionId, then: &'a Outline, now: &'a Outline) -> Option<DefinitionId> {
        if id == DefinitionId::TOP_LEVEL {
            return Some(id);
        }
        let same_named = &self.same_named.get_or_init(|| same_named(then, now))[&qualified_name(then, id)];
        let has_name = !then[id].name.is_empty();
        let by_parameters = || {
            let group = || same_named.all.grouped(|a| &then[a].parameters[..], |b| &now[b].parameters[..]);
            same_named.by_parameters.get_or_init(group)[&then[id].parameters[..]].sole()
        };
        if has_name && let Some(found) = same_named.all.sole().or_else(by_parameters) {
            return Some(found);
        }
        let old_text = |a| body(self.then, then, a).collect::<Vec<_>>();
        let new_text = |b| body(self.now, now, b).collect::<Vec<_>>();
        let by_text = same_named.by_text.get_or_init(|| same_named.all.grouped(old_text, new_text));
        by_text[&old_text(id)].sole().or_else(|| {
            let found = self.by_first_line(id, &same_named.all, then, now)?;
            // A diff can line a deleted function up with its same_name, whose text gives it away.
            let had_its_text = &by_text[&new_text(found)].old;
            (had_its_text.is_empty() || old_text(id) == new_text(found)).then_some(found)
        })
    }

    /// Tells functions of one name apart by the line that they start on: untouched, or rewritten in place.
    fn by_first_line(
        &self,
        id: DefinitionId,
        same_named: &Versions,
        then: &Outline,
        now: &Outline,
    ) -> Option<DefinitionId> {
        let line = then[id].name_line;
        let lines_now = match self.lines().hunk_of_old(line).map(|index| &self.lines().hunks()[index]) {
            Some(hunk) => Some(hunk.new.clone()).filter(|_| hunk.old.len() == 1)?,
            None => self.unchanged_line(line).map(|moved| moved..moved + 1)?,
        };
        let was = named_on(then, &same_named.old, line..line + 1);
        let is = named_on(now, &same_named.new, lines_now);
        let found = *is.get(was.binary_search(&id).ok()?).filter(|_| was.len() == is.len())?;
        (lead_in(self.then, then, id) == lead_in(self.now, now, found)).then_some(found)
    }
}

impl Versions {
    /// The new definition, if there is one in each version.
    fn sole(&self) -> Option<DefinitionId> {
        only(&self.old).and(only(&self.new).copied())
    }

    fn grouped<Key: Eq + std::hash::Hash>(
        &self,
        old_key: impl Fn(DefinitionId) -> Key,
        new_key: impl Fn(DefinitionId) -> Key,
    ) -> FxHashMap<Key, Self> {
        let mut groups = FxHashMap::<Key, Self>::default();
        self.old.iter().for_each(|&id| groups.entry(old_key(id)).or_default().old.push(id));
        self.new.iter().for_each(|&id| groups.entry(new_key(id)).or_default().new.push(id));
        groups
    }
}

fn same_named<'a>(then: &'a Outline, now: &'a Outline) -> FxHashMap<QualifiedName<'a>, NameGroup<'a>> {
    let by_line = |outline: &Outline| {
        let mut ids: Vec<_> = outline.functions().collect();
        ids.sort_by_key(|&id| outline[id].name_line);
        ids
    };
    let all = Versions { old: by_line(then), new: by_line(now) };
    let groups = all.grouped(|a| qualified_name(then, a), |b| qualified_name(now, b));
    groups.into_iter().map(|(name, all)| (name, NameGroup { all, ..NameGroup::default() })).collect()
}

fn qualified_name(outline: &Outline, id: DefinitionId) -> QualifiedName<'_> {
    let scopes = outline.scopes(id).map(|scope| (scope.name.as_str(), scope.implements.as_deref()));
    (&outline[id].name, scopes.collect())
}

/// Those of `ids`, which are in the order of their lines, that are named on one of `lines`.
fn named_on<'a>(
    outline: &Outline,
    ids: &'a [DefinitionId],
    lines: std::ops::Range<u32>,
) -> &'a [DefinitionId] {
    let before = |line| ids.partition_point(|&id| outline[id].name_line < line);
    &ids[before(lines.start)..before(lines.end)]
}

/// A definition's lines. Line endings and trailing spaces are no edit.
fn body<'a>(
    file: &'a SourceFile,
    outline: &Outline,
    id: DefinitionId,
) -> impl Iterator<Item = &'a str> + use<'a> {
    file.text().get(outline[id].bytes.clone()).unwrap_or_default().lines().map(str::trim_end)
}

/// The last word before a definition on its line: for a callback, the function that it is passed to.
fn lead_in<'a>(file: &'a SourceFile, outline: &Outline, id: DefinitionId) -> Option<&'a str> {
    let start = outline[id].bytes.start;
    let line_start = file.offset(Position { character: 0, ..file.position(start) })?;
    words(file.text().get(line_start..start)?).next_back()
}

/// The item, if there is exactly one.
pub(crate) fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
