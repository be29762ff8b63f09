//! The answer in a few sentences. Every interface shows this same text.

use flameline_analysis::{Changes, Comparison, ConfidenceInterval, Culprit, Difference, Side, Verdict};
use flameline_blame::{Answer, Explained};
use flameline_model::{ALLOCATED, Dimension};

use crate::words::{is_time, list, number, unsampled, value_type};
use crate::{format, measured, proof, reasons};

const FIXED_TIME: &str = "The command runs for a fixed time, which hides the cost";
const SAME_PROGRAM: &str =
    "The command ran none of the repository's code, so it cannot show the cost of your change";

/// A whole that does not stand out is still mentioned from this cost on.
const NOTABLE_COST: f64 = 5.0;

/// "42% slower (36 to 48%): `rank` takes 2.4× as long. One of 14 edits likely explains it." Empty without a baseline.
pub fn of(answer: &Answer) -> String {
    if let Some(sentence) = answer.blind_spot() {
        return format!("The runs may not show the change. {}.", format::printable(sentence));
    }
    match (answer.changes(), answer.baseline().map(Side::has_stacks), answer.current().has_stacks()) {
        _ if answer.is_work_unknown() => format!("{FIXED_TIME}."),
        _ if answer.ran_same_program() => format!("{SAME_PROGRAM}."),
        (Some(changes), ..) => {
            let reason = reason(answer, changes).map(|reason| match changes.is_measured {
                true => format!(". {}", capitalized(&reason)),
                false => format!(": {reason}"),
            });
            let alone =
                answer.alone().map(|it| format!("Only {} ran. ", crate::cases::quoted(&it.case.name)));
            let is_estimate =
                !changes.is_measured && !changes.evidence().is_exact && !answer.are_recorded_allocations();
            let sentences = [
                Some(alone.unwrap_or_default() + &whole(answer, changes) + &reason.unwrap_or_default()),
                answer.hiding_work().map(|work| {
                    format!("That is for the same work: the current side did {work:.2}× as much")
                }),
                edits(answer, changes),
                proof::of_files(answer),
                proof::of_memory(answer),
                reasons::of_allocations(answer),
                is_estimate.then(|| "Estimated from profiles".to_owned()),
            ];
            Vec::from_iter(sentences.into_iter().flatten().chain(crate::cases::sentences(answer))).join(". ")
                + "."
        }
        (_, None, _) => String::new(),
        (_, Some(false), false) if !answer.filter.is_empty() => "The filter keeps no samples.".into(),
        (_, Some(false), false) => "Neither side has samples.".into(),
        (_, Some(false), true) => "The baseline has no samples.".into(),
        (_, Some(true), _) => "The current side has no samples.".into(),
    }
}

/// "One of 14 edits explains it". Nothing is said of the edits where nothing changed.
fn edits(answer: &Answer, changes: &Changes) -> Option<String> {
    let Explained { by, of_all, is_partly, is_certain, taken_back } = answer.explained()?;
    let of_benchmarks = answer.measured().and_then(|measured| measured.as_benchmarks());
    let has_changed = of_benchmarks.unwrap_or(changes.whole).stands_out;
    let subject = match (by, of_all) {
        (_, 0)
            if answer.blame.as_ref().is_ok_and(|it| it.unread.is_empty())
                && (has_changed || !changes.is_measured) =>
        {
            return Some("Both sides have the same source".into());
        }
        (0, _) if !has_changed || answer.blame.as_ref().is_ok_and(|it| !it.prices.files.is_empty()) => {
            return None;
        }
        (0, _) if changes.is_measured => return Some("The profiles point to no edit".into()),
        (0, ..=1) => "No edit".to_owned(),
        (0, _) => format!("None of {of_all} edits"),
        (1, 1) => "The one edit".to_owned(),
        (1, _) => format!("One of {of_all} edits"),
        _ => format!("{by} of {of_all} edits"),
    };
    let (verb, part) =
        (if by > 1 { "explain" } else { "explains" }, if by > 0 && is_partly { "part of " } else { "" });
    let likely = if by > 0 && !is_certain { "likely " } else { "" };
    let undone = taken_back.filter(|_| of_all > 1).map(|part| {
        format!(
            ": undoing {} takes back {}",
            if by > 1 { "them" } else { "it" },
            proof::of_rise(answer, part)
        )
    });
    Some(match has_changed {
        true => format!("{subject} {likely}{verb} {part}it{}", undone.unwrap_or_default()),
        false => format!("{subject} {likely}changed what the code costs{}", undone.unwrap_or_default()),
    })
}

