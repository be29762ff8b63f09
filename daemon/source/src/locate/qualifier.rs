//! What each language puts before a function's name.

use std::path::Path;
use std::sync::Arc;

use flameline_symbols::Language;
use flameline_symbols::symbol::words;

use super::Locator;
use super::wanted::Wanted;
use crate::outline::ScopeKind;
use crate::{DefinitionId, Outline, SourceFile};

/// Whether the whole recorded qualifier is this definition's, so that a library's same_name is not.
pub(super) fn is_qualified_as(
    wanted: &Wanted,
    locator: &Locator,
    file: &SourceFile,
    outline: &Outline,
    id: DefinitionId,
) -> bool {
    let (recorded, language) = (&wanted.named.scope, file.language());
    let scopes = outline
        .scopes(id)
        .filter(|scope| language != Some(Language::Java) || scope.kind != ScopeKind::Function);
    let mut written: Vec<String> = scopes.map(|scope| scope.name.clone()).collect();
    written.reverse();
    if recorded.is_empty() {
        // A linker's bare symbol is no method.
        return wanted.function.module.is_none() || written.is_empty();
    }
    let relative = locator.sources.relative(file.path());
    let package = outline.package.as_deref().unwrap_or_default();
    let with_prefix = |prefix: Vec<String>| [prefix, written.clone()].concat();
    match language {
        Some(Language::Rust) => {
            let is_method = outline.scopes(id).any(|scope| scope.kind == ScopeKind::Type);
            let mut crates = recorded.first().into_iter().chain(wanted.named.implements.first());
            // An `impl` may be in any module, but one beside another type of the same name is that type's.
            let is_here = recorded[1..] == with_prefix(rust_module(relative))
                || (is_method && !has_other_type(file, &with_prefix(rust_module(relative)), recorded));
            (is_here && crates.any(|name| is_crate(locator, file.path(), name)))
                || with_prefix(rust_module(relative)).ends_with(recorded)
        }
        Some(Language::Go) => {
            let import = go_import_path(locator, file.path()).filter(|_| package != "main");
            match import {
                Some(import) => wanted
                    .function
                    .name
                    .replace("%2e", ".")
                    .strip_prefix(&import)
                    .is_some_and(|rest| rest.starts_with('.')),
                None => recorded.ends_with(&with_prefix(vec![package.into()])),
            }
        }
        Some(Language::Java) => with_prefix(words(package).map(String::from).collect()).ends_with(recorded),
        Some(Language::C | Language::Cpp) => {
            written.ends_with(recorded)
                || (recorded.ends_with(&written)
                    && (!written.is_empty() || recorded.len() == 1)
                    && may_be_in_namespace(file, &recorded[0], written.is_empty()))
        }
        _ => {
            let module = relative.with_extension("");
            let folders = module.iter().map(|name| name.to_string_lossy().into_owned());
            with_prefix(folders.filter(|name| name != "__init__").collect()).ends_with(recorded)
        }
    }
}

/// Whether a file declares a type of the name that `recorded` ends with, though at another path.
fn has_other_type(file: &SourceFile, written: &[String], recorded: &[String]) -> bool {
    let (Some(name), Some(path)) = (recorded.last(), recorded.get(1..)) else { return false };
    let mut pairs = words(file.text()).zip(words(file.text()).skip(1));
    // Short of a `src`, the folders above a module are not all part of its path.
    !written.ends_with(path)
        && pairs.any(|(keyword, word)| word == name && ["struct", "enum"].contains(&keyword))
}

/// Whether C++ code can belong to a namespace that no block around it names: a macro opens it, or a member
/// is defined after `using namespace`.
fn may_be_in_namespace(file: &SourceFile, namespace: &str, is_free: bool) -> bool {
    let text = file.text();
    let upper_case = namespace.to_uppercase();
    let opens =
        |word: &str| word.contains("NAMESPACE") && word.contains("BEGIN") && word.contains(&upper_case);
    words(text).any(opens)
        || (!is_free && namespace != "std" && text.contains(&format!("using namespace {namespace}")))
}

/// The module that a Rust file is, by Cargo's layout.
pub(super) fn rust_module(relative: &Path) -> Vec<String> {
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
