//! Where package managers and toolchains keep other people's code.

/// Folders whose contents are somebody else's code, even inside the workspace.
pub const DEPENDENCY_FOLDERS: [&str; 4] = ["node_modules", "site-packages", "dist-packages", "vendor"];

/// Who put a library where it is. Files of two kinds are never one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    Npm,
    Pip,
    PythonLibrary,
    GoModules,
    Cargo,
    RustLibrary,
    Gems,
    Vendored,
    SystemHeaders,
}

/// For the path of a library's file, its store and the index of the segment that names its package.
pub fn find(segments: &[impl AsRef<str>]) -> Option<(Store, usize)> {
    let segment = |at: Option<usize>| at.and_then(|at| segments.get(at)).map_or("", AsRef::as_ref);
    let is_commit = |text: &str| text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_python = |text: &str| {
        text.strip_prefix("python").is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()))
    };
    let found = (0..segments.len().saturating_sub(1)).rev().find_map(|at| {
        Some(match (segment(at.checked_sub(1)), segment(Some(at))) {
            (_, "node_modules") => (Store::Npm, at + 1),
            (_, "site-packages" | "dist-packages") => (Store::Pip, at + 1),
            (_, "vendor") => (Store::Vendored, at + 1),
            (_, "gems") => (Store::Gems, at + 1),
            ("lib" | "lib64", folder) if is_python(folder) => (Store::PythonLibrary, at + 1),
            (folder, "Lib") if is_python(&folder.to_lowercase()) => (Store::PythonLibrary, at + 1),
            ("pkg", "mod") => (Store::GoModules, at + 1),
            ("usr", "include") => (Store::SystemHeaders, at + 1),
            // The crates that Rust's own library is built from, such as the hash map's.
            ("rust", "deps") if at <= 2 && segment(at.checked_sub(2)).is_empty() => (Store::Cargo, at + 1),
            ("registry", "src") => (Store::Cargo, at + 2),
            ("rustc", commit) if is_commit(commit) => (Store::RustLibrary, at + 1),
            ("src", "rust") if segment(at.checked_sub(2)) == "rustlib" => (Store::RustLibrary, at + 1),
            _ => return None,
        })
    });
    found.filter(|&(_, start)| start < segments.len())
}

/// For a library's file, its store and its path from the package's own name on.
pub fn split(path: &str) -> Option<(Store, &str)> {
    let segments: Vec<&str> = path.split(['/', '\\']).collect();
    let (store, start) = find(&segments)?;
    Some((store, &path[segments[..start].iter().map(|segment| segment.len() + 1).sum()..]))
}

/// Whether a recorded file is a library's, a toolchain's or a runtime's.
pub fn is_library(file: &str) -> bool {
    split(file).is_some()
        || is_built_in(file)
        || TOOLCHAIN.is_match(file)
        || LAUNCHER.is_match(file)
        || is_go_library(file)
}

/// Whether it names no file: `node:fs`, `<built-in>`, `[eval]`, cProfile's `~`.
pub fn is_built_in(file: &str) -> bool {
    let is_bracketed = file.starts_with(['<', '[']) && file.ends_with(['>', ']']);
    is_bracketed
        || file == "~"
        || ["node:", "data:", "bun:", "ext:", "wasm:"].iter().any(|s| file.starts_with(s))
}

/// Whether an import path starts with a package of Go's standard library.
pub(crate) fn is_go_package(import_path: &str) -> bool {
    GO_PACKAGE.is_match(import_path)
}

/// Go's library is in `src` under a folder such as `go` or `go1.26`. With `-trimpath` that root is left out, and
/// a module's path starts at its name and version.
fn is_go_library(file: &str) -> bool {
    if !(file.ends_with(".go") || file.ends_with(".s")) {
        return false;
    }
    match GO_ROOT.find(file) {
        Some(root) => is_go_package(&file[root.end()..]),
        None => !file.starts_with('/') && file.contains('/') && (file.contains("@v") || is_go_package(file)),
    }
}

pattern!(
    GO_PACKAGE = r"(?x) ^(?:
        archive|bufio|bytes|cmp|compress|container|context|crypto|database|encoding|errors|fmt|hash|html|image
        |internal|io|iter|log|maps|math|mime|net|os|path|reflect|regexp|runtime|slices|sort|strconv|strings|sync
        |syscall|testing|text|time|unicode|unique
    ) (?:[/.]|$)"
);
pattern!(GO_ROOT = r"(?i)/(?:go|golang)[-0-9.]*(?:/[0-9.]+/(?:libexec|x64|arm64))?/src/");
pattern!(
    TOOLCHAIN =
        r"/\.(?:cargo|rustup|pyenv|nvm)/|^/usr/(?:local/)?(?:lib|lib64|include)/|^/lib(?:64)?/|/sysdeps/"
);
// The scripts that pip writes for a package's commands.
pattern!(LAUNCHER = r"(?:^|/)\.?venv[^/]*/bin/[^/]+$|/bin/(?:pytest|py\.test)$");
