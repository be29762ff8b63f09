//! A comparison as hints beside the code. The editor and `flameline annotate` both show these.
//!
//! [`Hints::new`] parses the files that may have a hint. A request then reads one file and carries that
//! file's hints through its edits. A lighter file is parsed when a hover or a jump asks for it.

mod emphasis;
mod heat;
mod hint;
mod jump;
mod listing;
mod own;
mod parsed;
mod shown;
mod site;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use flameline_analysis::{Basis, Choices, Metric, RowId, Which};
use flameline_load::Settings;
use flameline_model::Warning;
use flameline_source::{Locator, PathMap, Position, Profiled, Wanted};
use flameline_symbols::secret_files::holds_secrets;

use crate::Answer;
pub use flameline_source::{Question, Sources};
pub use hint::{Hint, Kind};
pub use jump::Jump;
pub use listing::{Listing, NoLineWeights, NoSource};
use parsed::{Parsed, Shown};
pub use site::{HotLine, Site, Standing, Tone};

#[derive(Clone, Debug)]
pub struct Options {
    pub basis: Basis,
    pub metric: Metric,
    pub path_map: PathMap,
    /// The side that was recorded from the working tree. It is the baseline after a swap.
    pub side_in_tree: Which,
}

impl Options {
    /// With the defaults of hints for what was not chosen.
    pub fn of(answer: &Answer, choices: &Choices, root: &Path, settings: &Settings) -> Self {
        Self {
            basis: choices.basis.unwrap_or(Basis::Inclusive),
            metric: choices.metric.unwrap_or(Metric::default_for(answer.dimension())),
            path_map: PathMap::new(root, &settings.path_map),
            side_in_tree: Which::Current,
        }
    }
}

/// The hints of one comparison. Its answers follow the files as they are when asked.
pub struct Hints {
    pub answer: Arc<Answer>,
    pub options: Options,
    sources: Arc<Sources>,
    profiled: Arc<Profiled>,
    /// The files that may have a hint.
    notable: Arc<Parsed>,
    /// The other files that hold profiled functions.
    light: BTreeSet<PathBuf>,
    /// The notable files together with the light one that was last asked for.
    last_light: Mutex<Option<(PathBuf, Arc<Parsed>)>>,
}

impl Hints {
    /// Reads source files, so it blocks. `profiled` knows what they held when the current side was recorded.
    pub fn new(
        answer: Arc<Answer>,
        sources: Arc<Sources>,
        options: Options,
        profiled: Arc<Profiled>,
    ) -> Self {
        let locator = Locator { sources: &sources, path_map: &options.path_map, profiled: &profiled };
        let notable = Arc::new(Parsed::new(&answer, &locator, options.basis, &|_| false));
        let light = notable.unread_files();
        Self { answer, sources, options, profiled, notable, light, last_light: Mutex::default() }
    }

    /// Reads the light files too, so that a later edit of one shows as such.
    pub fn note_light_files(&self) {
        self.light.iter().for_each(|path| self.locator().note(path));
    }

    /// The files that hold profiled functions: absolute, and sorted.
    pub fn files(&self) -> Vec<PathBuf> {
        BTreeSet::from_iter(self.notable.files.keys().chain(&self.light)).into_iter().cloned().collect()
    }

    /// A file's hints, by line.
    pub fn in_file(&self, path: &Path) -> Vec<Hint> {
        let shown = self.shown_in(&self.notable, path);
        shown.iter().filter(|shown| shown.has_hint).map(|shown| shown.hint.clone()).collect()
    }

    /// The profiled function whose name is at `position`, even one too small for a hint.
    pub fn at(&self, path: &Path, position: Position) -> Option<Hint> {
        let shown = self.shown(path);
        let mut functions =
            shown.iter().map(|shown| &shown.hint).filter(|found| found.kind() == Kind::Function);
        functions.find(|function| function.name_range.touches(position)).cloned()
    }

    /// The innermost profiled function around `position`, or on its line.
    pub fn enclosing(&self, path: &Path, position: Position) -> Option<Hint> {
        let shown = self.shown(path);
        let functions = || shown.iter().filter(|shown| shown.hint.kind() == Kind::Function);
        let around =
            functions().filter(|shown| shown.extent.touches(position)).max_by_key(|shown| shown.extent.start);
        let on_line = || functions().find(|shown| shown.hint.position.line == position.line);
        around.or_else(on_line).map(|shown| shown.hint.clone())
    }

    /// The hint on a function's definition, even one too small to be shown.
    pub fn of_function(&self, row: RowId) -> Option<Hint> {
        let parsed = self.with_row(row);
        let shown = self.shown_in(&parsed, parsed.placed.of_row(row)?.found()?.file.path());
        let mut hints = shown.iter().map(|shown| &shown.hint);
        hints.find(|hint| hint.line.is_none() && hint.site.rows.contains(&row)).cloned()
    }

