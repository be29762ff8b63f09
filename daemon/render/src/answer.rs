//! Costs and changes in words. The text is plain but for names in backticks, which come from a profile.

use flameline_analysis::{
    Basis, Cause, Change, Changes, Comparison, ConfidenceInterval, Cost, Difference, RowId, Side, Verdict,
    Weights,
};
use flameline_model::{Activity, Dimension, MeasureKind};
use flameline_symbols::{NameKey, Style, names};

use crate::{format, measured};

/// What stands for the time in which nothing ran, where a function's name would.
pub const WAITING: &str = "(waiting)";

const FIXED_TIME: &str = "The command runs for a fixed time, which hides the cost";
const SAME_PROGRAM: &str =
    "The command ran none of the repository's code, so it cannot show the cost of your change";

/// A demangled template can run to pages.
const LONGEST_NAME: usize = 60;
/// A whole that does not stand out is still mentioned from this cost on.
const NOTABLE_COST: f64 = 5.0;
/// Beyond this, a ratio only says that the baseline had next to nothing.
const LARGEST_RATIO: f64 = 100.0;

/// The answer in one sentence: "42% slower (36 to 48%): `rank` takes 2.4× as long." Empty without a baseline.
pub fn headline(comparison: &Comparison) -> String {
    if let Some(sentence) = comparison.blind_spot() {
        return format!("The runs may not show the change. {}.", format::printable(sentence));
    }
    match (
        comparison.changes(),
        comparison.baseline().map(Side::has_stacks),
        comparison.current().has_stacks(),
    ) {
        _ if comparison.is_work_unknown() => format!("{FIXED_TIME}."),
        _ if comparison.ran_same_program() => format!("{SAME_PROGRAM}."),
        (Some(changes), ..) => {
            let reason = reason(comparison, changes).map(|reason| match changes.is_measured {
                true => format!(". {}", capitalized(&reason)),
                false => format!(": {reason}"),
            });
            format!("{}{}.{}", whole(comparison, changes), reason.unwrap_or_default(), origin(comparison))
        }
        (_, None, _) => String::new(),
        (_, Some(false), false) if !comparison.filter.is_empty() => "The filter keeps no samples.".into(),
        (_, Some(false), false) => "Neither side has samples.".into(),
        (_, Some(false), true) => "The baseline has no samples.".into(),
        (_, Some(true), _) => "The current side has no samples.".into(),
    }
}

/// What was read: "Compared working tree with main."
pub(crate) fn sides(comparison: &Comparison) -> String {
    let baseline = comparison.baseline().map_or("nothing", |side| &side.label);
    format!("Compared {} with {baseline}.", comparison.current().label)
}

/// The end of a headline whose cost no clock gave and no count proves.
pub(crate) fn origin(comparison: &Comparison) -> &'static str {
    let is_estimate = comparison.changes().is_some_and(|it| !it.is_measured && !it.evidence().is_exact);
    if is_estimate { " Estimated from profiles." } else { "" }
}

/// The first half of the headline: "42% slower (36 to 48%)".
pub fn whole(comparison: &Comparison, changes: &Changes) -> String {
    if let Some(measured) = comparison.measured().filter(|_| changes.is_measured) {
        return measured::whole(measured, changes);
    }
    let Difference { cost, stands_out, .. } = changes.whole;
    let size = format!("{}% {}", number(cost.percent.abs()), whole_word(comparison, cost.percent > 0.0));
    let signed = |ConfidenceInterval { low, high }| format!("{} to {}%", signed(low), signed(high));
    let is_notable = cost.percent.abs() >= NOTABLE_COST;
    let of_causes: f64 = changes.causes.iter().map(|cause| cause.difference.cost.percent).sum();
    let no_change = if changes.causes.is_empty() { "No change beyond noise" } else { "No change overall" };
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
        Some(interval) if is_notable && changes.causes.is_empty() => {
            format!("Perhaps {size}, but the runs cannot confirm it ({})", signed(interval))
        }
        Some(interval)
            if is_notable
                || (of_causes.abs() >= NOTABLE_COST / 2.0
                    && (interval.low..=interval.high).contains(&of_causes)) =>
        {
            format!("The runs are too noisy to tell the total ({})", signed(interval))
        }
        Some(interval) => format!("{no_change} ({})", signed(interval)),
        None if stands_out || is_notable => format!("{size}, if that is not noise"),
        None if changes.causes.is_empty() => "No clear change".into(),
        None => no_change.into(),
    }
}

