//! From a profiled function to its place in a checkout: paths, outlines, source maps and edits.
//!
//! Two rules hold throughout. A wrong place is worse than none, so what is ambiguous stays unplaced.
//! And a profile is untrusted: every file that is read has passed [`Sources::inside`].
//!
//! ```
//! use flameline_source::{Locator, PathMap, Place, Profiled, Recorded, Sources, Spot};
//!
//! let root = tempfile::tempdir()?;
//! std::fs::write(root.path().join("app.py"), "import os\n\ndef work():\n    pass\n")?;
//! let sources = Sources::new(vec![root.path().into()]);
//! let locator = Locator { sources: &sources, path_map: &PathMap::default(), profiled: &Profiled::default() };
//!
//! let work = Recorded { name: "work", file: Some("/ci/app.py"), line: Some(4), ..Recorded::default() };
//! let Place::Workspace(found) = &locator.place(&[work])[0] else { panic!() };
//! let Spot::Definition(id) = found.spot else { panic!() };
//! assert_eq!(found.file.name_range(id).start.line, 2);
//! # Ok::<(), std::io::Error>(())
//! ```

mod call_site;
mod counted;
mod diff;
mod edits;
mod evidence;
mod file;
mod index;
mod line_map;
mod locate;
mod lock;
mod outline;
mod outside;
mod path_map;
mod profiled;
pub mod source_map;
mod sources;
mod stamp;

pub use diff::{ChangedFile, Diff, FileHunk, Version, words};
pub use edits::{Carried, Edits};
pub use evidence::SampledLine;
pub use file::{Position, Range, SourceFile};
pub use line_map::{Hunk, LineMap};
pub use locate::{
    ExecutingLine, Found, Lead, Locator, Missing, Place, Question, Recorded, Spot, Step, Wanted,
};
pub use outline::{Definition, DefinitionId, Outline};
pub use outside::Toolchains;
pub use path_map::{PathMap, path_map_entry};
pub use profiled::{Certainty, Profiled};
pub use sources::{Sources, decode};
pub use stamp::Stamp;
