//! Decides what to run next, until the answer is known or the budget is spent. It knows no language, profiler or clock.
//!
//! The first pair runs in turns, and shows how many cores the command uses. Where the sides may run at once, most
//! pairs then share those cores, which gives both the same machine. Profiles come last, but for one early pair that
//! shows what they cost.

#[cfg(test)]
mod tests;

use std::time::Duration;

use flameline_analysis::{DEFAULT_LIMIT, Difference, Measured};
use flameline_model::{Case, Observation, Observations, Usage, Work};

use crate::error::Error;

/// The fewest pairs of one kind that give an interval.
const FEWEST_PAIRS: usize = 3;
/// Three pairs show so little of the scatter that even a large change of one case among many is not confirmed. A case
/// that is in doubt gets up to this many.
const PAIRS_TO_SETTLE: usize = 6;
/// More would narrow no interval, and only make the recording large.
const MOST_PAIRS: usize = 1000;
/// No one benchmark has to be more precise than this, in points. The first is enough for the default limit. The second
/// is enough once another is known to be over that limit, since the gate then fails whatever the others do.
const BENCHMARK_PRECISION: [f64; 2] = [4.0, 15.0];
/// Profiles a side, unless the user says: the fewest that show how runs differ, and the most that are worth their size.
const PROFILES: [usize; 2] = [3, 12];
/// Profiles a side where no clock can answer, so that they are all the evidence.
const PROFILES_ALONE: usize = 5;
/// The default budget is the time of this many plain runs, within these bounds.
const BUDGET: (u32, Duration, Duration) = (40, Duration::from_secs(60), Duration::from_secs(600));
/// The part of the budget that is kept for the changed cases and the proof, once there is a change to follow.
const KEPT: f64 = 0.5;
/// This part more is kept for counting, or the time of so many pairs if that is less.
pub(crate) const COUNTED_PART: f64 = 1.0 / 6.0;
const PAIRS_TO_COUNT: u32 = 5;
/// A run that is slowed down and then uses less than this part of its CPU time has done less work. Speed alone does
/// not vary so much.
const LESS_WORK: f64 = 0.63;
/// A run counts as slowed down if it took this many times as long for its CPU time.
const SLOWED: f64 = 1.5;

/// Runs the two sides.
pub(crate) trait Executor {
    /// Since the scheduler began.
    fn elapsed(&self) -> Duration;

    /// Times both sides with no profiler: in turns, or else at once on so many `cores`. The side that starts first
    /// alternates with `number`. Gives `None` if they could not run at once.
    fn time(&mut self, number: usize, cores: Option<usize>) -> Result<Option<[Observation; 2]>, Error>;

    /// Times one side while it is paused for three quarters of the time. Gives `None` if that cannot be done.
    fn time_paused(&mut self, side: usize) -> Result<Option<Usage>, Error>;

    /// Adds a profile of each side. Gives `false` if there will be no more.
    fn profile(&mut self) -> Result<bool, Error>;

    /// Whether the profiles so far are enough, beside these timed runs.
    fn has_enough_profiles(&mut self, timed: &[Observations; 2]) -> Result<bool, Error>;

    fn announce(&mut self, progress: Progress) -> Result<(), Error>;
}

/// What is to be found out, and at what price.
pub(crate) struct Question<'a> {
    /// Given the estimate so far, how far from it the interval may reach, in points.
    pub precision: &'a dyn Fn(&Difference) -> f64,
    pub budget: Option<Duration>,
    pub profiles: Profiles,
    pub may_run_at_once: bool,
    pub cases: &'a [Case],
    /// The cases that change will be recorded alone, for which a part of the budget is kept.
    pub follows_cases: bool,
    /// A rise will be proven, for which a part of the budget is kept too.
    pub is_proven: bool,
    /// Calls and allocations will be counted, for which the time of a few pairs is kept.
    pub is_counted: bool,
    /// Present if it is known without trying.
    pub work: Option<Work>,
    /// The runs are ended from outside, by a load or by the clock.
    pub is_server: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Profiles {
    Exactly(usize),
    /// As many as explain the change, within the budget.
    AsNeeded,
    /// Only if the clock cannot answer.
    Unwanted,
}

