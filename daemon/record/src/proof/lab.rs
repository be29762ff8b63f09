//! Builds a version with some edits undone, checks that it does the sides' work, and times it against the current side.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use flameline_analysis::{Gauge, Measured, Pair, Quantity};
use flameline_model::{CaseStatus, Observations};
use flameline_render::format::{count, location};
use flameline_stats::Effect;

use super::edits::{Edits, Set};
use super::search::{Lab, Need, Stop};
use crate::cases::Plan;
use crate::error::Error;
use crate::experiment::Measurement;
use crate::pair;
use crate::process::Output;
use crate::ready::Ready;
use crate::recorder::{Recorder, Runs};
use crate::request::Quiet;
use crate::run::Companion;
use crate::timing::{Order, Timed};

/// Half-undone code may never end. It gets this many times the slower side's first run, and this much more.
const PATIENCE: (f64, Duration) = (4.0, Duration::from_secs(3));
/// So many versions may fail, since each costs a build.
const MOST_FAILURES: usize = 30;
/// The baseline itself is timed in up to so many pairs, until the rise is known to within this part of it.
const REFERENCE: (usize, f64) = (6, 0.35);

pub(super) struct Laboratory<'a> {
    recorder: &'a Recorder<'a>,
    /// The baseline's checkout, which holds each version in turn.
    checkout: &'a mut Ready,
    current: &'a Ready,
    edits: &'a Edits,
    measurement: &'a Measurement,
    deadline: Instant,
    /// What the runs follow.
    plan: Plan,
    /// Pairs of the baseline and the current side under that plan, and what reads them.
    reference: Vec<Pair>,
    gauge: Option<Gauge>,
    /// What is undone in the checkout, and whether that has had a first run under the plan.
    held: (Set, bool),
    /// The pairs of each version under the plan. `None` if it does not build, fails, or does other work.
    tried: HashMap<Set, Option<Vec<Pair>>>,
    /// Of the versions that were timed under any plan.
    timed: BTreeSet<Set>,
    pairs: usize,
}

impl<'a> Laboratory<'a> {
    pub fn new(
        recorder: &'a Recorder<'a>,
        checkout: &'a mut Ready,
        current: &'a Ready,
        edits: &'a Edits,
        measurement: &'a Measurement,
    ) -> Self {
        Self {
            recorder,
            checkout,
            current,
            edits,
            measurement,
            deadline: measurement.deadline,
            plan: measurement.agreement.plan.clone(),
            reference: Vec::new(),
            gauge: None,
            held: ((0..edits.len()).collect(), true),
            tried: HashMap::new(),
            timed: BTreeSet::new(),
            pairs: 0,
        }
    }

    pub fn experiments(&self) -> usize {
        self.timed.iter().filter(|undone| (1..self.edits.len()).contains(&undone.len())).count()
    }

    /// Measures this quantity of the whole command from now on, in pairs at once, in turns, or else in any. Gives whether
    /// there is a rise to go by.
    pub fn aim_at(&mut self, quantity: Quantity, at_once: Option<bool>) -> Result<bool, Stop> {
        let Measurement { agreement, timed, .. } = self.measurement;
        self.aim(agreement.plan.clone(), Gauge::new(quantity, at_once, &[]), Gauge::pairs_of(timed))
    }

    /// The same for the time of some cases, with no others run. Alone they may take longer than among the others, so
    /// their rise is measured anew.
    pub fn aim_at_cases(&mut self, measured: &Measured, names: &BTreeSet<String>) -> Result<bool, Stop> {
        let whole = &self.measurement.agreement.plan;
        let chosen = whole.cases.iter().enumerate().filter(|(_, case)| names.contains(&case.name));
        let quantity =
            Quantity::Cases(chosen.map(|(at, case)| (at, case.rounds.unwrap_or(1) as f64)).collect());
        let needs_turns = measured.cases.iter().any(|it| it.needs_turns && names.contains(&it.case.name));
        let at_once = Some(self.measurement.may_run_at_once && !needs_turns);
        match whole.cases.iter().all(|case| case.status != CaseStatus::Both || names.contains(&case.name)) {
            true => self.aim_at(quantity, at_once),
            false => {
                self.aim(whole.narrowed_to(names.clone()), Gauge::new(quantity, at_once, &[]), Vec::new())
            }
        }
    }

