//! How many times more a function's weight varies than independent samples would.

use crate::{Basis, Comparison, RowId, Which};

/// Samples are not independent, so this much is assumed until runs show otherwise.
const ASSUMED: f64 = 2.0;
/// The same for work that comes in bursts, such as garbage collection.
const BURSTY: f64 = 24.0;
const BURSTY_NAMES: [&str; 2] = ["(garbage collector)", "(program)"];
/// A profiler that repeats samples after a stall learns something new only this often, whatever its rate.
const STALL_MS: f64 = 25.0;
/// Repeated runs that happen to agree never bring it below this.
const LEAST: f64 = 1.5;
/// What is typical is told from the steady functions with this share, if there are enough of them.
const TYPICAL_SHARE: f64 = 0.01;
const FEWEST_TYPICAL: usize = 3;

impl Comparison {
    pub(super) fn independent_samples(&self, side: Which) -> Option<f64> {
        Some(self.evidence().of(side).samples? / self.assumed_dispersion(side))
    }

    /// What a side's samples are trusted with before any run is compared with another.
    fn assumed_dispersion(&self, side: Which) -> f64 {
        let repeating = self.sides.runs(side).iter().filter(|run| run.profile.repeats_samples);
        repeating.filter_map(|run| Some(STALL_MS * run.samples? / run.total)).fold(ASSUMED, f64::max)
    }

    /// What a row is never taken to vary less than, however well its own few runs agree.
    pub(super) fn least_dispersion(&self, side: Which, row: RowId) -> f64 {
        let typical = *self.verdicts.typical_dispersion.get_or_init(|| self.typical_dispersion());
        typical.max(match (self.evidence().of(side).is_repeated(), self.is_bursty(row)) {
            (true, _) => LEAST,
            (false, true) => BURSTY,
            (false, false) => self.assumed_dispersion(side),
        })
    }

    pub(super) fn is_bursty(&self, row: RowId) -> bool {
        BURSTY_NAMES.contains(&self.identity(row).name)
    }

    /// The median over the steady functions, or 0 where it cannot be measured. What disturbs one function
    /// disturbs them all, and together they show it far better than one function's few runs.
    fn typical_dispersion(&self) -> f64 {
        let sides = [Which::Baseline, Which::Current];
        let freedom = |side| self.sides.runs(side).len() as f64 - 1.0;
        let all_freedom: f64 = sides.map(freedom).iter().sum();
        let is_heavy =
            |row: &&RowId| self.row(**row).self_weight.combined() >= TYPICAL_SHARE * self.totals.combined();
        let of_row = |&row: &RowId| {
            let divisor = self.yardstick().divisor(row);
            let of_side = |side| self.ratio(side, row, Basis::SelfWeight, divisor).dispersion();
            sides.map(|side| of_side(side) * freedom(side) / all_freedom).iter().sum()
        };
        let mut measured: Vec<f64> = self.yardstick().steady.iter().filter(is_heavy).map(of_row).collect();
        if all_freedom == 0.0 || measured.len() < FEWEST_TYPICAL {
            return 0.0;
        }
        measured.sort_unstable_by(f64::total_cmp);
        // The median of estimated variances is below their mean, by Wilson and Hilferty's factor.
        measured[measured.len() / 2] / (1.0 - 2.0 / (9.0 * all_freedom)).powi(3)
    }
}
