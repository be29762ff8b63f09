//! Loaded sides, and the inputs that they were read from.

use std::io;
use std::path::Path;
use std::sync::Arc;

use flameline_analysis::Choices;
use flameline_model::{Observations, Profile, Unit, Warning};
use flameline_store::fingerprint;
use flameline_store::recording::{
    BASELINE, CURRENT, DESCRIPTION, Description, RecordedSource, is_first_release_run,
};
use flameline_store::snapshot::StoredEdits;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::original::Original;
use crate::parallel::{cores, in_parallel};
use crate::run::Loaded;
use crate::{Argument, Stamp};

/// What is compared. Cloning shares the profiles.
#[derive(Clone, Debug)]
pub struct Sides {
    pub baseline: Option<Runs>,
    pub current: Runs,
    /// The choices that a snapshot was saved with. They take the place of the workspace's.
    pub saved: Option<Choices>,
    /// What a snapshot kept of the diff between the sides.
    pub edits: Option<Arc<StoredEdits>>,
    /// The names of the cases that have a recording of their own beside this one.
    pub cases: Vec<String>,
    /// Whether the allocations have one.
    pub has_allocations: bool,
}

/// The profiles of one side. There is at least one.
#[derive(Clone, Debug)]
pub struct Runs {
    /// What the user called the side: a path, a folder, a glob or a URL. A recording names its own sides.
    pub label: String,
    /// Present when `record` wrote all of the runs, as one side.
    pub recording: Option<Arc<Description>>,
    /// When that recording began. A snapshot keeps this, `timed` and the runs' times.
    pub(crate) started: Option<String>,
    /// That recording's runs with no profiler.
    pub(crate) timed: Option<Arc<Observations>>,
    /// The source that the recording ran. A pin keeps it too.
    pub source: Option<Arc<RecordedSource>>,
    pub(crate) runs: Vec<Loaded>,
    pub(crate) inputs: Vec<Arc<Input>>,
    pub(crate) warnings: Vec<Warning>,
}

/// What one file or URL held. A later load that is given it does not read an unchanged one again.
#[derive(Debug)]
pub struct Input {
    pub(crate) key: Key,
    pub(crate) held: Held,
}

#[derive(Debug)]
pub(crate) struct Held {
    pub sides: Sides,
    /// See [`flameline_formats::Profiles::if_one_side`].
    pub if_one_side: Option<Warning>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Key {
    pub source: Argument,
    pub stamp: Option<Stamp>,
    pub of_symbols: Option<Stamp>,
    pub units: [Option<Unit>; 2],
}

/// The SHA-256 of a side, and of each of its runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hashes {
    pub sha256: String,
    pub inputs: Vec<InputHash>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct InputHash {
    pub path: String,
    pub sha256: String,
}

impl Sides {
    pub fn new(baseline: Option<Runs>, current: Runs) -> Self {
        Self { baseline, current, saved: None, edits: None, cases: Vec::new(), has_allocations: false }
    }

    /// Those of the baseline and of the current side. `None` without a baseline.
    pub fn hashes(&self) -> Option<io::Result<[Hashes; 2]>> {
        let mut both =
            in_parallel(&[self.baseline.as_ref()?, &self.current], 2, |runs| runs.hashes()).into_iter();
        Some(both.next()?.and_then(|baseline| Ok([baseline, both.next().expect("there are two sides")?])))
    }

    /// The baseline becomes the current side.
    pub fn swap(&mut self) {
        if let Some(baseline) = &mut self.baseline {
            std::mem::swap(baseline, &mut self.current);
            self.edits.iter_mut().for_each(|edits| Arc::make_mut(edits).swap());
        }
    }
}

impl Runs {
    pub(crate) fn new(label: String, runs: Vec<Loaded>) -> Self {
        Self {
            label,
            recording: None,
            started: None,
            timed: None,
            source: None,
            runs,
            inputs: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Notes what the disk says of each run: whether it is a link, and its entry in the description beside it.
    pub(crate) fn describe(&mut self) -> io::Result<()> {
        let folder = self.inputs.first().and_then(|input| input.path()?.parent());
        let description = folder.map(Description::read).transpose()?.flatten();
        // The runs of a snapshot were described when it was saved.
        let paths = self.inputs.iter().flat_map(|input| {
            std::iter::repeat_n(input.path().filter(|_| input.held.sides.saved.is_none()), input.runs())
        });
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
        self.source = Some(Arc::new(RecordedSource::read(recording.source.clone(), &recording.folder)));
        // Whoever names only some of the profiles asks what those show.
        if is_only_timed || self.runs.len() == recording.runs.len() {
            self.timed.clone_from(&recording.timed);
            self.label.clone_from(&recording.name);
        }
    }

    /// There is at least one.
    pub fn profiles(&self) -> impl Iterator<Item = &Profile> {
        self.runs.iter().map(|run| &*run.profile)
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
            all => {
                fingerprint(all.iter().flat_map(|input| [&input.sha256, "\n"]).collect::<String>().as_bytes())
            }
        };
        Ok(Hashes { sha256, inputs })
    }
}

fn is_of_first_release(run: &Path) -> bool {
    run.parent().is_some_and(|side| side.ends_with(BASELINE) || side.ends_with(CURRENT))
        && run.file_name().is_some_and(|name| is_first_release_run(&name.to_string_lossy()))
}

impl Input {
    /// The file that was read, if it was one.
    pub fn path(&self) -> Option<&Path> {
        self.key.source.path()
    }

    /// Whether it stands for a side that was timed and not profiled.
    pub(crate) fn is_description(&self) -> bool {
        self.path().is_some_and(|path| path.ends_with(DESCRIPTION))
    }

    pub(crate) fn is_stdin(&self) -> bool {
        self.key.source == Argument::Stdin
    }

    pub(crate) fn is_saved_comparison(&self) -> bool {
        self.held.sides.saved.is_some() && self.held.sides.baseline.is_some()
    }

    /// A file that may be one profile or a difference is the latter only if it `is_compared` with nothing else.
    pub(crate) fn sides(&self, is_compared: bool) -> Sides {
        let mut sides = self.held.sides.clone();
        if let Some(Warning { code, message }) = self.held.if_one_side.as_ref().filter(|_| !is_compared) {
            (sides.baseline, sides.edits) = (None, None);
            sides.current.warnings.push(Warning::new(code, format!("{}: {message}", sides.current.label)));
        }
        sides
    }

    /// How many runs it gives its side.
    pub(crate) fn runs(&self) -> usize {
        self.held.sides.current.runs.len()
    }
}
