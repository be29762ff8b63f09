//! `hotspots`: where one profile's weight is.

use std::collections::HashSet;
use std::path::Path;

use flameline_engine::{Baseline, Basis, Metric, Outcome, RowId};
use flameline_render::format::{self, share_of};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::json;

use super::Question;
use crate::arguments::{Options, Sides};
use crate::reply::{Fallible, Named, Reply, code, rounded};

#[derive(Deserialize, JsonSchema)]
pub struct Hotspots {
    /// A file, or a folder or glob of runs, from the project's root. By default `current` of flameline.toml, or
    /// else the last recording.
    profile: Option<String>,
    /// `self` ranks the project's functions by their own work, with the libraries that they call. `inclusive`
    /// ranks them with everything that they call.
    #[schemars(with = "Option<String>", extend("enum" = ["self", "inclusive"]))]
    basis: Option<Basis>,
    #[serde(flatten)]
    options: Options,
}

impl Question for Hotspots {
    const NAME: &str = "hotspots";
    const DESCRIPTION: &str = "Where a profile's time or memory goes: the project's own heaviest functions, each \
        with file:line and its hottest line, and then the libraries'. Reads pprof, V8, perf, JFR, speedscope, folded \
        stacks and more.";

    fn reply(self, root: &Path) -> Fallible<Reply> {
        let outcome = Sides { current: self.profile, ..Sides::default() }.open(
            root,
            &self.options,
            Baseline::Unused,
        )?;
        Ok(of(&outcome, self.basis.unwrap_or(Basis::SelfWeight), self.options.limit()))
    }
}

pub fn of(outcome: &Outcome, basis: Basis, limit: usize) -> Reply {
    let (comparison, hints) = (&outcome.comparison, outcome.hints());
    let (total, side) = (comparison.totals.current, comparison.current());
    let weighed =
        |weight| format!("{} ({})", share_of(weight, total), format::weight(weight, comparison.dimension()));
    let [self_weight, inclusive] = [Basis::SelfWeight, Basis::Inclusive]
        .map(|basis| move |row: RowId| comparison.row(row).weights(basis).current);
    let mut own = hints.own_weights();
    let rank = |&(row, own): &(RowId, f64)| if basis == Basis::Inclusive { inclusive(row) } else { own };
    own.retain(|it| rank(it) > 0.0);
    own.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    let owners: HashSet<RowId> = own.iter().map(|&(row, _)| row).collect();
    let mut others = comparison.ranked(Basis::SelfWeight, Metric::Absolute);
    others.retain(|&row| self_weight(row) > 0.0 && !owners.contains(&row) && !hints.in_workspace(row));

    let (amount, value_type) = (format::weight(total, comparison.dimension()), &side.runs()[0].value_type);
    let whole = if value_type == "time" { amount } else { format!("{amount} of {}", code(value_type)) };
    let heaviest = others
        .first()
        .map(|&row| (row, self_weight(row)))
        .into_iter()
        .chain(own.first().map(|it| (it.0, rank(it))));
    let heaviest = heaviest.max_by(|a, b| a.1.total_cmp(&b.1));
    let conclusion = match heaviest {
        None => format!("No function has any of the {whole}."),
        Some((row, weight)) => {
            // The 95% interval of a binomial share.
            let margin = |samples: f64| 196.0 * (weight / total * (1.0 - weight / total) / samples).sqrt();
            let margin =
                comparison.evidence().current.samples.filter(|_| !comparison.evidence().is_exact).map(margin);
            let margin =
                margin.map(|margin| format!(" (± {margin:.1} pp from sampling)")).unwrap_or_default();
            let none_own =
                if own.is_empty() { " No function's source was found in the project." } else { "" };
            format!(
                "{} is the heaviest, with {}{margin} of the {whole}.{none_own}",
                Named::of(outcome, row).markdown(),
                share_of(weight, total)
            )
        }
    };
    let mut reply = Reply::new(conclusion);
    reply.set("total", rounded(total));

    let headings = ["own, with libraries", "self", "inclusive", "function", "hottest line"];
    reply.table(("functions", "The project's code"), &headings, (&own, limit), |&(row, weight)| {
        let hottest = hints.hottest_line(row).map(|hint| (hint.position.line, hint.weights().1));
        let named = Named::of(outcome, row);
        let line = hottest.map(|(line, weight)| format!("{} ({})", line + 1, share_of(weight, total))).unwrap_or_default();
        let data = json!({ "own": rounded(weight), "self": rounded(self_weight(row)), "inclusive": rounded(inclusive(row)), "hottest_line": hottest.map(|(line, _)| line + 1) });
        (vec![weighed(weight), share_of(self_weight(row), total), share_of(inclusive(row), total), named.markdown(), line], named.with(data))
    });
    let fewer = if own.is_empty() { limit } else { limit.div_ceil(2) };
    reply.table(
        ("libraries", "Libraries and the runtime"),
        &["self", "inclusive", "function"],
        (&others, fewer),
        |&row| {
            let named = Named::of(outcome, row);
            let data = json!({ "self": rounded(self_weight(row)), "inclusive": rounded(inclusive(row)) });
            (
                vec![weighed(self_weight(row)), share_of(inclusive(row), total), named.markdown()],
                named.with(data),
            )
        },
    );
    reply.grounded(outcome)
}