/// The first words of a hint: `2.4× slower`, `38% faster`. `None` where one side has next to nothing.
pub fn factor(comparison: &Comparison, difference: &Difference) -> Option<String> {
    let word = match (is_time(comparison), difference.rose()) {
        (true, true) => "slower",
        (true, false) => "faster",
        (false, true) => "more",
        (false, false) => "less",
    };
    Some(format!("{} {word}", size(difference.weights)?))
}

/// `+42.0%`
pub fn cost(cost: Cost) -> String {
    format::percent_change(cost.percent)
}

/// `+36.1 to +47.9%`, or nothing.
pub fn interval(cost: Cost) -> String {
    cost.interval.map(|interval| format!("{}%", bounds(interval))).unwrap_or_default()
}

pub fn arrow(rose: bool) -> &'static str {
    if rose { "▲" } else { "▼" }
}

/// A function, or waiting, as a sentence names it. An anonymous function gets its place.
pub fn subject(comparison: &Comparison, function: Option<RowId>) -> String {
    let Some(row) = function else { return "waiting".into() };
    let identity = comparison.identity(row);
    let name = format::shorten_name(&names::tidy(identity.name), LONGEST_NAME).replace('`', "'");
    let file = identity.file.and_then(|file| file.rsplit(['/', '\\']).next()).filter(|file| !file.is_empty());
    let is_anonymous = NameKey::of(identity).style == Style::Anonymous || identity.name == "<module>";
    match file {
        _ if comparison.activity(row) == Some(Activity::GarbageCollection) => "garbage collection".into(),
        Some(file) if is_anonymous => format!("`{name}` at {}", format::location(file, identity.line)),
        _ => format!("`{name}`"),
    }
}

/// What happened to a function, in a sentence.
pub fn of_change(comparison: &Comparison, change: Change) -> String {
    match change {
        Change::Own(difference) => {
            let interval = difference.cost.interval.map(|_| format!(" ({})", interval(difference.cost)));
            let (verb, of) = (if difference.rose() { "costs" } else { "saves" }, "of the baseline's total");
            format!(
                "Its own work, with the libraries that it calls, {}. That {verb} {} {of}{}.",
                predicate(comparison, &difference),
                format::share(difference.cost.percent.abs()),
                interval.filter(|_| !comparison.evidence().is_exact).unwrap_or_default()
            )
        }
        Change::Via(via) => {
            let (name, others) =
                (subject(comparison, Some(via.function)), if via.is_sole { "" } else { " and others" });
            let percent = format::percent_change(via.percent);
            match via.is_caller {
                true => format!("Its change ({percent}) is charged to {name}{others}, which calls it."),
                false => {
                    format!("It did not change itself. {percent} comes from {name}{others}, which it calls.")
                }
            }
        }
        Change::Noise => "It did not change beyond noise.".into(),
        Change::Unknown => "It did not change much, and noise cannot be judged.".into(),
        Change::Moved => "No verdict: it moved, and only `follow` pairs it.".into(),
    }
}

