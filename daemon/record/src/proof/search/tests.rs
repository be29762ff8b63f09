use std::collections::BTreeSet;

use super::*;

/// A change whose time is given by the edits that are in it. `None` is a version that does not work.
struct Simulated<F> {
    edits: usize,
    time: F,
    timed: BTreeSet<Set>,
}

impl<F: Fn(&dyn Fn(usize) -> bool) -> Option<f64>> Lab for Simulated<F> {
    fn works(&mut self, undone: &Set) -> Result<bool, Stop> {
        Ok((self.time)(&|at| !undone.contains(&at)).is_some())
    }

    fn undo(&mut self, undone: &Set, _: Need) -> Result<Option<Effect>, Stop> {
        assert!(undone.iter().all(|&at| at < self.edits));
        let [baseline, current] = [false, true].map(|has| (self.time)(&|_| has).unwrap());
        let time = (self.time)(&|at| !undone.contains(&at));
        self.timed.extend(time.map(|_| undone.clone()));
        let variance = Variance::known(1e-4);
        Ok(time.map(|time| Effect { estimate: (current - time) / (current - baseline), variance }))
    }
}

/// Each cause as `holders/along: per cent of the rise`, and the number of experiments.
fn search(
    candidates: &[Candidate],
    time: impl Fn(&dyn Fn(usize) -> bool) -> Option<f64>,
) -> (Vec<String>, usize) {
    let mut lab = Simulated { edits: candidates.len(), time, timed: BTreeSet::new() };
    let (found, outcome) = run(&mut lab, candidates);
    outcome.unwrap();
    let spell = |it: &Cause| {
        let [holders, along] = [&it.holders, &it.along].map(|edits| Set::from_iter(edits.iter().copied()));
        let guess = if it.is_guess { "?" } else { "" };
        format!("{holders:?}{guess}/{along:?}: {:.0}", 100.0 * it.taken.estimate)
    };
    let mut causes = Vec::from_iter(found.causes.iter().map(spell));
    causes.sort();
    (causes, lab.timed.len())
}

fn unknown(edits: usize) -> Vec<Candidate> {
    vec![Candidate::default(); edits]
}

fn priced(edits: usize, prices: &[(usize, f64)]) -> Vec<Candidate> {
    let mut candidates = unknown(edits);
    prices.iter().for_each(|&(at, price)| candidates[at].price = price);
    candidates
}

fn cost(has: bool, ms: f64) -> f64 {
    if has { ms } else { 0.0 }
}

#[test]
fn one_slow_edit_among_fifty_takes_at_most_eight_experiments() {
    for slow in 0..50 {
        let (causes, experiments) = search(&unknown(50), |has| Some(100.0 + cost(has(slow), 50.0)));
        assert_eq!(causes, [format!("{{{slow}}}/{{}}: 100")]);
        assert!(experiments <= 8, "{experiments} for edit {slow}");
    }
}

#[test]
fn a_right_profile_needs_one_experiment_and_one_to_rule_out_a_partner() {
    let (causes, experiments) = search(&priced(50, &[(31, 0.9)]), |has| Some(100.0 + cost(has(31), 50.0)));
    assert_eq!((causes, experiments), (vec!["{31}/{}: 100".into()], 2));
}

#[test]
fn the_edit_that_a_profile_wrongly_blames_is_cleared() {
    let mut lab = Simulated {
        edits: 6,
        time: |has: &dyn Fn(usize) -> bool| Some(100.0 + cost(has(4), 50.0)),
        timed: BTreeSet::new(),
    };
    let (found, _) = run(&mut lab, &priced(6, &[(1, 1.8)]));
    assert_eq!((found.cleared[0].0, &found.causes[0].holders[..], found.is_complete), (1, &[4][..], true));
}

#[test]
fn two_causes_each_get_their_price() {
    let (causes, _) = search(&unknown(20), |has| Some(100.0 + cost(has(3), 30.0) + cost(has(17), 70.0)));
    assert_eq!(causes, ["{17}/{}: 70", "{3}/{}: 30"]);
}

#[test]
fn edits_that_are_slow_only_together_are_one_cause() {
    let (causes, _) = search(&unknown(12), |has| Some(100.0 + cost(has(2) && has(9), 50.0)));
    assert_eq!(causes, ["{2, 9}/{}: 100"]);
}

#[test]
fn edits_that_each_bring_the_same_cost_back_are_undone_together() {
    let time = |has: &dyn Fn(usize) -> bool| Some(100.0 + cost(has(2) || has(9), 50.0));
    assert_eq!(search(&unknown(12), time).0, ["{9}/{2}: 100"]);
    assert_eq!(search(&priced(12, &[(2, 1.0)]), time).0, ["{2}/{9}: 100"]);
    // Beside a cause of its own, which keeps its price.
    let more = |has: &dyn Fn(usize) -> bool| Some(time(has)? + cost(has(0), 75.0));
    assert_eq!(search(&unknown(12), more).0, ["{0}/{}: 60", "{9}/{2}: 40"]);
}

#[test]
fn a_gain_that_hides_a_loss_is_found_with_it() {
    // The rise is 40 ms.
    let time = |has: &dyn Fn(usize) -> bool| Some(100.0 + cost(has(1), 80.0) - cost(has(6), 40.0));
    assert_eq!(search(&unknown(8), time).0, ["{1}/{}: 200", "{6}/{}: -100"]);
}

#[test]
fn edits_that_only_run_together_are_a_group_and_the_profile_picks_within_it() {
    let time = |has: &dyn Fn(usize) -> bool| (has(1) == has(5)).then(|| 100.0 + cost(has(5), 50.0));
    assert_eq!(search(&priced(8, &[(5, 1.0)]), time).0, ["{5}/{1}: 100"]);
    assert_eq!(search(&unknown(8), time).0, ["{1}?/{5}: 100"]);
}

#[test]
fn a_version_that_lost_its_work_proves_nothing() {
    // With only one of edits 0 and 1, the program finds nothing to do.
    let time =
        |has: &dyn Fn(usize) -> bool| Some(if has(0) == has(1) { 100.0 + cost(has(3), 50.0) } else { 5.0 });
    assert_eq!(search(&priced(4, &[(0, 1.0)]), time).0, ["{3}/{}: 100"]);
}

#[test]
fn a_new_function_holds_its_cost_though_only_its_call_can_be_undone_alone() {
    let mut candidates = priced(5, &[(0, 1.0)]);
    (candidates[0].links, candidates[3].links) = ([3].into(), [0].into());
    let time = |has: &dyn Fn(usize) -> bool| (has(0) || !has(3)).then(|| 100.0 + cost(has(3), 50.0));
    assert_eq!(search(&candidates, time).0, ["{0}/{3}: 100"]);
}

#[test]
fn a_list_of_packages_is_undone_in_every_version() {
    let mut candidates = unknown(4);
    candidates[2].is_stuck = true;
    let time = |has: &dyn Fn(usize) -> bool| Some(100.0 + cost(has(2), 20.0) + cost(has(0), 30.0));
    assert_eq!(search(&candidates, time).0, ["{0}/{}: 60", "{2}/{}: 40"]);
}
