//! What a comparison is, and how its last load went.

use std::path::PathBuf;

use flameline_analysis::{Filter, Matching};
use flameline_load::settings::{FILE_NAME, Problem};
use flameline_load::{Argument, Runs};
use flameline_model::Warning;
use flameline_store::pin::Pin;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::folder::Folder;
use super::state::State;
use crate::error::Result;
use crate::live::Condition;
use crate::outcome::Outcome;
use crate::spec::Spec;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct ComparisonStatus {
    pub id: String,
    /// The id of its workspace folder. It equals `id` on the folder's own status.
    pub folder: String,
    /// Whether this is the folder's active comparison, or a tab that shows it.
    pub active: bool,
    /// What is compared, for a status bar: `main → working tree`.
    pub title: String,
    pub baseline: Option<SideStatus>,
    pub current: Option<SideStatus>,
    /// Whether the baseline is `previous`, and so can be pinned.
    pub previous: bool,
    pub pinned: bool,
    /// The path of the pinned copy, once another baseline has taken its place. Setting it as the baseline pins
    /// it again.
    pub pin_set_aside: Option<String>,
    /// Differs for each new result, and is 0 while there is none.
    pub generation: u64,
    /// What the last good result holds.
    pub result: Option<ResultStatus>,
    pub loading: Option<LoadingStatus>,
    /// Why the last load failed. The last good result stays.
    pub error: Option<String>,
    /// Whether that is because a profile is not there, as before the first run.
    pub missing: bool,
    /// Whether the last load was cancelled.
    pub cancelled: bool,
    /// The result's warnings and the daemon's own, such as `polling`.
    pub warnings: Vec<Warning>,
    /// What is wrong with `flameline.toml`. The last good settings stay.
    pub settings_error: Option<String>,
    /// The choices made in the editor. The client stores them as they are, and hands them back after a
    /// restart.
    #[ts(type = "unknown")]
    pub overrides: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct SideStatus {
    /// Short, for a status bar.
    pub label: String,
    /// The profile arguments, with paths made absolute.
    pub sources: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct ResultStatus {
    /// Whether it has two sides. A snapshot has both in `current`, and `previous` has none at first.
    pub compared: bool,
    /// The labels of its sides. After a failed load they need not be the sides that were asked for.
    pub baseline: Option<String>,
    pub current: String,
    /// How the total moved and which functions explain it, in a sentence.
    pub headline: String,
    /// Whether `flameline/blame` has a priced diff.
    #[serde(rename = "hasDiff")]
    pub has_diff: bool,
    #[serde(rename = "match")]
    pub matching: Matching,
    pub filter: Filter,
    /// Those of the status's warnings that only the source gives. They are known once it is no longer loading.
    #[serde(rename = "sourceWarnings")]
    pub source_warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct LoadingStatus {
    pub message: String,
    /// From 0 to 1, when the size is known.
    pub fraction: Option<f64>,
}

/// What is wrong in one `flameline.toml`.
#[derive(Clone, Debug, PartialEq)]
pub struct SettingsReport {
    pub file: PathBuf,
    pub error: Option<Problem>,
    /// The keys that were ignored in the last good file.
    pub warnings: Vec<Problem>,
}

impl State {
    pub fn statuses(&self) -> Vec<ComparisonStatus> {
        let folders = self.folders.iter().map(|folder| &folder.root.id);
        folders.chain(self.tabs.iter().map(|tab| &tab.id)).filter_map(|id| self.status(id).ok()).collect()
    }

    pub fn status(&self, id: &str) -> Result<ComparisonStatus> {
        let (folder, tab, condition) = (self.folder(id)?, self.tab(id), self.condition(id)?);
        let spec = self.live(id)?.spec();
        let mut sides = [side(spec, &spec.baseline), side(spec, &spec.current)];
        if spec.pinned || spec.previous {
            let sources = sides[0].take().map_or(vec!["previous".to_owned()], |side| side.sources);
            let label = if spec.pinned { "pinned" } else { "previous" }.to_owned();
            sides[0] = Some(SideStatus { label, sources });
        }
        if spec.swapped && sides[0].is_some() {
            sides.reverse();
        }
        let [baseline, current] = sides;
        let problem = folder.problem.as_ref().or(self.options_problem.as_ref());
        Ok(ComparisonStatus {
            id: tab.map_or(&folder.root.id, |tab| &tab.id).clone(),
            folder: folder.root.id.clone(),
            active: tab.is_none_or(|tab| tab.overrides.attached),
            title: title([&baseline, &current], spec, condition.outcome.as_deref()),
            loading: current.as_ref().and_then(|current| loading(&condition, current)),
            baseline,
            current,
            previous: spec.previous,
            pinned: spec.pinned,
            pin_set_aside: folder.is_pin_set_aside.then(|| Pin::copy_in(&spec.root).display().to_string()),
            generation: condition.outcome.as_ref().map_or(0, |outcome| outcome.generation),
            result: condition.outcome.as_deref().map(result),
            error: condition.error.as_ref().map(ToString::to_string),
            missing: condition.error.as_ref().is_some_and(|error| error.is_missing()),
            cancelled: condition.cancelled,
            warnings: self.warnings(folder, &condition),
            settings_error: problem.map(ToString::to_string),
            overrides: serde_json::json!(tab.map_or(&folder.overrides, |tab| &tab.overrides)),
        })
    }

    pub fn settings_reports(&self) -> Vec<SettingsReport> {
        let report = |Folder { root, problem, file, .. }: &Folder| {
            let (error, warnings) = (problem.clone(), file.warnings.clone());
            Some(SettingsReport { file: root.path.as_ref()?.join(FILE_NAME), error, warnings })
        };
        self.folders.iter().filter_map(report).collect()
    }

    fn warnings(&self, folder: &Folder, condition: &Condition) -> Vec<Warning> {
        let of_result = condition.outcome.iter().flat_map(|outcome| {
            [outcome.comparison.warnings.clone(), outcome.in_source.known_warnings()].concat()
        });
        let ignored = folder.file.warnings.iter().chain(&self.options.warnings);
        let ignored = ignored.map(|problem| Warning::new("unknown-setting", problem.to_string()));
        let polling = condition.polling.as_ref().or(folder.polling.as_ref()).map(|cause| {
            Warning::new("polling", format!("Files cannot be watched ({cause}), so they are polled instead."))
        });
        of_result.chain(ignored).chain(polling).collect()
    }
}

fn side(spec: &Spec, arguments: &[String]) -> Option<SideStatus> {
    let parsed: Vec<_> = spec.arguments(arguments).collect();
    let label = match parsed.as_slice() {
        [] => return None,
        [Argument::Path(path)] => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
        [Argument::Glob { pattern, .. }] => pattern.clone(),
        [other] => other.label(&spec.root),
        several => format!("{} runs", several.len()),
    };
    let source = |(argument, text): (&Argument, &String)| match argument {
        Argument::Path(path) => path.display().to_string(),
        Argument::Glob { folder, pattern } => folder.join(pattern).display().to_string(),
        _ => text.clone(),
    };
    Some(SideStatus { label, sources: parsed.iter().zip(arguments).map(source).collect() })
}

/// A recording knows better names for its sides than its folders'.
fn title([baseline, current]: [&Option<SideStatus>; 2], spec: &Spec, outcome: Option<&Outcome>) -> String {
    let named = |spec: &Spec| (spec.baseline.clone(), spec.current.clone(), spec.swapped);
    let sides = outcome.filter(|outcome| named(&outcome.spec) == named(spec)).map(|outcome| &outcome.sides);
    let name = |runs: Option<&Runs>, side: &Option<SideStatus>| {
        let recorded = runs.filter(|_| !spec.previous).and_then(|runs| runs.recording.as_ref());
        recorded.map(|it| it.name.clone()).or_else(|| Some(side.as_ref()?.label.clone()))
    };
    let current = name(sides.map(|sides| &sides.current), current).unwrap_or("no profile".to_owned());
    match name(sides.and_then(|sides| sides.baseline.as_ref()), baseline) {
        Some(baseline) => format!("{baseline} → {current}"),
        None => current,
    }
}

fn result(outcome: &Outcome) -> ResultStatus {
    ResultStatus {
        compared: outcome.sides.baseline.is_some(),
        baseline: outcome.sides.baseline.as_ref().map(|runs| runs.label.clone()),
        current: outcome.sides.current.label.clone(),
        headline: outcome.headline().to_owned(),
        has_diff: outcome.blame().is_ok(),
        matching: outcome.comparison.matching(),
        filter: outcome.choices.filter.clone(),
        source_warnings: outcome.in_source.known_warnings(),
    }
}

fn loading(condition: &Condition, current: &SideStatus) -> Option<LoadingStatus> {
    let fraction = condition.loading.as_ref().and_then(|progress| progress.fraction());
    condition.is_busy().then(|| LoadingStatus {
        message: if fraction == Some(1.0) {
            "Comparing".to_owned()
        } else {
            format!("Loading {}", current.label)
        },
        // In whole per cent, so that a slow load is not a flood of statuses.
        fraction: fraction.map(|fraction| (fraction * 100.0).floor() / 100.0),
    })
}
