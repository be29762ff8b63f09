//! `compare`: what a change cost, and which functions are to blame.

use std::path::Path;

use flameline_engine::{Baseline, Cause, Cost, Outcome, Verdict};
use flameline_render::report::{self, text::timed_totals};
use flameline_render::{answer as words, format, measured};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Question;
use crate::answer::{Answer, Fallible, Named, rounded};
use crate::arguments::{Options, Sides};

#[derive(Deserialize, JsonSchema)]
pub struct Compare {
    #[serde(flatten)]
    sides: Sides,
    #[serde(flatten)]
    options: Options,
}

impl Question for Compare {
    const NAME: &str = "compare";
    const DESCRIPTION: &str = "Whether a change made the program slower or faster, by how much, whether that is \
        beyond noise, and which functions changed. A cost is in per cent of the baseline's total.";

    fn answer(self, root: &Path) -> Fallible<Answer> {
        Ok(of(&self.sides.open(root, &self.options, Baseline::Required)?, self.options.limit()))
    }
}

pub fn of(outcome: &Outcome, limit: usize) -> Answer {
    let (comparison, mut answer) = (&outcome.comparison, Answer::new(outcome.headline()));
    answer.set("cost", comparison.changes().map(|changes| cost_data(changes.whole.cost)));
    let Some(changes) = comparison.changes() else { return answer.grounded(outcome) };

    let weight = |weight| format::weight(weight, comparison.dimension());
    let verdict = match changes.whole.cost.verdict {
        Verdict::Increased => "The rise of the whole is beyond noise",
        Verdict::Decreased => "The gain of the whole is beyond noise",
        Verdict::Noise => "The change of the whole is within noise, so neither a gain nor a loss is proven",
        Verdict::Unknown => "These runs cannot tell the change of the whole from noise",
    };
    let totals = comparison.totals;
    let recorded = || {
        format!("As recorded, the total went from {} to {}.", weight(totals.baseline), weight(totals.current))
    };
    answer.note(format!("{verdict}. {}", timed_totals(comparison).map_or_else(recorded, measured::totals)));
    answer.set("measured", report::json::measured(comparison));

    let (mut rose, mut fell): (Vec<&Cause>, Vec<&Cause>) =
        changes.causes.iter().partition(|cause| cause.difference.rose());
    for (causes, names) in [(&mut rose, ("culprits", "What rose")), (&mut fell, ("gains", "What fell"))] {
        causes
            .sort_by_key(|cause| !cause.function.is_some_and(|row| outcome.annotations().in_workspace(row)));
        let headings = ["cost", "95% interval", "for the same work", "function"];
        answer.table(names, &headings, (causes, limit), |Cause { function, difference, .. }| {
            let waiting = || Named { name: words::WAITING.to_owned(), file: None, line: None };
            let (named, weights) =
                (function.map_or_else(waiting, |row| Named::of(outcome, row)), difference.weights);
            let change = format!("{} → {}", weight(weights.baseline), weight(weights.current));
            let cells = vec![
                words::cost(difference.cost),
                words::interval(difference.cost),
                change,
                named.markdown(),
            ];
            (cells, named.with(json!({ "cost": cost_data(difference.cost) })))
        });
    }
    answer.grounded(outcome)
}

pub fn cost_data(Cost { percent, interval, verdict }: Cost) -> Value {
    let interval = interval.map(|it| json!({ "low": rounded(it.low), "high": rounded(it.high) }));
    json!({ "percent": rounded(percent), "interval": interval, "verdict": verdict })
}
