//! Finding a definition by its qualified name, when the profile has no path: folded stacks, perf, JFR.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::namesakes::{by_executing_lines, namesakes};
use super::{Found, Locator, Missing, Place, Question, Recorded, Spot, Step};
use crate::edits::only;
use crate::file::words;
use crate::outline::{Language, ScopeKind};
use crate::symbol::{Form, Symbol};
use crate::{DefinitionId, Outline, SourceFile};

/// A name that more files than this could define is too common to look for.
const MAX_PARSED_FILES: usize = 200;

/// Places the functions at `members`.
pub(super) fn place(locator: &Locator, functions: &[Recorded], members: &[usize], places: &mut [Place]) {
    let searched =
        vec!["a definition of this name in the workspace, as the profile gives no file".to_owned()];
    let missing = Place::Elsewhere(Arc::new(Missing { tried: searched, ..Missing::default() }));
    members.iter().for_each(|&at| places[at] = missing.clone());
    let is_plain =
        |at: &&usize| !functions[**at].name.starts_with(['(', '[']) && !is_system(functions[**at].module);
    let members: Vec<usize> = members.iter().filter(is_plain).copied().collect();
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
    let mentions = mentions(locator, &files, &wanted);
    let place = |(wanted, paths): (&Wanted, &Vec<&Path>)| Some((wanted.at, wanted.place(locator, paths)?));
    let found: Vec<(usize, Place)> = wanted.par_iter().zip(&mentions).filter_map(place).collect();
    found.into_iter().for_each(|(at, place)| places[at] = place);
}

struct Wanted<'a> {
    at: usize,
    function: &'a Recorded<'a>,
    symbol: Symbol,
    /// The function itself, or for a closure the function that holds it.
    named: Symbol,
}

/// For each wanted function, the files that have its name and its owner's. Scanning for words is far
/// cheaper than parsing.
fn mentions<'a>(locator: &Locator, files: &[(&'a Path, Language)], wanted: &[Wanted]) -> Vec<Vec<&'a Path>> {
    let mut by_word: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, wanted) in wanted.iter().enumerate() {
        let name = &wanted.named.name;
        let is_operator = name.starts_with("operator") && words(name).next() != Some(name);
        let word = if is_operator { Some("operator") } else { words(name).next() };
        by_word.entry(word.unwrap_or_default()).or_default().push(at);
    }
    let languages: FxHashSet<Language> = files.iter().map(|file| file.1).collect();
    let languages: Vec<Language> =
        languages.into_iter().filter(|&language| wanted.iter().any(|one| one.may_be(language))).collect();
    let scan = |&(path, language): &(&'a Path, Language)| {
        let text =
            languages.contains(&language).then(|| locator.sources.read(path)).flatten().unwrap_or_default();
        let place = path.to_string_lossy();
        let present: FxHashSet<&str> = words(&text).collect();
        let has_owner = |owner: &String| {
            present.contains(owner.as_str())
                || place.contains(owner.as_str())
                || (language == Language::Rust && is_crate_root(path))
        };
        let named = present.iter().filter_map(|word| by_word.get(word)).flatten().copied();
        let fits = |&at: &usize| {
            let Symbol { scope, implements, .. } = &wanted[at].named;
            wanted[at].may_be(language)
                && (scope.last().is_none_or(has_owner) || implements.last().is_some_and(has_owner))
        };
        named.filter(fits).map(|at| (at, path)).collect::<Vec<_>>()
    };
    let mut mentions = vec![Vec::new(); wanted.len()];
    for (at, path) in files.par_iter().flat_map_iter(scan).collect::<Vec<_>>() {
        mentions[at].push(path);
    }
    mentions
}

impl<'a> Wanted<'a> {
    fn new(at: usize, function: &'a Recorded<'a>) -> Option<Self> {
        let symbol = Symbol::parse(function.name, None);
        let mut named = Symbol { form: Form::Named, ..symbol.clone() };
        match symbol.form {
            Form::Named => {}
            Form::Anonymous => named.name = named.scope.pop()?,
            Form::TopLevel | Form::Unwritten => return None,
        }
        Some(Self { at, function, symbol, named })
    }

    /// What the spelling of the name rules out need not be read.
    fn may_be(&self, language: Language) -> bool {
        use Language::{C, Cpp, Go, Java, Rust};
        let name = self.function.name;
        let is_bare_symbol = self.function.module.is_some() && self.symbol.scope.is_empty();
        match () {
            _ if name.contains("::") => matches!(language, Rust | Cpp | Java),
            _ if self.symbol.parameters.is_some() && !self.symbol.scope.is_empty() => {
                language == Java || !name.contains(';')
            }
            _ if is_bare_symbol => matches!(language, Rust | C | Cpp | Go),
            _ => true,
        }
    }

