//! Columns of text that fit a terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::format;

const GAP: usize = 2;

/// A name column gives way down to this before any other column is dropped.
const NAME_WANTED: usize = 30;
const NAME_LEAST: usize = 12;

/// Room for a folder or two, which a path keeps while the name can still give way.
const PATH_WANTED: usize = 24;

/// With no terminal, one long name does not widen every row, and only a huge one is cut.
const WIDEST_PADDING: usize = 60;
const LONGEST_PIPED_NAME: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    Word,
    /// Loses its middle when there is no room.
    Name,
    /// Loses leading folders when there is no room, so that `file:line` stays whole.
    Path,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Column<'a> {
    pub heading: &'a str,
    pub kind: Kind,
    /// In a narrow terminal the highest is dropped first. 0 never is.
    pub expendable: u8,
}

#[derive(Clone, Debug)]
pub(super) struct Cell {
    text: String,
    /// Follows the text, and is never cut.
    note: String,
    style: Style,
}

impl Cell {
    pub fn new(text: impl AsRef<str>, style: Style) -> Self {
        Self { text: format::printable(text.as_ref()).into_owned(), note: String::new(), style }
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::new(text, Style::new())
    }

    pub fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

impl<'a> Column<'a> {
    pub const fn new(heading: &'a str, kind: Kind, expendable: u8) -> Self {
        Self { heading, kind, expendable }
    }
}

/// A column in which every cell is empty is left out.
pub(super) fn write(
    out: &mut dyn Write,
    columns: &[Column<'_>],
    rows: &[Vec<Cell>],
    width: Option<usize>,
) -> io::Result<()> {
    let mut shown: Vec<Fitted> =
        (0..columns.len()).filter_map(|at| Fitted::new(at, columns[at], rows)).collect();
    match width {
        Some(width) => fit(&mut shown, width),
        None => shown.iter_mut().for_each(|column| column.width = column.width.min(WIDEST_PADDING)),
    }
    let headings: Vec<Cell> =
        columns.iter().map(|column| Cell::new(column.heading, Style::new().bold())).collect();
    for row in [&headings].into_iter().filter(|_| !rows.is_empty()).chain(rows) {
        let mut spaces = 0;
        for column in &shown {
            let Cell { text, note, style } = &row[column.at];
            let text = match (width, column.kind) {
                (Some(_), _) => column.shorten(text, note),
                (None, Kind::Name) => format::shorten_name(text, LONGEST_PIPED_NAME),
                (None, _) => text.into(),
            };
            let padding = column.width.saturating_sub(text.width() + note.width());
            let (before, after) = if column.kind == Kind::Number { (padding, 0) } else { (0, padding) };
            spaces += before;
            if !text.is_empty() {
                write!(out, "{:1$}{style}{text}{style:#}{note}", "", std::mem::take(&mut spaces))?;
            }
            spaces += after + GAP;
        }
        writeln!(out)?;
    }
    Ok(())
}

struct Fitted {
    at: usize,
    kind: Kind,
    expendable: u8,
    width: usize,
    /// What it can shrink to and still do its job.
    wanted: usize,
}

impl Fitted {
    fn new(at: usize, Column { heading, kind, expendable }: Column<'_>, rows: &[Vec<Cell>]) -> Option<Self> {
        let widest =
            |measure: fn(&Cell) -> usize| rows.iter().map(|row| measure(&row[at])).max().unwrap_or(0);
        let content = widest(|cell| cell.text.width() + cell.note.width());
        let wanted = match kind {
            Kind::Name => widest(|cell| cell.text.width().min(NAME_WANTED) + cell.note.width()),
            Kind::Path => widest(|cell| format::shorten_path(&cell.text, 0).width()),
            Kind::Number | Kind::Word => content,
        };
        let [width, wanted] = [content, wanted].map(|width| width.max(heading.width()));
        (content > 0).then_some(Self { at, kind, expendable, width, wanted })
    }

    fn shorten<'t>(&self, text: &'t str, note: &str) -> Cow<'t, str> {
        match self.kind {
            Kind::Path => format::shorten_path(text, self.width).into(),
            _ => format::shorten_name(text, self.width.saturating_sub(note.width())),
        }
    }
}

fn fit(columns: &mut Vec<Fitted>, width: usize) {
    let excess = |columns: &[Fitted], size: fn(&Fitted) -> usize| {
        columns.iter().map(|column| size(column) + GAP).sum::<usize>().saturating_sub(width + GAP)
    };
    while excess(columns, |column| column.wanted) > 0 {
        let droppable = (0..columns.len()).filter(|&at| columns[at].expendable > 0);
        let Some(at) = droppable.max_by_key(|&at| columns[at].expendable) else { break };
        columns.remove(at);
    }
    let mut shrink = |kind: Kind, least: fn(&Fitted) -> usize| {
        let mut excess = excess(columns, |column| column.width);
        for column in columns.iter_mut().rev().filter(|column| column.kind == kind) {
            let given = excess.min(column.width.saturating_sub(least(column)));
            (column.width, excess) = (column.width - given, excess - given);
        }
    };
    shrink(Kind::Path, |column| column.wanted.max(PATH_WANTED));
    shrink(Kind::Name, |column| column.wanted);
    shrink(Kind::Path, |column| column.wanted);
    shrink(Kind::Name, |_| NAME_LEAST);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(width: Option<usize>) -> Vec<String> {
        let columns = [
            Column::new("self", Kind::Number, 0),
            Column::new("share", Kind::Number, 2),
            Column::new("note", Kind::Word, 0),
            Column::new("function", Kind::Name, 0),
            Column::new("location", Kind::Path, 1),
        ];
        let rows = [
            ["100 ms", "80.0%", "", "解析する", "/srv/app/src/parse.js:12"],
            ["5 ms", "4.0%", "", "a_rather_long_name", ""],
        ];
        let mut out = Vec::new();
        write(&mut out, &columns, &rows.map(|row| row.map(Cell::plain).to_vec()), width).unwrap();
        String::from_utf8(out).unwrap().lines().skip(1).map(str::to_owned).collect()
    }

    #[test]
    fn columns_align_by_display_width() {
        assert_eq!(
            table(None),
            [
                "100 ms  80.0%  解析する            /srv/app/src/parse.js:12",
                "  5 ms   4.0%  a_rather_long_name"
            ]
        );
    }

    #[test]
    fn a_narrow_terminal_loses_folders_then_columns_then_names() {
        assert_eq!(table(Some(52))[0], "100 ms  80.0%  解析する            src/parse.js:12");
        assert_eq!(table(Some(40))[0], "100 ms  解析する            parse.js:12");
        assert_eq!(table(Some(22)), ["100 ms  解析する", "  5 ms  a_ra…long_name"]);
    }
}
