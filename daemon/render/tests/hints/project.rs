//! A workspace with profiles in it, and its hints as short text.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_analysis::{Comparison, Matching, RowId};
use flameline_blame::Answer;
use flameline_blame::hints::{self, Hint, Options, Tone};
use flameline_load::{Loader, Settings};
use flameline_model::Unit;
use flameline_source::Sources;
use tempfile::TempDir;

pub struct Project {
    pub root: PathBuf,
    pub sources: Arc<Sources>,
    pub settings: Settings,
    folder: Option<Arc<TempDir>>,
}

pub struct Hints {
    pub comparison: Arc<Comparison>,
    hints: hints::Hints,
    /// Hints read their files whenever they are asked for.
    _folder: Option<Arc<TempDir>>,
}

impl Project {
    /// Folded weights are milliseconds, which have no sample count and so no verdict.
    pub fn of(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut project = Self::at(folder.path());
        project.folder = Some(folder.into());
        project.settings.choices.unit = Some(Unit::Milliseconds);
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn at(root: &Path) -> Self {
        Self {
            root: root.into(),
            sources: Arc::new(Sources::new(vec![root.into()])),
            settings: Settings::default(),
            folder: None,
        }
    }

    pub fn matching(mut self, matching: Matching) -> Self {
        self.settings.choices.matching = Some(matching);
        self
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Takes the profiles' text. An empty baseline is none.
    pub fn compare(&self, baseline: &str, current: &str) -> Hints {
        self.write("before.txt", baseline);
        self.write("after.txt", current);
        self.open(Some("before.txt").filter(|_| !baseline.is_empty()), "after.txt")
    }

    pub fn open(&self, baseline: Option<&str>, current: &str) -> Hints {
        let baseline = baseline.map(|path| [path.to_owned()]);
        let sides = Loader::new(&self.root, &self.settings)
            .load(baseline.as_ref().map(|paths| &paths[..]), &[current.into()])
            .unwrap();
        self.annotate(Arc::new(sides.compare(&self.settings.choices, Default::default()).unwrap()))
    }

    pub fn annotate(&self, comparison: Arc<Comparison>) -> Hints {
        let answer = Arc::new(Answer::without_diff(comparison.clone()));
        let options = Options::of(&answer, &self.settings.choices, &self.root, &self.settings);
        Hints {
            hints: hints::Hints::new(answer, self.sources.clone(), options, Arc::default()),
            comparison,
            _folder: self.folder.clone(),
        }
    }
}

impl std::ops::Deref for Hints {
    type Target = hints::Hints;

    fn deref(&self) -> &hints::Hints {
        &self.hints
    }
}

impl Hints {
    /// As recorded.
    pub fn name(&self, hint: &Hint) -> &str {
        self.comparison.identity(hint.row()).name
    }

    /// The name, the line from 1 and the tone of each function that changed, the largest change first.
    pub fn changes(&self) -> Vec<(&str, u32, Tone)> {
        let hints =
            self.by_importance(false).into_iter().filter(|it| it.line.is_none() && it.tone != Tone::Quiet);
        hints.map(|hint| (self.name(&hint), hint.position.line + 1, hint.tone)).collect()
    }

    pub fn label(&self, hint: &Hint) -> String {
        flameline_render::label::of(self, hint)
    }

    pub fn hover(&self, hint: &Hint) -> String {
        flameline_render::hover::of(&self.answer, hint)
    }

    pub fn all(&self) -> Vec<Hint> {
        self.hints.files().iter().flat_map(|path| self.hints.in_file(path)).collect()
    }

    /// `line tone label`, with 1-based lines.
    pub fn text(&self) -> Vec<String> {
        self.all()
            .iter()
            .map(|hint| format!("{} {:?} {}", hint.position.line + 1, hint.tone, self.label(hint)))
            .collect()
    }

    pub fn row(&self, name: &str) -> RowId {
        self.comparison.row_ids().find(|&row| self.comparison.identity(row).name == name).unwrap()
    }
}

/// Python functions of three lines each, so that the first is at line 1, the second at 4 and so on.
pub fn functions(names: &[&str]) -> String {
    names.iter().map(|name| format!("def {name}():\n    one()\n    two()\n")).collect()
}
