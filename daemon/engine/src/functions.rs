//! Questions about single functions: which one a name means, where it is, and what it calls.

use std::path::PathBuf;

use flameline_analysis::{Basis, Metric, Relation, RowId};
use flameline_blame::hints::{Hint, Tone};
use flameline_render::format::shorten;
use flameline_render::label;
use flameline_render::listing::Listing;
use flameline_render::report::Neighbours;
use flameline_source::Position;
use flameline_symbols::names;

use crate::error::{Error, Result};
use crate::outcome::Outcome;

/// A row of an editor's list of functions.
pub struct ListedFunction {
    pub row: RowId,
    pub name: String,
    pub label: String,
    pub tone: Tone,
    /// `None` if it is a library's, or its definition is not found any more.
    pub place: Option<(PathBuf, Position)>,
}

impl Outcome {
    /// The functions that the answer names, in its order. With no baseline, the heaviest functions.
    pub fn largest_changes(&self, limit: usize) -> Vec<ListedFunction> {
        let (answer, hints) = (self.answer(), self.hints());
        let of_hint = |row, hint: Hint| ListedFunction {
            row,
            name: answer.name(row).into_owned(),
            label: label::of(hints, &hint),
            tone: hint.tone,
            place: Some((hint.path, hint.name_range.start)),
        };
        if answer.baseline().is_none() {
            return hints.heaviest().map(|hint| of_hint(hint.row(), hint)).take(limit).collect();
        }
        let listed = answer.culprits().filter_map(|culprit| {
            let (row, tone) = (culprit.function?, Tone::of(&culprit.difference));
            Some(match hints.of_function(row).filter(|hint| hint.tone == tone) {
                Some(hint) => of_hint(row, hint),
                None => ListedFunction {
                    row,
                    name: answer.name(row).into_owned(),
                    label: label::of_unplaced(answer, row, &culprit.difference),
                    tone,
                    place: hints
                        .place_inside(row)
                        .map(|(path, line)| (path, Position { line, character: 0 })),
                },
            })
        });
        listed.take(limit).collect()
    }

    /// The functions that a person means by `wanted`: those of exactly that name, else those whose name ends
    /// with it as a word, else those that contain it. The user's own come first, and then the heaviest.
    pub fn functions_named(&self, wanted: &str) -> Result<Vec<RowId>> {
        let comparison = &self.comparison;
        let is_named = comparison.rows_named(wanted);
        let mut rows = comparison.ranked(Basis::Inclusive, Metric::Absolute);
        rows.retain(|&row| is_named[row.index()] || comparison.name(row) == wanted);
        let distance = |row: &RowId| {
            let recorded = comparison.identity(*row).name;
            let name = comparison.name(*row);
            match name.strip_suffix(wanted) {
                _ if recorded == wanted || name == wanted => 0,
                Some(before) if !before.ends_with(is_in_word) => 1,
                _ => 2,
            }
        };
        let nearest = rows.iter().map(distance).min().ok_or_else(|| self.no_such_function(wanted, false))?;
        rows.retain(|row| distance(row) == nearest);
        let weight = |row: &RowId| comparison.row(*row).inclusive.combined();
        rows.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        rows.sort_by_key(|&row| !self.hints().in_workspace(row));
        Ok(rows)
    }

    /// A function's source, line by line. It reads only inside the root.
    pub fn listing(&self, row: RowId) -> Result<Listing> {
        self.hints().listing(row).map(|listing| Listing::new(self.hints(), &listing)).map_err(|cause| {
            let identity = self.comparison.identity(row);
            let name = shorten(&self.comparison.name(row), 200).into_owned();
            Error::NoSource { name, recorded: identity.file.map(str::to_owned), cause }
        })
    }

    /// The direct callers or callees of the functions whose name contains `wanted`, or is `whole`.
    pub fn neighbours(&self, wanted: &str, whole: bool, relation: Relation) -> Result<Neighbours<'_>> {
        let comparison = &self.comparison;
        let is_whole = |name: &str| name == wanted || names::tidy(name) == wanted;
        let is_matched = match whole {
            true => comparison.row_ids().map(|row| is_whole(comparison.identity(row).name)).collect(),
            false => comparison.rows_named(wanted),
        };
        Neighbours::new(self.answer(), &is_matched, relation)
            .ok_or_else(|| self.no_such_function(wanted, whole))
    }

    /// The error for a name that matches nothing, with the names that come close.
    pub fn no_such_function(&self, wanted: &str, whole: bool) -> Error {
        let (comparison, lowercase) = (&self.comparison, wanted.to_lowercase());
        let scored = |row| {
            let name = shorten(&comparison.name(row), 200).into_owned();
            (likeness(&name.to_lowercase(), &lowercase), name)
        };
        let mut near: Vec<_> = comparison.row_ids().map(scored).filter(|&(score, _)| score > 0.8).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        near.dedup();
        let near = near.into_iter().take(5).map(|(_, name)| name).collect();
        let side = comparison.current().label.clone();
        Error::NoSuchFunction { side, wanted: wanted.to_owned(), whole, near }
    }
}

/// People type a method without its package, so each word of a name is tried as well as the whole.
fn likeness(name: &str, wanted: &str) -> f64 {
    if name.contains(wanted) {
        return 1.0;
    }
    let words = name.split(|letter| !is_in_word(letter));
    words.chain([name]).map(|word| strsim::jaro_winkler(word, wanted)).fold(0.0, f64::max)
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
