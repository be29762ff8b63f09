//! The scheduler on simulated programs and machines. Each true value is in the simulation's own settings.

use flameline_analysis::Verdict;
use flameline_model::{CaseKind, CaseStatus};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;

/// One side's program, on an idle machine of usual speed.
#[derive(Clone, Copy)]
struct Program {
    cpu_ms: f64,
    cores: f64,
    waiting_ms: f64,
    /// It works until its time is up, however little it gets done.
    is_timed: bool,
    /// Its CPU time is this many times as long on a shared core.
    when_shared: f64,
}

const SECOND: Program =
    Program { cpu_ms: 1000.0, cores: 1.0, waiting_ms: 0.0, is_timed: false, when_shared: 1.0 };

struct Fake {
    programs: [Program; 2],
    random: TestRng,
    /// The standard deviations of the machine's speed, which runs at once share, and of one run's own.
    noise: [f64; 2],
    /// That of the cores which a run keeps busy when it is not pinned.
    cores_noise: f64,
    /// Half of such runs keep this many times as many busy, as when the system happens to spread their threads.
    cores_luck: f64,
    now: Duration,
    /// The number and the cores of each pair.
    pairs: Vec<(usize, Option<usize>)>,
    pauses: usize,
    profiles: usize,
    /// The profiles a side that explain the change, or `None` if the profiler fails.
    profiles_needed: Option<usize>,
    fails_at_once: bool,
    /// Each case's time in a run. By default there is one, and its harness reads the clock.
    cases: fn(&mut Fake, usize, Usage) -> Vec<Option<f64>>,
    /// The user interrupts it in place of this step.
    last_step: usize,
    steps: usize,
}

impl Fake {
    fn new(seed: usize, programs: [Program; 2]) -> Self {
        Self {
            programs,
            random: TestRng::from_seed(RngAlgorithm::ChaCha, format!("{seed:32}").as_bytes()),
            noise: [0.1, 0.007],
            cores_noise: 0.0,
            cores_luck: 1.0,
            now: Duration::ZERO,
            pairs: Vec::new(),
            pauses: 0,
            profiles: 0,
            profiles_needed: Some(0),
            fails_at_once: false,
            cases: |_, _, usage| vec![Some(usage.wall_ms)],
            last_step: usize::MAX,
            steps: 0,
        }
    }

    /// The sum of twelve uniform numbers is close to normal.
    fn factor(&mut self, deviation: f64) -> f64 {
        (deviation * ((0..12).map(|_| self.random.random::<f64>()).sum::<f64>() - 6.0)).exp()
    }

    /// It gets one part in `slowed` of its cores' time.
    fn run(&mut self, side: usize, speed: f64, slowed: f64) -> Usage {
        let Program { cpu_ms, cores, waiting_ms, is_timed, .. } = self.programs[side];
        let cpu_ms = self.factor(self.noise[1]) * if is_timed { cpu_ms / slowed } else { cpu_ms * speed };
        let is_pinned = slowed == 2.0;
        let cores =
            cores * if is_pinned || self.cores_noise == 0.0 { 1.0 } else { self.factor(self.cores_noise) };
        let is_lucky = !is_pinned && self.cores_luck != 1.0 && self.random.random();
        let working = cpu_ms / cores / if is_lucky { self.cores_luck } else { 1.0 };
        Usage {
            wall_ms: waiting_ms + working * slowed,
            cpu_ms: Some(cpu_ms),
            waiting_ms: Some(waiting_ms),
            working_ms: Some(working),
            peak_bytes: Some(1e8),
        }
    }

    fn ask(&mut self, question: &Question) -> Measured {
        let (timed, outcome) = Scheduler::new(question, self).run();
        assert_eq!(outcome.is_ok(), self.last_step == usize::MAX);
        Measured::new(timed.each_ref()).unwrap()
    }
}

impl Executor for Fake {
    fn elapsed(&self) -> Duration {
        self.now
    }

