//! `blame`: which edits are to blame.

use std::path::Path;

use flameline_engine::Baseline;
use flameline_render::format::printable;
use flameline_render::reasons;
use flameline_render::report::blame;
use flameline_render::report::json::{CountData, MeasuredChange};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::json;

use super::Question;
use super::compare::cost_data;
use crate::arguments::{Options, Sides};
use crate::reply::{Fallible, Reply, code};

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

    fn reply(self, root: &Path) -> Fallible<Reply> {
        let outcome = self.sides.open(root, &self.options, Baseline::Required)?;
        let (answer, priced) = (outcome.answer(), outcome.blame()?);
        let (mut reply, mut hunks) = (Reply::new(outcome.headline()), Vec::new());
        let shown = blame::shown(answer);
        for (at, hunk) in shown.iter().take(self.options.limit()).enumerate() {
            let place = code(&format!("{}:{}", hunk.path(), hunk.main_line()));
            reply.say(format!("{place}: {}", printable(&blame::sentence(answer, hunk))));
            let diff = blame::as_diff(answer, hunk).filter(|_| at < MOST_SHOWN);
            diff.iter().for_each(|diff| reply.say(diff));
            let (cost, lines) = (cost_data(hunk.difference.cost), hunk.lines[1].len());
            let [proof, memory_proof] =
                [&hunk.proof, &hunk.memory_proof].map(|it| Some(cost_data(it.as_ref()?.difference.cost)));
            hunks.push(json!({ "path": hunk.path(), "line": hunk.line(), "lines": lines, "function": hunk.function, "cost": cost, "proof": proof, "memory_proof": memory_proof, "executions": hunk.executions.map(CountData::from), "allocated": hunk.allocated.map(MeasuredChange::from) }));
        }
        if let more @ 1.. = shown.len() - hunks.len() {
            reply.note(format!("{more} more; raise `limit` for them."));
        }
        reply.set("cost", answer.cost().map(cost_data));
        reply.set("hunks", hunks);
        reply.set("elsewhere", cost_data(priced.prices.elsewhere.cost));
        blame::rest(answer).iter().chain(&reasons::reach(answer)).for_each(|rest| reply.note(rest));
        priced.warnings.iter().for_each(|warning| reply.note(format!("Warning: {}", warning.message)));
        Ok(reply.grounded(&outcome))
    }
}