/// What is about to be run.
pub(crate) struct Progress {
    pub task: Task,
    pub so_far: Option<Difference>,
    /// As far as is known, with this one.
    pub steps_left: usize,
    pub time_left: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Task {
    /// With its number, from 1.
    Time(usize),
    Pause,
    Profile(usize),
}

pub(crate) struct Scheduler<'a, E> {
    question: &'a Question<'a>,
    executor: &'a mut E,
    /// The baseline's and the current side's.
    timed: [Observations; 2],
    /// What `timed` shows.
    measured: Option<Measured>,
    is_work_known: bool,
    may_run_at_once: bool,
    profiles: usize,
    may_profile: bool,
    /// With the part that is kept. The default is known after the first pair.
    whole_budget: Duration,
    /// How long the last pair and the last profiles took.
    pair_time: Duration,
    profile_time: Duration,
}

impl<'a, E: Executor> Scheduler<'a, E> {
    pub fn new(question: &'a Question<'a>, executor: &'a mut E) -> Self {
        let none =
            Observations { cases: question.cases.to_vec(), ..Observations::new(Work::Fixed, Vec::new()) };
        Self {
            question,
            executor,
            timed: [none.clone(), none],
            measured: None,
            is_work_known: false,
            may_run_at_once: question.may_run_at_once,
            profiles: 0,
            may_profile: true,
            whole_budget: question.budget.unwrap_or(BUDGET.1),
            pair_time: Duration::ZERO,
            profile_time: Duration::ZERO,
        }
    }

    /// Gives the finished pairs, whether or not it got to the end. If it did, it also gives the budget.
    pub fn run(mut self) -> ([Observations; 2], Result<Duration, Error>) {
        let outcome = self.measure().and_then(|()| self.explain());
        (self.timed, outcome.map(|()| self.whole_budget))
    }

    fn measure(&mut self) -> Result<(), Error> {
        self.add_pair(false)?;
        let (runs, least, most) = BUDGET;
        self.whole_budget = self.question.budget.unwrap_or((self.pair_time / 2 * runs).clamp(least, most));
        if self.profiles_left() > 0 {
            self.add_profiles()?;
        }
        if self.may_run_at_once {
            self.add_pair(true)?;
        }
        // It is known before there is an interval, so that a recording which is cut short claims nothing wrong.
        let work = self.question.work.map_or_else(|| self.find_work(), Ok)?;
        self.timed.iter_mut().for_each(|side| side.work = work);
        (self.measured, self.is_work_known) = (Measured::new(self.timed.each_ref()), true);
        while let Some(measured) = &self.measured {
            let has_interval = self.pairs(self.may_run_at_once) >= FEWEST_PAIRS;
            let has_stretched_benchmark = measured.benchmarks().any(|(case, _)| case.needs_turns);
            // Even if the budget is spent, since the gate cannot judge a benchmark that has no interval.
            let lacks_turns = has_stretched_benchmark && self.pairs(false) < FEWEST_PAIRS;
            if has_interval && !lacks_turns && self.pairs_left(measured) == 0 {
                let Some(at_once) = self.pair_to_settle(measured) else { break };
                self.add_pair(at_once)?;
                continue;
            }
            let of_total = match measured.as_benchmarks() {
                Some(_) => self.pairs(false) < FEWEST_PAIRS || (measured.needs_turns && !measured.at_once),
                None => measured.needs_turns,
            };
            let needs_turns = of_total || (has_stretched_benchmark && self.pairs(false) < self.pairs(true));
            self.add_pair(self.may_run_at_once && !(has_interval && needs_turns))?;
        }
        Ok(())
    }

    fn explain(&mut self) -> Result<(), Error> {
        loop {
            let fits = self.profiles == 0 || self.executor.elapsed() + self.profile_time <= self.budget();
            let is_wanted = match self.question.profiles {
                _ if !self.may_profile => false,
                Profiles::Exactly(wanted) => self.profiles < wanted,
                _ if !fits || self.profiles >= PROFILES[1] => false,
                _ if self.profiles_left() > 0 => true,
                _ if self.will_follow_cases() => false,
                _ => self.profiles > 0 && !self.executor.has_enough_profiles(&self.timed)?,
            };
            if !is_wanted {
                return Ok(());
            }
            self.add_profiles()?;
        }
    }

