//! Loaded sides, and the step from them to a comparison.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use flameline_analysis::{
    Comparison, Correction, Error, Matching, Options, Run, RunTimes, Selection, Side, ThreadChoice, Which,
};
use flameline_model::{Observations, Profile, Warning};
use flameline_render::report::{Hashes, InputHash};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::blame::{self, StoredEdits, Versions};
use crate::load::{Original, cores, in_parallel, sha256};
use crate::recording::{BASELINE, CURRENT, Description, RecordedRun, is_first_release_run};
use crate::{Choices, Input};

/// What is compared. Cloning shares the profiles.
#[derive(Clone, Debug)]
pub struct Sides {
    pub baseline: Option<Runs>,
    pub current: Runs,
    /// The choices that a snapshot was saved with. They take the place of the workspace's.
    pub saved: Option<Choices>,
    /// What a snapshot kept of the diff between the sides.
    pub edits: Option<Arc<StoredEdits>>,
}

/// The profiles of one side. There is at least one.
#[derive(Clone, Debug)]
pub struct Runs {
    /// What the user called the side: a path, a folder, a glob or a URL. A recording names its own sides.
    pub label: String,
    /// Present when `record` wrote all of the runs, as one side.
    pub recording: Option<Arc<Description>>,
    /// When that recording began. A snapshot keeps this, the runs' times and `timed`, and no more of the description.
    pub(crate) started: Option<String>,
    /// That recording's runs with no profiler.
    pub(crate) timed: Option<Arc<Observations>>,
    pub(crate) runs: Vec<Loaded>,
    pub(crate) inputs: Vec<Arc<Input>>,
    pub(crate) warnings: Vec<Warning>,
}

/// One run's profile, before any thread or value type is chosen.
#[derive(Clone, Debug)]
pub(crate) struct Loaded {
    pub profile: Arc<Profile>,
    pub original: Arc<Original>,
    /// Which part it is of a file that holds a difference.
    pub part: Option<Which>,
    /// Its turn and its times, if its side has a description.
    pub recorded: Option<RecordedRun>,
    /// `record` wrote it or a snapshot holds it, so it is known to be a whole run of its side.
    pub is_vouched_for: bool,
    /// The first release's `record` may have written it, so another run's bytes do not make it a copy.
    pub may_repeat: bool,
    pub is_link: bool,
    /// The last selection made of it, so that a side that did not change is not summed again.
    selected: Arc<Mutex<Option<Selected>>>,
}

type Selected = (Selection, Arc<Run>);

impl Sides {
    pub fn new(baseline: Option<Runs>, current: Runs) -> Self {
        Self { baseline, current, saved: None, edits: None }
    }

    /// With the sides' source, a function that the diff shows to be renamed or moved is paired too.
    pub fn compare(&self, choices: &Choices, versions: Option<&Versions>) -> Result<Comparison, Error> {
        let comparison =
            self.corrected(choices, self.edits.as_ref().map_or(&[], |edits| &edits.corrections))?;
        let may_follow = matches!(choices.matching, None | Some(Matching::Follow));
        let corrections = versions
            .filter(|_| may_follow && self.edits.is_none())
            .map(|it| blame::corrections(&comparison, it));
        match corrections.filter(|corrections| !corrections.is_empty()) {
            Some(corrections) => self.corrected(choices, &corrections),
            None => Ok(comparison),
        }
    }

    /// The baseline becomes the current side.
    pub fn swap(&mut self) {
        if let Some(baseline) = &mut self.baseline {
            std::mem::swap(baseline, &mut self.current);
            self.edits.iter_mut().for_each(|edits| Arc::make_mut(edits).swap());
        }
    }

