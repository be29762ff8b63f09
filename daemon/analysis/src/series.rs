//! Weights run by run, which is what noise is judged from.

use crate::{RowId, Which};

/// One quantity's weight in each run of both sides, as recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct Series(pub(crate) [Vec<f64>; 2]);

impl Series {
    pub fn of(&self, side: Which) -> &[f64] {
        &self.0[side as usize]
    }

    pub fn add(&mut self, side: Which, run: usize, weight: f64) {
        self.0[side as usize][run] += weight;
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().flatten().zip(other.0.iter().flatten()).for_each(|(sum, weight)| *sum += weight);
    }

    /// 0 for a side with no runs.
    pub(crate) fn mean(&self, side: Which) -> f64 {
        self.of(side).iter().sum::<f64>() / self.of(side).len().max(1) as f64
    }
}

/// A value for each row in each run that has one. Its size is that of the runs, however few rows they share.
#[derive(Debug)]
pub(crate) struct ByRow<T> {
    /// Where each row's entries start, and one more for the end.
    starts: Vec<u32>,
    /// Each with its run, where the current side's are counted on from the baseline's.
    entries: Vec<(u32, T)>,
    runs: [usize; 2],
}

impl<T: Copy + Default> ByRow<T> {
    /// `values` are by side and run. A row may occur several times in a run.
    pub fn new(rows: usize, values: [Vec<Vec<(RowId, T)>>; 2]) -> Self {
        let mut starts = vec![0u32; rows + 2];
        values.iter().flatten().flatten().for_each(|(row, _)| starts[row.index() + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut entries = vec![Default::default(); starts[rows + 1] as usize];
        for (values, run) in values.iter().flatten().zip(0..) {
            for &(row, value) in values {
                entries[starts[row.index() + 1] as usize] = (run, value);
                starts[row.index() + 1] += 1;
            }
        }
        Self { starts, entries, runs: values.map(|runs| runs.len()) }
    }

    pub fn of(&self, row: RowId) -> impl Iterator<Item = (Which, usize, T)> + '_ {
        let entries = &self.entries[self.starts[row.index()] as usize..self.starts[row.index() + 1] as usize];
        entries.iter().map(|&(run, value)| match (run as usize).checked_sub(self.runs[0]) {
            Some(run) => (Which::Current, run, value),
            None => (Which::Baseline, run as usize, value),
        })
    }

    pub fn series(&self, row: RowId, weight_of: impl Fn(T) -> f64) -> Series {
        let mut series = Series(self.runs.map(|runs| vec![0.0; runs]));
        self.of(row).for_each(|(side, run, value)| series.add(side, run, weight_of(value)));
        series
    }
}
