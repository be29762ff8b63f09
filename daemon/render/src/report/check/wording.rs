//! What the text and the Markdown report both say.

use flameline_analysis::{Comparison, Finding, Gate, Limits, Metric, RowId};
use flameline_symbols::names;

use crate::format;
use crate::report::Ranking;

pub(super) const NUMBER_HEADINGS: [&str; 4] = ["Δ share", "Δ weight", "share", "95% interval"];

/// A demangled template can run to pages.
const LONGEST_NAME: usize = 120;

pub(super) fn outcome(gate: &Gate) -> &'static str {
    if gate.passes() { "Passed" } else { "Failed" }
}

/// One sentence, which names the worst function first.
pub(super) fn reason(comparison: &Comparison, gate: &Gate) -> String {
    let (functions, total) = (functions_clause(comparison, gate), total_clause(gate));
    let mut clauses: Vec<_> = functions.into_iter().chain(total).collect();
    clauses.sort_by_key(|&(fails, _)| !fails);
    let clauses: Vec<_> = clauses.into_iter().map(|(_, clause)| clause).collect();
    format!("{}.", clauses.join("; "))
}

/// The cells under [`NUMBER_HEADINGS`].
pub(super) fn numbers(Ranking { comparison, basis, .. }: Ranking<'_>, row: RowId) -> [String; 4] {
    let (weights, totals) = (comparison.row(row).weights(basis), comparison.totals);
    let interval = comparison.judgement(row, basis).share_interval;
    [
        weights.share_delta(totals).map_or(format::UNAVAILABLE.to_owned(), format::points),
        format::delta(weights.delta(), comparison.dimension()),
        format!(
            "{} → {}",
            format::share_of(weights.baseline, totals.baseline),
            format::share_of(weights.current, totals.current)
        ),
        interval.map(|interval| format!("{interval} pp")).unwrap_or_default(),
    ]
}

pub(super) fn name(comparison: &Comparison, row: RowId) -> String {
    format::shorten(&names::tidy(comparison.identity(row).name), LONGEST_NAME).into_owned()
}

pub(super) fn finding(finding: Finding) -> &'static str {
    match finding {
        Finding::Regression => "regression",
        Finding::Unjudged => "over the limit",
        Finding::Noise => "~ noise",
        Finding::OthersChanged => "~ did not grow that much itself",
    }
}

/// What the outcome rests on, and what it cannot show.
pub(super) fn notes(comparison: &Comparison, gate: &Gate) -> String {
    let evidence = comparison.evidence();
    let (basis, matching) = (gate.limits.basis, comparison.options.matching);
    let mut notes = vec![format!("From {}, by {basis} weight and {matching} pairing.", evidence.summary())];
    notes.extend(evidence.caveat().map(str::to_owned));
    if !evidence.can_judge() || gate.functions.iter().any(|(_, excess)| excess.finding == Finding::Unjudged) {
        notes.push("Where noise cannot be judged, the threshold alone decides.".into());
    } else if gate.total.is_some_and(|excess| excess.finding == Finding::Unjudged) {
        notes.push("The total's noise cannot be judged, so its threshold alone decides.".into());
    }
    notes.join(" ")
}

/// With whether it fails the gate.
fn functions_clause(comparison: &Comparison, gate: &Gate) -> Option<(bool, String)> {
    let Limits { max_increase, metric, .. } = gate.limits;
    let limit = match metric {
        Metric::Share => format!("{} pp", max_increase?),
        Metric::Absolute => format!("{}% of the baseline's total", max_increase?),
    };
    let failing: Vec<_> = gate.functions.iter().filter(|(_, excess)| excess.finding.fails()).collect();
    let Some(&&(worst, excess)) = failing.first() else {
        let excuse = if gate.functions.is_empty() { "" } else { ", noise and the changes of others aside" };
        return Some((false, format!("no function grew by more than {limit}{excuse}")));
    };
    let unit = if metric == Metric::Share { " pp" } else { "%" };
    let others = match failing.len() - 1 {
        0 => String::new(),
        more => format!(
            ", and {} over it too",
            format::count(more, "more function") + if more == 1 { " is" } else { " are" }
        ),
    };
    Some((
        true,
        format!(
            "{} grew by {:.1}{unit}, over the limit of {limit}{others}",
            name(comparison, worst),
            excess.increase
        ),
    ))
}

fn total_clause(gate: &Gate) -> Option<(bool, String)> {
    let limit = gate.limits.max_total_increase?;
    Some(match gate.total {
        None => (false, format!("the total did not grow by more than {limit}%")),
        Some(excess) if excess.finding.fails() => {
            (true, format!("the total grew by {:.1}%, over the limit of {limit}%", excess.increase))
        }
        Some(excess) => (false, format!("the total grew by {:.1}%, but within noise", excess.increase)),
    })
}
