//! What a bisection follows: the whole program or one case, or one function under each name that it has had.

use flameline_analysis::{Basis, Comparison, Difference, Observed, RowId};
use flameline_symbols::names;

use super::Quantity;

pub(super) struct Subject {
    /// Empty for the whole program.
    names: Vec<String>,
    quantity: Quantity,
}

impl Subject {
    pub fn new(function: Option<&str>, quantity: Quantity) -> Self {
        Self { names: function.into_iter().map(str::to_owned).collect(), quantity }
    }

    /// `None` if the current side has no samples of it, so that it may have a name which could not be followed.
    pub fn difference(&mut self, comparison: &Comparison) -> Option<Difference> {
        let changes = comparison.changes()?;
        if self.names.is_empty() {
            return self.whole(comparison);
        }
        let names_of = |row: RowId| {
            comparison
                .paired_with(row)
                .into_iter()
                .chain([comparison.identity(row)])
                .map(|it| names::tidy(it.name))
        };
        let is_meant = |name: &str| {
            let ends_it = |wanted: &String| {
                name.strip_suffix(wanted)
                    .is_some_and(|rest| !rest.ends_with(|it: char| it.is_alphanumeric() || it == '_'))
            };
            self.names.iter().any(ends_it)
        };
        // A JVM's name ends with its parameters.
        let has_name = |row: &RowId| {
            names_of(*row).any(|name| is_meant(&name) || name.split('(').next().is_some_and(is_meant))
        };
        let weight = |row: &RowId| comparison.row(*row).inclusive.combined();
        let rows = comparison
            .row_ids()
            .filter(has_name)
            .filter(|&row| comparison.row(row).observed != Observed::NoLonger);
        let row = rows.max_by(|a, b| {
            changes.is_own(*a).cmp(&changes.is_own(*b)).then(weight(a).total_cmp(&weight(b)))
        })?;
        self.names.extend(names_of(row).map(|name| name.into_owned()));
        changes.judge_parts(&[changes.part(&comparison.series(row, Basis::Inclusive), Some(row))]).pop()
    }

    /// The change of all that ran or, if one case was to run alone, of that case.
    pub fn whole(&self, comparison: &Comparison) -> Option<Difference> {
        match self.quantity {
            Quantity::PeakMemory => comparison.measured()?.peak_memory,
            _ => comparison.alone().map_or(comparison.whole(), |case| case.difference),
        }
    }
}
