//! The recordings that lie inside that of the whole command: those of single cases, and that of its allocations.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_model::{Case, ChangedCase, Reasons};
use flameline_store::recording::{ALLOCATIONS, BASELINE, CURRENT, Description, SideFolders, case_folder};

use crate::{Argument, LoadError, Sides};

/// The profile arguments for a baseline and for a current side.
type Arguments = [Vec<String>; 2];

/// A recording's two folders, and what was recorded within them.
pub struct Nested {
    sides: [PathBuf; 2],
    cases: Vec<ChangedCase>,
    reasons: Option<Arc<Reasons>>,
    /// The whole recording is that of one case.
    pub is_narrowed: bool,
}

impl Nested {
    /// `None` unless the arguments name the two sides of a recording. Relative ones begin at `start`.
    pub fn of(baseline: &[String], current: &[String], start: &Path) -> Option<Self> {
        let folder = |text: &String| local_path(text, start);
        let sides = match (baseline, current) {
            ([], [both]) => {
                SideFolders::of(&folder(both)?)?.baseline?;
                [BASELINE, CURRENT].map(|side| folder(both).unwrap_or_default().join(side))
            }
            ([baseline], [current]) => [folder(baseline)?, folder(current)?],
            _ => return None,
        };
        let [old, new] = sides.each_ref().map(|side| Description::read(side).ok().flatten());
        let timed = new.filter(|new| old.is_some_and(|old| old.started == new.started))?.timed?;
        let cases = timed.changed.iter().filter(|case| case.alone.is_some()).cloned().collect();
        Some(Self { sides, cases, reasons: timed.reasons.clone(), is_narrowed: timed.is_narrowed })
    }

    pub fn names(&self) -> Vec<String> {
        self.cases.iter().map(|case| case.name.clone()).collect()
    }

    /// The sides of a case's own recording.
    pub fn sides_of(&self, wanted: &str) -> Option<Arguments> {
        let name = Case::find(self.cases.iter().map(|case| &*case.name), wanted).ok()?;
        let number = self.cases.iter().find(|case| case.name == name)?.alone?;
        self.arguments(|side| case_folder(side, number))
    }

    pub fn has_allocations(&self) -> bool {
        self.sides.iter().all(|side| side.join(ALLOCATIONS).is_dir())
    }

    /// The same for the allocations.
    pub fn sides_of_allocations(&self) -> Result<Arguments, LoadError> {
        let found = self.arguments(|side| side.join(ALLOCATIONS)).filter(|_| self.has_allocations());
        found.ok_or_else(|| {
            let why = self.reasons.as_ref().and_then(|it| it.lacking.last()).map(|it| format!(". {it}"));
            LoadError::new(
                "weight `allocated`",
                format!("this recording has no allocations{}", why.unwrap_or_default()),
            )
        })
    }

    fn arguments(&self, within: impl Fn(&Path) -> PathBuf) -> Option<Arguments> {
        let [baseline, current] = self.sides.each_ref().map(|side| argument(&within(side)));
        Some([vec![baseline?], vec![current?]])
    }
}

/// The allocations of one side of a recording, or of the sides of two. `None` unless each argument has some.
pub fn allocations_of_sides(sides: [&[String]; 2], start: &Path) -> Option<Arguments> {
    let of =
        |text: &String| argument(&Some(local_path(text, start)?.join(ALLOCATIONS)).filter(|it| it.is_dir())?);
    let [baseline, current] = sides.map(|side| side.iter().map(of).collect::<Option<Vec<_>>>());
    Some([baseline?, current?])
}

fn local_path(text: &str, start: &Path) -> Option<PathBuf> {
    let argument = Argument::parse(text, start);
    argument.path().filter(|_| !argument.needs_network(start)).map(Path::to_owned)
}

fn argument(folder: &Path) -> Option<String> {
    Some(std::path::absolute(folder).ok()?.to_string_lossy().into_owned())
}

impl Sides {
    /// Fails unless the case that is `wanted` is all that these sides ran.
    pub fn require_case(&self, wanted: &str) -> Result<(), LoadError> {
        let cases = self.current.timed.as_ref().map_or(&[][..], |timed| &timed.cases);
        let fault = match (Case::find(cases.iter().map(|case| &*case.name), wanted), &self.cases[..]) {
            (Ok(_), _) if cases.len() == 1 => return Ok(()),
            _ if cases.is_empty() => "these sides are no recording of tests or benchmarks".to_owned(),
            (Err(fitting), _) if fitting.is_empty() => "no test or benchmark has that in its name".to_owned(),
            (Err(fitting), _) => format!("it fits {} cases, such as {}", fitting.len(), fitting[0]),
            (Ok(_), []) => "it was not recorded alone; give `record` the same --case".to_owned(),
            (Ok(_), alone) => format!(
                "it was not recorded alone; give `record` the same --case, or choose from {}",
                alone.join(", ")
            ),
        };
        Err(LoadError::new(&format!("case `{wanted}`"), fault))
    }
}
