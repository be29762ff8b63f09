//! Two sides, or one, as rows of paired functions. Every weight and share that is shown comes from here.

use std::cmp::Reverse;
use std::sync::Arc;

use flameline_model::{ALLOCATED, Activity, Dimension, FunctionId, Identity, Profile};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::pairing::Pairing;
use crate::series::ByRow;
use crate::side::Sides;
use crate::weights::{settle, sort_key};
use crate::{
    Basis, Error, Matching, Member, Metric, Normalize, RowId, Run, Series, Side, Totals, Weights, Which,
};

/// With no baseline they describe the current side alone, and baseline weights are 0.
#[derive(Debug)]
pub struct Numbers {
    pub normalize: Option<Normalize>,
    pub totals: Weights,
    /// Part of `totals`.
    pub unattributed: Weights,
    /// What every baseline weight was multiplied by: 1 unless they are normalized.
    pub baseline_scale: f64,
    sides: Sides,
    pairing: Pairing,
    rows: Vec<Row>,
    run_totals: ByRow<Totals>,
}

/// One function on both sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub self_weight: Weights,
    pub inclusive: Weights,
    pub observed: Observed,
    /// The row has one side only, and `follow` would pair it.
    pub moved: bool,
    /// The row may hold several distinct functions, which the matching cannot tell apart.
    pub merged: bool,
}

/// Which profiles have a function with positive weight. It says nothing about the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(export)]
pub enum Observed {
    /// Also every row of a comparison with no baseline.
    Both,
    Newly,
    NoLonger,
}

impl Row {
    pub fn weights(&self, basis: Basis) -> Weights {
        match basis {
            Basis::SelfWeight => self.self_weight,
            Basis::Inclusive => self.inclusive,
        }
    }
}

impl Numbers {
    pub(crate) fn new(sides: Sides, pairing: Pairing, normalize: Option<Normalize>) -> Result<Self, Error> {
        let baseline_scale =
            sides.baseline.as_ref().map_or(Ok(1.0), |side| scale(side, &sides.current, normalize))?;
        let run_totals =
            sides.map_runs(|side, at, run| run.totals_by(|function| pairing.row_of(side, at, function)));
        let mut numbers = Self {
            normalize,
            totals: Weights::default(),
            unattributed: Weights::default(),
            baseline_scale,
            run_totals: ByRow::new(pairing.len(), run_totals),
            sides,
            pairing,
            rows: Vec::new(),
        };
        numbers.totals = numbers.mean(|side, run| numbers.runs(side)[run].total);
        numbers.unattributed = numbers.mean(|side, run| numbers.runs(side)[run].unattributed);
        let rows = (0..numbers.pairing.len()).into_par_iter().with_min_len(4096);
        numbers.rows = rows.map(|row| numbers.make_row(RowId::new(row))).collect();
        Ok(numbers)
    }

    /// The matching that applied, whether it was chosen or not.
    pub fn matching(&self) -> Matching {
        self.pairing.matching
    }

    pub fn baseline(&self) -> Option<&Side> {
        self.sides.baseline.as_ref()
    }

    pub fn current(&self) -> &Side {
        &self.sides.current
    }

    pub fn side(&self, which: Which) -> Option<&Side> {
        self.sides.get(which)
    }

    /// Empty for a baseline that is not there.
    pub fn runs(&self, side: Which) -> &[Arc<Run>] {
        self.sides.runs(side)
    }

    /// Every run with its side and its index there, the baseline's first.
    pub fn all_runs(&self) -> impl Iterator<Item = (Which, usize, &Arc<Run>)> {
        self.sides.all_runs()
    }

    /// What `work` makes of each run, by side. All runs of both sides share the cores.
    pub fn map_runs<T: Send>(&self, work: impl Fn(Which, usize, &Run) -> T + Sync) -> [Vec<T>; 2] {
        self.sides.map_runs(work)
    }

    pub fn dimension(&self) -> Dimension {
        self.current().dimension()
    }

    /// Indexed by [`RowId`], in no particular order.
    /// Whether the weights are the bytes that the two sides of one recording allocated.
    pub fn are_recorded_allocations(&self) -> bool {
        self.current().runs()[0].value_type == ALLOCATED
            && self.baseline().is_some_and(|baseline| baseline.took_turns_with(self.current()))
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn row(&self, row: RowId) -> &Row {
        &self.rows[row.index()]
    }

    pub fn row_ids(&self) -> impl ExactSizeIterator<Item = RowId> + Clone + use<> {
        (0..self.rows.len()).map(RowId::new)
    }

    /// The current side's identity, or the baseline's when the row has no other. Of several, the lowest line.
    pub fn identity(&self, row: RowId) -> Identity<'_> {
        self.identity_of(self.representative(row))
    }

