//! Carrying a place in one version of a file to another.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

use crate::file::words;
use crate::{DefinitionId, Outline, Range, SourceFile, Spot};

/// Past this, the diff of two very different texts gets coarser instead of slower.
const DIFF_TIME: Duration = Duration::from_millis(250);

/// The difference between a file as it was profiled and as it is now.
pub struct Edits<'a> {
    then: &'a SourceFile,
    now: &'a SourceFile,
    is_same: bool,
    diff: OnceCell<Vec<DiffOp>>,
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
        Self { then, now, is_same: then.text() == now.text(), diff: OnceCell::new() }
    }

    /// Absent if the function is gone, renamed, or cannot be told from its namesakes.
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
        if self.is_same {
            return Some(line);
        }
        match *self.change_at(line)? {
            DiffOp::Equal { old_index, new_index, .. } => Some(line - old_index as u32 + new_index as u32),
            _ => None,
        }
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
        let is_taken = now.named(&then[id].name).iter().any(|&other| now[other].name_line == line);
        let is_comment = ["//", "#", "/*"]
            .iter()
            .any(|start| self.now.line(line).is_some_and(|text| text.trim_start().starts_with(start)));
        let mut name_range = self.then.name_range(id);
        (name_range.start.line, name_range.end.line) = (line, line);
        (!is_taken && !is_comment).then_some(Carried { name_range, extent: name_range, stale: true })
    }

    fn counterpart(&self, id: DefinitionId, then: &Outline, now: &Outline) -> Option<DefinitionId> {
        if id == DefinitionId::TOP_LEVEL {
            return Some(id);
        }
        let namesakes = |outline: &Outline| -> Vec<DefinitionId> {
            let key = |scope: &'_ crate::outline::Scope| (scope.name.clone(), scope.implements.clone());
            let in_same_scope =
                |other: &DefinitionId| outline.scopes(*other).map(key).eq(then.scopes(id).map(key));
            outline.named(&then[id].name).iter().copied().filter(in_same_scope).collect()
        };
        let (old, new) = (namesakes(then), namesakes(now));
        // The one that has a property, provided that it also singled out the original.
        let singled_out = |had: &dyn Fn(DefinitionId) -> bool, has: &dyn Fn(DefinitionId) -> bool| {
            only(old.iter().copied().filter(|&other| had(other)))?;
            only(new.iter().copied().filter(|&other| has(other)))
        };
        let has_name = !then[id].name.is_empty();
        let parameters = &then[id].parameters;
        let text = || body(self.then, then, id);
        let same_parameters = |a: DefinitionId| has_name && then[a].parameters == *parameters;
        singled_out(&|_| has_name, &|_| true)
            .or_else(|| singled_out(&same_parameters, &|b| now[b].parameters == *parameters))
            .or_else(|| {
                singled_out(&|a| body(self.then, then, a).eq(text()), &|b| body(self.now, now, b).eq(text()))
            })
            .or_else(|| self.by_first_line(id, &old, &new))
    }

    /// Tells namesakes apart by the line that they start on: untouched, or rewritten in place.
    fn by_first_line(
        &self,
        id: DefinitionId,
        old: &[DefinitionId],
        new: &[DefinitionId],
    ) -> Option<DefinitionId> {
        let (then, now) = (self.then.outline()?, self.now.outline()?);
        let line = then[id].name_line;
        let lines_now = match self.unchanged_line(line) {
            Some(moved) => moved as usize..moved as usize + 1,
            None => self.change_at(line).filter(|change| change.old_range().len() == 1)?.new_range(),
        };
        let was: Vec<_> = old.iter().copied().filter(|&a| then[a].name_line == line).collect();
        let is: Vec<_> =
            new.iter().copied().filter(|&b| lines_now.contains(&(now[b].name_line as usize))).collect();
        let found = *is.get(was.iter().position(|&a| a == id)?).filter(|_| was.len() == is.len())?;
        // A diff can line a deleted function up with its namesake, whose text gives it away.
        let has_its_text = |a: DefinitionId| body(self.then, then, a).eq(body(self.now, now, found));
        let is_another = !has_its_text(id) && old.iter().any(|&a| has_its_text(a));
        (!is_another && lead_in(self.then, then, id) == lead_in(self.now, now, found)).then_some(found)
    }

    fn change_at(&self, line: u32) -> Option<&DiffOp> {
        let diff = self.diff.get_or_init(|| {
            let [old, new] =
                [self.then, self.now].map(|file| file.text().lines().map(str::trim).collect::<Vec<_>>());
            similar::capture_diff_slices_deadline(
                Algorithm::Patience,
                &old,
                &new,
                Some(Instant::now() + DIFF_TIME),
            )
        });
        diff.iter().find(|change| change.old_range().contains(&(line as usize)))
    }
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
    words(file.text().get(..outline[id].bytes.start)?.rsplit('\n').next()?).next_back()
}

/// The item, if there is exactly one.
pub(crate) fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
