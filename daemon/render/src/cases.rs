//! What happened to the tests and benchmarks of a recording, in words.

use flameline_analysis::{CaseChange, Comparison, Difference};
use flameline_blame::Answer;
use flameline_model::{Case, CaseKind, CaseStatus, Dimension};

use crate::{format, words};

const LONGEST_NAME: usize = 80;
const LONGEST_IN_HINT: usize = 32;
/// What runners put between the parts of a name.
const SEPARATORS: [&str; 4] = [" > ", "::", ": ", "#"];
const NAMED: usize = 3;
const LEFT_OUT: [(CaseStatus, &str); 4] = [
    (CaseStatus::Failed, "failing"),
    (CaseStatus::Added, "added"),
    (CaseStatus::Removed, "removed"),
    (CaseStatus::Edited, "edited"),
];

/// What the table calls the time in no case.
pub(crate) const OUTSIDE: &str = "(start-up, imports and fixtures)";

/// The headline's sentences, with no full stops: "“ParseShort” is 96% slower, from ids.go:10".
pub(crate) fn sentences(answer: &Answer) -> Vec<String> {
    let cases = answer.cases();
    // One case alone is the whole, unless it is a test that was picked from a suite.
    let is_whole = cases.len() == 1 && answer.alone().is_none_or(|it| it.case.kind == CaseKind::Benchmark);
    let changed = |rose: bool| {
        let is_meant = |&at: &usize| !is_whole && cases[at].change().is_some_and(|it| it.rose() == rose);
        let mut changed = (0..cases.len()).filter(is_meant);
        let (first, others) = (changed.next()?, Vec::from_iter(changed.map(|at| &cases[at])));
        let word = if rose { "slower" } else { "faster" };
        let more = match others.len() {
            0 => String::new(),
            count => {
                format!(", and {} got {word} too", format::count(count, &format!("more {}", noun(&others))))
            }
        };
        Some(sentence(answer, first)? + &more)
    };
    let outside = outside(answer).filter(|it| it.stands_out);
    let outside = outside.map(|it| format!("Start-up, imports and fixtures are {}", factor(&it)));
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
    [changed(true), changed(false), outside, not_compared].into_iter().flatten().collect()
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
    sentences.extend(left_out(cases.iter().map(|it| &it.case)));
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// "Left out as added: “a”, “b”.", for each status that some of the cases have.
pub fn left_out<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> Vec<String> {
    let sentence = |(status, word): (CaseStatus, &str)| {
        let all = Vec::from_iter(cases.clone().filter(|it| it.status == status));
        let mut names = Vec::from_iter(all.iter().take(NAMED).map(|it| quoted(&it.name)));
        names.extend((all.len() > NAMED).then(|| format!("and {} more", all.len() - NAMED)));
        (!all.is_empty()).then(|| format!("Left out as {word}: {}.", names.join(", ")))
    };
    LEFT_OUT.into_iter().filter_map(sentence).collect()
}

/// "“ParseShort” is 96% slower, from ids.go:10", with no full stop. `None` unless the case at this index changed.
pub fn sentence(answer: &Answer, at: usize) -> Option<String> {
    let case = &answer.cases()[at];
    let likely =
        if answer.hunk_of_case(at).is_some_and(|hunk| answer.is_certain(hunk)) { "" } else { "likely " };
    let from = place_of_hunk(answer, at).map(|place| format!(", {likely}from {}", place.replace('`', "'")));
    Some(format!("{} is {}{}", quoted(&case.case.name), factor(&case.change()?), from.unwrap_or_default()))
}

/// `▲ 4.1× slower · 20 → 82 ms`
pub fn label(change: &Difference) -> String {
    let times = format::change(change.weights, Dimension::Milliseconds);
    format!("{} {} · {times}", words::arrow(change.rose()), factor(change))
}

/// The label on a definition whose line is `text`. It names the case if that line does not, as it does no parameters.
pub fn hint(first: &CaseChange, text: &str, more: usize) -> Option<String> {
    let own =
        SEPARATORS.iter().fold(&*first.case.name, |name, sign| name.rsplit(sign).next().unwrap_or(name));
    let name =
        (!text.contains(own)).then(|| format::printable(&format::shorten(own, LONGEST_IN_HINT)).into_owned());
    let parts = [Some(label(&first.change()?)), name, (more > 0).then(|| format!("and {more} more"))];
    Some(Vec::from_iter(parts.into_iter().flatten()).join(" · "))
}

/// Where the hunk is that changed the case at this index.
pub(crate) fn place_of_hunk(answer: &Answer, at: usize) -> Option<String> {
    let hunk = answer.hunk_of_case(at)?;
    Some(format::printable(&format!("{}:{}", hunk.path(), hunk.main_line())).into_owned())
}

/// The length of the parts with which all the names begin, such as their file. A table does without those.
pub(crate) fn shared_start(cases: &[CaseChange]) -> usize {
    let Some((first, others @ [_, ..])) = cases.split_first() else { return 0 };
    let ends = SEPARATORS
        .iter()
        .flat_map(|sign| first.case.name.match_indices(sign))
        .map(|(at, sign)| at + sign.len());
    let is_shared = |&end: &usize| others.iter().all(|it| it.case.name.starts_with(&first.case.name[..end]));
    ends.filter(is_shared).max().unwrap_or(0)
}

pub(crate) fn outside(comparison: &Comparison) -> Option<Difference> {
    comparison.measured()?.outside_cases
}

/// Backticks would make a function of it.
pub fn quoted(name: &str) -> String {
    format!("“{}”", shown(name).replace('`', "'"))
}

pub fn shown(name: &str) -> String {
    format::shorten_name(&format::printable(name), LONGEST_NAME).into_owned()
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
        percent @ 1000.0.. => format!("{:.0}× slower", 1.0 + percent / 100.0),
        percent @ 100.0.. => format!("{:.1}× slower", 1.0 + percent / 100.0),
        percent => format!("{:.0}% {}", percent.abs(), if percent > 0.0 { "slower" } else { "faster" }),
    }
}
