//! Which cases both sides run, and how many rounds each benchmark makes.

use std::collections::{BTreeMap, BTreeSet};

use flameline_model::{Case, CaseKind, CaseStatus};
use serde::Serialize;

use super::edited::Edits;
use super::report::{Reported, Reports};

/// The benchmarks of a run share this many milliseconds, but each has from the first to the second of the others.
const ALL_MS: f64 = 5000.0;
const EACH_MS: [f64; 2] = [100.0, 500.0];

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
    pub kept: BTreeMap<String, BTreeSet<String>>,
}

impl Plan {
    pub fn new(sides: [&Reports; 2], edits: &mut Edits) -> Self {
        let names: BTreeSet<&String> = sides.iter().flat_map(|side| side.0.keys()).collect();
        let (mut plan, mut speeds) = (Self::default(), Vec::new());
        for name in names {
            let both = sides.map(|side| side.0.get(name));
            let (status, case) = (status(both, edits), both[1].or(both[0]).expect("a side has the name"));
            if status == CaseStatus::Both {
                plan.kept.entry(case.group.clone()).or_default().insert(name.clone());
                let slower = both.iter().filter_map(|it| it.as_ref()?.ms).reduce(f64::max);
                speeds.extend(slower.filter(|_| case.kind == CaseKind::Benchmark).map(|ms| (name, ms)));
            } else {
                plan.left_out.insert(name.clone());
                plan.left_out_groups.insert(case.group.clone());
            }
            if !case.is_parent {
                let Reported { kind, resolution_ms, .. } = *case;
                plan.cases.push(Case { name: name.clone(), kind, status, resolution_ms });
            }
        }
        plan.left_out_groups.retain(|group| !plan.kept.contains_key(group));
        let share = (ALL_MS / speeds.len() as f64).clamp(EACH_MS[0], EACH_MS[1]);
        let rounds = |ms: f64| (share / ms).ceil().clamp(1.0, 1e9) as u64;
        plan.rounds = speeds.into_iter().map(|(name, ms)| (name.clone(), rounds(ms))).collect();
        plan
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

    /// A case inside one that is left out did not run either, and gets that one's status.
    pub fn note_missing(&mut self, ran: [&Reports; 2], known: [&Reports; 2]) {
        for case in self.cases.iter_mut().filter(|case| case.status == CaseStatus::Both) {
            if ran.iter().any(|side| !side.0.contains_key(&case.name)) {
                let mut outer = self.left_out.iter().filter(|name| case.name.starts_with(*name));
                let has_failed =
                    |name: &String| known.iter().any(|side| side.0.get(name).is_some_and(|it| !it.passed));
                case.status =
                    if outer.any(|name| !has_failed(name)) { CaseStatus::Edited } else { CaseStatus::Failed };
            }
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
        assert_eq!(Vec::from_iter(plan.left_out_groups), ["b"]);
        // 500 ms over 4 ms.
        assert_eq!(Vec::from_iter(plan.rounds), [("kept".to_owned(), 125)]);
    }
}
