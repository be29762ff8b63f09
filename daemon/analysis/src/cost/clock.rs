//! Fits a recording's profiles to the time that was measured without a profiler.
//!
//! A profile gives shares of a total, and the clock gives the total. Each profiled run is scaled so that its stacks
//! hold their share of the measured time. What no sample covers stays unattributed, so it lands on no function.

use std::sync::Arc;

use flameline_model::{Dimension, Work};
use flameline_stats::{Effect, mean};

use super::{Difference, Verdict, waiting};
use crate::side::Sides;
use crate::{Measured, Run, RunTimes, Series, Side, Weights, Which};

#[derive(Clone, Debug)]
pub(crate) struct Clock {
    pub(super) whole: Difference,
    /// Each side's CPU time, in units of wall time, and the logarithm of their ratio.
    pub(super) work: (Weights, Effect),
    /// The waiting that no stack shows, and its change.
    pub(super) waiting: (Weights, Effect),
    /// The waiting that stacks show, as under a blocking call.
    pub(super) blocked: Weights,
    /// How much longer each profiled run took than its side's measured time.
    pub(super) slowness: Series,
}

/// How far the functions' costs may add up, for those that rose and for those that fell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance(pub [f64; 2]);

impl Clock {
    /// Scales the runs of `sides`. `None` if the clock says nothing of what their weights measure.
    pub fn fit(sides: &mut Sides, measured: &Measured) -> Option<Self> {
        let baseline = sides.baseline.as_ref()?;
        if measured.work == Work::Unknown || baseline.dimension() != Dimension::Milliseconds {
            return None;
        }
        let (whole, is_window) = (measured.whole(), measured.work == Work::Window);
        let cpu = measured.cpu.unwrap_or(whole).weights;
        let (waited, waiting_change) = if is_window { Default::default() } else { measured.waiting };
        // With several cores, a millisecond of CPU time takes less wall time. Both sides get the same factor, so
        // that a change in the cores used is charged to no function.
        let per_cpu = Which::BOTH.map(|side| (whole.weights.of(side) - waited.of(side)) / cpu.of(side));
        let per_cpu = per_cpu.into_iter().fold(1.0, f64::min);

        let both = [baseline, &sides.current];
        let runs = both.map(profiled);
        // What a profiler uses itself is the same on both sides, and would water down every share.
        let [all, unsampled] = [|run: &Profiled| run.all_cpu, |run: &Profiled| run.all_cpu - run.sampled_cpu]
            .map(|value| runs.each_ref().map(|runs| mean(&Vec::from_iter(runs.iter().map(value)))));
        let overhead =
            ((all[0] + all[1] - cpu.combined()) / 2.0).min(unsampled[0]).min(unsampled[1]).max(0.0);

        let (mut blocked, mut slowness) = (Weights::default(), Series(Default::default()));
        let [baseline, current] = Which::BOTH.map(|side| {
            let (runs, all_cpu) = (&runs[side as usize], cpu.of(side) + overhead);
            let sum = |value: fn(&Profiled) -> f64| runs.iter().map(value).sum::<f64>();
            let placed =
                waited.of(side) * sum(|run| run.blocked) / sum(|run| run.waiting).max(f64::MIN_POSITIVE);
            blocked.add_to(side, placed);
            slowness.0[side as usize] = runs.iter().map(|run| run.all_cpu / all_cpu).collect();
            let scaled = |it: &Profiled| {
                let weight = per_cpu * all_cpu * it.sampled_cpu / it.all_cpu + placed;
                let scale = if it.sampled > 0.0 { (weight / it.sampled).max(1e-9) } else { 1.0 };
                let rest = whole.weights.of(side) - scale * it.sampled;
                Arc::new(it.run.scaled(scale, rest.max(0.0)))
            };
            both[side as usize].fitted(runs.iter().map(scaled).collect())
        });
        *sides = Sides { baseline: Some(baseline), current };

        let unplaced = Weights {
            baseline: waited.baseline - blocked.baseline,
            current: waited.current - blocked.current,
        };
        let work = Weights { baseline: per_cpu * cpu.baseline, current: per_cpu * cpu.current };
        Some(Self {
            whole,
            work: (
                work,
                Effect { estimate: (cpu.current / cpu.baseline).ln(), variance: measured.cpu_variance },
            ),
            waiting: (unplaced, Effect { estimate: unplaced.delta(), ..waiting_change }),
            blocked,
            slowness,
        })
    }

    /// Whether a change in milliseconds is real, and at least a quarter of a confirmed change of the whole.
    pub(super) fn explains(&self, part: Effect) -> bool {
        self.whole.stands_out
            && part.is_significant()
            && 4.0 * part.estimate / self.whole.weights.delta() >= 1.0
    }
}

/// One profiled run, in milliseconds.
struct Profiled<'a> {
    run: &'a Run,
    /// The weight of the stacks of all its threads, chosen or not.
    sampled: f64,
    /// The CPU time that those stacks stand for, and that of the whole command.
    sampled_cpu: f64,
    all_cpu: f64,
    /// For how long no thread could run, and how much of that the stacks show.
    waiting: f64,
    blocked: f64,
}

fn profiled(side: &Side) -> Vec<Profiled<'_>> {
    let times = side.times().into_iter().flatten().copied().chain(std::iter::repeat(RunTimes::default()));
    let runs = side.runs().iter().zip(times);
    runs.map(|(run, times)| {
        let sampled = run.weight_of_all_threads();
        let all_cpu = times.all_cpu_ms.filter(|&cpu| cpu > 0.0).unwrap_or(sampled).max(f64::MIN_POSITIVE);
        let waiting = times.waiting_ms.unwrap_or(0.0);
        let blocked = (waiting - waiting::unplaced(run, Some(&times))).max(0.0);
        // A runtime's count of CPU time may include programs that it started, which no sample covers.
        let sampled_cpu = times.cpu_ms.unwrap_or(all_cpu).min(all_cpu).min((sampled - blocked).max(0.0));
        Profiled { run, sampled, sampled_cpu, all_cpu, waiting, blocked }
    })
    .collect()
}

impl Allowance {
    /// Cuts down costs that do not overlap, until they add up to no more than the clock allows. What only the
    /// profiled runs show, such as calls that a compiler would have inlined, is no cost.
    pub fn apply(self, differences: &mut [&mut Difference], least_cost: f64) {
        for (rose, allowed) in [true, false].into_iter().zip(self.0) {
            let counts = |it: &Difference| it.stands_out && it.rose() == rose;
            let claimed: f64 =
                differences.iter().filter(|it| counts(it)).map(|it| it.cost.percent.abs()).sum();
            for difference in differences.iter_mut().filter(|it| claimed > allowed && counts(it)) {
                let cut = 1.0 - allowed / claimed;
                let Difference { cost, weights, stands_out } = difference;
                let less = cut * cost.percent;
                cost.percent -= less;
                cost.interval.iter_mut().for_each(|it| (it.low, it.high) = (it.low - less, it.high - less));
                // The lighter side stays, whichever that is.
                let excess = cut * weights.delta().abs();
                *(if rose { &mut weights.current } else { &mut weights.baseline }) -= excess;
                *stands_out = cost.percent.abs() >= least_cost;
                cost.verdict = Verdict::of(cost.percent, *stands_out);
            }
        }
    }
}
