//! The lines above the graph: what was measured, what to beware of, and the legend.

use flameline_analysis::{Comparison, Side, Width};
use unicode_width::UnicodeWidthStr;

use super::colour::{Colours, Rgb, Scale, red_or_blue};
use super::{Graph, Options};
use crate::{format, words};

/// The columns that a swatch takes, and those between two entries.
pub(super) const SWATCH: usize = 2;
const GAP: usize = 2;

pub(super) struct Entry {
    pub line: u32,
    pub column: usize,
    pub swatch: Option<Rgb>,
    pub text: String,
}

type Legend = Vec<(Option<Rgb>, String)>;

/// In reading order, and none wider than `columns`. There is at least one.
pub(super) fn entries(
    comparison: &Comparison,
    graph: &Graph,
    colours: &Colours<'_>,
    options: &Options,
    columns: usize,
) -> Vec<Entry> {
    let legend = match colours.scale() {
        Some(scale) => delta_legend(scale, options.widths),
        None => colours.modules().map(|(name, fill)| (Some(fill), name.to_owned())).collect(),
    };
    let sentences = sides(comparison, &graph.headline, options, columns)
        .into_iter()
        .chain(graph.caption.clone())
        .chain(cautions(comparison, options));
    let (mut entries, mut line) = (Vec::new(), 0);
    for group in sentences.map(|text| vec![(None, text)]).chain([legend]) {
        let mut column = 0;
        for (swatch, text) in group {
            let indent = swatch.map_or(0, |_| SWATCH);
            let text =
                format::shorten(&format::printable(&text), columns.saturating_sub(indent)).into_owned();
            let width = indent + text.width();
            if column > 0 && column + width > columns {
                (line, column) = (line + 1, 0);
            }
            entries.push(Entry { line, column, swatch, text });
            column += width + GAP;
        }
        line += 1;
    }
    entries
}

fn sides(comparison: &Comparison, headline: &str, options: &Options, columns: usize) -> Vec<String> {
    let weight = |weight| format::precise_weight(weight, comparison.dimension());
    let total = |side: &Side| {
        let thread = side.thread().map(|thread| format!(" in {thread}")).unwrap_or_default();
        let total = format!("{} {}{thread}", weight(side.total()), side.runs()[0].value_type);
        match side.runs().len() {
            1 => total,
            runs => format!("{total}, the mean of {runs} runs"),
        }
    };
    let Some(baseline) = comparison.baseline().filter(|_| options.differential) else {
        return vec![total(comparison.current())];
    };
    let named = |role: &str, side: &Side, total: String| {
        let room = columns.saturating_sub(role.len() + total.width() + 5);
        format!("{role}: {} · {total}", format::shorten_path(&side.label, room))
    };
    let scaled = if comparison.baseline_scale == 1.0 {
        String::new()
    } else {
        format!(", scaled to {}", weight(comparison.totals.baseline))
    };
    vec![
        named("baseline", baseline, total(baseline) + &scaled),
        named("current", comparison.current(), total(comparison.current())),
        headline.replace('`', ""),
    ]
}

/// A picture travels without the warnings that were printed with it, so it keeps those that change its meaning.
fn cautions(comparison: &Comparison, options: &Options) -> impl Iterator<Item = String> {
    let is_estimate = comparison.current().runs().iter().any(|run| run.profile.exact_totals.is_some());
    let has_moved = options.differential && comparison.rows().iter().any(|row| row.moved);
    [
        (is_estimate, "The call paths are an estimate: this profile records only callers and callees."),
        (has_moved, "Some functions only moved, and are drawn twice: --match follow pairs them."),
    ]
    .into_iter()
    .filter(|&(applies, _)| applies)
    .map(|(_, text)| text.to_owned())
    .chain(words::filter(comparison))
}

fn delta_legend(Scale { basis, largest, .. }: Scale, widths: Width) -> Legend {
    let entry = |sign: f64, word: &str| {
        let size = format::percent_change(sign * largest);
        (Some(red_or_blue(sign)), if largest > 0.0 { format!("{word}, to {size}") } else { word.to_owned() })
    };
    let widths = match widths {
        Width::Combined => "both sides combined",
        Width::Baseline => "the baseline",
        Width::Current => "the current side",
    };
    vec![
        entry(1.0, "more"),
        entry(-1.0, "less"),
        (Some(red_or_blue(0.0)), "no confirmed change".to_owned()),
        (None, format!("colour: {basis} cost")),
        (None, format!("width: {widths}")),
    ]
}
