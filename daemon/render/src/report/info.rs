//! What a profile holds: its format, threads, value types and totals.

use std::collections::BTreeMap;
use std::io::{self, Write};

use flameline_analysis::{Comparison, Run, Side};
use flameline_model::{Column as Weights, Dimension, LabelValue, Recording, Timing, Warning};
use serde::Serialize;

use super::json;
use super::number::Number;
use super::table::{self, Cell, Column, Kind};
use super::text::{MORE, Page, QUIET, STRONG};
use crate::format;

pub fn json(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let (current, baseline) = (describe(comparison.current()), comparison.baseline().map(describe));
    json::write(out, &Report { current, baseline, warnings: &comparison.warnings })
}

pub fn text(out: &mut dyn Write, comparison: &Comparison, page: Page<'_>) -> io::Result<()> {
    let Some(baseline) = comparison.baseline() else { return side(out, "", comparison.current(), page) };
    side(out, "baseline: ", baseline, page)?;
    writeln!(out)?;
    side(out, "current: ", comparison.current(), page)
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    current: Description<'a>,
    baseline: Option<Description<'a>>,
    warnings: &'a [Warning],
}

/// The totals are the side's. Of several runs, the first stands for all in everything else.
#[derive(Serialize)]
struct Description<'a> {
    path: &'a str,
    format: &'a str,
    runs: usize,
    value_type: &'a str,
    unit: Dimension,
    total: Number,
    unattributed: Number,
    duration_ms: Option<Number>,
    functions: usize,
    has_timing: bool,
    value_types: Vec<Total<'a>>,
    threads: Vec<Thread<'a>>,
    metrics: Vec<&'a str>,
    labels: Vec<Label<'a>>,
}

#[derive(Serialize)]
struct Label<'a> {
    key: &'a str,
    /// Heaviest first.
    values: Vec<LabelTotal>,
}

#[derive(Serialize)]
struct LabelTotal {
    value: String,
    total: Number,
}

#[derive(Serialize)]
struct Total<'a> {
    name: &'a str,
    unit: Dimension,
    total: Number,
}

#[derive(Serialize)]
struct Thread<'a> {
    index: usize,
    name: &'a str,
    pid: Option<u64>,
    tid: Option<u64>,
    selected: bool,
    evented: bool,
    value_types: Vec<Total<'a>>,
    fault: Option<&'a str>,
}

fn describe(side: &Side) -> Description<'_> {
    let run = &side.runs()[0];
    let threads = threads(run);
    let mut value_types = Vec::<Total<'_>>::new();
    for part in threads.iter().flat_map(|thread| &thread.value_types) {
        match value_types.iter_mut().find(|sum| (sum.name, sum.unit) == (part.name, part.unit)) {
            Some(sum) => sum.total.0 += part.total.0,
            None => value_types.push(Total { ..*part }),
        }
    }
    Description {
        path: &side.label,
        format: run.profile.format,
        runs: side.runs().len(),
        value_type: &run.value_type,
        unit: side.dimension(),
        total: Number(side.total()),
        unattributed: Number(side.unattributed()),
        duration_ms: side.duration_ms().map(Number),
        functions: run.observed().count(),
        has_timing: run.columns().any(|(thread, _)| thread.timing != Timing::Unknown),
        value_types,
        threads,
        metrics: run.profile.metrics.iter().map(|metric| metric.name.as_str()).collect(),
        labels: labels(run),
    }
}

/// The selected weight under each value of each label.
fn labels(run: &Run) -> Vec<Label<'_>> {
    let profile = &run.profile;
    let mut by_set = vec![0.0; profile.label_sets.len()];
    for (thread, column) in run.columns() {
        for (set, weight) in thread.labels.iter().zip(&column.weights) {
            by_set[set.index()] += column.unit.convert(*weight);
        }
    }
    let mut by_key = BTreeMap::<_, BTreeMap<_, f64>>::new();
    for (set, weight) in profile.label_sets.iter().zip(by_set) {
        for label in set {
            *by_key.entry(profile.strings.get(label.key)).or_default().entry(label.value).or_default() +=
                weight;
        }
    }
    let total = |(value, weight)| {
        let value = match value {
            LabelValue::Text(text) => profile.strings.get(text).to_owned(),
            LabelValue::Number { value, unit: None } => value.to_string(),
            LabelValue::Number { value, unit: Some(unit) } => {
                format!("{value} {}", profile.strings.get(unit))
            }
        };
        LabelTotal { value, total: Number(weight) }
    };
    let label = |(key, totals): (_, BTreeMap<_, _>)| {
        let mut values: Vec<_> = totals.into_iter().map(total).collect();
        values.sort_by(|a, b| b.total.0.total_cmp(&a.total.0).then_with(|| a.value.cmp(&b.value)));
        Label { key, values }
    };
    by_key.into_iter().map(label).collect()
}

fn threads(run: &Run) -> Vec<Thread<'_>> {
    fn total(column: &Weights) -> Total<'_> {
        let total = Number(column.unit.convert(column.weights.iter().sum()));
        Total { name: &column.value_type, unit: column.unit.dimension(), total }
    }
    let threads = run.profile.threads.iter().enumerate().map(|(index, thread)| Thread {
        index,
        name: &thread.name,
        pid: thread.pid,
        tid: thread.tid,
        selected: run.threads.binary_search(&index).is_ok(),
        evented: thread.recording == Recording::Evented,
        value_types: thread.columns.iter().filter(|_| thread.fault.is_none()).map(total).collect(),
        fault: thread.fault.as_deref(),
    });
    threads.collect()
}