/// The interval of a function's share delta, the runs and samples behind it, and what they cannot show.
pub fn grounds(comparison: &Comparison, row: RowId, basis: Basis) -> String {
    let evidence = comparison.evidence();
    let share = comparison.judgement(row, basis).share_interval.filter(|_| !evidence.is_exact);
    let share = share.map(|share| format!("95% interval of the {basis} share delta: {} pp.", bounds(share)));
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
        _ if measured.is_some() => return None,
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

/// `+36.1 to +47.9`
pub fn bounds(ConfidenceInterval { low, high }: ConfidenceInterval) -> String {
    let [low, high] = [low, high].map(|bound| format::percent_change(bound).replace('%', ""));
    format!("{low} to {high}")
}

fn reason(comparison: &Comparison, changes: &Changes) -> Option<String> {
    let whole = changes.whole;
    let (rose, fell): (Vec<&Cause>, Vec<&Cause>) =
        changes.causes.iter().partition(|cause| cause.difference.rose());
    let is_faster = whole.stands_out && !whole.rose();
    let groups = if is_faster { [fell, rose] } else { [rose, fell] };
    let groups = groups.iter().filter(|causes| !causes.is_empty()).zip([2, 1]);
    let mut clauses: Vec<String> = groups.map(|(causes, named)| list(comparison, causes, named)).collect();
    clauses.extend(changes.unsampled.as_ref().map(unsampled));
    if let Some(ratio) = changes.common_factor.filter(|_| whole.stands_out || clauses.is_empty()) {
        let rest = if clauses.is_empty() { "everything" } else { "everything else" };
        let doubt = if changes.evidence().took_turns { "" } else { ", as it would on another machine" };
        clauses.push(format!("{rest} {} by one factor{doubt}", if ratio > 1.0 { "rose" } else { "fell" }));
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
        true => (whole.stands_out && whole.cost.verdict != Verdict::Unknown)
            .then(|| "no one function explains it".into()),
    }
}

/// "work that the profiler does not see, such as native code or another program, takes 530 ms longer"
pub(crate) fn unsampled(difference: &Difference) -> String {
    let by = format::weight(difference.weights.delta().abs(), Dimension::Milliseconds);
    let way = if difference.rose() { "longer" } else { "less" };
    format!("work that the profiler does not see, such as native code or another program, takes {by} {way}")
}

fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A cause far smaller than the first is only counted.
pub(crate) fn list(comparison: &Comparison, causes: &[&Cause], most: usize) -> String {
    let matters = |cause: &&&Cause| cause.difference.cost.percent / causes[0].difference.cost.percent >= 0.15;
    let clause = |cause: &&Cause| match cause.function {
        None => {
            let by = format::weight(cause.difference.weights.delta().abs(), comparison.dimension());
            format!("it waits {by} {}", if cause.difference.rose() { "longer" } else { "less" })
        }
        function => format!("{} {}", subject(comparison, function), predicate(comparison, &cause.difference)),
    };
    let mut items: Vec<String> = causes.iter().take(most).filter(matters).map(clause).collect();
    if causes.len() > items.len() {
        let verb = if causes[0].difference.rose() { "rose" } else { "fell" };
        items.push(format!("{} more {verb}", causes.len() - items.len()));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// "takes 2.4× as long"
fn predicate(comparison: &Comparison, difference: &Difference) -> String {
    let by = format::weight(difference.weights.delta().abs(), comparison.dimension());
    let unit = if comparison.dimension() == Dimension::Unitless { value_type(comparison) } else { "" };
    let Weights { baseline, current } = difference.weights;
    let Some(size) = size(difference.weights) else {
        return format!("{} {by} {unit}", if difference.rose() { "adds" } else { "drops" })
            .trim_end()
            .to_owned();
    };
    let less = format!("{}%", number(100.0 * (1.0 - current / baseline)));
    let is_count = kind(comparison) == MeasureKind::Count;
    match (is_time(comparison), difference.rose(), size.ends_with('×')) {
        (true, true, true) => format!("takes {size} as long"),
        (true, true, false) => format!("takes {size} longer"),
        (true, false, _) => format!("takes {less} less time"),
        (false, true, true) if is_count => format!("has {size} as many {unit}"),
        (false, true, false) if is_count => format!("has {size} more {unit}"),
        (false, false, _) if is_count => format!("has {less} fewer {unit}"),
        (false, true, true) => format!("uses {size} as much"),
        (false, true, false) => format!("uses {size} more"),
        (false, false, _) => format!("uses {less} less"),
    }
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

fn whole_word(comparison: &Comparison, rose: bool) -> String {
    match (is_time(comparison), comparison.dimension()) {
        (true, _) => if rose { "slower" } else { "faster" }.into(),
        (_, Dimension::Bytes) => if rose { "more memory" } else { "less memory" }.into(),
        _ => format!("{} {}", if rose { "more" } else { "fewer" }, value_type(comparison)),
    }
}

fn is_time(comparison: &Comparison) -> bool {
    kind(comparison) == MeasureKind::Time
}

fn kind(comparison: &Comparison) -> MeasureKind {
    comparison.current().runs()[0].measure().kind
}

fn value_type(comparison: &Comparison) -> &str {
    &comparison.current().runs()[0].value_type
}

/// With a decimal under 10, unless that is 0.
fn number(value: f64) -> String {
    let text = format!("{value:.*}", usize::from(value.abs() < 9.95));
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}

fn signed(value: f64) -> String {
    match number(value.abs()) {
        zero if zero == "0" => zero,
        size => format!("{}{size}", if value > 0.0 { '+' } else { '-' }),
    }
}
