//! Which lines of a hot function are slow, on the current side.
//!
//! A line weighs what its function owns there. So a call into a library counts, and a call to another
//! function of the workspace does not: that one has its own hint. Where the diff between the sides is known, the
//! lines' deltas take the place of their heat.

use std::collections::BTreeMap;

use flameline_analysis::{Comparison, Point, RowId, Weights, Which};
use flameline_model::Warning;
use rustc_hash::FxHashMap;

use super::site::{HotLine, Site, SiteId, Sites};
use crate::hunks::LineDelta;
use crate::placed::{At, MOST_TICKS_OUTSIDE, Placed, inlined_warning};

/// A function is hot when it owns this much of the total.
const HOT_SHARE: f64 = 0.01;
/// A line is slow when it has this much of the total...
const SLOW_SHARE: f64 = 0.005;
/// ...and this much of what its function owns.
const SLOW_PART: f64 = 0.05;
/// perf gives the lines of inlined code as a matter of course, so only most of them outside is a bad sign.
const MOST_INLINED_LINES_OUTSIDE: f64 = 0.5;

/// One site's weight by where it was executing.
#[derive(Clone, Default)]
struct Tally {
    inside: BTreeMap<u32, f64>,
    outside: f64,
    /// How much of the weight may lie outside.
    tolerance: f64,
    has_ticks: bool,
    /// Some of its recorded lines no longer fit the file.
    has_drifted: bool,
}

/// Fills in every site's `heat`, and returns the `inlined` warning if it is due.
pub(super) fn measure(comparison: &Comparison, placed: &Placed, sites: &mut Sites) -> Vec<Warning> {
    let total = comparison.totals.current;
    let is_hot = |site: &Site| site.own.current > 0.0 && site.own.current >= HOT_SHARE * total;
    let hot: Vec<SiteId> = sites.ids().filter(|&id| is_hot(&sites[id])).collect();
    if hot.is_empty() {
        return Vec::new();
    }
    let mut tallies: FxHashMap<SiteId, Tally> = hot.iter().map(|&id| (id, Tally::default())).collect();
    for (at, run) in comparison.current().runs().iter().enumerate() {
        let (site_of, ticked) = (sites.of_run(Which::Current, at), run.ticked());
        let runs = comparison.current().runs().len() as f64;
        let owns = sites.owners(Which::Current, at);
        let is_hot = |function: usize| sites.of_function(function).is_some_and(|site| hot.contains(&site));
        // By node: the deepest site above it, and where that made the call.
        let mut callers = vec![None; run.tree.nodes.len()];
        placed.visit_lines(comparison, (Which::Current, at), is_hot, |visit, place| {
            let place = place.filter(|(_, at)| ticked[visit.function.index()] || !matches!(at, At::Call(_)));
            let own = place.and_then(|(function, at)| {
                Some((site_of[visit.function.index()]?, function, visit.point, at))
            });
            let owner = own.or(callers[visit.node].filter(|_| !owns[visit.function.index()]));
            if let Some(callee) = visit.callee {
                callers[callee] = owner;
            } else if let Some((site, function, point, at)) = owner
                && let Some(tally) = tallies.get_mut(&site)
            {
                tally.has_drifted |= at != At::Unknown
                    && placed.functions[function].found().is_none_or(|found| !found.lines_agree);
                tally.add(point, at, visit.weight / runs);
            }
        });
    }
    let mut inlined = Vec::new();
    for (id, tally) in tallies.into_iter().filter(|(_, tally)| !tally.has_drifted) {
        let site = &mut sites[id];
        if tally.outside > tally.tolerance * (tally.outside + tally.inside.values().sum::<f64>()) {
            inlined.extend(tally.has_ticks.then(|| (site.own.current, comparison.name(site.row()))));
            continue;
        }
        let least = (SLOW_SHARE * total).max(SLOW_PART * site.own.current);
        let is_marked = comparison.baseline().is_none() || site.change.own().is_some_and(|own| own.rose());
        let slow = tally.inside.into_iter().filter(|&(_, weight)| weight >= least);
        site.heat = slow.map(|(line, current)| HotLine { line, current, delta: None, is_marked }).collect();
    }
    inlined.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    inlined.first().map(|(_, name)| inlined_warning(name, inlined.len() - 1)).into_iter().collect()
}

impl Tally {
    fn add(&mut self, point: Point, at: At, weight: f64) {
        match point {
            Point::Tick(_) => (self.has_ticks, self.tolerance) = (true, MOST_TICKS_OUTSIDE),
            Point::Line { file: Some(_), .. } => self.tolerance = MOST_INLINED_LINES_OUTSIDE,
            _ => {}
        }
        match at {
            At::Line(line) | At::Call(line) => *self.inside.entry(line).or_default() += weight,
            At::Outside => self.outside += weight,
            At::Unknown => {}
        }
    }
}

/// Puts the deltas of a site's lines in the place of its heat, if they are of the same text.
pub(super) fn take_deltas(comparison: &Comparison, deltas: &[LineDelta], sites: &mut [Site]) {
    let mut by_row: FxHashMap<RowId, Vec<&LineDelta>> = FxHashMap::default();
    deltas
        .iter()
        .filter(|it| it.side == Which::Current)
        .for_each(|it| by_row.entry(it.row).or_default().push(it));
    for site in sites {
        let (file, found) = (&site.found.file, &site.found);
        let mut lines: Vec<&LineDelta> =
            site.rows.iter().filter_map(|row| by_row.get(row)).flatten().copied().collect();
        lines.retain(|it| it.file.path() == file.path() && found.holds(it.line));
        if lines.first().is_some_and(|first| first.file.text().lines().eq(file.text().lines())) {
            let hot = |it: &LineDelta| {
                let Weights { baseline, current } = it.weights?;
                let line = HotLine {
                    line: it.line,
                    current,
                    delta: Some((baseline, it.difference)),
                    is_marked: it.is_marked,
                };
                (it.is_marked || current >= SLOW_SHARE * comparison.totals.current).then_some(line)
            };
            site.heat = lines.into_iter().filter_map(hot).collect();
        }
    }
}
