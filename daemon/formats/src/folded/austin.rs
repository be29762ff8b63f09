//! The header of Austin's folded stacks, which says what their numbers are.

use flameline_model::{Column, Counts, Unit};

use crate::{Error, Result, lines};

pub(super) struct Header {
    pub unit: Unit,
    interval_us: Option<f64>,
}

impl Header {
    pub fn of(head: &[u8]) -> Result<Option<Self>> {
        let above_stacks = || lines::of_head(head).take_while(|line| !line.contains(';'));
        let value = |key: &str| {
            above_stacks()
                .find_map(|line| Some(line.strip_prefix("# ")?.strip_prefix(key)?.strip_prefix(':')?.trim()))
        };
        let interval_us = value("interval").and_then(|text| text.parse().ok()).filter(|&us: &f64| us >= 1.0);
        match value("austin").or(value("interval")).and(value("mode")) {
            Some("wall" | "cpu") => Ok(Some(Self { unit: Unit::Microseconds, interval_us })),
            Some("memory") => Ok(Some(Self { unit: Unit::Bytes, interval_us: None })),
            Some("full") => Err(Error::invalid(
                "this is Austin's output with `--full`, which has three numbers a line; record without it",
            )),
            _ => Ok(None),
        }
    }

    /// A line is one sample, unless `austin-compress` has merged several.
    pub fn count_samples(&self, column: &mut Column) {
        if let Some(interval) = self.interval_us {
            column.counts = Counts::Given(
                column.weights.iter().map(|weight| (weight / interval).round().max(1.0)).collect(),
            );
        }
    }
}
