//! One run's weighted stacks in preorder, which makes a subtree an index range.

use flameline_model::{FunctionId, Profile, StackId, Unit};
use rayon::prelude::*;

use crate::weights::settle;

/// Holds only stacks with weight on or under them. Node 0 is the empty stack.
#[derive(Clone, Debug)]
pub struct StackTree {
    pub nodes: Vec<StackNode>,
    unit: Unit,
    /// What every weight is multiplied by, so that the run agrees with a measured time.
    scale: f64,
}

/// Its weights are in the file's unit. Sum them, then call [`StackTree::convert`].
#[derive(Clone, Copy, Debug)]
pub struct StackNode {
    pub stack: StackId,
    /// Means nothing on node 0.
    pub function: FunctionId,
    pub parent: u32,
    /// One past the subtree's last node.
    pub end: u32,
    pub self_weight: f64,
    pub inclusive: f64,
}

/// A function's or a group's converted weights in one run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub self_weight: f64,
    pub inclusive: f64,
}

impl StackTree {
    /// `self_weights` has one entry per stack of `profile`.
    pub(crate) fn new(profile: &Profile, self_weights: &[f64], unit: Unit) -> Self {
        let stacks = &profile.stacks;
        // How many nodes each stack's subtree has.
        let mut sizes = vec![0u32; stacks.len()];
        for index in (1..stacks.len()).rev() {
            let size = sizes[index] + u32::from(sizes[index] > 0 || self_weights[index] > 0.0);
            sizes[index] = size;
            sizes[stacks[index].parent.index()] += size;
        }

        // A parent is placed before its children, and its end grows as each takes its range. Only these small
        // arrays are written out of order, since that misses the cache.
        let mut order = vec![StackId::EMPTY; sizes[0] as usize + 1];
        let mut ends = sizes;
        ends[0] = 1;
        for index in 1..stacks.len() {
            let (size, parent) = (ends[index], stacks[index].parent.index());
            if size > 0 {
                let place = ends[parent];
                (ends[parent], ends[index]) = (place + size, place + 1);
                order[place as usize] = StackId::new(index);
            }
        }

        let functions: Vec<_> = profile.frames.iter().map(|frame| frame.function).collect();
        let node = |&stack: &StackId| {
            let function =
                functions.get(stacks[stack.index()].frame.index()).copied().unwrap_or(FunctionId(0));
            let (end, self_weight) = (ends[stack.index()], self_weights[stack.index()]);
            StackNode { stack, function, parent: 0, end, self_weight, inclusive: self_weight }
        };
        let mut nodes: Vec<_> = order.par_iter().with_min_len(1 << 16).map(node).collect();
        for index in 1..nodes.len() {
            let mut parent = index - 1;
            while nodes[parent].end as usize <= index {
                parent = nodes[parent].parent as usize;
            }
            nodes[index].parent = parent as u32;
        }
        Self::summed(nodes, unit)
    }

    /// The tree without the functions that `keep` refuses. Their weight goes to their nearest kept caller.
    pub(crate) fn retain(&self, keep: impl Fn(FunctionId) -> bool) -> Self {
        let mut nodes: Vec<StackNode> = Vec::new();
        let mut places = vec![0u32; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            let parent = places[node.parent as usize];
            if index == 0 || keep(node.function) {
                places[index] = nodes.len() as u32;
                nodes.push(StackNode {
                    parent,
                    end: places[index] + 1,
                    inclusive: node.self_weight,
                    ..*node
                });
            } else {
                places[index] = parent;
                nodes[parent as usize].self_weight += node.self_weight;
                nodes[parent as usize].inclusive += node.self_weight;
            }
        }
        Self { scale: self.scale, ..Self::summed(nodes, self.unit) }
    }

    fn summed(mut nodes: Vec<StackNode>, unit: Unit) -> Self {
        for index in (1..nodes.len()).rev() {
            let StackNode { parent, end, inclusive, .. } = nodes[index];
            let parent = &mut nodes[parent as usize];
            parent.inclusive += inclusive;
            parent.end = parent.end.max(end);
        }
        Self { nodes, unit, scale: 1.0 }
    }

    pub(crate) fn scaled(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// What its weights were multiplied by, to fit the time that was measured without a profiler.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Turns a sum of node weights into milliseconds, bytes or a count.
    #[inline]
    pub fn convert(&self, sum: f64) -> f64 {
        let converted = self.scale * self.unit.convert(sum);
        if sum.fract() == 0.0 { converted } else { settle(converted) }
    }

    /// The indices of a node's children.
    pub fn children(&self, node: u32) -> impl Iterator<Item = u32> + '_ {
        let end = self.nodes[node as usize].end;
        let within = move |child: u32| (child < end).then_some(child);
        std::iter::successors(within(node + 1), move |&child| within(self.nodes[child as usize].end))
    }

    /// The nodes that match and have no matching ancestor. Their inclusive weights count each stack once.
    pub fn outermost<'a>(
        &'a self,
        matches: impl Fn(&StackNode) -> bool + 'a,
    ) -> impl Iterator<Item = u32> + 'a {
        let mut next = 1;
        std::iter::from_fn(move || {
            let found = next + self.nodes.get(next..)?.iter().position(&matches)?;
            next = self.nodes[found].end as usize;
            Some(found as u32)
        })
    }

    /// Sums the nodes into `groups` groups. A group's inclusive weight counts each stack once, however
    /// often the group recurs in it.
    pub fn totals(&self, groups: usize, group_of: impl Fn(&StackNode) -> Option<usize>) -> Vec<Totals> {
        let mut sums = vec![(Totals::default(), 0u32); groups];
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            let Some(group) = group_of(node) else { continue };
            let (totals, counted_until) = &mut sums[group];
            totals.self_weight += node.self_weight;
            if index as u32 >= *counted_until {
                totals.inclusive += node.inclusive;
                *counted_until = node.end;
            }
        }
        sums.into_iter().map(|(sum, _)| self.convert_totals(sum)).collect()
    }

    pub(crate) fn convert_totals(&self, sum: Totals) -> Totals {
        Totals { self_weight: self.convert(sum.self_weight), inclusive: self.convert(sum.inclusive) }
    }
}
