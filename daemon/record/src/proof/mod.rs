//! Proves which hunks cause a rise: it undoes them in the baseline's checkout, and measures that against the current side.
//!
//! `edits` knows how to undo each part of the change, `search` which to undo next, and the `lab` how to build and
//! measure the result. The user's tree is only ever run.

mod edits;
mod lab;
mod links;
mod output;
mod rank;
mod safety;
mod search;

use std::collections::{BTreeMap, BTreeSet};

use flameline_analysis::{Cost, Measured, Quantity};
use flameline_model::{Cause, Findings, Proofs, Taken};
use flameline_stats::Effect;

pub(crate) use output::SteadyOutput;

use crate::error::Error;
use crate::experiment::Measurement;
use crate::ready::Ready;
use crate::recorder::Recorder;
use crate::request::Compared;
use edits::{Edits, Set};
use lab::Laboratory;
use search::{Candidate, Found, Lab, Need, Stop};

/// The cases that got slower are run alone if they are this much of the whole's rise, and no more than this many.
const OF_CASES: (f64, usize) = (0.75, 100);

/// By the name of the case.
type InCases = BTreeMap<String, Findings>;

/// Adds the proofs to the measurement's results, if it shows a rise. Afterwards the `baseline` is no longer itself.
pub(crate) fn prove(
    recorder: &Recorder,
    baseline: &mut Ready,
    current: &Ready,
    measurement: &Measurement,
) -> Result<(), Error> {
    if recorder.request.proof == Some(false) || recorder.observer.is_interrupted() {
        return Ok(());
    }
    if !Measured::new(measurement.timed.each_ref()).is_some_and(|it| it.has_rise_to_prove()) {
        return Ok(());
    }
    // If the runs cannot be compared, the report will say why.
    let Ok(answer) = (recorder.compare)(measurement.results.staging(), Compared::Profiles) else {
        return Ok(());
    };
    let (Some(measured), Ok(blame)) = (answer.as_recorded(), &answer.blame) else { return Ok(()) };
    let edits = Edits::new(blame, [baseline, current])?;
    let candidates = rank::candidates(&edits, &answer, [baseline, current]);
    let (mut proofs, mut in_cases) = (Proofs::default(), InCases::new());
    // Code that never ran may still have changed how the rest is compiled.
    let mut relevant = (0..edits.len()).filter(|&at| !candidates[at].is_inert || candidates[at].never_ran);
    let (Some(first), second) = (relevant.next(), relevant.next()) else { return Ok(()) };
    let obstacle = safety::obstacle([baseline, current]).filter(|_| recorder.request.proof.is_none());
    let has_time = !measurement.time_left().is_zero() || recorder.request.budget.is_none();
    let mut lab = Laboratory::new(recorder, baseline, current, &edits, measurement);
    let mut measured = measured.clone();
    let mut is_memory_of_folder = false;
    if has_time && measured.rises()[1].is_some() && !candidates.iter().any(|it| it.is_stuck) {
        measurement.give_first_answer(recorder, &answer);
        is_memory_of_folder = control_memory(&mut lab)?;
        measured.peak_memory.take_if(|_| is_memory_of_folder);
    }
    match (second, obstacle) {
        _ if !measured.has_rise_to_prove() => {}
        // Undoing the only edit gives the baseline, which has been measured.
        (None, _) if answer.blind_spot().is_none() => {
            proofs = of_only_edit(&edits, first, &measured);
            in_cases = within_cases(proofs.time.as_ref(), &measured, |_, _| Some(1.0));
        }
        (_, Some(obstacle)) => proofs.obstacle = Some(obstacle),
        _ if !has_time => proofs.obstacle = Some(Stop::Budget.sentence()),
        _ => {
            measurement.give_first_answer(recorder, &answer);
            (proofs, in_cases) = experiment(lab, (&edits, candidates), &measured)?;
        }
    }
    proofs.is_memory_of_folder = is_memory_of_folder;
    for case in &measurement.timed[1].changed {
        if let (Some(number), Some(findings)) = (case.alone, in_cases.remove(&case.name)) {
            let own = Proofs { time: Some(findings), experiments: proofs.experiments, ..Proofs::default() };
            measurement.results.add_proofs(Some(number), own)?;
        }
    }
    measurement.results.add_proofs(None, proofs)
}

/// Whether the rise in peak memory stays when the checkout holds the current code too. A garbage collector may settle on
/// another heap size for so slight a cause as the length of a path, and then does so in every run.
fn control_memory(lab: &mut Laboratory) -> Result<bool, Error> {
    let mut control = || match lab.aim_at(Quantity::PeakMemory, None)? {
        true => lab.undo(&Set::new(), Need::Rough),
        false => Ok(None),
    };
    match control() {
        Err(Stop::Failed(error)) => Err(error),
        outcome => Ok(outcome.ok().flatten().is_some_and(|effect| effect.estimate > 0.5)),
    }
}

