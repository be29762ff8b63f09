//! One profile, narrowed to some threads and one value type.

use std::hash::Hash;
use std::sync::Arc;

use flameline_model::Timing;
use flameline_model::{
    Column, Counts, Dimension, FunctionId, MAX_WEIGHT, Measure, MeasureKind, Profile, Recording, StackId,
    Thread, Unit, Warning,
};
use rustc_hash::FxHashMap;

use crate::{Error, Interval, Selection, Span, StackTree, Totals, timing};

/// Everything about one recording that does not depend on what it is compared with.
#[derive(Debug)]
pub struct Run {
    /// Its path or URL, for messages.
    pub label: String,
    pub profile: Arc<Profile>,
    /// Indices into the profile's threads.
    pub threads: Vec<usize>,
    pub value_type: String,
    pub dimension: Dimension,
    pub total: f64,
    /// The weight of empty stacks and gaps. It is part of `total`.
    pub unattributed: f64,
    /// The weight that a [`Filter`](crate::Filter) left out. It is part of `total`, and of nothing else.
    pub left_out: f64,
    /// How many equal, independent samples the weights are worth, where that can be known.
    pub samples: Option<f64>,
    pub tree: Arc<StackTree>,
    /// Indexed by [`FunctionId`], under exact identity.
    pub function_totals: Vec<Totals>,
    pub warnings: Vec<Warning>,
}

impl Run {
    pub fn new(
        label: impl Into<String>,
        profile: Arc<Profile>,
        selection: &Selection,
    ) -> Result<Self, Error> {
        let label = label.into();
        let selected = selection.resolve(&label, &profile)?;
        let columns: Vec<_> = columns(&profile, &selected.threads, &selected.value_type).collect();
        let tree = sum_stacks(&profile, &columns, None);
        let root = tree.nodes[0];
        let total = tree.convert(root.inclusive);
        if !(root.inclusive <= MAX_WEIGHT && total <= MAX_WEIGHT) {
            return Err(Error::TooHeavy { profile: label });
        }
        let own = profile.warnings.iter().chain(columns.iter().flat_map(|(thread, _)| &thread.warnings));
        let mut warnings: Vec<_> =
            own.map(|w| Warning::new(w.code, format!("{label}: {}", w.message))).collect();
        warnings.extend(selected.warning);
        if total == 0.0 {
            warnings.push(Warning::new("no-samples", format!("{label}: no samples")));
        }
        Ok(Self {
            total,
            unattributed: tree.convert(root.self_weight),
            left_out: 0.0,
            samples: effective_samples(&columns),
            function_totals: function_totals(&profile, &tree),
            tree: Arc::new(tree),
            threads: selected.threads,
            value_type: selected.value_type,
            dimension: selected.dimension,
            label,
            profile,
            warnings,
        })
    }

    /// The same run with every stack's weight multiplied by `scale`, and this much weight in no stack.
    pub(crate) fn scaled(&self, scale: f64, unattributed: f64) -> Self {
        let mut tree = StackTree::clone(&self.tree).scaled(scale);
        let in_file_unit = unattributed / tree.convert(1.0);
        let root = &mut tree.nodes[0];
        (root.inclusive, root.self_weight) = (root.inclusive - root.self_weight + in_file_unit, in_file_unit);
        Self {
            label: self.label.clone(),
            profile: self.profile.clone(),
            threads: self.threads.clone(),
            value_type: self.value_type.clone(),
            total: tree.convert(tree.nodes[0].inclusive),
            // Rounded as the total is, so that a run with no stacks has exactly nothing left for them.
            unattributed: tree.convert(in_file_unit),
            function_totals: function_totals(&self.profile, &tree),
            warnings: self.warnings.clone(),
            tree: Arc::new(tree),
            ..*self
        }
    }

