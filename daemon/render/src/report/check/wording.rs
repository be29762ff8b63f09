//! What the text and the Markdown report both say.

use flameline_analysis::{Cause, Comparison, Decision, Excess, Finding, Gate};
use flameline_symbols::names;

use crate::report::text::{self, Page};
use crate::{answer, format};

pub(super) const NUMBER_HEADINGS: [&str; 3] = ["cost", "95% interval", "own weight"];

/// A demangled template can run to pages.
const LONGEST_NAME: usize = 120;

pub(super) fn outcome(gate: &Gate) -> &'static str {
    match gate.decision() {
        Decision::Passed => "Passed",
        Decision::Failed => "Failed",
        Decision::Undecided { .. } => "Undecided",
    }
}

/// One sentence, which names the worst function first.
pub(super) fn reason(comparison: &Comparison, gate: &Gate) -> String {
    let limits = gate.limits;
    let first = |is_meant: &dyn Fn(Finding) -> bool| {
        let function = gate.functions.iter().find(|excess| is_meant(excess.finding));
        let function =
            function.map(|it| (it, answer::subject(comparison, it.cause.function), limits.max_increase));
        let whole = gate.whole.iter().filter(|excess| is_meant(excess.finding));
        let (excess, subject, limit) =
            function.or(whole.map(|it| (it, "the change".into(), limits.of_whole())).next())?;
        Some((subject, format::share(excess.cause.difference.cost.percent), limit?))
    };
    if let Some((subject, cost, limit)) = first(&Finding::fails) {
        let others = match gate.functions.iter().filter(|excess| excess.finding.fails()).count() {
            ..2 => String::new(),
            2 => ", and 1 more function is over it too".into(),
            all => format!(", and {} more functions are over it too", all - 1),
        };
        return format!("{subject} costs {cost}, over the limit of {limit}%{others}.");
    }
    if let Some((subject, cost, limit)) = first(&|finding| finding == Finding::Undecided)
        && let Decision::Undecided { runs_needed } = gate.decision()
    {
        return format!(
            "{subject} may cost {cost}, far over the limit of {limit}%, but the runs cannot confirm it. \
             About {runs_needed} runs a side would settle it."
        );
    }
    let excuse = if gate.functions.is_empty() && gate.whole.is_none() { "" } else { ", noise aside" };
    match (limits.max_increase, limits.max_total_increase) {
        (Some(each), Some(whole)) => {
            format!("no function costs more than {each}%, nor the change more than {whole}%{excuse}.")
        }
        (None, Some(whole)) => format!("the change costs no more than {whole}%{excuse}."),
        (limit, None) => format!("nothing costs more than {}%{excuse}.", limit.unwrap_or_default()),
    }
}

/// The functions over the limit, and then the other causes, each with what was found.
pub(super) fn listed(comparison: &Comparison, gate: &Gate) -> Vec<(Cause, &'static str, bool)> {
    let over_limit = |excess: &Excess| (excess.cause, finding(excess.finding), excess.finding.fails());
    let causes = comparison.changes().into_iter().flat_map(|changes| changes.in_order());
    let others = causes.filter(|cause| gate.functions.iter().all(|excess| excess.cause != **cause));
    let other =
        |&cause: &Cause| (cause, if cause.difference.rose() { "under the limit" } else { "improved" }, false);
    let is_slight = |it: &&Excess| !it.finding.fails() && it.cause.difference.cost.percent < 1.0;
    gate.functions.iter().filter(|it| !is_slight(it)).map(over_limit).chain(others.map(other)).collect()
}

/// The cells under [`NUMBER_HEADINGS`].
pub(super) fn numbers(comparison: &Comparison, cause: &Cause) -> [String; 3] {
    let (cost, weights) = (cause.difference.cost, cause.difference.weights);
    let [baseline, current] =
        [weights.baseline, weights.current].map(|it| format::weight(it, comparison.dimension()));
    let interval = if comparison.evidence().is_exact { String::new() } else { answer::interval(cost) };
    [answer::cost(cost), interval, format!("{baseline} → {current}")]
}

pub(super) fn name_and_location(comparison: &Comparison, cause: &Cause, page: Page<'_>) -> [String; 2] {
    let Some(identity) = cause.function.map(|row| comparison.identity(row)) else {
        return [answer::WAITING.into(), String::new()];
    };
    [format::shorten(&names::tidy(identity.name), LONGEST_NAME).into_owned(), page.location(identity)]
}

/// What the outcome rests on, and what it cannot show.
pub(super) fn notes(comparison: &Comparison) -> String {
    let evidence = comparison.evidence();
    let from = format!("From {}.", evidence.summary());
    let threshold = (!evidence.can_judge()).then_some("The threshold alone decides.");
    let notes = [Some(from.as_str()), Some(text::pairing(comparison)), answer::caveat(comparison), threshold];
    notes.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn finding(finding: Finding) -> &'static str {
    match finding {
        Finding::Regression => "regression",
        Finding::Unjudged => "over the limit",
        Finding::Undecided => "undecided",
        Finding::Noise => "~ noise",
        Finding::OthersChanged => "~ did not grow that much itself",
    }
}
