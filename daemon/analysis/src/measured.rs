//! What timed pairs of runs show: the change in CPU time, wall time and peak memory.
//!
//! Wall time is waiting plus working, and working time is CPU time over the cores in use. Pairs that ran at once
//! give the ratio of CPU times, far more precisely than pairs in turns. Only pairs in turns show the waiting and
//! the cores. The recorder may add pairs until an interval here is narrow enough.

use flameline_model::{CaseKind, ChangedCase, Observations, Proofs, Usage, Work};
use flameline_stats::{Effect, Variance, mean, pooled_variance};

use crate::ratio::{centred, pairs};
use crate::{CaseChange, Cost, Difference, Verdict, Weights, cases};

/// Two copies of one program differ by about this much, through their paths and their place in memory. More runs
/// do not average that away, so no interval of time is narrower.
const LEAST_MARGIN: f64 = 0.004;
/// The same for peak memory, as a ratio and in bytes. The larger counts.
const LEAST_MEMORY_MARGIN: (f64, f64) = (0.01, (1 << 20) as f64);
/// The helper threads of a runtime move the cores in use by up to this much from run to run. Within it, wall time
/// is taken to follow CPU time until the runs confirm that it does not.
const USUAL_CORES_SPREAD: f64 = 0.05;
/// The system spreads the helper threads of some runs over the cores, and not those of others. That moves a pair's ratio
/// of cores by about this much. A few pairs may all have the same luck, so it is assumed until there are enough.
const CORES_LUCK: f64 = 0.12;
const PAIRS_TO_SHOW_LUCK: usize = 6;
/// A smaller rise in time and in peak memory, in per cent, would take more runs to prove than a budget has.
const LEAST_PROVEN: [f64; 2] = [2.0, 5.0];
/// Pairs at once and pairs in turns may disagree on the ratio of CPU times by this much.
const HARMLESS_SHARING: f64 = 0.015;

#[derive(Clone, Debug, PartialEq)]
pub struct Measured {
    pub pairs: usize,
    /// Whether the figures rest on pairs whose runs shared their cores.
    pub at_once: bool,
    pub work: Work,
    pub ran_own_code: bool,
    /// Why there are no profiles, if there are none.
    pub unprofiled: Option<String>,
    /// A sentence on why the runs may not show the change.
    pub blind_spot: Option<String>,
    /// What every run ended with.
    pub exit_code: i32,
    pub cpu: Option<Difference>,
    /// As on a machine with nothing else to do.
    pub wall: Difference,
    pub peak_memory: Option<Difference>,
    /// Those that got slower come first.
    pub cases: Vec<CaseChange>,
    /// The geometric mean of a round of each.
    pub mean_of_benchmarks: Option<Difference>,
    /// What a suite of tests spends in no case.
    pub outside_cases: Option<Difference>,
    /// The command was told to run its one case alone.
    pub is_narrowed: bool,
    /// Where the cases that changed are defined, and the hunks that changed them.
    pub changed: Vec<ChangedCase>,
    pub proofs: Option<Proofs>,
    /// The cores that each side kept busy, if that changed.
    pub cores: Option<Weights>,
    /// Whether a pair in turns would narrow the interval more than a pair at once. So it is while the pairs in turns
    /// contradict the others, which are then left out.
    pub needs_turns: bool,
    /// The pairs in turns are too few to vouch for those at once, or seem to contradict them.
    pub is_unchecked: bool,
    /// The time in which no thread could run. The effect is its change in milliseconds.
    pub(crate) waiting: (Weights, Effect),
    /// The variance of the logarithm of the ratio of CPU times.
    pub(crate) cpu_variance: Variance,
}

/// The baseline's usage and the current side's.
type Pair = [Usage; 2];

/// The pairs that count.
struct Pairs {
    in_turns: Vec<Pair>,
    /// Empty if they are too few, or misjudge the change.
    at_once: Vec<Pair>,
    /// The pairs in turns have confirmed that those at once misjudge the change.
    were_misleading: bool,
    is_unchecked: bool,
    /// The pairs in turns are the less precise kind, so that more of them would settle the check.
    check_needs_turns: bool,
}

