//! A recorded file of one side, and its partner on the other.

use rustc_hash::FxHashSet;

pub(super) struct Path {
    pub side: usize,
    pub clean: String,
    /// Without noise, unless that would make it equal to another path of its side.
    pub key: String,
    /// The numbers of the names of its functions.
    pub names: FxHashSet<u32>,
    pub partner: Option<usize>,
}

pub(super) fn join(paths: &mut [Path], [baseline, current]: [usize; 2]) {
    paths[baseline].partner = Some(current);
    paths[current].partner = Some(baseline);
}
