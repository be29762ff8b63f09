//! The priced diff for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use flameline_analysis::{Hunk, Mark};
use flameline_blame::Answer;
use unicode_width::UnicodeWidthStr;

use super::{change, figures, price, rest, shown, sign, unindented};
use crate::format::{self, printable};
use crate::report::cases;
use crate::report::text::{self as tables, LESS, MORE, Page, QUIET, STRONG};
use crate::{proof, reasons};

/// With no terminal, a longer line is cut.
const WIDEST: usize = 120;

/// The headline, and the hunks whose cost is beyond noise.
pub fn text(out: &mut dyn Write, answer: &Answer, page: Page<'_>) -> io::Result<()> {
    page.headline(out, answer, STRONG)?;
    writeln!(out)?;
    hunks(out, answer, page)?;
    cases::text(out, answer, page)?;
    tables::reach(out, answer, page)?;
    tables::footer(out, answer, page)
}

/// Those hunks and what they leave unexplained, each followed by an empty line.
pub(in crate::report) fn hunks(out: &mut dyn Write, answer: &Answer, page: Page<'_>) -> io::Result<()> {
    let standing = shown(answer);
    for (at, hunk) in page.first(&standing).iter().enumerate() {
        let path = page.root.join(hunk.path());
        write_hunk(out, answer, hunk, &path.to_string_lossy(), page.width.unwrap_or(WIDEST).min(WIDEST))?;
        // The headline has told of a lone edit's proof.
        if let Some(it) = hunk.proven().filter(|it| it.group.is_some() || !it.difference.rose()) {
            page.paragraph(out, &proof::sentence(answer, it), QUIET)?;
        }
        if at + 1 == page.top {
            page.rest(out, standing.len())?;
        }
        writeln!(out)?;
    }
    if let Some(rest) = rest(answer) {
        page.paragraph(out, &rest, Style::new())?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_hunk(out: &mut dyn Write, answer: &Answer, hunk: &Hunk, path: &str, width: usize) -> io::Result<()> {
    let highlighted = if change(hunk).rose() { MORE } else { LESS }.bold();
    let function = hunk
        .function
        .as_ref()
        .map(|name| format!(", in {}", format::shorten_name(name, 60)))
        .unwrap_or_default();
    let together =
        if hunk.parts.len() > 1 { format!(", {} edits together", hunk.parts.len()) } else { String::new() };
    let title = printable(&format!("{path}:{}{function}{together}", hunk.main_line())).into_owned();
    let (mut price, mut reason) =
        (price(answer, hunk).join("  "), reasons::of_hunk(answer, hunk).join(" · "));
    if price.is_empty() {
        price = std::mem::take(&mut reason);
    }

    let figures: Vec<String> =
        hunk.excerpt.iter().map(|it| figures(answer, it).unwrap_or_default()).collect();
    let digits = hunk.excerpt.iter().map(|it| it.line.to_string().len()).max().unwrap_or(0);
    let (margin, widest_figures) = (digits + 6, figures.iter().map(|it| it.width()).max().unwrap_or(0));
    let room = width.saturating_sub(margin + 3 + widest_figures).max(20);
    let texts: Vec<String> =
        unindented(hunk).map(|(_, text)| format::shorten(&printable(&text), room).into_owned()).collect();
    let right = (margin + texts.iter().map(|it| it.width()).max().unwrap_or(0) + 3 + widest_figures)
        .max(title.width() + 3 + price.width());

    writeln!(
        out,
        "{STRONG}{title}{STRONG:#}{:1$}{highlighted}{price}{highlighted:#}",
        "",
        right - title.width() - price.width()
    )?;
    for ((line, text), figures) in hunk.excerpt.iter().zip(&texts).zip(&figures) {
        let style = if line.mark == Mark::Added { AnsiColor::Green.on_default() } else { QUIET };
        write!(out, "  {style}{} {:>digits$}{style:#}  {text}", sign(line.mark), line.line)?;
        let style = if line.is_marked { highlighted } else { QUIET };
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
    if reason.is_empty() { Ok(()) } else { writeln!(out, "  {reason}") }
}