    /// How much of a case's rise a version that was timed took back.
    pub fn part_in_case(&self, undone: &Set, name: &str) -> Option<f64> {
        let at = self.measurement.agreement.plan.cases.iter().position(|case| case.name == name)?;
        let gauge =
            Gauge::new(Quantity::Cases(vec![(at, 1.0)]), self.gauge.as_ref()?.at_once, &self.reference);
        Some(gauge.taken_back(self.pairs_of(undone)).filter(|_| gauge.count(&self.reference) > 0)?.estimate)
    }

    /// Where the `known` pairs of the two sides are too few for the gauge, it times more.
    fn aim(&mut self, plan: Plan, mut gauge: Gauge, known: Vec<Pair>) -> Result<bool, Stop> {
        if self.plan.only != plan.only {
            (self.plan, self.held.1) = (plan, false);
            self.tried.retain(|_, pairs| pairs.is_none());
        }
        let (all, at_once) =
            (Set::from_iter(0..self.edits.len()), gauge.at_once.unwrap_or(self.measurement.may_run_at_once));
        loop {
            self.reference = [&known, self.pairs_of(&all)].concat();
            gauge.refer_to(&self.reference);
            let is_enough =
                gauge.shows_rise(REFERENCE.1) || self.reference.len() >= known.len() + REFERENCE.0;
            if is_enough
                || (gauge.count(&known) >= REFERENCE.0 && gauge.shows_rise(1.0))
                || !self.add_pair(&all, at_once)?
            {
                return Ok(self.gauge.insert(gauge).shows_rise(1.0));
            }
        }
    }

    fn pairs_of(&self, undone: &Set) -> &[Pair] {
        self.tried.get(undone).and_then(Option::as_deref).unwrap_or_default()
    }

    fn runs<'s>(&'s self, side: &'s Ready, plan: &Plan) -> Runs<'s> {
        // A suite may demand a coverage that some of its cases do not reach.
        let exit_code = plan.only.is_empty().then(|| self.measurement.agreement.exit_code(1));
        self.recorder.runs(&side.side, plan, exit_code)
    }

    /// Makes the checkout hold this version. Gives whether it builds, and does what the sides did.
    fn hold(&mut self, undone: &Set) -> Result<bool, Stop> {
        if matches!(self.tried.get(undone), Some(None)) {
            return Ok(false);
        }
        if self.held.0 == *undone && self.held.1 {
            return Ok(true);
        }
        if self.tried.values().filter(|pairs| pairs.is_none()).count() >= MOST_FAILURES {
            return Err(Stop::Tangled);
        }
        self.begin(undone, "building")?;
        let built = if self.held.0 == *undone { Ok(()) } else { self.build(undone) };
        let outcome = built.and_then(|()| {
            let first = [&*self.checkout, self.current]
                .map(|it| it.first_run.as_ref().map_or(0.0, |it| it.usage.wall_ms));
            let limit = Duration::from_secs_f64(PATIENCE.0 * first[0].max(first[1]) / 1e3) + PATIENCE.1;
            let mut timeout = Timeout(Instant::now() + limit);
            let run = self.runs(self.checkout, &self.plan.for_side(1)).time(
                0,
                &Order::default(),
                Output::Hidden,
                &mut timeout,
            )?;
            Ok(!timeout.has_seen_enough() && self.did_the_work(&run))
        });
        let works = self.unless_broken(outcome)?.unwrap_or(false);
        self.held = (undone.clone(), works);
        let pairs = self.tried.entry(undone.clone()).or_insert(Some(Vec::new()));
        pairs.take_if(|_| !works);
        Ok(works)
    }

    fn build(&mut self, undone: &Set) -> Result<(), Error> {
        self.edits.write(&self.checkout.side.root, undone)?;
        // The errors of a half-undone version are nothing that the user could mend.
        let quiet = Quiet::of(&self.recorder.observer, None);
        self.recorder.build_with(&mut self.checkout.side, &quiet)
    }

    fn did_the_work(&self, run: &Timed) -> bool {
        let mut compared = self.plan.cases.iter().filter(|case| case.status == CaseStatus::Both);
        match self.plan.cases.is_empty() {
            true => self.measurement.output.is_in(&run.output),
            false => compared.all(|case| run.cases.0.get(&case.name).is_some_and(|it| it.passed)),
        }
    }

