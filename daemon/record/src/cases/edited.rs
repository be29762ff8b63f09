//! Where a case's own code is, and whether it differs between the sides.
//!
//! What it calls, helpers and fixtures too, is what is measured.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use flameline_model::CaseLine;
use flameline_source::{SourceFile, decode};
use flameline_store::recording::line_fingerprint;
use flameline_symbols::Language;

use super::report::Definition;

/// Each side's version of the files that may hold a case's own code.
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

    /// Where it is among the current side's `files`. `None` unless there is one such place.
    pub fn line_of(&mut self, definition: &Definition, files: &[String]) -> Option<CaseLine> {
        let (root, mut found) = (self.roots[1], Vec::new());
        for path in files.iter().filter(|path| may_be_in(definition, &root.join(path))) {
            let Some(file) = self.file(root.join(path)) else { continue };
            let place = |it: Range<u32>| {
                let fingerprint = line_fingerprint(file.line(it.start)?);
                Some(CaseLine { path: path.clone(), line: it.start, fingerprint })
            };
            found.extend(lines_in(file, definition).into_iter().filter_map(place));
        }
        found.pop().filter(|_| found.is_empty())
    }

    /// Where it is among a side's changed files: each one's path from the root, and the lines there.
    pub fn changed_places(&mut self, side: usize, definition: &Definition) -> Vec<(&'a Path, Range<u32>)> {
        let (root, mut places) = (self.roots[side], Vec::new());
        for path in
            Vec::from_iter(self.changed.iter().copied().filter(|it| may_be_in(definition, &root.join(it))))
        {
            let lines = self.file(root.join(path)).map(|file| lines_in(file, definition));
            places.extend(lines.into_iter().flatten().map(|lines| (path, lines)));
        }
        places
    }

    /// Empty in a file that did not change.
    fn code(&mut self, side: usize, definition: &Definition) -> Vec<String> {
        let places = self.changed_places(side, definition).into_iter();
        let mut code = Vec::from_iter(
            places.filter_map(|(path, lines)| Some(self.file(self.roots[side].join(path))?.bare_code(lines))),
        );
        code.sort();
        code
    }

    fn file(&mut self, path: PathBuf) -> Option<&SourceFile> {
        let read =
            |path: &PathBuf| Some(SourceFile::new(path.clone(), &decode(fs::File::open(path).ok()?).ok()?));
        self.read.entry(path).or_insert_with_key(read).as_ref()
    }
}

fn may_be_in(definition: &Definition, path: &Path) -> bool {
    match definition {
        Definition::At { file, .. } => path == file,
        Definition::Named { folder, ending, .. } => {
            path.starts_with(folder)
                && path.to_string_lossy().ends_with(ending)
                && Language::of(path).is_some()
        }
        Definition::Labelled { folder, .. } => path.starts_with(folder) && Language::of(path).is_some(),
    }
}

/// The lines of each function that fits, from its name on. A decorator only lists the parameters, which are in a case's
/// name.
fn lines_in(file: &SourceFile, definition: &Definition) -> Vec<Range<u32>> {
    let functions = || {
        let all = file.outline().into_iter().flat_map(|outline| outline.functions().map(|id| &outline[id]));
        all.map(|it| (&it.name, it.name_line..it.lines.end))
    };
    let from_line = |line: u32| functions().map(|(_, lines)| lines).find(|lines| lines.start >= line);
    match definition {
        Definition::At { line, .. } => Vec::from_iter(from_line(line.saturating_sub(1))),
        Definition::Named { function, .. } if file.text().contains(function) => functions()
            .filter(|(name, lines)| *name == function && is_marked(file, lines.start))
            .map(|(_, lines)| lines)
            .collect(),
        Definition::Labelled { labels, harness, .. } if file.text().contains(harness) => {
            let lines_with = |label: &String| {
                let (quoted, lines) = (format!("\"{label}\""), (0..).zip(file.text().lines()));
                Vec::from_iter(lines.filter(|(_, text)| text.contains(&quoted)).map(|(line, _)| line))
            };
            let found = labels.iter().map(lines_with).find(|lines| !lines.is_empty());
            found.into_iter().flatten().filter_map(from_line).collect()
        }
        _ => Vec::new(),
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
    fn a_benchmark_of_criterion_is_the_closure_after_its_label() {
        let old = "use criterion::*;\nfn all(c: &mut Criterion) {\n    c.bench_function(\"a\", |b| b.iter(|| run(1)));\n    \
                   c.bench_function(\"b\", |b| b.iter(|| run(2)));\n}\n";
        let labelled = |root: &Path, _| Definition::Labelled {
            labels: vec!["group/a".into(), "a".into()],
            folder: root.into(),
            harness: "criterion".into(),
        };
        assert!(!is_edited("all.rs", [old, &old.replace('2', "3")], labelled));
        assert!(is_edited("all.rs", [old, &old.replace('1', "3")], labelled));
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
