//! A call tree in rows: the layout that every view but the timeline is made of.

use std::sync::{Arc, Mutex, MutexGuard};

use flameline_analysis::{Basis, NodeId, RowId, Shape, Weights};
use rustc_hash::FxHashSet;

use super::tree::PlacedTree;
use super::{Heading, Layout, Located};
use crate::viewer::drawing::{Bar, Drawing, Dust, Link, Subject};
use crate::viewer::functions::Functions;
use crate::viewer::{Address, FunctionKey, Scene};

/// A frame is in a chain when its only child has this much of the weight of the chain's first frame.
const NEARLY_ALL: f64 = 0.99;
/// The runtime's frames fold when this much of their weight goes on into the user's code.
const MOST: f64 = 0.5;

pub struct Graph<'a> {
    functions: &'a Functions,
    tree: Arc<Mutex<PlacedTree>>,
    differential: bool,
    /// The first frames of the chains that are open. `None` where nothing folds.
    unfolded: Option<FxHashSet<NodeId>>,
    folds_own_code: bool,
}

/// A node, with what only the way down to it can tell.
#[derive(Clone, Copy)]
struct Spot {
    node: NodeId,
    /// In rows from the root.
    depth: u32,
    link: Option<Link>,
    /// The first function on its path.
    origin: Option<RowId>,
}

impl<'a> Graph<'a> {
    pub fn new(functions: &'a Functions, tree: Arc<Mutex<PlacedTree>>, differential: bool) -> Self {
        Self { functions, tree, differential, unfolded: None, folds_own_code: false }
    }

    /// Folds what the scene asks for. The runtime's frames above the user's code can always fold.
    pub fn folded(self, scene: &Scene, folds_own_code: bool) -> Self {
        if !scene.fold {
            return self;
        }
        let open = |path: &Vec<FunctionKey>| {
            let tree = &mut self.lock();
            let node = self.follow(tree, path);
            (tree.node(node).depth as usize == path.len()).then_some(node)
        };
        Self { unfolded: Some(scene.unfolded.iter().filter_map(open).collect()), folds_own_code, ..self }
    }

    fn lock(&self) -> MutexGuard<'_, PlacedTree> {
        self.tree.lock().expect("an earlier request left this tree half built")
    }

    /// The deepest node on a path.
    fn follow(&self, tree: &mut PlacedTree, path: &[FunctionKey]) -> NodeId {
        let mut node = NodeId::ROOT;
        for &key in path {
            let children = tree.children(node).map(NodeId);
            match self.functions.pick(key, children.map(|child| (tree.function(child), child))) {
                Some(child) => node = child,
                None => break,
            }
        }
        node
    }

    fn enter(&self, tree: &mut PlacedTree, parent: Spot, node: NodeId) -> Spot {
        let origin = parent.origin.or(tree.node(node).row);
        let is_widest = tree.children(parent.node).start == node.0;
        match parent.link.filter(|link| is_widest && link.position + 1 < link.length) {
            Some(link) => {
                let depth = parent.depth + u32::from(!link.folded);
                Spot { node, depth, link: Some(Link { position: link.position + 1, ..link }), origin }
            }
            None => Spot { node, depth: parent.depth + 1, link: self.chain_from(tree, node), origin },
        }
    }

    fn chain_from(&self, tree: &mut PlacedTree, first: NodeId) -> Option<Link> {
        let folded = !self.unfolded.as_ref()?.contains(&first);
        let plain = |tree: &mut PlacedTree| self.folds_own_code.then(|| plain_chain(tree, first));
        let (length, last) = self.runtime_chain(tree, first).or_else(|| plain(tree))?;
        (length > 1).then(|| Link { position: 0, length, last: tree.function(last), folded })
    }

    /// The library frames that lead to the user's code, such as a module loader's. What else they call stands
    /// beside that code while they are folded.
    fn runtime_chain(&self, tree: &mut PlacedTree, first: NodeId) -> Option<(u32, NodeId)> {
        let is_library =
            |tree: &PlacedTree, node| tree.node(node).row.is_some_and(|row| self.functions.is_library(row));
        if !is_library(tree, first) || is_library(tree, tree.node(first).parent) {
            return None;
        }
        let (mut length, mut last) = (1, first);
        loop {
            let next = tree.children(last).next().map(NodeId);
            match next.filter(|&next| tree.width(next) >= MOST * tree.width(first))? {
                next if is_library(tree, next) => (length, last) = (length + 1, next),
                _ => return Some((length, last)),
            }
        }
    }

    fn located(&self, tree: &mut PlacedTree, node: NodeId) -> Located {
        let descent = tree.descent(node);
        let spot = descent.iter().fold(root(tree), |parent, &node| self.enter(tree, parent, node));
        let path = [NodeId::ROOT].iter().chain(&descent).filter_map(|&node| tree.node(node).row).collect();
        Located { bar: bar(tree, spot), path, moment: None, time: None }
    }
}