    /// Gives whether the version still works.
    fn add_pair(&mut self, undone: &Set, at_once: bool) -> Result<bool, Stop> {
        if !self.hold(undone)? {
            return Ok(false);
        }
        self.begin(undone, &format!("timing pair {}", self.pairs_of(undone).len() + 1))?;
        self.pairs += 1;
        let (plan, whole) = (self.plan.for_side(1), &self.measurement.agreement.plan);
        let cores = at_once.then(|| Observations::cores_for_pair(&self.measurement.timed));
        let timed = pair::time(
            [&self.runs(self.checkout, &plan), &self.runs(self.current, &plan)],
            self.pairs,
            self.pairs,
            cores,
        );
        if !self.edits.is_current(&self.current.side.root) {
            return Err(Stop::Edited);
        }
        let timed =
            self.unless_broken(timed.map_err(|(_, cause)| cause))?.filter(|[run, _]| self.did_the_work(run));
        let pairs = self.tried.entry(undone.clone()).or_insert(Some(Vec::new()));
        match (pairs.as_mut(), timed) {
            (Some(pairs), Some(timed)) => pairs.push(timed.map(|run| run.observed(whole, at_once))),
            _ => *pairs = None,
        }
        self.timed.insert(undone.clone());
        Ok(pairs.is_some())
    }

    /// `None` if it is the version that failed.
    fn unless_broken<T>(&self, outcome: Result<T, Error>) -> Result<Option<T>, Stop> {
        match outcome {
            Err(_) if self.recorder.observer.is_interrupted() => Err(Stop::Interrupted),
            Err(cause) if cause.is_commands() || matches!(cause, Error::Refused(_)) => Ok(None),
            outcome => outcome.map(Some).map_err(Stop::Failed),
        }
    }

    fn begin(&self, undone: &Set, task: &str) -> Result<(), Stop> {
        // A long command may spend the default budget on its fewest pairs. It still gets the likeliest experiment.
        let is_granted = self.recorder.request.budget.is_none()
            && self.timed.iter().all(|it| it == undone || it.is_empty() || it.len() == self.edits.len());
        if Instant::now() > self.deadline && !is_granted {
            return Err(Stop::Budget);
        }
        let what = match (undone.first().map(|&only| &self.edits.places(only)[0]), undone.len()) {
            (Some(place), 1) => {
                location(&place.path, place.lines.as_ref().map(|it| u64::from(it[1].start) + 1))
            }
            (None, _) => "nothing, as a control".to_owned(),
            (_, several) => format!("{several} of {}", count(self.edits.len(), "edit")),
        };
        self.recorder.expect(4);
        self.unless_broken(self.recorder.begin(&format!("Undoing {what}: {task}"))).map(drop)
    }
}

impl Lab for Laboratory<'_> {
    fn works(&mut self, undone: &Set) -> Result<bool, Stop> {
        match self.tried.get(undone) {
            Some(known) => Ok(known.is_some()),
            None => self.hold(undone),
        }
    }

    fn undo(&mut self, undone: &Set, need: Need) -> Result<Option<Effect>, Stop> {
        loop {
            let (gauge, pairs) = (self.gauge.as_ref().expect("it has been aimed"), self.pairs_of(undone));
            let (effect, count) = (gauge.taken_back(pairs), gauge.count(pairs));
            let at_once = gauge.at_once.unwrap_or(self.measurement.may_run_at_once);
            // A run that does not show the quantity would never be counted.
            if effect.is_some_and(|effect| need.is_met(effect, count))
                || pairs.len() > count + 2 * Need::MOST_PAIRS
            {
                return Ok(effect);
            }
            match self.add_pair(undone, at_once) {
                Ok(true) => {}
                Err(Stop::Budget) if count >= Need::FEWEST_FOR_PROOF => return Ok(effect),
                outcome => return outcome.map(|_| None),
            }
        }
    }
}

/// Ends a run at this time.
struct Timeout(Instant);

impl Companion for Timeout {
    fn has_seen_enough(&self) -> bool {
        Instant::now() > self.0
    }
}
