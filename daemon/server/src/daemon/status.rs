//! A comparison's state, as the client is told it.

use flameline_model::Warning;
use flameline_workspace::Argument;

use super::{Folder, State};
use crate::failure::Fallible;
use crate::live::{Condition, Outcome, Spec};
use crate::protocol::{ComparisonStatus, LoadingStatus, ResultStatus, SideStatus};

impl State {
    pub fn statuses(&self) -> Vec<ComparisonStatus> {
        let ids = self.folders.iter().map(|folder| &folder.id).chain(self.tabs.iter().map(|tab| &tab.id));
        ids.filter_map(|id| self.status(id).ok()).collect()
    }

    pub fn status(&self, id: &str) -> Fallible<ComparisonStatus> {
        let (folder, tab, condition) = (self.folder(id)?, self.tab(id), self.condition(id)?);
        let spec = self.live(id)?.spec();
        let active = tab.is_none_or(|tab| tab.overrides.attached);
        let pinned = active && folder.is_pinned();
        let mut sides = [side(spec, &spec.baseline), side(spec, &spec.current)];
        if pinned || (spec.previous && spec.baseline.is_empty()) {
            let sources = sides[0].take().map_or(vec!["previous".to_owned()], |side| side.sources);
            sides[0] =
                Some(SideStatus { label: if pinned { "pinned" } else { "previous" }.to_owned(), sources });
        }
        if spec.swapped && sides[0].is_some() {
            sides.reverse();
        }
        let [baseline, current] = sides;
        let problem = folder.problem.as_ref().or(self.options_problem.as_ref());
        Ok(ComparisonStatus {
            id: tab.map_or(&folder.id, |tab| &tab.id).clone(),
            folder: folder.id.clone(),
            active,
            loading: current.as_ref().and_then(|current| loading(&condition, current)),
            baseline,
            current,
            previous: spec.previous,
            pinned,
            generation: condition.outcome.as_ref().map_or(0, |outcome| outcome.generation),
            result: condition.outcome.as_deref().map(result),
            error: condition.error.as_ref().map(|error| error.message.clone()),
            cancelled: condition.cancelled,
            warnings: self.warnings(folder, &condition),
            settings_error: problem.map(ToString::to_string),
            overrides: serde_json::to_value(tab.map_or(&folder.overrides, |tab| &tab.overrides))?,
        })
    }

    fn warnings(&self, folder: &Folder, condition: &Condition) -> Vec<Warning> {
        let ignored = folder.file.warnings.iter().chain(&self.options.warnings);
        let ignored = ignored.map(|problem| Warning::new("unknown-setting", problem.to_string()));
        let polling = condition.polling.as_ref().or(folder.polling.as_ref()).map(|cause| {
            Warning::new("polling", format!("Files cannot be watched ({cause}), so they are polled instead."))
        });
        condition
            .outcome
            .iter()
            .flat_map(|outcome| outcome.warnings.clone())
            .chain(ignored)
            .chain(polling)
            .collect()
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

fn result(outcome: &Outcome) -> ResultStatus {
    ResultStatus {
        compared: outcome.sides.baseline.is_some(),
        baseline: outcome.sides.baseline.as_ref().map(|runs| runs.label.clone()),
        current: outcome.sides.current.label.clone(),
        headline: outcome.headline.clone(),
        matching: outcome.comparison.options.matching,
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
