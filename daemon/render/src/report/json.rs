//! The JSON reports. Their keys are a contract: add to them, never rename or remove.

use std::io::{self, Write};

use flameline_analysis::{
    Basis, Cause, Comparison, ConfidenceInterval, Cost, Difference, Matching, Metric, Normalize, Observed,
    RowId, Verdict, Weights, Which,
};
use flameline_model::{Dimension, Identity, Warning};
use serde::Serialize;

use super::number::Number;
use super::{Hashes, InputHash, Neighbours, Ranking};
use crate::answer;

/// Writes any report: indented, and ending in a newline.
pub fn write(out: &mut dyn Write, report: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    out.write_all(b"\n")
}

/// `hashes` are the baseline's and the current side's.
pub fn delta(out: &mut dyn Write, ranking: Ranking<'_>, hashes: [&Hashes; 2]) -> io::Result<()> {
    write(out, &delta_report(ranking, hashes))
}

pub(super) fn delta_report<'a>(ranking: Ranking<'a>, hashes: [&'a Hashes; 2]) -> impl Serialize + 'a {
    let Ranking { comparison, basis, metric } = ranking;
    let (total_verdict, total_interval) = comparison.total_judgement();
    let evidence = comparison.evidence();
    Delta {
        matching: comparison.matching(),
        basis,
        metric,
        unit: comparison.dimension(),
        normalize: comparison.normalize,
        baseline_scale: Number(comparison.baseline_scale),
        baseline: side(comparison, Which::Baseline, hashes[0], evidence.baseline.samples),
        current: side(comparison, Which::Current, hashes[1], evidence.current.samples),
        total_delta: Number(comparison.totals.delta()),
        total_delta_percent: comparison.totals.delta_percent().map(Number),
        total_verdict,
        total_interval,
        cost: comparison.changes().map(|changes| changes.whole.cost),
        measured: measured(comparison),
        culprits: culprits(comparison),
        headline: answer::headline(comparison),
        functions: ranking.rows().into_iter().map(|row| delta_row(comparison, row, basis)).collect(),
        warnings: &comparison.warnings,
    }
}

/// `None` for plain profiles.
pub fn measured(comparison: &Comparison) -> Option<Timed> {
    let measured = comparison.measured()?;
    let change = |Difference { cost, weights, .. }| MeasuredChange {
        baseline: Number(weights.baseline),
        current: Number(weights.current),
        cost,
    };
    Some(Timed {
        pairs: measured.pairs,
        at_once: measured.at_once,
        cpu: measured.cpu.map(change),
        wall: change(measured.wall),
        peak_memory: measured.peak_memory.map(change),
    })
}

/// The dearest first.
pub fn culprits(comparison: &Comparison) -> Vec<Culprit<'_>> {
    let culprit = |cause: &Cause| Culprit {
        identity: cause.function.map_or(Identity::named(answer::WAITING), |row| comparison.identity(row)),
        cost: cause.difference.cost,
    };
    comparison.changes().into_iter().flat_map(|changes| changes.culprits()).map(culprit).collect()
}

pub fn hotspots(out: &mut dyn Write, ranking: Ranking<'_>) -> io::Result<()> {
    let comparison = ranking.comparison;
    let hotspot = |row: RowId| Hotspot {
        identity: comparison.identity(row),
        self_weight: Number(comparison.row(row).self_weight.current),
        inclusive: Number(comparison.row(row).inclusive.current),
    };
    let report = Hotspots {
        thread: comparison.current().thread(),
        unit: comparison.dimension(),
        total: Number(comparison.totals.current),
        unattributed: Number(comparison.unattributed.current),
        left_out: Number(comparison.current().left_out()),
        warnings: &comparison.warnings,
        functions: ranking.rows().into_iter().map(hotspot).collect(),
    };
    write(out, &report)
}

pub fn neighbours(out: &mut dyn Write, found: &Neighbours<'_>) -> io::Result<()> {
    let comparison = found.comparison;
    let baseline = |weights: Weights| comparison.baseline().map(|_| Number(weights.baseline));
    let weighed = |row, weights: Weights| Weighed {
        identity: comparison.identity(row),
        weight: Number(weights.current),
        baseline: baseline(weights),
    };
    let report = Related {
        thread: comparison.current().thread(),
        unit: comparison.dimension(),
        total: Number(comparison.totals.current),
        matched_weight: Number(found.matched_weight.current),
        baseline_total: baseline(comparison.totals),
        matched: found.matched.iter().map(|&row| weighed(row, comparison.row(row).inclusive)).collect(),
        warnings: &comparison.warnings,
        functions: found
            .neighbours
            .iter()
            .map(|neighbour| weighed(neighbour.row, neighbour.weight))
            .collect(),
    };
    write(out, &report)
}

