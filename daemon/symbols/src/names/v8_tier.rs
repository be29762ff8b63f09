//! The prefixes that V8's map for perf gives a function, which say how it was compiled.

const KINDS: [&str; 6] = ["JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"];

/// Interpreted, baseline, Maglev and TurboFan.
const TIERS: [char; 4] = ['~', '^', '+', '*'];

/// `f` for `JS:*f`. The tier's mark is required, since `JS::Call` is C++ and `Script:main` may be anything.
pub(super) fn strip(name: &str) -> Option<&str> {
    let name = KINDS.iter().find_map(|kind| name.strip_prefix(kind))?.strip_prefix(TIERS)?;
    // An apostrophe marks code that is specialized to one closure.
    Some(name.strip_prefix('\'').unwrap_or(name))
}
