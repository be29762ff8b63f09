//! Tables for people. They carry ANSI styles, which the caller strips unless it writes to a terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use flameline_analysis::{
    Basis, Comparison, Metric, Observed, Relation, RowId, Side, Verdict, Weights, Which,
};
use flameline_model::Dimension;
use flameline_symbols::names;

use super::table::Kind::{Name, Number, Path, Word};
use super::table::{self, Cell, Column};
use super::{Neighbours, Ranking};
use crate::format::{self, printable};

pub const MORE: Style = AnsiColor::Red.on_default();
pub const LESS: Style = AnsiColor::Blue.on_default();
pub const HOT: Style = AnsiColor::Yellow.on_default();
pub const QUIET: Style = Style::new().dimmed();
pub const STRONG: Style = Style::new().bold();

const FUNCTION: Column<'_> = Column::new("function", Name, 0);
const LOCATION: Column<'_> = Column::new("location", Path, 1);

/// Where a table is going.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    /// In columns. Without one, nothing is cut.
    pub width: Option<usize>,
    /// The most rows to show; 0 is all.
    pub top: usize,
    /// Turns a recorded file into the path that a terminal could open.
    pub local_path: &'a dyn Fn(&str) -> String,
}

pub fn delta(out: &mut dyn Write, ranking: Ranking<'_>, page: Page<'_>) -> io::Result<()> {
    let Ranking { comparison, basis, metric } = ranking;
    sides(out, comparison, page)?;
    writeln!(out)?;
    page.paragraph(out, &comparison.headline(), STRONG)?;
    writeln!(out)?;
    let absolute = format!("Δ {basis}");
    let [first, second] =
        if metric == Metric::Share { ["Δ share", &absolute] } else { [&absolute, "Δ share"] };
    let columns = [
        Column::new("", Word, 0),
        Column::new(first, Number, 0),
        Column::new(second, Number, 0),
        Column::new("baseline", Number, 4),
        Column::new("current", Number, 3),
        Column::new("share", Number, 5),
        FUNCTION,
        LOCATION,
    ];
    let rows = ranking.rows();
    let cells: Vec<_> = page.first(&rows).iter().map(|&row| delta_row(ranking, row, page)).collect();
    table::write(out, &columns, &cells, page.width)?;
    page.rest(out, rows.len())?;
    let evidence = comparison.evidence();
    let has_noise = page.first(&rows).iter().any(|&row| comparison.verdict(row, basis) == Verdict::Noise);
    let mut notes = vec![format!("Functions are paired by `{}`.", comparison.options.matching)];
    notes.extend(has_noise.then(|| "~ marks a change within noise.".to_owned()));
    notes.extend(evidence.caveat().map(str::to_owned));
    writeln!(out)?;
    page.paragraph(out, &notes.join(" "), QUIET)
}

/// Functions with none of the ranking's weight only pass it through, and are left out.
pub fn hotspots(out: &mut dyn Write, ranking: Ranking<'_>, page: Page<'_>) -> io::Result<()> {
    let Ranking { comparison, basis, .. } = ranking;
    sides(out, comparison, page)?;
    let ranked_weight = |row| comparison.row(row).weights(basis).current;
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
        let [weight, share] = weight_and_share(comparison, comparison.row(row).weights(basis));
        let [other_weight, other_share] = weight_and_share(comparison, comparison.row(row).weights(other));
        let [name, location] = page.function(comparison, row, Style::new());
        let bar = page.bar(ranked_weight(row) / ranked_weight(rows[0]));
        vec![weight, share, bar, other_weight, other_share, name, location]
    };
    writeln!(out)?;
    table::write(out, &columns, &page.first(&rows).iter().map(cells).collect::<Vec<_>>(), page.width)?;
    page.rest(out, rows.len())
}

