//! Decides which edits to undo next. It knows no file, command or clock.
//!
//! Undoing nothing takes back none of the rise, and undoing everything takes back all of it. The search undoes more
//! and more, the likeliest edits first, and halves each step in which the measurement moves. A step that cannot be
//! halved is a cause. It is then undone alone, which is its proof.

mod confirm;
#[cfg(test)]
mod tests;

use flameline_stats::{Effect, Variance};

use super::edits::Set;
use crate::error::Error;

/// A smaller part of the rise is not searched for.
const LEAST_PART: f64 = 0.15;
/// So many ways to part some edits may fail before they count as one group.
const MOST_SPLITS: usize = 8;

/// Measures versions of the code. An effect is the part of the rise that a version takes back.
pub(super) trait Lab {
    /// Whether the version builds, and does the work that the sides did.
    fn works(&mut self, undone: &Set) -> Result<bool, Stop>;

    /// `None` if it does not work.
    fn undo(&mut self, undone: &Set, need: Need) -> Result<Option<Effect>, Stop>;
}

/// How well an effect must be known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// Enough to steer the search.
    Rough,
    /// The same, but one odd run cannot mislead it.
    Careful,
    Proof,
}

/// Why the search ended early.
#[derive(Debug)]
pub(super) enum Stop {
    Budget,
    /// Too many versions did not work.
    Tangled,
    Edited,
    Interrupted,
    Failed(Error),
}

/// What is known of an edit beforehand.
#[derive(Clone, Default)]
pub(super) struct Candidate {
    /// The part of the rise for which the profiles blame it.
    pub price: f64,
    /// Among those with no price, a lower one is likelier.
    pub tier: usize,
    /// Beside another edit, it is not the one that holds the cost.
    pub is_minor: bool,
    /// Nothing that ran can have used it.
    pub is_inert: bool,
    /// It is inert because it is code that neither side ran.
    pub never_ran: bool,
    /// It is undone in every version.
    pub is_stuck: bool,
    /// The edits that it probably needs.
    pub links: Set,
}

#[derive(Default)]
pub(super) struct Found {
    pub causes: Vec<Cause>,
    /// The edits that have a price, and hold none of the rise.
    pub cleared: Vec<(usize, Effect)>,
    pub is_complete: bool,
}

pub(super) struct Cause {
    pub holders: Vec<usize>,
    pub along: Vec<usize>,
    pub is_guess: bool,
    pub taken: Effect,
    /// The version that showed it.
    pub undone: Set,
}

struct Search<'a, L> {
    lab: &'a mut L,
    candidates: &'a [Candidate],
    need: Need,
    /// What is undone in every version, and what that takes back.
    floor: (Set, Effect),
    found: Found,
    /// A step seemed to be a cause, and its proof did not bear that out.
    was_misled: bool,
}

/// Gives what it found, whether or not it got to the end.
pub(super) fn run(lab: &mut impl Lab, candidates: &[Candidate]) -> (Found, Result<(), Stop>) {
    let (floor, found) = Default::default();
    let mut search = Search { lab, candidates, need: Need::Rough, floor, found, was_misled: false };
    let outcome = search.run();
    let taken: f64 = search.found.causes.iter().map(|cause| cause.taken.estimate).sum();
    search.found.is_complete = is_all(taken);
    (search.found, outcome)
}

/// Whether causes that take back this part of a rise leave nothing of it.
pub(super) fn is_all(part: f64) -> bool {
    part >= 1.0 - 2.0 * LEAST_PART
}

impl Need {
    pub const FEWEST_FOR_PROOF: usize = 3;
    pub const MOST_PAIRS: usize = 16;