    /// The baseline takes the current side's thread unless it has a choice of its own.
    fn corrected(&self, choices: &Choices, corrections: &[Correction]) -> Result<Comparison, Error> {
        let selections = |sides: &[&Runs], thread: &Option<String>| -> Vec<Selection> {
            let profiles: Vec<_> =
                sides.iter().flat_map(|side| &side.runs).map(|run| &*run.profile).collect();
            let threads = ThreadChoice::parse(thread.as_deref()).across(&profiles).into_iter();
            threads.map(|thread| Selection { thread, weight: choices.weight.clone() }).collect()
        };
        let selections = match (&self.baseline, &choices.baseline_thread) {
            (None, _) => selections(&[&self.current], &choices.thread),
            (Some(baseline), None) => selections(&[&self.current, baseline], &choices.thread),
            (Some(baseline), own) => {
                [selections(&[&self.current], &choices.thread), selections(&[baseline], own)].concat()
            }
        };
        let (of_current, of_baseline) = selections.split_at(self.current.runs.len());
        let baseline = self.baseline.as_ref().map(|runs| (runs, of_baseline));
        let wanted: Vec<_> = baseline.into_iter().chain([(&self.current, of_current)]).collect();
        let sides = in_parallel(&wanted, 2, |(runs, selections)| runs.select(selections));
        let mut sides = sides.into_iter().collect::<Result<Vec<_>, _>>()?;
        let current = sides.pop().expect("there is always a current side");
        let options = Options { matching: choices.matching, normalize: choices.normalize };
        let mut comparison = Comparison::corrected(sides.pop(), current, options, corrections)?;
        comparison.warnings.extend(wanted.iter().flat_map(|(runs, _)| runs.warnings.clone()));
        let threads = comparison.different_threads().filter(|_| choices.baseline_thread.is_none());
        comparison.warnings.extend(threads.into_iter().chain(self.sameness(&comparison)));
        comparison.filtered(&choices.filter)
    }

    /// A comparison of a profile with itself passes every gate, and is nearly always a slip in a script.
    fn sameness(&self, comparison: &Comparison) -> Option<Warning> {
        let (baseline, current) =
            (self.baseline.as_ref().filter(|_| comparison.measured().is_none())?, &self.current);
        let mut by_total = FxHashMap::<u64, Vec<_>>::default();
        for (loaded, run) in baseline.runs.iter().zip(comparison.baseline()?.runs()) {
            by_total.entry(run.total.to_bits()).or_default().push((loaded, run));
        }
        let twin = |(loaded, run): (&Loaded, &Arc<Run>)| {
            let mut alike = by_total.get(&run.total.to_bits())?.iter();
            let (twin, _) =
                alike.find(|(other, its)| its.threads == run.threads && other.is_copy_of(loaded))?;
            // A profiler that counts instructions gives the same bytes for the same code.
            let took_turns = loaded.recorded.is_some() && twin.recorded.is_some();
            (!took_turns || loaded.label() == twin.label()).then(|| (twin.label(), loaded.label()))
        };
        let twins: Vec<_> = current.runs.iter().zip(comparison.current().runs()).filter_map(twin).collect();
        let message = match twins.first()? {
            _ if twins.len() == current.runs.len() && twins.len() == baseline.runs.len() => format!(
                "both sides are the same bytes ({} and {}), so nothing can have changed",
                baseline.label, current.label
            ),
            (first, second) => format!("a run is on both sides: {first} and {second} are the same bytes"),
        };
        Some(Warning::new("same-profile", message))
    }
}

