//! The diff between the sides' source, with a price on every hunk and a delta on every line.
//!
//! [`Versions`] finds both sides' source. A [`Survey`] places the profiled functions in it, and tells the analysis
//! which pairs the diff proves and which hunk each point of a profile belongs to.

mod defined;
mod excerpt;
mod lines;
mod pairs;
mod survey;
mod targets;
mod versions;

use std::collections::BTreeMap;
use std::sync::Arc;

use flameline_analysis::{Comparison, EditMap, EditedFunction, Hunk, HunkPlace, Prices, Which};
use flameline_model::{EditPlace, Identity, Warning};
use flameline_source::{Diff, SourceFile};
use flameline_store::snapshot::StoredEdits;
use serde::Serialize;

use survey::Survey;

pub use defined::{Defined, InFile};
pub(crate) use lines::LineDelta;
pub use pairs::compare;
pub use versions::{NoDiff, Versions};

pub struct Blame {
    pub prices: Prices,
    /// The changed files that have no hunks.
    pub unread: Vec<String>,
    pub warnings: Vec<Warning>,
    /// Only for a recording whose calls have not been counted yet.
    pub defined: Vec<Defined>,
    pub(crate) lines: Vec<LineDelta>,
    /// The root's path within its repository.
    prefix: String,
    map: EditMap,
    diff: Arc<Diff>,
}

/// A hunk, or a changed file with no hunks, that may be behind the cost which no hunk explains.
#[derive(Clone, Debug, Serialize)]
pub struct Suspect {
    pub path: String,
    pub line: Option<u32>,
}

impl Blame {
    /// A snapshot's `stored` edits decide the prices, and then `versions` only add text and lines.
    pub fn new(
        comparison: &Comparison,
        versions: Option<&Versions>,
        stored: Option<&StoredEdits>,
    ) -> Result<Self, NoDiff> {
        let survey = versions.map(|versions| Survey::whole(comparison, versions));
        let (map, unread) = match (stored, &survey) {
            (Some(stored), _) => (stored.map.clone(), stored.unread.clone()),
            (None, Some(survey)) => (targets::edit_map(survey), survey.versions.unread.clone()),
            (None, None) => return Err(NoDiff::NoBaselineSource),
        };
        let prices = Prices::new(comparison, &map).ok_or(NoDiff::NoSamples)?;
        let prefix = versions.map(|it| it.prefix.clone()).unwrap_or_default();
        let (warnings, defined, lines, diff) = Default::default();
        let mut blame = Self { prices, unread, warnings, defined, lines, prefix, map, diff };
        // Only the diff that was priced can illustrate the prices.
        let is_priced = |survey: &Survey| {
            survey.diff.hunks.iter().map(|it| &it.lines).eq(blame.map.hunks.iter().map(|it| &it.lines))
        };
        if let Some(survey) = survey.filter(is_priced) {
            blame.lines = lines::deltas(&survey, &blame.prices);
            if comparison.measured().is_some() && comparison.reasons().is_none() {
                blame.defined = defined::all(&survey);
            }
            excerpt::fill(&survey.diff, &blame.lines, &mut blame.prices);
            (blame.warnings, blame.diff) = (survey.warnings(&blame.prices), survey.diff);
        }
        Ok(blame)
    }

    /// The likeliest first.
    pub fn suspects(&self) -> Vec<Suspect> {
        let hunks = self.prices.suspects.iter().map(|&at| self.map.hunks[at].start());
        let files = self.unread.iter().filter(|_| self.prices.elsewhere.stands_out);
        let hunks = hunks.map(|(path, line)| Suspect { path: path.to_owned(), line: Some(line) });
        hunks.chain(files.map(|path| Suspect { path: path.clone(), line: None })).collect()
    }

    /// A path from the root as one from the repository's root, which is how a pull request names it.
    pub fn in_repository(&self, path: &str) -> String {
        let below = path.trim_start_matches("../");
        let folders = Vec::from_iter(self.prefix.split_inclusive('/'));
        folders[..folders.len().saturating_sub((path.len() - below.len()) / 3)].concat() + below
    }

    /// The reverse. `None` for a path that is not under the root.
    pub fn under_root<'a>(&self, path: &'a str) -> Option<&'a str> {
        path.strip_prefix(&self.prefix)
    }

    /// Every hunk of the diff, by file and in order.
    pub fn places(&self) -> &[HunkPlace] {
        &self.map.hunks
    }

    /// One of those, as a recording notes it.
    pub fn place_of(&self, part: usize) -> EditPlace {
        let hunk = &self.map.hunks[part];
        EditPlace { path: self.in_repository(hunk.start().0), lines: Some(hunk.lines.clone()) }
    }

    /// Whether a hunk's cost arose in this function of the current side.
    pub(crate) fn is_in(&self, hunk: &Hunk, function: Identity<'_>) -> bool {
        let is_edited = |it: &&EditedFunction| it.identity.get() == function && it.name == hunk.function;
        let mut targets = self.map.functions[1].iter().filter(is_edited).flat_map(EditedFunction::targets);
        targets.any(|target| target.hunks().iter().any(|part| hunk.parts.contains(part)))
    }

    pub fn stored(&self, comparison: &Comparison, with_source: bool) -> StoredEdits {
        let mut files = BTreeMap::<String, [Option<String>; 2]>::new();
        for (side, version) in
            self.diff.files.iter().flat_map(|file| file.versions.iter().enumerate()).filter(|_| with_source)
        {
            if let Some(version) = version {
                files.entry(version.name.clone()).or_default()[side] = Some(version.file.text().to_string());
            }
        }
        StoredEdits {
            map: self.map.clone(),
            facts: comparison.facts.clone(),
            unread: self.unread.clone(),
            files: (!files.is_empty()).then_some(files),
        }
    }

    /// A changed file as one side ran it, by its path from the root on that side.
    pub fn file(&self, side: Which, name: &str) -> Option<&Arc<SourceFile>> {
        let mut versions = self.diff.files.iter().filter_map(|file| file.versions[side as usize].as_ref());
        versions.find(|version| version.name == name).map(|version| &version.file)
    }
}
