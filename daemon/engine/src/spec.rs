//! What to load and how to compare it: the one rule for which setting wins, and the one loader.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use flameline_analysis::Choices;
use flameline_analysis::Comparison;
use flameline_blame::{NoDiff, Versions};
use flameline_load::nested::{self, Nested};
use flameline_load::{Argument, Input, Keep, Loader, Settings, Sides, settings};
use flameline_model::{ALLOCATED, Dimension, Progress, Warning};
use flameline_render::format::{count, weight};
use flameline_store::recording::{DEFAULT_FOLDER, DESCRIPTION, SideFolders};
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::watch::Target;

/// Settings by their keys in `flameline.toml`. Unlike a missing key, `null` hides a lower layer's value.
pub type Keys = Map<String, Value>;

#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    /// The checkout that holds the sources and `flameline.toml`.
    pub root: PathBuf,
    /// Whether a flag or a settings file says that `root` holds the sources.
    pub(crate) is_checkout: bool,
    /// Where the sides' relative paths start.
    pub(crate) start: PathBuf,
    pub(crate) baseline: Vec<String>,
    /// Without it there is nothing to load.
    pub(crate) current: Vec<String>,
    /// An empty baseline is whatever the current side last held.
    pub(crate) previous: bool,
    /// `baseline` is the pinned copy.
    pub(crate) pinned: bool,
    /// The sides change places once they are loaded.
    pub(crate) swapped: bool,
    pub(crate) baseline_use: Baseline,
    /// The path map, the limits, and the choices that give way to a snapshot's. It names no sides.
    pub(crate) settings: Settings,
    /// The choices that win over a snapshot's.
    pub(crate) chosen: Keys,
    pub(crate) network: bool,
    pub(crate) pipes: bool,
    /// No profile outside `root` is read.
    pub(crate) confined: bool,
    pub(crate) keep: Keep,
}

/// What a question does with a baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    Required,
    Optional,
    /// Only from a snapshot or a file that holds a difference.
    IfHeld,
    Unused,
}

/// Every key of `choices`, with `null` for those that were not made.
pub(crate) fn keys_of(choices: &Choices) -> Keys {
    match serde_json::to_value(choices) {
        Ok(Value::Object(keys)) => keys,
        _ => unreachable!("choices are a struct of words"),
    }
}

impl Spec {
    /// Lays `given`, which are flags or a client's options, over the settings of the `file` in `root`.
    pub(crate) fn new(root: &Path, given: &Settings, file: &Settings) -> Self {
        let mut settings = given.over(file);
        let is_unset = given.current.is_none() && settings.current.as_ref().is_none_or(Vec::is_empty);
        if is_unset && SideFolders::last(root).is_some() {
            settings.current = Some(vec![DEFAULT_FOLDER.to_owned()]);
        }
        let previous = settings.baseline_is_previous();
        let mut chosen = keys_of(&given.choices);
        chosen.retain(|_, value| !value.is_null());
        Self {
            root: root.to_owned(),
            is_checkout: true,
            start: root.to_owned(),
            baseline: settings.baseline.take().filter(|_| !previous).unwrap_or_default(),
            current: settings.current.take().unwrap_or_default(),
            previous,
            pinned: false,
            swapped: false,
            baseline_use: Baseline::Optional,
            settings,
            chosen,
            network: false,
            pipes: false,
            confined: false,
            keep: Keep::Everything,
        }
    }

    /// Whether the last recording goes before these sides, since it was made after them and can answer.
    pub(crate) fn has_newer_recording(&self) -> bool {
        let Some(recording) = SideFolders::last(&self.root) else { return false };
        let modified = |path: &PathBuf| path.metadata().and_then(|it| it.modified()).ok();
        let sides = self.arguments(&self.baseline).chain(self.arguments(&self.current));
        let named =
            Vec::from_iter(sides.filter(|it| !it.needs_network(&self.root)).flat_map(|it| it.files()));
        let last_written =
            named.iter().chain([&self.root.join(settings::FILE_NAME)]).filter_map(modified).max();
        let can_answer = recording.baseline.is_some() || self.baseline_use != Baseline::Required;
        can_answer
            && !self.names_last_recording()
            && modified(&recording.current.join(DESCRIPTION)) > last_written
    }

