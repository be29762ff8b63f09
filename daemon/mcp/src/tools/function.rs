//! `function`: one function line by line, with its callers and callees.

use std::path::Path;

use flameline_engine::{Baseline, ListedLine, Listing, Outcome, Relation, RowId, Weights};
use flameline_render::{format, words};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Question;
use crate::arguments::{Options, Sides};
use crate::reply::{Failure, Fallible, Named, Reply, code, rounded};

/// A longer function is cut down to its heaviest lines and their surroundings.
const LINES_PER_ROW: usize = 6;
const LONGEST_LINE: usize = 140;

#[derive(Deserialize, JsonSchema)]
pub struct Function {
    /// The function's name, or any part of it.
    name: String,
    /// Chooses among functions of that name: the end of a path, or `path:line` as an answer gave it.
    file: Option<String>,
    /// A single profile, in place of `baseline` and `current`.
    profile: Option<String>,
    #[serde(flatten)]
    sides: Sides,
    #[serde(flatten)]
    options: Options,
}

impl Question for Function {
    const NAME: &str = "function";
    const DESCRIPTION: &str = "One function: its source with the weight of each line, its callers and its callees. \
        With two sides, also how each changed.";

    fn reply(mut self, root: &Path) -> Fallible<Reply> {
        self.sides.current = self.sides.current.or(self.profile);
        let outcome = &self.sides.open(root, &self.options, Baseline::Optional)?;
        let (comparison, limit) = (&outcome.comparison, self.options.limit());
        let mut rows = outcome.functions_named(&self.name)?;
        let is_in = |row: RowId, file: &str| {
            let named = Named::of(outcome, row);
            [named.place(), named.file].iter().flatten().any(|place| place.ends_with(file))
        };
        let Some(at) = rows.iter().position(|&row| self.file.as_ref().is_none_or(|file| is_in(row, file)))
        else {
            return Err(Failure(format!(
                "No such function is in that file. Give `file` as one of: {}.",
                list(outcome, &rows, limit)
            )));
        };
        let row = rows.remove(at);

        let (named, weights) = (Named::of(outcome, row), comparison.row(row));
        let change = comparison
            .baseline()
            .map(|_| format!(" {}", words::of_change(outcome.answer(), row, comparison.change(row))));
        let conclusion = format!(
            "{}: inclusive {}, self {}.{}",
            named.markdown(),
            describe(outcome, weights.inclusive),
            describe(outcome, weights.self_weight),
            change.unwrap_or_default()
        );
        let mut reply = Reply::new(conclusion);
        reply.set("function", named.with(json!({ "self": data(outcome, weights.self_weight), "inclusive": data(outcome, weights.inclusive) })));
        match outcome.listing(row) {
            Ok(listing) => say_lines(&mut reply, &listing, limit.saturating_mul(LINES_PER_ROW)),
            Err(error) => reply.note(format!("{error}.")),
        }

        let is_target: Vec<_> = comparison.row_ids().map(|other| other == row).collect();
        for (relation, names) in
            [(Relation::Callers, ("callers", "Callers")), (Relation::Callees, ("callees", "Callees"))]
        {
            let neighbours = comparison.neighbours(&is_target, relation);
            reply.table(names, &["weight", "function"], (&neighbours, limit.div_ceil(2)), |neighbour| {
                let named = Named::of(outcome, neighbour.row);
                (
                    vec![describe(outcome, neighbour.weight), named.markdown()],
                    named.with(data(outcome, neighbour.weight)),
                )
            });
        }
        if !rows.is_empty() && self.file.is_none() {
            reply.note(format!(
                "Others of that name, to choose with `file`: {}.",
                list(outcome, &rows, limit.div_ceil(2))
            ));
        }
        Ok(reply.grounded(outcome))
    }
}

fn list(outcome: &Outcome, rows: &[RowId], limit: usize) -> String {
    let named = rows.iter().take(limit).map(|&row| Named::of(outcome, row).markdown());
    named
        .chain((rows.len() > limit).then(|| format!("{} more", rows.len() - limit)))
        .collect::<Vec<_>>()
        .join(", ")
}

/// `120 ms → 300 ms (30.0%)`, or only the current side's half.
fn describe(outcome: &Outcome, weights: Weights) -> String {
    let comparison = &outcome.comparison;
    let weight = |weight| format::weight(weight, comparison.dimension());
    let before =
        comparison.baseline().map(|_| format!("{} → ", weight(weights.baseline))).unwrap_or_default();
    format!(
        "{before}{} ({})",
        weight(weights.current),
        format::share_of(weights.current, comparison.totals.current)
    )
}

fn data(outcome: &Outcome, weights: Weights) -> Value {
    json!({ "baseline": outcome.comparison.baseline().map(|_| rounded(weights.baseline)), "current": rounded(weights.current) })
}

fn say_lines(reply: &mut Reply, listing: &Listing, most: usize) {
    let lines = &listing.lines;
    let mut heaviest: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].inclusive > 0.0).collect();
    heaviest.sort_by(|&a, &b| lines[b].inclusive.total_cmp(&lines[a].inclusive));
    let around = heaviest.iter().flat_map(|&at| at.saturating_sub(2)..(at + 2).min(lines.len()));
    let mut shown = std::collections::BTreeSet::new();
    for at in [0].into_iter().chain(around).chain(0..lines.len()).filter(|&at| at < lines.len()) {
        if shown.len() < most {
            shown.insert(at);
        }
    }

    let weight =
        |weight: f64| if weight > 0.0 { format::weight(weight, listing.unit) } else { String::new() };
    let columns = |first: &str, second: &str| {
        if heaviest.is_empty() { String::new() } else { format!("{first:>8} {second:>9} ") }
    };
    let mut text = format!("{} line\n", columns("self", "inclusive"));
    for &at in &shown {
        let ListedLine { line, text: source, self_weight, inclusive, hint, .. } = &lines[at];
        let source =
            format::shorten(&format::printable(&source.replace('\t', "  ")), LONGEST_LINE).into_owned();
        let hint = hint.as_ref().map(|hint| format!("  ← {hint}")).unwrap_or_default();
        text += &format!("{}{line:>5} {source}{hint}\n", columns(&weight(*self_weight), &weight(*inclusive)));
        if at + 1 < lines.len() && !shown.contains(&(at + 1)) {
            text += &format!("{}    …\n", columns("", ""));
        }
    }
    // Every line starts with a number or a gap's mark, so no source can close the fence.
    reply.say(format!("## {}\n\n```\n{text}```", code(&listing.path)));
    if shown.len() < lines.len() {
        reply.say(format!("{} of {} lines; `limit: 0` lists all.", shown.len(), lines.len()));
    }
    listing.note.iter().for_each(|note| reply.note(note));
    let weighed = shown.iter().map(|&at| &lines[at]).filter(|line| line.inclusive > 0.0);
    let data = |line: &ListedLine| json!({ "line": line.line, "text": format::shorten(line.text.trim(), LONGEST_LINE), "self": rounded(line.self_weight), "inclusive": rounded(line.inclusive) });
    reply.set("lines", Vec::from_iter(weighed.map(data)));
}
