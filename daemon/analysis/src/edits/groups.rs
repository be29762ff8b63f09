//! Which hunks are priced together, and which accounts count towards them.

use super::proofs::Proven;
use super::{EditMap, Target};

/// Indices of hunks, in order and in one file, and of the accounts that count towards them.
pub(super) type Group = (Vec<usize>, Vec<usize>);

/// An account, as far as the grouping needs it.
pub(super) struct Charged<'m> {
    pub target: &'m Target,
    pub delta: f64,
    pub stands_out: bool,
}

/// Each hunk with the accounts that count towards it. The untouched lines near a hunk count only if they changed, or
/// if its own lines have no weight, and hunks that share such a change become one group. So do the sets of hunks that
/// another profile, of a case or of the allocations, could not tell apart. A hunk that never ran is near nothing.
pub(super) fn group(
    map: &EditMap,
    items: &[Charged],
    together: &[Vec<usize>],
    never_ran: impl Fn(usize) -> bool,
) -> Vec<Group> {
    let mut groups: Vec<Group> = (0..map.hunks.len()).map(|hunk| (vec![hunk], Vec::new())).collect();
    let mut group_of: Vec<usize> = (0..map.hunks.len()).collect();
    let mut direct = vec![None; map.hunks.len()];
    for (at, item) in items.iter().enumerate() {
        if let &Target::Changed(hunk) = item.target {
            direct[hunk] = Some(at);
            groups[hunk].1.push(at);
        }
    }
    for (at, item) in items.iter().enumerate() {
        let Target::Near(near) = item.target else { continue };
        let near = Vec::from_iter(near.iter().copied().filter(|&hunk| !never_ran(hunk)));
        let agrees = |hunk: &usize| {
            direct[*hunk].is_some_and(|own| items[own].stands_out && items[own].delta * item.delta > 0.0)
        };
        let hunks: Vec<usize> = match (items[at].stands_out, &near[..]) {
            (_, []) => continue,
            (true, _) if near.iter().any(agrees) => near.iter().copied().filter(agrees).take(1).collect(),
            (true, _) => {
                // A function that moved has its old place in another file.
                let is_current = |hunk: &&usize| !map.hunks[**hunk].lines[1].is_empty();
                let file = &map.hunks[*near.iter().find(is_current).unwrap_or(&near[0])].paths;
                near.iter().copied().filter(|&hunk| map.hunks[hunk].paths == *file).collect()
            }
            (false, &[only]) if direct[only].is_none_or(|own| !items[own].stands_out) => vec![only],
            _ => continue,
        };
        let first = join(&mut groups, &mut group_of, &hunks);
        groups[first].1.push(at);
    }
    for hunks in together {
        // Where the whole's profile points to one of them, it has told them apart.
        if !hunks.iter().any(|&hunk| direct[hunk].is_some_and(|own| items[own].stands_out)) {
            join(&mut groups, &mut group_of, hunks);
        }
    }
    groups.retain(|(hunks, _)| !hunks.is_empty());
    groups
}

/// Makes one group of those that the hunks are in, and gives its index.
fn join(groups: &mut [Group], group_of: &mut [usize], hunks: &[usize]) -> usize {
    let first = group_of[hunks[0]];
    for &hunk in hunks {
        let other = group_of[hunk];
        if other != first {
            let (hunks, members) = std::mem::take(&mut groups[other]);
            hunks.iter().for_each(|&hunk| group_of[hunk] = first);
            groups[first].0.extend(hunks);
            groups[first].1.extend(members);
        }
    }
    groups[first].0.sort_unstable();
    first
}

/// An experiment has told its hunks from the others of their group. The group's weight stays with the one that holds
/// the cost, or else with those that were not tried.
pub(super) fn apart(groups: Vec<Group>, proven: [&Proven; 2]) -> Vec<Group> {
    let mut all = Vec::new();
    for (mut hunks, members) in groups {
        let tried = Vec::from_iter(
            hunks.extract_if(.., |hunk| proven.iter().any(|it| it.by_hunk.contains_key(hunk))),
        );
        let heir = tried.iter().copied().find(|&hunk| proven[0].holds(hunk));
        let heir = heir.or(tried.first().copied().filter(|_| hunks.is_empty()));
        all.extend(
            tried
                .into_iter()
                .map(|hunk| (vec![hunk], if heir == Some(hunk) { members.clone() } else { Vec::new() })),
        );
        all.extend((!hunks.is_empty()).then(|| (hunks, if heir.is_some() { Vec::new() } else { members })));
    }
    all
}
