//! What a column of weights measures.

use crate::{Column, Dimension, Profile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Measure {
    pub kind: MeasureKind,
    /// Chance has no part in the weights, so one run a side decides a comparison.
    pub is_exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeasureKind {
    /// Time itself, or something that stands for it: samples, cycles or instructions.
    Time,
    Bytes,
    /// Calls, objects or other events. Their number does not depend on the machine's speed.
    Count,
}

/// Parts of the names that profilers give to counts which stand for time.
const FOR_TIME: [&str; 8] = ["sample", "cycle", "instr", "clock", "time", "tick", "cpu", "wall"];
/// A name may have one of those and still count something else, as `cpu_core/cache-misses` does.
const FOR_EVENTS: [&str; 4] = ["alloc", "miss", "fault", "migration"];

impl Profile {
    pub fn measure(&self, column: &Column) -> Measure {
        let name = column.value_type.to_lowercase();
        let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let dimension = column.unit.dimension();
        let kind = match dimension {
            Dimension::Milliseconds => MeasureKind::Time,
            Dimension::Bytes => MeasureKind::Bytes,
            // `Ir` is Callgrind's name for instructions.
            _ if name == "ir" || (has_any(&FOR_TIME) && !has_any(&FOR_EVENTS)) => MeasureKind::Time,
            _ => MeasureKind::Count,
        };
        Measure { kind, is_exact: self.counted_exactly && dimension == Dimension::Unitless }
    }
}
