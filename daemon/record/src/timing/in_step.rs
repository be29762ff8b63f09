//! Keeps the two sides of a pair together while they run at once.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use super::order::pin;
use crate::run::Companion;

/// Keeps a side from starting a step before the other does, so that each step shares its core with its counterpart.
pub(crate) struct InStep<'a> {
    to_other: Sender<()>,
    from_other: Receiver<()>,
    busy_cores: &'a [usize],
}

impl<'a> InStep<'a> {
    /// The side that finishes a step first keeps `busy_cores` busy until the other has finished it too.
    ///
    /// A benchmark needs that. Its harness times only a part of the step, and we can correct that time only by how much
    /// the whole step was stretched. If the slower side shared its core during its set-up and had it alone for its
    /// rounds, it would seem faster than it is.
    pub fn pair(busy_cores: &'a [usize]) -> [Self; 2] {
        let ((to_first, at_first), (to_second, at_second)) = (channel(), channel());
        [(to_second, at_first), (to_first, at_second)].map(|(to_other, from_other)| Self {
            to_other,
            from_other,
            busy_cores,
        })
    }
}

impl Companion for InStep<'_> {
    /// It does not wait once the other side has ended.
    fn between_steps(&mut self) {
        let has_come = &AtomicBool::new(false);
        thread::scope(|scope| {
            for &core in self.busy_cores {
                scope.spawn(move || {
                    let is_pinned = pin(&[core]).is_ok();
                    while is_pinned && !has_come.load(Ordering::Relaxed) {}
                });
            }
            let _ = (self.to_other.send(()), self.from_other.recv());
            has_come.store(true, Ordering::Relaxed);
        });
    }
}
