//! Whether a case's own code differs between the sides. What it calls, helpers and fixtures too, is what is measured.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use flameline_source::{SourceFile, decode};

use super::report::Definition;

/// Each side's version of the files that may differ.
pub(crate) struct Edits<'a> {
    roots: [&'a Path; 2],
    /// From a root.
    changed: Vec<&'a Path>,
    read: HashMap<PathBuf, Option<SourceFile>>,
}

impl<'a> Edits<'a> {
    pub fn new(roots: [&'a Path; 2], changed: impl IntoIterator<Item = &'a String>) -> Self {
        let mut changed = Vec::from_iter(changed.into_iter().map(Path::new));
        changed.sort();
        changed.dedup();
        Self { roots, changed, read: HashMap::new() }
    }

    /// The definitions are the baseline's and the current side's. Comments and spaces do not count.
    pub fn is_edited(&mut self, [baseline, current]: [&Definition; 2]) -> bool {
        self.code(0, baseline) != self.code(1, current)
    }

    /// Empty in a file that did not change.
    fn code(&mut self, side: usize, definition: &Definition) -> Vec<String> {
        let root = self.roots[side];
        let is_meant = |path: &PathBuf| match definition {
            Definition::At { file, .. } => path == file,
            Definition::Named { folder, ending, .. } => {
                path.starts_with(folder) && path.to_string_lossy().ends_with(ending.as_str())
            }
        };
        let mut code = Vec::new();
        for path in self.changed.iter().map(|path| root.join(path)).filter(is_meant) {
            let read = |path: &PathBuf| {
                Some(SourceFile::new(path.clone(), &decode(fs::File::open(path).ok()?).ok()?))
            };
            code.extend(
                self.read.entry(path).or_insert_with_key(read).iter().flat_map(|it| code_in(it, definition)),
            );
        }
        code.sort();
        code
    }
}

fn code_in(file: &SourceFile, definition: &Definition) -> Vec<String> {
    let Some(outline) = file.outline() else { return Vec::new() };
    let mut functions = outline.functions().map(|id| &outline[id]);
    // A decorator only lists the parameters, which are in a case's name.
    let code = |it: &flameline_source::Definition| file.bare_code(it.name_line..it.lines.end);
    match definition {
        Definition::At { line, .. } => {
            Vec::from_iter(functions.find(|it| it.name_line + 1 >= *line).map(code))
        }
        Definition::Named { function, .. } => {
            functions.filter(|it| it.name == *function && is_marked(file, it.name_line)).map(code).collect()
        }
    }
}

/// In Rust, a test may have the name of the function that it tests. Only the test has an attribute that says so.
fn is_marked(file: &SourceFile, line: u32) -> bool {
    let above = (0..=line).rev().filter_map(|line| file.line(line)).map(str::trim).enumerate();
    let mut heading =
        above.take_while(|(at, text)| *at == 0 || !(text.is_empty() || text.ends_with(['}', '{', ';'])));
    file.path().extension().is_none_or(|it| it != "rs")
        || heading.any(|(_, text)| {
            let attribute = text.strip_prefix("#[").and_then(|it| it.split([']', '(']).next());
            attribute.is_some_and(|name| name.ends_with("test") || name.ends_with("bench"))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_edited(name: &str, texts: [&str; 2], definition: impl Fn(&Path, usize) -> Definition) -> bool {
        let folders = texts.map(|text| {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join(name), text).unwrap();
            folder
        });
        let (roots, name) = (folders.each_ref().map(|it| it.path()), name.to_owned());
        Edits::new(roots, [&name]).is_edited([0, 1].map(|side| definition(roots[side], side)).each_ref())
    }

    #[test]
    fn only_a_tests_own_code_counts() {
        let old = "def helper(): pass\n@mark('n', [1])\ndef test_a(n):\n    run(n)\n";
        let at = |root: &Path, side| Definition::At { file: root.join("t.py"), line: [2, 3][side] };
        let around = "def helper(): slow()\n\n@mark('n', [1, 2])\ndef test_a(n):\n    run( n )  # why\n";
        assert!(!is_edited("t.py", [old, around], at));
        assert!(is_edited("t.py", [old, &around.replace("( n )", "(9 * n)")], at));
    }

    #[test]
    fn a_rust_test_is_told_from_the_function_of_its_name() {
        let old = "fn parse() { one() }\nmod tests {\n    #[test]\n    fn parse() { check(1) }\n}\n";
        let named = |root: &Path, _| Definition::Named {
            function: "parse".into(),
            folder: root.into(),
            ending: ".rs".into(),
        };
        assert!(!is_edited("lib.rs", [old, &old.replace("one", "two")], named));
        assert!(is_edited("lib.rs", [old, &old.replace('1', "2")], named));
    }
}
