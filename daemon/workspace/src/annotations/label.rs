//! The words and the tone of a hint.

use std::cmp::Ordering;

use flameline_analysis::{Basis, Comparison, Metric, Weights, Which};
use flameline_render::format;
use flameline_source::Spot;
use flameline_symbols::names;

use super::culprit::{Via, is_wrapper};
use super::site::{Site, SiteId, Standing};
use super::verdict::Verdicts;
use super::{Options, Tone};

pub(super) const SEPARATOR: &str = " · ";
/// A change under this many pp gets no hint...
const LEAST_POINTS: f64 = 0.1;
/// ...in a function under this share.
const LEAST_SHARE: f64 = 0.5;
/// With no baseline, a function under this share is quiet.
const LEAST_HOT_SHARE: f64 = 1.0;
/// The change in pp, or the share, at which colour is strongest.
const FULL_POINTS: f64 = 10.0;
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
    /// The site to send the reader to.
    pub via: Option<Via>,
    /// What the list of largest changes is sorted by.
    size: f64,
}

impl Hint {
    fn is_loud(&self) -> bool {
        self.is_shown && self.tone != Tone::Quiet
    }
}

pub(super) fn write_all(comparison: &Comparison, options: &Options, verdicts: &Verdicts, sites: &mut [Site]) {
    for at in 0..sites.len() {
        let site = &sites[at];
        sites[at].hint = match site.has_delta() {
            true => change_hint(comparison, options, verdicts, site, sites),
            false => weight_hint(comparison, options.basis, site),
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

/// Loud before quiet, and then the larger first.
pub(super) fn compare(comparison: &Comparison, a: &Site, b: &Site) -> Ordering {
    (b.hint.is_loud().cmp(&a.hint.is_loud()))
        .then(b.hint.size.total_cmp(&a.hint.size))
        .then(b.inclusive.current.total_cmp(&a.inclusive.current))
        .then_with(|| comparison.compare_identities(a.row(), b.row()))
}

/// `▪ 12.0% · 120 ms`, and its strength.
pub(super) fn heat_label(comparison: &Comparison, weight: f64) -> (String, f64) {
    let strength = 100.0 * weight / comparison.totals.current / FULL_SHARE;
    (format!("▪ {}", share_and_weight(comparison, weight)), strength.min(1.0))
}

/// A site as the source names it, which is shorter than a linker's or a JVM's name.
pub(super) fn short_name(comparison: &Comparison, site: &Site) -> String {
    let name = match (site.found.spot, site.found.file.outline()) {
        (Spot::Definition(id), Some(outline)) => outline.qualified_name(id),
        _ => names::tidy(comparison.identity(site.row()).name).into_owned(),
    };
    let cut = name.char_indices().nth(LONGEST_NAME).map(|(at, _)| format!("{}…", &name[..at]));
    format::printable(cut.as_ref().unwrap_or(&name)).into_owned()
}

/// `▲ +12.4 pp · 31.0% · +310 ms`
fn change_hint(
    comparison: &Comparison,
    options: &Options,
    verdicts: &Verdicts,
    site: &Site,
    sites: &[Site],
) -> Hint {
    let (totals, weights) = (comparison.totals, site.weights(options.basis));
    let (points, share) = (weights.share_delta(totals), weights.share(Which::Current, totals));
    let change = weights.change(options.metric, totals).unwrap_or(0.0);
    let (judge, row) = verdicts.of(comparison, site);

    let mut parts = numbers(comparison, options.metric, site.standing, weights);
    let has_direction = !parts[0].starts_with('0') && change != 0.0;
    if site.standing == Standing::Compared && has_direction {
        parts[0].insert_str(0, if change > 0.0 { "▲ " } else { "▼ " });
    }
    let is_noise = verdicts.is_noise(comparison, site, options.basis);
    let is_slight = !has_direction || judge.is_quiet(row, options.basis, options.metric);
    let via =
        site.via.filter(|via| if is_noise || via.is_shared { is_slight && via.stands_out() } else { true });
    parts.extend(is_noise.then(|| "~ noise".into()));
    if let Some(via) = via {
        let others = if via.is_sole() { "" } else { " and others" };
        parts.push(format!("via {}{others}", short_name(comparison, &sites[via.site.index()])));
    }
    let is_quiet = is_slight || via.is_some();
    let absolute_points = 100.0 * weights.delta() / totals.baseline.max(totals.current);
    let size = if options.metric == Metric::Share { change } else { absolute_points }.abs();
    Hint {
        label: parts.join(SEPARATOR),
        tone: match () {
            _ if is_quiet => Tone::Quiet,
            _ if change > 0.0 => Tone::More,
            _ => Tone::Less,
        },
        strength: (size / FULL_POINTS).min(1.0),
        is_shown: points.unwrap_or(absolute_points).abs() >= LEAST_POINTS - 1e-9
            || share.is_some_and(|share| share >= LEAST_SHARE),
        via,
        size,
    }
}

fn numbers(comparison: &Comparison, metric: Metric, standing: Standing, weights: Weights) -> Vec<String> {
    let points = weights.share_delta(comparison.totals).map_or(format::UNAVAILABLE.into(), format::points);
    let share = format::share_of(weights.current, comparison.totals.current);
    let delta = format::delta(weights.delta(), comparison.dimension());
    match (standing, metric) {
        (Standing::Newly, _) => vec!["newly observed".into(), share, delta],
        (Standing::NoLonger, _) => vec!["no longer observed".into(), share, delta],
        (_, Metric::Share) => vec![points, share, delta],
        (_, Metric::Absolute) => vec![delta, share, points],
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
        via: site.via.filter(|via| site.standing == Standing::Alone && !via.is_shared),
        size,
    }
}

fn share_and_weight(comparison: &Comparison, weight: f64) -> String {
    let share = format::share_of(weight, comparison.totals.current);
    format!("{share}{SEPARATOR}{}", format::weight(weight, comparison.dimension()))
}
