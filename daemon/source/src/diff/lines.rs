//! What became of the lines that a diff deletes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::words::{likeness, telling_words, words};
use super::{Diff, FileLine};

/// A shorter line, such as `else {`, turns up anywhere by chance.
const SHORTEST_MOVED: usize = 10;
/// Lines this close are neighbours.
const NEAR: u32 = 3;
/// An edited line keeps this much of its words.
const EDITED: f64 = 0.5;
/// In a hunk with more pairs of lines than this, edited lines are not looked for.
const MOST_PAIRS: usize = 2500;

pub(super) fn successors(diff: &Diff) -> FxHashMap<FileLine, FileLine> {
    let mut found = FxHashMap::default();
    let mut taken = FxHashSet::default();
    // Lines that were only indented go first, and then those that moved to another hunk.
    for is_within_hunk in [true, false] {
        let mut by_text: FxHashMap<(Option<usize>, &str), [Vec<FileLine>; 2]> = FxHashMap::default();
        for (at, hunk) in diff.hunks.iter().enumerate() {
            for version in 0..2 {
                for (line, text) in
                    diff.text_of(version, hunk).map(|(line, text)| ((hunk.file, line), text.trim()))
                {
                    let is_free =
                        if version == 0 { !found.contains_key(&line) } else { !taken.contains(&line) };
                    if is_free && text.len() >= if is_within_hunk { 1 } else { SHORTEST_MOVED } {
                        by_text.entry((is_within_hunk.then_some(at), text)).or_default()[version].push(line);
                    }
                }
            }
        }
        for [old, new] in by_text.into_values() {
            // Several copies may have become one helper.
            let pairs = match new[..] {
                [only] if !is_within_hunk => old.into_iter().map(|line| (line, only)).collect(),
                _ if old.len() == new.len() => old.into_iter().zip(new).collect(),
                _ => Vec::new(),
            };
            taken.extend(pairs.iter().map(|&(_, new)| new));
            found.extend(pairs);
        }
    }
    let by_chance: Vec<_> = found
        .iter()
        .filter(|&(&old, &new)| !is_a_move(diff, &found, old, new))
        .map(|(&old, &new)| (old, new))
        .collect();
    for (old, new) in by_chance {
        found.remove(&old);
        taken.remove(&new);
    }
    for hunk in diff.hunks.iter().filter(|hunk| hunk.lines[0].len() * hunk.lines[1].len() <= MOST_PAIRS) {
        let [old, new] = [0, 1].map(|version| {
            diff.text_of(version, hunk)
                .map(|(line, text)| ((hunk.file, line), words(text).collect()))
                .collect::<Vec<_>>()
        });
        let pairs =
            old.iter().flat_map(|old| new.iter().map(move |new| (likeness(&old.1, &new.1), old.0, new.0)));
        let is_one_line = old.len() == 1 && new.len() == 1;
        let mut pairs: Vec<_> = pairs.filter(|&(likeness, ..)| is_one_line || likeness >= EDITED).collect();
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, old, new) in pairs {
            if !found.contains_key(&old) && taken.insert(new) {
                found.insert(old, new);
            }
        }
    }
    found
}

/// Whether equal lines are one line: they are in one hunk, or a neighbour went along, or the text is distinctive.
fn is_a_move(diff: &Diff, found: &FxHashMap<FileLine, FileLine>, old: FileLine, new: FileLine) -> bool {
    let map = &diff.files[old.0].map;
    let went_along =
        |line: u32| found.get(&(old.0, line)).is_some_and(|to| to.0 == new.0 && to.1.abs_diff(new.1) <= NEAR);
    let text = diff.source(0, old.0).and_then(|source| source.line(old.1)).unwrap_or_default();
    (old.0 == new.0 && map.hunk_of_old(old.1) == map.hunk_of_new(new.1))
        || (old.1.saturating_sub(NEAR)..=old.1 + NEAR).filter(|&line| line != old.1).any(went_along)
        || telling_words(text).count() >= 3
}
