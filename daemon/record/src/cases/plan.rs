//! Which cases both sides run, and how many rounds each benchmark makes.

use std::collections::{BTreeMap, BTreeSet};

use flameline_model::{Case, CaseKind, CaseStatus};
use serde::Serialize;

use super::edited::Edits;
use super::report::{Reported, Reports};

/// The benchmarks of a run share this many milliseconds, but each has from the first to the second of the others.
const ALL_MS: f64 = 5000.0;
const EACH_MS: [f64; 2] = [100.0, 500.0];
/// A harness that takes a time gets this much for a benchmark's first run, and never less than the second.
const FIRST_MS: f64 = 100.0;
const LEAST_MS: f64 = 20.0;

/// It is also what a plug-in reads.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Plan {
    /// In the order of their names.
    #[serde(skip)]
    pub cases: Vec<Case>,
    pub left_out: BTreeSet<String>,
    /// Files and programs in which no case is left. Starting them would cost one side alone.
    pub left_out_groups: BTreeSet<String>,
    pub rounds: BTreeMap<String, u64>,
    /// The cases to run unless they are left out, by group.
    #[serde(skip)]
    kept: BTreeMap<String, BTreeSet<String>>,
    /// The cases that it was narrowed to. Empty if it was not.
    #[serde(skip)]
    pub only: BTreeSet<String>,
    /// The milliseconds of a round of each benchmark, in the first run of each side.
    #[serde(skip)]
    speeds: BTreeMap<String, [f64; 2]>,
    /// The side that follows it.
    #[serde(skip)]
    side: usize,
}

impl Plan {
    pub fn new(sides: [&Reports; 2], edits: &mut Edits) -> Self {
        let names: BTreeSet<&String> = sides.iter().flat_map(|side| side.0.keys()).collect();
        let mut plan = Self::default();
        for name in names {
            let both = sides.map(|side| side.0.get(name));
            let (status, case) = (status(both, edits), both[1].or(both[0]).expect("a side has the name"));
            if status == CaseStatus::Both {
                plan.kept.entry(case.group.clone()).or_default().insert(name.clone());
                if let (CaseKind::Benchmark, [Some(old), Some(new)]) = (case.kind, both.map(|it| it?.ms)) {
                    plan.speeds.insert(name.clone(), [old, new]);
                }
            } else {
                plan.left_out.insert(name.clone());
                plan.left_out_groups.insert(case.group.clone());
            }
            if !case.is_parent {
                let Reported { kind, resolution_ms, .. } = *case;
                plan.cases.push(Case { name: name.clone(), kind, status, resolution_ms, rounds: None });
            }
        }
        plan.left_out_groups.retain(|group| !plan.kept.contains_key(group));
        plan.with_rounds()
    }

    /// The same plan for some of the cases that it runs, and no others.
    pub fn narrowed_to(&self, only: BTreeSet<String>) -> Self {
        let mut plan = self.clone();
        plan.left_out
            .extend(plan.cases.extract_if(.., |case| !only.contains(&case.name)).map(|case| case.name));
        let others = plan.kept.extract_if(.., |_, names| names.is_disjoint(&only));
        plan.left_out_groups.extend(others.map(|(group, _)| group));
        plan.speeds.retain(|name, _| only.contains(name));
        Self { only, ..plan }.with_rounds()
    }

    fn with_rounds(mut self) -> Self {
        let share = (ALL_MS / self.speeds.len() as f64).clamp(EACH_MS[0], EACH_MS[1]);
        let rounds = |[old, new]: [f64; 2]| (share / old.max(new)).ceil().clamp(1.0, 1e9) as u64;
        self.rounds = self.speeds.iter().map(|(name, &speeds)| (name.clone(), rounds(speeds))).collect();
        self.cases.iter_mut().for_each(|case| case.rounds = self.rounds.get(&case.name).copied());
        self
    }

    /// 0 is the baseline.
    pub fn for_side(&self, side: usize) -> Self {
        Self { side, ..self.clone() }
    }

    /// Whether it is that of a first run, which shows all the cases.
    pub fn is_first(&self) -> bool {
        self.kept.is_empty() && self.left_out.is_empty()
    }

    /// For how many seconds a harness that takes no number of rounds should run a benchmark, to make about those.
    pub fn seconds(&self, name: &str) -> f64 {
        let planned = self.speeds.get(name).zip(self.rounds.get(name));
        planned.map_or(FIRST_MS, |(speeds, &rounds)| (speeds[self.side] * rounds as f64).max(LEAST_MS)) / 1e3
    }

    /// A program that has shown no case runs too, unless the plan was narrowed.
    pub fn runs_group(&self, group: &str) -> bool {
        !self.left_out_groups.contains(group) && (self.only.is_empty() || self.kept.contains_key(group))
    }

