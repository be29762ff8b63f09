//! `blame`: which edits are to blame.

use std::path::Path;

use flameline_engine::Baseline;
use flameline_render::format::printable;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::json;

use super::Question;
use super::compare::cost_data;
use crate::answer::{Answer, Fallible, code};
use crate::arguments::{Options, Sides};

/// Later hunks are only named, which keeps the answer short.
const MOST_SHOWN: usize = 4;

#[derive(Deserialize, JsonSchema)]
pub struct Blame {
    #[serde(flatten)]
    sides: Sides,
    #[serde(flatten)]
    options: Options,
}

impl Question for Blame {
    const NAME: &str = "blame";
    const DESCRIPTION: &str = "Which hunks of the diff between the sides made the program slower or faster, with the \
        cost of each and of its lines. It reads the last recording that had `against`.";

    fn answer(self, root: &Path) -> Fallible<Answer> {
        let outcome = self.sides.open(root, &self.options, Baseline::Required)?;
        let (comparison, report) = (&outcome.comparison, &outcome.blame()?.report);
        let (mut answer, mut hunks) = (Answer::new(report.headline(comparison)), Vec::new());
        for (at, hunk) in report.standing().take(self.options.limit()).enumerate() {
            let place = code(&format!("{}:{}", hunk.path(), hunk.main_line()));
            answer.say(format!("{place}: {}", printable(&hunk.sentence(comparison))));
            let diff = (at < MOST_SHOWN && !hunk.excerpt.is_empty()).then(|| hunk.as_diff(comparison));
            diff.iter().for_each(|diff| answer.say(diff));
            let (cost, lines) = (cost_data(hunk.difference.cost), hunk.lines[1].len());
            hunks.push(json!({ "path": hunk.path(), "line": hunk.line(), "lines": lines, "function": hunk.function, "cost": cost }));
        }
        if let more @ 1.. = report.standing().count() - hunks.len() {
            answer.note(format!("{more} more; raise `limit` for them."));
        }
        answer.set("cost", comparison.changes().map(|changes| cost_data(changes.whole.cost)));
        answer.set("hunks", hunks);
        answer.set("elsewhere", cost_data(report.elsewhere.cost));
        report.rest(comparison).iter().for_each(|rest| answer.note(rest));
        report.warnings.iter().for_each(|warning| answer.note(format!("Warning: {}", warning.message)));
        Ok(answer.grounded(&outcome))
    }
}
