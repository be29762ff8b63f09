//! Pairing the two sides' definitions in one file.
//!
//! A name that each side has once pairs outright, and those pairs are landmarks. The rest are placed by
//! their distance from the landmarks, and last by their order.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::NameSet;
use super::landmarks::{Landmark, Landmarks, Stretch};
use super::{Definition, Evidence, File, Namesakes, Style};
use crate::Which;

/// Definitions of the baseline, and of the current side.
type Both = [Vec<usize>; 2];
type Pair = [usize; 2];

pub(super) fn pair(evidence: &Evidence<'_>, file: &mut File<'_>) {
    let File { definitions, namesakes } = file;
    let mut aligner = Aligner { evidence, definitions };
    let mut positioned = Vec::new();
    for namesakes in namesakes.iter().filter(|namesakes| namesakes.sides.iter().all(|side| !side.is_empty()))
    {
        let first = namesakes.sides.each_ref().map(|side| side.start);
        let is_sole = namesakes.sides.iter().all(|side| side.len() == 1);
        let has_no_line = first.iter().all(|&index| aligner.definitions[index].line.is_none());
        match namesakes.style {
            Style::Address => {}
            Style::Generated => {
                aligner.round(namesakes, |a, both| alone_by(both, |index| a.definitions[index].tag))
            }
            Style::Numbered => aligner.pair_numbered(namesakes),
            style if is_sole && (style == Style::Named || has_no_line) => aligner.join(first),
            _ => positioned.push(namesakes),
        }
    }
    aligner.part_impossible_moves();
    aligner.pair_positioned(&positioned);
}

struct Aligner<'a, 'b> {
    evidence: &'a Evidence<'a>,
    definitions: &'a mut [Definition<'b>],
}

