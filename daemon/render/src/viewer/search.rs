//! Which functions a pattern matches, and how much of a graph they are.

use std::sync::Arc;

use flameline_analysis::{Comparison, RowId, Span, StackTree, Which};
use regex::{Regex, RegexBuilder};

use super::cache::Cache;
use super::{Scene, SearchResult, View, ViewError, Viewer};

pub type Searches = Cache<String, Matches>;

pub struct Matches {
    /// By row.
    pub rows: Arc<[bool]>,
    literal: bool,
}

/// A regular expression that ignores case or, while it is unfinished, plain text.
pub enum Pattern {
    Expression(Regex),
    /// In lower case.
    Literal(String),
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let expression = RegexBuilder::new(text).case_insensitive(true).build();
        expression.map_or_else(|_| Self::Literal(text.to_lowercase()), Self::Expression)
    }

    pub fn is_match(&self, text: &str) -> bool {
        match self {
            Self::Expression(expression) => expression.is_match(text),
            Self::Literal(literal) => text.to_lowercase().contains(literal),
        }
    }
}

impl Viewer {
    /// `None` for an empty search.
    pub(super) fn matches(&self, search: &str) -> Option<Arc<Matches>> {
        let build = || {
            let pattern = Pattern::new(search);
            let rows = self.functions.comparison.row_ids().map(|row| self.is_named(row, search, &pattern));
            Matches { rows: rows.collect(), literal: matches!(pattern, Pattern::Literal(_)) }
        };
        (!search.is_empty()).then(|| self.searches.get(search.to_owned(), build))
    }

    /// A name that was pasted whole matches itself, whatever its brackets would mean in a pattern.
    pub(super) fn is_named(&self, row: RowId, search: &str, pattern: &Pattern) -> bool {
        let (name, recorded) = (self.functions.name(row), self.functions.comparison.identity(row).name);
        name == search || pattern.is_match(name) || (recorded != name && pattern.is_match(recorded))
    }

    pub(super) fn search(&self, scene: &Scene, search: &str) -> Result<SearchResult, ViewError> {
        let layout = self.layout(scene)?;
        let Some(matches) = self.matches(search) else { return Ok(SearchResult::default()) };
        let (frames, complete) = layout.count(&matches.rows);
        let centre = self.centre(scene);
        let own = scene.only_my_code.then(|| self.functions.in_workspace());
        let is_shown = |row: RowId| Some(row) == centre || own.is_none_or(|own| own[row.index()]);
        let stacks = Stacks {
            comparison: &self.functions.comparison,
            runs: if scene.view == View::Timeline || self.span(scene).is_some() { 1 } else { usize::MAX },
            span: self.span(scene),
            centre,
        };
        let share = |side| stacks.share(side, |row| matches.rows[row.index()] && is_shown(row));
        Ok(SearchResult {
            frames,
            complete,
            baseline_share: layout.is_differential().then(|| share(Which::Baseline)).flatten(),
            current_share: share(Which::Current),
            literal: matches.literal,
        })
    }
}

/// The stacks that a graph is made of. They give an exact share without the graph being laid out.
struct Stacks<'a> {
    comparison: &'a Comparison,
    /// How many of a side's runs it shows.
    runs: usize,
    span: Option<Span>,
    /// A function that each of them holds.
    centre: Option<RowId>,
}

impl Stacks<'_> {
    /// In per cent. A stack counts once, however many matches it holds.
    fn share(&self, side: Which, is_match: impl Fn(RowId) -> bool) -> Option<f64> {
        let (mut part, mut total) = (0.0, 0.0);
        for (index, run) in self.comparison.side(side)?.runs().iter().enumerate().take(self.runs) {
            let within = self.span.map(|span| run.tree_within(span));
            let tree: &StackTree = within.as_ref().unwrap_or(&run.tree);
            // A node lies under a match, or under the centre, until the end of that one's subtree.
            let (mut match_end, mut centre_end) = (0, if self.centre.is_some() { 0 } else { u32::MAX });
            let mut sum = 0.0;
            for (at, node) in (0..).zip(&tree.nodes).skip(1) {
                let Some(row) = self.comparison.row_of(side, index, node.function) else { continue };
                match_end = match_end.max(if is_match(row) { node.end } else { 0 });
                centre_end = centre_end.max(if Some(row) == self.centre { node.end } else { 0 });
                sum += if at < match_end.min(centre_end) { node.self_weight } else { 0.0 };
            }
            part += tree.convert(sum);
            total +=
                tree.convert(tree.nodes[0].inclusive) + if within.is_none() { run.left_out } else { 0.0 };
        }
        (total > 0.0).then(|| 100.0 * part / total)
    }
}
