//! The priced diff for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use flameline_analysis::Comparison;
use unicode_width::UnicodeWidthStr;

use super::{BlamedHunk, Mark, Report};
use crate::format::{self, printable};
use crate::report::text::{self as tables, LESS, MORE, Page, QUIET, STRONG};

/// With no terminal, a longer line is cut.
const WIDEST: usize = 120;

/// The hunks whose cost is beyond noise. `in_root` turns a path from the root into one that a terminal can open.
pub fn text(
    out: &mut dyn Write,
    comparison: &Comparison,
    report: &Report,
    page: Page<'_>,
    in_root: &dyn Fn(&str) -> String,
) -> io::Result<()> {
    page.paragraph(out, &report.headline(comparison), STRONG)?;
    let standing: Vec<_> = report.standing().collect();
    for hunk in page.first(&standing) {
        writeln!(out)?;
        write_hunk(out, comparison, hunk, &in_root(hunk.path()), page.width.unwrap_or(WIDEST).min(WIDEST))?;
    }
    page.rest(out, standing.len())?;
    if let Some(rest) = report.rest(comparison) {
        writeln!(out)?;
        page.paragraph(out, &rest, Style::new())?;
    }
    writeln!(out)?;
    tables::footer(out, comparison, page)
}

fn write_hunk(
    out: &mut dyn Write,
    comparison: &Comparison,
    hunk: &BlamedHunk,
    path: &str,
    width: usize,
) -> io::Result<()> {
    let loud = if hunk.difference.rose() { MORE } else { LESS }.bold();
    let function = hunk
        .function
        .as_ref()
        .map(|name| format!(", in {}", format::shorten_name(name, 60)))
        .unwrap_or_default();
    let together =
        if hunk.parts.len() > 1 { format!(", {} edits together", hunk.parts.len()) } else { String::new() };
    let title = printable(&format!("{path}:{}{function}{together}", hunk.main_line())).into_owned();
    let price = hunk.price(comparison).join("  ");

    let figures: Vec<String> = hunk
        .excerpt
        .iter()
        .map(|it| it.weights.map(|it| format::change(it, comparison.dimension())).unwrap_or_default())
        .collect();
    let digits = hunk.excerpt.iter().map(|it| it.line.to_string().len()).max().unwrap_or(0);
    let (margin, widest_figures) = (digits + 6, figures.iter().map(|it| it.width()).max().unwrap_or(0));
    let room = width.saturating_sub(margin + 3 + widest_figures).max(20);
    let texts: Vec<String> =
        hunk.unindented().map(|(_, text)| format::shorten(&printable(&text), room).into_owned()).collect();
    let right = (margin + texts.iter().map(|it| it.width()).max().unwrap_or(0) + 3 + widest_figures)
        .max(title.width() + 3 + price.width());

    writeln!(
        out,
        "{STRONG}{title}{STRONG:#}{:1$}{loud}{price}{loud:#}",
        "",
        right - title.width() - price.width()
    )?;
    for ((line, text), figures) in hunk.excerpt.iter().zip(&texts).zip(&figures) {
        let style = if line.mark == Mark::Added { AnsiColor::Green.on_default() } else { QUIET };
        write!(out, "  {style}{} {:>digits$}{style:#}  {text}", line.mark.sign(), line.line)?;
        let style = if line.is_marked { loud } else { QUIET };
        match figures.is_empty() {
            true => writeln!(out)?,
            false => writeln!(
                out,
                "{:1$}{style}{figures}{style:#}",
                "",
                right - margin - text.width() - figures.width()
            )?,
        }
    }
    Ok(())
}
