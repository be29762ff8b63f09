//! What a coverage instrument counted in one run, whatever its language.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use flameline_source::Position;

/// Lines and columns count from 0.
pub(crate) struct Tally {
    /// By whole path.
    pub files: HashMap<PathBuf, FileTally>,
    pub unlisted: Unlisted,
    /// Some of the command's processes were not counted, so a count may be too low.
    pub is_partial: bool,
}

/// Whether the instrument would have listed a file, had any of its code run.
type Unlisted = Box<dyn Fn(&Path) -> bool + Send>;

#[derive(Default)]
pub(crate) struct FileTally {
    /// A line that is missing has no code that the instrument counts.
    pub lines: BTreeMap<u32, u64>,
    /// Where counted code starts. The first of these within a function is counted once for each call.
    pub entries: BTreeMap<Position, u64>,
}

impl Tally {
    pub fn new(unlisted: Unlisted) -> Self {
        Self { files: HashMap::new(), unlisted, is_partial: false }
    }

    /// Adds what one process, or one copy of some code, counted in a file.
    pub fn add(&mut self, path: &Path, counted: FileTally) {
        let sums =
            self.files.entry(dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())).or_default();
        counted.lines.into_iter().for_each(|(line, count)| *sums.lines.entry(line).or_default() += count);
        counted
            .entries
            .into_iter()
            .for_each(|(start, count)| *sums.entries.entry(start).or_default() += count);
    }
}

impl FileTally {
    /// A line has the count of that part of it which ran most often.
    pub fn note_lines(&mut self, lines: RangeInclusive<u32>, count: u64) {
        lines.for_each(|line| keep_larger(self.lines.entry(line).or_default(), count));
    }

    pub fn note_entry(&mut self, line: u32, character: u32, count: u64) {
        keep_larger(self.entries.entry(Position { line, character }).or_default(), count);
    }

    /// Notes a block of compiled code, by its first line and column and its last line. These count from 1.
    pub fn note_block(&mut self, [line, column, last]: [u32; 3], count: u64) {
        let [line, column, last] = [line, column, last].map(|it| it.saturating_sub(1));
        self.note_entry(line, column, count);
        self.note_lines(line..=last, count);
    }
}

fn keep_larger(known: &mut u64, count: u64) {
    *known = count.max(*known);
}
