//! Where a report for people is going: its width, its styles, and how its paragraphs and places are written.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use flameline_analysis::RowId;
use flameline_blame::Answer;
use flameline_model::Identity;
use unicode_width::UnicodeWidthStr;

use super::table::Cell;
use crate::format::{self, printable};
use crate::headline;

pub const MORE: Style = AnsiColor::Red.on_default();
pub const LESS: Style = AnsiColor::Blue.on_default();
pub const HOT: Style = AnsiColor::Yellow.on_default();
pub const QUIET: Style = Style::new().dimmed();
pub const STRONG: Style = Style::new().bold();

/// Where a table is going.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    /// In columns. Without one, only a very long name is cut.
    pub width: Option<usize>,
    /// The most rows to show; 0 is all.
    pub top: usize,
    /// Turns a recorded file into the path that a terminal could open.
    pub local_path: &'a dyn Fn(&str) -> String,
    /// The way from the terminal's folder to the root, where a hunk's path starts.
    pub root: &'a std::path::Path,
}

impl Page<'_> {
    /// Writes a line of text, broken between words where the terminal ends.
    pub fn paragraph(&self, out: &mut dyn Write, text: &str, style: Style) -> io::Result<()> {
        self.wrap(&printable(text), "").iter().try_for_each(|line| writeln!(out, "{style}{line}{style:#}"))
    }

    /// Its lines end with a sentence where they can.
    pub(super) fn headline(&self, out: &mut dyn Write, answer: &Answer, style: Style) -> io::Result<()> {
        let mut lines: Vec<String> = Vec::new();
        for sentence in headline::of(answer).split_inclusive(". ") {
            let has_room =
                |line: &str| self.width.is_none_or(|it| line.width() + sentence.trim_end().width() <= it);
            match lines.last_mut().filter(|line| has_room(line)) {
                Some(line) => line.push_str(sentence),
                None => lines.push(sentence.to_owned()),
            }
        }
        lines.iter().try_for_each(|line| self.paragraph(out, line.trim_end(), style))
    }

    /// A paragraph that hangs beside its `term`.
    pub(super) fn entry(&self, out: &mut dyn Write, term: &str, text: &str) -> io::Result<()> {
        let terms = [term].into_iter().chain(std::iter::repeat(""));
        let text = printable(text);
        let mut lines = terms.zip(self.wrap(&text, term));
        lines.try_for_each(|(start, line)| writeln!(out, "{start:0$}{line}", term.len()))
    }

    /// The rows that there is room for.
    pub fn first<'r, Row>(&self, rows: &'r [Row]) -> &'r [Row] {
        if self.top == 0 { rows } else { &rows[..rows.len().min(self.top)] }
    }

    /// Says how many of `all` rows were left out.
    pub fn rest(&self, out: &mut dyn Write, all: usize) -> io::Result<()> {
        match all.saturating_sub(self.top) {
            more if self.top > 0 && more > 0 => {
                writeln!(out, "{QUIET}… {}; --top 0 shows all{QUIET:#}", format::count(more, "more row"))
            }
            _ => Ok(()),
        }
    }

    /// A path stays whole, so that it can be clicked.
    fn wrap<'t>(&self, text: &'t str, beside: &str) -> Vec<Cow<'t, str>> {
        let Some(width) = self.width else { return vec![text.into()] };
        let options = textwrap::Options::new(width.saturating_sub(beside.len())).break_words(false);
        textwrap::wrap(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
    }

    pub(super) fn function(&self, answer: &Answer, row: RowId, style: Style) -> [Cell; 2] {
        let identity = answer.identity(row);
        [Cell::new(answer.name(row), style), Cell::new(self.location(identity), QUIET)]
    }

    /// Empty for a function with no file.
    pub(super) fn location(&self, identity: Identity<'_>) -> String {
        let file = identity.file.filter(|file| !file.is_empty()).map(self.local_path);
        file.map(|file| format::location(&file, identity.line)).unwrap_or_default()
    }

    /// Drawn only on a terminal, so that piped text stays easy to cut into fields.
    pub(super) fn bar(&self, fraction: f64) -> Cell {
        const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
        let eighths = if self.width.is_some() { (fraction * 80.0).ceil() as usize } else { 0 };
        Cell::new("█".repeat(eighths / 8) + EIGHTHS[eighths % 8], HOT)
    }
}