/// Wall time, as the pairs show it.
struct Wall {
    levels: Weights,
    /// The logarithm of the ratio.
    effect: Effect,
    needs_turns: bool,
}

impl Measured {
    /// `None` until one pair has run in turns.
    pub fn new([baseline, current]: [&Observations; 2]) -> Option<Self> {
        let pairs = Pairs::new([baseline, current]);
        let (counted, in_turns) = (pairs.most_precise(), &pairs.in_turns[..]);
        let cpu = log_ratio(counted, cpu_time);
        let waiting = (levels(in_turns, |usage| usage.waiting_ms), pairs.waiting_change());
        let cores = pairs.cores_change();
        let Wall { levels: wall_levels, effect: wall, needs_turns } = match cpu {
            Some(cpu) if !pairs.at_once.is_empty() && !in_turns.is_empty() => {
                pairs.wall_from_parts(cpu, cores, waiting)
            }
            _ => pairs.wall_in_turns()?,
        };

        let cpu_variance = cpu.unwrap_or(wall).variance;
        let cpu = cpu.map(|effect| {
            Difference::of_ratio(levels(in_turns, cpu_time), effect, counted.len(), LEAST_MARGIN)
        });
        let wall = Difference::of_ratio(wall_levels, wall, counted.len(), LEAST_MARGIN);
        // A run that ends by a timer waits less when it works more, so its length says nothing.
        let has_spare_time = cpu
            .is_some_and(|cpu| cpu.stands_out && cpu.weights.delta() * waiting.0.delta() < 0.0)
            && waiting.1.is_significant()
            && 3.0 * wall.weights.delta().abs() < waiting.0.delta().abs();
        let cases = cases::compare([baseline, current]);
        let lacks_turns = in_turns.len() < 3 && cases.iter().any(|case| case.needs_turns);
        Some(Self {
            mean_of_benchmarks: cases::mean_of_benchmarks([baseline, current], &cases),
            outside_cases: cases::outside([baseline, current], &cases, &wall),
            is_narrowed: current.is_narrowed,
            changed: current.changed.clone(),
            proofs: current.proofs.clone(),
            cases,
            pairs: in_turns.len() + pairs.at_once.len(),
            at_once: !pairs.at_once.is_empty(),
            work: if has_spare_time && current.work == Work::Fixed { Work::Window } else { current.work },
            ran_own_code: baseline.ran_own_code && current.ran_own_code,
            unprofiled: current.unprofiled.clone(),
            blind_spot: current.blind_spot.clone(),
            exit_code: current.exit_code,
            cpu,
            wall,
            peak_memory: pairs.peak_memory().map(|it| {
                match current.proofs.as_ref().is_some_and(|it| it.is_memory_of_folder) {
                    true => Difference {
                        stands_out: false,
                        cost: Cost { verdict: Verdict::Noise, ..it.cost },
                        ..it
                    },
                    false => it,
                }
            }),
            cores: (cores.estimate.abs() > 2.0 * USUAL_CORES_SPREAD && cores.is_significant())
                .then(|| levels(in_turns, Usage::cores)),
            needs_turns: lacks_turns
                || if pairs.is_unchecked { pairs.check_needs_turns } else { needs_turns },
            is_unchecked: pairs.is_unchecked || lacks_turns,
            waiting,
            cpu_variance,
        })
    }

    /// Those that both sides ran.
    pub fn benchmarks(&self) -> impl Iterator<Item = (&CaseChange, Difference)> {
        let benchmarks = self.cases.iter().filter(|it| it.case.kind == CaseKind::Benchmark);
        benchmarks.filter_map(|it| Some((it, it.difference?)))
    }

    /// The mean of the benchmarks, if the command runs nothing else. Its own total also holds its start and its harness.
    pub fn as_benchmarks(&self) -> Option<Difference> {
        let is_timed_test = |it: &CaseChange| it.case.kind == CaseKind::Test && it.difference.is_some();
        self.mean_of_benchmarks.filter(|_| !self.cases.iter().any(is_timed_test))
    }

