//! From profile arguments to loaded sides.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use flameline_formats::secrets::mask_url;
use flameline_model::Warning;
use flameline_store::recording::{BASELINE, CURRENT, DESCRIPTION, SideFolders};

use crate::error::Cause;
use crate::parallel::{cores, in_parallel};
use crate::{Argument, Input, LoadError, Loader, Runs, Sides, screening, symbol_file};

/// One input of a side, before it is read.
struct Planned {
    source: Argument,
    label: String,
    /// It was found in a folder, which may hold other things than profiles.
    by_chance: bool,
}

impl Loader {
    /// Loads both sides at once. With no `baseline`, `current` may be a recording's folder, a snapshot or a file
    /// that holds a difference, and then gives both.
    pub fn load(&self, baseline: Option<&[String]>, current: &[String]) -> Result<Sides, LoadError> {
        if baseline.into_iter().flatten().chain(current).filter(|text| *text == "-").count() > 1 {
            return Err(LoadError::new("-", "standard input can be read only once"));
        }
        if let (None, [only]) = (baseline, current)
            && let argument @ Argument::Path(folder) = &Argument::parse(only, &self.root)
            && !argument.needs_network(&self.root)
            && let Some(SideFolders { baseline: Some(_), .. }) = SideFolders::of(folder)
        {
            let side = |name| [Path::new(only).join(name).to_string_lossy().into_owned()];
            return self.load(Some(&side(BASELINE)), &side(CURRENT));
        }
        let Some(baseline) = baseline else {
            let mut sides = self.read_side(current, &self.plan(current)?, true)?;
            screening::screen(&mut sides.current, None);
            sides.current.name_after_recording();
            return Ok(sides);
        };
        // Planning comes first, so that a misspelled name does not wait for the other side to load.
        let plans = [(baseline, self.plan(baseline)?), (current, self.plan(current)?)];
        let mut sides =
            in_parallel(&plans, 2, |(arguments, plan)| self.read_side(arguments, plan, false)).into_iter();
        let mut next = || sides.next().expect("there is a result for each side").map(|side| side.current);
        let (mut baseline, mut current) = (next()?, next()?);
        screening::screen(&mut baseline, Some(&current));
        screening::screen(&mut current, Some(&baseline));
        [&mut baseline, &mut current].into_iter().for_each(Runs::name_after_recording);
        Ok(Sides::new(Some(baseline), current))
    }

    /// Fails if an argument is a file whose start shows that it is no profile. An empty one may yet be written.
    pub fn require_profile(&self, argument: &str) -> Result<(), LoadError> {
        let argument = Argument::parse(argument, &self.root);
        let file = argument.path().filter(|path| !argument.needs_network(&self.root) && path.is_file());
        let Some(Err(cause)) = file.map(|file| self.read_start(file)) else { return Ok(()) };
        Some(LoadError::new(&argument.label(&self.root), cause))
            .filter(LoadError::is_no_profile)
            .map_or(Ok(()), Err)
    }

    fn plan(&self, arguments: &[String]) -> Result<Vec<Planned>, LoadError> {
        let mut plan = Vec::new();
        for text in arguments {
            check_spelling(text)?;
            let argument = Argument::parse(text, &self.root);
            let label = argument.label(&self.root);
            plan.extend(self.expand(argument).map_err(|cause| LoadError::new(&label, cause))?);
        }
        Ok(plan)
    }