impl Runs {
    pub(crate) fn new(label: String, runs: Vec<Loaded>) -> Self {
        Self {
            label,
            recording: None,
            started: None,
            timed: None,
            runs,
            inputs: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Notes what the disk says of each run: whether it is a link, and its entry in the description beside it.
    pub(crate) fn describe(&mut self) -> io::Result<()> {
        let folder = self.inputs.first().and_then(|input| input.path()?.parent());
        let description = folder.map(Description::read).transpose()?.flatten();
        let paths = self.inputs.iter().flat_map(|input| std::iter::repeat_n(input.path(), input.runs()));
        let mut listed = FxHashSet::default();
        for (run, path) in self.runs.iter_mut().zip(paths).filter_map(|(run, path)| Some((run, path?))) {
            let is_new = listed.insert(path);
            let entry = description
                .as_ref()
                .filter(|_| is_new && path.parent() == folder)
                .and_then(|it| it.run(path));
            (run.recorded, run.is_link) = (entry.cloned(), path.is_symlink());
            run.is_vouched_for |= entry.is_some_and(|entry| !entry.is_interrupted);
            run.may_repeat = is_new && description.is_none() && !run.is_link && is_of_first_release(path);
        }
        self.recording = description.map(Arc::new);
        Ok(())
    }

    /// The description holds only if it lists every run that was kept.
    pub(crate) fn name_after_recording(&mut self) {
        let Some(recording) = &self.recording else { return };
        self.warnings.extend(
            recording
                .warnings
                .iter()
                .map(|it| Warning::new("recording", format!("{}: {it}", recording.name))),
        );
        let is_only_timed =
            recording.runs.is_empty() && self.inputs.iter().all(|input| input.is_description());
        if !is_only_timed && self.runs.iter().any(|run| run.recorded.is_none()) {
            self.runs.iter_mut().for_each(|run| run.recorded = None);
            self.recording = None;
            return;
        }
        self.started = Some(recording.started.clone());
        // Whoever names only some of the profiles asks what those show.
        if is_only_timed || self.runs.len() == recording.runs.len() {
            self.timed.clone_from(&recording.timed);
            self.label.clone_from(&recording.name);
        }
    }

    /// What to give the next [`Loader`](crate::Loader) as known.
    pub fn inputs(&self) -> &[Arc<Input>] {
        &self.inputs
    }

    /// Whether both hold the same bytes, read the same way. A file that was only touched still does.
    pub fn same_as(&self, other: &Self) -> bool {
        let same = |(a, b): (&Loaded, &Loaded)| {
            a.part == b.part && a.original.unit == b.original.unit && a.original.has_bytes_of(&b.original)
        };
        self.timed == other.timed
            && self.runs.len() == other.runs.len()
            && self.runs.iter().zip(&other.runs).all(same)
    }

    /// Whether this was only a step on the way from `before` to `after`: each run that was new in it is still
    /// there, or has grown. So it is with half a file, or a folder whose runs are replaced one by one.
    pub fn is_step_between(&self, before: Option<&Self>, after: &Self) -> bool {
        let has = |side: &Self, run: &Original, fits: fn(&Original, &Original) -> bool| {
            side.runs.iter().any(|other| other.original.label == run.label && fits(run, &other.original))
        };
        let is_old = |run: &Original| before.is_some_and(|before| has(before, run, Original::has_bytes_of));
        self.runs.iter().all(|run| has(after, &run.original, Original::is_start_of) || is_old(&run.original))
    }

    /// The hash of several runs is that of their hashes, each on a line.
    pub fn hashes(&self) -> io::Result<Hashes> {
        let hash =
            |run: &Loaded| Ok(InputHash { path: run.label(), sha256: run.original.sha256()?.to_owned() });
        let inputs = in_parallel(&self.runs, cores(), hash).into_iter().collect::<io::Result<Vec<_>>>()?;
        let sha256 = match &inputs[..] {
            [only] => only.sha256.clone(),
            all => sha256(all.iter().flat_map(|input| [&input.sha256, "\n"]).collect::<String>().as_bytes())?,
        };
        Ok(Hashes { sha256, inputs })
    }

    fn select(&self, selections: &[Selection]) -> Result<Side, Error> {
        let wanted: Vec<_> = self.runs.iter().zip(selections).collect();
        let runs = in_parallel(&wanted, cores(), |(run, selection)| run.select(selection));
        let side = Side::new(&self.label, runs.into_iter().collect::<Result<_, _>>()?)?;
        let times = self.runs.iter().map(|run| run.times().unwrap_or_default()).collect();
        Ok(match &self.started {
            Some(started) => side.recorded(started, times).timed(self.timed.clone()),
            None => side,
        })
    }
}

impl Loaded {
    pub fn new(profile: Profile, original: Arc<Original>, part: Option<Which>) -> Self {
        Self {
            profile: Arc::new(profile),
            original,
            part,
            recorded: None,
            is_vouched_for: false,
            may_repeat: false,
            is_link: false,
            selected: Arc::default(),
        }
    }

    /// However either is compressed or encoded. It reads both again, so ask only of runs that look alike.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let hashes = || self.original.sha256().ok().zip(other.original.sha256().ok());
        self.part == other.part
            && self.profile.stacks.len() == other.profile.stacks.len()
            && (Arc::ptr_eq(&self.original, &other.original)
                || hashes().is_some_and(|(ours, theirs)| ours == theirs))
    }

    pub fn label(&self) -> String {
        match self.part {
            Some(Which::Baseline) => format!("{} (baseline part)", self.original.label),
            _ => self.original.label.clone(),
        }
    }

    fn times(&self) -> Option<RunTimes> {
        let &RecordedRun { turn, times, .. } = self.recorded.as_ref()?;
        Some(RunTimes {
            turn,
            wall_ms: times.wall_ms,
            cpu_ms: times.profiled_cpu_ms,
            all_cpu_ms: times.cpu_ms,
            waiting_ms: times.waiting_ms,
        })
    }

    fn select(&self, selection: &Selection) -> Result<Arc<Run>, Error> {
        let mut last = self.selected.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, run)) = last.as_ref().filter(|(made, _)| made == selection) {
            return Ok(run.clone());
        }
        let run = Arc::new(Run::new(self.label(), self.profile.clone(), selection)?);
        *last = Some((selection.clone(), run.clone()));
        Ok(run)
    }
}

fn is_of_first_release(run: &Path) -> bool {
    run.parent().is_some_and(|side| side.ends_with(BASELINE) || side.ends_with(CURRENT))
        && run.file_name().is_some_and(|name| is_first_release_run(&name.to_string_lossy()))
}
