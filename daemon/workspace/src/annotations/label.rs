//! The words and the tone of a hint.

use std::cmp::Ordering;

use flameline_analysis::{Basis, Change, Comparison, Difference, Metric, RowId, Weights, Which};
use flameline_render::{answer, format};
use flameline_source::Spot;
use flameline_symbols::names;
use rustc_hash::FxHashMap;

use super::own::is_wrapper;
use super::site::{HotLine, Site, SiteId, Standing};
use super::{Options, Tone};
use crate::placed::{LEAST_POINTS, LEAST_SHARE};

pub(super) const SEPARATOR: &str = " · ";
/// With no baseline, a function under this share is quiet.
const LEAST_HOT_SHARE: f64 = 1.0;
/// The cost, or the share, at which colour is strongest.
const FULL_COST: f64 = 10.0;
const FULL_SHARE: f64 = 25.0;
/// A longer name after `via` is cut, in characters.
const LONGEST_NAME: usize = 48;

/// A site's hint, but for what depends on edits.
#[derive(Clone, Debug, Default)]
pub(super) struct Hint {
    pub label: String,
    pub tone: Tone,
    pub strength: f64,
    /// Too small a change has a hover only.
    pub is_shown: bool,
    /// What the list of largest changes is sorted by.
    size: f64,
}

impl Hint {
    fn is_loud(&self) -> bool {
        self.is_shown && self.tone != Tone::Quiet
    }
}

pub(super) fn write_all(comparison: &Comparison, options: &Options, sites: &mut [Site]) {
    let causes = sites.iter().filter(|site| site.change.own().is_some());
    let names: FxHashMap<RowId, String> = causes
        .flat_map(|site| {
            site.rows.iter().chain(&site.stands_for).map(|&row| (row, short_name(comparison, site)))
        })
        .collect();
    for site in sites {
        site.hint = match site.change {
            Change::Own(difference) if site.standing != Standing::Moved => {
                loud_hint(comparison, options, site, &difference)
            }
            _ if site.has_delta() => quiet_hint(comparison, options, site, &names),
            _ => weight_hint(comparison, options.basis, site),
        };
    }
}

/// The loud sites, the largest first.
pub(super) fn rank(comparison: &Comparison, sites: &[Site]) -> Vec<SiteId> {
    let is_listed = |site: &Site| site.hint.is_loud() && !site.is_top_level();
    let mut ranked: Vec<usize> = (0..sites.len()).filter(|&at| is_listed(&sites[at])).collect();
    ranked.sort_by(|&a, &b| compare(comparison, &sites[a], &sites[b]));
    ranked.into_iter().map(SiteId::new).collect()
}

/// Loud before quiet, culprits before what got faster, and then the larger first.
pub(super) fn compare(comparison: &Comparison, a: &Site, b: &Site) -> Ordering {
    (b.hint.is_loud().cmp(&a.hint.is_loud()))
        .then((b.hint.tone == Tone::More).cmp(&(a.hint.tone == Tone::More)))
        .then(b.hint.size.total_cmp(&a.hint.size))
        .then(b.inclusive.current.total_cmp(&a.inclusive.current))
        .then_with(|| comparison.compare_identities(a.row(), b.row()))
}

/// `▲ +210 ms · 61 → 271 ms` or, where the baseline's weight is not known, `▪ 12.0% · 120 ms`.
pub(super) fn line_hint(comparison: &Comparison, line: &HotLine) -> (String, Tone, f64) {
    let Some((_, difference)) = line.delta else {
        let strength = 100.0 * line.current / comparison.totals.current / FULL_SHARE;
        return (format!("▪ {}", share_and_weight(comparison, line.current)), Tone::Hot, strength.min(1.0));
    };
    let (weights, dimension) = (difference.weights, comparison.dimension());
    let both = format::change(weights, dimension);
    if !line.is_marked {
        return (format!("~ {both}"), Tone::Quiet, 0.0);
    }
    let both = if weights.baseline > 0.0 { format!("{SEPARATOR}{both}") } else { String::new() };
    let label =
        format!("{} {}{both}", answer::arrow(difference.rose()), format::delta(weights.delta(), dimension));
    (
        label,
        if difference.rose() { Tone::More } else { Tone::Less },
        (difference.cost.percent.abs() / FULL_COST).min(1.0),
    )
}

