//! `compare`: what a change cost, and which functions are to blame.

use std::path::Path;

use flameline_engine::{Baseline, Cost, Culprit, Difference, Dimension, Outcome, Verdict};
use flameline_render::report::{self, text::timed_totals};
use flameline_render::{format, measured, reasons, words};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Question;
use crate::arguments::{Options, Sides};
use crate::reply::{Fallible, Named, Reply, code, rounded};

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

    fn reply(self, root: &Path) -> Fallible<Reply> {
        Ok(of(&self.sides.open(root, &self.options, Baseline::Required)?, self.options.limit()))
    }
}

pub fn of(outcome: &Outcome, limit: usize) -> Reply {
    let (answer, mut reply) = (outcome.answer(), Reply::new(outcome.headline()));
    reply.set("cost", answer.cost().map(cost_data));
    let Some(changes) = answer.changes() else { return reply.grounded(outcome) };

    let weight = |weight| format::weight(weight, answer.dimension());
    let verdict = match answer.whole().unwrap_or(changes.whole).cost.verdict {
        Verdict::Increased => "The rise of the whole is beyond noise",
        Verdict::Decreased => "The gain of the whole is beyond noise",
        Verdict::Noise => "The change of the whole is within noise, so neither a gain nor a loss is proven",
        Verdict::Unknown => "These runs cannot tell the change of the whole from noise",
    };
    let totals = answer.totals;
    let recorded = || {
        format!("As recorded, the total went from {} to {}.", weight(totals.baseline), weight(totals.current))
    };
    reply.note(format!("{verdict}. {}", timed_totals(answer).map_or_else(recorded, measured::totals)));
    reply.set("measured", report::json::measured(answer));
    let cases = Vec::from_iter(answer.cases().iter().filter_map(|it| Some((&it.case, it.change()?))));
    if !answer.cases().is_empty() {
        let (names, headings) =
            (("cases", "Tests and benchmarks that changed"), ["change", "95% interval", "time", "name"]);
        reply.table(names, &headings, (&cases, limit), |(case, Difference { cost, weights, .. })| {
            let time = format::change(*weights, Dimension::Milliseconds);
            let cells = vec![words::cost(*cost), words::interval(*cost), time, code(&case.name)];
            (cells, json!({ "name": case.name, "kind": case.kind, "cost": cost_data(*cost) }))
        });
    }

    let (rose, fell): (Vec<&Culprit>, Vec<&Culprit>) =
        answer.culprits().partition(|culprit| culprit.difference.rose());
    for (culprits, names) in [(&rose, ("culprits", "What rose")), (&fell, ("gains", "What fell"))] {
        let headings = ["cost", "95% interval", "for the same work", "function"];
        reply.table(names, &headings, (culprits, limit), |Culprit { function, difference, .. }| {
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
            let calls = function.and_then(|row| answer.calls(row)).map(report::json::CountData::from);
            (cells, named.with(json!({ "cost": cost_data(difference.cost), "calls": calls })))
        });
    }
    reasons::reach(answer).iter().for_each(|reach| reply.note(reach));
    reply.grounded(outcome)
}

pub fn cost_data(Cost { percent, interval, verdict }: Cost) -> Value {
    let interval = interval.map(|it| json!({ "low": rounded(it.low), "high": rounded(it.high) }));
    json!({ "percent": rounded(percent), "interval": interval, "verdict": verdict })
}
