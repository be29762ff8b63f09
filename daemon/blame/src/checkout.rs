//! Where a profile's files are in this checkout, for the locations that reports print.

use std::path::{Path, PathBuf};

use flameline_analysis::{Comparison, Which};
use flameline_load::Settings;
use flameline_source::{Locator, PathMap, Place, Profiled, Recorded, Sources};
use rustc_hash::FxHashMap;

/// Looks files up one at a time, since a table shows few of them.
pub struct Checkout<'a> {
    sources: Sources,
    path_map: PathMap,
    profiled: Profiled,
    /// The current side's, by recorded file. The baseline's lines are those of other source.
    functions: FxHashMap<&'a str, Vec<Recorded<'a>>>,
}

impl<'a> Checkout<'a> {
    pub fn new(root: &Path, settings: &Settings, comparison: &'a Comparison) -> Self {
        let mut functions = FxHashMap::<&str, Vec<_>>::default();
        for member in comparison.row_ids().filter_map(|row| comparison.members(row, Which::Current).next()) {
            let identity = comparison.identity_of(member);
            functions.entry(identity.file.unwrap_or_default()).or_default().push(Recorded {
                name: identity.name,
                file: identity.file,
                line: identity.line.and_then(|line| line.try_into().ok()),
                line_meaning: comparison.profile_of(member).line_meaning,
                ..Recorded::default()
            });
        }
        Self {
            sources: Sources::new(vec![root.to_owned()]),
            path_map: PathMap::new(root, &settings.path_map),
            profiled: Profiled::default(),
            functions,
        }
    }

    /// The file that `recorded` is here. One that a source map leads to does not count: its lines differ.
    pub fn file(&self, recorded: &str) -> Option<PathBuf> {
        let locator = Locator { sources: &self.sources, path_map: &self.path_map, profiled: &self.profiled };
        locator.place(self.functions.get(recorded)?).iter().find_map(|place| match place {
            Place::Workspace(found) if !found.is_source_mapped() => Some(found.file.path().to_owned()),
            _ => None,
        })
    }
}