/// A site as the source names it, which is shorter than a linker's or a JVM's name.
fn short_name(comparison: &Comparison, site: &Site) -> String {
    match (site.found.spot, site.found.file.outline()) {
        (Spot::Definition(id), Some(outline)) if !outline[id].name.is_empty() => {
            shortened(&outline.qualified_name(id))
        }
        _ => recorded_name(comparison, site.row()),
    }
}

fn recorded_name(comparison: &Comparison, row: RowId) -> String {
    shortened(&names::tidy(comparison.identity(row).name))
}

fn shortened(name: &str) -> String {
    format::printable(&format::shorten(name, LONGEST_NAME)).into_owned()
}

/// `▲ 2.4× slower · +310 ms · +12.4 pp`
fn loud_hint(comparison: &Comparison, options: &Options, site: &Site, difference: &Difference) -> Hint {
    let delta = format::delta(difference.weights.delta(), comparison.dimension());
    let factor = answer::factor(comparison, difference).filter(|_| site.standing == Standing::Compared);
    let within = site.stands_for.map(|row| format!("in {}", recorded_name(comparison, row)));
    let parts: Vec<String> =
        [factor, Some(delta), Some(share_delta(comparison, options.basis, site)), within]
            .into_iter()
            .flatten()
            .collect();
    let size = difference.cost.percent.abs();
    Hint {
        label: format!("{} {}", answer::arrow(difference.rose()), parts.join(SEPARATOR)),
        tone: if difference.rose() { Tone::More } else { Tone::Less },
        strength: (size / FULL_COST).min(1.0),
        is_shown: true,
        size,
    }
}

/// `~ -15.2 pp · 8.2%`
fn quiet_hint(
    comparison: &Comparison,
    options: &Options,
    site: &Site,
    names: &FxHashMap<RowId, String>,
) -> Hint {
    let (totals, weights) = (comparison.totals, site.weights(options.basis));
    let absolute =
        (options.metric == Metric::Absolute).then(|| format::delta(weights.delta(), comparison.dimension()));
    let via = match site.change {
        Change::Via(via) if !via.is_caller && options.basis == Basis::Inclusive => {
            let name =
                names.get(&via.function).cloned().unwrap_or_else(|| recorded_name(comparison, via.function));
            Some(format!("via {name}{}", if via.is_sole { "" } else { " and others" }))
        }
        _ => None,
    };
    let share = Some(format::share_of(weights.current, totals.current));
    let parts: Vec<String> = [absolute, Some(share_delta(comparison, options.basis, site)), share, via]
        .into_iter()
        .flatten()
        .collect();
    let size = weights.share_delta(totals).unwrap_or(100.0 * weights.delta() / totals.combined()).abs();
    Hint {
        label: format!("~ {}", parts.join(SEPARATOR)),
        tone: Tone::Quiet,
        strength: 0.0,
        is_shown: size >= LEAST_POINTS
            || weights.share(Which::Current, totals).is_some_and(|share| share >= LEAST_SHARE),
        size,
    }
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

/// `31.0% · 775 ms`
fn weight_hint(comparison: &Comparison, basis: Basis, site: &Site) -> Hint {
    let share_of = |weights: Weights| weights.share(Which::Current, comparison.totals).unwrap_or(0.0);
    let weights = site.weights(basis);
    let numbers = share_and_weight(comparison, weights.current);
    let is_inclusive = basis == Basis::Inclusive;
    let size = share_of(if is_inclusive { site.own } else { weights });
    let is_hot = site.standing == Standing::Alone
        && size >= LEAST_HOT_SHARE
        && !(is_inclusive && is_wrapper(comparison, site));
    Hint {
        label: match site.standing {
            Standing::Moved => format!("moved{SEPARATOR}{numbers}"),
            Standing::Merged => format!("{numbers}{SEPARATOR}merged locations"),
            _ => numbers,
        },
        tone: if is_hot { Tone::Hot } else { Tone::Quiet },
        strength: (size / FULL_SHARE).min(1.0),
        is_shown: share_of(weights) >= LEAST_SHARE,
        size,
    }
}

fn share_and_weight(comparison: &Comparison, weight: f64) -> String {
    let share = format::share_of(weight, comparison.totals.current);
    format!("{share}{SEPARATOR}{}", format::weight(weight, comparison.dimension()))
}
