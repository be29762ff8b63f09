//! From the weight that hunks are charged for to their costs.

use rustc_hash::FxHashMap;

use super::charge::{Account, accounts};
use super::in_cases::{self, InCase};
use super::suspects::suspects;
use super::{EditMap, Hunk, Target};
use crate::cost::Part;
use crate::{Changes, Comparison, Culprit, Difference, RowId, Weights};

#[derive(Clone, Debug)]
pub struct Prices {
    /// Every hunk is in one of them. The largest is first.
    pub hunks: Vec<Hunk>,
    /// The part of the whole that no hunk explains.
    pub elsewhere: Difference,
    /// The culprits that lie mostly in stacks which touch no edit.
    pub unexplained: Vec<Culprit>,
    /// The hunks that may be behind `elsewhere`, the likeliest first.
    pub suspects: Vec<usize>,
}

/// An account while work that only moved is taken out of it.
struct Item<'m> {
    account: Account<'m>,
    part: Part,
    /// The owner whose weight in it changed the most.
    owner: Option<RowId>,
}

impl Prices {
    /// `None` if the comparison has no [`Changes`].
    pub fn new(comparison: &Comparison, map: &EditMap) -> Option<Self> {
        let changes = comparison.changes()?;
        let mut items: Vec<Item> = accounts(comparison, changes, map)
            .into_iter()
            .map(|it| Item::new(comparison, changes, it))
            .collect();
        cancel_moved_code(changes, map, &mut items);
        cancel_within_owners(changes, &mut items);

        let sum = |members: &[usize]| {
            let mut part = members.iter().map(|&at| items[at].part).reduce(Part::plus).unwrap_or_default();
            if changes.is_measured && members.len() > 1 {
                let mut series = comparison.series_of(|_, _| 0.0);
                members.iter().for_each(|&at| series.add_all(&items[at].account.series));
                part = part.or_as_one(changes.part(&series, None));
            }
            let is_most_of = |culprit: &Culprit| {
                let own = members
                    .iter()
                    .map(|&at| &items[at])
                    .filter(|item| item.owner.is_some() && item.owner == culprit.owner);
                [own.map(|item| item.part.delta()).sum(), part.delta()]
                    .iter()
                    .all(|delta| delta / culprit.difference.weights.delta() >= 0.5)
            };
            part.is_confirmed = changes.culprits.iter().any(is_most_of);
            part
        };
        let parts: Vec<Part> = (0..items.len()).map(|at| sum(&[at])).collect();
        let standing: Vec<bool> = changes.judge_parts(&parts).iter().map(|it| it.stands_out).collect();
        let in_cases = in_cases::find(comparison, changes, map);
        let groups = group(map, &items, &standing, &in_cases);
        let mut differences =
            changes.judge_parts(&groups.iter().map(|(_, members)| sum(members)).collect::<Vec<_>>());
        changes.hold_to_clock(&mut Vec::from_iter(&mut differences));

        let mut explained: FxHashMap<RowId, f64> = FxHashMap::default();
        let mut hunks = Vec::new();
        for ((of_group, members), difference) in groups.into_iter().zip(differences) {
            let in_cases = in_cases.iter().filter(|it| match difference.stands_out {
                true => it.hunks.iter().any(|hunk| of_group.contains(hunk)),
                false => it.hunks.iter().all(|hunk| of_group.contains(hunk)),
            });
            let difference =
                in_cases::sum(in_cases.clone()).filter(|_| !difference.stands_out).unwrap_or(difference);
            let cases = in_cases.map(|it| it.case).collect();
            let accounts = || members.iter().map(|&at| &items[at].account);
            for (&owner, &weights) in accounts().flat_map(|it| &it.by_owner).filter(|_| difference.stands_out)
            {
                *explained.entry(owner).or_default() += changes.for_same_work(weights).delta();
            }
            let size =
                |weights: &Weights| changes.for_same_work(*weights).delta() * difference.weights.delta();
            let functions = accounts().flat_map(|it| &it.by_function).filter(|_| difference.stands_out);
            let largest = functions.max_by(|a, b| size(a.1).total_cmp(&size(b.1)).then(a.0.cmp(b.0)));
            let function = largest
                .and_then(|(name, _)| name.map(String::from))
                .or_else(|| map.hunks[of_group[0]].function.clone());
            let owners =
                members.iter().filter_map(|&at| items[at].owner).filter(|_| difference.stands_out).collect();
            let (first, last) = (&map.hunks[of_group[0]], &map.hunks[of_group[of_group.len() - 1]]);
            let lines = [0, 1].map(|side| first.lines[side].start..last.lines[side].end);
            let (paths, excerpt) = (first.paths.clone(), Vec::new());
            hunks.push(Hunk { parts: of_group, paths, lines, function, owners, difference, cases, excerpt });
        }
        let rank = |it: &Hunk| if it.difference.stands_out && it.difference.rose() { f64::MAX } else { 0.0 };
        hunks.sort_by(|a, b| {
            rank(b).total_cmp(&rank(a)).then(b.difference.cost.percent.total_cmp(&a.difference.cost.percent))
        });

        let is_explained = |culprit: &&Culprit| {
            let by_hunks = culprit.owner.and_then(|owner| explained.get(&owner));
            by_hunks.is_some_and(|delta| delta / culprit.difference.weights.delta() >= 0.5)
        };
        let unexplained: Vec<Culprit> =
            changes.in_order().filter(|culprit| !is_explained(culprit)).copied().collect();
        let by_hunks =
            hunks.iter().filter(|it| it.difference.stands_out).map(|it| it.difference.weights.delta()).sum();
        let elsewhere = changes.remainder(by_hunks, &unexplained);
        let suspects = if elsewhere.stands_out {
            suspects(comparison, map, &hunks, (&elsewhere, &unexplained))
        } else {
            Vec::new()
        };
        Some(Self { hunks, elsewhere, unexplained, suspects })
    }

