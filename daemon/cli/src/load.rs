//! From a command's arguments and `flameline.toml` to a comparison.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_analysis::{Comparison, Error, Matching};
use flameline_model::Warning;
use flameline_render::report::Ranking;
use flameline_workspace::settings::{self, FILE_NAME};
use flameline_workspace::{Choices, Keep, Loader, Settings, Sides, export};

use crate::options::{ComparisonOptions, OneProfile, TwoSides};
use crate::{Result, progress, terminal};

/// What a command asks to have loaded.
pub struct Request {
    /// Profile arguments: none for those of the settings, the current side alone, or both sides.
    pub arguments: Vec<String>,
    pub options: ComparisonOptions,
    pub baseline: Baseline,
    /// Applies when no flag, snapshot or setting chooses.
    pub default_matching: Matching,
    /// Whether the command will report hashes or save the inputs.
    pub needs_inputs: bool,
}

/// What a command does with a baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    Required,
    Optional,
    /// Only from a snapshot or a file that holds a difference.
    IfHeld,
    Unused,
}

impl Baseline {
    fn is_wanted(self) -> bool {
        matches!(self, Self::Required | Self::Optional)
    }
}

pub struct Loaded {
    pub sides: Sides,
    /// Flags, over a snapshot's choices or the settings'.
    pub choices: Choices,
    pub comparison: Arc<Comparison>,
    pub root: PathBuf,
    /// Whether a flag or a settings file says that `root` holds the sources. Any other folder is not searched.
    pub is_checkout: bool,
    pub settings: Settings,
}

impl TwoSides {
    pub fn request(&self, baseline: Baseline) -> Request {
        let arguments = self.first.iter().chain(&self.second).chain(&self.surplus).cloned().collect();
        Request::new(arguments, self.options.clone(), baseline)
    }
}

impl OneProfile {
    pub fn request(&self, baseline: Baseline) -> Request {
        let arguments = self.profile.iter().chain(&self.surplus).cloned().collect();
        Request::new(arguments, self.options.clone().into(), baseline)
    }
}

impl Request {
    pub fn new(arguments: Vec<String>, options: ComparisonOptions, baseline: Baseline) -> Self {
        Self { arguments, options, baseline, default_matching: Matching::Exact, needs_inputs: false }
    }

    /// Loads, compares and prints the warnings. The result is leaked: the process ends sooner than it could
    /// free large tables.
    pub fn load(&self) -> Result<&'static Loaded> {
        let root = self.options.profile.root.clone().unwrap_or_else(|| PathBuf::from("."));
        let (flags, settings) = (self.options.settings(), read_settings(&root)?);
        let mut sides = self.load_sides(&root, &flags, &settings)?;
        let has_unused_baseline = self.baseline == Baseline::Unused && sides.baseline.take().is_some();
        let mut choices = sides.choices(&flags.choices, &settings.choices);
        choices.matching.get_or_insert(self.default_matching);
        let is_from_file = |choice: fn(&Choices) -> &Option<String>| {
            sides.saved.is_none() && choice(&flags.choices).is_none() && choice(&settings.choices).is_some()
        };
        let mut comparison = sides.compare(&choices).map_err(|error| match error {
            Error::NoSuchThread { .. } if is_from_file(|it| &it.thread) => {
                format!("{error} ({FILE_NAME} sets `thread`)")
            }
            Error::NoSuchValueType { .. } if is_from_file(|it| &it.weight) => {
                format!("{error} ({FILE_NAME} sets `weight`)")
            }
            error => error.to_string(),
        })?;
        if has_unused_baseline {
            let message = format!(
                "{}: only the current side is shown; `flameline delta` compares both",
                sides.current.label
            );
            comparison.warnings.push(Warning::new("unused-baseline", message));
        }
        terminal::warnings(&comparison.warnings);
        let is_checkout = self.options.profile.root.is_some() || root.join(FILE_NAME).exists();
        let comparison = Arc::new(comparison);
        Ok(Box::leak(Box::new(Loaded { sides, choices, comparison, root, is_checkout, settings })))
    }

    fn load_sides(&self, root: &Path, flags: &Settings, settings: &Settings) -> Result<Sides> {
        // Paths that were typed start at the working directory, and those of the settings at the root.
        let (start, (baseline, current)) = match &self.arguments[..] {
            [] => (root, self.sides_of(settings)?),
            [_] => (Path::new(""), (None, &self.arguments[..])),
            [_, _] if self.baseline.is_wanted() => {
                (Path::new(""), (Some(&self.arguments[..1]), &self.arguments[1..]))
            }
            many => {
                let count = many.len();
                let wanted = match self.baseline.is_wanted() {
                    true => "two sides",
                    false => "one; `flameline delta` and `flameline diff` compare two",
                };
                return Err(format!(
                    "{count} profiles were given for {wanted}. For several runs, put a glob in quotes"
                )
                .into());
            }
        };
        let loader = Loader {
            unit_override: flags.choices.unit,
            network: true,
            pipes: true,
            keep: if self.needs_inputs { Keep::Streams } else { Keep::Nothing },
            ..Loader::new(start, &flags.over(settings))
        };
        let sides = progress::showing(&loader.progress, || loader.load(baseline, current))?;
        if self.baseline == Baseline::Required && sides.baseline.is_none() {
            let advice = match settings.baseline_is_previous() {
                true if self.arguments.is_empty() => {
                    "`previous` needs the language server, which watches the file"
                }
                _ => "give a baseline and a current profile, a snapshot, or a file that holds a difference",
            };
            return Err(format!("{} is only one side: {advice}", sides.current.label).into());
        }
        Ok(sides)
    }

    fn sides_of<'a>(&self, settings: &'a Settings) -> Result<(Option<&'a [String]>, &'a [String])> {
        let given = |side: &'a Option<Vec<String>>| side.as_deref().filter(|arguments| !arguments.is_empty());
        let current = given(&settings.current)
            .ok_or(format!("no profile was given, and {FILE_NAME} names no `current`"))?;
        let is_wanted = self.baseline.is_wanted();
        Ok((given(&settings.baseline).filter(|_| is_wanted && !settings.baseline_is_previous()), current))
    }
}

impl Loaded {
    pub fn ranking(&self) -> Ranking<'_> {
        export::ranking(&self.comparison, &self.choices)
    }
}

fn read_settings(root: &Path) -> Result<Settings> {
    if !root.is_dir() {
        return Err(format!("--root {}: no such folder", root.display()).into());
    }
    let parsed = settings::read(root)?;
    parsed.warnings.iter().for_each(terminal::warning);
    Ok(parsed.settings)
}
