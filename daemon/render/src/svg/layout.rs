//! Which frames are drawn, and where.

use std::sync::Arc;

use flameline_analysis::{CallNode, CallTree, Comparison, NodeId, RowId, TreeOptions, Weights, Which};
use flameline_model::nearly_equal;

use super::Options;

/// The margin left and right of the graph, in pixels.
pub(crate) const MARGIN: f64 = 10.0;

pub(crate) struct Graph {
    /// In preorder.
    pub frames: Vec<Frame>,
    /// What shares are of.
    pub totals: Weights,
    pub threads: Vec<String>,
    /// Which part of the comparison it is.
    pub caption: Option<String>,
    pub headline: String,
    /// Its rows are drawn as rings, and its width as one turn.
    pub is_radial: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub kind: Kind,
    /// The first row is 0.
    pub depth: u32,
    /// In pixels.
    pub left: f64,
    pub right: f64,
    pub weight: Weights,
    pub self_weight: Weights,
    /// The cost that passes through it, and the part of that in its self weight.
    pub costs: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Root,
    /// The root of a timeline's lane, by its index in [`Graph::threads`].
    Thread(usize),
    Function(RowId),
    /// The self weight of a function that has callees too.
    SelfOf(RowId),
    /// All that a function at the depth limit calls.
    Deeper(RowId),
    Unattributed,
}

/// In preorder. A frame's children are exactly as wide as it is, before the narrow ones are left out.
pub(super) fn frames(comparison: &Arc<Comparison>, options: &Options) -> Vec<Frame> {
    let only = (!options.differential).then_some(Which::Current);
    let mut tree =
        CallTree::new(comparison.clone(), &TreeOptions { width: options.widths, only, ..Default::default() });
    let &CallNode { weight, self_weight, cost, self_cost, .. } = tree.node(NodeId::ROOT);
    let total = options.widths.of(weight);
    if total == 0.0 {
        return Vec::new();
    }
    let right = f64::from(options.width) - MARGIN;
    let scale = (right - MARGIN) / total;
    tree.leave_out_below(0.999 * options.min_width / scale);
    let root = Frame {
        kind: Kind::Root,
        depth: 0,
        left: MARGIN,
        right,
        weight,
        self_weight,
        costs: [cost, self_cost],
    };
    let (mut frames, mut pending, mut children) = (Vec::new(), vec![(root, Some(NodeId::ROOT))], Vec::new());
    while let Some((parent, node)) = pending.pop() {
        frames.push(parent);
        let Some(node) = node else { continue };
        list_children(&mut tree, node, parent, options, &mut children);
        let mut left = parent.left;
        children.retain_mut(|(child, _)| {
            let width = options.widths.of(child.weight) * scale;
            (child.left, child.right) = (left, (left + width).min(parent.right));
            left = child.right;
            width >= options.min_width || nearly_equal(width, options.min_width)
        });
        pending.extend(children.drain(..).rev());
    }
    frames
}

/// Widest first, and not yet placed.
fn list_children(
    tree: &mut CallTree,
    node: NodeId,
    parent: Frame,
    options: &Options,
    children: &mut Vec<(Frame, Option<NodeId>)>,
) {
    let child = |kind, weight, self_weight, costs| Frame {
        kind,
        weight,
        self_weight,
        costs,
        depth: parent.depth + 1,
        ..parent
    };
    let width = |weight| options.widths.of(weight);
    let (row, own) = (tree.node(node).row, parent.self_weight);
    let called = Weights {
        baseline: (parent.weight.baseline - own.baseline).max(0.0),
        current: (parent.weight.current - own.current).max(0.0),
    };
    match row {
        Some(_) if width(called) == 0.0 => return,
        Some(row) if parent.depth == options.max_depth => children
            .push((child(Kind::Deeper(row), called, called, [parent.costs[0] - parent.costs[1]; 2]), None)),
        _ => {
            for id in tree.children(node) {
                let callee = tree.node(id);
                let row = callee.row.filter(|_| width(callee.weight) > 0.0);
                children.extend(row.map(|row| {
                    (
                        child(
                            Kind::Function(row),
                            callee.weight,
                            callee.self_weight,
                            [callee.cost, callee.self_cost],
                        ),
                        Some(id),
                    )
                }));
            }
        }
    }
    if width(own) > 0.0 {
        let at = children.partition_point(|(other, _)| {
            width(other.weight) > width(own) || nearly_equal(width(other.weight), width(own))
        });
        children.insert(
            at,
            (child(row.map_or(Kind::Unattributed, Kind::SelfOf), own, own, [parent.costs[1]; 2]), None),
        );
    }
}