    fn time(&mut self, number: usize, cores: Option<usize>) -> Result<Option<[Observation; 2]>, Error> {
        self.pairs.push((number, cores));
        let shared = self.factor(self.noise[0]);
        let pair = [0, 1].map(|side| match cores {
            Some(_) => self.run(side, shared * self.programs[side].when_shared, 2.0),
            None => {
                let speed = self.factor(self.noise[0]);
                self.run(side, speed, 1.0)
            }
        });
        let [first, second] = pair.map(|usage| usage.wall_ms / 1e3);
        self.now += Duration::from_secs_f64(if cores.is_some() { first.max(second) } else { first + second });
        let pair = [0, 1].map(|side| Observation {
            at_once: cores.is_some(),
            usage: pair[side],
            cases: (self.cases)(self, side, pair[side]),
        });
        Ok(Some(pair).filter(|_| cores.is_none() || !self.fails_at_once))
    }

    fn time_paused(&mut self, side: usize) -> Result<Option<Usage>, Error> {
        self.pauses += 1;
        let speed = self.factor(self.noise[0]);
        let mut usage = self.run(side, speed, 4.0);
        // A program that mostly waits catches up while it would have.
        usage.wall_ms = (usage.wall_ms - self.programs[side].waiting_ms).max(self.programs[side].waiting_ms);
        self.now += Duration::from_secs_f64(usage.wall_ms / 1e3);
        Ok(Some(usage))
    }

    fn profile(&mut self) -> Result<bool, Error> {
        self.profiles += 1;
        self.now +=
            Duration::from_secs_f64(1.2 * self.programs.iter().map(|it| it.cpu_ms / 1e3).sum::<f64>());
        Ok(self.profiles_needed.is_some())
    }

    fn has_enough_profiles(&mut self, _: &[Observations; 2]) -> Result<bool, Error> {
        Ok(Some(self.profiles) >= self.profiles_needed)
    }

    fn announce(&mut self, _: Progress) -> Result<(), Error> {
        self.steps += 1;
        if self.steps == self.last_step { Err(Error::Cancelled) } else { Ok(()) }
    }
}

const USUAL: Question = Question {
    precision: &|whole| (whole.cost.percent.abs() / 10.0).max(1.5),
    budget: None,
    profiles: Profiles::AsNeeded,
    may_run_at_once: true,
    cases: &[],
    follows_cases: false,
    is_counted: false,
    is_proven: false,
    work: None,
    is_server: false,
};

fn slower(percent: f64) -> [Program; 2] {
    [SECOND, Program { cpu_ms: 1000.0 + 10.0 * percent, ..SECOND }]
}

fn holds(measured: &Measured, truth: f64) -> bool {
    measured.whole().cost.interval.is_some_and(|interval| (interval.low..=interval.high).contains(&truth))
}

#[test]
fn the_interval_holds_the_truth_though_the_scheduler_stops_as_soon_as_it_is_narrow() {
    // About seven pairs in turns reach this, so it often stops when a few agree by chance.
    let eager = Question { precision: &|_| 20.0, may_run_at_once: false, ..USUAL };
    for question in [USUAL, eager] {
        let held = (0..400).filter(|&seed| holds(&Fake::new(seed, slower(0.0)).ask(&question), 0.0)).count();
        assert!(held >= 380, "{held} of 400");
    }
}

#[test]
fn helper_threads_that_vary_only_in_turns_are_no_change() {
    let is_held = |seed: &usize| {
        let mut fake = Fake { cores_noise: 0.015, ..Fake::new(*seed, [Program { cores: 1.2, ..SECOND }; 2]) };
        holds(&fake.ask(&Question { precision: &|_| 0.8, ..USUAL }), 0.0)
    };
    let held = (0..400).filter(is_held).count();
    assert!(held >= 380, "{held} of 400");
}

#[test]
fn a_few_pairs_that_agree_by_luck_on_the_cores_in_use_are_no_slowdown() {
    let is_slower = |seed: &usize| {
        let whole = Fake { cores_luck: 1.17, cores_noise: 0.002, ..Fake::new(*seed, slower(0.0)) }
            .ask(&USUAL)
            .whole();
        whole.stands_out && whole.cost.percent > 5.0
    };
    let failed = (0..400).filter(is_slower).count();
    assert!(failed <= 2, "{failed} of 400");
}

