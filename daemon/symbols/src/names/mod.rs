//! Names as people read them. Tidying is for display only: identity always uses the recorded name.

mod demangle;
pub(crate) mod jvm;
mod length_prefixed;
mod v8_tier;

use std::borrow::Cow;

pub use demangle::demangle;

/// What stands for a function with an empty name.
pub const ANONYMOUS: &str = "(anonymous)";

/// Demangles a symbol or spells out a JVM descriptor, or else restores a length-prefixed path and folds
/// doubled underscores. V8's tier prefix is dropped.
pub fn tidy(name: &str) -> Cow<'_, str> {
    let name = v8_tier::strip(name).unwrap_or(name);
    if name.is_empty() {
        return Cow::Borrowed(ANONYMOUS);
    }
    if let Some(readable) = demangle(name).or_else(|| jvm::spell_parameters(name)) {
        return Cow::Owned(readable);
    }
    // Lengths count the doubled underscores, so they are checked first.
    let restored = length_prefixed::restore(name).map_or(Cow::Borrowed(name), Cow::Owned);
    if restored.contains("__") { Cow::Owned(fold_underscores(&restored)) } else { restored }
}

/// Whether `pattern` occurs in the recorded or the tidied name. A pattern may be typed in either form.
pub fn contains(name: &str, pattern: &str) -> bool {
    if name.contains(pattern) {
        return true;
    }
    let tidied = tidy(name);
    tidied.contains(pattern) || (pattern.contains("__") && tidied.contains(&*tidy(pattern)))
}

/// Folds `a__b` to `a_b`. An identifier that starts or ends with an underscore is left whole: in `__init__`,
/// `_Class__private` and `__GI___libc_free` every underscore is meant.
fn fold_underscores(name: &str) -> String {
    let is_identifier = |c: char| c.is_alphanumeric() || c == '_';
    let mut folded = String::with_capacity(name.len());
    for piece in name.split_inclusive(|c| !is_identifier(c)) {
        let word = piece.trim_end_matches(|c| !is_identifier(c));
        if word.starts_with('_') || word.ends_with('_') {
            folded.push_str(piece);
        } else {
            folded.push_str(&piece.replace("__", "_"));
        }
    }
    folded
}

/// Whether a name is only a profiler's word for a function that has none.
pub fn is_anonymous(recorded: &str) -> bool {
    matches!(&*tidy(recorded), "(anonymous)" | "<anonymous>" | "<lambda>")
}
