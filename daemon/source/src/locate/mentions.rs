//! Which files could define a name. Scanning for words is far cheaper than parsing.

use std::path::Path;

use flameline_symbols::Language;
use flameline_symbols::symbol::{ANONYMOUS_CLASS, Symbol, words};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::wanted::Wanted;
use crate::Sources;

/// For each wanted function, the files that seem to define its name and that have its owner's.
pub(super) fn mentions<'a>(
    sources: &Sources,
    files: &[(&'a Path, Language)],
    wanted: &[Wanted],
) -> Vec<Vec<&'a Path>> {
    let mut by_word: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, wanted) in wanted.iter().enumerate() {
        let name = &wanted.named.name;
        let is_operator = name.starts_with("operator") && words(name).next() != Some(name);
        let word = if is_operator { Some("operator") } else { words(name).next() };
        by_word.entry(word.unwrap_or_default()).or_default().push(at);
    }
    let mut languages: FxHashSet<Language> = files.iter().map(|file| file.1).collect();
    languages.retain(|&language| wanted.iter().any(|one| one.may_be(language)));
    let scan = |&(path, language): &(&'a Path, Language)| {
        let text = languages.contains(&language).then(|| sources.read(path)).flatten().unwrap_or_default();
        let scanned = Scanned::new(path, language, &text);
        let named = scanned.present.iter().filter_map(|word| by_word.get(word)).flatten().copied();
        let fits = |&at: &usize| wanted[at].may_be(language) && scanned.may_define(&wanted[at].named);
        named.filter(fits).map(|at| (at, path)).collect::<Vec<_>>()
    };
    let mut mentions = vec![Vec::new(); wanted.len()];
    for (at, path) in files.par_iter().flat_map_iter(scan).collect::<Vec<_>>() {
        mentions[at].push(path);
    }
    mentions
}

struct Scanned<'a> {
    path: &'a Path,
    language: Language,
    present: FxHashSet<&'a str>,
    /// The words that a keyword introduces, in the languages that have one.
    declared: FxHashSet<&'a str>,
}

impl<'a> Scanned<'a> {
    fn new(path: &'a Path, language: Language, text: &'a str) -> Self {
        let keywords: &[&str] = match language {
            Language::Rust => &["fn", "r"],
            Language::Python => &["def"],
            Language::Java => &["class", "interface", "enum", "record"],
            _ => &[],
        };
        let mut scanned =
            Self { path, language, present: FxHashSet::default(), declared: FxHashSet::default() };
        let mut previous = "";
        for word in words(text) {
            scanned.present.insert(word);
            scanned.declared.extend(keywords.contains(&previous).then_some(word));
            previous = word;
        }
        if language == Language::Go {
            scanned.declared.extend(text.lines().filter(|line| line.starts_with("func")).flat_map(words));
        }
        scanned
    }

    fn may_define(&self, Symbol { scope, implements, name, .. }: &Symbol) -> bool {
        let owner = scope.iter().rfind(|owner| *owner != ANONYMOUS_CLASS);
        let is_declared = match self.language {
            Language::Rust | Language::Python | Language::Go => self.declared.contains(name.as_str()),
            Language::Java => owner.is_none_or(|class| self.declared.contains(class.as_str())),
            _ => true,
        };
        let has = |owner: &String| {
            self.present.contains(owner.as_str())
                || self.path.to_string_lossy().contains(owner.as_str())
                || ["main.rs", "lib.rs"].iter().any(|crate_root| self.path.ends_with(crate_root))
        };
        is_declared && (owner.is_none_or(has) || implements.last().is_some_and(has))
    }
}
