//! Tables for people. They carry ANSI styles, which the caller strips unless it writes to a terminal.

use std::io::{self, Write};

use anstyle::Style;
use flameline_analysis::{
    Basis, Change, Difference, Matching, Measured, Metric, Observed, Relation, RowId, Side, Weights, Which,
};
use flameline_blame::Answer;
use flameline_model::Dimension;
use flameline_symbols::{NameKey, Style as NameStyle};

pub use super::page::{HOT, LESS, MORE, Page, QUIET, STRONG};
use super::table::Kind::{Name, Number, Path, Word};
use super::table::{self, Cell, Column};
use super::{Neighbours, Ranking, cases};
use crate::format::{self};
use crate::{measured, words};

/// How many rows a table has unless the user says otherwise.
pub const USUAL_TOP: usize = 20;

const FUNCTION: Column<'_> = Column::new("function", Name, 0);
const LOCATION: Column<'_> = Column::new("location", Path, 1);

pub fn delta(out: &mut dyn Write, ranking: Ranking<'_>, page: Page<'_>) -> io::Result<()> {
    let Ranking { answer, basis, metric } = ranking;
    // A measured answer needs no table, unless a function changed or the user asks for rows.
    let is_timed = timed_totals(answer).is_some();
    let has_culprits = answer.changes().is_some_and(|changes| !changes.culprits.is_empty());
    if is_timed && !has_culprits && (page.top == USUAL_TOP || answer.rows().is_empty()) {
        page.headline(out, answer, STRONG)?;
        writeln!(out)?;
        cases::text(out, answer, page)?;
        reach(out, answer, page)?;
        return footer(out, answer, page);
    }
    sides(out, answer, page)?;
    writeln!(out)?;
    page.headline(out, answer, STRONG)?;
    writeln!(out)?;
    cases::text(out, answer, page)?;
    reach(out, answer, page)?;
    let absolute = format!("Δ {basis}");
    let [first, second] =
        if metric == Metric::Share { ["Δ share", &absolute] } else { [&absolute, "Δ share"] };
    let columns = [
        Column::new("", Word, 0),
        Column::new("cost", Number, 0),
        Column::new(first, Number, 0),
        Column::new(second, Number, 2),
        Column::new("baseline", Number, 4),
        Column::new("current", Number, 3),
        Column::new("share", Number, 5),
        FUNCTION,
        LOCATION,
    ];
    let rows = answer.culprits_first(basis, metric);
    let notable: Vec<RowId> =
        rows.iter().copied().filter(|&row| is_notable(ranking, row, is_timed)).take(page.top).collect();
    let shown =
        if page.top == USUAL_TOP && (is_timed || !notable.is_empty()) { &notable } else { page.first(&rows) };
    let mut cells: Vec<_> = shown.iter().map(|&row| delta_row(ranking, row, page)).collect();
    let mut culprits = answer.culprits().enumerate();
    if let Some((at, waiting)) = culprits.find(|(_, culprit)| culprit.function.is_none()) {
        cells.insert(at.min(cells.len()), waiting_row(ranking, &waiting.difference));
    }
    table::write(out, &columns, &cells, page.width)?;
    Page { top: shown.len(), ..page }.rest(out, rows.len())?;
    let has = |is_meant: fn(Change) -> bool| shown.iter().any(|&row| is_meant(answer.change(row)));
    let notes = [
        has(|change| change.own().is_some()).then_some(
            "A cost is for the same work, in per cent of the baseline, and includes the libraries called.",
        ),
        has(|change| change == Change::Noise)
            .then_some("~ marks a function whose own change is not confirmed."),
        Some(pairing(answer)),
        words::caveat(answer),
    ];
    writeln!(out)?;
    page.paragraph(out, &notes.into_iter().flatten().collect::<Vec<_>>().join(" "), QUIET)
}

/// A function with no confirmed change of its own needs 1% of a side to be listed unasked, and beside a measured cost it is
/// only noise.
fn is_notable(Ranking { answer, basis, .. }: Ranking<'_>, row: RowId, is_timed: bool) -> bool {
    let share = |side| answer.row(row).weights(basis).share(side, answer.totals).unwrap_or(0.0);
    answer.change(row).own().is_some()
        || (!is_timed && Which::BOTH.into_iter().any(|side| share(side) >= 1.0))
}

pub(super) fn pairing(answer: &Answer) -> &'static str {
    match answer.matching() {
        Matching::Exact => "Functions are paired by `exact`.",
        Matching::NameFile => "Functions are paired by `name-file`.",
        Matching::Follow => "Functions are paired by `follow`, wherever their code moved.",
    }
}

