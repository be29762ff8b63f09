//! Finding a definition by its qualified name, when the profile has no path: folded stacks, perf, JFR.

use std::path::Path;
use std::sync::Arc;

use flameline_model::LineMeaning;
use flameline_symbols::Language;
use flameline_symbols::symbol::{Form, Symbol};
use rayon::prelude::*;

use super::mentions::mentions;
use super::program::Program;
use super::qualifier::{is_qualified_as, rust_module};
use super::same_named::{by_executing_lines, same_named};
use super::{Found, Locator, Missing, Place, Question, Recorded, Spot, Step};
use crate::edits::only;

use super::wanted::Wanted;
use crate::{DefinitionId, Outline, SourceFile};

/// A name that more files than this could define is too common to look for.
const MAX_PARSED_FILES: usize = 200;

/// Places the functions at `members`.
pub(super) fn place(locator: &Locator, functions: &[Recorded], members: &[usize], places: &mut [Place]) {
    let searched =
        vec!["a definition of this name in the workspace, as the profile gives no file".to_owned()];
    let missing = Place::Elsewhere(Arc::new(Missing { tried: searched, ..Missing::default() }));
    members.iter().for_each(|&at| places[at] = missing.clone());
    let has_paths = members.len() < functions.len();
    let is_sought = |at: &&usize| {
        let function = &functions[**at];
        let is_foreign = is_system(function.module) || (has_paths && is_built_in(function));
        !function.name.starts_with(['(', '[']) && !is_foreign
    };
    let members: Vec<usize> = members.iter().filter(is_sought).copied().collect();
    if members.is_empty() {
        return;
    }
    let index = locator.sources.index();
    let files: Vec<(&Path, Language)> =
        index.files().filter_map(|path| Some((path, Language::of(path)?))).collect();
    if files.is_empty() {
        return;
    }
    let wanted: Vec<Wanted> = members.par_iter().filter_map(|&at| Wanted::new(at, &functions[at])).collect();
    let mentions = mentions(locator.sources, &files, &wanted);
    let place = |(wanted, paths): (&Wanted, &Vec<&Path>)| wanted.place(locator, paths);
    let found: Vec<Option<Place>> = wanted.par_iter().zip(&mentions).map(place).collect();
    let program = Program::of(wanted.iter().zip(&found));
    for ((wanted, place), paths) in wanted.iter().zip(found).zip(&mentions) {
        let place = if wanted.is_bare() { program.place_bare(locator, wanted, place, paths) } else { place };
        places[wanted.at] = place.unwrap_or_else(|| missing.clone());
    }
}

impl Wanted<'_> {
    pub fn place(&self, locator: &Locator, paths: &[&Path]) -> Option<Place> {
        let mut files: Vec<(Arc<SourceFile>, Vec<DefinitionId>)> = Vec::new();
        // Callers mention a name too, but a class or a module is usually in the file that is named after it.
        let has_same_name = |path: &&Path| {
            path.file_stem().is_some_and(|stem| self.named.scope.iter().any(|name| stem == name.as_str()))
        };
        let parsed =
            paths.iter().copied().filter(|path| paths.len() <= MAX_PARSED_FILES || has_same_name(path));
        for file in parsed.take(MAX_PARSED_FILES).filter_map(|path| locator.file(path)) {
            let Some(outline) = file.outline() else { continue };
            let mut found = same_named(&file, outline, &self.named).into_owned();
            found.retain(|&id| is_qualified_as(self, locator, &file, outline, id));
            files.extend((!found.is_empty()).then(|| (file.clone(), found)));
        }
        self.prefer(&mut files, |file| {
            self.function.executing.iter().any(|at| at.file.is_some() && at.is_in(file))
        });
        self.prefer(&mut files, |file| {
            file.language() == Some(Language::Rust)
                && self.named.scope.get(1..).is_some_and(|path| {
                    let module = rust_module(locator.sources.relative(file.path()));
                    path.starts_with(&module) && path.len() == module.len() + 1
                })
        });
        locator.path_map.prefer_own(&mut files, |(file, _)| file.path());
        if files.len() > 1 {
            let mut candidates: Vec<_> = files.iter().map(|(file, _)| file.path().to_owned()).collect();
            candidates.sort();
            return Some(Place::Ambiguous(Arc::new(Question {
                recorded: self.function.name.into(),
                candidates,
            })));
        }
        let (file, named) = files.pop()?;
        let spot = self.choose(&file, file.outline()?, named).map_or(Spot::Unknown, Spot::Definition);
        Some(Place::Workspace(Found {
            file,
            spot,
            step: Step::Name,
            lines_agree: true,
            was_edited: false,
            line: None,
            mapping: None,
        }))
    }

    fn prefer<T>(&self, files: &mut Vec<(Arc<SourceFile>, T)>, is_likely: impl Fn(&SourceFile) -> bool) {
        if files.iter().any(|(file, _)| is_likely(file)) {
            files.retain(|(file, _)| is_likely(file));
        }
    }

    fn choose(&self, file: &SourceFile, outline: &Outline, named: Vec<DefinitionId>) -> Option<DefinitionId> {
        let mut candidates = named.clone();
        if self.symbol.form == Form::Anonymous {
            candidates = same_named(file, outline, &self.symbol).into_owned();
            candidates.retain(|&id| {
                named.iter().any(|&holder| outline[holder].bytes.contains(&outline[id].bytes.start))
            });
            let hides_one = |&holder: &DefinitionId| {
                !outline[holder].is_async
                    && outline.hidden_closures.iter().any(|at| outline[holder].bytes.contains(at))
            };
            if named.iter().any(hides_one) {
                return by_executing_lines(file, outline, &candidates, self.function);
            }
        }
        only(&candidates).copied().or_else(|| by_executing_lines(file, outline, &candidates, self.function))
    }
}

/// The kernel's and the system's libraries have many short names that a project may use too.
fn is_system(module: Option<&str>) -> bool {
    let starts = [
        "/usr/lib",
        "/lib",
        "/System/",
        "[kernel",
        "[vdso",
        "C:\\Windows\\",
        "libc.so",
        "libm.so",
        "libsystem_",
    ];
    module.is_some_and(|module| starts.iter().any(|start| module.starts_with(start)))
}

/// In a profile that gives the program's own functions a file, what has none is the engine's: Node.js's `read`.
fn is_built_in(function: &Recorded) -> bool {
    let is_told = function.line_meaning == LineMeaning::Definition || function.file.is_some();
    is_told && function.module.is_none() && Symbol::parse(function.name, None).scope.is_empty()
}
