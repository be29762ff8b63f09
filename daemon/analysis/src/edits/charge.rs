//! Charges each stack to its deepest edited function, and there to the hunk of the line that was executing.

use flameline_model::Identity;
use rustc_hash::FxHashMap;

use super::{EditMap, EditedFunction, KeptCall, OwnedPoint, Target};
use crate::{Changes, Numbers, Point, RowId, Series, Weights, Which};

/// What a stack is charged to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Charge<'m> {
    target: Option<&'m Target>,
    /// The function that `target` is in.
    function: Option<&'m str>,
    /// The changed line from which that function was called, if both sides have the function.
    caller: Option<(&'m Target, Option<&'m str>)>,
}

/// The weight of one target.
pub(super) struct Account<'m> {
    pub target: &'m Target,
    pub series: Series,
    /// Means, as recorded.
    pub by_owner: FxHashMap<RowId, Weights>,
    pub by_function: FxHashMap<Option<&'m str>, Weights>,
}

/// Gives the accounts in the order of their targets' hunks, and each owner's weight in the stacks that touch no edit.
pub(super) fn accounts<'m>(
    numbers: &Numbers,
    changes: &Changes,
    map: &'m EditMap,
) -> (Vec<Account<'m>>, FxHashMap<RowId, Series>) {
    let edited = map
        .functions
        .each_ref()
        .map(|functions| functions.iter().map(|it| (it.identity.get(), Lookup::new(it))).collect());
    let sums = numbers
        .map_runs(|side, at, _| ((side, at), in_run(numbers, changes, side, at, &edited[side as usize])));
    let mean = |side: Which, weight: f64| {
        let mut sums = Weights::default();
        sums.add_to(side, weight);
        numbers.side_weights(sums)
    };
    let entries = || {
        sums.iter().flatten().flat_map(|(run, sums)| sums.iter().map(|(&key, &weight)| (*run, key, weight)))
    };

    let (mut by_call, mut by_target) =
        (FxHashMap::<_, Weights>::default(), FxHashMap::<_, Weights>::default());
    for ((side, _), (charge, _), weight) in entries() {
        for sum in [
            by_call.entry((charge.caller, charge.target)).or_default(),
            by_target.entry(charge.target).or_default(),
        ] {
            *sum = *sum + changes.for_same_work(mean(side, weight));
        }
    }
    // A call that a hunk added or removed is that hunk's doing, even into a function that was edited too.
    let is_callers = |charge: Charge| {
        let (call, all) = (by_call[&(charge.caller, charge.target)], by_target[&charge.target]);
        call.baseline.min(call.current) == 0.0
            && all.delta() / call.delta() >= 0.5
            && all.baseline.min(all.current) > 0.0
    };
    let mut untouched = FxHashMap::default();
    let mut accounts: FxHashMap<&Target, Account> = FxHashMap::default();
    for ((side, run), (charge, owner), weight) in entries() {
        let own = charge.target.map(|target| (target, charge.function));
        let series = || numbers.series_of(|_, _| 0.0);
        let Some((target, function)) = charge.caller.filter(|_| is_callers(charge)).or(own) else {
            owner
                .into_iter()
                .for_each(|owner| untouched.entry(owner).or_insert_with(series).add(side, run, weight));
            continue;
        };
        let account = accounts.entry(target).or_insert_with(|| Account {
            target,
            series: series(),
            by_owner: Default::default(),
            by_function: Default::default(),
        });
        account.series.add(side, run, weight);
        for sum in owner
            .map(|owner| account.by_owner.entry(owner).or_default())
            .into_iter()
            .chain([account.by_function.entry(function).or_default()])
        {
            *sum = *sum + mean(side, weight);
        }
    }
    let mut accounts: Vec<_> = accounts.into_values().collect();
    accounts.sort_by_key(|account| (account.target.hunks(), matches!(account.target, Target::Near(_))));
    (accounts, untouched)
}

/// An edited function's points, to be found by what a profile has.
struct Lookup<'m> {
    function: &'m EditedFunction,
    lines: FxHashMap<(Option<&'m str>, u32), &'m Target>,
    calls: FxHashMap<Identity<'m>, &'m Target>,
}

impl<'m> Lookup<'m> {
    fn new(function: &'m EditedFunction) -> Self {
        let mut lookup = Self { function, lines: FxHashMap::default(), calls: FxHashMap::default() };
        for (point, target) in &function.points {
            match point {
                OwnedPoint::Line(file, line) => lookup.lines.insert((file.as_deref(), *line), target),
                OwnedPoint::Call(callee) => lookup.calls.insert(callee.get(), target),
            };
        }
        lookup
    }
}

fn in_run<'m>(
    numbers: &Numbers,
    changes: &Changes,
    side: Which,
    index: usize,
    edited: &FxHashMap<Identity<'m>, Lookup<'m>>,
) -> FxHashMap<(Charge<'m>, Option<RowId>), f64> {
    let (run, owners) = (&numbers.runs(side)[index], changes.owners_in(side, index));
    let mut lookups = vec![None; run.profile.functions.len()];
    run.observed()
        .for_each(|function| lookups[function.index()] = edited.get(&run.profile.identity(function)));
    let mut charges = vec![Charge::default(); run.tree.nodes.len()];
    let mut sums = FxHashMap::default();
    run.visit_points(
        |function| lookups[function.index()].is_some(),
        |visit| {
            let above = charges[visit.node];
            let here = lookups[visit.function.index()].and_then(|lookup| {
                let at_point = match visit.point {
                    Point::Line { file, line } => lookup.lines.get(&(file, line)),
                    Point::Tick(line) => lookup.lines.get(&(None, line)),
                    Point::Call(callee) => lookup.calls.get(&run.profile.identity(callee)),
                    Point::Unknown => None,
                };
                let caller = match above.target {
                    _ if !lookup.function.is_paired => None,
                    Some(target @ Target::Changed(_)) => Some((target, above.function)),
                    _ => above.caller,
                };
                let mut target = at_point.copied().or(lookup.function.otherwise.as_ref())?;
                if let (&Target::Changed(hunk), Some(callee)) = (target, visit.callee) {
                    let name = run.profile.identity(run.tree.nodes[callee].function).name;
                    let is_it = |it: &&KeptCall| it.hunk == hunk && is_called(name, &it.name);
                    target = lookup
                        .function
                        .kept_calls
                        .iter()
                        .find(is_it)
                        .map_or(Some(target), |it| it.target.as_ref())?;
                }
                if let Target::Constant(_) = target {
                    return Some(if matches!(above.target, Some(Target::Changed(_))) {
                        above
                    } else {
                        Charge::default()
                    });
                }
                Some(Charge { target: Some(target), function: lookup.function.name.as_deref(), caller })
            });
            match (here.unwrap_or(above), visit.callee) {
                (charge, Some(callee)) => charges[callee] = charge,
                (charge, None) if owners[visit.node].is_work() => {
                    *sums.entry((charge, owners[visit.node].row())).or_default() += visit.weight;
                }
                _ => {}
            }
        },
    );
    sums
}

/// Whether a recorded name, such as `shop::Cart::add(int)`, is that of a function which the source calls `own`.
fn is_called(recorded: &str, own: &str) -> bool {
    recorded
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '$')
        .any(|word| word == own)
}
