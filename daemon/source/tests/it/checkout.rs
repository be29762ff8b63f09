//! A temporary workspace, and places as short text.

use std::fs;
use std::path::{Path, PathBuf};

use flameline_model::LineMeaning;
use flameline_source::{Locator, PathMap, Place, Profiled, Recorded, Sources, Spot};
use tempfile::TempDir;

pub struct Checkout {
    folder: TempDir,
    pub sources: Sources,
    pub path_map: PathMap,
}

impl Checkout {
    /// A file whose name starts with `../` lies beside the workspace.
    pub fn of(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("work");
        fs::create_dir(&root).unwrap();
        let checkout = Self { folder, sources: Sources::new(vec![root]), path_map: PathMap::default() };
        files.iter().for_each(|(name, text)| checkout.write(name, text));
        checkout
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().join("work")
    }

    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn with_locator<T>(&self, run: impl FnOnce(Locator) -> T) -> T {
        run(Locator { sources: &self.sources, path_map: &self.path_map, profiled: &Profiled::default() })
    }

    pub fn places(&self, functions: &[Recorded]) -> Vec<Place> {
        self.with_locator(|locator| locator.place(functions))
    }

    /// `file:line` of each definition's name, `file:?` where none is sure, `ask` or `elsewhere`.
    pub fn place(&self, functions: &[Recorded]) -> Vec<String> {
        let text = |place: Place| match place {
            Place::Workspace(found) => {
                let line = match found.spot {
                    _ if found.is_top_level() => "top".into(),
                    Spot::Definition(id) => (found.file.name_range(id).start.line + 1).to_string(),
                    Spot::Line(line) => (line + 1).to_string(),
                    Spot::Unknown => "?".into(),
                };
                format!("{}:{line}", slashed(self.sources.relative(found.file.path())))
            }
            Place::Unread(_) => "unread".into(),
            Place::Ambiguous(_) => "ask".into(),
            Place::Elsewhere(_) => "elsewhere".into(),
        };
        self.places(functions).into_iter().map(text).collect()
    }

    /// Checks where functions with no path are found.
    #[track_caller]
    pub fn assert_names(&self, cases: &[(&str, &str)]) {
        let functions: Vec<Recorded> =
            cases.iter().map(|(name, _)| Recorded { name, ..Recorded::default() }).collect();
        let places = self.place(&functions);
        let wrong: Vec<_> =
            cases.iter().zip(&places).filter(|((_, expected), found)| expected != *found).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

/// A function with the line of its definition.
pub fn defined<'a>(name: &'a str, file: &'a str, line: u32) -> Recorded<'a> {
    Recorded { name, file: Some(file), line: Some(line), ..Recorded::default() }
}

/// A function as V8 gives it, with the 1-based column of its parameter list.
pub fn v8<'a>(name: &'a str, file: &'a str, line: u32, col: u32) -> Recorded<'a> {
    Recorded { col: Some(col), ..defined(name, file, line) }
}

/// A function as py-spy gives it, with an executing line.
pub fn executing<'a>(name: &'a str, file: &'a str, line: u32) -> Recorded<'a> {
    Recorded { line_meaning: LineMeaning::AsWritten, ..defined(name, file, line) }
}

pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}