    /// The heaviest functions of a profile that has no baseline.
    pub fn heaviest(&self) -> impl Iterator<Item = Hint> {
        self.by_importance(false).into_iter().filter(|hint| hint.line.is_none() && hint.tone == Tone::Hot)
    }

    /// Every hint: the highlighted functions from the largest change on, then the quiet ones. Each is followed by its
    /// slow lines and, if wanted, by the heavy lines that did not change.
    pub fn by_importance(&self, with_unchanged_lines: bool) -> Vec<Hint> {
        let is_listed = |it: &&Shown| it.has_hint || (with_unchanged_lines && it.hint.kind() == Kind::Line);
        let of_file = |path: &PathBuf| {
            Vec::from_iter(self.shown(path).iter().filter(is_listed).map(|it| it.hint.clone()))
        };
        let mut hints: Vec<_> = self.notable.files.keys().flat_map(of_file).collect();
        hints.sort_by(|a, b| emphasis::compare(&self.answer, &a.site, &b.site));
        hints
    }

    /// Whether the row's function is the workspace's own code, as opposed to a library's or the runtime's.
    pub fn in_workspace(&self, row: RowId) -> bool {
        self.notable.placed.in_workspace(row)
    }

    /// The workspace's functions, each with its current self weight and that of the libraries that it calls. One
    /// that cannot be placed counts too.
    pub fn own_weights(&self) -> Vec<(RowId, f64)> {
        let all = if self.light.is_empty() { self.notable.clone() } else { self.parse(&|_| true) };
        let mut shown_as =
            Vec::from_iter(self.answer.row_ids().map(|row| all.placed.in_workspace(row).then_some(row)));
        for site in &all.sites {
            site.rows.iter().for_each(|row| shown_as[row.index()] = Some(site.row()));
        }
        own::current_weights(&self.answer, &shown_as)
    }

    /// The heaviest of a function's slow lines.
    pub fn hottest_line(&self, row: RowId) -> Option<Hint> {
        let shown = self.shown(self.notable.placed.of_row(row)?.found()?.file.path());
        let lines =
            shown.iter().map(|shown| &shown.hint).filter(|it| it.kind() == Kind::Line && it.row() == row);
        lines.max_by(|a, b| a.weights().1.total_cmp(&b.weights().1)).cloned()
    }

    /// What only the source shows, such as `inlined`. The comparison has the other warnings.
    pub fn warnings(&self) -> Vec<Warning> {
        self.notable.warnings.iter().cloned().chain(self.ambiguity()).collect()
    }

    /// The recorded paths and names that several files fit. Their functions have no hints.
    pub fn questions(&self) -> &[Question] {
        &self.notable.placed.questions
    }

    /// The warning that there are [`Self::questions`].
    pub fn ambiguity(&self) -> Option<Warning> {
        let (first, others) = self.questions().split_first()?;
        let others = if others.is_empty() { String::new() } else { format!(" (and {} more)", others.len()) };
        let files: Vec<_> =
            first.candidates.iter().take(2).map(|path| self.relative(path).to_string_lossy()).collect();
        let message = format!(
            "`{}`{others} fits several files, such as {}, so it has no hints. Go to its source in the editor \
             to pick one, or add a path-map entry.",
            first.recorded,
            files.join(" and ")
        );
        Some(Warning::new("ambiguous-sources", message))
    }

    /// A hint's path from the workspace's root on.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        self.sources.relative(path)
    }

    /// The same with `/` on every system, as reports give it.
    pub fn portable(&self, path: &Path) -> String {
        self.relative(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The text that a file's hints refer to.
    pub fn text_of(&self, path: &Path) -> Option<Arc<str>> {
        let file = self.sources.current(&self.sources.spelling(path))?;
        (!holds_secrets(self.sources.relative(file.path()), file.text())).then(|| file.text().clone())
    }

    fn locator(&self) -> Locator<'_> {
        Locator { sources: &self.sources, path_map: &self.options.path_map, profiled: &self.profiled }
    }

    /// What has the sites of a file.
    fn with_file(&self, path: &Path) -> Arc<Parsed> {
        let light = self.light.get(path).or_else(|| self.light.get(&self.sources.spelling(path)));
        match light.filter(|&path| !self.notable.files.contains_key(path)) {
            Some(path) => self.with_light_file(path),
            None => self.notable.clone(),
        }
    }

    /// What has the place of a row.
    fn with_row(&self, row: RowId) -> Arc<Parsed> {
        let unread = self.notable.placed.of_row(row).and_then(|function| function.unread_file());
        unread.map_or_else(|| self.notable.clone(), |path| self.with_light_file(path))
    }

    fn with_light_file(&self, path: &Path) -> Arc<Parsed> {
        let mut last = self.last_light.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(known, _)| known != path);
        last.get_or_insert_with(|| (path.into(), self.parse(&|other| other == path))).1.clone()
    }

    fn parse(&self, also: &Wanted) -> Arc<Parsed> {
        Arc::new(Parsed::new(&self.answer, &self.locator(), self.options.basis, also))
    }
}
