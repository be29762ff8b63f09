//! What happened to the tests and benchmarks of a recording, in words.

use flameline_analysis::{CaseChange, Comparison, Difference};
use flameline_model::{CaseKind, CaseStatus};

use crate::{format, words};

const LONGEST_NAME: usize = 80;
const NAMED: usize = 3;
const LEFT_OUT: [(CaseStatus, &str); 4] = [
    (CaseStatus::Failed, "failing"),
    (CaseStatus::Added, "added"),
    (CaseStatus::Removed, "removed"),
    (CaseStatus::Edited, "edited"),
];

/// The headline's sentences, with no full stops: "“ParseShort” is 96% slower, and 2 more benchmarks got slower too".
pub(crate) fn sentences(comparison: &Comparison) -> Vec<String> {
    let cases = comparison.cases();
    let changed = |rose: bool| {
        // One case alone is the whole.
        let mut changed = cases
            .iter()
            .filter(|_| cases.len() > 1)
            .filter(|it| it.change().is_some_and(|it| it.rose() == rose));
        let (first, others) = (changed.next()?, Vec::from_iter(changed));
        let word = if rose { "slower" } else { "faster" };
        let more = match others.len() {
            0 => String::new(),
            count => {
                format!(", and {} got {word} too", format::count(count, &format!("more {}", noun(&others))))
            }
        };
        Some(format!("{} is {}{more}", quoted(first), factor(&first.change()?)))
    };
    let left_out = Vec::from_iter(cases.iter().filter(|it| it.case.status != CaseStatus::Both));
    let counts = LEFT_OUT.iter().filter_map(|&(status, word)| {
        let count = left_out.iter().filter(|it| it.case.status == status).count();
        (count > 0).then(|| format!("{count} {word}"))
    });
    let mut counts = Vec::from_iter(counts);
    let not_compared = counts.pop().map(|last| {
        let first = if counts.is_empty() { String::new() } else { format!("{} and ", counts.join(", ")) };
        let verb = if left_out.len() == 1 { " is" } else { "s are" };
        format!("{first}{last} {}{verb} not compared", noun(&left_out))
    });
    [changed(true), changed(false), not_compared].into_iter().flatten().collect()
}

/// What stands under the table of those that changed: how many did not, and which were left out.
pub(crate) fn rest(comparison: &Comparison) -> Option<String> {
    let cases = comparison.cases();
    let same =
        Vec::from_iter(cases.iter().filter(|it| it.case.status == CaseStatus::Both && it.change().is_none()));
    let other = if cases.iter().any(|it| it.change().is_some()) { "other " } else { "" };
    let unchanged = format::count(same.len(), &format!("{other}{}", noun(&same)));
    let mut sentences =
        Vec::from_iter((!same.is_empty()).then(|| format!("No change is confirmed in {unchanged}.")));
    let beside_tests =
        comparison.measured().filter(|it| it.as_benchmarks().is_none() && it.benchmarks().count() > 1);
    if let Some(mean) = beside_tests.and_then(|measured| measured.mean_of_benchmarks) {
        sentences.push(format!("The benchmarks' geometric mean is {}.", words::cost(mean.cost)));
    }
    for (status, word) in LEFT_OUT {
        let all = Vec::from_iter(cases.iter().filter(|it| it.case.status == status));
        let mut names = Vec::from_iter(all.iter().take(NAMED).map(|it| quoted(it)));
        names.extend((all.len() > NAMED).then(|| format!("and {} more", all.len() - NAMED)));
        sentences.extend((!all.is_empty()).then(|| format!("Left out as {word}: {}.", names.join(", "))));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// Backticks would make a function of it.
pub(crate) fn quoted(change: &CaseChange) -> String {
    format!("“{}”", name(change).replace('`', "'"))
}

pub(crate) fn name(change: &CaseChange) -> String {
    format::shorten_name(&format::printable(&change.case.name), LONGEST_NAME).into_owned()
}

/// What they all are, or else "case".
pub(crate) fn noun(cases: &[&CaseChange]) -> &'static str {
    match [CaseKind::Test, CaseKind::Benchmark].map(|kind| cases.iter().all(|it| it.case.kind == kind)) {
        [true, _] => "test",
        [_, true] => "benchmark",
        _ => "case",
    }
}

fn factor(change: &Difference) -> String {
    match change.cost.percent {
        percent @ 100.0.. => format!("{:.1}× slower", 1.0 + percent / 100.0),
        percent => format!("{:.0}% {}", percent.abs(), if percent > 0.0 { "slower" } else { "faster" }),
    }
}
