//! Rust and C++ symbols.

use std::fmt::{self, Write};

/// Back-references let a short symbol expand without bound, so longer results are given up.
const LONGEST: usize = 16 * 1024;

/// The readable form of a Rust or C++ symbol, without Rust's hash. `None` for any other name.
pub fn demangle(name: &str) -> Option<String> {
    if name.len() > LONGEST {
        return None;
    }
    if ["_Z", "__Z", "_R", "__R"].iter().any(|prefix| name.starts_with(prefix)) {
        // The linker adds `@plt`, or a version as in `@@GLIBCXX_3.4`.
        let (symbol, suffix) = name.split_at(name.find('@').unwrap_or(name.len()));
        return rust_or_cpp(symbol).map(|readable| readable + suffix);
    }
    half_demangled_rust(name)
}

fn rust_or_cpp(symbol: &str) -> Option<String> {
    let mut text = Bounded(String::new());
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        write!(text, "{rust:#}").ok()?;
    } else {
        let cpp = cpp_demangle::Symbol::new(symbol).ok()?;
        cpp.structured_demangle(&mut text, &cpp_demangle::DemangleOptions::new()).ok()?;
    }
    Some(text.0)
}

/// A C++ demangler leaves a Rust symbol as `_$LT$A$GT$::f::h0123456789abcdef`. Mangling that again lets the
/// Rust demangler finish the job.
fn half_demangled_rust(name: &str) -> Option<String> {
    let hash = name.get(name.len().checked_sub(19)?..)?.strip_prefix("::h")?;
    if !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let path = &name[..name.len() - 19];
    let segments: String = name.split("::").map(|segment| format!("{}{segment}", segment.len())).collect();
    let finished = path.contains('$').then(|| rust_or_cpp(&format!("_ZN{segments}E"))).flatten();
    Some(finished.unwrap_or_else(|| path.to_owned()))
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST { Err(fmt::Error) } else { Ok(()) }
    }
}
