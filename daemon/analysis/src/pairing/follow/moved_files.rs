//! Pairing a file that was moved or renamed, by the functions in it and who calls them.

use flameline_symbols::path_key::is_library;
use rustc_hash::FxHashMap;

use super::calls::{Calls, Likeness};
use super::path::{Path, join};
use super::{Evidence, Style};

/// One side's entries of one name.
#[derive(Clone, Default)]
struct Named {
    path: Option<usize>,
    /// They are in more than one file, so the name says nothing of which is which.
    is_spread: bool,
    entries: Vec<u32>,
}

/// What the names that two files share say.
#[derive(Default)]
struct Votes {
    shared: usize,
    same_callers: usize,
    same_callees: usize,
    same_line: usize,
    against: usize,
}

/// `path_of` and `names` are by entry.
pub(super) fn pair(evidence: &Evidence<'_>, paths: &mut [Path], path_of: &[usize], names: &[u32]) {
    let may_have_moved =
        |path: &Path| path.partner.is_none() && !path.key.is_empty() && !is_library(&path.key);
    let is_candidate: Vec<bool> = paths.iter().map(may_have_moved).collect();
    let mut by_name: FxHashMap<u32, [Named; 2]> = FxHashMap::default();
    for (entry, (&path, &name)) in (0..).zip(path_of.iter().zip(names)) {
        if is_candidate[path] && evidence.key(entry).style == Style::Named {
            let named = &mut by_name.entry(name).or_default()[paths[path].side];
            named.is_spread |= named.path.replace(path).is_some_and(|known| known != path);
            named.entries.push(entry);
        }
    }
    let mut sizes = vec![0; paths.len()];
    by_name.values().flatten().filter_map(|named| named.path).for_each(|path| sizes[path] += 1);

    let mut votes: FxHashMap<[usize; 2], Votes> = FxHashMap::default();
    for sides in by_name.values().filter(|sides| sides.iter().all(|named| !named.is_spread)) {
        let [Some(from), Some(to)] = sides.each_ref().map(|named| named.path) else { continue };
        let calls = |named: &Named| {
            named.entries.iter().map(|&it| evidence.calls(it)).fold(Calls::default(), Calls::union)
        };
        let line = |named: &Named| {
            named.entries.iter().filter_map(|&it| evidence.catalog.entries[it as usize].identity.line).min()
        };
        let ([baseline, current], [old_line, new_line]) =
            (sides.each_ref().map(calls), sides.each_ref().map(line));
        let votes = votes.entry([from, to]).or_default();
        votes.shared += 1;
        votes.same_callers += usize::from(baseline.callers.is_mostly(current.callers));
        votes.same_callees += usize::from(baseline.callees.is_mostly(current.callees));
        votes.same_line += usize::from(old_line.is_some() && old_line == new_line);
        votes.against += usize::from(baseline.likeness(current) == Likeness::Unlike);
    }
    let is_sure = |&(&[from, to], votes): &(&[usize; 2], &Votes)| {
        let file_name = |path: usize| paths[path].key.rsplit('/').next();
        let signs = usize::from(file_name(from) == file_name(to)) + votes.same_line + votes.same_callees;
        2 * votes.shared > sizes[from].min(sizes[to])
            && votes.same_callers > votes.against
            && 2 * votes.same_callers + signs >= 4
    };
    let pairs: Vec<[usize; 2]> = votes.iter().filter(is_sure).map(|(&pair, _)| pair).collect();
    let mut claims = vec![0; paths.len()];
    pairs.iter().flatten().for_each(|&path| claims[path] += 1);
    pairs
        .into_iter()
        .filter(|pair| pair.iter().all(|&path| claims[path] == 1))
        .for_each(|pair| join(paths, pair));
}
