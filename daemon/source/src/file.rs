//! One version of a source file's text.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use flameline_symbols::Language;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::outline::{DefinitionId, LastTree, Outline, Shared};

/// A larger file is generated code, and would take seconds to parse.
const MAX_OUTLINED_BYTES: usize = 4 << 20;

/// A place in a text as LSP counts it: from 0, and in UTF-16 code units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

impl Range {
    /// The empty range at the start of a 0-based line.
    pub fn at_line(line: u32) -> Self {
        let start = Position { line, character: 0 };
        Self { start, end: start }
    }

    /// Whether a cursor at `position` touches the range.
    pub fn touches(&self, position: Position) -> bool {
        self.start <= position && position <= self.end
    }
}

/// Immutable, and parsed when its outline is first asked for. Lines count from 0.
#[derive(Debug)]
pub struct SourceFile {
    path: PathBuf,
    text: Arc<str>,
    line_starts: Vec<usize>,
    /// After each character that is not ASCII: the offset in bytes, and in UTF-16 code units.
    wide_ends: Vec<(usize, usize)>,
    outline: OnceLock<Option<Arc<Shared>>>,
    /// Shared by the versions of a file that is open in the editor.
    last_tree: Option<Arc<LastTree>>,
}

impl SourceFile {
    pub fn new(path: PathBuf, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self {
            path,
            text: text.into(),
            line_starts,
            wide_ends: wide_ends(text),
            outline: OnceLock::new(),
            last_tree: None,
        }
    }

    /// The editor's text, which takes the place of `previous`.
    pub(crate) fn typed(path: PathBuf, text: &str, previous: Option<&Self>) -> Self {
        let last_tree = previous.and_then(|it| it.last_tree.clone()).unwrap_or_default();
        Self { last_tree: Some(last_tree), ..Self::new(path, text) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// Absent for a language that has no grammar here, and for a very large file.
    pub fn outline(&self) -> Option<&Outline> {
        let shared = || {
            let language = self.language().filter(|_| self.text.len() <= MAX_OUTLINED_BYTES)?;
            Some(Shared::of(language, &self.text))
        };
        self.outline.get_or_init(shared).as_ref()?.outline(self.last_tree.as_deref())
    }

    /// Without its line ending.
    pub fn line(&self, line: u32) -> Option<&str> {
        let start = *self.line_starts.get(line as usize)?;
        let end = self.line_starts.get(line as usize + 1).map_or(self.text.len(), |next| *next);
        Some(self.text[start..end].trim_end_matches(['\r', '\n']))
    }

    /// The code of some lines, without comments and spaces.
    pub fn bare_code(&self, lines: std::ops::Range<u32>) -> String {
        lines.flat_map(|line| self.code_in(line)).flat_map(str::split_whitespace).collect()
    }

    /// The parts of a line that are no comment, and no import of the project's own modules.
    pub(crate) fn code_in(&self, line: u32) -> Vec<&str> {
        let Some(text) = self.line(line) else { return Vec::new() };
        let (mut from, end) = (self.line_starts[line as usize], self.line_starts[line as usize] + text.len());
        let inert = self.outline().map_or(&[][..], |outline| &outline.inert);
        let mut parts = Vec::new();
        for range in
            inert[inert.partition_point(|it| it.end <= from)..].iter().take_while(|it| it.start < end)
        {
            parts.extend(self.text.get(from..range.start));
            from = range.end;
        }
        parts.extend(self.text.get(from..end));
        parts
    }

    pub fn end_of_line(&self, line: u32) -> Position {
        self.in_line(line, self.line(line).map_or(0, str::len))
    }

    /// Where a definition of this file's outline is named.
    pub fn name_range(&self, id: DefinitionId) -> Range {
        self.outline().map_or_else(Range::default, |outline| self.range(outline[id].name_bytes.clone()))
    }

    /// All of a definition of this file's outline.
    pub fn extent(&self, id: DefinitionId) -> Range {
        self.outline().map_or_else(Range::default, |outline| self.range(outline[id].bytes.clone()))
    }

    /// A line without its indentation.
    pub fn line_range(&self, line: u32) -> Range {
        let text = self.line(line).unwrap_or_default();
        Range { start: self.in_line(line, text.len() - text.trim_start().len()), end: self.end_of_line(line) }
    }

    pub fn language(&self) -> Option<Language> {
        Language::of(&self.path)
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        self.in_line(line as u32, offset - self.line_starts[line])
    }

    /// Absent past the end of the line.
    pub(crate) fn offset(&self, position: Position) -> Option<usize> {
        let length = self.line(position.line)?.len();
        let start = self.line_starts[position.line as usize];
        let wanted = self.units_before(start) + position.character as usize;
        let (bytes, units) = self.last_wide_end(|(_, units)| units <= wanted);
        Some(bytes + (wanted - units)).filter(|&offset| offset < start + length)
    }

    fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    fn in_line(&self, line: u32, bytes: usize) -> Position {
        let width = |&start: &usize| self.units_before(start + bytes) - self.units_before(start);
        Position { line, character: self.line_starts.get(line as usize).map_or(0, width) as u32 }
    }

    /// Takes no longer on a minified line than on a short one.
    fn units_before(&self, offset: usize) -> usize {
        let (bytes, units) = self.last_wide_end(|(bytes, _)| bytes <= offset);
        units + (offset - bytes)
    }

    fn last_wide_end(&self, is_before: impl Fn((usize, usize)) -> bool) -> (usize, usize) {
        let before = &self.wide_ends[..self.wide_ends.partition_point(|&end| is_before(end))];
        before.last().copied().unwrap_or_default()
    }
}

fn wide_ends(text: &str) -> Vec<(usize, usize)> {
    if text.is_ascii() {
        return Vec::new();
    }
    let mut surplus = 0;
    let end = |(at, letter): (usize, char)| {
        surplus += letter.len_utf8() - letter.len_utf16();
        (at + letter.len_utf8(), at + letter.len_utf8() - surplus)
    };
    text.char_indices().filter(|(_, letter)| !letter.is_ascii()).map(end).collect()
}
