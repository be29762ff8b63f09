//! `drop_frames` and `keep_frames`, with which a profiler hides its own functions and the allocator's.

use flameline_model::{FunctionId, Profile, StackId, Warning};
use regex::{Regex, RegexBuilder};

/// Of a compiled pattern, in bytes. pprof's own longest takes far less.
const LARGEST_PATTERN: usize = 1 << 20;

/// For each stack, what is left of it without its first dropped function and all that this calls. As in pprof,
/// dropped functions at the root stay. `None` when nothing is dropped.
pub(super) fn remainders(profile: &mut Profile, drop: &str, keep: &str) -> Option<Vec<StackId>> {
    let compile =
        |pattern: &str| RegexBuilder::new(&format!("^(?:{pattern})$")).size_limit(LARGEST_PATTERN).build();
    let patterns = (!drop.is_empty()).then(|| compile(drop).and_then(|drop| Ok([drop, compile(keep)?])))?;
    let Ok([drop, keep]): Result<[Regex; 2], _> = patterns else {
        let message = "its `drop_frames` or `keep_frames` is no valid pattern, so no frame was dropped";
        profile.warnings.push(Warning::new("invalid-pattern", message));
        return None;
    };
    let is_dropped = |function| {
        let name = without_parameters(profile.identity(FunctionId::new(function)).name);
        !name.is_empty() && drop.is_match(name) && !keep.is_match(name)
    };
    let dropped: Vec<bool> = (0..profile.functions.len()).map(is_dropped).collect();
    let (mut remainders, mut has_kept_frame) = (vec![StackId::EMPTY], vec![false]);
    for (row, stack) in profile.stacks.iter().enumerate().skip(1) {
        let (parent, is_dropped) =
            (stack.parent.index(), dropped[profile.frames[stack.frame.index()].function.index()]);
        let is_cut = remainders[parent] != stack.parent || is_dropped && has_kept_frame[parent];
        remainders.push(if is_cut { remainders[parent] } else { StackId::new(row) });
        has_kept_frame.push(has_kept_frame[parent] || !is_dropped);
    }
    Some(remainders)
}

/// The name that pprof matches: without PowerPC's leading dot, and without a parameter list.
fn without_parameters(name: &str) -> &str {
    let name = name.strip_prefix('.').unwrap_or(name);
    let is_list = |at: usize| {
        let is_call_operator = name[..at].ends_with("operator") && name[at..].starts_with("()");
        !is_call_operator && !name[at..].starts_with("(anonymous namespace)")
    };
    name.match_indices('(').find(|&(at, _)| is_list(at)).map_or(name, |(at, _)| &name[..at])
}
