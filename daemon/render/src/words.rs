//! Costs and changes in words. The text is plain but for names in backticks, which come from a profile.

use flameline_analysis::{Basis, Change, Comparison, Cost, Culprit, Difference, Reason, RowId, Weights};
use flameline_blame::Answer;
use flameline_model::{ALLOCATED, Activity, Dimension, MeasureKind};
use flameline_symbols::{NameKey, Style};

use crate::{counts, format, measured};

/// What stands for the time in which nothing ran, where a function's name would.
pub const WAITING: &str = "(waiting)";

/// A demangled template can run to pages.
const LONGEST_NAME: usize = 60;
/// Beyond this, a ratio only says that the baseline had next to nothing.
const LARGEST_RATIO: f64 = 100.0;

/// What was read: "Compared working tree with main."
pub(crate) fn sides(comparison: &Comparison) -> String {
    let baseline = comparison.baseline().map_or("nothing", |side| &side.label);
    format!("Compared {} with {baseline}.", comparison.current().label)
}

/// The first words of a hint: `2.4× slower`, `38% faster`. `None` where one side has next to nothing.
pub fn factor(comparison: &Comparison, weights: Weights) -> Option<String> {
    let word = match (is_time(comparison), weights.delta() > 0.0) {
        (true, true) => "slower",
        (true, false) => "faster",
        (false, true) => "more",
        (false, false) => "less",
    };
    Some(format!("{} {word}", size(weights)?))
}

/// `+42.0%`
pub fn cost(cost: Cost) -> String {
    format::percent_change(cost.percent)
}

/// `+36.1 to +47.9%`, or nothing.
pub fn interval(cost: Cost) -> String {
    cost.interval.map(|interval| format!("{}%", format::bounds(interval))).unwrap_or_default()
}

pub fn arrow(rose: bool) -> &'static str {
    if rose { "▲" } else { "▼" }
}

/// A function, or waiting, as a sentence names it. An anonymous function gets its place.
pub fn subject(comparison: &Comparison, function: Option<RowId>) -> String {
    let Some(row) = function else { return "waiting".into() };
    let identity = comparison.identity(row);
    let name = format::shorten_name(&comparison.name(row), LONGEST_NAME).replace('`', "'");
    let file = identity.file.and_then(|file| file.rsplit(['/', '\\']).next()).filter(|file| !file.is_empty());
    let is_anonymous = NameKey::of(identity).style == Style::Anonymous || identity.name == "<module>";
    match file {
        _ if comparison.activity(row) == Some(Activity::GarbageCollection) => "garbage collection".into(),
        Some(file) if is_anonymous => format!("`{name}` at {}", format::location(file, identity.line)),
        _ => format!("`{name}`"),
    }
}

/// What happened to a function, in a sentence or two. A change that is not confirmed is never called none.
pub fn of_change(answer: &Answer, row: RowId, change: Change) -> String {
    let edit = answer.hunk_in(row).map(|hunk| {
        let place = format!("{}:{}", hunk.path(), hunk.main_line()).replace('`', "'");
        let verb = if hunk.difference.rose() { "costs" } else { "saves" };
        format!("Its edit at `{place}` {verb} {}", format::share(hunk.difference.cost.percent.abs()))
    });
    match (change, edit) {
        (Change::Own(difference), _) => {
            let interval = difference.cost.interval.map(|_| format!(" ({})", interval(difference.cost)));
            let (verb, of) = (if difference.rose() { "costs" } else { "saves" }, "of the baseline's total");
            let change = match reason(answer, row, &difference) {
                Some(reason) => format!("It {reason}"),
                None => format!(
                    "Its own work, with the libraries that it calls, {}",
                    predicate(answer, &difference)
                ),
            };
            format!(
                "{change}. That {verb} {} {of}{}.",
                format::share(difference.cost.percent.abs()),
                interval.filter(|_| !answer.evidence().is_exact).unwrap_or_default()
            )
        }
        (Change::Via(via), edit) => {
            let (name, others) =
                (subject(answer, Some(via.function)), if via.is_sole { "" } else { " and others" });
            let percent = format::percent_change(via.percent);
            match (via.is_caller, edit) {
                (true, _) => format!("Its change ({percent}) is charged to {name}{others}, which calls it."),
                (false, Some(edit)) => format!("{edit}. The change shows in {name}{others}, which it calls."),
                (false, None) => format!("{percent} comes from {name}{others}, which it calls."),
            }
        }
        (Change::Noise | Change::Unknown, Some(edit)) => format!("{edit}."),
        (Change::Noise, None) => "The runs do not confirm a change in it.".into(),
        (Change::Unknown, None) => "No change in it stands out, and noise cannot be judged.".into(),
        (Change::Moved, _) => "No verdict: it moved, and only `follow` pairs it.".into(),
    }
}