    /// A command that runs for a fixed time takes as long on both sides, whatever changed. It gives itself away by
    /// doing less when it is slowed down. Sharing a core is such a test, and costs nothing more.
    fn find_work(&mut self) -> Result<Work, Error> {
        let alone = |side: usize| self.timed[side].runs[0].usage;
        let alone = [alone(0), alone(1)];
        let cpu_part = |slowed: Usage, side: usize| Some(slowed.cpu_ms? / alone[side].cpu_ms?);
        let did_as_much = |side: usize| {
            let shared = self.timed[side].runs.iter().find(|run| run.at_once)?.usage;
            let cpu = cpu_part(shared, side)?;
            let slowed = shared.wall_ms / alone[side].wall_ms / cpu;
            // Slowed twice as much, it must keep the root of the part that a paused run must.
            Some(slowed >= SLOWED && cpu >= LESS_WORK.sqrt())
        };
        if [0, 1].into_iter().any(|side| did_as_much(side) == Some(true)) {
            return Ok(Work::Fixed);
        }
        // Chance may make one paused run look so, but hardly one of each side.
        for side in [0, 1] {
            self.announce(Task::Pause)?;
            let Some(paused) = self.executor.time_paused(side)? else {
                return Ok(if self.question.is_server { Work::Unknown } else { Work::Fixed });
            };
            if cpu_part(paused, side).is_none_or(|part| part >= LESS_WORK) {
                let is_window = self.question.is_server && paused.wall_ms < SLOWED * alone[side].wall_ms;
                return Ok(if is_window { Work::Window } else { Work::Fixed });
            }
        }
        Ok(Work::Unknown)
    }

    fn add_pair(&mut self, at_once: bool) -> Result<(), Error> {
        self.announce(Task::Time(self.timed[0].runs.len() + 1))?;
        let (cores, start) =
            (at_once.then(|| Observations::cores_for_pair(&self.timed)), self.executor.elapsed());
        match self.executor.time(self.pairs(at_once), cores)? {
            Some(pair) => {
                self.timed.iter_mut().zip(pair).for_each(|(side, run)| side.runs.push(run));
                self.pair_time = self.executor.elapsed() - start;
            }
            None => {
                self.may_run_at_once = false;
                self.timed.iter_mut().for_each(|side| side.runs.retain(|run| !run.at_once));
            }
        }
        self.measured = Measured::new(self.timed.each_ref());
        Ok(())
    }

    fn add_profiles(&mut self) -> Result<(), Error> {
        self.announce(Task::Profile(self.profiles + 1))?;
        let start = self.executor.elapsed();
        self.may_profile = self.executor.profile()?;
        self.profiles += usize::from(self.may_profile);
        self.profile_time = self.executor.elapsed() - start;
        Ok(())
    }

    /// About how many more pairs the question needs, of those that the budget has room for.
    fn pairs_left(&self, measured: &Measured) -> usize {
        let excess = |it: Difference, least: f64| {
            let reach = it.cost.interval.map_or(f64::MAX, |interval| interval.high - it.cost.percent);
            reach / (self.question.precision)(&it).max(least)
        };
        let is_over =
            |it: Difference| it.stands_out && it.cost.interval.is_some_and(|it| it.low > DEFAULT_LIMIT);
        let has_failed = measured.benchmarks().any(|(_, it)| is_over(it));
        let benchmarks = measured
            .benchmarks()
            .map(|(_, it)| excess(it, BENCHMARK_PRECISION[usize::from(has_failed && !it.stands_out)]));
        // The total of a suite of benchmarks is no part of the answer.
        let of_total = measured.as_benchmarks().is_none();
        let too_wide = benchmarks.fold(if of_total { excess(measured.whole(), 0.0) } else { 0.0 }, f64::max);
        let is_unchecked = if of_total { measured.is_unchecked } else { self.pairs(false) < FEWEST_PAIRS };
        if (too_wide <= 1.0 && !is_unchecked) || measured.work == Work::Unknown {
            return 0;
        }
        // An interval narrows with the root of the number of pairs, and at first much faster.
        let pairs = measured.pairs as f64;
        let needed = (pairs * (too_wide * too_wide - 1.0)).ceil().max(1.0).min(MOST_PAIRS as f64 - pairs);
        // Profiles may take up to half of the budget, however many of them are still wanted.
        let for_profiles = (self.profile_time * self.profiles_left() as u32).min(self.budget() / 2);
        let time = self.budget().saturating_sub(self.executor.elapsed() + for_profiles);
        needed.min(time.div_duration_f64(self.pair_time)) as usize
    }