    /// The rise of the whole's time and that of peak memory, each if it is confirmed and worth an experiment.
    pub fn rises(&self) -> [Option<Difference>; 2] {
        let time = Some(self.whole()).filter(|_| self.work != Work::Unknown);
        [(time, LEAST_PROVEN[0]), (self.peak_memory, LEAST_PROVEN[1])]
            .map(|(change, least)| change.filter(|it| it.stands_out && it.cost.percent >= least))
    }

    /// The cases that got slower.
    pub fn risen_cases(&self) -> impl Iterator<Item = (&CaseChange, Difference)> {
        self.cases.iter().filter_map(|case| Some((case, case.change().filter(|it| it.rose())?)))
    }

    pub fn has_rise_to_prove(&self) -> bool {
        self.rises().iter().any(Option::is_some) || self.risen_cases().next().is_some()
    }

    /// Whether most of the cost comes of the cores in use, which no function is charged for.
    pub fn is_due_to_cores(&self) -> bool {
        self.cores.is_some() && self.cpu.is_some_and(|cpu| cpu.cost.percent / self.whole().cost.percent < 0.5)
    }

    /// What the change cost: wall time or, in a window of fixed length, CPU time.
    pub fn whole(&self) -> Difference {
        self.cpu.filter(|_| self.work == Work::Window).unwrap_or(self.wall)
    }
}

impl Pairs {
    fn new(sides: [&Observations; 2]) -> Self {
        let [in_turns, mut at_once] = [false, true]
            .map(|at_once| Vec::from_iter(pairs(sides, at_once).map(|pair| pair.map(|run| run.usage))));
        // Sides that share a core share its caches too, which can misjudge a change in how they use them.
        let [shared, alone] = [&at_once, &in_turns].map(|pairs| log_ratio(pairs, cpu_time));
        let misjudged = shared.zip(alone).map(|(shared, alone)| shared - alone);
        let misjudged = misjudged.filter(|it| in_turns.len() > 1 && it.estimate.abs() > HARMLESS_SHARING);
        let were_misleading = in_turns.len() >= 3 && misjudged.is_some_and(Effect::is_confirmed);
        if were_misleading || at_once.len() < 3 || shared.is_none() {
            at_once.clear();
        }
        let is_unchecked =
            !at_once.is_empty() && (in_turns.len() < 2 || misjudged.is_some_and(Effect::is_significant));
        let are_turns_vaguer = shared
            .zip(alone)
            .is_some_and(|(shared, alone)| alone.variance.margin() >= shared.variance.margin());
        let check_needs_turns = is_unchecked && (in_turns.len() < 3 || are_turns_vaguer);
        Self { in_turns, at_once, were_misleading, is_unchecked, check_needs_turns }
    }

    /// Those that give the ratio of CPU times.
    fn most_precise(&self) -> &[Pair] {
        if self.at_once.is_empty() { &self.in_turns } else { &self.at_once }
    }

    /// In milliseconds.
    fn waiting_change(&self) -> Effect {
        self.mean_in_turns(|[old, new]| {
            new.waiting_ms.zip(old.waiting_ms).map_or(0.0, |(new, old)| new - old)
        })
    }

    /// The logarithm of the ratio of the cores in use. Pairs at once are pinned, so they do not show how that varies.
    fn cores_change(&self) -> Effect {
        let ratio = |[old, new]: &Pair| new.cores().zip(old.cores()).map_or(0.0, |(new, old)| log(new, old));
        let mut cores = Effect::mean(&Vec::from_iter(self.in_turns.iter().map(ratio)));
        let (pairs, by_luck) = (self.in_turns.len(), CORES_LUCK.powi(2) / self.in_turns.len().max(1) as f64);
        if pairs < PAIRS_TO_SHOW_LUCK {
            cores.variance = cores.variance + Variance::known(by_luck);
        }
        if cores.estimate.abs() > USUAL_CORES_SPREAD || cores.is_confirmed() {
            cores
        } else {
            Effect::default()
        }
    }

