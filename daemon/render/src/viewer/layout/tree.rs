//! A call tree whose nodes know where they lie across the plane.

use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use flameline_analysis::{CallNode, CallTree, Comparison, NodeId, RowId, Shape, TreeOptions, Weights, Which};

/// A search looks at no more nodes than this, widest first. A whole bottom-up tree can have billions.
const MOST_SEARCHED: usize = 200_000;

pub struct PlacedTree {
    pub options: TreeOptions,
    calls: CallTree,
    /// By node, in units of weight.
    lefts: Vec<f64>,
    last_search: Option<(Arc<[bool]>, Arc<Found>)>,
}

pub struct Found {
    pub nodes: Vec<NodeId>,
    pub complete: bool,
}

impl PlacedTree {
    pub fn new(comparison: Arc<Comparison>, options: TreeOptions) -> Self {
        Self { calls: CallTree::new(comparison, &options), options, lefts: vec![0.0], last_search: None }
    }

    pub fn totals(&self) -> Weights {
        self.calls.totals
    }

    pub fn node(&self, node: NodeId) -> &CallNode {
        self.calls.node(node)
    }

    /// The function of any node but the root.
    pub fn function(&self, node: NodeId) -> RowId {
        self.node(node).row.expect("only a root has no function")
    }

    /// The nodes from below the root down to `node`.
    pub fn descent(&self, node: NodeId) -> Vec<NodeId> {
        let ancestors = std::iter::successors(Some(node), |&node| Some(self.node(node).parent));
        let mut nodes: Vec<_> = ancestors.take_while(|&node| node != NodeId::ROOT).collect();
        nodes.reverse();
        nodes
    }

    pub fn width(&self, node: NodeId) -> f64 {
        self.on_plane(self.weight(node))
    }

    pub fn left(&self, node: NodeId) -> f64 {
        self.on_plane(self.lefts[node.index()])
    }

    pub fn right(&self, node: NodeId) -> f64 {
        self.on_plane(self.lefts[node.index()] + self.weight(node))
    }

    /// The ids of the children that have a width, from left to right, which is widest first.
    pub fn children(&mut self, node: NodeId) -> Range<u32> {
        let children = self.calls.children(node);
        let Some(first) = children.clone().next() else { return 0..0 };
        // Nodes are numbered as they are made, so new children always come next.
        if first.index() == self.lefts.len() {
            let mut left = self.lefts[node.index()];
            for child in children.clone() {
                self.lefts.push(left);
                left += self.weight(child);
            }
        }
        let all = first.0..first.0 + children.len() as u32;
        first.0..first_where(all, |child| self.weight(child) == 0.0)
    }

    /// The children that reach between two points of the plane.
    pub fn children_within(&mut self, node: NodeId, left: f64, right: f64) -> Range<u32> {
        let all = self.children(node);
        let start = first_where(all.clone(), |child| self.right(child) > left);
        start..first_where(start..all.end, |child| self.left(child) >= right)
    }

    /// Every match, from left to right and then from the root.
    pub fn search(&mut self, matched: &Arc<[bool]>) -> Arc<Found> {
        if let Some((_, found)) = self.last_search.as_ref().filter(|(last, _)| Arc::ptr_eq(last, matched)) {
            return found.clone();
        }
        let mut found = self.widest(matched, usize::MAX);
        // A first child starts exactly where its parent does, and has the greater id.
        found.nodes.sort_by(|&a, &b| self.left(a).total_cmp(&self.left(b)).then(a.cmp(&b)));
        self.last_search.insert((matched.clone(), Arc::new(found))).1.clone()
    }

    /// Up to `most` matches, widest first.
    pub fn widest(&mut self, matched: &[bool], most: usize) -> Found {
        let mut nodes = Vec::new();
        // Each entry stands for a node and its narrower siblings. Positive floats order as their bits do.
        let mut queue = BinaryHeap::from_iter(matched.contains(&true).then_some((0, 0, 1)));
        for _ in 0..MOST_SEARCHED {
            let Some((_, id, end)) = queue.pop().filter(|_| nodes.len() < most) else {
                return Found { nodes, complete: true };
            };
            let node = NodeId(id);
            // A sandwich's centre is the root of both halves, and belongs to the lower.
            let is_shown = node != NodeId::ROOT || matches!(self.options.shape, Shape::Callees(_));
            let is_match = self.node(node).row.is_some_and(|row| matched[row.index()]);
            nodes.extend((is_shown && is_match && self.weight(node) > 0.0).then_some(node));
            for rest in [id + 1..end, self.children(node)].into_iter().filter(|rest| !rest.is_empty()) {
                queue.push((self.weight(NodeId(rest.start)).to_bits(), rest.start, rest.end));
            }
        }
        if nodes.is_empty() {
            nodes.extend(self.by_stack(matched));
        }
        Found { nodes, complete: false }
    }

    /// Reaches a match that is too narrow for the search, by way of the heaviest stack that holds one.
    fn by_stack(&mut self, matched: &[bool]) -> Option<NodeId> {
        let comparison = self.calls.comparison().clone();
        let is_kept = |row: &RowId| self.options.keep.as_ref().is_none_or(|keep| keep[row.index()]);
        let stack_in = |side| {
            let nodes = &comparison.side(side)?.runs()[0].tree.nodes;
            let row_at = |at: usize| comparison.row_of(side, 0, nodes[at].function);
            let matches = (1..nodes.len()).filter(|&at| row_at(at).is_some_and(|row| matched[row.index()]));
            let heaviest = matches.max_by(|&a, &b| nodes[a].inclusive.total_cmp(&nodes[b].inclusive))?;
            let leaf = (heaviest..nodes.len()).find(|&at| nodes[at].self_weight > 0.0)?;
            let upwards = std::iter::successors(Some(leaf), |&at| Some(nodes[at].parent as usize));
            Some(upwards.take_while(|&at| at > 0).filter_map(row_at).filter(is_kept).collect::<Vec<_>>())
        };
        let mut stack = stack_in(Which::Current).or_else(|| stack_in(Which::Baseline))?;
        if self.options.shape != Shape::BottomUp {
            stack.reverse();
        }
        let mut node = NodeId::ROOT;
        stack
            .into_iter()
            .map_while(|row| {
                node = self.children(node).map(NodeId).find(|&child| self.function(child) == row)?;
                Some((node, row))
            })
            .find(|(_, row)| matched[row.index()])
            .map(|(node, _)| node)
    }

    fn weight(&self, node: NodeId) -> f64 {
        self.options.width.of(self.node(node).weight)
    }

    fn on_plane(&self, weight: f64) -> f64 {
        if weight == 0.0 { 0.0 } else { weight / self.weight(NodeId::ROOT) }
    }
}

/// The first id for which `test` holds, given that it holds for all after that one.
fn first_where(mut ids: Range<u32>, test: impl Fn(NodeId) -> bool) -> u32 {
    while !ids.is_empty() {
        let middle = ids.start.midpoint(ids.end);
        if test(NodeId(middle)) { ids.end = middle } else { ids.start = middle + 1 }
    }
    ids.start
}