    /// The kind of pair that a case in doubt needs, if any. A verdict matters more than its explanation, so this may use
    /// the time that is kept for the profiles and the proof.
    fn pair_to_settle(&self, measured: &Measured) -> Option<bool> {
        let fits = self.executor.elapsed() + self.pair_time <= self.whole_budget;
        let in_doubt = measured.cases.iter().filter(|case| case.is_in_doubt && fits);
        let mut kinds = in_doubt.map(|case| self.may_run_at_once && !case.needs_turns);
        kinds.find(|&at_once| self.pairs(at_once) < PAIRS_TO_SETTLE)
    }

    /// The profiles a side that are sure to be wanted still.
    fn profiles_left(&self) -> usize {
        let wanted = match self.question.profiles {
            _ if !self.may_profile => 0,
            Profiles::Exactly(wanted) => wanted,
            _ if self.timed[0].work == Work::Unknown => PROFILES_ALONE,
            Profiles::AsNeeded => PROFILES[0],
            Profiles::Unwanted => 0,
        };
        wanted.saturating_sub(self.profiles)
    }

    fn budget(&self) -> Duration {
        let will_prove =
            self.question.is_proven && self.measured.as_ref().is_some_and(Measured::has_rise_to_prove);
        let for_counts = self.whole_budget.mul_f64(COUNTED_PART).min(self.pair_time * PAIRS_TO_COUNT);
        self.whole_budget.mul_f64(if will_prove || self.will_follow_cases() { 1.0 - KEPT } else { 1.0 })
            - if self.question.is_counted && !self.is_undecided() { for_counts } else { Duration::ZERO }
    }

    /// Whether the runs so far neither show a change nor rule one out. A verdict matters more than its explanation.
    fn is_undecided(&self) -> bool {
        let whole = self.measured.as_ref().map(|it| it.as_benchmarks().unwrap_or(it.whole()));
        whole.is_some_and(|it| !it.stands_out && it.cost.interval.is_some_and(|it| it.high > DEFAULT_LIMIT))
    }

    fn will_follow_cases(&self) -> bool {
        self.question.follows_cases
            && self.measured.iter().flat_map(|it| &it.cases).any(|it| it.change().is_some())
    }

    fn announce(&mut self, task: Task) -> Result<(), Error> {
        let measured = self.measured.as_ref();
        let to_interval = FEWEST_PAIRS.saturating_sub(self.pairs(self.may_run_at_once));
        // Until there is an interval, a few more pairs are the best guess.
        let known = measured.filter(|_| to_interval == 0);
        let pairs = known.map_or(to_interval + FEWEST_PAIRS, |measured| self.pairs_left(measured));
        let profiles = self.profiles_left().max(usize::from(matches!(task, Task::Profile(_))));
        let time_left = self.pair_time * pairs as u32 + self.profile_time * profiles as u32;
        let whole =
            measured.filter(|it| it.work != Work::Unknown).map(|it| it.as_benchmarks().unwrap_or(it.whole()));
        let so_far = whole.filter(|whole| whole.cost.interval.is_some());
        let time_left = self.is_work_known.then_some(time_left);
        self.executor.announce(Progress { task, so_far, steps_left: (pairs + profiles).max(1), time_left })
    }

    fn pairs(&self, at_once: bool) -> usize {
        self.timed[0].runs.iter().filter(|run| run.at_once == at_once).count()
    }
}
