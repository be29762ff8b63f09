//! Pairing the two sides' definitions in one file.
//!
//! A name that each side has once pairs outright, and those pairs are landmarks. The rest are placed by
//! their distance from the landmarks, and last by their order.

mod positioned;
mod renamed;

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::calls::{Calls, Likeness, NameSet};
use super::landmarks::{Landmarks, Stretch};
use super::{Definition, Evidence, File, NameGroup, Style};

/// Definitions of the baseline, and of the current side.
type Both = [Vec<usize>; 2];
type Pair = [usize; 2];

pub(super) fn pair(evidence: &Evidence<'_>, file: &mut File<'_>) {
    let File { definitions, same_named } = file;
    let mut aligner = Aligner { evidence, definitions };
    let mut positioned = Vec::new();
    for same_named in
        same_named.iter().filter(|same_named| same_named.sides.iter().all(|side| !side.is_empty()))
    {
        let first = same_named.sides.each_ref().map(|side| side.start);
        let is_sole = same_named.sides.iter().all(|side| side.len() == 1);
        let has_no_line = first.iter().all(|&index| aligner.definitions[index].line.is_none());
        match same_named.style {
            Style::Address => {}
            Style::Generated => {
                aligner.round(same_named, |a, both| alone_by(both, |index| a.definitions[index].tag))
            }
            Style::Numbered => aligner.pair_numbered(same_named),
            style if is_sole && (style == Style::Named || has_no_line) => aligner.join(first),
            _ => positioned.push(same_named),
        }
    }
    aligner.part_impossible_moves();
    aligner.pair_positioned(&positioned);
    aligner.pair_renamed(same_named);
}

struct Aligner<'a, 'b> {
    evidence: &'a Evidence<'a>,
    definitions: &'a mut [Definition<'b>],
}

impl Aligner<'_, '_> {
    /// Two classes' `run` methods look like one that moved, when each side sampled only one. But a function
    /// cannot leave one stretch and enter another while both keep their length, and one that passes other
    /// functions, or moves inside a stretch that kept its length, keeps its calls.
    fn part_impossible_moves(&mut self) {
        /// With fewer, a stretch is most of the file and its length says little.
        const ENOUGH_LANDMARKS: usize = 8;

        let paired =
            || self.definitions.iter().enumerate().filter_map(|(index, d)| Some([index, d.partner?]));
        let shifted: Vec<Pair> =
            paired().filter(|&pair| pair[0] < pair[1] && self.shift(pair) != Some(0)).collect();
        if shifted.is_empty() {
            return;
        }
        let landmarks = Landmarks::new(self.definitions);
        for pair in shifted {
            let [from, to] = self.stretches(&landmarks, pair);
            let is_sure = landmarks.len() >= ENOUGH_LANDMARKS && !self.definitions[pair[0]].is_line_rough;
            let has_jumped = from.above != to.above && !self.moved_with_a_neighbour(pair, from);
            let is_impossible = match (has_jumped, self.contradicts(pair, [from, to])) {
                (true, true) => true,
                (false, false) => false,
                _ => self.likeness(pair) == Likeness::Unlike,
            };
            if is_sure && is_impossible {
                pair.into_iter().for_each(|index| self.definitions[index].partner = None);
            }
        }
    }

    /// A lambda keeps its number unless what it calls says that the numbers shifted.
    fn pair_numbered(&mut self, same_named: &NameGroup) {
        let agree = |aligner: &Self, [baseline, current]: Pair| {
            aligner.callees(baseline).agrees_with(aligner.callees(current))
        };
        let by_number = |aligner: &Self, both: &Both| alone_by(both, |index| aligner.definitions[index].tag);
        let is_sole = same_named.sides.iter().all(|side| side.len() == 1);
        self.round(same_named, |aligner, both| {
            let pairs = if is_sole { alone_by(both, |_| ()) } else { by_number(aligner, both) };
            pairs.into_iter().filter(|&pair| agree(aligner, pair)).collect()
        });
        self.round(same_named, |aligner, both| {
            let pairs = alone_by(both, |index| aligner.callees(index));
            pairs.into_iter().filter(|pair| !aligner.callees(pair[0]).is_empty()).collect()
        });
        self.round(same_named, by_number);
    }

    /// Shows `rule` the others of that name that are still unpaired, and joins the pairs that it returns.
    fn round(&mut self, same_named: &NameGroup, rule: impl Fn(&Self, &Both) -> Vec<Pair>) {
        let is_unpaired = |&index: &usize| self.definitions[index].partner.is_none();
        let both: Both = same_named.sides.clone().map(|side| side.filter(is_unpaired).collect());
        if both.iter().all(|side| !side.is_empty()) {
            rule(self, &both).into_iter().for_each(|pair| self.join(pair));
        }
    }

    fn join(&mut self, [baseline, current]: Pair) {
        self.definitions[baseline].partner = Some(current);
        self.definitions[current].partner = Some(baseline);
    }

    fn shift(&self, [baseline, current]: Pair) -> Option<i64> {
        Some(self.definitions[current].line? - self.definitions[baseline].line?)
    }

    fn stretches(&self, landmarks: &Landmarks, pair: Pair) -> [Stretch; 2] {
        pair.map(|index| landmarks.around(&self.definitions[index]))
    }

    /// Whether both definitions lie in rigid stretches, and the pair would have shifted unlike either.
    fn contradicts(&self, pair: Pair, stretches: [Stretch; 2]) -> bool {
        let Some(shift) = self.shift(pair) else { return false };
        stretches.iter().all(|stretch| stretch.rigid_shift().is_some_and(|rigid| rigid != shift))
    }

    fn moved_with_a_neighbour(&self, pair: Pair, from: Stretch) -> bool {
        [Some(from.above), from.below].into_iter().flatten().any(|near| Some(near.shift) == self.shift(pair))
    }

    fn likeness(&self, pair: Pair) -> Likeness {
        let [baseline, current] = pair.map(|index| self.calls(index));
        baseline.likeness(current)
    }

    fn calls(&self, index: usize) -> Calls {
        let entries = self.definitions[index].entries.iter();
        entries.map(|&entry| self.evidence.calls(entry)).fold(Calls::default(), Calls::union)
    }

    fn callers(&self, index: usize) -> NameSet {
        self.calls(index).callers
    }

    fn callees(&self, index: usize) -> NameSet {
        self.calls(index).callees
    }
}

/// Splits both sides by a key, keeping their order.
fn split_by<Key: Hash + Eq>(both: &Both, key: impl Fn(usize) -> Key) -> impl Iterator<Item = Both> {
    let mut parts: FxHashMap<Key, Both> = FxHashMap::default();
    for (side, indices) in both.iter().enumerate() {
        indices.iter().for_each(|&index| parts.entry(key(index)).or_default()[side].push(index));
    }
    parts.into_values()
}

/// The pairs whose key no other definition has.
fn alone_by<Key: Hash + Eq>(both: &Both, key: impl Fn(usize) -> Key) -> Vec<Pair> {
    let alone = split_by(both, key).filter(|both| both.iter().all(|side| side.len() == 1));
    alone.map(|both| both.map(|side| side[0])).collect()
}
