//! A workspace on the disk: one small program, and profiles of it whose numbers are easy to work out.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

pub const SOURCE: &str = "\
def parse(text):
    return text.split()

def render(rows):
    return ' '.join(rows)

def main():
    render(parse('a b'))
";
pub const PARSE_LINE: u64 = 0;
pub const MAIN_LINE: u64 = 6;

pub const BOTH_SIDES: &str = "baseline = 'before.folded'\ncurrent = 'after.folded'\nunit = 'ms'\n";

/// Folded stacks in which `parse` takes that many milliseconds, and `render` the rest of 1,000.
pub fn profile(parse: u32) -> String {
    profile_of(parse, 1000 - parse)
}

pub fn profile_of(parse: u32, render: u32) -> String {
    format!("main (app.py:7);parse (app.py:1) {parse}\nmain (app.py:7);render (app.py:4) {render}\n")
}

/// The same, with `stacks` more of weight 1 that are in no source file.
pub fn padded(profile: String, stacks: usize) -> String {
    (0..stacks).map(|at| format!("library;step_{at} 1\n")).chain([profile]).collect()
}

pub struct Project {
    folder: TempDir,
}

impl Project {
    /// `parse` goes from 30% in `before.folded` to 50% in `after.folded`.
    pub fn new(settings: &str) -> Self {
        let project = Self::empty();
        project.write("app.py", SOURCE);
        project.write("before.folded", profile(300));
        project.write("after.folded", profile(500));
        project.write("flameline.toml", settings);
        project
    }

    /// A copy of a recorded program at one revision, with its profiles in `profiles/`.
    pub fn recorded(program: &str, revision: &str) -> Self {
        let recorded = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/recorded").join(program);
        let project = Self::empty();
        project.copy(&recorded.join(revision), Path::new(""));
        project.copy(&recorded.join("profiles"), Path::new("profiles"));
        project
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name).components().collect()
    }

    pub fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(self.path(name)).unwrap().into()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// In place.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// By a rename.
    pub fn replace(&self, name: &str, content: impl AsRef<[u8]>) {
        self.write(".draft", content);
        fs::rename(self.path(".draft"), self.path(name)).unwrap();
    }

    /// The name has characters that a URI must escape.
    fn empty() -> Self {
        Self { folder: tempfile::Builder::new().prefix("my app é ").tempdir().unwrap() }
    }

    fn copy(&self, from: &Path, to: &Path) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            match entry.path().is_dir() {
                true => self.copy(&entry.path(), &to.join(entry.file_name())),
                false => self.write(to.join(entry.file_name()), fs::read(entry.path()).unwrap()),
            }
        }
    }
}
