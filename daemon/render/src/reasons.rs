//! What the counts show, in words: calls, edits that never ran, and allocations.

use flameline_analysis::{Comparison, Difference, Hunk, Reason, RowId};
use flameline_blame::Answer;
use flameline_model::{CaseStatus, CountPair, Dimension};

use crate::counts::{both, instead};
use crate::proof::plain;
use crate::{format, words};

/// The hint on an edit that neither side ran, and its hover.
pub const NEVER_RAN: [&str; 2] =
    ["never ran", "The recorded command never ran this edit, so the recording does not show its cost."];
const MOST_LISTED: usize = 5;
/// A longer name is cut beside a price, in characters.
const LONGEST_NAME: usize = 32;

/// What stands in a function's hint, in place of "5× slower", if its calls are the reason: `800 → 4,000 calls`.
pub(crate) fn label(comparison: &Comparison, row: RowId, change: &Difference) -> Option<String> {
    match comparison.reason(row, change)? {
        Reason::Calls(calls) => Some(format!("{} calls", both(calls))),
        Reason::EachCall(_) => Some(format!("{} per call", words::factor(comparison, change.weights)?)),
        Reason::Both(calls, each) => {
            Some(format!("{} calls, each {}", both(calls), words::factor(comparison, each)?))
        }
    }
}

/// The few words beside a hunk's price: `latestRate: 800 → 4,000 calls` and `+46 MiB allocated`.
pub fn of_hunk(answer: &Answer, hunk: &Hunk) -> Vec<String> {
    let of_calls = answer.called_by(hunk).map(|(row, calls)| {
        format!(
            "{}: {} calls",
            format::printable(&format::shorten_name(&answer.name(row), LONGEST_NAME)),
            both(calls)
        )
    });
    let of_counts = of_calls.or_else(|| Some(format!("runs {} times", both(telling_executions(hunk)?))));
    let of_bytes = hunk
        .allocation_change()
        .map(|it| format!("{} allocated", format::delta(it.weights.delta(), Dimension::Bytes)));
    of_counts.into_iter().chain(of_bytes).collect()
}

/// The same in sentences.
pub(crate) fn sentences(answer: &Answer, hunk: &Hunk) -> Vec<String> {
    let of_calls = answer.called_by(hunk).and_then(|(row, _)| {
        Some(format!(
            "{} {}.",
            words::subject(answer, Some(row)),
            words::reason(answer, row, &answer.change(row).own()?)?
        ))
    });
    let of_lines = || Some(format!("It runs {}.", instead(telling_executions(hunk)?)));
    let subject = if hunk.difference.stands_out { "It" } else { "This edit" };
    let of_bytes = hunk.allocation_change().map(|it| {
        format!(
            "{subject} allocates {}: {}.",
            more_or_less(&it),
            format::change(it.weights, Dimension::Bytes)
        )
    });
    of_calls.or_else(of_lines).into_iter().chain(of_bytes).collect()
}

/// The headline's sentence: "Allocated 120 MiB → 1.1 GiB, mostly through the edit at polls.js:2".
pub(crate) fn of_allocations(answer: &Answer) -> Option<String> {
    let whole = answer.as_recorded().and(answer.allocated()).filter(|it| it.stands_out)?;
    // The sentence on peak memory names its hunk already.
    let is_named = |hunk: &Hunk| hunk.proven_in_memory().is_some_and(|proof| proof.difference.rose());
    let largest = answer.allocating_hunks().into_iter().next().filter(|(hunk, _)| !is_named(hunk));
    let cause =
        largest.filter(|(_, it)| it.weights.delta() / whole.weights.delta() >= 0.5).map(|(hunk, _)| {
            format!(
                ", mostly through the edit at {}",
                plain(&format!("{}:{}", hunk.path(), hunk.main_line()))
            )
        });
    Some(format!(
        "Allocated {}{}",
        format::change(whole.weights, Dimension::Bytes),
        cause.unwrap_or_default()
    ))
}

/// What the headline says in place of "No change".
pub(crate) fn of_no_edit(answer: &Answer) -> Option<String> {
    let edits = answer.reach().filter(|_| answer.ran_no_edit())?.unreached.len();
    Some(match edits {
        1 => format!("{} never ran your edit, so its cost is unknown", runner(answer)),
        _ => format!("{} ran none of your {edits} edits, so their cost is unknown", runner(answer)),
    })
}

/// "The command ran 11 of your 14 edits of code. It never ran `src/refunds.js:12`, …", and what could not be counted.
pub fn reach(answer: &Answer) -> Option<String> {
    let of_edits = answer.reach().zip(answer.blame.as_ref().ok()).map(|(reach, blame)| {
        let place = |&at: &usize| {
            let (path, line) = blame.places()[at].start();
            format!("`{}`", plain(&format::location(path, Some(line.max(1).into()))))
        };
        let mut places = Vec::from_iter(reach.unreached.iter().take(MOST_LISTED).map(place));
        let more = reach.unreached.len() - places.len();
        places.extend((more > 0).then(|| format!("and {more} more")));
        let (runner, places) = (runner(answer), places.join(", "));
        match (reach.reached, reach.unreached.len()) {
            (1, 0) => format!("{runner} ran your edit of code."),
            (2, 0) => format!("{runner} ran both of your edits of code."),
            (all, 0) => format!("{runner} ran all {all} of your edits of code."),
            (0, _) => format!("{runner} never ran {places}."),
            (some, others) => {
                format!("{runner} ran {some} of your {} edits of code, but not {places}.", some + others)
            }
        }
    });
    let lacking = answer
        .reasons()
        .into_iter()
        .flat_map(|it| &it.lacking)
        .map(|it| format!("{}.", format::printable(it)));
    Some(Vec::from_iter(of_edits.into_iter().chain(lacking)).join(" ")).filter(|text| !text.is_empty())
}

/// A hunk's executions, if both sides ran it and they changed as its cost did.
fn telling_executions(hunk: &Hunk) -> Option<CountPair> {
    let (counts, change) = (hunk.executions?, hunk.difference);
    let [least, most] = [counts.baseline.min(counts.current), counts.baseline.max(counts.current)];
    let agrees = change.stands_out && change.rose() == (counts.current > counts.baseline);
    (agrees && counts.has_changed() && least > 0 && most >= 2 * least).then_some(counts)
}

/// A test that was left out may run what the others do not.
fn runner(answer: &Answer) -> &'static str {
    let is_whole =
        answer.alone().is_none() && answer.cases().iter().all(|it| it.case.status == CaseStatus::Both);
    if is_whole { "The command" } else { "The compared cases" }
}

fn more_or_less(change: &Difference) -> String {
    let bytes = format::weight(change.weights.delta().abs(), Dimension::Bytes);
    format!("{bytes} {}", if change.rose() { "more" } else { "less" })
}