    /// The cases that run, each with its group.
    pub fn running(&self) -> impl Iterator<Item = (&str, &str)> {
        let all =
            self.kept.iter().flat_map(|(group, names)| names.iter().map(move |name| (&**group, &**name)));
        all.filter(|(_, name)| !self.left_out.contains(*name))
    }

    /// It also leaves out what failed, and nothing more yet. A runner that stops at a failure then shows the cases
    /// after it.
    pub fn without_failures(mut self, sides: [&Reports; 2]) -> Self {
        let failed = sides.iter().flat_map(|side| side.0.values()).filter(|case| !case.passed);
        self.left_out.extend(failed.map(|case| case.name.clone()));
        for case in sides.iter().flat_map(|side| side.0.values()) {
            self.kept.entry(case.group.clone()).or_default().insert(case.name.clone());
        }
        self
    }

    /// A runner may leave out more than it was asked to: the cases inside one, or the other parameters of its function.
    /// Those get that one's status. A case that is missing for any other reason has failed.
    pub fn note_missing(&mut self, ran: [&Reports; 2], known: [&Reports; 2]) {
        let of = |name: &String| Vec::from_iter(known.iter().filter_map(|side| side.0.get(name)));
        let left_out = Vec::from_iter(self.left_out.iter().flat_map(of));
        let is_missing = |case: &&mut Case| ran.iter().any(|side| !side.0.contains_key(&case.name));
        for case in self.cases.iter_mut().filter(|case| case.status == CaseStatus::Both).filter(is_missing) {
            let own = of(&case.name);
            let took_it_along = |other: &&&Reported| {
                let is_inside =
                    case.name.strip_prefix(&other.name).is_some_and(|it| it.starts_with(['/', ' ']));
                is_inside
                    || (other.definition.is_some() && own.iter().any(|it| it.definition == other.definition))
            };
            let causes = Vec::from_iter(left_out.iter().filter(took_it_along));
            let is_edited = !causes.is_empty() && causes.iter().all(|it| it.passed);
            case.status = if is_edited { CaseStatus::Edited } else { CaseStatus::Failed };
        }
    }

    /// Each case's time in a run, in the order of `cases`. Five digits are more than any clock here knows.
    pub fn times(&self, run: &Reports) -> Vec<Option<f64>> {
        let time = |case: &Case| format!("{:.4e}", run.0.get(&case.name)?.ms?).parse().ok();
        self.cases.iter().map(time).collect()
    }
}

fn status(sides: [Option<&Reported>; 2], edits: &mut Edits) -> CaseStatus {
    match sides {
        _ if sides.iter().flatten().any(|case| !case.passed) => CaseStatus::Failed,
        [None, _] => CaseStatus::Added,
        [_, None] => CaseStatus::Removed,
        [Some(old), Some(new)] => match old.definition.as_ref().zip(new.definition.as_ref()) {
            Some((old, new)) if edits.is_edited([old, new]) => CaseStatus::Edited,
            _ => CaseStatus::Both,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_passes_on_both_sides_is_kept_and_the_slower_side_sets_the_rounds() {
        let side = |cases: &[(&str, &str, bool, f64)]| {
            let mut reports = Reports::default();
            reports.extend(cases.iter().map(|&(group, name, passed, ms)| Reported {
                passed,
                ms: Some(ms),
                ..Reported::new(CaseKind::Benchmark, group, name.into())
            }));
            reports
        };
        let old = side(&[("a", "kept", true, 1.0), ("a", "gone", true, 1.0), ("a", "broken", true, 1.0)]);
        let new = side(&[("a", "kept", true, 4.0), ("b", "new", true, 1.0), ("a", "broken", false, 1.0)]);
        let plan = Plan::new([&old, &new], &mut Edits::new([".".as_ref(); 2], []));
        let statuses =
            Vec::from_iter(plan.cases.iter().map(|case| format!("{} {:?}", case.name, case.status)));
        assert_eq!(statuses, ["broken Failed", "gone Removed", "kept Both", "new Added"]);
        assert_eq!(Vec::from_iter(&plan.left_out_groups), ["b"]);
        // 500 ms over 4 ms.
        assert_eq!(Vec::from_iter(plan.rounds.clone()), [("kept".to_owned(), 125)]);
        assert_eq!([0, 1].map(|side| plan.for_side(side).seconds("kept")), [0.125, 0.5]);
    }

    #[test]
    fn a_narrowed_plan_runs_one_case_of_one_group() {
        let mut side = Reports::default();
        let cases = [("a", "one"), ("a", "two"), ("b", "three")];
        side.extend(cases.map(|(group, name)| Reported::new(CaseKind::Test, group, name.into())));
        let plan =
            Plan::new([&side; 2], &mut Edits::new([".".as_ref(); 2], [])).narrowed_to(["two".into()].into());
        assert_eq!(Vec::from_iter(plan.running()), [("a", "two")]);
        assert_eq!(["a", "b", "with no cases"].map(|group| plan.runs_group(group)), [true, false, false]);
    }
}
