//! Pairing a function with what it was called before.
//!
//! A function that was deleted and one that was added look much the same, so the two must start at the same place
//! among their neighbours, and have the same callers and callees.

use super::super::{NameGroup, Style};
use super::{Aligner, Pair, alone_by};

/// Two leaves that only one neighbour places must have shares within this ratio.
const SIMILAR_SHARES: f64 = 1.5;

/// The paired definitions above and below one that is not, each as its baseline index and its shift in lines.
type Neighbours = [Option<(usize, i64)>; 2];

impl Aligner<'_, '_> {
    pub(super) fn pair_renamed(&mut self, same_named: &[NameGroup]) {
        let lone = [0, 1].map(|side| {
            let is_lone = |it: &&NameGroup| {
                it.style == Style::Named && it.sides[side].len() == 1 && it.sides[1 - side].is_empty()
            };
            let indices = same_named.iter().filter(is_lone).map(|it| it.sides[side].start);
            indices.filter(|&index| self.definitions[index].line.is_some()).collect::<Vec<_>>()
        });
        if lone.iter().any(Vec::is_empty) {
            return;
        }
        let paired = [0, 1].map(|side| self.paired_by_line(side));
        let neighbours = |index: usize| -> Neighbours {
            let (definition, line) = (&self.definitions[index], self.definitions[index].line);
            let paired = &paired[definition.side as usize];
            let above = paired[..paired.partition_point(|&(at, ..)| Some(at) < line)].last();
            let below = paired.get(paired.partition_point(|&(at, ..)| Some(at) <= line));
            [above, below].map(|neighbour| neighbour.map(|&(_, pair, shift)| (pair, shift)))
        };
        let mut pairs = Vec::new();
        for hand in 0..2 {
            let place = |index: usize| {
                let (definition, neighbours) = (&self.definitions[index], neighbours(index));
                let shift = neighbours[hand].filter(|_| definition.side == crate::Which::Baseline);
                (
                    neighbours,
                    definition.line.map(|line| line + shift.map_or(0, |(_, shift)| shift)),
                    definition.col,
                )
            };
            pairs.extend(
                alone_by(&lone, place).into_iter().filter(|&pair| self.is_renamed(pair, neighbours(pair[0]))),
            );
        }
        pairs.sort_unstable();
        pairs.dedup();
        let mut claims = vec![0; self.definitions.len()];
        pairs.iter().flatten().for_each(|&index| claims[index] += 1);
        pairs
            .into_iter()
            .filter(|pair| pair.iter().all(|&index| claims[index] == 1))
            .for_each(|pair| self.join(pair));
    }

    /// Each paired definition of a side as its line, its pair's baseline index and the pair's shift.
    fn paired_by_line(&self, side: usize) -> Vec<(i64, usize, i64)> {
        let pairs = self.definitions.iter().enumerate().filter_map(|(index, it)| Some([index, it.partner?]));
        let placed = |pair: Pair| Some((self.definitions[pair[side]].line?, pair[0], self.shift(pair)?));
        let mut paired: Vec<_> = pairs.filter(|pair| pair[0] < pair[1]).filter_map(placed).collect();
        paired.sort_unstable();
        paired
    }

    fn is_renamed(&self, pair: Pair, neighbours: Neighbours) -> bool {
        let shift = self.shift(pair);
        let agreeing = neighbours.iter().flatten().filter(|&&(_, theirs)| Some(theirs) == shift).count();
        let none_disagrees = agreeing == neighbours.iter().flatten().count();
        let [baseline, current] = pair.map(|index| self.calls(index));
        let has_similar_shares = || {
            let [a, b] = pair.map(|index| self.evidence.share(self.definitions[index].entries));
            a.max(b) <= SIMILAR_SHARES * a.min(b)
        };
        let are_leaves = baseline.callees.is_empty() && current.callees.is_empty();
        let has_same_callees = baseline.callees.is_mostly(current.callees);
        baseline.callers.is_mostly(current.callers)
            && match (has_same_callees, are_leaves) {
                (true, _) => agreeing > 0 || none_disagrees,
                (_, true) => agreeing == 2 || (agreeing == 1 && none_disagrees && has_similar_shares()),
                _ => agreeing == 2 && baseline.callees.agrees_with(current.callees) && has_similar_shares(),
            }
    }
}