    fn wall_in_turns(&self) -> Option<Wall> {
        let elapsed = |usage: &Usage| Some(usage.elapsed_ms());
        let effect = log_ratio(&self.in_turns, elapsed)?;
        Some(Wall { levels: levels(&self.in_turns, elapsed), effect, needs_turns: self.were_misleading })
    }

    /// Adds the waiting to the working time, whose ratio comes from the pairs at once.
    fn wall_from_parts(
        &self,
        cpu: Effect,
        cores: Effect,
        (waiting, waiting_change): (Weights, Effect),
    ) -> Wall {
        let working = centred(levels(&self.in_turns, |usage| usage.working_ms), (cpu - cores).estimate);
        let wall = working + waiting;
        let (total, part) = (wall.combined() / 2.0, working.combined() / wall.combined());
        let from_at_once = cpu.variance.times(part * part);
        // Where only one side waits, the ratio also depends on how fast the machine was.
        let uneven = working.current / wall.current - working.baseline / wall.baseline;
        let speed =
            self.mean_in_turns(|pair| pair.iter().map(|it| log(it.cpu_ms.unwrap_or(0.0), 1.0) / 2.0).sum());
        let from_turns = cores.variance.times(part * part)
            + waiting_change.variance.times(total.powi(-2))
            + speed.variance.times(uneven * uneven);
        let [turns, at_once] = [&self.in_turns, &self.at_once].map(|pairs| pairs.len() as f64);
        // Waits can hide behind the other side's work, so a program that waits much is often run alone.
        let needs_turns = turns < (1.0 - part) * at_once
            || from_turns.value / (turns + 1.0) > from_at_once.value / (at_once + 1.0);
        let effect =
            Effect { estimate: log(wall.current, wall.baseline), variance: from_at_once + from_turns };
        Wall { levels: wall, effect, needs_turns }
    }

    fn peak_memory(&self) -> Option<Difference> {
        let all = [&self.in_turns[..], &self.at_once].concat();
        let effect = log_ratio(&all, |usage| usage.peak_bytes)?;
        let sizes = levels(&self.in_turns, |usage| usage.peak_bytes);
        let (ratio, bytes) = LEAST_MEMORY_MARGIN;
        let least = ratio.max(log(sizes.combined() + 2.0 * bytes, sizes.combined()));
        Some(Difference::of_ratio(sizes, effect, all.len(), least))
    }

    /// The mean of a value over the pairs in turns. They may be few, so the other pairs help to show how it varies.
    fn mean_in_turns(&self, value: fn(&Pair) -> f64) -> Effect {
        let [own, others] =
            [&self.in_turns, &self.at_once].map(|pairs| Vec::from_iter(pairs.iter().map(value)));
        Effect {
            estimate: mean(&own),
            variance: pooled_variance(&[&own, &others]).times(1.0 / own.len() as f64),
        }
    }
}

fn cpu_time(usage: &Usage) -> Option<f64> {
    usage.cpu_ms
}

/// The typical logarithm of the current side's value over the baseline's. `None` if a run lacks the value.
fn log_ratio(pairs: &[Pair], value: impl Fn(&Usage) -> Option<f64>) -> Option<Effect> {
    let logs: Vec<f64> =
        pairs.iter().map(|[old, new]| Some(log(value(new)?, value(old)?))).collect::<Option<_>>()?;
    (!logs.is_empty()).then(|| Effect::trimmed_mean(&logs))
}

/// Each side's mean.
fn levels(pairs: &[Pair], value: impl Fn(&Usage) -> Option<f64>) -> Weights {
    let [baseline, current] =
        [0, 1].map(|side| mean(&Vec::from_iter(pairs.iter().filter_map(|pair| value(&pair[side])))));
    Weights { baseline, current }
}

/// A run so short that the system counted nothing has the smallest value that the system could count.
fn log(current: f64, baseline: f64) -> f64 {
    (current.max(1e-3) / baseline.max(1e-3)).ln()
}
