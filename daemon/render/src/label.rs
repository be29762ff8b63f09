//! The few words of a hint.

use flameline_analysis::{Basis, Change, Comparison, Difference, Metric, Observed, RowId};
use flameline_blame::Hints;
use flameline_blame::hints::{Hint, HotLine, Site, Standing, Tone};

use crate::{format, reasons, words};

const SEPARATOR: &str = " · ";
/// A longer name is cut, in characters.
const LONGEST_NAME: usize = 48;

pub fn of(hints: &Hints, hint: &Hint) -> String {
    let (comparison, site) = (&*hints.answer.comparison, &*hint.site);
    let label = match (hint.line, site.change) {
        (Some(line), _) => return of_line(comparison, &line),
        (_, Change::Own(difference)) if matches!(hint.tone, Tone::More | Tone::Less) => {
            let within = site.stands_for.map(|row| format!("in {}", shortened(&comparison.name(row))));
            let more = [Some(share_delta(comparison, hint.basis, site)), within];
            let lead = lead(
                comparison,
                site.stands_for.unwrap_or(site.row()),
                &difference,
                site.standing == Standing::Compared,
            );
            of_change(comparison, &difference, lead, more)
        }
        _ if site.has_delta() => of_delta(comparison, hints.options.metric, hint),
        _ => of_weight(comparison, hint),
    };
    if hint.stale { stale(&label) } else { label }
}

/// For a function that changed, and has no definition to stand by.
pub fn of_unplaced(comparison: &Comparison, row: RowId, difference: &Difference) -> String {
    let lead = lead(comparison, row, difference, comparison.row(row).observed == Observed::Both);
    of_change(comparison, difference, lead, [None, None])
}

/// For code that was edited after it was profiled.
pub fn stale(label: &str) -> String {
    format!("stale{SEPARATOR}{label}")
}

/// `▲ +210 ms · 61 → 271 ms` or, where the baseline's weight is not known, `▪ 12.0% · 120 ms`.
fn of_line(comparison: &Comparison, line: &HotLine) -> String {
    let Some((_, difference)) = line.delta else {
        return format!("▪ {}", share_and_weight(comparison, line.current));
    };
    let both = format::change(difference.weights, comparison.dimension());
    match line.is_marked {
        true => of_change(
            comparison,
            &difference,
            None,
            [(difference.weights.baseline > 0.0).then_some(both), None],
        ),
        false => format!("~ {both}"),
    }
}

/// The reason for a function's change or else, if both sides' profiles have the function, its factor.
fn lead(comparison: &Comparison, row: RowId, change: &Difference, is_compared: bool) -> Option<String> {
    reasons::label(comparison, row, change)
        .or_else(|| words::factor(comparison, change.weights).filter(|_| is_compared))
}

/// `▲ 2.4× slower · +310 ms`, and `more`.
fn of_change(
    comparison: &Comparison,
    difference: &Difference,
    lead: Option<String>,
    more: [Option<String>; 2],
) -> String {
    let delta = format::delta(difference.weights.delta(), comparison.dimension());
    marked(words::arrow(difference.rose()), [lead, Some(delta)].into_iter().chain(more))
}

/// `~ -15.2 pp · 8.2%`
fn of_delta(comparison: &Comparison, metric: Metric, Hint { site, basis, .. }: &Hint) -> String {
    let weights = site.weights(*basis);
    let absolute =
        (metric == Metric::Absolute).then(|| format::delta(weights.delta(), comparison.dimension()));
    let via = match site.change {
        Change::Via(via) if !via.is_caller && *basis == Basis::Inclusive => {
            let name = site.via_name.as_deref().map_or_else(|| comparison.name(via.function), Into::into);
            Some(format!("via {}{}", shortened(&name), if via.is_sole { "" } else { " and others" }))
        }
        _ => None,
    };
    let share = format::share_of(weights.current, comparison.totals.current);
    marked("~", [absolute, Some(share_delta(comparison, *basis, site)), Some(share), via])
}

/// `31.0% · 775 ms`
fn of_weight(comparison: &Comparison, hint: &Hint) -> String {
    let numbers = share_and_weight(comparison, hint.weights().1);
    match hint.site.standing {
        Standing::Moved => format!("moved{SEPARATOR}{numbers}"),
        Standing::Merged => format!("{numbers}{SEPARATOR}merged locations"),
        _ => numbers,
    }
}

fn marked(mark: &str, parts: impl IntoIterator<Item = Option<String>>) -> String {
    format!("{mark} {}", Vec::from_iter(parts.into_iter().flatten()).join(SEPARATOR))
}

/// Or what stands in its place.
fn share_delta(comparison: &Comparison, basis: Basis, site: &Site) -> String {
    match site.standing {
        Standing::Newly => "newly observed".into(),
        Standing::NoLonger => "no longer observed".into(),
        Standing::Merged => "merged locations".into(),
        _ => site
            .weights(basis)
            .share_delta(comparison.totals)
            .map_or(format::UNAVAILABLE.into(), format::points),
    }
}

fn share_and_weight(comparison: &Comparison, weight: f64) -> String {
    let share = format::share_of(weight, comparison.totals.current);
    format!("{share}{SEPARATOR}{}", format::weight(weight, comparison.dimension()))
}

fn shortened(name: &str) -> String {
    format::printable(&format::shorten(name, LONGEST_NAME)).into_owned()
}