#[derive(Serialize)]
struct Delta<'a> {
    #[serde(rename = "match")]
    matching: Matching,
    basis: Basis,
    metric: Metric,
    unit: Dimension,
    normalize: Option<Normalize>,
    baseline_scale: Number,
    baseline: Option<Side<'a>>,
    current: Option<Side<'a>>,
    total_delta: Number,
    total_delta_percent: Option<Number>,
    total_verdict: Verdict,
    total_interval: Option<ConfidenceInterval>,
    cost: Option<Cost>,
    measured: Option<Timed>,
    culprits: Vec<Culprit<'a>>,
    headline: String,
    functions: Vec<DeltaRow<'a>>,
    warnings: &'a [Warning],
}

#[derive(Serialize)]
pub struct Timed {
    pairs: usize,
    at_once: bool,
    cpu: Option<MeasuredChange>,
    wall: MeasuredChange,
    peak_memory: Option<MeasuredChange>,
}

#[derive(Serialize)]
struct MeasuredChange {
    baseline: Number,
    current: Number,
    cost: Cost,
}

#[derive(Serialize)]
pub struct Culprit<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    cost: Cost,
}

#[derive(Serialize)]
struct Side<'a> {
    path: &'a str,
    sha256: &'a str,
    runs: usize,
    thread: Option<String>,
    total: Number,
    unattributed: Number,
    left_out: Number,
    value_type: &'a str,
    samples: Option<Number>,
    duration_ms: Option<Number>,
    inputs: &'a [InputHash],
}

#[derive(Serialize)]
pub(super) struct DeltaRow<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    observed: Observed,
    moved: bool,
    #[serde(rename = "self")]
    self_weight: Change,
    inclusive: Change,
    paired_with: Option<Identity<'a>>,
    verdict: Verdict,
    share_interval: Option<ConfidenceInterval>,
    own_change: Option<Number>,
    own_interval: Option<ConfidenceInterval>,
}

#[derive(Serialize)]
struct Change {
    baseline: Number,
    current: Number,
    delta: Number,
    share_delta: Option<Number>,
}

#[derive(Serialize)]
struct Hotspots<'a> {
    thread: Option<String>,
    unit: Dimension,
    total: Number,
    unattributed: Number,
    left_out: Number,
    warnings: &'a [Warning],
    functions: Vec<Hotspot<'a>>,
}

#[derive(Serialize)]
struct Hotspot<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    #[serde(rename = "self")]
    self_weight: Number,
    inclusive: Number,
}

#[derive(Serialize)]
struct Related<'a> {
    thread: Option<String>,
    unit: Dimension,
    total: Number,
    matched_weight: Number,
    baseline_total: Option<Number>,
    matched: Vec<Weighed<'a>>,
    warnings: &'a [Warning],
    functions: Vec<Weighed<'a>>,
}

#[derive(Serialize)]
struct Weighed<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    weight: Number,
    baseline: Option<Number>,
}

fn side<'a>(
    comparison: &'a Comparison,
    which: Which,
    hashes: &'a Hashes,
    samples: Option<f64>,
) -> Option<Side<'a>> {
    let side = comparison.side(which)?;
    Some(Side {
        path: &side.label,
        sha256: &hashes.sha256,
        runs: side.runs().len(),
        thread: side.thread(),
        total: Number(comparison.totals.of(which)),
        unattributed: Number(comparison.unattributed.of(which)),
        left_out: Number(comparison.mean(|side, run| comparison.runs(side)[run].left_out).of(which)),
        value_type: &side.runs()[0].value_type,
        samples: samples.map(Number),
        duration_ms: side.duration_ms().map(Number),
        inputs: &hashes.inputs,
    })
}

/// Waiting has no row, so it gets one with its own weights.
pub(super) fn cause_row<'a>(comparison: &'a Comparison, cause: &Cause, basis: Basis) -> DeltaRow<'a> {
    let (cost, weights) = (cause.difference.cost, cause.difference.weights);
    cause.function.map(|row| delta_row(comparison, row, basis)).unwrap_or_else(|| DeltaRow {
        identity: Identity::named(answer::WAITING),
        observed: Observed::Both,
        moved: false,
        self_weight: change(comparison, weights),
        inclusive: change(comparison, weights),
        paired_with: None,
        verdict: cost.verdict,
        share_interval: None,
        own_change: Some(Number(cost.percent)),
        own_interval: cost.interval,
    })
}

fn change(comparison: &Comparison, weights: Weights) -> Change {
    Change {
        baseline: Number(weights.baseline),
        current: Number(weights.current),
        delta: Number(weights.delta()),
        share_delta: weights.share_delta(comparison.totals).map(Number),
    }
}

fn delta_row(comparison: &Comparison, id: RowId, basis: Basis) -> DeltaRow<'_> {
    let (row, judgement) = (comparison.row(id), comparison.judgement(id, basis));
    DeltaRow {
        identity: comparison.identity(id),
        observed: row.observed,
        moved: row.moved,
        self_weight: change(comparison, row.self_weight),
        inclusive: change(comparison, row.inclusive),
        paired_with: comparison.paired_with(id).filter(|_| comparison.matching() == Matching::Follow),
        verdict: judgement.verdict,
        share_interval: judgement.share_interval,
        own_change: judgement.cost.map(|cost| Number(cost.percent)),
        own_interval: judgement.cost.and_then(|cost| cost.interval),
    }
}
