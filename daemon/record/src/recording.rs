//! `record`: one side under its profiler, or two that are timed and profiled.

use std::path::Path;
use std::sync::Arc;

use flameline_store::recording::{BASELINE, CURRENT, DEFAULT_FOLDER};

use crate::baseline::Baseline;
use crate::cases::Plan;
use crate::error::Error;
use crate::experiment::{Experiment, Goal, Wanted, is_explained};
use crate::process::Output;
use crate::profiled::ProfiledRuns;
use crate::proof::prove;
use crate::reasons;
use crate::recorder::Recorder;
use crate::request::{Compare, Observer, Recorded, Request};
use crate::results::{Earlier, Results};

/// Records the request's command, and replaces the output folder's sides if every run succeeds. After an
/// interruption, it keeps the runs that were finished.
pub fn record(request: &Request, observer: Arc<dyn Observer>, compare: &Compare) -> Result<Recorded, Error> {
    let out = request.out.as_deref().unwrap_or(DEFAULT_FOLDER.as_ref());
    let recorder = &Recorder::new(request, observer, compare, request.against.is_some())?;
    let (results, runs) = match &request.against {
        Some(revision) => both_sides(recorder, revision, out)?,
        None => one_side(recorder, out)?,
    };
    let observer = &recorder.observer;
    if observer.is_cancelled() {
        return Err(Error::Cancelled);
    }
    let earlier = if observer.is_interrupted() { Earlier::SetAside } else { Earlier::Removed };
    if let Some(place) = results.publish(earlier)? {
        let place = place.strip_prefix(&request.folder).unwrap_or(&place);
        observer.note(&format!("what was there before is now in {}", place.display()));
    }
    let baseline = request.against.as_ref().map(|_| out.join(BASELINE));
    Ok(Recorded { baseline, current: out.join(CURRENT), runs })
}

/// Gives the results, and the number of profiles.
fn one_side(recorder: &Recorder, out: &Path) -> Result<(Results, usize), Error> {
    let Recorder { request, observer, .. } = recorder;
    let results = Results::prepare(&request.folder, request.out.as_deref(), &[CURRENT])?;
    let runs = request.runs.map_or(1, usize::from);
    recorder.expect(recorder.steps_to_prepare() + runs);
    let current = recorder.prepare_working_tree(recorder.working_tree(out)?, None)?;
    current.blind_spot.iter().for_each(|sentence| observer.note(sentence));
    recorder.settle_profiler(&current, &[])?;
    let profiler = recorder.profiler().map_err(Error::Refused)?;
    let mut profiled =
        ProfiledRuns::new(vec![recorder.runs(&current.side, &Plan::default(), Some(0))], results);
    for run in 1..=runs {
        let title = current.side.title();
        let begun =
            recorder.begin(&format!("Recording {title} with {}, run {run} of {runs}", profiler.name()));
        match begun.and_then(|()| profiled.add(profiler, Output::Shown)) {
            // The last run may have been ended before it could leave a profile.
            Err(_) if observer.is_interrupted() && profiled.runs() > 0 => break,
            outcome => outcome?,
        }
    }
    // A profile of other people's code may be what the user wants.
    if recorder.repository.is_ok() && !profiled.sampled(0).has_code_of(&current.side) {
        observer.note(&format!(
            "{0} sampled no code of the repository. The command may end too soon, do its work in a program that {0} \
             cannot see (choose another with --profiler), or run a copy that is installed or built elsewhere",
            profiler.name()
        ));
    }
    profiled.describe(None)?;
    profiled.warnings(0).iter().for_each(|warning| observer.note(warning));
    let runs = profiled.runs();
    Ok((profiled.results, runs))
}

fn both_sides(recorder: &Recorder, revision: &str, out: &Path) -> Result<(Results, usize), Error> {
    let request = recorder.request;
    let repository = recorder.repository("--against")?;
    let Baseline { name, commit } =
        Baseline::find(repository, revision, request.no_merge_base, &*recorder.observer)?;
    let results = Results::prepare(&request.folder, request.out.as_deref(), &[BASELINE, CURRENT])?;
    recorder.expect(1 + 2 * recorder.steps_to_prepare() + Experiment::USUAL_STEPS);
    let (mut current, baseline) = (recorder.working_tree(out)?, recorder.check_out(&name, &commit)?);
    baseline.twin.iter().for_each(|twin| twin.start_alike(&mut current.command));
    let current = recorder.prepare_working_tree(current, Some(baseline.changed()))?;
    // It may also be why the baseline fails, before there is a report to say so.
    let mut baseline = recorder
        .prepare_checkout(baseline, Some(&current))
        .inspect_err(|_| current.blind_spot.iter().for_each(|sentence| recorder.observer.note(sentence)))?;
    recorder.settle_profiler(&current, baseline.side.changed())?;
    let goal = Goal {
        precision: &|whole| request.precision_for(whole),
        is_explained: &mut is_explained,
        profiles: Wanted::WholeAndCases,
        is_proven: request.proof != Some(false),
        is_counted: reasons::has_instrument(recorder),
    };
    let mut measurement = Experiment::run(recorder, [&baseline, &current], results, goal)?;
    reasons::find(recorder, [&baseline, &current], &mut measurement)?;
    prove(recorder, &mut baseline, &current, &measurement)?;
    Ok((measurement.results, measurement.profiles))
}
