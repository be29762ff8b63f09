//! Which lines of a hot function are slow, on the current side.
//!
//! A line weighs what its function owns there. So a call into a library counts, and a call to another
//! function of the workspace does not: that one has its own hint.

use std::collections::BTreeMap;

use flameline_analysis::{Comparison, Run, Which};
use flameline_model::{FunctionId, Warning};
use flameline_source::{ExecutingLine, Found};
use flameline_symbols::names;
use rustc_hash::FxHashMap;

use super::own::{deepest, weight_scale};
use super::placed::Placed;
use super::site::{Site, SiteId, Sites};

/// A function is hot when it owns this much of the total.
const HOT_SHARE: f64 = 0.01;
/// A line is slow when it has this much of the total...
const SLOW_SHARE: f64 = 0.005;
/// ...and this much of what its function owns.
const SLOW_PART: f64 = 0.05;
/// With more of a function's ticks than this outside it, those inside may be another file's too.
pub(super) const MOST_TICKS_OUTSIDE: f64 = 0.2;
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
    if !sites.ids().any(|id| is_hot(&sites[id])) {
        return Vec::new();
    }
    let mut tallies: FxHashMap<SiteId, Tally> =
        sites.ids().filter(|&id| is_hot(&sites[id])).map(|id| (id, Tally::default())).collect();
    for (at, run) in comparison.current().runs().iter().enumerate() {
        let mut counter = Counter {
            comparison,
            placed,
            run,
            at,
            site_of: sites.of_run(Which::Current, at),
            tallies: &mut tallies,
        };
        counter.count_frames();
        counter.count_ticks();
    }
    let mut inlined = Vec::new();
    for (id, tally) in tallies.into_iter().filter(|(_, tally)| !tally.has_drifted) {
        let site = &mut sites[id];
        if tally.outside > tally.tolerance * (tally.outside + tally.inside.values().sum::<f64>()) {
            inlined.extend(
                tally
                    .has_ticks
                    .then(|| (site.own.current, names::tidy(comparison.identity(site.row()).name))),
            );
            continue;
        }
        let least = (SLOW_SHARE * total).max(SLOW_PART * site.own.current);
        site.heat = tally.inside.into_iter().filter(|&(_, weight)| weight >= least).collect();
    }
    inlined.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    inlined.first().map(|(_, name)| inlined_warning(name, inlined.len() - 1)).into_iter().collect()
}

fn inlined_warning(name: &str, others: usize) -> Warning {
    let others = if others == 0 { String::new() } else { format!(" and {others} more") };
    let message = format!(
        "V8 charged inlined code to `{name}`{others}, so callees look too light and no line there gets heat. \
         Record with `node --no-turbo-inlining` to see each function's own time."
    );
    Warning::new("inlined", message)
}

struct Counter<'a> {
    comparison: &'a Comparison,
    placed: &'a Placed,
    run: &'a Run,
    at: usize,
    site_of: Vec<Option<SiteId>>,
    tallies: &'a mut FxHashMap<SiteId, Tally>,
}

impl Counter<'_> {
    fn count_frames(&mut self) {
        let (profile, nodes) = (&*self.run.profile, &self.run.tree.nodes);
        let mut weights = vec![0.0; profile.frames.len()];
        for (node, owner) in
            nodes.iter().zip(deepest(self.run, &self.site_of)).filter(|&(_, owner)| owner != 0)
        {
            weights[profile.stacks[nodes[owner as usize].stack.index()].frame.index()] += node.self_weight;
        }
        let scale = weight_scale(self.comparison, Which::Current, self.run);
        for (frame, weight) in profile.frames.iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
            let function = self.placed.index_of(Which::Current, self.at, frame.function);
            let line = function
                .and_then(|at| self.placed.functions[at].executing_line(self.comparison, profile, frame));
            if let Some(line) = line {
                self.count(frame.function, line, weight * scale, false);
            }
        }
    }

    fn count_ticks(&mut self) {
        let runs = self.comparison.current().runs().len() as f64;
        tick_weights(self.run)
            .for_each(|(function, line, weight)| self.count(function, line, weight / runs, true));
    }

    fn count(&mut self, function: FunctionId, executing: ExecutingLine, weight: f64, is_tick: bool) {
        let Some(tally) = self.site_of[function.index()].and_then(|site| self.tallies.get_mut(&site)) else {
            return;
        };
        let found = self
            .placed
            .index_of(Which::Current, self.at, function)
            .and_then(|at| self.placed.functions[at].found());
        let Some(found) = found.filter(|found| found.lines_agree) else {
            tally.has_drifted = true;
            return;
        };
        tally.has_ticks |= is_tick;
        tally.tolerance = match executing.file {
            _ if is_tick => MOST_TICKS_OUTSIDE,
            Some(_) => MOST_INLINED_LINES_OUTSIDE,
            None => tally.tolerance,
        };
        match found.line_of(executing) {
            Some(line) if is_inside(found, line) => *tally.inside.entry(line).or_default() += weight,
            None if executing.file.is_some() => {}
            _ => tally.outside += weight,
        }
    }
}

/// V8 counts ticks, not time, so a function's self weight is shared out among its lines.
pub(super) fn tick_weights(run: &Run) -> impl Iterator<Item = (FunctionId, ExecutingLine<'_>, f64)> {
    let ticks = run.profile.line_ticks.iter().filter(|it| it.ticks > 0 && run.threads.contains(&it.thread));
    let mut sums: FxHashMap<FunctionId, f64> = FxHashMap::default();
    ticks.clone().for_each(|it| *sums.entry(it.function).or_default() += it.ticks as f64);
    ticks.map(move |it| {
        let weight =
            run.function_totals[it.function.index()].self_weight * it.ticks as f64 / sums[&it.function];
        (it.function, ExecutingLine { file: None, line: it.line }, weight)
    })
}

pub(super) fn is_inside(found: &Found, line: u32) -> bool {
    let (Some(outline), Some(definition)) = (found.file.outline(), found.definition()) else {
        return found.file.line(line).is_some();
    };
    let is_a_functions =
        || outline.functions().any(|id| outline[id].lines.start < line && outline[id].lines.contains(&line));
    definition.lines.contains(&line) && !(found.is_top_level() && is_a_functions())
}
