//! The function table. A new search or order takes one pass, and each page after that only its rows.

use std::cmp::Ordering;
use std::sync::OnceLock;

use flameline_analysis::{Observed, RowId};

use super::cache::Cache;
use super::functions::file_name;
use super::search::Pattern;
use super::{TableColumn, TableFilter, TablePage, TableQuery, TableRange, Viewer};

const MOST_ROWS: usize = 500;

#[derive(Default)]
pub struct Table {
    ranked: OnceLock<Vec<RowId>>,
    orders: Cache<TableQuery, Vec<RowId>>,
}

impl Viewer {
    pub(super) fn table_page(&self, query: TableQuery, range: TableRange) -> TablePage {
        let order = self.table.orders.get(query.clone(), || self.order(&query));
        let offset = range.offset.min(order.len());
        let rows = order[offset..].iter().take(range.count.min(MOST_ROWS));
        let sought = range.find.and_then(|key| self.functions.row(key));
        TablePage {
            total: order.len(),
            offset,
            rows: rows.map(|&row| self.functions.summary(row)).collect(),
            found: sought.and_then(|sought| order.iter().position(|&row| row == sought)),
        }
    }

    pub(super) fn ranked(&self) -> &[RowId] {
        let functions = &self.functions;
        self.table.ranked.get_or_init(|| {
            functions.comparison.causes_first(functions.table_basis(), functions.context.metric)
        })
    }

    /// Rows that tie keep their rank.
    fn order(&self, query: &TableQuery) -> Vec<RowId> {
        let pattern = Pattern::new(&query.search);
        let is_found = |row| {
            let file = self.functions.comparison.identity(row).file;
            self.is_named(row, &query.search, &pattern) || file.is_some_and(|file| pattern.is_match(file))
        };
        let passes = |&row: &RowId| {
            self.passes(row, query.filter)
                && (!query.only_my_code || self.functions.in_workspace()[row.index()])
                && (query.search.is_empty() || is_found(row))
        };
        let mut rows: Vec<_> = self.ranked().iter().copied().filter(passes).collect();
        match (query.sort, query.ascending) {
            (TableColumn::Rank, true) => rows.reverse(),
            (column, true) => rows.sort_by(|&a, &b| self.compare(column, a, b)),
            (column, false) => rows.sort_by(|&a, &b| self.compare(column, b, a)),
        }
        rows
    }

    fn passes(&self, row: RowId, filter: TableFilter) -> bool {
        let comparison = &self.functions.comparison;
        let (own, row) = (comparison.change(row).own(), comparison.row(row));
        match filter {
            _ if comparison.baseline().is_none() => true,
            TableFilter::All => true,
            TableFilter::Increased => own.is_some_and(|own| own.rose()),
            TableFilter::Decreased => own.is_some_and(|own| !own.rose()),
            TableFilter::Newly => row.observed == Observed::Newly && !row.moved,
            TableFilter::NoLonger => row.observed == Observed::NoLonger && !row.moved,
        }
    }

    fn compare(&self, column: TableColumn, a: RowId, b: RowId) -> Ordering {
        let (functions, comparison) = (&self.functions, &self.functions.comparison);
        let basis = functions.table_basis();
        let weights = |row| comparison.row(row).weights(basis);
        let by = |number: &dyn Fn(RowId) -> f64| number(a).total_cmp(&number(b));
        let letters = |row| functions.name(row).chars().flat_map(char::to_lowercase);
        let place = |row| (comparison.identity(row).file.map(file_name), comparison.identity(row).line);
        match column {
            TableColumn::Rank => Ordering::Equal,
            TableColumn::Name => letters(a).cmp(letters(b)),
            TableColumn::Place => place(a).cmp(&place(b)),
            TableColumn::Own => by(&|row| comparison.row(row).self_weight.current),
            TableColumn::Inclusive => by(&|row| comparison.row(row).inclusive.current),
            TableColumn::Baseline => by(&|row| weights(row).baseline),
            TableColumn::Current => by(&|row| weights(row).current),
            TableColumn::Delta => by(&|row| weights(row).delta()),
            TableColumn::ShareDelta => by(&|row| weights(row).share_delta(comparison.totals).unwrap_or(0.0)),
            TableColumn::Cost => by(&|row| comparison.change(row).own().map_or(0.0, |own| own.cost.percent)),
            TableColumn::Verdict => {
                comparison.verdict(a, basis).as_str().cmp(comparison.verdict(b, basis).as_str())
            }
        }
    }
}
