//! Gives both runs of a pair the same layout of memory, and each pair another.
//!
//! Linux puts a program's libraries and allocations at random addresses, and that alone moves the time of a Python
//! program by 3%. Within a pair, it is noise. But one layout for all pairs would be a bias that no interval shows.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::process::Command;

use nix::sys::personality::{self, Persona};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The libraries start below the room that is kept for the stack. That is at least so large, and more if the limit is.
const LEAST_ROOM: u64 = 128 << 20;
const PAGE: u64 = 4096;
/// So many layouts differ in the bits of an address that caches and branch predictors go by.
const LAYOUTS: u64 = 1 << 14;
const PADDING: &str = "FLAMELINE_PADDING";

/// For the programs that this process starts. Where the system forbids either step, they stay random.
pub(super) fn choose(number: u64, command: &mut Command) {
    place_stack(number / LAYOUTS % PAGE, command);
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

/// The stack starts below the arguments and the environment, which hold each side's own paths. With fixed addresses,
/// each side would thus keep its own place within a page, and that has moved a Python program's time by 7%.
fn place_stack(place: u64, command: &mut Command) {
    let mut variables = BTreeMap::from_iter(std::env::vars_os().map(|(name, value)| (name, Some(value))));
    variables.extend(command.get_envs().map(|(name, value)| (name.into(), value.map(OsStr::to_owned))));
    variables.remove(OsStr::new(PADDING));
    let variables = variables.iter().filter_map(|(name, value)| Some(name.len() + 1 + value.as_ref()?.len()));
    let words = command.get_args().chain([command.get_program()]).map(OsStr::len);
    // Each text has a closing zero and a pointer.
    let used: usize = variables.chain(words).map(|length| length + 1 + size_of::<usize>()).sum();
    let padding = (place + PAGE - used as u64 % PAGE) % PAGE;
    command.env(PADDING, "x".repeat(padding as usize));
}