#[test]
fn three_per_cent_are_confirmed_on_a_machine_whose_speed_varies_by_ten() {
    let is_found = |seed: &usize| {
        let measured = Fake::new(*seed, slower(3.0)).ask(&USUAL);
        measured.at_once && measured.wall.cost.verdict == Verdict::Increased && holds(&measured, 3.0)
    };
    assert!((0..200).filter(is_found).count() >= 190);
}

#[test]
fn a_large_change_needs_few_pairs_and_each_kind_of_pair_alternates_its_order() {
    let mut fake = Fake::new(1, slower(100.0));
    assert!(holds(&fake.ask(&USUAL), 100.0));
    assert!(fake.pairs.len() <= 6 && (fake.pauses, fake.profiles) == (0, 3), "{:?}", fake.pairs);
    assert_eq!(fake.pairs[..4], [(0, None), (0, Some(1)), (1, Some(1)), (2, Some(1))]);
}

#[test]
fn the_budget_ends_it_but_three_pairs_and_the_profiles_asked_for_are_made() {
    let exact = Question { precision: &|_| 0.01, ..USUAL };
    // 40 runs of a second are under the least budget, and those of a minute are over the most.
    for (cpu_ms, seconds) in [(1000.0, 60.0), (5000.0, 200.0), (30_000.0, 600.0)] {
        let mut fake = Fake { noise: [0.0, 0.007], ..Fake::new(1, [Program { cpu_ms, ..SECOND }; 2]) };
        fake.ask(&exact);
        assert!((0.85..1.02).contains(&(fake.now.as_secs_f64() / seconds)), "{:?} of {seconds}", fake.now);
    }
    let mut fake = Fake::new(1, slower(0.0));
    let hurried =
        Question { budget: Some(Duration::from_millis(1)), profiles: Profiles::Exactly(4), ..exact };
    assert!(fake.ask(&hurried).wall.cost.interval.is_some());
    assert_eq!((fake.pairs.len(), fake.profiles), (4, 4));
}

#[test]
fn a_benchmark_that_sharing_a_core_stretches_gets_its_pairs_in_turns_when_the_budget_is_spent() {
    let (kind, status) = (CaseKind::Benchmark, CaseStatus::Both);
    let cases = [Case { name: "parse".into(), kind, status, resolution_ms: 0.0, rounds: Some(1) }];
    let hurried = Question { budget: Some(Duration::from_millis(1)), cases: &cases, ..USUAL };
    let measured = Fake { noise: [0.01, 0.002], ..Fake::new(1, slower(200.0)) }.ask(&hurried);
    let interval = measured.as_benchmarks().unwrap().cost.interval.unwrap();
    assert!(100.0 < interval.low && (interval.low..interval.high).contains(&200.0), "{interval:?}");
}

#[test]
fn one_slow_test_among_a_thousand_is_confirmed_though_three_pairs_settle_the_whole() {
    let (kind, status) = (CaseKind::Test, CaseStatus::Both);
    let test = |at: usize| Case { name: at.to_string(), kind, status, resolution_ms: 0.0, rounds: None };
    let tests = Vec::from_iter((0..1000).map(test));
    // Each takes 10 ms and varies by 3%. The first one takes twice as long on the current side.
    let cases = |fake: &mut Fake, side: usize, _| {
        let ms = |at: usize| if (at, side) == (0, 1) { 20.0 } else { 10.0 };
        Vec::from_iter((0..1000).map(|at| Some(ms(at) * fake.factor(0.03))))
    };
    for seed in 0..5 {
        let question = Question { cases: &tests, precision: &|_| 50.0, ..USUAL };
        let measured = Fake { cases, ..Fake::new(seed, slower(1.0)) }.ask(&question);
        assert_eq!(Vec::from_iter(measured.risen_cases().map(|(it, _)| &*it.case.name)), ["0"], "{seed}");
    }
}

