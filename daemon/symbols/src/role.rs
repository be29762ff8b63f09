//! Whose code a function is, as far as its name and path tell.

use flameline_model::{Activity, Identity};

use crate::{library, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It has a file, and that is no library's.
    Own,
    /// It has no file, and its name is no known library's. Where the user's functions have files, this is
    /// a runtime's.
    Fileless,
    Library,
    GarbageCollection,
    /// V8's `(program)`: the engine's work outside any function.
    Engine,
    /// A frame that stands for time in which nothing ran.
    Waiting,
}

impl Role {
    /// `module`, `kind` and `activity` are what the profile recorded of the function, if anything.
    pub fn of(
        identity: Identity<'_>,
        module: Option<&str>,
        kind: Option<&str>,
        activity: Option<Activity>,
    ) -> Self {
        match activity {
            Some(Activity::GarbageCollection) => return Self::GarbageCollection,
            Some(Activity::Engine) => return Self::Engine,
            Some(Activity::Waiting) => return Self::Waiting,
            None => {}
        }
        match (identity.name, identity.file.filter(|file| !file.is_empty())) {
            _ if kind == Some("kernel") => Self::Library,
            (_, Some(file)) if library::is_library(file) || is_bare_python_library(file) => Self::Library,
            (_, Some(_)) => Self::Own,
            (name, None) if module.is_some_and(is_system_binary) || is_library_name(name) => Self::Library,
            (_, None) => Self::Fileless,
        }
    }

    /// Whether it comes in bursts, so that its weight varies far more than sampling explains.
    pub fn is_bursty(self) -> bool {
        matches!(self, Self::GarbageCollection | Self::Engine | Self::Waiting)
    }
}

/// py-spy's folded text cuts a path down to the module, so only the name can tell. These are the modules that
/// show in profiles and that a project seldom has one of.
fn is_bare_python_library(file: &str) -> bool {
    const MODULES: &str = "_strptime asyncio base64 bisect collections concurrent contextlib copy dataclasses \
        datetime decimal enum fractions functools genericpath heapq importlib inspect json logging multiprocessing \
        os pathlib pickle posixpath random re runpy sre_compile sre_parse statistics subprocess textwrap threading \
        typing unittest urllib";
    let module = file.strip_suffix(".py").and_then(|path| path.split('/').next());
    module.is_some_and(|module| MODULES.split(' ').any(|known| known == module))
}

fn is_system_binary(module: &str) -> bool {
    const NAMES: [&str; 8] =
        ["libc.", "libc-", "libm.", "ld-", "libstdc++", "libpthread", "libsystem_", "libjvm."];
    let name = module.rsplit(['/', '\\']).next().unwrap_or(module);
    module.starts_with('[')
        || library::is_library(module)
        || NAMES.iter().any(|start| name.starts_with(start))
}

fn is_library_name(recorded: &str) -> bool {
    let demangled = names::demangle(recorded);
    let name = demangled.as_deref().unwrap_or(recorded).trim_start_matches(['<', '&']);
    // `sort.Slice` is Go's, where `sort.by_name` may be anyone's.
    let is_go = || {
        let member = name.rsplit('/').next().and_then(|last| last.split_once('.')).map(|(_, member)| member);
        member.is_some_and(|member| member.starts_with(|c: char| c == '(' || c.is_uppercase()))
            && library::is_go_package(name)
    };
    LIBRARY_NAME.is_match(name) || name.ends_with("_[k]") || is_go()
}

pattern!(
    LIBRARY_NAME = r"(?x) ^(?:
        (?:std|core|alloc|hashbrown|test|__gnu_cxx|v8|node)::
        | (?:java|jdk|sun)[./] | (?:javax|kotlin|scala|org\.junit|System|Microsoft|runtime)\.
        | RegExp: | 0x | \[ | __(?:libc|GI_|mem|str|rust|rdl) | _int_ | _dl_ | operator\ (?:new|delete)
        | (?:malloc|calloc|realloc|c?free|mem(?:cpy|move|set|cmp)|strlen|strcmp|qsort|_start)$
    )"
);
