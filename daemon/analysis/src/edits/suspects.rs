//! The edits that may be behind a cost in stacks which touch none.

use flameline_model::Activity;
use rustc_hash::FxHashSet;

use super::counted::Counted;
use super::{EditMap, EditedFunction, Hunk, HunkKind, Target};
use crate::{Comparison, Culprit, Difference, Which};

/// Hunks that are too slight to stand out alone come first, if together they hold most of what lies `elsewhere`. Next
/// is a constant that a culprit uses, or a new wait. Then come the edits outside functions, and last all others.
/// With no profile, only the counts clear an edit.
pub(super) fn suspects(
    comparison: &Comparison,
    (map, counted): (&EditMap, &Counted),
    priced: &[Hunk],
    (elsewhere, unexplained): (&Difference, &[Culprit]),
) -> Vec<usize> {
    let part = |it: &&Hunk| it.difference.cost.percent / elsewhere.cost.percent;
    let mut slight: Vec<_> = priced
        .iter()
        .filter(|it| !it.difference.stands_out && it.proof.is_none() && part(it) >= 0.1)
        .collect();
    if unexplained.is_empty() && slight.iter().map(part).sum::<f64>() >= 0.5 {
        slight.sort_by(|a, b| part(b).total_cmp(&part(a)));
        return slight.iter().flat_map(|it| it.parts.iter().copied()).collect();
    }
    let has_found = priced.iter().any(|it| it.difference.stands_out);
    let priced: FxHashSet<usize> = priced
        .iter()
        .filter(|it| it.difference.stands_out || it.proof.is_some())
        .flat_map(|it| it.parts.iter().copied())
        .collect();
    let is_collector = |culprit: &Culprit| {
        culprit.function.is_some_and(|row| comparison.activity(row) == Some(Activity::GarbageCollection))
    };
    if has_found && unexplained.iter().all(is_collector) {
        // The garbage is most likely that of the hunks which were found.
        return Vec::new();
    }
    let members = unexplained
        .iter()
        .filter_map(|culprit| culprit.owner)
        .flat_map(|row| comparison.members(row, Which::Current));
    let culprits: FxHashSet<_> = members.map(|member| comparison.identity_of(member)).collect();
    let functions = map.functions[1].iter().filter(|function| culprits.contains(&function.identity.get()));
    let targets = functions.flat_map(EditedFunction::targets);
    let constants: FxHashSet<usize> =
        targets.filter(|it| matches!(it, Target::Constant(_))).map(|it| it.hunks()[0]).collect();
    let waits = unexplained.iter().any(|culprit| culprit.function.is_none());
    let rank = |&at: &usize| match &map.hunks[at] {
        _ if !comparison.current().has_stacks() => 0,
        hunk if constants.contains(&at) || (waits && hunk.kind == HunkKind::Waiting) => 0,
        hunk if hunk.function.is_none() => 1,
        _ => 2,
    };
    let candidates = (0..map.hunks.len()).filter(|at| {
        map.hunks[*at].kind != HunkKind::Cosmetic && !priced.contains(at) && !counted.never_ran(*at)
    });
    let best = candidates.clone().map(|at| rank(&at)).min();
    candidates.filter(|at| Some(rank(at)) == best).collect()
}
