//! A hover, for a client that shows no Markdown.

use pulldown_cmark::{Event, Options, Parser, TagEnd};

pub fn of_markdown(markdown: &str) -> String {
    let (mut text, mut pending) = (String::new(), String::new());
    let (mut rows, mut cells) = (Vec::new(), Vec::new());
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(part) | Event::Code(part) | Event::InlineHtml(part) => pending += &part,
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Item) => pending.push('\n'),
            Event::End(TagEnd::TableCell) => cells.push(std::mem::take(&mut pending)),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => rows.push(std::mem::take(&mut cells)),
            Event::End(TagEnd::Table) => text += &(aligned(&std::mem::take(&mut rows)) + "\n"),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::List(_) | TagEnd::CodeBlock) => {
                text += &format!("{}\n\n", std::mem::take(&mut pending).trim_end());
            }
            _ => {}
        }
    }
    text.trim_end().to_owned()
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells: Vec<_> =
            row.iter().enumerate().map(|(at, cell)| format!("{cell:0$}", width(at))).collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

#[test]
fn a_table_becomes_columns() {
    let markdown = "`a*b` **grew**\n\n| | old | new |\n|-|-:|-:|\n| self | 1 ms | 20 ms |\n\nfile\\_one";
    assert_eq!(of_markdown(markdown), "a*b grew\n\n      old   new\nself  1 ms  20 ms\n\nfile_one");
}
