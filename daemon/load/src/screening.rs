//! Checking a side's runs against each other. One that is a copy, of another program or cut short is left out.
//!
//! A run that is merely slow stays, since a regression may come and go. So each test asks what a run lacks that
//! the others have, never what it has more of.

use std::hash::BuildHasher;

use flameline_model::{Column, Counts, Dimension, FunctionId, Profile, Warning};
use flameline_symbols::Role;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Runs;
use crate::parallel::{cores, in_parallel};
use crate::run::Loaded;

/// Runs of one program have at least this much of their weight in the same functions...
const ALIKE: f64 = 0.7;
/// ...and those of two have less than this.
const UNLIKE: f64 = 0.2;
/// A run is short under this part of the median total...
const SHORT_OF_MEDIAN: f64 = 0.5;
/// ...if it is also under this part of the next run's. On a busy machine totals spread widely, but evenly.
const SHORT_OF_NEXT: f64 = 0.6;
/// A run that lacks functions with this much of the others' weight, and that weight with them, is short too.
const LACKING: f64 = 0.15;
/// Under this many samples, chance can leave out a function or halve a total.
const FEWEST_SAMPLES: f64 = 30.0;

/// Leaves out the runs that must decide nothing, and names them in a warning. `other` is the other side.
pub(crate) fn screen(side: &mut Runs, other: Option<&Runs>) {
    if side.runs.len() < 2 || side.runs.iter().all(|run| run.is_vouched_for) {
        return;
    }
    let sketches = sketches(side);
    let theirs = other.map(self::sketches).unwrap_or_default();
    let mut faults = copies(&side.runs, &sketches);
    for test in [foreign, short] {
        let left: Vec<usize> = (0..sketches.len()).filter(|&at| faults[at].is_none()).collect();
        let group: Vec<_> = left.iter().map(|&at| &sketches[at]).collect();
        for (at, fault) in left.into_iter().zip(test(&group, &theirs.iter().collect::<Vec<_>>())) {
            faults[at] = fault.filter(|_| !side.runs[at].is_vouched_for);
        }
    }
    let mut kept = Vec::new();
    for ((run, sketch), fault) in std::mem::take(&mut side.runs).into_iter().zip(&sketches).zip(faults) {
        match fault {
            Some(fault) => side
                .warnings
                .push(Warning::new("left-out-run", format!("{} is left out: {fault}", run.label()))),
            None => kept.push((run, sketch)),
        }
    }
    side.warnings.extend(mixed(&kept));
    side.runs = kept.into_iter().map(|(run, _)| run).collect();
}

/// What is compared of a run: all its threads, in the file's default value type.
#[derive(Default)]
struct Sketch {
    dimension: Option<Dimension>,
    total: f64,
    samples: Option<f64>,
    /// By function, the weight of the stacks in which it is the deepest of the user's own. Any two programs share
    /// their runtime.
    owned: FxHashMap<u64, f64>,
    /// The user's functions that are in some stack.
    observed: FxHashSet<u64>,
}

fn sketches(side: &Runs) -> Vec<Sketch> {
    in_parallel(&side.runs, cores(), |run| Sketch::of(&run.profile))
}

/// Of equal runs the one that stays is a recording's own, or else a file and not a link to it.
fn copies(runs: &[Loaded], sketches: &[Sketch]) -> Vec<Option<String>> {
    let mut order: Vec<usize> = (0..runs.len()).collect();
    order.sort_by_key(|&at| (!runs[at].is_vouched_for, runs[at].is_link));
    let (mut faults, mut by_total) = (vec![None; runs.len()], FxHashMap::<u64, Vec<&Loaded>>::default());
    for at in order {
        let (run, kept) = (&runs[at], by_total.entry(sketches[at].total.to_bits()).or_default());
        match kept.iter().find(|kept| !run.is_vouched_for && !run.may_repeat && run.is_copy_of(kept)) {
            Some(original) => faults[at] = Some(format!("it is a copy of {}", original.label())),
            None => kept.push(run),
        }
    }
    faults
}

