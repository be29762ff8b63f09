//! Locking the caches.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// These maps are whole after every step, so a panic elsewhere leaves them usable.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