fn side(out: &mut dyn Write, role: &str, side: &Side, page: Page<'_>) -> io::Result<()> {
    let about = describe(side);
    page.paragraph(out, &format!("{role}{}", about.path), STRONG)?;
    for (name, value) in facts(side, &about).iter().filter_map(|(name, value)| Some((name, value.as_ref()?)))
    {
        page.entry(out, &format!("  {name:<14}"), value)?;
    }
    writeln!(out)?;
    value_type_table(out, &about, page)?;
    writeln!(out)?;
    thread_table(out, &about, page)?;
    writeln!(out)?;
    if !about.labels.is_empty() {
        label_table(out, &about, page)?;
        writeln!(out)?;
    }
    page.paragraph(out, "* selected; choose with --weight and --thread", QUIET)
}

fn facts(side: &Side, about: &Description<'_>) -> [(&'static str, Option<String>); 9] {
    let weight = |weight: Number| format::precise_weight(weight.0, about.unit);
    let runs =
        format!("{}; totals are their mean, and the rest describes {}", about.runs, side.runs()[0].label);
    [
        ("format", Some(about.format.to_owned())),
        ("runs", (about.runs > 1).then_some(runs)),
        ("total", Some(weight(about.total))),
        ("unattributed", Some(weight(about.unattributed))),
        ("duration", about.duration_ms.map(|time| format::precise_weight(time.0, Dimension::Milliseconds))),
        ("functions", Some(format::weight(about.functions as f64, Dimension::Unitless))),
        ("timing", Some(if about.has_timing { "yes" } else { "no" }.to_owned())),
        (
            "stacks",
            side.runs()[0].profile.exact_totals.as_ref().map(|_| "estimated from exact totals".to_owned()),
        ),
        ("metrics", (!about.metrics.is_empty()).then(|| about.metrics.join(", "))),
    ]
}

fn value_type_table(out: &mut dyn Write, about: &Description<'_>, page: Page<'_>) -> io::Result<()> {
    let columns =
        [MARK, Column::new("value type", Kind::Name, 0), Column::new("all threads", Kind::Number, 0)];
    let cells = |total: &Total<'_>| {
        let is_selected = (total.name, total.unit) == (about.value_type, about.unit);
        vec![
            mark(is_selected),
            Cell::plain(total.name),
            Cell::plain(format::precise_weight(total.total.0, total.unit)),
        ]
    };
    table::write(out, &columns, &about.value_types.iter().map(cells).collect::<Vec<_>>(), page.width)
}

fn thread_table(out: &mut dyn Write, about: &Description<'_>, page: Page<'_>) -> io::Result<()> {
    let columns = [
        MARK,
        Column::new("thread", Kind::Number, 0),
        Column::new("name", Kind::Name, 0),
        Column::new("total", Kind::Number, 0),
        Column::new("pid", Kind::Number, 2),
        Column::new("tid", Kind::Number, 1),
        Column::new("fault", Kind::Name, 0),
    ];
    let cells = |thread: &Thread<'_>| {
        let total = thread
            .value_types
            .iter()
            .find(|total| total.name == about.value_type)
            .or(thread.value_types.first());
        let id = |id: Option<u64>| Cell::plain(id.map(|id| id.to_string()).unwrap_or_default());
        vec![
            mark(thread.selected),
            Cell::plain(thread.index.to_string()),
            Cell::plain(thread.name),
            Cell::plain(
                total.map(|total| format::precise_weight(total.total.0, total.unit)).unwrap_or_default(),
            ),
            id(thread.pid),
            id(thread.tid),
            Cell::new(thread.fault.unwrap_or_default(), MORE),
        ]
    };
    table::write(
        out,
        &columns,
        &page.first(&about.threads).iter().map(cells).collect::<Vec<_>>(),
        page.width,
    )?;
    page.rest(out, about.threads.len())
}

fn label_table(out: &mut dyn Write, about: &Description<'_>, page: Page<'_>) -> io::Result<()> {
    const MOST_VALUES: usize = 5;
    let columns = [
        MARK,
        Column::new("label", Kind::Name, 0),
        Column::new("value", Kind::Name, 0),
        Column::new("total", Kind::Number, 0),
    ];
    let mut rows = Vec::new();
    for Label { key, values } in &about.labels {
        for LabelTotal { value, total } in values.iter().take(MOST_VALUES) {
            let total = format::precise_weight(total.0, about.unit);
            rows.push(vec![mark(false), Cell::plain(*key), Cell::plain(value), Cell::plain(total)]);
        }
        if values.len() > MOST_VALUES {
            let more = Cell::new(format!("and {} more", values.len() - MOST_VALUES), QUIET);
            rows.push(vec![mark(false), Cell::plain(*key), more, Cell::plain("")]);
        }
    }
    table::write(out, &columns, &rows, page.width)
}

const MARK: Column<'_> = Column::new("", Kind::Word, 0);

fn mark(is_selected: bool) -> Cell {
    Cell::plain(if is_selected { "*" } else { "" })
}