/// Where no program has most of the runs, the other side says which is meant.
fn foreign(runs: &[&Sketch], theirs: &[&Sketch]) -> Vec<Option<String>> {
    let judge = |core: Core| {
        let has_members = runs.iter().any(|run| core.likeness(run).0 >= ALIKE);
        let is_foreign = |run: &Sketch| run.is_telling() && core.likeness(run).1 < UNLIKE;
        let fault = |run: &&Sketch| is_foreign(run).then(|| "it is a profile of another program".to_owned());
        has_members.then(|| runs.iter().map(fault).collect())
    };
    let agreed = Core::of(runs).or_else(|| Core::of(theirs));
    agreed.and_then(judge).unwrap_or_else(|| vec![None; runs.len()])
}

fn short(runs: &[&Sketch], theirs: &[&Sketch]) -> Vec<Option<String>> {
    let mut by_total = runs.to_vec();
    by_total.sort_by(|a, b| a.total.total_cmp(&b.total));
    let sampled = &by_total[by_total.partition_point(|run| run.total == 0.0)..];
    // The lower of two in the middle, so that slow runs do not make the others short.
    let Some(median) = sampled.get(sampled.len().saturating_sub(1) / 2).filter(|run| run.is_telling()) else {
        return vec![None; runs.len()];
    };
    let is_gap = |pair: &&[&Sketch]| {
        pair[0].total < (SHORT_OF_MEDIAN * median.total).min(SHORT_OF_NEXT * pair[1].total)
    };
    // A heap's size says nothing of how long its profile ran.
    let gap = sampled.windows(2).rfind(is_gap).filter(|_| median.dimension != Some(Dimension::Bytes));
    let (core, their_core) = (Core::of(sampled), Core::of(theirs));
    let their_least = theirs.iter().map(|run| run.total).filter(|&total| total > 0.0).reduce(f64::min);
    let fault = |run: &&Sketch| {
        if run.total == 0.0 {
            return Some("it has no samples".to_owned());
        }
        let part = run.total / median.total;
        let lacking = core.as_ref().map_or(0.0, |core| core.lacking(run) / median.total);
        let is_short = gap.is_some_and(|gap| run.total <= gap[0].total)
            || (lacking >= LACKING && part <= 1.0 - 0.75 * lacking && median.counts(lacking));
        // If most runs have a regression, one that lacks it is short of them, and like the other side.
        let is_as_before = their_least.is_some_and(|least| run.total >= 0.8 * least)
            && their_core.as_ref().zip(core.as_ref()).is_some_and(|(theirs, ours)| {
                theirs.lacking(run) < LACKING * run.total && theirs.distance(run) <= ours.distance(run) + 0.02
            });
        (is_short && !is_as_before && run.dimension == median.dimension).then(|| {
            format!("it seems cut short, with {:.0}% of the weight that the other runs have", 100.0 * part)
        })
    };
    runs.iter().map(fault).collect()
}

/// What is left when nothing says which of two programs is meant.
fn mixed(runs: &[(Loaded, &Sketch)]) -> Option<Warning> {
    let mut telling = runs.iter().filter(|(run, sketch)| sketch.is_telling() && !run.is_vouched_for);
    let (first, sketch) = telling.next()?;
    let core = Core::of(&[sketch])?;
    let (other, _) = telling.find(|(_, other)| core.likeness(other).1 == 0.0)?;
    let message =
        format!("{} and {} are averaged, but have no function in common", first.label(), other.label());
    Some(Warning::new("mixed-runs", message))
}

impl Sketch {
    fn of(profile: &Profile) -> Self {
        let all = || profile.threads.iter().flat_map(|thread| &thread.columns);
        let default = all().find(|column| Some(&column.value_type) == profile.default_value_type.as_ref());
        let Some(first) = default.or_else(|| all().next()) else { return Self::default() };
        let mut sketch =
            Self { dimension: Some(first.unit.dimension()), samples: Some(0.0), ..Self::default() };
        let mut weights = vec![0.0; profile.stacks.len()];
        for thread in &profile.threads {
            let Some(column) = thread.column(&first.value_type) else { continue };
            for (stack, &weight) in thread.stacks.iter().zip(&column.weights) {
                weights[stack.index()] += column.unit.convert(weight);
            }
            sketch.samples = sketch.samples.zip(samples(column)).map(|(sum, more)| sum + more);
        }
        sketch.total = weights.iter().sum();
        let keys: Vec<_> = (0..profile.functions.len()).map(|at| key(profile, FunctionId::new(at))).collect();
        let mut is_reached: Vec<bool> = weights.iter().map(|&weight| weight > 0.0).collect();
        for (at, stack) in profile.stacks.iter().enumerate().skip(1).rev() {
            if !is_reached[at] {
                continue;
            }
            is_reached[stack.parent.index()] = true;
            match keys[profile.frames[stack.frame.index()].function.index()] {
                Some(key) => {
                    sketch.observed.insert(key);
                    *sketch.owned.entry(key).or_default() += weights[at];
                }
                None => weights[stack.parent.index()] += weights[at],
            }
        }
        sketch
    }