/// The first half of the headline: "42% slower (36 to 48%)".
fn whole(comparison: &Answer, changes: &Changes) -> String {
    if let Some(measured) = comparison.measured().filter(|_| changes.is_measured) {
        return measured::whole(comparison, measured, changes, reasons::of_no_edit(comparison));
    }
    let Difference { cost, stands_out, .. } = changes.whole;
    let size = format!("{}% {}", number(cost.percent.abs()), whole_word(comparison, cost.percent > 0.0));
    let signed = |ConfidenceInterval { low, high }| format!("{} to {}%", signed(low), signed(high));
    let is_notable = cost.percent.abs() >= NOTABLE_COST;
    let of_culprits: f64 = changes.culprits.iter().map(|culprit| culprit.difference.cost.percent).sum();
    let no_change = if changes.culprits.is_empty() { "No change beyond noise" } else { "No change overall" };
    match cost.interval {
        _ if changes.evidence().is_exact => {
            if stands_out {
                size
            } else {
                "No change".into()
            }
        }
        Some(ConfidenceInterval { low, high }) if stands_out && low * high > 0.0 => {
            let (least, most) = (low.abs().min(high.abs()), low.abs().max(high.abs()));
            format!("{size} ({} to {}%)", number(least), number(most))
        }
        Some(interval) if stands_out => format!("{size} ({})", signed(interval)),
        Some(interval) if is_notable && changes.culprits.is_empty() => {
            format!("Perhaps {size}, but the runs cannot confirm it ({})", signed(interval))
        }
        Some(interval)
            if is_notable
                || (of_culprits.abs() >= NOTABLE_COST / 2.0
                    && (interval.low..=interval.high).contains(&of_culprits)) =>
        {
            format!("The runs are too noisy to tell the total ({})", signed(interval))
        }
        Some(interval) => format!("{no_change} ({})", signed(interval)),
        None if stands_out || is_notable => format!("{size}, if that is not noise"),
        None if changes.culprits.is_empty() => "No clear change".into(),
        None => no_change.into(),
    }
}

fn reason(comparison: &Answer, changes: &Changes) -> Option<String> {
    let whole = changes.whole;
    let (rose, fell): (Vec<&Culprit>, Vec<&Culprit>) =
        changes.culprits.iter().partition(|culprit| culprit.difference.rose());
    let is_faster = whole.stands_out && !whole.rose();
    let groups = if is_faster { [fell, rose] } else { [rose, fell] };
    let groups = groups.iter().filter(|culprits| !culprits.is_empty()).zip([2, 1]);
    let mut clauses: Vec<String> =
        groups.map(|(culprits, named)| list(comparison, culprits, named)).collect();
    clauses.extend(changes.unsampled.as_ref().map(unsampled));
    if let Some(ratio) = changes.common_factor.filter(|_| whole.stands_out || clauses.is_empty()) {
        let rest = if clauses.is_empty() { "everything" } else { "everything else" };
        let caveat = if changes.evidence().took_turns { "" } else { ", as it would on another machine" };
        clauses.push(format!("{rest} {} by one factor{caveat}", if ratio > 1.0 { "rose" } else { "fell" }));
    }
    match clauses.is_empty() {
        false => Some(clauses.join(", while ")),
        true if comparison.rows().iter().any(|row| row.moved) => {
            Some("functions moved, and only `follow` can compare them".into())
        }
        true if comparison
            .measured()
            .is_some_and(|it| it.is_due_to_cores() || !changes.evidence().can_judge()) =>
        {
            None
        }
        // The edit is a better reason than any function.
        true if comparison.hunks().next().is_some() => None,
        true => (whole.stands_out && whole.cost.verdict != Verdict::Unknown)
            .then(|| "no one function explains it".into()),
    }
}

fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn whole_word(comparison: &Comparison, rose: bool) -> String {
    match (is_time(comparison), comparison.dimension()) {
        (true, _) => if rose { "slower" } else { "faster" }.into(),
        _ if value_type(comparison) == ALLOCATED => {
            if rose { "more allocated" } else { "less allocated" }.into()
        }
        (_, Dimension::Bytes) => if rose { "more memory" } else { "less memory" }.into(),
        _ => format!("{} {}", if rose { "more" } else { "fewer" }, value_type(comparison)),
    }
}

fn signed(value: f64) -> String {
    match number(value.abs()) {
        zero if zero == "0" => zero,
        size => format!("{}{size}", if value > 0.0 { '+' } else { '-' }),
    }
}