    fn place(&self, locator: &Locator, paths: &[&Path]) -> Option<Place> {
        let mut files: Vec<(Arc<SourceFile>, Vec<DefinitionId>)> = Vec::new();
        // Callers mention a name too, but a class or a module is usually in the file that is named after it.
        let is_namesake = |path: &&Path| {
            path.file_stem().is_some_and(|stem| self.named.scope.iter().any(|name| stem == name.as_str()))
        };
        let parsed =
            paths.iter().copied().filter(|path| paths.len() <= MAX_PARSED_FILES || is_namesake(path));
        for file in parsed.take(MAX_PARSED_FILES).filter_map(|path| locator.file(path)) {
            let Some(outline) = file.outline() else { continue };
            let mut found = namesakes(&file, outline, &self.named);
            found.retain(|&id| self.is_qualified_as(locator, &file, outline, id));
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
            candidates = namesakes(file, outline, &self.symbol);
            candidates.retain(|&id| {
                named.iter().any(|&holder| outline[holder].bytes.contains(&outline[id].bytes.start))
            });
        }
        only(&candidates).copied().or_else(|| by_executing_lines(file, outline, &candidates, self.function))
    }

    /// Whether the whole recorded qualifier is this definition's, so that a library's namesake is not.
    fn is_qualified_as(
        &self,
        locator: &Locator,
        file: &SourceFile,
        outline: &Outline,
        id: DefinitionId,
    ) -> bool {
        let (recorded, language) = (&self.named.scope, file.language());
        let scopes = outline
            .scopes(id)
            .filter(|scope| language != Some(Language::Java) || scope.kind != ScopeKind::Function);
        let mut written: Vec<String> = scopes.map(|scope| scope.name.clone()).collect();
        written.reverse();
        if recorded.is_empty() {
            // A linker's bare symbol is no method.
            return self.function.module.is_none() || written.is_empty();
        }
        let relative = locator.sources.relative(file.path());
        let package = outline.package.as_deref().unwrap_or_default();
        let with_prefix = |prefix: Vec<String>| [prefix, written.clone()].concat();
        match language {
            Some(Language::Rust) => {
                let is_method = outline.scopes(id).any(|scope| scope.kind == ScopeKind::Type);
                let mut crates = recorded.first().into_iter().chain(self.named.implements.first());
                let is_here = is_method || recorded[1..] == with_prefix(rust_module(relative));
                (is_here && crates.any(|name| is_crate(locator, file.path(), name)))
                    || with_prefix(rust_module(relative)).ends_with(recorded)
            }
            Some(Language::Go) => {
                let import = go_import_path(locator, file.path()).filter(|_| package != "main");
                match import {
                    Some(import) => self
                        .function
                        .name
                        .replace("%2e", ".")
                        .strip_prefix(&import)
                        .is_some_and(|rest| rest.starts_with('.')),
                    None => recorded.ends_with(&with_prefix(vec![package.into()])),
                }
            }
            Some(Language::Java) => {
                with_prefix(words(package).map(String::from).collect()).ends_with(recorded)
            }
            // After `using namespace`, a definition names its class alone.
            Some(Language::C | Language::Cpp) => {
                let uses = |namespace: &String| file.text().contains(&format!("using namespace {namespace}"));
                written.ends_with(recorded)
                    || (!written.is_empty()
                        && recorded.ends_with(&written)
                        && recorded[0] != "std"
                        && uses(&recorded[0]))
            }
            _ => {
                let module = relative.with_extension("");
                let folders = module.iter().map(|name| name.to_string_lossy().into_owned());
                with_prefix(folders.filter(|name| name != "__init__").collect()).ends_with(recorded)
            }
        }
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

/// The module that a Rust file is, by Cargo's layout.
fn rust_module(relative: &Path) -> Vec<String> {
    let stem = relative.with_extension("");
    let names: Vec<String> = stem.iter().map(|name| name.to_string_lossy().into_owned()).collect();
    let start = match names
        .iter()
        .rposition(|name| ["src", "bin", "examples", "benches", "tests"].contains(&name.as_str()))
    {
        Some(at) if names[at] == "src" || at + 1 == names.len() => {
            names.iter().rposition(|name| name == "src").map_or(0, |at| at + 1)
        }
        Some(at) => at + 2,
        None => 0,
    };
    names.into_iter().skip(start).filter(|name| !["mod", "lib", "main"].contains(&name.as_str())).collect()
}

fn is_crate_root(path: &Path) -> bool {
    path.ends_with("main.rs") || path.ends_with("lib.rs")
}

/// Whether a file could be part of the crate of this name. Without a manifest, any but Rust's own.
fn is_crate(locator: &Locator, file: &Path, name: &str) -> bool {
    let Some(manifest) = nearest(locator, file, "Cargo.toml") else {
        return !["std", "core", "alloc"].contains(&name);
    };
    let declares = |line: &str| words(&line.replace('-', "_")).eq(["name", name]);
    let target = locator.sources.relative(file).with_extension("");
    manifest.text().lines().any(declares)
        || target.iter().rev().take(2).any(|part| part.to_string_lossy().replace('-', "_") == name)
}

fn go_import_path(locator: &Locator, file: &Path) -> Option<String> {
    let manifest = nearest(locator, file, "go.mod")?;
    let module =
        manifest.text().lines().find_map(|line| line.strip_prefix("module ")?.split_whitespace().next())?;
    let folders = file.parent()?.strip_prefix(manifest.path().parent()?).ok()?;
    Some(
        folders
            .iter()
            .fold(module.trim_matches('"').to_owned(), |path, folder| path + "/" + &folder.to_string_lossy()),
    )
}

/// The file of this name in the closest folder of the workspace above `file`.
fn nearest(locator: &Locator, file: &Path, name: &str) -> Option<Arc<SourceFile>> {
    file.ancestors().skip(1).find_map(|folder| locator.file(&folder.join(name)))
}