impl Aligner<'_, '_> {
    /// Two classes' `run` methods look like one that moved, when each side sampled only one. But a function
    /// cannot leave one stretch and enter another while both keep their length, and one that passes other
    /// functions keeps a caller or a callee.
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
            let [from, to] = pair.map(|index| landmarks.around(&self.definitions[index]));
            let is_sure = landmarks.len() >= ENOUGH_LANDMARKS && !self.definitions[pair[0]].is_line_rough;
            let has_jumped = from.above != to.above && !self.moved_with_a_neighbour(pair, from);
            if is_sure && has_jumped && (self.contradicts(pair, [from, to]) || !self.calls_agree(pair)) {
                pair.into_iter().for_each(|index| self.definitions[index].partner = None);
            }
        }
    }

    /// Each kind of evidence is tried on every name before a weaker one is, since each pair is a new landmark.
    fn pair_positioned(&mut self, all: &[&Namesakes]) {
        type Rule<'a, 'b> = fn(&Aligner<'a, 'b>, &Landmarks, &Both) -> Vec<Pair>;
        let rules: [Rule<'_, '_>; 5] =
            [Self::by_common_shift, Self::by_distance, Self::by_distance, Self::by_line, Self::by_order];
        if all.is_empty() {
            return;
        }
        for rule in rules {
            let landmarks = Landmarks::new(self.definitions);
            for namesakes in all {
                self.round(namesakes, |aligner, both| rule(aligner, &landmarks, both));
            }
        }
        let landmarks = Landmarks::new(self.definitions);
        for namesakes in all.iter().filter(|namesakes| namesakes.style == Style::Named) {
            self.round(namesakes, |aligner, _| aligner.by_order_in_file(&landmarks, namesakes));
        }
    }

    /// Several namesakes of a stretch that all shifted alike, when no other shift explains as many.
    fn by_common_shift(&self, landmarks: &Landmarks, both: &Both) -> Vec<Pair> {
        /// The shifts tried are those between the first few of each side.
        const TRIED: usize = 8;

        let stretch_of = |index: usize| landmarks.around(&self.definitions[index]);
        let mut pairs = Vec::new();
        for both in split_by(both, |index| stretch_of(index).above) {
            let smaller = both[0].len().min(both[1].len());
            if smaller < 2 || both.iter().all(|side| stretch_of(side[0]).rigid_shift().is_some()) {
                continue;
            }
            let firsts =
                both[0].iter().take(TRIED).flat_map(|&b| both[1].iter().take(TRIED).map(move |&c| [b, c]));
            let shifts: FxHashSet<i64> = firsts.filter_map(|pair| self.shift(pair)).chain([0]).collect();
            let places = self.places(&both[1]);
            let shifted_by =
                |shift| both[0].iter().filter_map(|&b| Some([b, self.at(&places, b, shift)?])).collect();
            let mut options: Vec<Vec<Pair>> = shifts.into_iter().map(shifted_by).collect();
            options.sort_unstable_by_key(Vec::len);
            let best = options.pop().unwrap_or_default();
            if 3 * best.len() >= 2 * smaller && options.last().is_none_or(|second| second.len() < best.len())
            {
                pairs.extend(best);
            }
        }
        pairs
    }

    /// Namesakes at one column and one distance from a landmark, unless the other landmark points elsewhere.
    fn by_distance(&self, landmarks: &Landmarks, both: &Both) -> Vec<Pair> {
        let places = self.places(&both[1]);
        let mut candidates = Vec::new();
        for &baseline in &both[0] {
            let from = landmarks.around(&self.definitions[baseline]);
            let seen_from = |landmark: Landmark| {
                let current = self.at(&places, baseline, landmark.shift)?;
                let to = landmarks.around(&self.definitions[current]);
                (to.above == landmark || to.below == Some(landmark)).then_some([baseline, current])
            };
            candidates.extend([Some(from.above), from.below].into_iter().flatten().filter_map(seen_from));
        }
        candidates.dedup();
        let mut claims: FxHashMap<usize, u32> = FxHashMap::default();
        candidates.iter().flatten().for_each(|&index| *claims.entry(index).or_default() += 1);
        candidates.retain(|pair| pair.iter().all(|index| claims[index] == 1));
        candidates
    }

    /// A line that was itself edited has its namesakes in other columns. What they call tells them apart.
    fn by_line(&self, landmarks: &Landmarks, both: &Both) -> Vec<Pair> {
        let key = |index: usize| {
            let definition = &self.definitions[index];
            let above = landmarks.around(definition).above;
            let shift = if definition.side == Which::Baseline { above.shift } else { 0 };
            (above, definition.line.map(|line| line + shift), self.callers(index), self.callees(index))
        };
        let mut pairs = alone_by(both, key);
        pairs.retain(|pair| !self.callees(pair[0]).is_empty());
        pairs
    }

    /// In a stretch that was edited: equally many namesakes with one column and the same callers.
    fn by_order(&self, landmarks: &Landmarks, both: &Both) -> Vec<Pair> {
        let stretch_of = |index: usize| landmarks.around(&self.definitions[index]);
        let is_even = |both: &Both| both[0].len() == both[1].len();
        let place = |index: usize| (stretch_of(index).above, self.definitions[index].col);
        let by_callers = |both: Both| split_by(&both, |index| self.callers(index)).collect::<Vec<_>>();
        let alike = split_by(both, place).filter(is_even).flat_map(by_callers).filter(is_even);
        let pairs = alike.flat_map(|[baseline, current]| baseline.into_iter().zip(current).map(Pair::from));
        let is_possible = |&pair: &Pair| {
            let [from, to] = pair.map(stretch_of);
            let [calls, called] = pair.map(|index| self.callees(index));
            let is_between = self.shift(pair).is_none_or(|shift| from.spans(shift) && to.spans(shift));
            !self.contradicts(pair, [from, to]) && (is_between || calls == called)
        };
        pairs.filter(is_possible).collect()
    }

    /// Equally many same-named functions in the file, when their order agrees with the pairs already made.
    fn by_order_in_file(&self, landmarks: &Landmarks, namesakes: &Namesakes) -> Vec<Pair> {
        let [baseline, current] = namesakes.sides.clone();
        let is_even = baseline.len() == current.len();
        let pairs: Vec<Pair> = baseline.zip(current).map(Pair::from).collect();
        let is_possible = |&pair: &Pair| match pair.map(|index| self.definitions[index].partner) {
            [None, None] => {
                let [from, to] = pair.map(|index| landmarks.around(&self.definitions[index]));
                !self.contradicts(pair, [from, to]) && (from.above == to.above || self.calls_agree(pair))
            }
            [partner, _] => partner == Some(pair[1]),
        };
        if is_even && pairs.iter().all(is_possible) { pairs } else { Vec::new() }
    }

    /// A lambda keeps its number unless what it calls says that the numbers shifted.
    fn pair_numbered(&mut self, namesakes: &Namesakes) {
        let agree = |aligner: &Self, [baseline, current]: Pair| {
            aligner.callees(baseline).agrees_with(aligner.callees(current))
        };
        let by_number = |aligner: &Self, both: &Both| alone_by(both, |index| aligner.definitions[index].tag);
        let is_sole = namesakes.sides.iter().all(|side| side.len() == 1);
        self.round(namesakes, |aligner, both| {
            let pairs = if is_sole { alone_by(both, |_| ()) } else { by_number(aligner, both) };
            pairs.into_iter().filter(|&pair| agree(aligner, pair)).collect()
        });
        self.round(namesakes, |aligner, both| {
            let pairs = alone_by(both, |index| aligner.callees(index));
            pairs.into_iter().filter(|pair| !aligner.callees(pair[0]).is_empty()).collect()
        });
        self.round(namesakes, by_number);
    }

    /// Shows `rule` the namesakes that are still unpaired, and joins the pairs that it returns.
    fn round(&mut self, namesakes: &Namesakes, rule: impl Fn(&Self, &Both) -> Vec<Pair>) {
        let is_unpaired = |&index: &usize| self.definitions[index].partner.is_none();
        let both: Both = namesakes.sides.clone().map(|side| side.filter(is_unpaired).collect());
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

    /// Whether both definitions lie in rigid stretches, and the pair would have shifted unlike either.
    fn contradicts(&self, pair: Pair, stretches: [Stretch; 2]) -> bool {
        let Some(shift) = self.shift(pair) else { return false };
        stretches.iter().all(|stretch| stretch.rigid_shift().is_some_and(|rigid| rigid != shift))
    }

    fn moved_with_a_neighbour(&self, pair: Pair, from: Stretch) -> bool {
        [Some(from.above), from.below].into_iter().flatten().any(|near| Some(near.shift) == self.shift(pair))
    }

    fn calls_agree(&self, [baseline, current]: Pair) -> bool {
        self.callers(baseline).agrees_with(self.callers(current))
            || self.callees(baseline).overlaps(self.callees(current))
    }

    fn places(&self, current: &[usize]) -> Places {
        current
            .iter()
            .map(|&index| ((self.definitions[index].line, self.definitions[index].col), index))
            .collect()
    }

    /// The current definition that is where `baseline` would be after `shift`. A line alone is too easily
    /// hit by chance, so without a column their callers must agree.
    fn at(&self, places: &Places, baseline: usize, shift: i64) -> Option<usize> {
        let Definition { line, col, .. } = self.definitions[baseline];
        let current = *places.get(&(line.map(|line| line + shift), col))?;
        (col.is_some() || self.callers(baseline).agrees_with(self.callers(current))).then_some(current)
    }

    fn callers(&self, index: usize) -> NameSet {
        let entries = self.definitions[index].entries.iter();
        entries.map(|&entry| self.evidence.calls(entry).callers).fold(NameSet::default(), NameSet::union)
    }

    fn callees(&self, index: usize) -> NameSet {
        let entries = self.definitions[index].entries.iter();
        entries.map(|&entry| self.evidence.calls(entry).callees).fold(NameSet::default(), NameSet::union)
    }
}

/// Current definitions by line and column.
type Places = FxHashMap<(Option<i64>, Option<u64>), usize>;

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
