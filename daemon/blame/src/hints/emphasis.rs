//! Which hints stand out, and how much.

use std::cmp::Ordering;

use flameline_analysis::{Basis, Change, Comparison, Difference, RowId, Weights, Which};
use flameline_source::Spot;
use flameline_symbols::names;
use rustc_hash::FxHashMap;

use super::site::{Emphasis, HotLine, Site, Standing, Tone};
use crate::placed::{LEAST_POINTS, LEAST_SHARE};

/// With no baseline, a function under this share is quiet.
const LEAST_HOT_SHARE: f64 = 1.0;
/// The cost, or the share, at which colour is strongest.
const FULL_COST: f64 = 10.0;
const FULL_SHARE: f64 = 25.0;
/// With no baseline, a site is a wrapper when it owns less than this of its weight...
const WRAPPER_PART: f64 = 0.1;
/// ...and of the total.
const WRAPPER_SHARE: f64 = 0.05;

impl Emphasis {
    fn is_highlighted(&self) -> bool {
        self.is_shown && self.tone != Tone::Quiet
    }
}

pub(super) fn assign(comparison: &Comparison, basis: Basis, sites: &mut [Site]) {
    let changed = sites.iter().filter(|site| site.change.own().is_some());
    let source_names: FxHashMap<RowId, String> = changed
        .filter_map(|site| Some((site, source_name(comparison, site)?)))
        .flat_map(|(site, name)| site.rows.iter().map(move |&row| (row, name.clone())))
        .collect();
    for site in sites {
        site.emphasis = match site.change {
            Change::Own(difference) if site.standing != Standing::Moved => of_change(difference),
            _ if site.has_delta() => of_delta(comparison, site.weights(basis)),
            _ => of_weight(comparison, basis, site),
        };
        if let Change::Via(via) = site.change {
            site.via_name = source_names.get(&via.function).cloned();
        }
    }
}

/// Loud before quiet, culprits before what got faster, and then the larger first.
pub(super) fn compare(comparison: &Comparison, a: &Site, b: &Site) -> Ordering {
    (b.emphasis.is_highlighted().cmp(&a.emphasis.is_highlighted()))
        .then((b.emphasis.tone == Tone::More).cmp(&(a.emphasis.tone == Tone::More)))
        .then(b.emphasis.size.total_cmp(&a.emphasis.size))
        .then(b.inclusive.current.total_cmp(&a.inclusive.current))
        .then_with(|| comparison.compare_identities(a.row(), b.row()))
}

pub(super) fn of_line(comparison: &Comparison, line: &HotLine) -> Emphasis {
    match line.delta {
        Some((_, difference)) if line.is_marked => of_change(difference),
        Some(_) => Emphasis::default(),
        None => {
            let size = 100.0 * line.current / comparison.totals.current;
            Emphasis {
                tone: Tone::Hot,
                strength: (size / FULL_SHARE).min(1.0),
                is_shown: line.is_marked,
                size,
            }
        }
    }
}

fn of_change(difference: Difference) -> Emphasis {
    let size = difference.cost.percent.abs();
    Emphasis { tone: Tone::of(&difference), strength: (size / FULL_COST).min(1.0), is_shown: true, size }
}

fn of_delta(comparison: &Comparison, weights: Weights) -> Emphasis {
    let totals = comparison.totals;
    let size = weights.share_delta(totals).unwrap_or(100.0 * weights.delta() / totals.combined()).abs();
    let is_heavy = weights.share(Which::Current, totals).is_some_and(|share| share >= LEAST_SHARE);
    Emphasis { is_shown: size >= LEAST_POINTS || is_heavy, size, ..Emphasis::default() }
}

fn of_weight(comparison: &Comparison, basis: Basis, site: &Site) -> Emphasis {
    let share_of = |weights: Weights| weights.share(Which::Current, comparison.totals).unwrap_or(0.0);
    let is_inclusive = basis == Basis::Inclusive;
    let size = share_of(if is_inclusive { site.own } else { site.self_weight });
    let is_hot = site.standing == Standing::Alone
        && size >= LEAST_HOT_SHARE
        && !(is_inclusive && is_wrapper(comparison, site));
    Emphasis {
        tone: if is_hot { Tone::Hot } else { Tone::Quiet },
        strength: (size / FULL_SHARE).min(1.0),
        is_shown: share_of(site.weights(basis)) >= LEAST_SHARE,
        size,
    }
}

/// Whether a function does next to nothing but call the workspace's other functions.
fn is_wrapper(comparison: &Comparison, site: &Site) -> bool {
    site.own.current < (WRAPPER_PART * site.inclusive.current).min(WRAPPER_SHARE * comparison.totals.current)
}

/// It is shorter than a linker's or a JVM's name. An anonymous function keeps the name that it has everywhere.
fn source_name(comparison: &Comparison, site: &Site) -> Option<String> {
    let (Spot::Definition(id), Some(outline)) = (site.found.spot, site.found.file.outline()) else {
        return None;
    };
    let is_named = !outline[id].name.is_empty() && !names::is_anonymous(comparison.identity(site.row()).name);
    is_named.then(|| outline.qualified_name(id))
}
