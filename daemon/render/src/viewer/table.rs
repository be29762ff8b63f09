//! The function table. A new search or order takes one pass, and each page after that only its rows.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::OnceLock;

use flameline_analysis::{Basis, Observed, RowId};

use super::cache::Cache;
use super::functions::file_name;
use super::scope::Scope;
use super::search::Pattern;
use super::{TableColumn, TableFilter, TablePage, TableQuery, TableRange, Viewer};

const MOST_ROWS: usize = 500;

#[derive(Default)]
pub struct Table {
    /// By self weight, and by inclusive.
    ranked: [OnceLock<Vec<RowId>>; 2],
    orders: Cache<TableQuery, Vec<RowId>>,
}

impl Viewer {
    pub(super) fn table_page(&self, query: TableQuery, range: TableRange) -> TablePage {
        let scope = self.scope(query.span, query.only_my_code);
        let basis = query.basis.unwrap_or(self.functions.table_basis());
        let order = self.table.orders.get(query.clone(), || self.order(&query, &scope, basis));
        let offset = range.offset.min(order.len());
        let rows = order[offset..].iter().take(range.count.min(MOST_ROWS));
        let sought = range.find.and_then(|key| self.functions.row(key));
        TablePage {
            total: order.len(),
            offset,
            rows: rows.map(|&row| self.functions.summary(row, &scope, basis)).collect(),
            found: sought.and_then(|sought| order.iter().position(|&row| row == sought)),
        }
    }

    /// The functions that `scope` has: the culprits, and then the largest change or weight first.
    pub(super) fn ranked(&self, scope: &Scope, basis: Basis) -> Cow<'_, [RowId]> {
        let (comparison, metric) = (&self.functions.comparison, self.functions.context.metric);
        let whole = self.table.ranked[usize::from(basis == Basis::Inclusive)]
            .get_or_init(|| comparison.culprits_first(basis, metric));
        if !scope.is_narrowed {
            return whole.into();
        }
        let size = |row| match scope.weights(row, basis) {
            weights if !scope.is_compared => weights.current,
            _ if comparison.change(row).own().is_some() => f64::INFINITY,
            weights => weights.change(metric, scope.totals).unwrap_or(0.0).abs(),
        };
        let mut sized: Vec<_> =
            whole.iter().filter(|&&row| scope.has(row)).map(|&row| (size(row), row)).collect();
        sized.sort_by(|a, b| b.0.total_cmp(&a.0));
        sized.into_iter().map(|(_, row)| row).collect()
    }

    /// Rows that tie keep their rank.
    fn order(&self, query: &TableQuery, scope: &Scope, basis: Basis) -> Vec<RowId> {
        let pattern = Pattern::new(&query.search);
        let is_found = |row| {
            let file = self.functions.comparison.identity(row).file;
            self.is_named(row, &query.search, &pattern) || file.is_some_and(|file| pattern.is_match(file))
        };
        let passes = |&row: &RowId| {
            (!scope.is_compared || self.passes(row, query.filter))
                && (query.search.is_empty() || is_found(row))
        };
        let mut rows: Vec<_> = self.ranked(scope, basis).iter().copied().filter(passes).collect();
        match (query.sort, query.ascending) {
            (TableColumn::Rank, true) => rows.reverse(),
            (column, true) => rows.sort_by(|&a, &b| self.compare(column, scope, basis, [a, b])),
            (column, false) => rows.sort_by(|&a, &b| self.compare(column, scope, basis, [b, a])),
        }
        rows
    }

    fn passes(&self, row: RowId, filter: TableFilter) -> bool {
        let comparison = &self.functions.comparison;
        let (own, row) = (comparison.change(row).own(), comparison.row(row));
        match filter {
            TableFilter::All => true,
            TableFilter::Increased => own.is_some_and(|own| own.rose()),
            TableFilter::Decreased => own.is_some_and(|own| !own.rose()),
            TableFilter::Newly => row.observed == Observed::Newly && !row.moved,
            TableFilter::NoLonger => row.observed == Observed::NoLonger && !row.moved,
        }
    }

    fn compare(&self, column: TableColumn, scope: &Scope, basis: Basis, [a, b]: [RowId; 2]) -> Ordering {
        let (functions, comparison) = (&self.functions, &self.functions.comparison);
        let weights = |row| scope.weights(row, basis);
        let by = |number: &dyn Fn(RowId) -> f64| number(a).total_cmp(&number(b));
        let letters = |row| functions.name(row).chars().flat_map(char::to_lowercase);
        let place = |row| (comparison.identity(row).file.map(file_name), comparison.identity(row).line);
        match column {
            TableColumn::Rank => Ordering::Equal,
            TableColumn::Name => letters(a).cmp(letters(b)),
            TableColumn::Place => place(a).cmp(&place(b)),
            TableColumn::Own => by(&|row| scope.weights(row, Basis::SelfWeight).current),
            TableColumn::Inclusive => by(&|row| scope.weights(row, Basis::Inclusive).current),
            TableColumn::Baseline => by(&|row| weights(row).baseline),
            TableColumn::Current => by(&|row| weights(row).current),
            TableColumn::Delta => by(&|row| weights(row).delta()),
            TableColumn::ShareDelta => by(&|row| weights(row).share_delta(scope.totals).unwrap_or(0.0)),
            TableColumn::Cost => by(&|row| comparison.change(row).own().map_or(0.0, |own| own.cost.percent)),
            TableColumn::Verdict => {
                comparison.verdict(a, basis).as_str().cmp(comparison.verdict(b, basis).as_str())
            }
        }
    }
}