    /// The same run with a filtered copy of its profile. Shares stay those of the whole.
    pub(crate) fn part(&self, profile: Profile) -> Self {
        let columns: Vec<_> = columns(&profile, &self.threads, &self.value_type).collect();
        let tree = sum_stacks(&profile, &columns, None).scaled(self.tree.scale());
        Self {
            label: self.label.clone(),
            threads: self.threads.clone(),
            value_type: self.value_type.clone(),
            unattributed: 0.0,
            left_out: crate::weights::settle(self.total - tree.convert(tree.nodes[0].inclusive)),
            function_totals: function_totals(&profile, &tree),
            warnings: self.warnings.clone(),
            tree: Arc::new(tree),
            profile: Arc::new(profile),
            ..*self
        }
    }

    /// The selected threads, each with its column of the selected value type.
    pub fn columns(&self) -> impl Iterator<Item = (&Thread, &Column)> {
        columns(&self.profile, &self.threads, &self.value_type)
    }

    /// The weight of the stacks in all of the profile's threads, whether or not they are selected.
    pub(crate) fn weight_of_all_threads(&self) -> f64 {
        let others = (0..self.profile.threads.len()).filter(|thread| !self.threads.contains(thread));
        let weight = |(thread, column): (&Thread, &Column)| {
            let samples = thread.stacks.iter().zip(&column.weights);
            column.unit.convert(
                samples.filter(|(stack, _)| **stack != StackId::EMPTY).map(|(_, weight)| weight).sum(),
            )
        };
        let others: f64 = columns(&self.profile, &Vec::from_iter(others), &self.value_type).map(weight).sum();
        self.total - self.unattributed + others
    }

    /// The functions with positive inclusive weight.
    pub fn observed(&self) -> impl Iterator<Item = FunctionId> + '_ {
        let totals = self.function_totals.iter().enumerate();
        totals.filter(|(_, totals)| totals.inclusive > 0.0).map(|(index, _)| FunctionId::new(index))
    }

    pub fn is_recorded_as(&self, recording: Recording) -> bool {
        self.columns().any(|(thread, _)| thread.recording == recording)
    }

    pub fn measure(&self) -> Measure {
        let first = self.columns().next().filter(|_| self.total > 0.0);
        let of_nothing = Measure { kind: MeasureKind::Time, is_exact: false };
        first.map_or(of_nothing, |(_, column)| self.profile.measure(column))
    }

    /// The stacks of the samples within `span`.
    pub fn tree_within(&self, span: Span) -> StackTree {
        sum_stacks(&self.profile, &self.columns().collect::<Vec<_>>(), Some(span)).scaled(self.tree.scale())
    }

    /// The [`Self::totals`] of the groups that this run observed.
    pub fn totals_by<Group: Copy + Eq + Hash>(
        &self,
        group_of: impl Fn(FunctionId) -> Option<Group>,
    ) -> Vec<(Group, Totals)> {
        let mut groups = Vec::new();
        let mut known = FxHashMap::with_capacity_and_hasher(self.function_totals.len(), Default::default());
        let mut indices = vec![None; self.function_totals.len()];
        for function in self.observed() {
            indices[function.index()] = group_of(function).map(|group| {
                *known.entry(group).or_insert_with(|| {
                    groups.push(group);
                    groups.len() - 1
                })
            });
        }
        let totals = self.totals(groups.len(), |function| indices[function.index()]);
        groups.into_iter().zip(totals).collect()
    }

    /// Totals of groups of functions, each counted once in a stack.
    pub fn totals(&self, groups: usize, group_of: impl Fn(FunctionId) -> Option<usize>) -> Vec<Totals> {
        let mut sums = vec![Totals::default(); groups];
        let mut has_shared_group = false;
        for function in self.observed() {
            let Some(group) = group_of(function) else { continue };
            let (sum, totals) = (&mut sums[group], self.function_totals[function.index()]);
            has_shared_group |= sum.inclusive > 0.0;
            sum.self_weight += totals.self_weight;
            sum.inclusive = (sum.inclusive + totals.inclusive).min(self.total);
        }
        // Two members of a group may be in one stack, which only the stacks can tell.
        if has_shared_group && self.profile.exact_totals.is_none() {
            return self.tree.totals(groups, |node| group_of(node.function));
        }
        sums
    }
}

/// When its samples happened.
impl Run {
    pub fn has_timing(&self) -> bool {
        self.columns().any(|(thread, _)| thread.timing != Timing::Unknown)
    }

