//! From one thread's events to its samples.

use flameline_model::{Column, Counts, Dimension, Recording, StackId, Thread, Timing, Unit};

/// Each stretch between two events is a sample of the stack that was open during it.
pub(crate) struct Intervals {
    start: f64,
    now: f64,
    stacks: Vec<StackId>,
    weights: Vec<f64>,
}

impl Intervals {
    pub fn starting_at(start: f64) -> Self {
        Self { start, now: start, stacks: Vec::new(), weights: Vec::new() }
    }

    /// Charges the time up to `until` to `stack`, which is [`StackId::EMPTY`] for a gap. Time never goes back.
    #[inline]
    pub fn run(&mut self, stack: StackId, until: f64) {
        if until > self.now {
            self.stacks.push(stack);
            self.weights.push(until - self.now);
            self.now = until;
        }
    }

    /// An evented thread with no name yet.
    pub fn into_thread(self, value_type: &str, unit: Unit) -> Thread {
        let column =
            Column { value_type: value_type.into(), unit, weights: self.weights, counts: Counts::Unknown };
        Thread {
            recording: Recording::Evented,
            stacks: self.stacks,
            columns: vec![column],
            timing: consecutive(self.start, unit),
            ..Thread::default()
        }
    }
}

/// The timing of samples that follow one another from `start`, if their unit is a time.
pub(crate) fn consecutive(start: f64, unit: Unit) -> Timing {
    match unit.dimension() {
        Dimension::Milliseconds => Timing::Consecutive { start_ms: unit.convert(start) },
        _ => Timing::Unknown,
    }
}