    /// The hunks whose cost is beyond noise: those that rose, the largest first, and then the largest gains.
    pub fn standing(&self) -> impl Iterator<Item = &Hunk> + Clone {
        let standing = self.hunks.iter().filter(|hunk| hunk.difference.stands_out);
        standing
            .clone()
            .filter(|it| it.difference.rose())
            .chain(standing.rev().filter(|it| !it.difference.rose()))
    }
}

impl<'m> Item<'m> {
    fn new(comparison: &Comparison, changes: &Changes, account: Account<'m>) -> Self {
        let size = |weights: &Weights| changes.for_same_work(*weights).delta().abs();
        let by_size = |a: &(&RowId, &Weights), b: &(&RowId, &Weights)| {
            size(a.1).total_cmp(&size(b.1)).then_with(|| comparison.compare_identities(*a.0, *b.0))
        };
        let owner = account.by_owner.iter().max_by(by_size).map(|(&owner, _)| owner);
        Self { part: changes.part(&account.series, owner), owner, account }
    }

    fn has(&self, hunk: usize) -> bool {
        self.account.target.hunks().contains(&hunk)
    }
}

/// Code that one hunk deleted and another added costs the second only what it costs more there.
fn cancel_moved_code(changes: &Changes, map: &EditMap, items: &mut [Item]) {
    let changed: Vec<usize> = (0..items.len()).filter(|&at| changes.is_large(&items[at].part)).collect();
    for &[from, to] in &map.alike {
        for (&fell, &rose) in changed.iter().flat_map(|fell| changed.iter().map(move |rose| (fell, rose))) {
            if items[fell].has(from) && items[rose].has(to) {
                offset(items, fell, rose);
            }
        }
    }
}