/// Functions with none of the ranking's weight only pass it through, and are left out.
pub fn hotspots(out: &mut dyn Write, ranking: Ranking<'_>, page: Page<'_>) -> io::Result<()> {
    let Ranking { answer, basis, .. } = ranking;
    sides(out, answer, page)?;
    let ranked_weight = |row| answer.row(row).weights(basis).current;
    let mut rows = ranking.rows();
    rows.retain(|&row| ranked_weight(row) > 0.0);
    let other = if basis == Basis::Inclusive { Basis::SelfWeight } else { Basis::Inclusive };
    let columns = [
        Column::new(basis.as_str(), Number, 0),
        Column::new("share", Number, 0),
        Column::new("", Word, 4),
        Column::new(other.as_str(), Number, 2),
        Column::new("share", Number, 3),
        FUNCTION,
        LOCATION,
    ];
    let cells = |&row: &RowId| {
        let [weight, share] = weight_and_share(answer, answer.row(row).weights(basis));
        let [other_weight, other_share] = weight_and_share(answer, answer.row(row).weights(other));
        let [name, location] = page.function(answer, row, Style::new());
        let bar = page.bar(ranked_weight(row) / ranked_weight(rows[0]));
        vec![weight, share, bar, other_weight, other_share, name, location]
    };
    writeln!(out)?;
    table::write(out, &columns, &page.first(&rows).iter().map(cells).collect::<Vec<_>>(), page.width)?;
    page.rest(out, rows.len())
}

pub fn neighbours(out: &mut dyn Write, found: &Neighbours<'_>, page: Page<'_>) -> io::Result<()> {
    const MOST_MATCHED: usize = 5;
    let answer = found.answer;
    let heading = if found.relation == Relation::Callers { "caller" } else { "callee" };
    let cells = |row: RowId, weights: Weights| {
        let [weight, share] = weight_and_share(answer, weights);
        let [name, location] = page.function(answer, row, Style::new());
        let dimension = answer.dimension();
        let [baseline, delta] = [
            format::precise_weight(weights.baseline, dimension),
            format::precise_delta(weights.delta(), dimension),
        ]
        .map(|text| Cell::plain(if answer.baseline().is_some() { &text } else { "" }));
        let of_matched = Cell::plain(format::share_of(weights.current, found.matched_weight.current));
        vec![weight, baseline, delta, share, of_matched, name, location]
    };
    let columns = |weight, name| {
        let [weight, baseline, delta, share, of_matched] =
            [(weight, 0), ("baseline", 3), ("Δ", 0), ("share", 0), ("of matched", 2)]
                .map(|(heading, expendable)| Column::new(heading, Number, expendable));
        [weight, baseline, delta, share, of_matched, Column::new(name, Name, 0), LOCATION]
    };
    sides(out, answer, page)?;
    writeln!(out)?;
    let few = Page { top: if page.top == 0 { 0 } else { MOST_MATCHED }, ..page };
    let matched: Vec<_> =
        few.first(&found.matched).iter().map(|&row| cells(row, answer.row(row).inclusive)).collect();
    table::write(out, &columns("inclusive", "matched"), &matched, page.width)?;
    few.rest(out, found.matched.len())?;
    writeln!(out)?;
    if found.neighbours.is_empty() {
        return writeln!(out, "No {heading}s were observed.");
    }
    let rows: Vec<_> = page.first(&found.neighbours).iter().map(|one| cells(one.row, one.weight)).collect();
    table::write(out, &columns("   weight", heading), &rows, page.width)?;
    page.rest(out, found.neighbours.len())
}

/// Names each side, with its total and whatever else its numbers should be read with.
pub fn sides(out: &mut dyn Write, answer: &Answer, page: Page<'_>) -> io::Result<()> {
    let current = summary(answer, Which::Current, answer.current());
    match answer.baseline() {
        Some(baseline) => {
            page.entry(out, "baseline  ", &summary(answer, Which::Baseline, baseline))?;
            page.entry(out, "current   ", &current)?;
        }
        None => page.entry(out, "", &current)?,
    }
    words::filter(answer).iter().try_for_each(|filter| page.entry(out, "", filter))
}

/// The sides, the runs behind a measured answer, and what the runs cannot show.
pub(super) fn footer(out: &mut dyn Write, answer: &Answer, page: Page<'_>) -> io::Result<()> {
    sides(out, answer, page)?;
    let pairs = answer.measured().map(|timed| format!("From {}.", measured::evidence(timed)));
    let notes: Vec<&str> = [pairs.as_deref(), words::caveat(answer)].into_iter().flatten().collect();
    if notes.is_empty() { Ok(()) } else { page.paragraph(out, &notes.join(" "), QUIET) }
}

/// Which edits the command ran, and an empty line.
pub(super) fn reach(out: &mut dyn Write, answer: &Answer, page: Page<'_>) -> io::Result<()> {
    let Some(text) = crate::reasons::reach(answer) else { return Ok(()) };
    let has_unreached = answer.reach().is_some_and(|reach| !reach.unreached.is_empty());
    page.paragraph(out, &text, if has_unreached { Style::new() } else { QUIET })?;
    writeln!(out)
}

