//! From settings and profile arguments to two loaded sides: files, folders, globs, URLs, recordings and snapshots.
//!
//! ```no_run
//! use flameline_load::{Loader, settings};
//!
//! let root = std::path::Path::new(".");
//! let settings = settings::read(root)?.settings;
//! let sides = Loader::new(root, &settings).load(Some(&["before.json".into()]), &["after.json".into()])?;
//! let comparison = sides.compare(&settings.choices, Default::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod argument;
mod compare;
mod error;
mod http;
mod input;
mod loader;
pub mod nested;
mod original;
pub mod overwrite;
mod parallel;
mod perf_data;
mod plan;
mod profile;
mod pyroscope;
mod run;
mod screening;
pub mod settings;
mod sides;
pub mod snapshot;
mod stream;
mod symbol_file;
mod walk;

pub use argument::Argument;
pub use error::LoadError;
pub use flameline_source::Stamp;
pub use loader::{Keep, Loader};
pub use settings::Settings;
pub use sides::{Hashes, Input, InputHash, Runs, Sides};
