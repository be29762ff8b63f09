//! Every run's weight, divided among the owners.

use flameline_model::Dimension;
use flameline_symbols::Role;
use rustc_hash::FxHashSet;

use super::owners::{Owner, Owners};
use super::waiting;
use crate::series::ByRow;
use crate::{Numbers, RowId, Run, Series, Which};

#[derive(Debug)]
pub(crate) struct Charged {
    pub owners: Owners,
    /// By side, run and node.
    of_nodes: [Vec<Vec<Owner>>; 2],
    owned: ByRow<f64>,
    /// What the owners have together, and [`Owner::NOBODY`].
    pub(super) busy: Series,
    /// What no owner is charged for. It is 0 where waiting is spare time.
    pub(super) waiting: Series,
    /// What `busy` would have been on an idle machine, if the recorder noted CPU times.
    pub(super) cpu: Option<Series>,
}

impl Charged {
    /// The functions of `one_sided` are owners though only one side has them. With a clock, the waiting that no
    /// stack shows is left to that.
    pub(super) fn new(numbers: &Numbers, one_sided: FxHashSet<RowId>, has_clock: bool) -> Self {
        let mut owners = Owners::new(numbers, one_sided);
        let is_time = numbers.dimension() == Dimension::Milliseconds;
        let times = |side, run: usize| numbers.side(side)?.times().map(|times| &times[run]);
        let unplaced = numbers.series_of(|side, run| {
            if has_clock { 0.0 } else { waiting::unplaced(&numbers.runs(side)[run], times(side, run)) }
        });
        let mut placed = numbers.series_of(|_, _| 0.0);
        for row in numbers.row_ids().filter(|&row| owners.role(row) == Role::Waiting) {
            placed.add_all(&numbers.series(row, crate::Basis::SelfWeight));
        }
        let sampled = |side, run: usize| {
            let run: &Run = &numbers.runs(side)[run];
            run.total - run.left_out - if is_time { run.unattributed } else { 0.0 }
        };
        let working = numbers.series_of(|side, run| sampled(side, run) - placed.of(side)[run]);
        let all_waiting = numbers.series_of(|side, run| placed.of(side)[run] + unplaced.of(side)[run]);
        owners.is_waiting_free =
            !has_clock && waiting::is_spare_time(&working, &all_waiting, numbers.baseline_scale);

        let of_nodes = numbers.map_runs(|side, at, run| owners.charge(numbers, side, at, &run.tree));
        let sums = numbers.map_runs(|side, at, run| sum(run, &of_nodes[side as usize][at]));
        let ownerless = |side: Which, run: usize| sums[side as usize][run].1;
        let busy = numbers.series_of(|side, run| sampled(side, run) - ownerless(side, run));
        let waiting = numbers.series_of(|side, run| match owners.is_waiting_free {
            true => 0.0,
            false => unplaced.of(side)[run] + ownerless(side, run),
        });
        // Blocking calls that the profiler saw are part of `busy`, and take no CPU time.
        let cpu_of = |side, run| {
            let times = times(side, run).filter(|_| is_time && numbers.normalize.is_none())?;
            let blocked = times.waiting_ms.unwrap_or(0.0) - waiting.of(side)[run];
            let is_whole =
                numbers.runs(side)[run].threads.len() == numbers.runs(side)[run].profile.threads.len();
            let cpu = times.cpu_ms.filter(|&cpu| cpu > 0.0 && is_whole)?;
            Some(cpu + if owners.is_waiting_free { 0.0 } else { blocked.max(0.0) })
        };
        let has_cpu = numbers.all_runs().all(|(side, run, _)| cpu_of(side, run).is_some());
        let cpu = has_cpu.then(|| numbers.series_of(|side, run| cpu_of(side, run).unwrap_or(0.0)));
        let owned = sums.map(|runs| runs.into_iter().map(|(owned, ..)| owned).collect());
        Self { owners, of_nodes, owned: ByRow::new(numbers.rows().len(), owned), busy, waiting, cpu }
    }

    /// The owner of each node of a run's own tree.
    pub fn of_nodes(&self, side: Which, run: usize) -> &[Owner] {
        &self.of_nodes[side as usize][run]
    }

    pub(super) fn series(&self, owner: RowId) -> Series {
        self.owned.series(owner, |weight| weight)
    }

    /// The sum over all runs of both sides, which tells the owners that matter without building their series.
    pub(super) fn sum(&self, owner: RowId) -> f64 {
        self.owned.of(owner).map(|(.., weight)| weight).sum()
    }
}

/// Each owner's weight in one run, and that of waiting frames with no owner.
fn sum(run: &Run, owners: &[Owner]) -> (Vec<(RowId, f64)>, f64) {
    // By node: the function that became its owner. Functions are numbered densely in a run, and rows are not.
    let mut functions = vec![0; owners.len()];
    let mut sums = vec![(Owner::NOBODY, 0.0); run.function_totals.len()];
    let mut waiting = 0.0;
    for (at, node) in run.tree.nodes.iter().enumerate().skip(1) {
        let parent = node.parent as usize;
        functions[at] = if owners[at] == owners[parent] { functions[parent] } else { node.function.0 };
        match owners[at] {
            Owner::WAITING => waiting += node.self_weight,
            Owner::NOBODY => {}
            owner => {
                sums[functions[at] as usize] = (owner, sums[functions[at] as usize].1 + node.self_weight)
            }
        }
    }
    let owned = sums.into_iter().filter(|&(_, sum)| sum > 0.0);
    let owned = owned.filter_map(|(owner, sum)| Some((owner.row()?, run.tree.convert(sum))));
    (owned.collect(), run.tree.convert(waiting))
}