/// Where an owner did not change, what its hunks added and took away is one refactoring.
fn cancel_within_owners(changes: &Changes, items: &mut [Item]) {
    let mut by_owner: FxHashMap<Option<RowId>, Vec<usize>> = FxHashMap::default();
    for (at, item) in items.iter().enumerate() {
        // Owners between which work moved did not change either, so they are taken together.
        let is_culprit = |owner: &RowId| changes.culprits.iter().any(|culprit| culprit.owner == Some(*owner));
        let key = item.owner.filter(|owner| is_culprit(owner) || !changes.had_work_moved(*owner));
        by_owner.entry(key).or_default().push(at);
    }
    for (owner, mut members) in by_owner {
        let culprit = changes.culprits.iter().find(|culprit| owner.is_some() && culprit.owner == owner);
        members.sort_by(|&a, &b| items[a].part.delta().total_cmp(&items[b].part.delta()));
        let falling: Vec<usize> =
            members.iter().copied().take_while(|&at| items[at].part.delta() < 0.0).collect();
        for fell in falling {
            // In an owner that did change, only a rise and a fall of one size are taken for the same work.
            let fall = -items[fell].part.delta();
            let mut rising: Vec<usize> =
                members.iter().copied().filter(|&at| items[at].part.delta() > 0.0).collect();
            rising.sort_by(|&a, &b| {
                (items[a].part.delta() - fall).abs().total_cmp(&(items[b].part.delta() - fall).abs())
            });
            let is_same_hunk =
                |at: usize| items[at].account.target.hunks() == items[fell].account.target.hunks();
            let is_same_size = |at: usize| (0.8..1.25).contains(&(items[at].part.delta() / fall));
            rising.retain(|&at| culprit.is_none() || is_same_hunk(at) || is_same_size(at));
            rising.into_iter().for_each(|rose| offset(items, fell, rose));
        }
    }
}

fn offset(items: &mut [Item], fell: usize, rose: usize) {
    let (from, to) = (items[fell].part, items[rose].part);
    let moved = to.delta().min(-from.delta());
    if moved > 0.0 {
        (items[fell].part, items[rose].part) = (from.with_moved(-moved, &to), to.with_moved(moved, &from));
    }
}

/// Each hunk with the items that count towards it. The untouched lines near a hunk count only if they changed, or
/// if its own lines have no weight, and hunks that share such a change become one group. So do those that a case's
/// own profile could not tell apart.
fn group(
    map: &EditMap,
    items: &[Item],
    standing: &[bool],
    in_cases: &[InCase],
) -> Vec<(Vec<usize>, Vec<usize>)> {
    let mut groups: Vec<(Vec<usize>, Vec<usize>)> =
        (0..map.hunks.len()).map(|hunk| (vec![hunk], Vec::new())).collect();
    let mut group_of: Vec<usize> = (0..map.hunks.len()).collect();
    let mut direct = vec![None; map.hunks.len()];
    for (at, item) in items.iter().enumerate() {
        if let &Target::Changed(hunk) = item.account.target {
            direct[hunk] = Some(at);
            groups[hunk].1.push(at);
        }
    }
    for (at, item) in items.iter().enumerate() {
        let Target::Near(near) = item.account.target else { continue };
        let agrees = |hunk: &usize| {
            direct[*hunk]
                .is_some_and(|own| standing[own] && items[own].part.delta() * item.part.delta() > 0.0)
        };
        let hunks: Vec<usize> = match (standing[at], &near[..]) {
            (true, _) if near.iter().any(agrees) => near.iter().copied().filter(agrees).take(1).collect(),
            (true, _) => {
                // A function that moved has its old place in another file.
                let is_current = |hunk: &&usize| !map.hunks[**hunk].lines[1].is_empty();
                let file = &map.hunks[*near.iter().find(is_current).unwrap_or(&near[0])].paths;
                near.iter().copied().filter(|&hunk| map.hunks[hunk].paths == *file).collect()
            }
            (false, &[only]) if direct[only].is_none_or(|own| !standing[own]) => vec![only],
            _ => continue,
        };
        let first = join(&mut groups, &mut group_of, &hunks);
        groups[first].1.push(at);
    }
    for found in in_cases {
        // Where the whole's profile points to one of them, it has told them apart.
        if !found.hunks.iter().any(|&hunk| direct[hunk].is_some_and(|own| standing[own])) {
            join(&mut groups, &mut group_of, &found.hunks);
        }
    }
    groups.retain(|(hunks, _)| !hunks.is_empty());
    groups
}

/// Makes one group of those that the hunks are in, and gives its index.
fn join(groups: &mut [(Vec<usize>, Vec<usize>)], group_of: &mut [usize], hunks: &[usize]) -> usize {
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
