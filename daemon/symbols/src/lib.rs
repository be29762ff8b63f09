//! What a recorded name or path means: its parts, its build noise, and whose code it is.
//!
//! Everything that depends on how a compiler, runtime or profiler spells things is here, so that analysis
//! matches no profiler's strings. The crate is pure: it never looks at a disk.
//!
//! ```
//! use flameline_model::Identity;
//! use flameline_symbols::{Role, names};
//!
//! assert_eq!(names::tidy("_Z4betav"), "beta()");
//! let loads = Identity { file: Some("/usr/lib/python3.11/json/__init__.py"), ..Identity::named("loads") };
//! assert_eq!(Role::of(loads, None, None, None), Role::Library);
//! ```

/// Defines a regular expression that is compiled when it is first used.
macro_rules! pattern {
    ($name:ident = $pattern:expr) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
    };
}

mod language;
pub mod library;
mod name_key;
pub mod names;
pub mod path_key;
pub mod recorded_path;
mod role;
pub mod secret_files;
pub mod symbol;

pub use language::Language;
pub use name_key::{NameKey, Style};
pub use role::Role;
