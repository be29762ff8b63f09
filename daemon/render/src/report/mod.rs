//! Reports: text for a terminal, JSON for scripts, CSV for spreadsheets.

pub mod blame;
pub mod cases;
pub mod check;
pub mod csv;
pub mod info;
pub mod json;
mod markdown;
mod number;
mod page;
mod table;
pub mod text;

use std::io::{self, Write};

use flameline_analysis::{Basis, Choices, Metric, Neighbour, Relation, RowId, Weights};
use flameline_blame::Answer;

pub use number::Number;

/// An answer, and the order of its rows.
#[derive(Clone, Copy)]
pub struct Ranking<'a> {
    pub answer: &'a Answer,
    pub basis: Basis,
    pub metric: Metric,
}

/// The direct callers or callees of the functions whose name matched.
pub struct Neighbours<'a> {
    answer: &'a Answer,
    relation: Relation,
    /// Heaviest first.
    matched: Vec<RowId>,
    /// The inclusive weight of `matched`, each stack counted once.
    matched_weight: Weights,
    neighbours: Vec<Neighbour>,
}

impl<'a> Ranking<'a> {
    /// By self weight and share, unless chosen otherwise.
    pub fn new(answer: &'a Answer, choices: &Choices) -> Self {
        let metric = choices.metric.unwrap_or(Metric::default_for(answer.dimension()));
        Self { answer, basis: choices.basis.unwrap_or(Basis::SelfWeight), metric }
    }

    fn rows(&self) -> Vec<RowId> {
        self.answer.ranked(self.basis, self.metric)
    }
}

impl<'a> Neighbours<'a> {
    /// `is_matched` is indexed by row. `None` if no row is.
    pub fn new(answer: &'a Answer, is_matched: &[bool], relation: Relation) -> Option<Self> {
        let mut matched = answer.ranked(Basis::Inclusive, Metric::Absolute);
        matched.retain(|row| is_matched[row.index()]);
        (!matched.is_empty()).then(|| Self {
            answer,
            relation,
            matched,
            matched_weight: answer.inclusive_of(is_matched),
            neighbours: answer.neighbours(is_matched, relation),
        })
    }
}

/// What a recording ends with: its hunks or, where none is to blame, the functions that changed.
pub fn recorded(out: &mut dyn Write, ranking: Ranking<'_>, page: text::Page<'_>) -> io::Result<()> {
    let answer = ranking.answer;
    match !blame::shown(answer).is_empty()
        || (blame::rest(answer).is_some() && answer.culprits().next().is_none())
    {
        true => blame::text(out, answer, page),
        false => text::delta(out, ranking, page),
    }
}
