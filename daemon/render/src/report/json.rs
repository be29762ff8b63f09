//! The JSON reports. Their keys are a contract: add to them, never rename or remove.

use std::io::{self, Write};

use flameline_analysis::{
    Basis, ConfidenceInterval, Cost, Culprit, Difference, Matching, Metric, Normalize, Observed, RowId,
    Verdict, Weights, Which,
};
use flameline_blame::Answer;
use flameline_load::{Hashes, InputHash};
use flameline_model::{CountPair, Dimension, Identity, Warning};
use serde::Serialize;

use super::cases::{self, CaseRow};
use super::number::Number;
use super::{Neighbours, Ranking};
use crate::headline;
use crate::words;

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
    let Ranking { answer, basis, metric } = ranking;
    let (total_verdict, total_interval) = answer.total_judgement();
    let evidence = answer.evidence();
    Delta {
        matching: answer.matching(),
        basis,
        metric,
        unit: answer.dimension(),
        normalize: answer.normalize,
        baseline_scale: Number(answer.baseline_scale),
        baseline: side(answer, Which::Baseline, hashes[0], evidence.baseline.samples),
        current: side(answer, Which::Current, hashes[1], evidence.current.samples),
        total_delta: Number(answer.totals.delta()),
        total_delta_percent: answer.totals.delta_percent().map(Number),
        total_verdict,
        total_interval,
        cost: answer.cost(),
        measured: measured(answer),
        cases: cases::rows(answer),
        culprits: culprits(answer),
        headline: headline::of(answer),
        functions: ranking.rows().into_iter().map(|row| delta_row(answer, row, basis)).collect(),
        warnings: &answer.warnings,
    }
}

/// `None` for plain profiles.
pub fn measured(answer: &Answer) -> Option<Timed> {
    let measured = answer.measured()?;
    let change = MeasuredChange::from;
    Some(Timed {
        pairs: measured.pairs,
        at_once: measured.at_once,
        cpu: measured.cpu.map(change),
        wall: change(measured.wall),
        peak_memory: measured.peak_memory.map(change),
        allocated: answer.allocated().map(change),
        outside_cases: measured.outside_cases.map(change),
    })
}

/// The largest first.
pub fn culprits(answer: &Answer) -> Vec<CulpritRow<'_>> {
    let culprit = |culprit: &Culprit| CulpritRow {
        identity: culprit.function.map_or(Identity::named(words::WAITING), |row| answer.identity(row)),
        cost: culprit.difference.cost,
        calls: culprit.function.and_then(|row| answer.calls(row)).map(CountData::from),
    };
    answer.changes().into_iter().flat_map(|changes| changes.risen()).map(culprit).collect()
}

pub fn hotspots(out: &mut dyn Write, ranking: Ranking<'_>) -> io::Result<()> {
    let answer = ranking.answer;
    let hotspot = |row: RowId| Hotspot {
        identity: answer.identity(row),
        self_weight: Number(answer.row(row).self_weight.current),
        inclusive: Number(answer.row(row).inclusive.current),
    };
    let report = Hotspots {
        thread: answer.current().thread(),
        unit: answer.dimension(),
        total: Number(answer.totals.current),
        unattributed: Number(answer.unattributed.current),
        left_out: Number(answer.current().left_out()),
        warnings: &answer.warnings,
        functions: ranking.rows().into_iter().map(hotspot).collect(),
    };
    write(out, &report)
}

pub fn neighbours(out: &mut dyn Write, found: &Neighbours<'_>) -> io::Result<()> {
    let answer = found.answer;
    let baseline = |weights: Weights| answer.baseline().map(|_| Number(weights.baseline));
    let weighed = |row, weights: Weights| Weighed {
        identity: answer.identity(row),
        weight: Number(weights.current),
        baseline: baseline(weights),
    };
    let report = Related {
        thread: answer.current().thread(),
        unit: answer.dimension(),
        total: Number(answer.totals.current),
        matched_weight: Number(found.matched_weight.current),
        baseline_total: baseline(answer.totals),
        matched: found.matched.iter().map(|&row| weighed(row, answer.row(row).inclusive)).collect(),
        warnings: &answer.warnings,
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
    cases: Vec<CaseRow<'a>>,
    culprits: Vec<CulpritRow<'a>>,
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
    allocated: Option<MeasuredChange>,
    outside_cases: Option<MeasuredChange>,
}

#[derive(Serialize)]
pub struct MeasuredChange {
    baseline: Number,
    current: Number,
    cost: Cost,
}

impl From<Difference> for MeasuredChange {
    fn from(Difference { cost, weights, .. }: Difference) -> Self {
        Self { baseline: Number(weights.baseline), current: Number(weights.current), cost }
    }
}

#[derive(Serialize)]
pub struct CountData {
    baseline: u64,
    current: u64,
    approximate: bool,
}

impl From<CountPair> for CountData {
    fn from(counts: CountPair) -> Self {
        Self { baseline: counts.baseline, current: counts.current, approximate: counts.is_approximate() }
    }
}

#[derive(Serialize)]
pub struct CulpritRow<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    cost: Cost,
    calls: Option<CountData>,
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

fn side<'a>(answer: &'a Answer, which: Which, hashes: &'a Hashes, samples: Option<f64>) -> Option<Side<'a>> {
    let side = answer.side(which)?;
    Some(Side {
        path: &side.label,
        sha256: &hashes.sha256,
        runs: side.runs().len(),
        thread: side.thread(),
        total: Number(answer.totals.of(which)),
        unattributed: Number(answer.unattributed.of(which)),
        left_out: Number(answer.mean(|side, run| answer.runs(side)[run].left_out).of(which)),
        value_type: &side.runs()[0].value_type,
        samples: samples.map(Number),
        duration_ms: side.duration_ms().map(Number),
        inputs: &hashes.inputs,
    })
}

/// Waiting has no row, so it gets one with its own weights.
pub(super) fn culprit_row<'a>(answer: &'a Answer, culprit: &Culprit, basis: Basis) -> DeltaRow<'a> {
    let (cost, weights) = (culprit.difference.cost, culprit.difference.weights);
    culprit.function.map(|row| delta_row(answer, row, basis)).unwrap_or_else(|| DeltaRow {
        identity: Identity::named(words::WAITING),
        observed: Observed::Both,
        moved: false,
        self_weight: change(answer, weights),
        inclusive: change(answer, weights),
        paired_with: None,
        verdict: cost.verdict,
        share_interval: None,
        own_change: Some(Number(cost.percent)),
        own_interval: cost.interval,
    })
}

fn change(answer: &Answer, weights: Weights) -> Change {
    Change {
        baseline: Number(weights.baseline),
        current: Number(weights.current),
        delta: Number(weights.delta()),
        share_delta: weights.share_delta(answer.totals).map(Number),
    }
}

fn delta_row(answer: &Answer, id: RowId, basis: Basis) -> DeltaRow<'_> {
    let (row, judgement) = (answer.row(id), answer.judgement(id, basis));
    DeltaRow {
        identity: answer.identity(id),
        observed: row.observed,
        moved: row.moved,
        self_weight: change(answer, row.self_weight),
        inclusive: change(answer, row.inclusive),
        paired_with: answer.paired_with(id).filter(|_| answer.matching() == Matching::Follow),
        verdict: judgement.verdict,
        share_interval: judgement.share_interval,
        own_change: judgement.cost.map(|cost| Number(cost.percent)),
        own_interval: judgement.cost.and_then(|cost| cost.interval),
    }
}
