//! The merged call tree behind every graph, grown only where someone looks.
//!
//! A node's children are worked out when they are first asked for. A graph asks only for what is wide enough
//! to see, so it costs the same on any size of profile. A whole bottom-up tree, which can be as large as the
//! sum of all stack depths, is never built.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use flameline_model::{FunctionId, index_type};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::weights::sort_key;
use crate::{Comparison, RowId, Span, StackNode, StackTree, Weights, Which};

index_type!(
    /// A node of one [`CallTree`]. It means nothing in another; use [`CallTree::path`] for that.
    NodeId
);

impl NodeId {
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shape {
    /// From the outermost frames to their callees.
    #[default]
    TopDown,
    /// From each function's self weight to its callers.
    BottomUp,
    /// From a function, which is the root, to its callers. Only its outermost call in a stack counts.
    Callers(RowId),
    /// From a function, which is the root, to its callees. Only its outermost call in a stack counts.
    Callees(RowId),
}

/// Which weight is a node's width. Siblings sort by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum Width {
    #[default]
    Combined,
    Baseline,
    Current,
}

impl Width {
    pub fn of(self, weights: Weights) -> f64 {
        match self {
            Self::Combined => weights.combined(),
            Self::Baseline => weights.baseline,
            Self::Current => weights.current,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TreeOptions {
    pub shape: Shape,
    pub width: Width,
    /// Leaves the other side out.
    pub only: Option<Which>,
    /// Keeps only the samples of the current side's first run that lie in this span. Other runs have other clocks.
    pub span: Option<Span>,
    /// By row. The weight of a frame that is not kept goes to its nearest kept caller.
    pub keep: Option<Arc<[bool]>>,
}

impl TreeOptions {
    fn is_compared(&self) -> bool {
        self.only.is_none() && self.span.is_none()
    }
}

/// A whole call path.
#[derive(Clone, Debug)]
pub struct CallNode {
    /// `None` at the root of a top-down or bottom-up tree.
    pub row: Option<RowId>,
    /// The root is its own parent.
    pub parent: NodeId,
    pub depth: u32,
    pub weight: Weights,
    /// The part of `weight` that no child has. Where `row` is `None`, it is the unattributed weight.
    pub self_weight: Weights,
    /// How much of the culprits' cost passes through it, in per cent of the baseline's total, and how much of that
    /// is in its self weight. They are 0 where nothing changed beyond noise. Colours follow these.
    pub cost: f64,
    pub self_cost: f64,
    cursors: Range<u32>,
    children: Option<Range<u32>>,
}

#[derive(Debug)]
pub struct CallTree {
    /// The whole weight of what the options take in, which shares are of. It counts what a filter left out.
    pub totals: Weights,
    comparison: Arc<Comparison>,
    shape: Shape,
    width: Width,
    least_width: f64,
    is_compared: bool,
    is_of_span: bool,
    sources: Vec<Source>,
    nodes: Vec<CallNode>,
    cursors: Vec<Cursor>,
    steps: Vec<(RowId, Cursor)>,
}

/// One run's stacks.
#[derive(Debug)]
struct Source {
    side: Which,
    run: usize,
    tree: Arc<StackTree>,
    /// By node, for its self and its inclusive weight. Empty if nothing changed.
    changed: Vec<[Changed; 2]>,
}

/// Of some weight, what counts towards the culprits that rose, and towards those that fell.
type Changed = [f32; 2];

/// A place in a source that a node stands for, and the weight that it carries from there.
#[derive(Clone, Copy, Debug)]
struct Cursor {
    source: u32,
    at: u32,
    weight: f64,
    changed: Changed,
}

impl CallTree {
    pub fn new(comparison: Arc<Comparison>, options: &TreeOptions) -> Self {
        let mut tree = Self {
            totals: Weights::default(),
            sources: sources(&comparison, options),
            comparison,
            shape: options.shape,
            width: options.width,
            least_width: 0.0,
            is_compared: options.is_compared(),
            is_of_span: options.span.is_some(),
            nodes: Vec::new(),
            cursors: Vec::new(),
            steps: Vec::new(),
        };
        let root_of = |(index, source): (usize, &Source)| Cursor {
            source: index as u32,
            at: 0,
            weight: source.tree.nodes[0].inclusive,
            changed: source.changed(0)[1],
        };
        tree.cursors = tree.sources.iter().enumerate().map(root_of).collect();
        let mut root = tree.make_node(None, NodeId::ROOT, 0, 0..tree.cursors.len() as u32);
        let is_whole = |side| options.span.is_none() && options.only.is_none_or(|only| only == side);
        let left_out =
            |side, run: usize| if is_whole(side) { tree.comparison.runs(side)[run].left_out } else { 0.0 };
        tree.totals = root.weight + tree.comparison.mean(left_out);
        if let Shape::Callers(row) | Shape::Callees(row) = options.shape {
            tree.cursors = tree.outermost_calls(row);
            root = tree.make_node(Some(row), NodeId::ROOT, 0, 0..tree.cursors.len() as u32);
        }
        tree.nodes.push(root);
        tree
    }

    pub fn comparison(&self) -> &Arc<Comparison> {
        &self.comparison
    }

    #[inline]
    pub fn node(&self, node: NodeId) -> &CallNode {
        &self.nodes[node.index()]
    }

    /// Widest first, then by identity. Children that only the other side has come last, with no width.
    pub fn children(
        &mut self,
        node: NodeId,
    ) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + Clone + use<> {
        let children = self.node(node).children.clone();
        children.unwrap_or_else(|| self.expand(node)).map(NodeId)
    }

    /// From now on, a node's children that are narrower than `width` are left out. Most of a wide node's
    /// children are too narrow to draw, and sorting them would be most of the work.
    pub fn leave_out_below(&mut self, width: f64) {
        self.least_width = width;
    }

    /// The rows from below the root down to `node`.
    pub fn path(&self, mut node: NodeId) -> Vec<RowId> {
        let mut rows = Vec::new();
        while node != NodeId::ROOT {
            rows.extend(self.node(node).row);
            node = self.node(node).parent;
        }
        rows.reverse();
        rows
    }

    /// By row, the self and the inclusive weight in what the options take in.
    pub fn functions(&self) -> Vec<[Weights; 2]> {
        let mut sums = vec![[Weights::default(); 2]; self.comparison.rows().len()];
        for source in &self.sources {
            let row_of = |node: &StackNode| Some(source.row_of(&self.comparison, node.function)?.index());
            let totals = source.tree.totals(sums.len(), row_of);
            for ([own, inclusive], totals) in sums.iter_mut().zip(totals) {
                own.add_to(source.side, totals.self_weight);
                inclusive.add_to(source.side, totals.inclusive);
            }
        }
        sums.into_iter().map(|sums| sums.map(|sums| self.mean(sums))).collect()
    }

    fn mean(&self, sums: Weights) -> Weights {
        if self.is_of_span { sums } else { self.comparison.side_weights(sums) }
    }

    fn goes_up(&self) -> bool {
        matches!(self.shape, Shape::BottomUp | Shape::Callers(_))
    }

    fn outermost_calls(&self, row: RowId) -> Vec<Cursor> {
        let mut cursors = Vec::new();
        for (index, source) in self.sources.iter().enumerate() {
            let calls =
                source.tree.outermost(|node| source.row_of(&self.comparison, node.function) == Some(row));
            cursors.extend(calls.map(|at| {
                let (weight, changed) = (source.tree.nodes[at as usize].inclusive, source.changed(at)[1]);
                Cursor { source: index as u32, at, weight, changed }
            }));
        }
        cursors
    }

    fn expand(&mut self, parent: NodeId) -> Range<u32> {
        let CallNode { depth, cursors, .. } = self.node(parent).clone();
        let mut steps = std::mem::take(&mut self.steps);
        for &cursor in &self.cursors[cursors.start as usize..cursors.end as usize] {
            self.step(cursor, &mut steps);
        }
        steps.sort_by_key(|&(row, _)| row);
        if self.least_width > 0.0 {
            let wide =
                steps.chunk_by(|a, b| a.0 == b.0).filter(|group| self.width_of(group) >= self.least_width);
            steps = wide.flatten().copied().collect();
        }

        // Going up, a cursor has one next step at most, so the children's cursors take the parent's place.
        let in_place = self.goes_up() && steps.len() <= cursors.len();
        let mut next = if in_place { cursors.start as usize } else { self.cursors.len() };
        if !in_place {
            self.cursors.extend(steps.iter().map(|&(_, cursor)| cursor));
        }
        let first = self.nodes.len();
        for group in steps.chunk_by(|a, b| a.0 == b.0) {
            let range = next..next + group.len();
            self.cursors[range.clone()].iter_mut().zip(group).for_each(|(slot, step)| *slot = step.1);
            next = range.end;
            let child =
                self.make_node(Some(group[0].0), parent, depth + 1, range.start as u32..range.end as u32);
            self.nodes.push(child);
        }
        steps.clear();
        self.steps = steps;

        let width = |node: &CallNode| Reverse(sort_key(self.width.of(node.weight)));
        self.nodes[first..].sort_unstable_by_key(width);
        for ties in self.nodes[first..].chunk_by_mut(|a, b| width(a) == width(b)) {
            self.comparison.sort_by_identity(ties, |node| node.row.expect("only a root has no row"));
        }
        let children = first as u32..self.nodes.len() as u32;
        self.nodes[parent.index()].children = Some(children.clone());
        children
    }

    fn width_of(&self, steps: &[(RowId, Cursor)]) -> f64 {
        let mut sums = Weights::default();
        for (_, cursor) in steps {
            let Source { side, tree, .. } = &self.sources[cursor.source as usize];
            sums.add_to(*side, tree.convert(cursor.weight));
        }
        self.width.of(self.mean(sums))
    }

    /// Adds where `cursor` leads, one level further from the root.
    fn step(&self, cursor: Cursor, steps: &mut Vec<(RowId, Cursor)>) {
        let source = &self.sources[cursor.source as usize];
        let nodes = &source.tree.nodes;
        let mut go = |at: u32, weight: f64, changed: Changed| {
            let row = source.row_of(&self.comparison, nodes[at as usize].function);
            steps.extend(
                row.filter(|_| weight > 0.0).map(|row| (row, Cursor { at, weight, changed, ..cursor })),
            );
        };
        if !self.goes_up() {
            source
                .tree
                .children(cursor.at)
                .for_each(|child| go(child, nodes[child as usize].inclusive, source.changed(child)[1]));
        } else if cursor.at == 0 {
            (1..nodes.len())
                .for_each(|leaf| go(leaf as u32, nodes[leaf].self_weight, source.changed(leaf as u32)[0]));
        } else if nodes[cursor.at as usize].parent != 0 {
            go(nodes[cursor.at as usize].parent, cursor.weight, cursor.changed);
        }
    }

    fn make_node(&self, row: Option<RowId>, parent: NodeId, depth: u32, cursors: Range<u32>) -> CallNode {
        let (mut weight, mut self_weight) = (Weights::default(), Weights::default());
        let all = &self.cursors[cursors.start as usize..cursors.end as usize];
        for group in all.chunk_by(|a, b| a.source == b.source) {
            let Source { side, tree, .. } = &self.sources[group[0].source as usize];
            let left_here = |cursor: &Cursor| match &tree.nodes[cursor.at as usize] {
                node if !self.goes_up() || cursor.at == 0 => node.self_weight,
                node if node.parent == 0 => cursor.weight,
                _ => 0.0,
            };
            weight.add_to(*side, tree.convert(group.iter().map(|cursor| cursor.weight).sum()));
            self_weight.add_to(*side, tree.convert(group.iter().map(left_here).sum()));
        }
        let [weight, self_weight] = [weight, self_weight].map(|sums| self.mean(sums));
        let [cost, self_cost] = self.costs(row, all);
        CallNode { row, parent, depth, weight, self_weight, cost, self_cost, cursors, children: None }
    }

    fn costs(&self, row: Option<RowId>, cursors: &[Cursor]) -> [f64; 2] {
        let Some(changes) = self.comparison.changes().filter(|_| self.is_compared) else { return [0.0; 2] };
        if row.is_none() {
            let waiting = changes
                .culprits
                .iter()
                .find(|culprit| culprit.function.is_none())
                .map(|culprit| culprit.difference);
            return [Some(changes.whole), waiting]
                .map(|it| it.filter(|it| it.stands_out).map_or(0.0, |it| it.cost.percent));
        }
        if changes.culprits.is_empty() {
            return [0.0; 2];
        }
        let mut sums = [[Weights::default(); 2]; 2];
        for cursor in cursors {
            let source = &self.sources[cursor.source as usize];
            let own = if self.goes_up() { cursor.changed } else { source.changed(cursor.at)[0] };
            for (sum, &weight) in sums.iter_mut().flatten().zip([cursor.changed, own].iter().flatten()) {
                sum.add_to(source.side, f64::from(weight));
            }
        }
        let function = row.filter(|_| !self.goes_up());
        sums.map(|sums| changes.of_path(sums.map(|sum| self.comparison.side_weights(sum)), function))
    }
}

impl Source {
    fn changed(&self, node: u32) -> [Changed; 2] {
        self.changed.get(node as usize).copied().unwrap_or_default()
    }

    fn row_of(&self, comparison: &Comparison, function: FunctionId) -> Option<RowId> {
        comparison.row_of(self.side, self.run, function)
    }
}

fn sources(comparison: &Comparison, options: &TreeOptions) -> Vec<Source> {
    let runs = comparison.all_runs().filter(|&(side, ..)| options.only.is_none_or(|only| only == side));
    let runs =
        runs.filter(|&(side, index, _)| options.span.is_none() || (side, index) == (Which::Current, 0));
    runs.map(|(side, index, run)| {
        let mut tree = options.span.map_or_else(|| run.tree.clone(), |span| Arc::new(run.tree_within(span)));
        if let Some(keep) = &options.keep {
            let is_kept =
                |function| comparison.row_of(side, index, function).is_some_and(|row| keep[row.index()]);
            tree = Arc::new(tree.retain(is_kept));
        }
        let changes = comparison.changes().filter(|_| options.is_compared());
        let parts = changes.and_then(|changes| changes.parts(comparison, side, index, &tree));
        Source {
            side,
            run: index,
            changed: parts.map(|parts| changed(&tree, &parts)).unwrap_or_default(),
            tree,
        }
    })
    .collect()
}

fn changed(tree: &StackTree, parts: &[f32]) -> Vec<[Changed; 2]> {
    let unit = tree.convert(1.0);
    let own = tree.nodes.iter().zip(parts).map(|(node, part)| {
        let weight = (node.self_weight * unit) as f32 * part;
        [[weight.max(0.0), (-weight).max(0.0)]; 2]
    });
    let mut changed: Vec<_> = own.collect();
    for (at, node) in tree.nodes.iter().enumerate().skip(1).rev() {
        let (below, above) = (changed[at][1], &mut changed[node.parent as usize][1]);
        *above = [above[0] + below[0], above[1] + below[1]];
    }
    changed
}
