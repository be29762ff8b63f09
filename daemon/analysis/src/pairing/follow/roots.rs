//! Inferring where each side was checked out.
//!
//! Two files that end alike and share a function name vote for what is left of their paths as a pair of
//! roots. There may be several true pairs: the checkout, the toolchain, a virtual environment.

use flameline_symbols::path_key::{in_library, is_library};
use rustc_hash::{FxHashMap, FxHashSet};

use super::path::{Path, join};

/// A prefix of each side's paths. Each is empty or ends in a slash.
type Roots<'a> = [&'a str; 2];

/// Only so many folders of a path are tried as its root, which bounds the work on absurd paths.
const DEEPEST: usize = 64;

pub(super) fn pair_across_roots(paths: &mut [Path]) {
    let pairs = {
        let votes = votes(paths);
        let roots = believable(&votes, paths);
        let unpaired =
            |side| paths.iter().enumerate().filter(move |(_, p)| p.side == side && p.partner.is_none());
        let current: FxHashMap<&str, usize> =
            unpaired(1).map(|(index, path)| (path.key.as_str(), index)).collect();
        let partners = |path: &Path| -> Vec<usize> {
            let moves = folders(&path.key)
                .flat_map(|folder| roots.get(folder).into_iter().flatten().map(move |to| (folder, to)));
            let mut found: Vec<usize> = moves
                .filter_map(|(from, to)| {
                    current.get(format!("{to}{}", &path.key[from.len()..]).as_str()).copied()
                })
                .collect();
            found.sort_unstable();
            found.dedup();
            found
        };
        let candidates: Vec<(usize, Vec<usize>)> =
            unpaired(0).map(|(index, path)| (index, partners(path))).collect();
        sole_partners(&candidates)
    };
    pairs.into_iter().for_each(|pair| join(paths, pair));
}

/// The pairs in which neither file has another candidate.
fn sole_partners(candidates: &[(usize, Vec<usize>)]) -> Vec<[usize; 2]> {
    let mut claims: FxHashMap<usize, u32> = FxHashMap::default();
    for &partner in candidates.iter().flat_map(|(_, partners)| partners) {
        *claims.entry(partner).or_default() += 1;
    }
    let sole = |(index, partners): &(usize, Vec<usize>)| match partners[..] {
        [partner] if claims[&partner] == 1 => Some([*index, partner]),
        _ => None,
    };
    candidates.iter().filter_map(sole).collect()
}

/// The prefixes of a path that are whole folders, shortest first, starting with the empty one.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(path.match_indices('/').map(|(slash, _)| &path[..=slash])).take(DEEPEST)
}

fn votes(paths: &[Path]) -> FxHashMap<Roots<'_>, u32> {
    let unpaired = || paths.iter().enumerate().filter(|(_, path)| path.partner.is_none());
    let mut by_ending: FxHashMap<&str, [Vec<usize>; 2]> = FxHashMap::default();
    for (index, path) in unpaired() {
        for folder in folders(&path.key) {
            by_ending.entry(&path.key[folder.len()..]).or_default()[path.side].push(index);
        }
    }
    // A file's best match is the one with the longest shared ending, if only one has it.
    let best_match = |index: usize| {
        let path = &paths[index];
        let mut endings = folders(&path.key).map(|folder| &path.key[folder.len()..]);
        let ending = endings.find(|ending| !by_ending[ending][1 - path.side].is_empty())?;
        let [other] = by_ending[ending][1 - path.side][..] else { return None };
        Some((other, ending))
    };
    let mut votes = FxHashMap::default();
    for (index, baseline) in unpaired().filter(|(_, path)| path.side == 0) {
        let Some((other, ending)) = best_match(index) else { continue };
        let current = &paths[other];
        let is_mutual = best_match(other).is_some_and(|(back, _)| back == index);
        // A library's `utils.py` is neither the checkout's nor another library's.
        let may_end_so =
            |path: &Path| in_library(&path.key).is_none_or(|whole| whole == ending && whole.contains('/'));
        let is_same_kind = may_end_so(baseline) && may_end_so(current);
        if is_mutual && is_same_kind && !baseline.names.is_disjoint(&current.names) {
            let roots = [baseline, current].map(|path| &path.key[..path.key.len() - ending.len()]);
            *votes.entry(roots).or_default() += 1;
        }
    }
    votes
}

/// From each baseline root to the current roots that it is believed to have become.
fn believable<'a>(votes: &FxHashMap<Roots<'a>, u32>, paths: &[Path]) -> FxHashMap<&'a str, Vec<&'a str>> {
    let mut by_root: [FxHashMap<&str, Vec<(u32, Roots<'_>)>>; 2] = Default::default();
    for (&roots, &count) in votes.iter().filter(|(roots, _)| !roots.contains(&"")) {
        (0..2).for_each(|side| by_root[side].entry(roots[side]).or_default().push((count, roots)));
    }
    for rivals in by_root.iter_mut().flat_map(|roots| roots.values_mut()) {
        rivals.sort_unstable_by(|a, b| b.cmp(a));
        rivals.truncate(2);
    }
    // Under `/old/` and `/new/`, the files `/old/a/x.py` and `/new/b/x.py` are two files, not one that moved.
    let has_rival = |roots: Roots<'_>, count: u32| {
        (0..2).any(|side| {
            let around = folders(roots[side]).filter_map(|folder| by_root[side].get(folder)).flatten();
            around.filter(|(_, rival)| *rival != roots).any(|(rival_count, rival)| {
                *rival_count >= count || roots[1 - side].starts_with(rival[1 - side])
            })
        })
    };
    let unmoved = unmoved_folders(paths);
    let mut believed: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for (&roots, &count) in votes {
        let is_one_checkout = !roots.contains(&"") && unmoved.contains(common_folder(roots));
        if !has_rival(roots, count) && !is_one_checkout {
            believed.entry(roots[0]).or_default().push(roots[1]);
        }
    }
    believed
}

/// The folders above the checkout's files that are at one path on both sides. Two folders in such a folder
/// are parts of one checkout, and not two checkouts.
fn unmoved_folders(paths: &[Path]) -> FxHashSet<&str> {
    let is_own = |path: &&Path| path.partner.is_some() && !path.key.is_empty() && !is_library(&path.key);
    let own = paths.iter().filter(is_own);
    let folders = own.flat_map(|path| folders(&path.key).skip(if path.key.starts_with('/') { 2 } else { 0 }));
    folders.collect()
}

fn common_folder<'a>([baseline, current]: Roots<'a>) -> &'a str {
    // An absolute and a relative path have nothing in common, not even the empty folder.
    if baseline.starts_with('/') != current.starts_with('/') {
        return "/";
    }
    folders(baseline).take_while(|folder| current.starts_with(folder)).last().unwrap_or("")
}