    fn expand(&self, argument: Argument) -> Result<Vec<Planned>, Cause> {
        if !self.network && argument.needs_network(&self.root) {
            return Err("profiles are fetched from the network only in a trusted workspace".into());
        }
        let argument = match &argument {
            Argument::Path(folder) => {
                SideFolders::of(folder).map_or(argument, |it| Argument::Path(it.current))
            }
            _ => argument,
        };
        let is_glob = matches!(argument, Argument::Glob { .. });
        // A side that was timed and not profiled has its description and no runs.
        let description =
            argument.path().map(|folder| folder.join(DESCRIPTION)).filter(|path| path.is_file());
        let (sources, by_chance) = match argument.list().transpose()? {
            None => (vec![argument], false),
            Some(mut files) if files.iter().any(|file| !symbol_file::is_named_so(file)) => {
                files.retain(|file| !symbol_file::is_named_so(file));
                (files.into_iter().map(Argument::Path).collect(), !is_glob)
            }
            Some(_) if description.is_some() => (Vec::from_iter(description.map(Argument::Path)), false),
            Some(_) if is_glob => return Err(Cause::Missing("no file matches")),
            Some(_) => return Err(Cause::Missing("the folder holds no files")),
        };
        for path in sources.iter().filter_map(Argument::path) {
            self.progress.expect(path.metadata()?.len());
        }
        Ok(sources
            .into_iter()
            .map(|source| Planned { label: source.label(&self.root), source, by_chance })
            .collect())
    }

    fn read_side(&self, arguments: &[String], plan: &[Planned], alone: bool) -> Result<Sides, LoadError> {
        let labels: Vec<_> =
            arguments.iter().map(|text| Argument::parse(text, &self.root).label(&self.root)).collect();
        let label = match &labels[..] {
            [first, _, _, ..] => format!("{first} and {} more", labels.len() - 1),
            few => few.join(" and "),
        };
        let (mut inputs, mut skipped) = (Vec::new(), Vec::new());
        let alone = alone && plan.len() == 1;
        for (planned, result) in
            plan.iter().zip(in_parallel(plan, cores(), |planned| self.read_guarded(planned)))
        {
            match result {
                Err(error) if planned.by_chance && error.is_no_profile() => skipped.push(&*planned.label),
                Ok(input) if planned.by_chance && plan.len() > 1 && input.is_saved_comparison() => {
                    skipped.push(&*planned.label)
                }
                Ok(input) if !alone && input.sides(false).baseline.is_some() => {
                    return Err(LoadError::new(
                        &planned.label,
                        "it holds both sides of a comparison, so give it alone",
                    ));
                }
                result => inputs.push(result?),
            }
        }
        let mut sides = match &inputs[..] {
            [] => return Err(LoadError::new(&label, Cause::Missing("there is no profile in it"))),
            [only] => only.sides(alone && self.compares),
            several => {
                let sides = || several.iter().map(|input| input.sides(false).current);
                let runs = sides().flat_map(|side| side.runs).collect();
                let warnings = sides().flat_map(|side| side.warnings).collect();
                let current = Runs { warnings, ..Runs::new(label.clone(), runs) };
                Sides::new(None, current)
            }
        };
        if !skipped.is_empty() {
            let message = format!("skipped what is not a profile: {}", skipped.join(", "));
            sides.current.warnings.push(Warning::new("skipped-files", message));
        }
        sides.current.inputs = inputs;
        sides.current.describe().map_err(|cause| LoadError::new(&label, cause))?;
        Ok(sides)
    }

    /// A bug in one reader fails that load alone.
    fn read_guarded(&self, Planned { source, label, .. }: &Planned) -> Result<Arc<Input>, LoadError> {
        catch_unwind(AssertUnwindSafe(|| self.read(source, label)))
            .unwrap_or_else(|_| Err("reading it hit a bug in Flameline".into()))
            .map_err(|cause| LoadError::new(label, cause))
    }
}

/// Both of these would otherwise be reported as a missing file, under a name that was not typed.
fn check_spelling(text: &str) -> Result<(), LoadError> {
    let is_other_scheme = |scheme: &str| {
        scheme.len() > 1
            && scheme.chars().all(|letter| letter.is_ascii_alphanumeric())
            && !["http", "https", "file", "pyroscope"].contains(&&*scheme.to_ascii_lowercase())
    };
    match text.split_once("://") {
        _ if text.is_empty() => Err(LoadError::new("``", "a profile argument is empty")),
        Some((scheme, _)) if is_other_scheme(scheme) => Err(LoadError::new(
            &mask_url(text),
            "only http and https URLs are fetched; download the file, or pipe it to `-`",
        )),
        _ => Ok(()),
    }
}
