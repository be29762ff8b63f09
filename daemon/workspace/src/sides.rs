//! Loaded sides, and the step from them to a comparison.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use flameline_analysis::{Comparison, Error, Options, Run, Selection, Side, ThreadChoice, Which};
use flameline_model::{Profile, Warning};
use flameline_render::report::{Hashes, InputHash};

use crate::load::{Original, cores, in_parallel, sha256};
use crate::recording::{Description, RecordedRun};
use crate::{Choices, Input};

/// What is compared. Cloning shares the profiles.
#[derive(Clone, Debug)]
pub struct Sides {
    pub baseline: Option<Runs>,
    pub current: Runs,
    /// The choices that a snapshot was saved with. They take the place of the workspace's.
    pub saved: Option<Choices>,
}

/// The profiles of one side. There is at least one.
#[derive(Clone, Debug)]
pub struct Runs {
    /// What the user called the side: a path, a folder, a glob or a URL. A recording names its own sides.
    pub label: String,
    /// Present when `record` wrote all of the runs, as one side.
    pub recording: Option<Arc<Description>>,
    pub(crate) runs: Vec<Loaded>,
    pub(crate) inputs: Vec<Arc<Input>>,
    pub(crate) warnings: Vec<Warning>,
}

/// One run's profile, before any thread or value type is chosen.
#[derive(Clone, Debug)]
pub(crate) struct Loaded {
    profile: Arc<Profile>,
    pub original: Arc<Original>,
    /// Which part it is of a file that holds a difference.
    pub part: Option<Which>,
    /// Its turn and its times, if its side has a description.
    pub recorded: Option<RecordedRun>,
    /// The last selection made of it, so that a side that did not change is not summed again.
    selected: Arc<Mutex<Option<Selected>>>,
}

type Selected = (Selection, Arc<Run>);

impl Sides {
    /// The baseline takes the current side's thread unless it has a choice of its own.
    pub fn compare(&self, choices: &Choices) -> Result<Comparison, Error> {
        let selection = |thread: Option<&String>| Selection {
            thread: ThreadChoice::parse(thread.or(choices.thread.as_ref()).map(String::as_str)),
            weight: choices.weight.clone(),
        };
        let baseline = self.baseline.as_ref().map(|runs| (runs, selection(choices.baseline_thread.as_ref())));
        let wanted: Vec<_> = baseline.into_iter().chain([(&self.current, selection(None))]).collect();
        let sides = in_parallel(&wanted, 2, |(runs, selection)| runs.select(selection));
        let mut sides = sides.into_iter().collect::<Result<Vec<_>, _>>()?;
        let current = sides.pop().expect("there is always a current side");
        let options =
            Options { matching: choices.matching.unwrap_or_default(), normalize: choices.normalize };
        let mut comparison = Comparison::new(sides.pop(), current, options)?;
        comparison.warnings.extend(wanted.iter().flat_map(|(runs, _)| runs.warnings.clone()));
        Ok(comparison)
    }
}

impl Runs {
    pub(crate) fn new(label: String, runs: Vec<Loaded>) -> Self {
        Self { label, recording: None, runs, inputs: Vec::new(), warnings: Vec::new() }
    }

    /// Takes on the description beside the inputs, if it lists every one of them.
    pub(crate) fn describe(&mut self) -> io::Result<()> {
        let Some(folder) = self.inputs.first().and_then(|input| input.path()?.parent()) else {
            return Ok(());
        };
        let Some(description) = Description::read(folder)? else { return Ok(()) };
        let entry =
            |input: &Arc<Input>| description.run(input.path().filter(|it| it.parent() == Some(folder))?);
        let Some(entries) = self.inputs.iter().map(entry).collect::<Option<Vec<_>>>() else { return Ok(()) };
        for (run, entry) in self.runs.iter_mut().zip(&entries) {
            run.recorded = Some((*entry).clone());
        }
        if entries.len() == description.runs.len() {
            self.label.clone_from(&description.name);
        }
        self.recording = Some(Arc::new(description));
        Ok(())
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
        self.runs.len() == other.runs.len() && self.runs.iter().zip(&other.runs).all(same)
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

    fn select(&self, selection: &Selection) -> Result<Side, Error> {
        let runs = in_parallel(&self.runs, cores(), |run| run.select(selection));
        Side::new(&self.label, runs.into_iter().collect::<Result<_, _>>()?)
    }
}

impl Loaded {
    pub fn new(profile: Profile, original: Arc<Original>, part: Option<Which>) -> Self {
        Self { profile: Arc::new(profile), original, part, recorded: None, selected: Arc::default() }
    }

    pub fn label(&self) -> String {
        match self.part {
            Some(Which::Baseline) => format!("{} (baseline part)", self.original.label),
            _ => self.original.label.clone(),
        }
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