    /// Whether a side is the last recording or a part of it, which may be compared with something else.
    pub(crate) fn names_last_recording(&self) -> bool {
        let mut sides = self.arguments(&self.baseline).chain(self.arguments(&self.current));
        sides.any(|side| side.path().is_some_and(|path| path.starts_with(self.root.join(DEFAULT_FOLDER))))
    }

    /// What to watch. It reads folders.
    pub(crate) fn targets(&self) -> Vec<Target> {
        let arguments = self.arguments(&self.baseline).chain(self.arguments(&self.current));
        let allowed = arguments.filter(|argument| self.network || !argument.needs_network(&self.start));
        let target =
            |argument: Argument| Some(Target { path: argument.path()?.to_owned(), files: argument.files() });
        allowed.filter(|_| !self.current.is_empty()).filter_map(target).collect()
    }

    /// The choices in force: those made for this comparison, over a snapshot's `saved` ones or else the file's.
    pub(crate) fn choices(&self, saved: Option<&Choices>) -> Choices {
        let lower = saved.unwrap_or(&self.settings.choices);
        let mut keys = keys_of(lower);
        keys.extend(self.chosen.clone());
        serde_json::from_value(keys.into()).unwrap_or_else(|_| lower.clone())
    }

    /// Blocks. An input that is `known` is not read again unless its file has changed.
    pub(crate) fn load(&self, known: Vec<Arc<Input>>, progress: &Arc<Progress>) -> Result<Sides> {
        let confine = |sides: [&[String]; 2]| {
            let mut arguments =
                sides.into_iter().flat_map(|side| self.arguments(side)).filter(|_| self.confined);
            arguments.try_for_each(|it| self.confine_all(&it))
        };
        confine([&self.baseline, &self.current])?;
        let Choices { mut case, weight: value_type, .. } = self.choices(None);
        let nested = Nested::of(&self.baseline, &self.current, &self.start);
        let mut inner = case.as_ref().and_then(|case| nested.as_ref()?.sides_of(case));
        let has_allocations = inner.is_none() && nested.as_ref().is_some_and(Nested::has_allocations);
        if inner.is_none() && value_type.is_some_and(|it| it.eq_ignore_ascii_case(ALLOCATED)) {
            inner = match &nested {
                Some(nested) => Some(nested.sides_of_allocations()?),
                None => nested::allocations_of_sides([&self.baseline, &self.current], &self.start),
            };
            // The allocations list no cases, though they may be those of one.
            case.take_if(|_| nested.as_ref().is_some_and(|it| it.is_narrowed));
        }
        let [baseline, current] = inner.as_ref().map_or([&self.baseline, &self.current], <[_; 2]>::each_ref);
        if inner.is_some() {
            confine([baseline, current])?;
        }
        let loader = Loader {
            unit: self.choices(None).unit,
            unit_override: self.choices(Some(&Choices::default())).unit,
            network: self.network,
            pipes: self.pipes,
            keep: self.keep,
            compares: self.baseline_use == Baseline::Required,
            known,
            progress: progress.clone(),
            ..Loader::new(&self.start, &self.settings)
        };
        let start = Instant::now();
        let mut sides = loader.load((!baseline.is_empty()).then_some(baseline), current)?;
        sides.has_allocations = has_allocations;
        sides.cases = nested.map(|it| it.names()).unwrap_or_default();
        case.iter().try_for_each(|case| sides.require_case(case))?;
        let labels: Vec<_> = sides.baseline.iter().chain([&sides.current]).map(|runs| &*runs.label).collect();
        let read = weight(progress.bytes_done() as f64, Dimension::Bytes);
        tracing::info!("loaded {} ({read}) in {:.0?}", labels.join(" and "), start.elapsed());
        Ok(sides)
    }

    pub(crate) fn names_baseline_source(&self) -> bool {
        self.settings.since.is_some() || self.settings.baseline_root.is_some()
    }

    /// Blocks. Both sides' source, if the question has a use for it.
    pub(crate) fn versions(&self, sides: &Sides) -> std::result::Result<Option<Versions>, NoDiff> {
        if self.baseline_use == Baseline::Unused || (self.swapped && self.names_baseline_source()) {
            return Ok(None);
        }
        let versions =
            Versions::find(&self.root, &self.settings, sides, self.network || self.confined, self.confined);
        versions.inspect_err(|cause| tracing::info!("no hunks: {cause}"))
    }

