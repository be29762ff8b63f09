//! The gate's report: for a terminal, a pull request or a script.

mod github;
mod markdown;
mod wording;

use std::io::{self, Write};

use anstyle::Style;
use flameline_analysis::{Culprit, Decision, Excess, Finding, Gate};
use flameline_load::Hashes;
use serde::Serialize;

pub use github::github;
pub use markdown::markdown;

use super::json::{self as reports, DeltaRow};
use super::number::Number;
use super::table::{self, Cell, Column, Kind};
use super::text::{self as tables, HOT, MORE, Page, QUIET, STRONG};
use super::{Ranking, blame, cases};
use crate::words;

/// The outcome comes first, so that a CI log's first line names the worst function.
pub fn text(out: &mut dyn Write, ranking: Ranking<'_>, gate: &Gate, page: Page<'_>) -> io::Result<()> {
    let answer = ranking.answer;
    let outcome = format!("{}: {}", wording::outcome(gate), wording::reason(answer, gate));
    let style = match gate.decision() {
        Decision::Passed => STRONG,
        Decision::Failed => MORE.bold(),
        Decision::Undecided { .. } => HOT.bold(),
    };
    page.paragraph(out, &outcome, style)?;
    writeln!(out)?;
    page.headline(out, answer, Style::new())?;
    writeln!(out)?;
    blame::text::hunks(out, answer, page)?;
    cases::text(out, answer, page)?;
    tables::reach(out, answer, page)?;
    let listed = wording::listed(answer, gate);
    if !listed.is_empty() {
        let [first, second, third] = wording::NUMBER_HEADINGS;
        let columns = [
            Column::new(first, Kind::Number, 0),
            Column::new(second, Kind::Number, 2),
            Column::new(third, Kind::Number, 3),
            Column::new("function", Kind::Name, 0),
            Column::new("finding", Kind::Word, 0),
            Column::new("location", Kind::Path, 1),
        ];
        let cells = |(culprit, finding, fails): &(Culprit, &str, bool)| {
            let (plain, highlighted) = if *fails { (Style::new(), MORE) } else { (QUIET, QUIET) };
            let numbers = wording::numbers(answer, culprit).map(|number| Cell::new(number, plain));
            let [name, location] = wording::name_and_location(answer, culprit, page);
            numbers
                .into_iter()
                .chain([Cell::new(name, plain), Cell::new(finding, highlighted), Cell::new(location, QUIET)])
                .collect()
        };
        table::write(out, &columns, &page.first(&listed).iter().map(cells).collect::<Vec<_>>(), page.width)?;
        page.rest(out, listed.len())?;
        writeln!(out)?;
    }
    tables::sides(out, answer, page)?;
    page.paragraph(out, &wording::notes(answer), QUIET)
}

/// The gate's own keys, and then all of `delta --json`.
pub fn json(out: &mut dyn Write, ranking: Ranking<'_>, gate: &Gate, hashes: [&Hashes; 2]) -> io::Result<()> {
    let over_limit = |fails: bool| {
        let functions = gate.functions.iter().filter(|excess| excess.finding.fails() == fails);
        let entry = |&Excess { culprit, finding, .. }: &Excess| OverLimit {
            row: reports::culprit_row(ranking.answer, &culprit, ranking.basis),
            increase: Number(culprit.difference.cost.percent),
            finding,
        };
        functions.map(entry).collect()
    };
    let benchmark = |&(at, Excess { finding, .. }): &(usize, Excess)| BenchmarkOverLimit {
        row: cases::row(&ranking.answer.cases()[at]),
        finding,
    };
    let report = Report {
        passed: gate.decision() == Decision::Passed,
        runs_needed: if let Decision::Undecided { runs_needed } = gate.decision() {
            Some(runs_needed)
        } else {
            None
        },
        max_increase: gate.limits.max_increase.map(Number),
        max_total_increase: gate.limits.max_total_increase.map(Number),
        max_memory_increase: gate.limits.max_memory_increase.map(Number),
        regressions: over_limit(true),
        excused: over_limit(false),
        benchmarks: gate.benchmarks.iter().map(benchmark).collect(),
        total_finding: gate.whole.map(|excess| excess.finding),
        memory_finding: gate.memory.map(|excess| excess.finding),
        caveat: words::caveat(ranking.answer),
        delta: reports::delta_report(ranking, hashes),
    };
    reports::write(out, &report)
}

#[derive(Serialize)]
struct Report<'a, Delta> {
    passed: bool,
    runs_needed: Option<usize>,
    max_increase: Option<Number>,
    max_total_increase: Option<Number>,
    max_memory_increase: Option<Number>,
    regressions: Vec<OverLimit<'a>>,
    excused: Vec<OverLimit<'a>>,
    benchmarks: Vec<BenchmarkOverLimit<'a>>,
    total_finding: Option<Finding>,
    memory_finding: Option<Finding>,
    caveat: Option<&'a str>,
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

#[derive(Serialize)]
struct BenchmarkOverLimit<'a> {
    #[serde(flatten)]
    row: cases::CaseRow<'a>,
    finding: Finding,
}
