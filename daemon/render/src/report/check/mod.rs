//! The gate's report: for a terminal, a pull request or a script.

mod markdown;
mod wording;

use std::io::{self, Write};

use anstyle::Style;
use flameline_analysis::{Excess, Finding, Gate, RowId};
use serde::Serialize;

pub use markdown::markdown;

use super::json::{self as reports, DeltaRow};
use super::number::Number;
use super::table::{self, Cell, Column, Kind};
use super::text::{self as tables, MORE, Page, QUIET, STRONG};
use super::{Hashes, Ranking};

/// The outcome comes first, so that a CI log's first line names the worst function.
pub fn text(out: &mut dyn Write, ranking: Ranking<'_>, gate: &Gate, page: Page<'_>) -> io::Result<()> {
    let comparison = ranking.comparison;
    let outcome = format!("{}: {}", wording::outcome(gate), wording::reason(comparison, gate));
    page.paragraph(out, &outcome, if gate.passes() { STRONG } else { MORE.bold() })?;
    writeln!(out)?;
    if !gate.functions.is_empty() {
        let [first, second, third, fourth] = wording::NUMBER_HEADINGS;
        let columns = [
            Column::new(first, Kind::Number, 0),
            Column::new(second, Kind::Number, 0),
            Column::new(third, Kind::Number, 3),
            Column::new(fourth, Kind::Number, 2),
            Column::new("function", Kind::Name, 0),
            Column::new("finding", Kind::Word, 0),
            Column::new("location", Kind::Path, 1),
        ];
        let cells = |&(row, Excess { finding, .. }): &(RowId, Excess)| {
            let (plain, loud) = if finding.fails() { (Style::new(), MORE) } else { (QUIET, QUIET) };
            let numbers = wording::numbers(ranking, row).map(|number| Cell::new(number, plain));
            let [name, location] = page.function(comparison, row, plain);
            numbers.into_iter().chain([name, Cell::new(wording::finding(finding), loud), location]).collect()
        };
        let rows: Vec<_> = page.first(&gate.functions).iter().map(cells).collect();
        table::write(out, &columns, &rows, page.width)?;
        page.rest(out, gate.functions.len())?;
        writeln!(out)?;
    }
    page.paragraph(out, &comparison.headline(), Style::new())?;
    writeln!(out)?;
    tables::sides(out, comparison, page)?;
    page.paragraph(out, &wording::notes(comparison, gate), QUIET)
}

/// The gate's own keys, and then all of `delta --json`.
pub fn json(out: &mut dyn Write, ranking: Ranking<'_>, gate: &Gate, hashes: [&Hashes; 2]) -> io::Result<()> {
    let over_limit = |fails: bool| {
        let functions = gate.functions.iter().filter(|(_, excess)| excess.finding.fails() == fails);
        let entry = |&(row, Excess { increase, finding }): &(RowId, Excess)| OverLimit {
            row: reports::delta_row(ranking.comparison, row, ranking.basis),
            increase: Number(increase),
            finding,
        };
        functions.map(entry).collect()
    };
    let report = Report {
        passed: gate.passes(),
        max_increase: gate.limits.max_increase.map(Number),
        max_total_increase: gate.limits.max_total_increase.map(Number),
        regressions: over_limit(true),
        excused: over_limit(false),
        total_finding: gate.total.map(|excess| excess.finding),
        caveat: ranking.comparison.evidence().caveat(),
        delta: reports::delta_report(ranking, hashes),
    };
    reports::write(out, &report)
}

#[derive(Serialize)]
struct Report<'a, Delta> {
    passed: bool,
    max_increase: Option<Number>,
    max_total_increase: Option<Number>,
    regressions: Vec<OverLimit<'a>>,
    excused: Vec<OverLimit<'a>>,
    total_finding: Option<Finding>,
    caveat: Option<&'static str>,
    #[serde(flatten)]
    delta: Delta,
}

#[derive(Serialize)]
struct OverLimit<'a> {
    #[serde(flatten)]
    row: DeltaRow<'a>,
    increase: Number,
    finding: Finding,
}
