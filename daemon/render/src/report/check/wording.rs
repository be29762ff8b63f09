//! What the text and the Markdown report both say.

use flameline_analysis::{Culprit, Decision, Excess, Finding, Gate};
use flameline_blame::Answer;

use crate::report::text::{self, Page};
use crate::{cases, format, words};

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
pub(super) fn reason(answer: &Answer, gate: &Gate) -> String {
    let limits = gate.limits;
    let first = |is_meant: &dyn Fn(Finding) -> bool| {
        let function = gate.functions.iter().find(|excess| is_meant(excess.finding));
        let function =
            function.map(|it| (it, words::subject(answer, it.culprit.function), limits.max_increase));
        let whole = gate.whole.iter().filter(|excess| is_meant(excess.finding));
        let (excess, subject, limit) =
            function.or(whole.map(|it| (it, "the change".into(), limits.of_whole())).next())?;
        Some((subject, format::share(excess.culprit.difference.cost.percent), limit?))
    };
    let benchmarks =
        |fails: bool| Vec::from_iter(gate.benchmarks.iter().filter(|(_, it)| it.finding.fails() == fails));
    if let ([(at, excess), others @ ..], Some(limit)) = (&benchmarks(true)[..], limits.max_increase) {
        let (name, cost) = (
            cases::quoted(&answer.cases()[*at].case.name),
            format::share(excess.culprit.difference.cost.percent),
        );
        let others = match others.len() {
            0 => String::new(),
            count => format!(", like {}", format::count(count, "more benchmark")),
        };
        return format!("{name} is {cost} slower, over the limit of {limit}%{others}.");
    }
    if let Some((subject, cost, limit)) = first(&Finding::fails) {
        let others = match gate.functions.iter().filter(|excess| excess.finding.fails()).count() {
            ..2 => String::new(),
            2 => ", and 1 more function is over it too".into(),
            all => format!(", and {} more functions are over it too", all - 1),
        };
        return format!("{subject} costs {cost}, over the limit of {limit}%{others}.");
    }
    let memory = gate.memory.zip(limits.max_memory_increase);
    if let Some((excess, limit)) = memory.filter(|(excess, _)| excess.finding.fails()) {
        let rise = format::share(excess.culprit.difference.cost.percent);
        return format!("peak memory rose by {rise}, over the limit of {limit}%.");
    }
    let measured = answer.changes().filter(|changes| changes.is_measured).and(answer.cost());
    let open = gate
        .whole
        .zip(limits.of_whole())
        .filter(|_| measured.is_some())
        .map(|it| ("the change may cost".to_owned(), it));
    let benchmark =
        benchmarks(false).into_iter().max_by_key(|(_, excess)| excess.runs_needed).zip(limits.max_increase);
    let benchmark = benchmark.map(|(&(at, excess), limit)| {
        (format!("{} may be slower by", cases::quoted(&answer.cases()[at].case.name)), (excess, limit))
    });
    let memory = memory.map(|it| ("peak memory may rise by".to_owned(), it));
    if let Some((subject, (excess, limit))) = open.or(benchmark).or(memory) {
        let most =
            excess.culprit.difference.cost.interval.map(|it| format!("up to {}", format::share(it.high)));
        return format!(
            "{subject} {}, and the limit is {limit}%. About {} pairs of runs would settle it, so record with a \
             larger --budget or a smaller --precision.",
            most.as_deref().unwrap_or("any amount"),
            excess.runs_needed
        );
    }
    if let Some((cost, limit)) = measured.zip(limits.of_whole()) {
        return match cost.interval.map_or(cost.percent, |interval| interval.high) {
            ..=0.0 => "the change costs nothing.".into(),
            most if most <= limit => {
                format!("the change costs at most {}, within the limit of {limit}%.", format::share(most))
            }
            most => format!(
                "the change is likely within the limit of {limit}%, but may cost up to {}.",
                format::share(most)
            ),
        };
    }
    if let Some((subject, cost, limit)) = first(&|finding| finding == Finding::Undecided)
        && let Decision::Undecided { runs_needed } = gate.decision()
    {
        return format!(
            "{subject} may cost {cost}, far over the limit of {limit}%, but the runs cannot confirm it. \
             About {runs_needed} runs a side would settle it."
        );
    }
    // An estimate that passes may still have an interval that reaches far past the limit.
    let rules_out = answer.changes().zip(limits.of_whole()).is_some_and(|(changes, limit)| {
        changes.whole.cost.interval.is_some_and(|interval| interval.high <= limit)
    });
    let is_sure = rules_out && gate.functions.is_empty();
    let (costs, more) =
        if is_sure { ("costs", "costs no more") } else { ("is shown to cost", "is not shown to cost more") };
    match (limits.max_increase, limits.max_total_increase) {
        (Some(each), Some(whole)) => {
            format!("no function {costs} more than {each}%, nor the change more than {whole}%.")
        }
        (None, Some(whole)) => format!("the change {more} than {whole}%."),
        (limit, None) => format!("nothing {costs} more than {}%.", limit.unwrap_or_default()),
    }
}

/// The functions over the limit, and then the other culprits, each with what was found.
pub(super) fn listed(answer: &Answer, gate: &Gate) -> Vec<(Culprit, &'static str, bool)> {
    let over_limit = |excess: &Excess| (excess.culprit, finding(excess.finding), excess.finding.fails());
    let culprits = answer.culprits();
    let others = culprits.filter(|culprit| gate.functions.iter().all(|excess| excess.culprit != **culprit));
    let other = |&culprit: &Culprit| {
        (culprit, if culprit.difference.rose() { "under the limit" } else { "improved" }, false)
    };
    let is_slight = |it: &&Excess| !it.finding.fails() && it.culprit.difference.cost.percent < 1.0;
    gate.functions.iter().filter(|it| !is_slight(it)).map(over_limit).chain(others.map(other)).collect()
}

/// The cells under [`NUMBER_HEADINGS`].
pub(super) fn numbers(answer: &Answer, culprit: &Culprit) -> [String; 3] {
    let (cost, weights) = (culprit.difference.cost, culprit.difference.weights);
    let [baseline, current] =
        [weights.baseline, weights.current].map(|it| format::weight(it, answer.dimension()));
    let interval = if answer.evidence().is_exact { String::new() } else { words::interval(cost) };
    [words::cost(cost), interval, format!("{baseline} → {current}")]
}

pub(super) fn name_and_location(answer: &Answer, culprit: &Culprit, page: Page<'_>) -> [String; 2] {
    let Some(row) = culprit.function else {
        return [words::WAITING.into(), String::new()];
    };
    [format::shorten(&answer.name(row), LONGEST_NAME).into_owned(), page.location(answer.identity(row))]
}

/// What the outcome rests on, and what it cannot show.
pub(super) fn notes(answer: &Answer) -> String {
    let evidence = answer.evidence();
    let from = format!("From {}.", words::evidence(answer));
    if text::timed_totals(answer).is_some() {
        return [Some(from.as_str()), words::caveat(answer)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
    }
    let threshold = (!evidence.can_judge()).then_some("The threshold alone decides.");
    let notes = [Some(from.as_str()), Some(text::pairing(answer)), words::caveat(answer), threshold];
    notes.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn finding(finding: Finding) -> &'static str {
    match finding {
        Finding::Regression => "regression",
        Finding::Unjudged => "over the limit",
        Finding::Undecided => "undecided",
        Finding::Noise => "~ not confirmed",
        Finding::OthersChanged => "~ did not grow that much itself",
    }
}