pub fn neighbours(out: &mut dyn Write, found: &Neighbours<'_>, page: Page<'_>) -> io::Result<()> {
    const MOST_MATCHED: usize = 5;
    let comparison = found.comparison;
    let heading = if found.relation == Relation::Callers { "caller" } else { "callee" };
    let cells = |row: RowId, weights: Weights| {
        let [weight, share] = weight_and_share(comparison, weights);
        let [name, location] = page.function(comparison, row, Style::new());
        vec![
            weight,
            share,
            Cell::plain(format::share_of(weights.current, found.matched_weight)),
            name,
            location,
        ]
    };
    let columns = |weight, name| {
        let shares = [Column::new("share", Number, 0), Column::new("of matched", Number, 2)];
        [Column::new(weight, Number, 0), shares[0], shares[1], Column::new(name, Name, 0), LOCATION]
    };
    sides(out, comparison, page)?;
    writeln!(out)?;
    let few = Page { top: if page.top == 0 { 0 } else { MOST_MATCHED }, ..page };
    let matched: Vec<_> =
        few.first(&found.matched).iter().map(|&row| cells(row, comparison.row(row).inclusive)).collect();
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
pub fn sides(out: &mut dyn Write, comparison: &Comparison, page: Page<'_>) -> io::Result<()> {
    let Some(baseline) = comparison.baseline() else {
        return page.entry(out, "", &summary(comparison, Which::Current, comparison.current()));
    };
    page.entry(out, "baseline  ", &summary(comparison, Which::Baseline, baseline))?;
    page.entry(out, "current   ", &summary(comparison, Which::Current, comparison.current()))
}

fn summary(comparison: &Comparison, which: Which, side: &Side) -> String {
    let weight = |weight| format::precise_weight(weight, comparison.dimension());
    let total = format!("{} {}", weight(side.total()), side.runs()[0].value_type);
    let mut parts = vec![side.label.clone()];
    parts.push(match side.runs().len() {
        1 => total,
        runs => format!("{total}, the mean of {}", format::count(runs, "run")),
    });
    parts
        .extend((side.unattributed() > 0.0).then(|| format!("{} unattributed", weight(side.unattributed()))));
    parts.extend(
        side.duration_ms().map(|time| format!("ran for {}", format::weight(time, Dimension::Milliseconds))),
    );
    if which == Which::Baseline && comparison.baseline_scale != 1.0 {
        parts.push(format!("scaled to {}", weight(comparison.totals.baseline)));
    }
    parts.join(" · ")
}

fn delta_row(Ranking { comparison, basis, metric }: Ranking<'_>, id: RowId, page: Page<'_>) -> Vec<Cell> {
    let (row, dimension) = (comparison.row(id), comparison.dimension());
    let weights = row.weights(basis);
    let change = weights.change(metric, comparison.totals).unwrap_or(0.0);
    let is_quiet = change == 0.0 || row.moved || comparison.is_quiet(id, basis, metric);
    let (mark, tone) = match (is_quiet, change > 0.0) {
        (true, _) if comparison.verdict(id, basis) == Verdict::Noise && change != 0.0 => ("~", QUIET),
        (true, _) => ("", QUIET),
        (false, true) => ("▲", MORE),
        (false, false) => ("▼", LESS),
    };
    let points =
        weights.share_delta(comparison.totals).map_or(format::UNAVAILABLE.to_owned(), format::points);
    let absolute = format::precise_delta(weights.delta(), dimension);
    let [first, second] = if metric == Metric::Share { [points, absolute] } else { [absolute, points] };
    let note = match row.observed {
        _ if row.moved => " (moved)",
        Observed::Newly => " (newly observed)",
        Observed::NoLonger => " (no longer observed)",
        Observed::Both => "",
    };
    let style = if is_quiet { QUIET } else { Style::new() };
    let [name, location] = page.function(comparison, id, if is_quiet { style } else { STRONG });
    vec![
        Cell::new(mark, tone),
        Cell::new(first, tone),
        Cell::new(second, tone),
        Cell::new(format::precise_weight(weights.baseline, dimension), style),
        Cell::new(format::precise_weight(weights.current, dimension), style),
        Cell::new(format::share_of(weights.current, comparison.totals.current), style),
        name.with_note(note),
        location,
    ]
}

fn weight_and_share(comparison: &Comparison, weights: Weights) -> [Cell; 2] {
    let weight = format::precise_weight(weights.current, comparison.dimension());
    [weight, format::share_of(weights.current, comparison.totals.current)].map(Cell::plain)
}

impl Page<'_> {
    /// Writes a line of text, broken between words where the terminal ends.
    pub fn paragraph(&self, out: &mut dyn Write, text: &str, style: Style) -> io::Result<()> {
        self.wrap(&printable(text), "").iter().try_for_each(|line| writeln!(out, "{style}{line}{style:#}"))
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

    pub(super) fn function(&self, comparison: &Comparison, row: RowId, style: Style) -> [Cell; 2] {
        let identity = comparison.identity(row);
        let file = identity.file.filter(|file| !file.is_empty()).map(self.local_path);
        let location = file.map(|file| format::location(&file, identity.line)).unwrap_or_default();
        [Cell::new(names::tidy(identity.name), style), Cell::new(location, QUIET)]
    }

    /// Drawn only on a terminal, so that piped text stays easy to cut into fields.
    fn bar(&self, fraction: f64) -> Cell {
        const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
        let eighths = if self.width.is_some() { (fraction * 80.0).ceil() as usize } else { 0 };
        Cell::new("█".repeat(eighths / 8) + EIGHTHS[eighths % 8], HOT)
    }
}
