//! The table of the tests and benchmarks that changed, for a terminal and a pull request, and all of them as JSON.

use std::io::{self, Write};

use anstyle::Style;
use flameline_analysis::{CaseChange, Comparison, Cost, Difference};
use flameline_model::{CaseKind, CaseStatus, Dimension};
use serde::Serialize;

use super::markdown::{escaped, sentence};
use super::number::Number;
use super::page::{LESS, MORE, Page, QUIET};
use super::table::{self, Cell, Column, Kind};
use crate::{cases, format, words};

const HEADINGS: [&str; 4] = ["baseline", "current", "change", "95% interval"];

#[derive(Serialize)]
pub struct CaseRow<'a> {
    name: &'a str,
    kind: CaseKind,
    status: CaseStatus,
    baseline: Option<Number>,
    current: Option<Number>,
    cost: Option<Cost>,
}

pub fn rows(comparison: &Comparison) -> Vec<CaseRow<'_>> {
    comparison.cases().iter().map(row).collect()
}

pub(super) fn row(CaseChange { case, difference, .. }: &CaseChange) -> CaseRow<'_> {
    CaseRow {
        name: &case.name,
        kind: case.kind,
        status: case.status,
        baseline: difference.map(|it| Number(it.weights.baseline)),
        current: difference.map(|it| Number(it.weights.current)),
        cost: difference.map(|it| it.cost),
    }
}

/// It ends with an empty line, unless there are no cases.
pub(super) fn text(out: &mut dyn Write, comparison: &Comparison, page: Page<'_>) -> io::Result<()> {
    let (changed, noun) = changed(comparison);
    let numbers = HEADINGS
        .into_iter()
        .zip([2, 2, 0, 1])
        .map(|(heading, rank)| Column::new(heading, Kind::Number, rank));
    let cells = |(case, change): &(&CaseChange, Difference)| {
        let styles = [Style::new(), Style::new(), if change.rose() { MORE } else { LESS }, QUIET];
        let figures = figures(change).into_iter().zip(styles).map(|(text, style)| Cell::new(text, style));
        [Cell::plain(cases::name(case))].into_iter().chain(figures).collect()
    };
    let columns = Vec::from_iter([Column::new(noun, Kind::Name, 0)].into_iter().chain(numbers));
    table::write(out, &columns, &Vec::from_iter(page.first(&changed).iter().map(cells)), page.width)?;
    page.rest(out, changed.len())?;
    cases::rest(comparison).iter().try_for_each(|rest| page.paragraph(out, rest, QUIET))?;
    if comparison.cases().is_empty() { Ok(()) } else { writeln!(out) }
}

pub(super) fn markdown(out: &mut dyn Write, comparison: &Comparison, page: Page<'_>) -> io::Result<()> {
    let (changed, noun) = changed(comparison);
    if !changed.is_empty() {
        writeln!(out, "| {noun} | {} |\n|---|--:|--:|--:|--:|", HEADINGS.join(" | "))?;
        for (case, change) in page.first(&changed) {
            writeln!(out, "| {} | {} |", escaped(&cases::name(case)), figures(change).join(" | "))?;
        }
        writeln!(out)?;
    }
    if let more @ 1.. = changed.len() - page.first(&changed).len() {
        writeln!(out, "… and {}.\n", format::count(more, &format!("more {noun}")))?;
    }
    cases::rest(comparison).iter().try_for_each(|rest| writeln!(out, "{}\n", sentence(rest)))
}

/// The cases that changed, and what they are called.
fn changed(comparison: &Comparison) -> (Vec<(&CaseChange, Difference)>, &'static str) {
    let changed = Vec::from_iter(comparison.cases().iter().filter_map(|case| Some((case, case.change()?))));
    let noun = cases::noun(&Vec::from_iter(changed.iter().map(|(case, _)| *case)));
    (changed, noun)
}

fn figures(change: &Difference) -> [String; 4] {
    let [baseline, current] = [change.weights.baseline, change.weights.current]
        .map(|it| format::weight(it, Dimension::Milliseconds));
    [baseline, current, words::cost(change.cost), words::interval(change.cost)]
}
