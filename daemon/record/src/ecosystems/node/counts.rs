//! Node's counts, from V8's precise block coverage.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use flameline_symbols::Language;
use serde::Deserialize;

use super::source_maps::{self, Map};
use super::{Mode, run_in};
use crate::error::Error;
use crate::file_kinds::is_source_under;
use crate::instrument::{FileTally, Instrument, Tally};
use crate::run::Run;

/// A function's first token may stand this many columns after its start, behind `async function`.
const LONGEST_PREFIX: usize = 16;

pub(super) struct Counter;

/// What the preload writes for one thread.
#[derive(Deserialize)]
struct Saved {
    scripts: Vec<Script>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Script {
    url: String,
    text: String,
    source_map: Option<String>,
    /// It is below 0 if a runner has put that much text before the first line.
    start_column: i64,
    /// One for each time that the script's counters were read. A script may be loaded several times.
    readings: Vec<Vec<Function>>,
}

/// Its first range is all of it, and the others are blocks with another count.
#[derive(Deserialize)]
struct Function {
    ranges: Vec<Range>,
}

/// In UTF-16 code units.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Range {
    start_offset: usize,
    end_offset: usize,
    count: u64,
}

/// A place in a script, and the place in a source file that it comes from.
struct Word {
    offset: usize,
    file: usize,
    line: u32,
    column: u32,
}

impl Instrument<Tally> for Counter {
    fn measure(&self, run: &Run) -> Result<Tally, Error> {
        let threads = run_in::<Saved>(run, Mode::Counts, "")?;
        let mut tally = Tally::new(Box::new(|path| Language::of(path).is_some_and(Language::is_script)));
        tally.is_partial = threads.is_partial;
        let (changed, mut known) = (HashSet::<PathBuf>::from_iter(run.changed_files()), HashMap::new());
        for Script { url, text, source_map, start_column, readings } in
            threads.saved.into_iter().flat_map(|it| it.scripts)
        {
            let length = text.encode_utf16().count();
            let (files, words) = known
                .entry((url, text))
                .or_insert_with_key(|(url, text)| words_of(url, text, source_map, start_column));
            let has_changed = files.iter().flatten().any(|file| changed.contains(file));
            for functions in readings {
                for (file, counted) in count(&functions, length, words, has_changed) {
                    if let Some(Some(path)) = files.get(file)
                        && is_source_under(&run.side.root, path)
                    {
                        tally.add(path, counted);
                    }
                }
            }
        }
        Ok(tally)
    }
}

/// By the index of each source file. Lines are needed only `with_lines`.
fn count(
    functions: &[Function],
    length: usize,
    words: &[Word],
    with_lines: bool,
) -> HashMap<usize, FileTally> {
    let mut files = HashMap::<_, FileTally>::new();
    let within = |range: &Range| {
        let [start, end] =
            [range.start_offset, range.end_offset].map(|at| words.partition_point(|it| it.offset < at));
        start..end
    };
    // The script itself is no function, and neither is a runner's wrapper around it.
    let own = functions
        .iter()
        .filter_map(|it| it.ranges.first())
        .filter(|it| it.start_offset > 0 || it.end_offset < length);
    for range in own {
        if let Some(first) = words[within(range)].first()
            && first.offset - range.start_offset <= LONGEST_PREFIX
        {
            files.entry(first.file).or_default().note_entry(first.line, first.column, range.count);
        }
    }
    // An inner range overrides those around it. V8 leaves out a function that did not run since the last reading, if
    // the code around it did not either.
    let mut ranges = Vec::from_iter(functions.iter().flat_map(|it| &it.ranges).filter(|_| with_lines));
    ranges.sort_by_key(|it| (it.start_offset, Reverse(it.end_offset)));
    let mut counts = vec![0; if with_lines { words.len() } else { 0 }];
    ranges.into_iter().for_each(|range| counts[within(range)].fill(range.count));
    for (word, count) in words.iter().zip(counts) {
        files.entry(word.file).or_default().note_lines(word.line..=word.line, count);
    }
    files
}

/// The script's source files, and its words in order. A closing bracket would have the count of the block that it ends,
/// so only words and opening brackets count.
fn words_of(
    url: &str,
    text: &str,
    source_map: Option<String>,
    start_column: i64,
) -> (Vec<Option<PathBuf>>, Vec<Word>) {
    let units = Vec::from_iter(text.encode_utf16());
    let after_endings =
        units.iter().enumerate().filter(|(_, unit)| **unit == u16::from(b'\n')).map(|(at, _)| at + 1);
    let starts = Vec::from_iter([0].into_iter().chain(after_endings));
    let counts = |offset: usize| {
        units
            .get(offset)
            .is_some_and(|&unit| !u8::try_from(unit).is_ok_and(|it| b"}]);, \t\r\n".contains(&it)))
    };
    if let Some(map) = source_map.and_then(|reference| Map::load(url, &reference)) {
        let word = |token: sourcemap::Token| {
            let shift =
                if token.get_dst_line() == 0 { start_column.min(0).unsigned_abs() as usize } else { 0 };
            let offset = starts.get(token.get_dst_line() as usize)? + shift + token.get_dst_col() as usize;
            let (file, line, column) =
                (token.get_src_id() as usize, token.get_src_line(), token.get_src_col());
            (token.has_source() && counts(offset)).then_some(Word { offset, file, line, column })
        };
        let mut words = Vec::from_iter(map.tokens().filter_map(word));
        words.sort_by_key(|it| it.offset);
        return (map.files(), words);
    }
    // A script that was compiled with no source map has other lines than its file.
    let has_its_lines = |path: &PathBuf| {
        fs::read(path).is_ok_and(|it| memchr::memchr_iter(b'\n', &it).count() + 1 == starts.len())
    };
    let is_in_word =
        |at: usize| char::from_u32(units[at].into()).is_some_and(|it| it.is_alphanumeric() || it == '_');
    let offsets =
        (0..units.len()).filter(|&at| counts(at) && !(at > 0 && is_in_word(at) && is_in_word(at - 1)));
    let word = |offset: usize| {
        let line = starts.partition_point(|&start| start <= offset) - 1;
        Word { offset, file: 0, line: line as u32, column: (offset - starts[line]) as u32 }
    };
    (vec![source_maps::file_of(url).filter(has_its_lines)], offsets.map(word).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_line_has_the_count_of_the_innermost_range() {
        let text = "function f(a) {\n  if (a) {\n    g();\n  }\n}\nf();\n";
        let range = |start_offset, end_offset, count| Range { start_offset, end_offset, count };
        let functions = [vec![range(0, 47, 1)], vec![range(0, 41, 3), range(25, 39, 0)]]
            .map(|ranges| Function { ranges });
        let counted = count(&functions, 47, &words_of("", text, None, 0).1, true).remove(&0).unwrap();
        assert_eq!(counted.lines, BTreeMap::from([(0, 3), (1, 3), (2, 0), (5, 1)]));
        assert_eq!(Vec::from_iter(counted.entries.into_values()), [3]);
    }
}
