//! Comparing code by its words.

use flameline_symbols::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Diff, FileHunk};

/// Code that was moved and touched up keeps this much of the words of the smaller hunk.
const ALIKE: f64 = 0.6;
/// Fewer words than this agree by chance.
const FEWEST_WORDS: usize = 4;

/// Identifiers, keywords and numbers.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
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
    let [old, new] = [0, 1].map(|version| {
        let source = diff.source(version, hunk.file);
        diff.text_of(version, hunk).flat_map(move |(line, text)| {
            let code = Vec::from_iter(source.into_iter().flat_map(|it| it.code_in(line)).flat_map(tokens));
            let is_indented = language == Some(Language::Python) && !code.is_empty();
            is_indented.then(|| &text[..text.len() - text.trim_start().len()]).into_iter().chain(code)
        })
    });
    let (old, new): (Vec<&str>, Vec<&str>) = (old.collect(), new.collect());
    old.len() == new.len()
        && old.iter().zip(&new).all(|(old, new)| old == new || renamed.get(old) == Some(new))
}

/// The functions that a hunk of one line calls as it did before: on the same receiver, with the same arguments. A line
/// that decides whether or how often to call has none, since the edit may lie in that.
pub(super) fn kept_calls(diff: &Diff, hunk: &FileHunk) -> Vec<String> {
    const DECIDING: &str =
        "for while if else ? & | > lambda function func map forEach times repeat await async go ;";
    let [old, new] = [0, 1].map(|version| {
        let (source, lines) = (diff.source(version, hunk.file)?, &hunk.lines[version]);
        let mut code = Vec::from_iter(source.code_in(lines.start).into_iter().flat_map(tokens));
        code.pop_if(|last| *last == ";");
        let decides = code.iter().any(|token| DECIDING.split(' ').any(|it| it == *token));
        (lines.len() == 1 && !decides).then(|| calls_in(&code))
    });
    let (old, new) = old.zip(new).unwrap_or_default();
    let named = |calls: &[(&str, String)], name: &str| {
        Vec::from_iter(calls.iter().filter(|(own, _)| *own == name).map(|(_, text)| text.clone()))
    };
    new.iter()
        .filter(|(name, _)| named(&old, name) == named(&new, name))
        .map(|(name, _)| name.to_string())
        .collect()
}

/// Each call's name, and its text from its receiver to its closing bracket.
fn calls_in<'a>(code: &[&'a str]) -> Vec<(&'a str, String)> {
    let call = |at: usize| {
        let name =
            Some(code[at]).filter(|it| it.starts_with(is_in_word) && code.get(at + 1) == Some(&"("))?;
        let mut depth = 0;
        let length = code[at + 1..].iter().position(|token| {
            depth += i32::from(*token == "(") - i32::from(*token == ")");
            depth == 0
        })?;
        // A receiver may be any expression, so all that stands before it counts.
        let start = if at > 0 && [".", ":"].contains(&code[at - 1]) { 0 } else { at };
        Some((name, code[start..at + length + 2].join(" ")))
    };
    (0..code.len()).filter_map(call).collect()
}

pub(super) fn changes_a_wait(diff: &Diff, hunk: &FileHunk) -> bool {
    const WAITS: [&str; 6] = ["await", "sleep", "settimeout", "wait", "delay", "timeout"];
    let mut words = (0..2).flat_map(|version| diff.text_of(version, hunk)).flat_map(|(_, text)| words(text));
    words.any(|word| WAITS.iter().any(|wait| word.eq_ignore_ascii_case(wait)))
}

pub(super) fn changed_constants(diff: &Diff) -> FxHashMap<String, usize> {
    let mut constants = FxHashMap::default();
    for (at, hunk) in diff.hunks.iter().enumerate().filter(|(_, hunk)| !hunk.is_cosmetic) {
        let outlines =
            [0, 1].map(|version| diff.source(version, hunk.file).and_then(|source| source.outline()));
        let [Some(old), Some(new)] = outlines else { continue };
        for (version, (own, other)) in [(old, new), (new, old)].into_iter().enumerate() {
            let is_outside = |line: &u32| diff.definition_at(version, (hunk.file, *line)).is_none();
            let changed = hunk.lines[version].clone().filter(is_outside).filter_map(|line| {
                let before =
                    &own.constants[..own.constants.partition_point(|(_, lines)| lines.start <= line)];
                before.last().filter(|(_, lines)| lines.contains(&line)).map(|(name, _)| name)
            });
            // A new constant is used only by code that was edited too.
            let is_on_both_sides = |name: &&String| other.constants.iter().any(|(known, _)| known == *name);
            constants.extend(changed.filter(is_on_both_sides).map(|name| (name.clone(), at)));
        }
    }
    constants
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
