//! The table of the tests and benchmarks that changed, for a terminal and a pull request, and all of them as JSON.

use std::io::{self, Write};

use anstyle::Style;
use flameline_analysis::{CaseChange, Comparison, ConfidenceInterval, Cost, Difference};
use flameline_blame::Answer;
use flameline_model::{CaseKind, CaseStatus, Dimension};
use serde::Serialize;

use super::markdown::{escaped, sentence};
use super::number::Number;
use super::page::{LESS, MORE, Page, QUIET};
use super::table::{self, Cell, Column, Kind};
use crate::{cases, format, words};

/// With no terminal, a longer name is cut.
const WIDEST: usize = 160;
/// From this many per cent on, a change is given as a factor.
const LARGE: f64 = 1000.0;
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

/// The first of the cases that changed, and then the time in no case.
struct Table {
    rows: Vec<Row>,
    /// What the cases are called.
    noun: &'static str,
    changed: usize,
    /// Those of them that have no row.
    more: usize,
    has_hunks: bool,
}

struct Row {
    name: String,
    change: Difference,
    /// The place of the hunk that changed it.
    from: Option<String>,
}

/// It ends with an empty line, unless there are no cases.
pub(super) fn text(out: &mut dyn Write, answer: &Answer, page: Page<'_>) -> io::Result<()> {
    let Table { rows, noun, changed, has_hunks, .. } = Table::new(answer, page);
    let numbers = HEADINGS
        .into_iter()
        .zip([2, 2, 0, 1])
        .map(|(heading, rank)| Column::new(heading, Kind::Number, rank));
    let cells = |Row { name, change, from }: &Row| {
        let tone = if !change.stands_out {
            QUIET
        } else if change.rose() {
            MORE
        } else {
            LESS
        };
        let plain = if change.stands_out { Style::new() } else { QUIET };
        let figures = figures(change).into_iter().zip([plain, plain, tone, QUIET]);
        let from = has_hunks.then(|| Cell::plain(from.clone().unwrap_or_default()));
        let figures = figures.map(|(text, style)| Cell::new(text, style));
        [Cell::new(name.clone(), plain)].into_iter().chain(figures).chain(from).collect()
    };
    let from = has_hunks.then(|| Column::new("from", Kind::Name, 1));
    let columns = Vec::from_iter([Column::new(noun, Kind::Name, 0)].into_iter().chain(numbers).chain(from));
    table::write(out, &columns, &Vec::from_iter(rows.iter().map(cells)), page.width.or(Some(WIDEST)))?;
    page.rest(out, changed)?;
    cases::rest(answer).iter().try_for_each(|rest| page.paragraph(out, rest, QUIET))?;
    if answer.cases().is_empty() { Ok(()) } else { writeln!(out) }
}

pub(super) fn markdown(out: &mut dyn Write, answer: &Answer, page: Page<'_>) -> io::Result<()> {
    let Table { rows, noun, more, has_hunks, .. } = Table::new(answer, page);
    if !rows.is_empty() {
        let [heading, rule] = if has_hunks { [" from |", "---|"] } else { [""; 2] };
        writeln!(out, "| {noun} | {} |{heading}\n|---|--:|--:|--:|--:|{rule}", HEADINGS.join(" | "))?;
        for Row { name, change, from } in &rows {
            let from = has_hunks.then(|| format!(" {} |", escaped(from.as_deref().unwrap_or_default())));
            writeln!(
                out,
                "| {} | {} |{}",
                escaped(name),
                figures(change).join(" | "),
                from.unwrap_or_default()
            )?;
        }
        writeln!(out)?;
    }
    if more > 0 {
        writeln!(out, "… and {}.\n", format::count(more, &format!("more {noun}")))?;
    }
    cases::rest(answer).iter().try_for_each(|rest| writeln!(out, "{}\n", sentence(rest)))
}

impl Table {
    fn new(answer: &Answer, page: Page<'_>) -> Self {
        let changed = Vec::from_iter(answer.cases().iter().take_while(|case| case.change().is_some()));
        let shared = cases::shared_start(answer.cases());
        let row = |(at, it): (usize, &&CaseChange)| {
            Some(Row {
                name: cases::shown(&it.case.name[shared..]),
                change: it.change()?,
                from: cases::place_of_hunk(answer, at),
            })
        };
        let mut rows = Vec::from_iter(page.first(&changed).iter().enumerate().filter_map(row));
        let more = changed.len() - rows.len();
        let outside = cases::outside(answer).filter(|it| it.stands_out || !rows.is_empty());
        rows.extend(outside.map(|change| Row { name: cases::OUTSIDE.into(), change, from: None }));
        let has_hunks = rows.iter().any(|row| row.from.is_some());
        Self { rows, noun: cases::noun(&changed), changed: changed.len(), more, has_hunks }
    }
}

fn figures(change: &Difference) -> [String; 4] {
    let [baseline, current] = [change.weights.baseline, change.weights.current]
        .map(|it| format::weight(it, Dimension::Milliseconds));
    if let Some(ConfidenceInterval { low, high }) =
        change.cost.interval.filter(|_| change.cost.percent >= LARGE)
    {
        let [low, factor, high] = [low, change.cost.percent, high].map(|percent| 1.0 + percent / 100.0);
        return [baseline, current, format!("{factor:.0}×"), format!("{low:.0} to {high:.0}×")];
    }
    let cost = if change.stands_out { words::cost(change.cost) } else { "~".into() };
    [baseline, current, cost, words::interval(change.cost)]
}
