//! Which function a change belongs to.
//!
//! A stack's weight is owned by its deepest site, whatever libraries lie below that. A site whose own
//! weight explains its change is a culprit. Any other inherits the change from the sites that it calls.

use flameline_analysis::{Basis, Comparison, Metric, Run, Weights, Which};

use super::Options;
use super::placed::{SIDES, runs};
use super::site::{Site, SiteId, Sites};
use super::verdict::Verdicts;

/// A site is a culprit when its own weight explains this much of its change.
const LEAST_OWN_PART: f64 = 1.0 / 3.0;
/// With no baseline, a site is a wrapper when it owns less than this of its weight...
const WRAPPER_PART: f64 = 0.1;
/// ...and of the total.
const WRAPPER_SHARE: f64 = 0.05;
/// A callee that explains less is one of many, and the caller is then the deepest to explain the change.
const LEAST_VIA_PART: f64 = 0.2;
/// A callee that explains less is named with "and others".
const SOLE_VIA_PART: f64 = 2.0 / 3.0;
/// A site that owns less of the total on both sides is named by no `via`. This bounds the work.
const LEAST_VIA_SHARE: f64 = 0.0005;
/// A share delta under this, in pp, shows as 0.0 and has no direction to explain.
const LEAST_POINTS: f64 = 0.05;

/// The site that a caller inherits its change from, or with no baseline its weight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Via {
    pub site: SiteId,
    /// How much of the caller's change it explains.
    part: f64,
    /// That site's own change is within noise, or is not known.
    is_noise: bool,
    /// The caller's own weight explains enough of its change to make it a culprit too.
    pub is_shared: bool,
}

impl Via {
    pub fn is_sole(self) -> bool {
        self.part >= SOLE_VIA_PART
    }

    /// Whether it is worth naming beside a caller whose own figures say little.
    pub fn stands_out(self) -> bool {
        !self.is_noise && (self.is_sole() || !self.is_shared)
    }
}

/// Fills in every site's `own` and `via`.
pub(super) fn trace(comparison: &Comparison, options: &Options, verdicts: &Verdicts, sites: &mut Sites) {
    if sites.len() == 0 {
        return;
    }
    let mut paths = Paths { links: Vec::new(), owned: vec![Vec::new(); sites.len()] };
    for side in SIDES {
        for (at, run) in runs(comparison, side).iter().enumerate() {
            paths.add(run, side, weight_scale(comparison, side, run), &sites.of_run(side, at));
        }
    }
    for id in sites.ids() {
        paths.owned[id.index()].iter().for_each(|&(_, weights)| add(&mut sites[id].own, weights));
    }
    if options.basis == Basis::Inclusive {
        let mut under = vec![Weights::default(); sites.len()];
        for culprit in sites.ids() {
            if may_be_named(comparison, &sites[culprit]) {
                let is_noise = !sites[culprit].has_delta()
                    || verdicts.is_noise(comparison, &sites[culprit], options.basis);
                for caller in paths.callers(culprit, &mut under) {
                    let inherited = std::mem::take(&mut under[caller.index()]);
                    offer(comparison, options.metric, &mut sites[caller], (culprit, is_noise), inherited);
                }
            }
        }
    }
}

/// Whether a function does next to nothing but call the workspace's other functions.
pub(super) fn is_wrapper(comparison: &Comparison, site: &Site) -> bool {
    site.own.current < (WRAPPER_PART * site.inclusive.current).min(WRAPPER_SHARE * comparison.totals.current)
}

/// What one of a run's stack weights is worth in its side's mean.
pub(super) fn weight_scale(comparison: &Comparison, side: Which, run: &Run) -> f64 {
    let scale = if side == Which::Baseline { comparison.baseline_scale } else { 1.0 };
    run.tree.convert(1.0) * scale / runs(comparison, side).len() as f64
}

