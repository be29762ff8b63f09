//! The pairs already made in a file, which show how far an edit shifted each stretch of it.

use super::Definition;
use crate::Which;

pub(super) struct Landmarks {
    /// For each side, in the order of their positions there.
    sides: [Vec<Placed>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Landmark {
    /// The pair's baseline definition, or `None` for the top of the file.
    pub pair: Option<usize>,
    /// The current line minus the baseline line.
    pub shift: i64,
}

/// The landmarks on either hand of a definition.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub above: Landmark,
    pub below: Option<Landmark>,
}

type Position = (Option<i64>, Option<u64>);
type Placed = (Position, Landmark);

impl Landmarks {
    pub fn new(definitions: &[Definition<'_>]) -> Self {
        let mut sides: [Vec<Placed>; 2] = Default::default();
        for (index, baseline) in definitions.iter().enumerate().filter(|(_, d)| d.side == Which::Baseline) {
            let Some(current) = baseline.partner.map(|partner| &definitions[partner]) else { continue };
            if let Some((from, to)) = baseline.line.zip(current.line).filter(|_| !baseline.is_line_rough) {
                let landmark = Landmark { pair: Some(index), shift: to - from };
                sides[0].push(((baseline.line, baseline.col), landmark));
                sides[1].push(((current.line, current.col), landmark));
            }
        }
        // Landmarks on one line are ordered by where the other side has them, so neither side is favoured.
        for (side, sign) in sides.iter_mut().zip([1, -1]) {
            side.sort_by_key(|&(position, landmark)| (position, sign * landmark.shift));
        }
        Self { sides }
    }

    pub fn len(&self) -> usize {
        self.sides[0].len()
    }

    /// Landmarks at the definition's own position, its own among them, are passed over.
    pub fn around(&self, definition: &Definition<'_>) -> Stretch {
        let side = &self.sides[definition.side as usize];
        let position = (definition.line, definition.col);
        let above = side[..side.partition_point(|&(at, _)| at < position)].last();
        let below = side.get(side.partition_point(|&(at, _)| at <= position));
        Stretch {
            above: above.map_or(Landmark { pair: None, shift: 0 }, |&(_, landmark)| landmark),
            below: below.map(|&(_, landmark)| landmark),
        }
    }
}

impl Stretch {
    /// Whether edits that only added lines, or only removed them, could have given `shift` to something in it.
    pub fn spans(self, shift: i64) -> bool {
        let above = self.above.shift;
        self.below.is_none_or(|below| (above.min(below.shift)..=above.max(below.shift)).contains(&shift))
    }

    /// The shift of a stretch that kept its length. Whatever is in it is taken to have shifted with it.
    pub fn rigid_shift(self) -> Option<i64> {
        self.below.filter(|below| below.shift == self.above.shift).map(|below| below.shift)
    }

    /// Whether this and the other side's `other` start at one landmark, and both kept their length.
    pub fn is_unedited_with(self, other: Self) -> bool {
        self.above == other.above && self.rigid_shift().is_some() && other.rigid_shift().is_some()
    }
}