    fn is_telling(&self) -> bool {
        self.total > 0.0 && self.counts(1.0)
    }

    /// Whether this part of the total is too many samples to be missed by chance.
    fn counts(&self, part: f64) -> bool {
        self.samples.is_none_or(|samples| part * samples >= FEWEST_SAMPLES)
    }
}

fn samples(column: &Column) -> Option<f64> {
    match &column.counts {
        Counts::Unknown => None,
        Counts::OnePerRow => Some(column.weights.len() as f64),
        Counts::Weights => Some(column.weights.iter().sum()),
        Counts::Given(counts) => Some(counts.iter().sum()),
    }
}

/// Stands for a function of the user's in any run: its name up to a generated part, and its file's own name.
fn key(profile: &Profile, function: FunctionId) -> Option<u64> {
    let identity = profile.identity(function);
    let role =
        Role::of(identity, profile.module(function), profile.kind(function), profile.activity(function));
    let name = identity.name.split("$$Lambda").next();
    let file = identity.file.and_then(|file| file.rsplit(['/', '\\']).next());
    matches!(role, Role::Own | Role::Fileless).then(|| FxBuildHasher.hash_one((name, file)))
}

/// The functions that most runs observed, each with the median of the weights that it owns in them.
struct Core(FxHashMap<u64, f64>);

impl Core {
    /// `None` unless most runs are mostly made of it.
    fn of(runs: &[&Sketch]) -> Option<Self> {
        let mut weights = FxHashMap::<u64, Vec<f64>>::default();
        for (&key, &weight) in runs.iter().flat_map(|run| &run.owned) {
            weights.entry(key).or_default().push(weight);
        }
        weights.retain(|_, weights| 2 * weights.len() > runs.len());
        let median = |(key, mut weights): (u64, Vec<f64>)| {
            weights.sort_by(f64::total_cmp);
            (key, weights[(weights.len() - 1) / 2])
        };
        let core = Self(weights.into_iter().map(median).collect());
        let members = runs.iter().filter(|run| core.likeness(run).0 >= ALIKE).count();
        (2 * members > runs.len()).then_some(core)
    }

    /// The lesser and the greater of two parts: of its weight that the run observed, and of the run's that is in it.
    fn likeness(&self, run: &Sketch) -> (f64, f64) {
        let part = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
        let (whole, shared) =
            (self.0.values().sum(), run.owned.iter().filter(|(key, _)| self.0.contains_key(key)));
        let observed = self.0.iter().filter(|(key, _)| run.observed.contains(key)).map(|(_, weight)| weight);
        let has = part(observed.sum(), whole);
        let is_in = part(shared.map(|(_, weight)| weight).sum(), run.owned.values().sum());
        (has.min(is_in), has.max(is_in))
    }

    /// The weight of the functions that the run never observed.
    fn lacking(&self, run: &Sketch) -> f64 {
        self.0.iter().filter(|(key, _)| !run.observed.contains(key)).map(|(_, weight)| weight).sum()
    }

    /// How much of the run's weight would have to move for its shares to be these: from 0 to 1.
    fn distance(&self, run: &Sketch) -> f64 {
        let (ours, theirs): (f64, f64) = (self.0.values().sum(), run.owned.values().sum());
        let common =
            |(key, weight): (&u64, &f64)| (weight / ours).min(run.owned.get(key).unwrap_or(&0.0) / theirs);
        1.0 - self.0.iter().map(common).sum::<f64>()
    }
}
