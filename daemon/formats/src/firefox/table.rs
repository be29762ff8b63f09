//! A table of numbers. A processed profile writes it as columns, and a raw one as a schema and rows.

use rustc_hash::FxHashMap;

use crate::json::{Json, Scalar};
use crate::{Error, Result};

/// The columns that are kept.
#[rustfmt::skip]
pub(super) const COLUMNS: [&str; 23] = [
    "stack", "time", "timeDeltas", "weight", "threadCPUDelta", "count",
    "frame", "prefix", "prefixOffset", "category",
    "func", "location", "line", "inlineDepth", "lib",
    "name", "fileName", "source", "lineNumber", "columnNumber", "resource",
    "type", "filename",
];

/// A null is NaN.
#[derive(Default)]
pub(super) struct Table {
    columns: Vec<(&'static str, Vec<f64>)>,
    pub weight_type: Option<String>,
}

/// A column, which may be absent. Then all its cells are null.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    name: &'static str,
    cells: &'a [f64],
}

impl Table {
    /// `None` for a null.
    pub fn read(json: &mut Json) -> Result<Option<Self>> {
        if json.null()? {
            return Ok(None);
        }
        let (mut table, mut schema) = (Self::default(), FxHashMap::<String, usize>::default());
        let (mut cells, mut row_ends) = (Vec::new(), Vec::new());
        json.object()?;
        while let Some(key) = json.key()? {
            match (key, COLUMNS.into_iter().find(|name| name.as_bytes() == key)) {
                (_, Some(name)) => {
                    let column = json.list(cell)?;
                    table.columns.retain(|(key, _)| *key != name);
                    table.columns.push((name, column));
                }
                (b"weightType", _) => table.weight_type = json.value()?,
                (b"schema", _) => schema = json.value()?,
                (b"data", _) => {
                    cells.clear();
                    row_ends = json.list(|json| {
                        json.list(|json| cell(json).map(|cell| cells.push(cell))).map(|_| cells.len())
                    })?;
                }
                _ => json.skip()?,
            }
        }
        for (name, index) in COLUMNS.into_iter().filter_map(|name| Some((name, *schema.get(name)?))) {
            // A row leaves out the nulls at its end.
            let rows =
                std::iter::once(&0).chain(&row_ends).zip(&row_ends).map(|(&start, &end)| &cells[start..end]);
            table.columns.push((name, rows.map(|row| row.get(index).copied().unwrap_or(f64::NAN)).collect()));
        }
        Ok(Some(table))
    }

    pub fn column(&self, name: &'static str) -> Cells<'_> {
        let cells = self.columns.iter().find(|(key, _)| *key == name).map_or(&[][..], |(_, cells)| cells);
        Cells { name, cells }
    }

    /// Each row's time in milliseconds. From version 50 on it may be written as the step from the row before.
    pub fn times(&self) -> Vec<f64> {
        match self.column("timeDeltas").cells {
            [] => self.column("time").cells.to_vec(),
            steps => running_sum(steps.iter().copied()).collect(),
        }
    }
}

impl Cells<'_> {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn number(&self, row: usize) -> Option<f64> {
        self.cells.get(row).copied().filter(|cell| !cell.is_nan())
    }

    /// The one of `items` that the cell points to. Null and -1 point to nothing.
    pub fn item<'t, T>(&self, row: usize, items: &'t [T]) -> Result<Option<&'t T>> {
        Ok(self.index(row, items.len())?.map(|index| &items[index]))
    }

    pub fn required_item<'t, T>(&self, row: usize, items: &'t [T]) -> Result<&'t T> {
        self.item(row, items)?.ok_or_else(|| Error::invalid(format!("`{}[{row}]` is missing", self.name)))
    }

    /// The cell as an index below `limit`. Null and -1 are none.
    pub fn index(&self, row: usize, limit: usize) -> Result<Option<usize>> {
        let Some(cell) = self.number(row).filter(|&cell| cell != -1.0) else { return Ok(None) };
        let index = Scalar::Number(cell).as_index().filter(|&index| index < limit as u64);
        let refusal = || {
            format!("`{}[{row}]` is {}, but must be an index below {limit}", self.name, Scalar::Number(cell))
        };
        index.map(|index| Some(index as usize)).ok_or_else(|| Error::invalid(refusal()))
    }
}

pub(super) fn running_sum(steps: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    steps.scan(0.0, |sum, step| {
        *sum += step;
        Some(*sum)
    })
}

/// A raw row also holds booleans and objects, in cells that are not used.
fn cell(json: &mut Json) -> Result<f64> {
    Ok(if let Scalar::Number(number) = json.scalar()? { number } else { f64::NAN })
}