    /// The baseline's identity, when the row pairs two that differ.
    pub fn paired_with(&self, row: RowId) -> Option<Identity<'_>> {
        let baseline = self.identity_of(self.members(row, Which::Baseline).next()?);
        (baseline != self.identity(row)).then_some(baseline)
    }

    pub fn module(&self, row: RowId) -> Option<&str> {
        let member = self.representative(row);
        self.profile_of(member).module(member.function)
    }

    pub fn kind(&self, row: RowId) -> Option<&str> {
        let member = self.representative(row);
        self.profile_of(member).kind(member.function)
    }

    pub fn activity(&self, row: RowId) -> Option<Activity> {
        let member = self.representative(row);
        self.profile_of(member).activity(member.function)
    }

    /// The distinct identities that one side has in a row, lowest line first.
    pub fn members(&self, row: RowId, side: Which) -> impl Iterator<Item = Member> + '_ {
        self.pairing.members(row).iter().copied().filter(move |member| member.side == side)
    }

    pub fn identity_of(&self, member: Member) -> Identity<'_> {
        member.identity(&self.sides)
    }

    pub fn profile_of(&self, member: Member) -> &Profile {
        member.profile(&self.sides)
    }

    /// The row of a function of one run, or `None` if that run did not observe it.
    #[inline]
    pub fn row_of(&self, side: Which, run: usize, function: FunctionId) -> Option<RowId> {
        self.pairing.row_of(side, run, function)
    }

    /// A row's weight in each run.
    pub fn series(&self, row: RowId, basis: Basis) -> Series {
        self.run_totals.series(row, |totals| {
            if basis == Basis::Inclusive { totals.inclusive } else { totals.self_weight }
        })
    }

    pub fn series_of(&self, weight_in_run: impl Fn(Which, usize) -> f64) -> Series {
        Series(
            Which::BOTH.map(|side| (0..self.runs(side).len()).map(|run| weight_in_run(side, run)).collect()),
        )
    }

    /// Every row, by the magnitude of its change, or by its weight when there is no baseline. Ties go to the
    /// larger absolute delta, the heavier row and then the identity, so the order of a file never shows.
    pub fn ranked(&self, basis: Basis, metric: Metric) -> Vec<RowId> {
        let key = |id: RowId| {
            let row = self.row(id);
            let weights = row.weights(basis);
            let change = weights.change(metric, self.totals).unwrap_or(0.0);
            let sizes = [change, weights.delta(), weights.combined(), row.inclusive.combined()];
            (Reverse(sizes.map(|size| sort_key(settle(size.abs())))), id)
        };
        let mut keyed: Vec<_> = self.row_ids().map(key).collect();
        keyed.par_sort_unstable_by_key(|&(sizes, _)| sizes);
        keyed.par_chunk_by_mut(|a, b| a.0 == b.0).for_each(|ties| self.sort_by_identity(ties, |tie| tie.1));
        keyed.into_iter().map(|(_, id)| id).collect()
    }

    /// A total order of rows that does not depend on the order of anything in the files.
    pub fn compare_identities(&self, a: RowId, b: RowId) -> std::cmp::Ordering {
        self.order_key(a).cmp(&self.order_key(b))
    }

    /// Sorts as by [`Self::compare_identities`], but finds each identity only once.
    pub(crate) fn sort_by_identity<T>(&self, items: &mut [T], row_of: impl Fn(&T) -> RowId) {
        items.sort_by_cached_key(|item| self.order_key(row_of(item)));
    }

    fn order_key(&self, row: RowId) -> (Identity<'_>, u8) {
        (self.identity(row), self.row(row).observed as u8)
    }

    /// Turns sums over each side's runs into the sides' weights: their means, normalized.
    pub fn side_weights(&self, sums: Weights) -> Weights {
        let baseline = self.baseline().map_or(0.0, |side| side.mean(sums.baseline));
        let scaled =
            if self.baseline_scale == 1.0 { baseline } else { settle(baseline * self.baseline_scale) };
        Weights { baseline: scaled, current: self.current().mean(sums.current) }
    }

    /// The sides' weights of anything that has a weight in each run.
    pub fn mean(&self, weight_in_run: impl Fn(Which, usize) -> f64) -> Weights {
        let mut sums = Weights::default();
        self.sides.all_runs().for_each(|(side, run, _)| sums.add_to(side, weight_in_run(side, run)));
        self.side_weights(sums)
    }

    fn representative(&self, row: RowId) -> Member {
        self.members(row, Which::Current).next().unwrap_or_else(|| self.pairing.members(row)[0])
    }

    fn make_row(&self, row: RowId) -> Row {
        let has = |side| self.members(row, side).next().is_some();
        let observed = match (has(Which::Baseline), has(Which::Current)) {
            (true, false) => Observed::NoLonger,
            (false, true) if self.baseline().is_some() => Observed::Newly,
            _ => Observed::Both,
        };
        let (mut self_weight, mut inclusive) = (Weights::default(), Weights::default());
        for (side, _, totals) in self.run_totals.of(row) {
            self_weight.add_to(side, totals.self_weight);
            inclusive.add_to(side, totals.inclusive);
        }
        Row {
            self_weight: self.side_weights(self_weight),
            inclusive: self.side_weights(inclusive),
            observed,
            moved: self.pairing.moved[row.index()],
            merged: self.pairing.merged[row.index()],
        }
    }
}

fn scale(baseline: &Side, current: &Side, normalize: Option<Normalize>) -> Result<f64, Error> {
    let duration =
        |side: &Side| side.duration_ms().ok_or_else(|| Error::NoDuration { side: side.label.clone() });
    Ok(match normalize {
        Some(Normalize::Duration) => duration(current)? / duration(baseline)?,
        Some(Normalize::Total) if baseline.total() > 0.0 && current.total() > 0.0 => {
            current.total() / baseline.total()
        }
        _ => 1.0,
    })
}
