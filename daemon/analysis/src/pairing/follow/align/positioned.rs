//! Pairing the others of that name that only their position tells apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::calls::Likeness;
use super::super::landmarks::{Landmark, Landmarks, Stretch};
use super::super::{Definition, NameGroup, Style};
use super::{Aligner, Both, Pair, alone_by, split_by};
use crate::Which;

/// Current definitions by line and column.
type Places = FxHashMap<(Option<i64>, Option<u64>), usize>;

impl Aligner<'_, '_> {
    /// Each kind of evidence is tried on every name before a weaker one is, since each pair is a new landmark.
    pub(super) fn pair_positioned(&mut self, all: &[&NameGroup]) {
        type Rule<'a, 'b> = fn(&Aligner<'a, 'b>, &Landmarks, &Both) -> Vec<Pair>;
        let rules: [Rule<'_, '_>; 5] =
            [Self::by_common_shift, Self::by_distance, Self::by_distance, Self::by_line, Self::by_order];
        if all.is_empty() {
            return;
        }
        for rule in rules {
            let landmarks = Landmarks::new(self.definitions);
            for same_named in all {
                self.round(same_named, |aligner, both| rule(aligner, &landmarks, both));
            }
        }
        let landmarks = Landmarks::new(self.definitions);
        for same_named in all.iter().filter(|same_named| same_named.style == Style::Named) {
            self.round(same_named, |aligner, both| aligner.by_stretch(&landmarks, both));
            self.round(same_named, |aligner, _| aligner.by_order_in_file(&landmarks, same_named));
        }
    }

    /// Several functions of one name of a stretch that all shifted alike, when no other shift explains as many.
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

    /// Functions of one name at one column and one distance from a landmark, unless the other landmark points elsewhere.
    fn by_distance(&self, landmarks: &Landmarks, both: &Both) -> Vec<Pair> {
        let places = self.places(&both[1]);
        let mut candidates = Vec::new();
        for &baseline in &both[0] {
            let from = landmarks.around(&self.definitions[baseline]);
            let seen_from = |landmark: Landmark| {
                let current = self.at(&places, baseline, landmark.shift)?;
                let to = landmarks.around(&self.definitions[current]);
                let is_borne_out = || match self.likeness([baseline, current]) {
                    Likeness::Alike => true,
                    Likeness::Silent => from.above == to.above || self.is_near(baseline, landmark),
                    Likeness::Unlike => self.is_near(baseline, landmark),
                };
                let shares_landmark = to.above == landmark || to.below == Some(landmark);
                (shares_landmark && (from.is_unedited_with(to) || is_borne_out()))
                    .then_some([baseline, current])
            };
            candidates.extend([Some(from.above), from.below].into_iter().flatten().filter_map(seen_from));
        }
        candidates.dedup();
        let mut claims: FxHashMap<usize, u32> = FxHashMap::default();
        candidates.iter().flatten().for_each(|&index| *claims.entry(index).or_default() += 1);
        candidates.retain(|pair| pair.iter().all(|index| claims[index] == 1));
        candidates
    }

    /// A line that was itself edited has the others of that name in other columns. What they call tells them apart.
    fn by_line(&self, landmarks: &Landmarks, both: &Both) -> Vec<Pair> {
        let key = |index: usize| {
            let definition = &self.definitions[index];
            let above = landmarks.around(definition).above;
            let shift = if definition.side == Which::Baseline { above.shift } else { 0 };
            (above, definition.line.map(|line| line + shift), self.callers(index), self.callees(index))
        };
        let mut pairs = alone_by(both, key);
        pairs.retain(|&pair| {
            let [from, to] = self.stretches(landmarks, pair);
            let is_line_sure = from.is_unedited_with(to) || self.is_near(pair[0], from.above);
            is_line_sure && !self.callees(pair[0]).is_empty()
        });
        pairs
    }

    /// In a stretch that was edited: equally many functions of one name with one column and the same callers.
    fn by_order(&self, landmarks: &Landmarks, both: &Both) -> Vec<Pair> {
        let stretch_of = |index: usize| landmarks.around(&self.definitions[index]);
        let is_even = |both: &Both| both[0].len() == both[1].len();
        let place = |index: usize| (stretch_of(index).above, self.definitions[index].col);
        let by_callers = |both: Both| split_by(&both, |index| self.callers(index)).collect::<Vec<_>>();
        let alike = split_by(both, place).filter(is_even).flat_map(by_callers).filter(is_even);
        let pairs = alike.flat_map(|[baseline, current]| baseline.into_iter().zip(current).map(Pair::from));
        pairs.filter(|&pair| self.may_pair_by_order(landmarks, pair)).collect()
    }

    /// An edit to a definition's first line moves its column. It is still the only one of its name in its stretch.
    fn by_stretch(&self, landmarks: &Landmarks, both: &Both) -> Vec<Pair> {
        let mut pairs = alone_by(both, |index| {
            let Stretch { above, below } = landmarks.around(&self.definitions[index]);
            (above, below)
        });
        pairs.retain(|&pair| {
            self.likeness(pair) == Likeness::Alike && self.may_pair_by_order(landmarks, pair)
        });
        pairs
    }

    /// Equally many same-named functions in the file, when their order agrees with the pairs already made.
    fn by_order_in_file(&self, landmarks: &Landmarks, same_named: &NameGroup) -> Vec<Pair> {
        let [baseline, current] = same_named.sides.clone();
        let is_even = baseline.len() == current.len();
        let pairs: Vec<Pair> = baseline.zip(current).map(Pair::from).collect();
        let is_possible = |&pair: &Pair| match pair.map(|index| self.definitions[index].partner) {
            [None, None] => self.may_pair_by_order(landmarks, pair),
            [partner, _] => partner == Some(pair[1]),
        };
        if is_even && pairs.iter().all(is_possible) { pairs } else { Vec::new() }
    }

    /// Equal counts are often chance, with each side sampling a different one of many functions of one name. So the landmarks
    /// or a shared callee must bear the pair out, and nothing may speak against it.
    fn may_pair_by_order(&self, landmarks: &Landmarks, pair: Pair) -> bool {
        let [from, to] = self.stretches(landmarks, pair);
        let stays = from.above == to.above;
        let fits = self.shift(pair).is_none_or(|shift| from.spans(shift) && to.spans(shift));
        let is_borne_out = match self.likeness(pair) {
            Likeness::Alike => stays || fits,
            Likeness::Silent => stays && fits,
            Likeness::Unlike => false,
        };
        is_borne_out && !self.contradicts(pair, [from, to])
    }

    /// Far from a landmark, some same_name lies at the same distance by chance.
    fn is_near(&self, baseline: usize, landmark: Landmark) -> bool {
        const NEAR_LINES: u64 = 100;

        let there = landmark.pair.map_or(Some(0), |index| self.definitions[index].line);
        self.definitions[baseline]
            .line
            .zip(there)
            .is_none_or(|(here, there)| here.abs_diff(there) <= NEAR_LINES)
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
}