fn may_be_named(comparison: &Comparison, site: &Site) -> bool {
    let matters = |side| site.own.of(side) > LEAST_VIA_SHARE * comparison.totals.of(side);
    let is_measured = site.has_delta() || site.inclusive.baseline > 0.0 || comparison.baseline().is_none();
    is_measured && !site.is_top_level() && SIDES.into_iter().any(matters)
}

/// Makes `culprit` the caller's `via` if it explains the most so far. A real change goes before noise.
fn offer(
    comparison: &Comparison,
    metric: Metric,
    caller: &mut Site,
    (culprit, is_noise): (SiteId, bool),
    inherited: Weights,
) {
    let totals = comparison.totals;
    let has_points = caller.inclusive.share_delta(totals).is_some_and(|points| points.abs() >= LEAST_POINTS);
    let metric = if has_points { metric } else { Metric::Absolute };
    let part_of =
        |weights: Weights| Some(weights.change(metric, totals)? / caller.inclusive.change(metric, totals)?);
    let is_shared = match comparison.baseline() {
        Some(_) => part_of(caller.own).is_none_or(|part| part >= LEAST_OWN_PART),
        None => !is_wrapper(comparison, caller),
    };
    let Some(part) = part_of(inherited).filter(|part| part.is_finite()) else { return };
    if part >= LEAST_VIA_PART
        && caller.via.is_none_or(|known| (!is_noise, part) > (!known.is_noise, known.part))
    {
        caller.via = Some(Via { site: culprit, part, is_noise, is_shared });
    }
}

/// The stacks of both sides, cut down to their distinct sites.
struct Paths {
    /// A path is a site on top of a shorter path.
    links: Vec<(Option<u32>, SiteId)>,
    /// By site: what it owns at the end of each path.
    owned: Vec<Vec<(u32, Weights)>>,
}

impl Paths {
    fn add(&mut self, run: &Run, side: Which, scale: f64, site_of: &[Option<SiteId>]) {
        let nodes = &run.tree.nodes;
        // By node: its deepest site, and its path.
        let mut ends: Vec<Option<(SiteId, u32)>> = vec![None; nodes.len()];
        // By site: the nodes before this one are below it, so it is on their path already.
        let mut open_until = vec![0; self.owned.len()];
        for (at, node) in nodes.iter().enumerate().skip(1) {
            let above = ends[node.parent as usize];
            ends[at] = match site_of[node.function.index()] {
                None => above,
                Some(site) if (at as u32) < open_until[site.index()] => above.map(|(_, path)| (site, path)),
                Some(site) => {
                    open_until[site.index()] = node.end;
                    Some((site, self.extend(above.map(|(_, path)| path), site)))
                }
            };
            if let Some((site, path)) = ends[at].filter(|_| node.self_weight > 0.0) {
                let mut weights = Weights::default();
                *(if side == Which::Baseline { &mut weights.baseline } else { &mut weights.current }) =
                    node.self_weight * scale;
                self.owned[site.index()].push((path, weights));
            }
        }
    }

    fn extend(&mut self, path: Option<u32>, site: SiteId) -> u32 {
        self.links.push((path, site));
        self.links.len() as u32 - 1
    }

    /// The sites above `site`, with what it owns below each of them added to `under`.
    fn callers(&self, site: SiteId, under: &mut [Weights]) -> Vec<SiteId> {
        let mut callers = Vec::new();
        for &(path, weights) in &self.owned[site.index()] {
            let links = std::iter::successors(Some(self.links[path as usize]), |link| {
                Some(self.links[link.0? as usize])
            });
            for (_, caller) in links.filter(|&(_, caller)| caller != site) {
                if under[caller.index()].combined() == 0.0 {
                    callers.push(caller);
                }
                add(&mut under[caller.index()], weights);
            }
        }
        callers
    }
}

fn add(sum: &mut Weights, weights: Weights) {
    sum.baseline += weights.baseline;
    sum.current += weights.current;
}