    /// The samples of one of the profile's threads that have weight, or nothing if it has no timing.
    pub fn intervals(&self, thread: usize) -> impl Iterator<Item = Interval> + '_ {
        let thread = &self.profile.threads[thread];
        thread.column(&self.value_type).into_iter().flat_map(move |column| timing::intervals(thread, column))
    }

    /// From the start of the first sample to the end of the last. `None` where there can be no timeline.
    pub fn time_extent(&self) -> Option<Span> {
        let spans = self.threads.iter().flat_map(|&thread| self.intervals(thread)).map(|i| i.span);
        let whole = spans.reduce(|a, b| Span { start: a.start.min(b.start), end: a.end.max(b.end) });
        whole.filter(|whole| whole.start < whole.end)
    }

    /// How long the recording ran: what the file says, or else the extent of its samples.
    pub fn duration_ms(&self) -> Option<f64> {
        let extent = || self.time_extent().map(|whole| crate::weights::settle(whole.end - whole.start));
        self.profile.duration_ms.or_else(extent).filter(|&duration| duration > 0.0)
    }
}

fn columns<'a>(
    profile: &'a Profile,
    threads: &'a [usize],
    value_type: &'a str,
) -> impl Iterator<Item = (&'a Thread, &'a Column)> {
    let threads = threads.iter().map(|&index| &profile.threads[index]);
    threads.filter_map(move |thread| Some((thread, thread.column(value_type)?)))
}

fn sum_stacks(profile: &Profile, columns: &[(&Thread, &Column)], span: Option<Span>) -> StackTree {
    let first_unit = columns.first().map_or(Unit::Count, |(_, column)| column.unit);
    // Only time has several units, so threads that disagree meet in milliseconds.
    let is_mixed = columns.iter().any(|(_, column)| column.unit != first_unit);
    let mut sums = vec![0.0; profile.stacks.len()];
    for &(thread, column) in columns {
        let mut add = |stack: usize, weight: f64| {
            sums[stack] += if is_mixed { column.unit.convert(weight) } else { weight };
        };
        match span {
            None => thread.stacks.iter().zip(&column.weights).for_each(|(s, &weight)| add(s.index(), weight)),
            Some(span) => timing::weights_within(thread, column, span).for_each(|(s, w)| add(s.index(), w)),
        }
    }
    StackTree::new(profile, &sums, if is_mixed { Unit::Milliseconds } else { first_unit })
}

fn function_totals(profile: &Profile, tree: &StackTree) -> Vec<Totals> {
    let Some(exact) = &profile.exact_totals else {
        return tree.totals(profile.functions.len(), |node| Some(node.function.index()));
    };
    let mut sums = vec![Totals::default(); profile.functions.len()];
    for total in &exact.functions {
        sums[total.function.index()].self_weight += total.self_weight;
        sums[total.function.index()].inclusive += total.inclusive;
    }
    let whole = tree.nodes[0].inclusive;
    let bounded = |sum: Totals| Totals { inclusive: sum.inclusive.min(whole).max(sum.self_weight), ..sum };
    sums.into_iter().map(|sum| tree.convert_totals(bounded(sum))).collect()
}

/// Kish's effective sample size, (Σw)² / Σw² over single samples. A merged row stands for its count of
/// equal samples.
fn effective_samples(columns: &[(&Thread, &Column)]) -> Option<f64> {
    let (mut sum, mut squares) = (0.0, 0.0);
    for (_, column) in columns {
        let weights = column.weights.iter();
        let column_squares: f64 = match &column.counts {
            Counts::Unknown => return None,
            Counts::OnePerRow => weights.clone().map(|weight| weight * weight).sum(),
            Counts::Weights => weights.clone().sum(),
            Counts::Given(counts) => {
                weights.clone().zip(counts).map(|(w, count)| w * w / count.max(1.0)).sum()
            }
        };
        let scale = column.unit.convert(1.0);
        sum += scale * weights.sum::<f64>();
        squares += scale * scale * column_squares;
    }
    Some(if squares > 0.0 { crate::weights::settle(sum * sum / squares) } else { 0.0 })
}
