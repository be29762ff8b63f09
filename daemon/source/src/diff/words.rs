//! Comparing code by its words.

use flameline_symbols::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Diff, FileHunk};

/// Code that was moved and touched up keeps this much of the words of the smaller hunk.
const ALIKE: f64 = 0.6;
/// Fewer words than this agree by chance.
const FEWEST_WORDS: usize = 4;

/// Identifiers, keywords and numbers.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

/// The words that tell one piece of code from another, as those of any loop's head do not.
pub(super) fn telling_words(text: &str) -> impl Iterator<Item = &str> {
    const COMMON: &str = "for while let const var int long double float auto void return else elif self this new len length \
        size range and not def func function mut pub static true false True False None null nil err usize";
    words(text).filter(|word| word.len() > 2 && !COMMON.split(' ').any(|common| common == *word))
}

/// The part of all their words that both have.
pub(super) fn likeness(a: &FxHashSet<&str>, b: &FxHashSet<&str>) -> f64 {
    let shared = a.intersection(b).count();
    shared as f64 / (a.len() + b.len() - shared).max(1) as f64
}

pub(super) fn alike(diff: &Diff, among: &[usize]) -> Vec<[usize; 2]> {
    let [deleted, added] = [0, 1].map(|version| {
        let of = |&hunk: &usize| {
            diff.text_of(version, &diff.hunks[hunk]).flat_map(|(_, text)| telling_words(text)).collect()
        };
        among.iter().map(of).collect::<Vec<FxHashSet<&str>>>()
    });
    let mut pairs = Vec::new();
    for (&from, old) in among.iter().zip(&deleted) {
        for (&to, new) in among.iter().zip(&added).filter(|&(&to, _)| to != from) {
            let shared = old.intersection(new).count();
            if shared >= FEWEST_WORDS && shared as f64 >= ALIKE * old.len().min(new.len()) as f64 {
                pairs.push((likeness(old, new), [from, to]));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs.into_iter().map(|(_, pair)| pair).collect()
}

/// `renamed` leads from a function's old name to its new one.
pub(super) fn is_cosmetic(diff: &Diff, hunk: &FileHunk, renamed: &FxHashMap<&str, &str>) -> bool {
    let language = diff.files[hunk.file].latest().file.language();
    if [".md", ".rst", ".adoc", ".gitignore"]
        .iter()
        .any(|end| diff.files[hunk.file].latest().name.ends_with(end))
    {
        return true;
    }
    let is_python = language == Some(Language::Python);
    // An import of another package is not passed over, since that may be a slower one.
    let is_own_import = |text: &str| match language {
        Some(Language::Python) => text.starts_with("from ."),
        Some(Language::Rust) => {
            ["use crate::", "use super::", "use self::", "mod "].iter().any(|it| text.starts_with(it))
                && text.ends_with(';')
        }
        _ => text.starts_with("import ") && (text.contains(" from \".") || text.contains(" from '.")),
    };
    let is_comment = |text: &str| match language {
        Some(Language::Python) => text.starts_with('#'),
        Some(_) => ["//", "/*", "* ", "*/"].iter().any(|start| text.starts_with(start)) || text == "*",
        None => false,
    };
    let [old, new] = [0, 1].map(|version| {
        let code = diff.text_of(version, hunk).map(|(_, text)| text).filter(|text| {
            !text.trim().is_empty() && !is_comment(text.trim()) && !is_own_import(text.trim_end())
        });
        code.flat_map(move |text| {
            let indentation = is_python.then(|| &text[..text.len() - text.trim_start().len()]);
            indentation.into_iter().chain(tokens(text))
        })
    });
    let (old, new): (Vec<&str>, Vec<&str>) = (old.collect(), new.collect());
    old.len() == new.len()
        && old.iter().zip(&new).all(|(old, new)| old == new || renamed.get(old) == Some(new))
}

pub(super) fn changes_a_wait(diff: &Diff, hunk: &FileHunk) -> bool {
    const WAITS: [&str; 6] = ["await", "sleep", "settimeout", "wait", "delay", "timeout"];
    let mut words = (0..2).flat_map(|version| diff.text_of(version, hunk)).flat_map(|(_, text)| words(text));
    words.any(|word| WAITS.iter().any(|wait| word.eq_ignore_ascii_case(wait)))
}

pub(super) fn changed_constants(diff: &Diff) -> FxHashMap<String, usize> {
    let mut constants = FxHashMap::default();
    for (at, hunk) in diff.hunks.iter().enumerate().filter(|(_, hunk)| !hunk.is_cosmetic) {
        let [old, new] = [0, 1].map(|version| {
            let has_outline =
                diff.source(version, hunk.file).is_some_and(|source| source.outline().is_some());
            let is_outside = |&(line, _): &(u32, &str)| {
                has_outline && diff.definition_at(version, (hunk.file, line)).is_none()
            };
            let lines = diff.text_of(version, hunk).filter(is_outside);
            lines.filter_map(|(_, text)| Some((assigned(text)?, text.trim()))).collect::<FxHashMap<_, _>>()
        });
        let changed = new.into_iter().filter(|(name, text)| old.get(name).is_some_and(|old| old != text));
        constants.extend(changed.map(|(name, _)| (name.to_owned(), at)));
    }
    constants
}

/// The name to which a line gives a value, as in `const LIMIT: usize = 5` or `#define LIMIT 5`.
fn assigned(line: &str) -> Option<&str> {
    match line.trim_start().strip_prefix("#define") {
        Some(rest) => words(rest).next(),
        None => {
            let declaration = line.split_once('=')?.0.split(':').next()?;
            let mut all = words(declaration);
            // Go puts the type after the name.
            if matches!(all.next()?, "const" | "var") && !line.trim_end().ends_with(';') {
                all.next()
            } else {
                words(declaration).last()
            }
        }
    }
}

/// Words, and each other character that is no space.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split_inclusive(|letter| !is_in_word(letter));
    let split = pieces.flat_map(|piece| {
        <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(|letter| !is_in_word(letter)).len()))
    });
    split.filter(|token| !token.trim().is_empty())
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}