/// What the timed runs show, if the sides' totals are that or there are no profiles.
pub fn timed_totals(answer: &Answer) -> Option<&Measured> {
    answer.measured().filter(|_| answer.changes().is_none_or(|changes| changes.is_measured))
}

fn summary(answer: &Answer, which: Which, side: &Side) -> String {
    if let Some(timed) = timed_totals(answer) {
        return format!("{} · {}", side.label, measured::side(timed, which));
    }
    let weight = |weight| format::precise_weight(weight, answer.dimension());
    let total = format!("{} {}", weight(side.total()), side.runs()[0].value_type);
    let mut parts = vec![side.label.clone()];
    parts.extend(side.thread());
    parts.push(match side.runs().len() {
        1 => total,
        runs => format!("{total}, the mean of {}", format::count(runs, "run")),
    });
    parts
        .extend((side.unattributed() > 0.0).then(|| format!("{} unattributed", weight(side.unattributed()))));
    parts.extend(
        side.duration_ms().map(|time| format!("ran for {}", format::weight(time, Dimension::Milliseconds))),
    );
    if which == Which::Baseline && answer.baseline_scale != 1.0 {
        parts.push(format!("scaled to {}", weight(answer.totals.baseline)));
    }
    parts.join(" · ")
}

fn delta_row(Ranking { answer, basis, metric }: Ranking<'_>, id: RowId, page: Page<'_>) -> Vec<Cell> {
    let (row, dimension) = (answer.row(id), answer.dimension());
    let weights = row.weights(basis);
    let (change, is_quiet) = (answer.change(id), answer.change(id).own().is_none());
    let has_delta = weights.change(metric, answer.totals).is_some_and(|delta| delta != 0.0);
    let [mark, cost] = match change {
        Change::Own(difference) => mark_and_cost(&difference),
        Change::Noise | Change::Via(_) if has_delta => [Cell::new("~", QUIET), Cell::plain("")],
        _ => [Cell::plain(""), Cell::plain("")],
    };
    let points = weights.share_delta(answer.totals).map_or(format::UNAVAILABLE.to_owned(), format::points);
    let absolute = format::precise_delta(weights.delta(), dimension);
    let [first, second] = if metric == Metric::Share { [points, absolute] } else { [absolute, points] };
    let note = match row.observed {
        _ if row.moved => " (moved)",
        Observed::Newly => " (newly observed)",
        Observed::NoLonger => " (no longer observed)",
        Observed::Both if is_renamed(answer, id) => " (renamed)",
        Observed::Both => "",
    };
    // The columns are as recorded, and a cost is for the same work and includes the libraries called.
    let contrary = change.own().filter(|own| own.weights.delta() * weights.delta() < 0.0);
    let note = contrary
        .map_or(note.to_owned(), |own| format!(" (own work {})", format::change(own.weights, dimension)));
    let style = if is_quiet { QUIET } else { Style::new() };
    let [name, location] = page.function(answer, id, if is_quiet { style } else { STRONG });
    vec![
        mark,
        cost,
        Cell::new(first, style),
        Cell::new(second, style),
        Cell::new(format::precise_weight(weights.baseline, dimension), style),
        Cell::new(format::precise_weight(weights.current, dimension), style),
        Cell::new(format::share_of(weights.current, answer.totals.current), style),
        name.with_note(&note),
        location,
    ]
}

fn is_renamed(answer: &Answer, row: RowId) -> bool {
    let current = NameKey::of(answer.identity(row));
    current.style == NameStyle::Named
        && answer.paired_with(row).is_some_and(|old| NameKey::of(old) != current)
}

fn waiting_row(Ranking { answer, metric, .. }: Ranking<'_>, difference: &Difference) -> Vec<Cell> {
    let (weights, dimension) = (difference.weights, answer.dimension());
    let mut deltas = [String::new(), format::precise_delta(weights.delta(), dimension)];
    deltas.rotate_left(usize::from(metric == Metric::Absolute));
    let sides = [weights.baseline, weights.current].map(|weight| format::precise_weight(weight, dimension));
    let numbers = deltas.into_iter().chain(sides).chain([String::new()]).map(Cell::plain);
    mark_and_cost(difference)
        .into_iter()
        .chain(numbers)
        .chain([Cell::new(words::WAITING, STRONG), Cell::plain("")])
        .collect()
}

fn mark_and_cost(difference: &Difference) -> [Cell; 2] {
    let tone = if difference.rose() { MORE } else { LESS };
    [Cell::new(words::arrow(difference.rose()), tone), Cell::new(words::cost(difference.cost), tone.bold())]
}

fn weight_and_share(answer: &Answer, weights: Weights) -> [Cell; 2] {
    let weight = format::precise_weight(weights.current, answer.dimension());
    [weight, format::share_of(weights.current, answer.totals.current)].map(Cell::plain)
}
