//! The handle through which a load is watched and cancelled.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Shared between the threads that load and whoever waits for them.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    expected: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// Announces `bytes` more to read.
    pub fn expect(&self, bytes: u64) {
        self.expected.fetch_add(bytes, Relaxed);
    }

    pub fn advance(&self, bytes: u64) {
        self.done.fetch_add(bytes, Relaxed);
    }

    pub fn bytes_done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// From 0 to 1, or `None` when the size is unknown, as with a pipe.
    pub fn fraction(&self) -> Option<f64> {
        let expected = self.expected.load(Relaxed);
        (expected > 0).then(|| (self.bytes_done() as f64 / expected as f64).min(1.0))
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}