    /// Blocks. A baseline that the question has no use for is taken out of `sides`.
    pub(crate) fn compare(
        &self,
        sides: &mut Sides,
        choices: &Choices,
        versions: Option<&Versions>,
    ) -> Result<Comparison> {
        use flameline_analysis::Error::{NoSuchThread, NoSuchValueType};

        let label = sides.current.label.clone();
        if self.baseline_use == Baseline::Required && sides.baseline.is_none() {
            return Err(if self.previous { Error::PreviousUnwatched(label) } else { Error::OneSide(label) });
        }
        let unused = sides.baseline.take_if(|_| self.baseline_use == Baseline::Unused);
        let is_from_file = |key: &str| {
            sides.saved.is_none() && !self.chosen.contains_key(key) && !keys_of(choices)[key].is_null()
        };
        let start = Instant::now();
        let mut comparison =
            flameline_blame::compare(sides, choices, versions).map_err(|cause| match cause {
                NoSuchThread { .. } if is_from_file("thread") => Error::ChosenInFile { cause, key: "thread" },
                NoSuchValueType { .. } if is_from_file("weight") => {
                    Error::ChosenInFile { cause, key: "weight" }
                }
                cause => cause.into(),
            })?;
        for side in comparison.baseline().into_iter().chain([comparison.current()]) {
            let (runs, first) = (count(side.runs().len(), "run"), &side.runs()[0]);
            tracing::info!(
                "{}: {runs} of {}, weighed by {}",
                side.label,
                first.profile.format,
                first.value_type
            );
        }
        tracing::info!("summed {} in {:.0?}", count(comparison.rows().len(), "function"), start.elapsed());
        if unused.is_some() {
            let message = format!("{label}: only the current side is shown; `flameline delta` compares both");
            comparison.warnings.push(Warning::new("unused-baseline", message));
        }
        Ok(comparison)
    }

    /// Refuses a path that leads out of the root, by any link or `..`, whether or not it exists.
    pub(crate) fn confine(&self, path: &Path) -> Result<PathBuf> {
        let root = self.root.canonicalize()?;
        let real = path
            .ancestors()
            .find_map(|part| Some((part.canonicalize().ok()?, path.strip_prefix(part).ok()?)));
        match real {
            Some((real, rest)) if real.starts_with(&root) && !rest.iter().any(|part| part == "..") => {
                Ok(path.to_owned())
            }
            _ => Err(Error::OutsideRoot { path: path.display().to_string(), root }),
        }
    }

    /// Checks every file that `argument` can stand for.
    fn confine_all(&self, argument: &Argument) -> Result<()> {
        let outside = || Error::OutsideRoot { path: argument.label(&self.root), root: self.root.clone() };
        let path = argument.path().filter(|_| !argument.needs_network(&self.root)).ok_or_else(outside)?;
        [path.to_owned()]
            .into_iter()
            .chain(argument.files())
            .try_for_each(|file| self.confine(&file).map(drop).map_err(|_| outside()))
    }

    pub(crate) fn arguments<'a>(&'a self, side: &'a [String]) -> impl Iterator<Item = Argument> + 'a {
        side.iter().map(|text| Argument::parse(text, &self.start))
    }

    /// The files that it rests on beside the sides that were loaded: the settings, and a baseline in them that the
    /// question has no use for.
    pub(crate) fn other_inputs(&self) -> Vec<PathBuf> {
        let is_unused = self.start == self.root && (self.baseline.is_empty() || self.pinned);
        let file = is_unused.then(|| settings::read(&self.root).ok()).flatten();
        let baseline = file.and_then(|file| file.settings.baseline).unwrap_or_default();
        let local = self.arguments(&baseline).filter(|argument| !argument.needs_network(&self.root));
        local.flat_map(|argument| argument.files()).chain([self.root.join(settings::FILE_NAME)]).collect()
    }

    /// Whether `side` is `other`, however either is written.
    pub(crate) fn is_same_side(&self, side: &[String], other: &[String]) -> bool {
        self.arguments(side).eq(self.arguments(other))
    }

    /// Whether the user named both sides, and then swapped them.
    pub(crate) fn swaps_named_sides(&self) -> bool {
        self.swapped && !self.pinned && !self.baseline.is_empty()
    }

    /// The baseline and the current side as the user would name them now.
    pub(crate) fn named_sides(&self) -> [&[String]; 2] {
        if self.swaps_named_sides() {
            [&self.current, &self.baseline]
        } else {
            [&self.baseline, &self.current]
        }
    }
}
