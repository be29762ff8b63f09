//! The diff between the sides' source, with a price on every hunk and a delta on every line.
//!
//! [`Versions`] finds both sides' source. A [`Survey`] places the profiled functions in it, and tells the analysis
//! which pairs the diff proves and which hunk each point of a profile belongs to.

mod excerpt;
mod lines;
mod pairs;
mod survey;
mod targets;
mod versions;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use flameline_analysis::{Comparison, Correction, EditMap, Prices};
use flameline_render::report::blame::{BlamedHunk, Report};
use flameline_source::Diff;
use serde::{Deserialize, Serialize};

pub(crate) use lines::LineDelta;
pub(crate) use pairs::corrections;
use survey::Survey;
pub use versions::{NoDiff, Versions};

/// What a snapshot keeps of a diff. Its serialized form is kept for ever.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StoredEdits {
    pub(crate) map: EditMap,
    pub(crate) corrections: Vec<Correction>,
    /// The changed files that have no hunks.
    unread: Vec<String>,
    /// Both versions of each changed file, if the user asked for them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) files: Option<BTreeMap<String, [Option<String>; 2]>>,
}

pub struct Blame {
    pub report: Report,
    pub(crate) lines: Vec<LineDelta>,
    map: EditMap,
    diff: Arc<Diff>,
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
        let mut report = Report::new(&map, prices, unread, prefix);
        // Only the diff that was priced can illustrate the prices.
        let is_priced = |survey: &Survey| {
            survey.diff.hunks.iter().map(|it| &it.lines).eq(map.hunks.iter().map(|it| &it.lines))
        };
        let Some(survey) = survey.filter(is_priced) else {
            return Ok(Self { report, lines: Vec::new(), map, diff: Arc::default() });
        };
        let lines = lines::deltas(&survey, &report);
        excerpt::fill(&survey.diff, &lines, &mut report);
        report.warnings = survey.warnings(&report);
        Ok(Self { report, lines, map, diff: survey.diff })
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
            corrections: comparison.corrections.clone(),
            unread: self.report.unread.clone(),
            files: (!files.is_empty()).then_some(files),
        }
    }

    /// The baseline's text of a changed file, by its path from the root there.
    pub fn baseline_text(&self, name: &str) -> Option<&Arc<str>> {
        let mut versions = self.diff.files.iter().filter_map(|file| file.versions[0].as_ref());
        versions.find(|version| version.name == name).map(|version| version.file.text())
    }

    /// A hunk's file on the current side, with its text as it was profiled.
    pub fn current_file(&self, hunk: &BlamedHunk) -> Option<(&Path, &str)> {
        let file = self.diff.source(1, self.diff.hunks.get(hunk.parts[0])?.file)?;
        Some((file.path(), file.text()))
    }
}

impl StoredEdits {
    /// The same for the sides the other way round.
    pub(crate) fn swap(&mut self) {
        self.map.swap();
        self.corrections.iter_mut().for_each(|it| it.functions.reverse());
        self.files.iter_mut().flat_map(BTreeMap::values_mut).for_each(|texts| texts.reverse());
    }
}
