//! Giving freed memory back to the system.
//!
//! glibc keeps what a process frees, so a daemon would stay as large as the largest profile that it ever held.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Long enough for a burst of reloads to reuse its own memory, and for the rest of a comparison to be dropped.
const DELAY: Duration = Duration::from_secs(1);

static IS_DUE: AtomicBool = AtomicBool::new(false);

/// A part of something large. Soon after it is dropped, the memory that is free by then goes back.
pub struct TrimOnDrop;

impl Drop for TrimOnDrop {
    fn drop(&mut self) {
        if !IS_DUE.swap(true, Relaxed) {
            _ = std::thread::Builder::new().spawn(|| {
                std::thread::sleep(DELAY);
                IS_DUE.store(false, Relaxed);
                allocator::trim();
            });
        }
    }
}

pub use allocator::configure;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod allocator {
    pub fn configure() {
        // Left to itself, glibc raises this threshold as blocks are freed, and then keeps up to 64 MiB a thread.
        set(libc::M_MMAP_THRESHOLD, 1 << 20);
        // Small blocks must merge as they are freed. If `trim` has to merge them, they join the free end of their
        // thread's heap, which it shortens for the main thread alone.
        set(libc::M_MXFAST, 0);
    }

    fn set(option: libc::c_int, value: libc::c_int) {
        // SAFETY: it takes two numbers and only changes a setting, under the allocator's lock.
        unsafe { libc::mallopt(option, value) };
    }

    pub fn trim() {
        // SAFETY: it takes no pointer and only touches free blocks, under the allocator's locks.
        unsafe { libc::malloc_trim(0) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod allocator {
    pub fn configure() {}
    pub fn trim() {}
}
