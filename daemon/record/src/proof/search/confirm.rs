//! Turns a step of the search into a proof: the same edits, undone with as few others as possible.

use flameline_stats::Effect;

use super::{Cause, LEAST_PART, Lab, Need, Search, Set, Stop, with};

impl<L: Lab> Search<'_, L> {
    /// With the `context` undone, undoing the `group` too took back the `step`. It is kept as a cause if that holds up.
    pub(super) fn confirm(&mut self, context: &Set, group: &[usize], step: Effect) -> Result<(), Stop> {
        let others = Vec::from_iter(context.difference(&self.floor.0).copied());
        let needed = self.needed_to_work(group, &others)?;
        let (group, mut needed) = self.with_callee(group, needed)?;
        let Some(mut taken) = self.taken_by(&group, &needed, Need::Proof)? else { return Ok(()) };
        let mut suspects = group.clone();
        if taken.estimate / step.estimate < 0.5
            && others.iter().any(|at| !needed.contains(at) && !group.contains(at))
            && let Some(more) = self.needed_for_effect(context, &group, &others)?
            && let Some(together) = self.taken_by(&group, &more, Need::Proof)?
        {
            (needed, taken) = (more, together);
            suspects.extend(needed.iter().filter(|at| !self.is_held(at)));
        }
        if !is_proven(taken) {
            self.was_misled = true;
            return Ok(());
        }
        let is_priced = |at: &usize| self.candidates[*at].price * taken.estimate > 0.0;
        let major = Vec::from_iter(group.iter().copied().filter(|&at| !self.candidates[at].is_minor));
        let holder = suspects.into_iter().find(is_priced).or(major.first().copied()).unwrap_or(group[0]);
        let is_guess = !is_priced(&holder) && major.len() != 1 && group.len() > 1;
        let undone = self.version(&group, &needed);
        let along = Set::from_iter(group.into_iter().chain(needed).filter(|&at| at != holder));
        self.found.cleared.retain(|(at, _)| *at != holder);
        let along = along.into_iter().collect();
        self.found.causes.push(Cause { holders: vec![holder], along, is_guess, taken, undone });
        Ok(())
    }

    /// A new function cannot be undone without the call of it, which can. The cost is the function's all the same.
    /// Gives the group and what it needs, with such a function or as they were.
    fn with_callee(&mut self, group: &[usize], needed: Vec<usize>) -> Result<(Vec<usize>, Vec<usize>), Stop> {
        let price = |at: &usize| self.candidates[*at].price;
        let is_callee = |at: &&usize| {
            price(at) >= 0.5 && !group.contains(at) && group.iter().all(|own| price(own) < price(at))
        };
        if let Some(&callee) = group.iter().flat_map(|&at| &self.candidates[at].links).find(is_callee)
            && !self.lab.works(&self.version(&[callee], &[]))?
        {
            let mut others = self.linked(&[callee], &Vec::from_iter(0..self.candidates.len()));
            let together = [&[callee], group].concat();
            others.retain(|at| !together.contains(at) && !self.floor.0.contains(at));
            if self.lab.works(&self.version(&together, &others))? {
                let needed = self.needed_to_work(&together, &others)?;
                return Ok((together, needed));
            }
        }
        Ok((group.to_vec(), needed))
    }

    /// Few of the `others` without which the group cannot be undone. It can be with all of them.
    fn needed_to_work(&mut self, group: &[usize], others: &[usize]) -> Result<Vec<usize>, Stop> {
        for few in [Vec::new(), self.linked(group, others)] {
            if self.lab.works(&self.version(group, &few))? {
                return Ok(few);
            }
        }
        fewest(others, |few| self.lab.works(&self.version(group, few)))
    }

    /// Few of the `others` without which undoing the group gains nothing, because each brings the same cost back.
    /// `None` if the group does not matter even with all of them undone, which is its `context`.
    fn needed_for_effect(
        &mut self,
        context: &Set,
        group: &[usize],
        others: &[usize],
    ) -> Result<Option<Vec<usize>>, Stop> {
        let [before, after] =
            [self.undo(context, Need::Proof)?, self.undo(&with(context, group), Need::Proof)?];
        let Some(step) = after.zip(before).map(|(after, before)| after - before).filter(|it| is_proven(*it))
        else {
            return Ok(None);
        };
        let is_enough = |taken: Effect| taken.estimate / step.estimate >= 0.75;
        fewest(others, |few| Ok(self.taken_by(group, few, Need::Rough)?.is_some_and(is_enough))).map(Some)
    }

    /// What undoing a group with some `others` takes back, less the causes that are known among those.
    fn taken_by(&mut self, group: &[usize], others: &[usize], need: Need) -> Result<Option<Effect>, Stop> {
        let effect = self.undo(&self.version(group, others), need)?;
        let known = self.found.causes.iter().filter(|it| it.holders.iter().all(|at| others.contains(at)));
        Ok(effect.map(|effect| known.fold(effect - self.floor.1, |effect, other| effect - other.taken)))
    }

    fn version(&self, group: &[usize], others: &[usize]) -> Set {
        with(&with(&self.floor.0, group), others)
    }

    fn is_held(&self, edit: &usize) -> bool {
        self.found.causes.iter().any(|cause| cause.holders.contains(edit))
    }
}

fn is_proven(taken: Effect) -> bool {
    taken.estimate.abs() >= LEAST_PART / 2.0 && taken.estimate.abs() > taken.variance.stopping_margin()
}

/// Drops ever smaller runs of the `edits`, as long as the rest `is_enough`.
fn fewest(
    edits: &[usize],
    mut is_enough: impl FnMut(&[usize]) -> Result<bool, Stop>,
) -> Result<Vec<usize>, Stop> {
    let (mut kept, mut size) = (edits.to_vec(), edits.len().div_ceil(2));
    while size > 0 {
        for chunk in kept.clone().chunks(size) {
            let rest = Vec::from_iter(kept.iter().copied().filter(|at| !chunk.contains(at)));
            if is_enough(&rest)? {
                kept = rest;
            }
        }
        size /= 2;
    }
    Ok(kept)
}