impl Layout for Graph<'_> {
    fn totals(&self) -> Weights {
        self.lock().totals()
    }

    fn is_differential(&self) -> bool {
        self.differential
    }

    fn draw(&self, drawing: &mut Drawing<'_>) {
        let tree = &mut *self.lock();
        let mut pending = Vec::from_iter((tree.width(NodeId::ROOT) > 0.0).then(|| root(tree)));
        while let Some(spot) = pending.pop() {
            if drawing.reach(row(tree, spot.depth)) {
                let is_match = tree.node(spot.node).row.is_some_and(|row| drawing.matches(row));
                if !is_hidden(spot) {
                    drawing.bars.push((bar(tree, spot), is_match));
                } else if is_match {
                    let chain = drawing.bars.iter_mut().rfind(|(bar, _)| bar.row == row(tree, spot.depth));
                    chain.into_iter().for_each(|(_, chain_matches)| *chain_matches = true);
                }
            }
            let children = tree.children_within(spot.node, drawing.window.left, drawing.window.right);
            for child in children.clone().map(NodeId) {
                if tree.width(child) >= drawing.least {
                    pending.push(self.enter(tree, spot, child));
                    continue;
                }
                // Siblings only get narrower from here.
                let (left, right) = (tree.left(child), tree.right(NodeId(children.end - 1)));
                let row = row(tree, spot.depth + 1);
                if right - left >= drawing.least / 2.0 && drawing.reach(row) {
                    drawing.dust.push(Dust { row, left, right, function: tree.function(child) });
                }
                break;
            }
        }
    }

    fn seek(&self, wanted: i32, x: f64, heading: Heading) -> Option<Located> {
        let tree = &mut *self.lock();
        let (left, right) = if heading == Heading::Right { (x, f64::INFINITY) } else { (-1.0, x) };
        if row(tree, wanted.unsigned_abs()) != wanted || left >= 1.0 || right <= 0.0 {
            return None;
        }
        let mut spot = root(tree);
        let mut untried = Vec::new();
        while spot.depth < wanted.unsigned_abs() {
            untried.push((spot, tree.children_within(spot.node, left, right)));
            spot = loop {
                let (parent, children) = untried.last_mut()?;
                match if heading == Heading::Right { children.next() } else { children.next_back() } {
                    Some(child) => break self.enter(tree, *parent, NodeId(child)),
                    None => untried.pop(),
                };
            };
        }
        Some(self.located(tree, spot.node))
    }

    fn find(&self, address: &Address) -> Option<Located> {
        let tree = &mut *self.lock();
        let mut path = &address.path[..];
        if let Some(centre) = tree.node(NodeId::ROOT).row {
            let (&first, rest) = path.split_first()?;
            path = self.functions.pick(first, [(centre, rest)].into_iter())?;
        }
        let node = self.follow(tree, path);
        Some(self.located(tree, node))
    }

    fn widest(&self, matched: &Arc<[bool]>) -> Option<Located> {
        let tree = &mut *self.lock();
        let node = *tree.widest(matched, 1).nodes.first()?;
        Some(self.located(tree, node))
    }

    fn most_changed(&self, function: RowId, sign: f64) -> Option<Located> {
        let tree = &mut *self.lock();
        let (mut pending, mut best) = (vec![NodeId::ROOT], (0.0, None));
        while let Some(node) = pending.pop() {
            let cost = sign * tree.node(node).cost;
            if tree.node(node).row == Some(function) && cost > best.0 {
                best = (cost, Some(node));
            }
            // Few call paths have a cost, so this looks at little of the tree.
            pending.extend(tree.children(node).map(NodeId).filter(|&child| tree.node(child).cost != 0.0));
        }
        Some(self.located(tree, best.1?))
    }

    fn count(&self, matched: &Arc<[bool]>) -> (usize, bool) {
        let found = self.lock().search(matched);
        (found.nodes.len(), found.complete)
    }

    fn nth(&self, matched: &Arc<[bool]>, index: usize) -> Option<Located> {
        let tree = &mut *self.lock();
        let node = *tree.search(matched).nodes.get(index)?;
        Some(self.located(tree, node))
    }
}

/// It ends before a frame that branches or has weight of its own, so that one always has a bar.
fn plain_chain(tree: &mut PlacedTree, first: NodeId) -> (u32, NodeId) {
    let (mut length, mut last, mut next) = (0, first, first);
    loop {
        let children = tree.children(next);
        if children.len() != 1 || tree.width(NodeId(children.start)) < NEARLY_ALL * tree.width(first) {
            return (length, last);
        }
        (length, last, next) = (length + 1, next, NodeId(children.start));
    }
}

fn root(tree: &PlacedTree) -> Spot {
    Spot { node: NodeId::ROOT, depth: 0, link: None, origin: tree.node(NodeId::ROOT).row }
}

fn row(tree: &PlacedTree, depth: u32) -> i32 {
    let row = depth.cast_signed();
    if matches!(tree.options.shape, Shape::Callers(_)) { row.wrapping_neg() } else { row }
}

/// Whether the bar of its chain's first frame stands for it.
fn is_hidden(spot: Spot) -> bool {
    spot.link.is_some_and(|link| link.folded && link.position > 0)
}

fn bar(tree: &PlacedTree, spot: Spot) -> Bar {
    let node = tree.node(spot.node);
    let part_of = spot.origin.and_then(|origin| match tree.options.shape {
        Shape::BottomUp => Some((origin, Basis::SelfWeight)),
        Shape::Callers(_) => Some((origin, Basis::Inclusive)),
        Shape::TopDown | Shape::Callees(_) => None,
    });
    Bar {
        row: row(tree, spot.depth),
        left: tree.left(spot.node),
        right: tree.right(spot.node),
        subject: node.row.map_or_else(|| Subject::Root("all".into()), Subject::Function),
        weight: node.weight,
        // Going up, the whole of a frame is what either basis judges.
        self_weight: if part_of.is_some() { node.weight } else { node.self_weight },
        costs: [node.cost, node.self_cost],
        part_of,
        link: spot.link,
    }
}
