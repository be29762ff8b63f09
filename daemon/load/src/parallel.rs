//! Loading several things at once.

use std::panic::resume_unwind;
use std::thread;

/// Maps in order, on threads of its own: a load waits on disks and servers, and its reader needs the shared pool.
pub(crate) fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    threads: usize,
    map: impl Fn(&T) -> U + Sync,
) -> Vec<U> {
    let mut shares = items.chunks(items.len().div_ceil(threads).max(1));
    let (own, map) = (shares.next().unwrap_or_default(), &map);
    thread::scope(|scope| {
        let others: Vec<_> =
            shares.map(|share| scope.spawn(move || Vec::from_iter(share.iter().map(map)))).collect();
        let results =
            others.into_iter().flat_map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        own.iter().map(map).chain(results).collect()
    })
}

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}
