//! From the weight that hunks are charged for to their costs.

use rustc_hash::FxHashMap;

use super::charge::{Account, accounts};
use super::counted::{Counted, Reach, shares_of_collection};
use super::groups::{Charged, apart, group};
use super::in_cases;
use super::proofs::{Proven, ProvenFile};
use super::suspects::suspects;
use super::{EditMap, Hunk};
use crate::cost::Part;
use crate::{Changes, Comparison, Culprit, Difference, RowId, Series, Verdict, Weights};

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
    /// The files with no hunks that were proven to hold a cost in time.
    pub files: Vec<ProvenFile>,
    /// `None` if no edit of code was counted.
    pub reach: Option<Reach>,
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
        let (accounts, untouched) = accounts(comparison, changes, map);
        let mut items = Vec::from_iter(accounts.into_iter().map(|it| Item::new(comparison, changes, it)));
        cancel_new_frames(changes, &untouched, &mut items);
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
        let charged = Vec::from_iter(items.iter().zip(changes.judge_parts(&parts)).map(|(item, it)| {
            Charged { target: item.account.target, delta: item.part.delta(), stands_out: it.stands_out }
        }));
        let in_cases = in_cases::find(comparison, changes, map);
        let [proven, in_memory] = Proven::new(comparison, map);
        let counted = Counted::new(comparison, map);
        let together =
            Vec::from_iter(in_cases.iter().map(|it| it.hunks.clone()).chain(counted.allocating_together()));
        let groups =
            apart(group(map, &charged, &together, |hunk| counted.never_ran(hunk)), [&proven, &in_memory]);
        let mut differences =
            changes.judge_parts(&groups.iter().map(|(_, members)| sum(members)).collect::<Vec<_>>());
        changes.hold_to_clock(&mut Vec::from_iter(&mut differences));

        let is_proven = |at: usize| [&proven, &in_memory].iter().any(|it| it.holds(groups[at].0[0]));
        let allocated = counted
            .allocated(&groups, |at| 2 * u8::from(is_proven(at)) + u8::from(differences[at].stands_out));
        let collection = shares_of_collection(comparison, changes, &allocated);

        let mut explained: FxHashMap<RowId, f64> = FxHashMap::default();
        let mut hunks = Vec::new();
        for (at, ((of_group, members), difference)) in groups.into_iter().zip(differences).enumerate() {
            let in_cases = in_cases.iter().filter(|it| match difference.stands_out {
                true => it.hunks.iter().any(|hunk| of_group.contains(hunk)),
                false => it.hunks.iter().all(|hunk| of_group.contains(hunk)),
            });
            let difference =
                in_cases::sum(in_cases.clone()).filter(|_| !difference.stands_out).unwrap_or(difference);
            let collection =
                collection.as_ref().and_then(|(collector, shares)| Some((collector.owner?, shares[at]?)));
            let difference = match collection {
                Some((_, share)) if difference.stands_out => difference.plus(share),
                Some((_, share)) => share,
                None => difference,
            };
            let difference = proven.correct(&of_group, difference);
            let collection = collection.filter(|_| difference.stands_out);
            if let Some((collector, share)) = collection {
                *explained.entry(collector).or_default() += share.weights.delta();
            }
            let [proof, memory_proof] = [&proven, &in_memory].map(|it| it.by_hunk.get(&of_group[0]).cloned());
            let mut cases = Vec::from_iter(in_cases.map(|it| it.case).filter(|_| difference.stands_out));
            cases.extend(proof.iter().flat_map(|proof| &proof.cases));
            cases.sort_unstable();
            cases.dedup();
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
            let owners = members.iter().filter_map(|&at| items[at].owner).filter(|_| difference.stands_out);
            let owners = owners.chain(collection.map(|(collector, _)| collector)).collect();
            let (first, last) = (&map.hunks[of_group[0]], &map.hunks[of_group[of_group.len() - 1]]);
            let lines = [0, 1].map(|side| first.lines[side].start..last.lines[side].end);
            let (paths, excerpt) = (first.paths.clone(), Vec::new());
            hunks.push(Hunk {
                reached: counted.reached(&of_group),
                executions: counted.executions(&of_group),
                allocated: allocated[at],
                parts: of_group,
                paths,
                lines,
                function,
                owners,
                difference,
                cases,
                proof,
                memory_proof,
                excerpt,
            });
        }
        let rank = |it: &Hunk| if it.difference.stands_out && it.difference.rose() { f64::MAX } else { 0.0 };
        hunks.sort_by(|a, b| {
            rank(b).total_cmp(&rank(a)).then(b.difference.cost.percent.total_cmp(&a.difference.cost.percent))
        });

        let is_explained = |culprit: &&Culprit| {
            let by_hunks = culprit.owner.and_then(|owner| explained.get(&owner));
            by_hunks.is_some_and(|delta| delta / culprit.difference.weights.delta() >= 0.5)
        };
        let mut unexplained: Vec<Culprit> =
            changes.in_order().filter(|culprit| !is_explained(culprit)).copied().collect();
        if proven.is_complete {
            // A cause may lie far from where its cost is spent.
            let risen = Vec::from_iter(unexplained.extract_if(.., |culprit| culprit.difference.rose()));
            let mut causes = hunks.iter_mut().filter(|it| it.proven().is_some() && it.difference.rose());
            if let (Some(only), None) = (causes.next(), causes.next()) {
                only.owners.extend(risen.iter().filter_map(|culprit| culprit.owner));
            }
        }
        let inferred = hunks.iter().filter(|it| it.difference.stands_out && it.proven().is_none());
        let by_hunks = proven.delta + inferred.map(|it| it.difference.weights.delta()).sum::<f64>();
        let mut elsewhere = changes.remainder(by_hunks, &unexplained);
        // Causes that multiply each other take back more than all, between them.
        if proven.is_complete
            && (!elsewhere.rose() || hunks.iter().all(|it| it.proven().is_none_or(|it| !it.is_of_cases)))
        {
            (elsewhere.stands_out, elsewhere.cost.verdict) = (false, Verdict::Noise);
        }
        let suspects = if elsewhere.stands_out {
            suspects(comparison, (map, &counted), &hunks, (&elsewhere, &unexplained))
        } else {
            Vec::new()
        };
        Some(Self { hunks, elsewhere, unexplained, suspects, files: proven.files, reach: counted.reach() })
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

/// A frame that only one side shows, as after a tail call or inlining, brings the weight of its callees under a hunk.
/// The same owner then has as much less, or more, in the stacks that touch no edit.
fn cancel_new_frames(changes: &Changes, untouched: &FxHashMap<RowId, Series>, items: &mut [Item]) {
    for item in items {
        let mut owners = Vec::from_iter(item.account.by_owner.iter());
        owners.sort_by_key(|(owner, _)| **owner);
        for (&owner, &weights) in owners.into_iter().filter(|(_, it)| it.baseline.min(it.current) == 0.0) {
            let Some(rest) = untouched.get(&owner).map(|series| changes.part(series, Some(owner))) else {
                continue;
            };
            let own = changes.for_same_work(weights).delta();
            let is_culprit = changes.culprits.iter().any(|culprit| culprit.owner == Some(owner));
            if -rest.delta() / own >= 0.5 && (!is_culprit || changes.judge_parts(&[rest])[0].stands_out) {
                let moved = if is_culprit { own.abs().min(rest.delta().abs()).copysign(own) } else { own };
                item.part = item.part.with_moved(moved, &rest);
            }
        }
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
