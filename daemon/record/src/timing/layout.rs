//! Gives both runs of a pair the same layout of memory, and each pair another.
//!
//! Linux puts a program's libraries and allocations at random addresses, and that alone moves the time of a Python
//! program by 3%. Within a pair, it is noise. But one layout for all pairs would be a bias that no interval shows.

use nix::sys::personality::{self, Persona};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The libraries start below the room that is kept for the stack. That is at least so large, and more if the limit is.
const LEAST_ROOM: u64 = 128 << 20;
const PAGE: u64 = 4096;
/// So many layouts differ in the bits of an address that caches and branch predictors go by.
const LAYOUTS: u64 = 1 << 14;

/// For the programs that this process starts. Where the system forbids either step, they stay random.
pub(super) fn choose(number: u64) {
    let usual = getrlimit(Resource::Stack);
    // With no limit, Linux lays memory out in another way.
    let Some(limit) = usual.current else { return };
    let room = limit.max(LEAST_ROOM) + PAGE * (number % LAYOUTS);
    if setrlimit(Resource::Stack, Rlimit { current: Some(room), ..usual }).is_ok()
        && personality::get().and_then(|it| personality::set(it | Persona::ADDR_NO_RANDOMIZE)).is_err()
    {
        let _ = setrlimit(Resource::Stack, usual);
    }
}
