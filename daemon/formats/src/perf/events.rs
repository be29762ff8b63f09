//! The names of perf's events.

use flameline_model::{Profile, Unit};

/// Events whose period is in nanoseconds.
const CLOCKS: [&str; 3] = ["cpu-clock", "task-clock", "offcpu-time"];

/// How the names start of the counters that one type of core has.
const CORE_TYPES: [&str; 7] =
    ["cpu_core", "cpu_atom", "cpu_lowpower", "armv7_", "armv8_", "armv9_", "apple_"];

/// That of the event's period.
pub(super) fn unit(event: &str) -> Unit {
    if CLOCKS.contains(&without_modifiers(event)) { Unit::Nanoseconds } else { Unit::Count }
}

/// A hybrid CPU reports one event once for each type of core, as `cpu_atom/cycles/P` or `cpu_core/cycles:u/`.
/// This is the name of their sum. A raw code means something else on each type, so it has none.
pub(super) fn over_all_cores(event: &str) -> Option<String> {
    let (counter, rest) = event.split_once('/')?;
    let (terms, outer) = rest.rsplit_once('/')?;
    let (terms, inner) = terms.rsplit_once(':').filter(|(_, last)| is_modifier(last)).unwrap_or((terms, ""));
    let terms: Vec<_> = terms.split(',').filter(|term| !is_setting(term)).collect();
    let is_raw = |name: &str| {
        name.contains('=') || name.strip_prefix('r').is_some_and(|code| u64::from_str_radix(code, 16).is_ok())
    };
    if !CORE_TYPES.iter().any(|start| counter.starts_with(start))
        || terms.first().is_none_or(|name| is_raw(name))
    {
        return None;
    }
    // The types differ in how precise they can be.
    let modifiers: String =
        inner.chars().chain(outer.chars()).filter(|letter| !"pP:".contains(*letter)).collect();
    Some(terms.join(",") + if modifiers.is_empty() { "" } else { ":" } + &modifiers)
}

/// `cycles:P` and `cycles:ppp` are one value type, unless a single file tells them apart.
pub(super) fn shorten_names(profile: &mut Profile) {
    let events: Vec<String> = profile.value_types().into_iter().map(String::from).collect();
    for column in profile.threads.iter_mut().flat_map(|thread| &mut thread.columns) {
        let short = without_modifiers(&column.value_type);
        if events.iter().filter(|event| without_modifiers(event) == short).count() == 1 {
            column.value_type.truncate(short.len());
        }
    }
}

/// Drops `:ppp` and `/period=1000/`, but not the second part of `sched:sched_switch` or `cpu_core/cycles/`.
fn without_modifiers(event: &str) -> &str {
    let event = event.rsplit_once(':').filter(|(_, last)| is_modifier(last)).map_or(event, |(name, _)| name);
    event.split_once('/').filter(|(_, terms)| is_setting(terms)).map_or(event, |(name, _)| name)
}

fn is_modifier(text: &str) -> bool {
    text.bytes().all(|letter| b"ukhIGHpPSDWebR".contains(&letter))
}

fn is_setting(term: &str) -> bool {
    ["period=", "freq=", "call-graph="].iter().any(|setting| term.starts_with(setting))
}
