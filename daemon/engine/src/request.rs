//! From a command's arguments and `flameline.toml` to a [`Spec`].

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_analysis::Choices;
use flameline_blame::Answer;
use flameline_load::settings::{self, FILE_NAME, Problem};
use flameline_load::{Argument, Keep, Settings};
use flameline_model::ALLOCATED;
use flameline_record::{self as record, Bisected, Bisection, Compared, Observer, Recorded};
use flameline_store::recording::{BASELINE, CURRENT, DEFAULT_FOLDER};

use crate::error::{Error, Result};
use crate::spec::{Baseline, Spec, keys_of};

type Recording<T> = std::result::Result<T, record::Error>;

/// What a command asks to have loaded. Start from [`Request::new`] and change what differs.
#[derive(Clone, Debug)]
pub struct Request {
    /// Profile arguments: none for those of the settings, the current side alone, or both sides.
    pub arguments: Vec<String>,
    pub baseline: Baseline,
    /// By default, the working directory.
    pub root: Option<PathBuf>,
    /// They win over `flameline.toml`, and over a snapshot's choices.
    pub flags: Settings,
    /// Whether the command will report hashes or save the inputs.
    pub needs_inputs: bool,
    /// For a caller that is not the user: paths start at the root, and nothing but files inside it is read.
    pub confined: bool,
}

impl Request {
    pub fn new(arguments: Vec<String>, baseline: Baseline) -> Self {
        Self {
            arguments,
            baseline,
            root: None,
            flags: Settings::default(),
            needs_inputs: false,
            confined: false,
        }
    }

    /// Reads `flameline.toml`. Also gives the keys in it that were ignored.
    pub fn resolve(&self) -> Result<(Spec, Vec<Problem>)> {
        let root = self.root.as_deref().unwrap_or(Path::new("."));
        if !root.is_dir() {
            return Err(Error::NoRoot(root.to_owned()));
        }
        self.flags.choices.filter.check()?;
        let file = settings::read(root)?;
        let mut spec = Spec {
            is_checkout: self.root.is_some() || root.join(FILE_NAME).exists(),
            baseline_use: self.baseline,
            network: !self.confined,
            pipes: !self.confined,
            confined: self.confined,
            keep: if self.needs_inputs { Keep::Streams } else { Keep::Nothing },
            ..Spec::new(root, &self.flags, &file.settings)
        };
        let wants_baseline = matches!(self.baseline, Baseline::Required | Baseline::Optional);
        match self.arguments.len() {
            0 if spec.current.is_empty() => return Err(Error::NoProfile),
            0 => {
                if self.flags.current.is_none() && spec.has_newer_recording() {
                    (spec.baseline, spec.current, spec.previous) =
                        (Vec::new(), vec![DEFAULT_FOLDER.to_owned()], false);
                }
                spec.baseline.retain(|_| wants_baseline);
            }
            count @ 2.. if !wants_baseline => return Err(Error::MoreThanOne(count)),
            count @ 3.. => return Err(Error::MoreThanTwo(count)),
            count => {
                let (baseline, current) = self.arguments.split_at(count - 1);
                // Paths that were typed start at the working directory, and those of the settings at the root.
                spec.start = if self.confined { root.to_owned() } else { PathBuf::new() };
                spec.previous = false;
                (spec.baseline, spec.current) = (baseline.to_vec(), current.to_vec());
            }
        }
        Ok((spec, file.warnings))
    }

    /// Records for as many runs as this request's comparison of them needs.
    pub fn record(&self, what: &record::Request, observer: Arc<dyn Observer>) -> Recording<Recorded> {
        record::record(what, observer, &|folder, compared| self.compare_recording(folder, compared))
    }

    /// Finds the commit by this request's comparison of each with the good one.
    pub fn bisect(
        &self,
        what: &record::Request,
        range: &Bisection,
        observer: Arc<dyn Observer>,
    ) -> Recording<Bisected> {
        record::bisect(what, range, observer, &|folder, compared| self.compare_recording(folder, compared))
    }

    fn compare_recording(
        &self,
        folder: &Path,
        compared: Compared,
    ) -> std::result::Result<Arc<Answer>, String> {
        let arguments =
            [BASELINE, CURRENT].map(|side| folder.join(side).to_string_lossy().into_owned()).into();
        let outcome = Self { arguments, ..self.clone() }.resolve().and_then(|(mut spec, _)| {
            // The recorder has chosen the case itself.
            spec.chosen.insert("case".into(), Default::default());
            if compared == Compared::Allocations {
                spec.chosen = keys_of(&Choices { weight: Some(ALLOCATED.into()), ..Choices::default() });
            } else if spec.choices(None).weight.is_some_and(|it| it.eq_ignore_ascii_case(ALLOCATED)) {
                // They are recorded last.
                spec.chosen.insert("weight".into(), Default::default());
            }
            spec.open(&Arc::default())
        });
        outcome.map(|it| it.in_source.answer().clone()).map_err(|error| error.to_string())
    }

    /// The flags and the typed sides as one layer of settings, in which paths do not depend on the root.
    pub(crate) fn settings(&self) -> Result<Settings> {
        let here = std::env::current_dir()?;
        let absolute = |text: &String| match Argument::parse(text, &here) {
            Argument::Path(path) if text != "previous" || path.exists() => path.display().to_string(),
            Argument::Glob { folder, pattern } => folder.join(pattern).display().to_string(),
            _ => text.clone(),
        };
        let mut baseline: Vec<_> = self.arguments.iter().map(absolute).collect();
        Ok(match baseline.pop() {
            Some(current) => {
                Settings { baseline: Some(baseline), current: Some(vec![current]), ..self.flags.clone() }
            }
            None => self.flags.clone(),
        })
    }
}
