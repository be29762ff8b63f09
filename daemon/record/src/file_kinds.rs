//! What a file is, told from its path.

use std::path::Path;

use flameline_symbols::Language;
use flameline_symbols::recorded_path::is_dependency;

use crate::scaffolding::is_among;
use crate::twin::in_virtual_environment;

/// The extensions of code in the languages that have no [`Language`], and of compiled code. A shell script is not
/// among them, since it mostly starts other programs.
const OTHER_CODE: &str = "rb php pl pm lua tcl r jl ex exs erl beam clj groovy kts scala hs ml swift dart awk \
    class jar dll so dylib node wasm";

/// No program is built from these.
const DOCUMENTS: &str = "md markdown rst adoc";

pub(crate) fn is_code(path: &Path) -> bool {
    Language::of(path).is_some() || has_extension(path, OTHER_CODE)
}

pub(crate) fn is_document(path: &Path) -> bool {
    has_extension(path, DOCUMENTS) || path.to_string_lossy().to_lowercase().ends_with("readme")
}

pub(crate) fn has_extension(path: &Path, extensions: &str) -> bool {
    path.extension()
        .is_some_and(|extension| is_among(extensions, &extension.to_string_lossy().to_lowercase()))
}

pub(crate) fn is_source_under(root: &Path, path: &Path) -> bool {
    let is_in_environment = || in_virtual_environment(path) && !in_virtual_environment(root);
    path.strip_prefix(root).is_ok_and(|path| !is_dependency(path)) && !is_in_environment()
}