    pub fn is_met(self, effect: Effect, pairs: usize) -> bool {
        let is_all_or_none = [0.0, 1.0].iter().any(|it| (effect.estimate - it).abs() < LEAST_PART);
        let (fewest, widest, margin) = match self {
            Self::Rough if is_all_or_none => (1, 0.35, effect.variance.margin()),
            Self::Rough => (2, 0.2, effect.variance.margin()),
            Self::Careful => (Self::FEWEST_FOR_PROOF, 0.2, effect.variance.margin()),
            Self::Proof => (
                Self::FEWEST_FOR_PROOF,
                (effect.estimate.abs() / 3.0).max(0.1),
                effect.variance.stopping_margin(),
            ),
        };
        pairs >= Self::MOST_PAIRS || (pairs >= fewest && margin <= widest)
    }
}

impl Stop {
    pub fn sentence(&self) -> String {
        match self {
            Self::Budget => {
                "The budget ran out before the proof was whole; a larger --budget would finish it"
            }
            Self::Tangled => {
                "The proof was given up, because too few of the edits build and run without the others"
            }
            Self::Edited => "The proof was given up, because the files were edited during it",
            Self::Interrupted | Self::Failed(_) => "The proof was interrupted",
        }
        .into()
    }
}

impl<L: Lab> Search<'_, L> {
    fn run(&mut self) -> Result<(), Stop> {
        let mut edits = Vec::from_iter(0..self.candidates.len());
        edits.sort_by(|&a, &b| {
            let [a, b] = [a, b].map(|at| &self.candidates[at]);
            (b.price.abs().total_cmp(&a.price.abs())).then((a.is_inert, a.tier).cmp(&(b.is_inert, b.tier)))
        });
        let stuck = Vec::from_iter(edits.extract_if(.., |at| self.candidates[*at].is_stuck));
        if !stuck.is_empty() {
            let undone = Set::from_iter(stuck.iter().copied());
            let effect = self.undo(&undone, Need::Careful)?.ok_or(Stop::Tangled)?;
            if is_notable(effect) {
                self.confirm(&Set::new(), &stuck, effect)?;
            }
            self.floor = (undone, effect);
        }
        let (floor, below) = self.floor.clone();
        for need in [Need::Rough, Need::Careful] {
            (self.need, self.was_misled) = (need, false);
            let kept = self.found.causes.len();
            self.locate(&floor, &edits, [below, exactly(1.0)])?;
            if !self.was_misled || need == Need::Careful {
                break;
            }
            self.found.causes.truncate(kept);
            self.found.cleared.clear();
        }
        self.find_partners(&edits)
    }

    /// Finds the causes among some `edits`. With the `context` undone, the first of the `effects` is taken back, and with
    /// the edits undone too, the second.
    fn locate(&mut self, context: &Set, edits: &[usize], effects: [Effect; 2]) -> Result<(), Stop> {
        let (step, price) = (effects[1] - effects[0], |at: &usize| self.candidates[*at].price);
        // A gain may hide a loss.
        let may_cancel = [1.0, -1.0].iter().all(|sign| edits.iter().any(|at| sign * price(at) > LEAST_PART));
        if !is_notable(step) && !may_cancel {
            self.found.cleared.extend(edits.iter().filter(|at| price(at) != 0.0).map(|&at| (at, step)));
            return Ok(());
        }
        for part in self.splits(edits) {
            let undone = with(context, &part);
            let Some(between) = self.undo(&undone, self.need)? else { continue };
            let rest = Vec::from_iter(edits.iter().copied().filter(|at| !part.contains(at)));
            self.locate(context, &part, [effects[0], between])?;
            return self.locate(&undone, &rest, [between, effects[1]]);
        }
        self.confirm(context, edits, step)
    }

    /// The parts of some edits to try, the most telling first. None is all of them.
    fn splits(&self, edits: &[usize]) -> Vec<Vec<usize>> {
        let likely = edits.iter().filter(|&&at| !self.candidates[at].is_minor).count();
        // Minor edits are ruled out together, as long as any others are left.
        let (first, second) = edits.split_at(if likely > 1 {
            likely / 2
        } else if likely == 1 {
            1
        } else {
            edits.len() / 2
        });
        let linked = |part: &[usize]| self.linked(part, edits);
        let priced = edits.iter().take(1).filter(|&&at| self.candidates[at].price != 0.0);
        let singles = edits.iter().map(|&at| vec![at]);
        let all_but =
            edits.iter().rev().map(|at| Vec::from_iter(edits.iter().copied().filter(|other| other != at)));
        let all = (priced.flat_map(|&at| [vec![at], linked(&[at])]))
            .chain([linked(first), linked(second), first.to_vec(), second.to_vec()])
            .chain(singles.zip(all_but).flat_map(|(single, rest)| [linked(&single), single, rest]));
        let mut parts = Vec::new();
        for part in all.filter(|part| (1..edits.len()).contains(&part.len())) {
            parts.extend((!parts.contains(&part)).then_some(part));
            if parts.len() == MOST_SPLITS {
                break;
            }
        }
        parts
    }

    /// Those `among` some edits that are in the `part` or linked with it, in their order.
    fn linked(&self, part: &[usize], among: &[usize]) -> Vec<usize> {
        let (mut seen, mut open) = (Set::from_iter(part.iter().copied()), part.to_vec());
        while let Some(at) = open.pop() {
            open.extend(self.candidates[at].links.iter().filter(|&&other| seen.insert(other)));
        }
        among.iter().copied().filter(|at| seen.contains(at)).collect()
    }

    /// If one cause is all of the rise but costs nothing alone, other edits are slow only together with it.
    fn find_partners(&mut self, edits: &[usize]) -> Result<(), Stop> {
        let [only] = &self.found.causes[..] else { return Ok(()) };
        let others = Vec::from_iter(edits.iter().copied().filter(|at| !only.undone.contains(at)));
        let (floor, below) = self.floor.clone();
        let is_stuck = only.holders.iter().any(|at| floor.contains(at));
        if is_stuck || others.iter().all(|&at| self.candidates[at].is_inert) || only.taken.estimate < 0.5 {
            return Ok(());
        }
        let Some(effect) =
            self.undo(&with(&floor, &others), Need::Rough)?.filter(|it| (*it - below).estimate > 0.5)
        else {
            return Ok(());
        };
        let outcome = self.locate(&floor, &others, [below, effect]);
        let partners = self.found.causes.split_off(1).into_iter().filter(|it| it.taken.estimate > 0.5);
        for Cause { holders, along, is_guess, .. } in partners {
            self.found.cleared.retain(|(at, _)| !holders.contains(at));
            let first = &mut self.found.causes[0];
            first.holders.extend(holders);
            first.along.extend(along);
            first.is_guess |= is_guess;
        }
        outcome
    }

    /// A version that is beyond either side may have lost its work, as when a key is renamed only where it is written.
    /// It counts if undoing all the other edits instead goes as far the other way, as it does for a gain and a loss.
    fn undo(&mut self, undone: &Set, need: Need) -> Result<Option<Effect>, Stop> {
        if undone.len() == self.candidates.len() {
            return Ok(Some(exactly(1.0)));
        }
        let Some(effect) = self.lab.undo(undone, need)? else { return Ok(None) };
        let beyond = effect - exactly(effect.estimate.clamp(0.0, 1.0));
        if !is_notable(beyond) || beyond.estimate.abs() < 2.0 * LEAST_PART {
            return Ok(Some(effect));
        }
        let others =
            (0..self.candidates.len()).filter(|at| !undone.contains(at) || self.candidates[*at].is_stuck);
        let opposite = self.lab.undo(&others.collect(), Need::Rough)?;
        let is_opposite =
            |it: &Effect| if beyond.estimate > 0.0 { it.estimate < 0.0 } else { it.estimate > 1.0 };
        Ok(opposite.filter(is_opposite).map(|_| effect))
    }
}

fn is_notable(step: Effect) -> bool {
    step.estimate.abs() >= LEAST_PART && (step.is_significant() || step.estimate.abs() >= 0.5)
}

fn exactly(estimate: f64) -> Effect {
    Effect { estimate, variance: Variance::default() }
}

fn with(set: &Set, more: &[usize]) -> Set {
    set.iter().chain(more).copied().collect()
}
