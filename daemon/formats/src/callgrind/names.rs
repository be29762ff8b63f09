//! What the writers of Callgrind files put into the names of functions and events.

use flameline_model::Unit;

use crate::values::unit_named;

/// A function's name, and whether it stands for calls that are made inside another call of it.
///
/// Callgrind writes `f'2` for those, and `f'caller'caller` under `--separate-callers`.
pub(super) fn split_context(name: &str) -> (&str, bool) {
    let is_lifetime = |at: usize| name[..at].ends_with(['<', '&', ' ', '(']);
    let Some((at, _)) =
        name.match_indices('\'').find(|&(at, _)| at > 0 && !is_lifetime(at) && at + 1 < name.len())
    else {
        return (name, false);
    };
    let level = name[at + 1..].split('\'').next().unwrap_or_default();
    (&name[..at], level.parse::<u32>().is_ok())
}

/// An event's value type, its unit, and what to multiply its costs by. Xdebug writes `Time_(10ns)` and
/// `Memory_(bytes)`, pprof `cpu(ms)`, and pyprof2calltree `ns`.
pub(super) fn event(event: &str) -> (&str, Unit, f64) {
    let (name, unit) =
        event.strip_suffix(')').and_then(|event| event.split_once('(')).unwrap_or((event, event));
    let digits = unit.bytes().take_while(u8::is_ascii_digit).count();
    match unit_named(&unit[digits..]) {
        (Unit::Count, _) => (event, Unit::Count, 1.0),
        (named, scale) => (name.trim_end_matches('_'), named, scale * unit[..digits].parse().unwrap_or(1.0)),
    }
}