#[test]
fn lost_parallelism_is_slower_at_the_same_cpu_time() {
    let mut fake = Fake::new(1, [Program { cores: 3.9, ..SECOND }, Program { cores: 1.95, ..SECOND }]);
    let measured = fake.ask(&USUAL);
    assert!(holds(&measured, 100.0) && !measured.cpu.unwrap().stands_out, "{measured:?}");
    assert_eq!((fake.pairs[1].1, measured.cores.is_some()), (Some(4), true));
}

#[test]
fn waiting_waters_down_a_change_in_cpu_time_and_costs_by_itself() {
    let waiting = |waiting_ms, cpu_ms| Program { waiting_ms, cpu_ms, ..SECOND };
    let ask = |programs| Fake { noise: [0.01, 0.002], ..Fake::new(1, programs) }.ask(&USUAL);
    assert!(holds(&ask([waiting(1000.0, 1000.0), waiting(1000.0, 1100.0)]), 5.0));
    assert!(holds(&ask([SECOND, waiting(300.0, 1000.0)]), 30.0));
    // A timer ends both runs after three seconds, so only their CPU times differ.
    assert!(holds(&ask([waiting(2000.0, 1000.0), waiting(1500.0, 1500.0)]), 50.0));
}

#[test]
fn a_fixed_time_is_noticed_at_once_or_in_turns_and_fixed_work_is_not_taken_for_one() {
    for may_run_at_once in [true, false] {
        let question = Question { may_run_at_once, ..USUAL };
        let works = |program| (0..100).map(move |seed| Fake::new(seed, [program; 2]));
        assert!(works(SECOND).all(|mut fake| fake.ask(&question).work == Work::Fixed));
        assert!(
            works(Program { is_timed: true, ..SECOND })
                .all(|mut fake| fake.ask(&question).work == Work::Unknown)
        );
    }
}

#[test]
fn a_servers_window_is_judged_by_its_cpu_time() {
    let server = |cpu_ms| Program { cpu_ms, waiting_ms: 5000.0 - cpu_ms, ..SECOND };
    let question = Question { may_run_at_once: false, is_server: true, ..USUAL };
    let measured = Fake::new(1, [server(500.0), server(1000.0)]).ask(&question);
    assert!(measured.work == Work::Window && holds(&measured, 100.0), "{measured:?}");
}

#[test]
fn sides_take_turns_if_they_fail_at_once_or_sharing_a_core_misjudges_them() {
    let mut fake = Fake { fails_at_once: true, ..Fake::new(1, slower(50.0)) };
    assert!(holds(&fake.ask(&USUAL), 50.0));
    assert_eq!(fake.pairs.iter().filter(|(_, cores)| cores.is_some()).count(), 1);

    // Only the current side suffers from the shared cache.
    let mut fake =
        Fake { noise: [0.005, 0.005], ..Fake::new(1, [SECOND, Program { when_shared: 1.2, ..SECOND }]) };
    let measured = fake.ask(&USUAL);
    assert!(!measured.at_once && holds(&measured, 0.0), "{measured:?}");
}

#[test]
fn profiles_are_added_until_they_explain_and_a_profiler_that_fails_is_tried_once() {
    for (profiles_needed, profiles, made) in
        [(Some(6), Profiles::AsNeeded, 6), (None, Profiles::Exactly(5), 1), (Some(6), Profiles::Unwanted, 0)]
    {
        let mut fake = Fake { profiles_needed, ..Fake::new(1, slower(50.0)) };
        assert!(holds(&fake.ask(&Question { profiles, ..USUAL }), 50.0));
        assert_eq!(fake.profiles, made);
    }
}

#[test]
fn an_interruption_keeps_the_pairs_and_never_calls_a_fixed_time_unchanged() {
    let endless = Question { precision: &|_| 0.01, ..USUAL };
    assert_eq!(Fake { last_step: 9, ..Fake::new(1, slower(0.0)) }.ask(&endless).pairs, 7);
    for last_step in 2..8 {
        let measured =
            Fake { last_step, ..Fake::new(1, [Program { is_timed: true, ..SECOND }; 2]) }.ask(&endless);
        assert!(measured.work == Work::Unknown || measured.wall.cost.verdict == Verdict::Unknown);
    }
}