/// The interval of a function's share delta, the runs and samples behind it, and what they cannot show.
pub fn grounds(comparison: &Comparison, row: RowId, basis: Basis) -> String {
    let evidence = comparison.evidence();
    let share = comparison.judgement(row, basis).share_interval.filter(|_| !evidence.is_exact);
    let share =
        share.map(|share| format!("95% interval of the {basis} share delta: {} pp.", format::bounds(share)));
    let sentences = [
        share,
        Some(format!("From {}.", self::evidence(comparison))),
        caveat(comparison).map(String::from),
        filter(comparison),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The runs behind an answer: "12 timed pairs of runs, in turns, and profiles of 3 runs and 3,100 samples against…"
pub fn evidence(comparison: &Comparison) -> String {
    let profiles = comparison.evidence().summary();
    match comparison.measured() {
        Some(timed) if timed.unprofiled.is_some() => measured::evidence(timed),
        Some(timed) => format!("{}, and profiles of {profiles}", measured::evidence(timed)),
        None => profiles,
    }
}

/// "Filtered by focus `parse`, which keeps 40.0% of the total." `None` without a filter.
pub fn filter(comparison: &Comparison) -> Option<String> {
    let (filter, side) = (&comparison.filter, comparison.current());
    let quoted = |text: &str| format::shorten(text, LONGEST_NAME).replace('`', "'");
    let patterns =
        filter.patterns().into_iter().filter_map(|(key, text)| Some(format!("{key} `{}`", quoted(text?))));
    let parts: Vec<_> =
        patterns.chain((filter.only_my_code == Some(true)).then(|| "only my code".to_owned())).collect();
    let kept = format::share_of(side.total() - side.left_out(), side.total());
    (!parts.is_empty()).then(|| format!("Filtered by {}, which keeps {kept} of the total.", parts.join(", ")))
}

/// What these runs cannot show, and what would help.
pub fn caveat(comparison: &Comparison) -> Option<&str> {
    let (evidence, common) =
        (comparison.evidence(), comparison.changes().and_then(|changes| changes.common_factor));
    if let Some(reason) = comparison.measured().and_then(|measured| measured.unprofiled.as_deref()) {
        return Some(reason);
    }
    let measured = comparison.changes().filter(|changes| changes.is_measured).map(|changes| changes.whole);
    Some(match () {
        _ if comparison.baseline().is_none() || evidence.is_exact => return None,
        _ if measured.is_some_and(|whole| whole.stands_out) && evidence.has_few_samples() => {
            "The profiles have too few samples to show where the time went. Give the command more work."
        }
        // The recorder repeats these runs if they seem to differ.
        _ if measured.is_some() || comparison.are_recorded_allocations() => return None,
        _ if evidence.has_few_samples() => {
            "Under 100 samples a side are too few for a verdict. Record for longer, or more runs."
        }
        _ if !evidence.can_judge() => {
            "Noise cannot be judged: the number of samples is unknown. Three or more runs a side would show it."
        }
        _ if common.is_some() && !evidence.took_turns => {
            "Everything changed by one factor, so the profiles cannot tell the code from the machine or the amount \
             of work. Record both sides in turns on one machine."
        }
        _ if evidence.runs() == 1 => {
            "One run shows only what is beyond sampling noise, not how much runs differ. Record three or more runs a side."
        }
        _ if !evidence.is_repeated() => {
            "Two runs say little about how much runs differ. Record three or more runs a side."
        }
        _ => return None,
    })
}

/// "work that the profiler does not see, such as native code or another program, takes 530 ms longer"
pub(crate) fn unsampled(difference: &Difference) -> String {
    let by = format::weight(difference.weights.delta().abs(), Dimension::Milliseconds);
    let way = if difference.rose() { "longer" } else { "less" };
    format!("work that the profiler does not see, such as native code or another program, takes {by} {way}")
}

/// A culprit far smaller than the first is only counted.
pub(crate) fn list(comparison: &Comparison, culprits: &[&Culprit], most: usize) -> String {
    let matters =
        |culprit: &&&Culprit| culprit.difference.cost.percent / culprits[0].difference.cost.percent >= 0.15;
    let clause = |culprit: &&Culprit| match culprit.function {
        None => {
            let by = format::weight(culprit.difference.weights.delta().abs(), comparison.dimension());
            format!("it waits {by} {}", if culprit.difference.rose() { "longer" } else { "less" })
        }
        Some(row) => {
            let change = reason(comparison, row, &culprit.difference)
                .unwrap_or_else(|| predicate(comparison, &culprit.difference));
            format!("{} {change}", subject(comparison, Some(row)))
        }
    };
    let mut items: Vec<String> = culprits.iter().take(most).filter(matters).map(clause).collect();
    if culprits.len() > items.len() {
        let verb = if culprits[0].difference.rose() { "rose" } else { "fell" };
        items.push(format!("{} more {verb}", culprits.len() - items.len()));
    }
    let last = items.pop().unwrap_or_default();
    // "instead of 60 and 1 more rose" would read as 61.
    let comma = if items.last().is_some_and(|it| it.contains(" called ")) { "," } else { "" };
    if items.is_empty() { last } else { format!("{}{comma} and {last}", items.join(", ")) }
}

/// "is called 4,000 times instead of 800", or "is called as often, and each call takes 2.4× as long".
pub(crate) fn reason(comparison: &Comparison, row: RowId, change: &Difference) -> Option<String> {
    Some(match comparison.reason(row, change)? {
        Reason::Calls(calls) => counts::called(calls),
        Reason::EachCall(calls) => {
            format!("is called {}as often, and each call {}", counts::about(calls), longer(change.weights)?)
        }
        Reason::Both(calls, each) => format!("{}, and each call {}", counts::called(calls), longer(each)?),
    })
}

/// "takes 2.4× as long"
fn predicate(comparison: &Comparison, difference: &Difference) -> String {
    let by = format::weight(difference.weights.delta().abs(), comparison.dimension());
    let unit = if comparison.dimension() == Dimension::Unitless { value_type(comparison) } else { "" };
    if let Some(words) = longer(difference.weights).filter(|_| is_time(comparison)) {
        return words;
    }
    let Some(size) = size(difference.weights) else {
        return format!("{} {by} {unit}", if difference.rose() { "adds" } else { "drops" })
            .trim_end()
            .to_owned();
    };
    let less = fall(difference.weights);
    let is_count = kind(comparison) == MeasureKind::Count;
    let verb = if value_type(comparison) == ALLOCATED { "allocates" } else { "uses" };
    match (difference.rose(), size.ends_with('×')) {
        (true, true) if is_count => format!("has {size} as many {unit}"),
        (true, false) if is_count => format!("has {size} more {unit}"),
        (false, _) if is_count => format!("has {less} fewer {unit}"),
        (true, true) => format!("{verb} {size} as much"),
        (true, false) => format!("{verb} {size} more"),
        (false, _) => format!("{verb} {less} less"),
    }
}

/// The same for a time. `None` where one side has next to nothing.
pub(crate) fn longer(weights: Weights) -> Option<String> {
    Some(match size(weights)? {
        _ if weights.delta() < 0.0 => format!("takes {} less time", fall(weights)),
        size if size.ends_with('×') => format!("takes {size} as long"),
        size => format!("takes {size} longer"),
    })
}

fn fall(Weights { baseline, current }: Weights) -> String {
    format!("{}%", number(100.0 * (1.0 - current / baseline)))
}

/// `42%` of the baseline, or `2.4×` from a doubling or a halving on.
fn size(weights: Weights) -> Option<String> {
    let ratio = weights.baseline.max(weights.current) / weights.baseline.min(weights.current);
    match ratio {
        ..1.995 => Some(format!("{}%", number(weights.delta_percent()?.abs()))),
        ..=LARGEST_RATIO => Some(format!("{}×", number(ratio))),
        _ => None,
    }
}

pub(crate) fn is_time(comparison: &Comparison) -> bool {
    kind(comparison) == MeasureKind::Time
}

fn kind(comparison: &Comparison) -> MeasureKind {
    comparison.current().runs()[0].measure().kind
}

pub(crate) fn value_type(comparison: &Comparison) -> &str {
    &comparison.current().runs()[0].value_type
}

/// With a decimal under 10, unless that is 0.
pub(crate) fn number(value: f64) -> String {
    let text = format!("{value:.*}", usize::from(value.abs() < 9.95));
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}