fn experiment(
    mut lab: Laboratory,
    (edits, mut candidates): (&Edits, Vec<Candidate>),
    measured: &Measured,
) -> Result<(Proofs, InCases), Error> {
    let (mut proofs, mut in_cases) = (Proofs::default(), InCases::new());
    let [time, memory] = measured.rises();
    let mut prove_both = || {
        let (cases, (quantity, at_once)) = (cases_to_run(measured), Quantity::of_time(measured));
        let is_narrowed = !cases.is_empty() && lab.aim_at_cases(measured, &cases)?;
        if is_narrowed || (time.is_some() && lab.aim_at(quantity, Some(at_once))?) {
            let (found, outcome) = search::run(&mut lab, &candidates);
            let findings = findings(&lab, edits, measured, &found);
            let part = |cause: usize, name: &str| lab.part_in_case(&found.causes[cause].undone, name);
            in_cases = within_cases(Some(&findings), measured, part);
            proofs.time = Some(Findings {
                cases: if is_narrowed { cases.into_iter().collect() } else { Vec::new() },
                ..findings
            });
            rank::prefer(&mut candidates, &found);
            outcome?;
        }
        if memory.is_some() && lab.aim_at(Quantity::PeakMemory, None)? {
            let (found, outcome) = search::run(&mut lab, &candidates);
            let mut findings = findings(&lab, edits, measured, &found);
            findings.causes.iter_mut().for_each(|cause| cause.cases.clear());
            proofs.memory = Some(findings);
            outcome?;
        }
        Ok(())
    };
    let outcome: Result<(), Stop> = prove_both();
    proofs.experiments = lab.experiments();
    let is_unproven = [&proofs.time, &proofs.memory].into_iter().flatten().all(|it| it.causes.is_empty());
    let lacks =
        |findings: &Option<Findings>, rose: bool| rose && findings.as_ref().is_none_or(|it| !it.is_complete);
    let has_time = time.is_some() || measured.risen_cases().next().is_some();
    proofs.obstacle = match outcome {
        Err(Stop::Failed(error)) => return Err(error),
        Err(stop) => Some(stop.sentence())
            .filter(|_| lacks(&proofs.time, has_time) || lacks(&proofs.memory, memory.is_some())),
        Ok(()) => {
            is_unproven.then(|| "Undoing the edits found none that holds the cost by itself".to_owned())
        }
    };
    Ok((proofs, in_cases))
}

/// What the same experiments show of each slower case. `part` is how much of a case's rise a cause took back.
fn within_cases(
    findings: Option<&Findings>,
    measured: &Measured,
    part: impl Fn(usize, &str) -> Option<f64>,
) -> InCases {
    let of_case = |name: &String| {
        let own = findings?.causes.iter().enumerate().filter(|(_, cause)| cause.cases.contains(name));
        let causes = Vec::from_iter(own.filter_map(|(at, cause)| {
            let taken = Taken { part: part(at, name)?, ..cause.taken };
            Some(Cause { taken, cases: vec![name.clone()], ..cause.clone() })
        }));
        causes.first()?;
        let is_complete = search::is_all(causes.iter().map(|cause| cause.taken.part).sum());
        Some((name.clone(), Findings { cases: vec![name.clone()], causes, cleared: Vec::new(), is_complete }))
    };
    measured.risen_cases().filter_map(|(it, _)| of_case(&it.case.name)).collect()
}

/// Empty if the whole command must run.
fn cases_to_run(measured: &Measured) -> BTreeSet<String> {
    let risen = Vec::from_iter(measured.risen_cases());
    let delta: f64 =
        risen.iter().map(|(it, change)| change.weights.delta() * it.case.rounds.unwrap_or(1) as f64).sum();
    let are_enough = match measured.rises()[0].filter(|_| measured.as_benchmarks().is_none()) {
        Some(whole) => risen.len() <= OF_CASES.1 && delta >= OF_CASES.0 * whole.weights.delta(),
        None => true,
    };
    risen.iter().take(OF_CASES.1).filter(|_| are_enough).map(|(it, _)| it.case.name.clone()).collect()
}

fn findings(lab: &Laboratory, edits: &Edits, measured: &Measured, found: &Found) -> Findings {
    let places = |units: &[usize]| Vec::from_iter(units.iter().flat_map(|&at| edits.places(at)).cloned());
    let taken = |effect: Effect| Taken { part: effect.estimate, margin: effect.variance.stopping_margin() };
    let cause = |it: &search::Cause| {
        let risen = measured.risen_cases().map(|(case, _)| &case.case.name);
        // Of a file that is undone whole, the first hunk stands for the others.
        let (holders, rest): (Vec<_>, Vec<_>) =
            it.holders.iter().filter_map(|&at| edits.places(at).split_first()).unzip();
        Cause {
            is_guess: it.is_guess || rest.iter().any(|others| !others.is_empty()),
            holders: holders.into_iter().cloned().collect(),
            along: [places(&it.along), rest.concat()].concat(),
            taken: taken(it.taken),
            cases: risen.filter(|name| lab.part_in_case(&it.undone, name) >= Some(0.5)).cloned().collect(),
        }
    };
    let cleared = found
        .cleared
        .iter()
        .flat_map(|&(at, effect)| places(&[at]).into_iter().map(move |it| (it, taken(effect))));
    Findings {
        cases: Vec::new(),
        causes: found.causes.iter().map(cause).collect(),
        cleared: cleared.collect(),
        is_complete: found.is_complete,
    }
}

fn of_only_edit(edits: &Edits, only: usize, measured: &Measured) -> Proofs {
    let ([time, memory], risen) = (measured.rises(), Vec::from_iter(measured.risen_cases()));
    let (holder, along) = edits.places(only).split_at(1);
    let all = |cost: Cost, cases: Vec<String>| {
        let margin = cost.interval.map_or(0.0, |it| (it.high - it.low) / 2.0 / cost.percent);
        let taken = Taken { part: 1.0, margin };
        let cause = Cause {
            holders: holder.to_vec(),
            along: along.to_vec(),
            is_guess: !along.is_empty(),
            taken,
            cases,
        };
        Findings { causes: vec![cause], is_complete: true, ..Findings::default() }
    };
    let names = Vec::from_iter(risen.iter().map(|(it, _)| it.case.name.clone()));
    let of_cases = || Some(Findings { cases: names.clone(), ..all(risen.first()?.1.cost, names.clone()) });
    Proofs {
        time: time.map(|whole| all(whole.cost, names.clone())).or_else(of_cases),
        memory: memory.map(|peak| all(peak.cost, Vec::new())),
        ..Proofs::default()
    }
}
