//! Where the lines of one version of a text are in another.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// The line diff of two texts. Lines count from 0, and their endings are no difference.
///
/// ```
/// use flameline_source::LineMap;
///
/// let map = LineMap::between("a\nb\nc\n", "new\na\nc\n");
/// assert_eq!([0, 1, 2].map(|line| map.new_line(line)), [Some(1), None, Some(2)]);
/// assert_eq!((&map.hunks()[1].old, &map.hunks()[1].new), (&(1..2), &(2..2)));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineMap {
    hunks: Vec<Hunk>,
}

/// Old lines, and the new lines that replace them. One of the two ranges may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

impl LineMap {
    /// Uses git's default algorithm and its indent heuristic.
    pub fn between(old: &str, new: &str) -> Self {
        Self::of_lines(old.lines(), new.lines())
    }

    /// The same, but a line that was only indented differently is unchanged.
    pub fn ignoring_indentation(old: &str, new: &str) -> Self {
        Self::of_lines(old.lines().map(str::trim), new.lines().map(str::trim))
    }

    /// In order, with no context lines.
    pub fn hunks(&self) -> &[Hunk] {
        &self.hunks
    }

    /// Where an old line is now, unless it was changed or deleted.
    pub fn new_line(&self, old: u32) -> Option<u32> {
        self.follow(old, |hunk| (&hunk.old, &hunk.new)).ok()
    }

    /// Where an old line is now or, if it was edited, where that edit starts.
    pub fn nearest_line(&self, old: u32) -> u32 {
        self.new_line(old).or_else(|| Some(self.hunks()[self.hunk_of_old(old)?].new.start)).unwrap_or(old)
    }

    /// Whether some old lines are all still there, with nothing new between them. An empty range is the place
    /// between two lines.
    pub fn keeps(&self, lines: Range<u32>) -> bool {
        let lines = if lines.is_empty() { lines.start.saturating_sub(1)..lines.end + 1 } else { lines };
        !self.hunks().iter().any(|hunk| hunk.old.start < lines.end && lines.start < hunk.old.end)
    }

    /// Where a new line was, unless it was changed or added.
    pub fn old_line(&self, new: u32) -> Option<u32> {
        self.follow(new, |hunk| (&hunk.new, &hunk.old)).ok()
    }

    /// The index of the hunk that changed or deleted an old line.
    pub fn hunk_of_old(&self, old: u32) -> Option<usize> {
        self.follow(old, |hunk| (&hunk.old, &hunk.new)).err()
    }

    /// The index of the hunk that changed or added a new line.
    pub fn hunk_of_new(&self, new: u32) -> Option<usize> {
        self.follow(new, |hunk| (&hunk.new, &hunk.old)).err()
    }

    fn of_lines<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> Self {
        let mut input = InternedInput::default();
        input.update_before(old);
        input.update_after(new);
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_lines(&input);
        Self { hunks: diff.hunks().map(|hunk| Hunk { old: hunk.before, new: hunk.after }).collect() }
    }

    /// The line in the other text, or else the index of the hunk that holds it.
    fn follow(&self, line: u32, from_to: fn(&Hunk) -> (&Range<u32>, &Range<u32>)) -> Result<u32, usize> {
        let started = self.hunks.partition_point(|hunk| from_to(hunk).0.start <= line);
        let Some(last) = started.checked_sub(1) else { return Ok(line) };
        let (from, to) = from_to(&self.hunks[last]);
        line.checked_sub(from.end).map(|below| to.end.saturating_add(below)).ok_or(last)
    }
}
