//! Where the pure crates meet the disk and the network: settings, loading sides, snapshots and exports.
//!
//! The command line and the language server both go through here, so they cannot disagree.
//!
//! ```no_run
//! use flameline_workspace::{Loader, settings};
//!
//! let root = std::path::Path::new(".");
//! let settings = settings::read(root)?.settings;
//! let sides = Loader::new(root, &settings).load(Some(&["before.json".into()]), &["after.json".into()])?;
//! let comparison = sides.compare(&settings.choices, None)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod annotations;
pub mod atomic;
pub mod blame;
mod checkout;
pub mod export;
pub mod git;
mod load;
pub mod overwrite;
mod placed;
mod provenance;
pub mod recording;
pub mod settings;
mod sides;
pub mod snapshot;
pub mod user_state;

pub use checkout::Checkout;
pub use flameline_formats::DEFAULT_MAX_INPUT;
pub use load::{Argument, DEFAULT_TIMEOUT, Input, Keep, LoadError, Loader, Stamp};
pub use provenance::Provenance;
pub use settings::{Choices, Settings};
pub use sides::{Runs, Sides};
