//! Stacks that fit a call graph, to draw it with.
//!
//! A function's time is split among its callers as the graph says, and within a caller as that caller's own
//! time is. Calls that close a cycle are left out. Every function keeps its exact self weight.

use flameline_model::{Builder, FunctionId, StackId};

/// The paths to a function can be exponentially many. Its lighter ones give their weight to these.
const MOST_PATHS: usize = 64;

/// Of the total, what a path must weigh to be kept, unless it is its function's heaviest.
const LEAST_SHARE: f64 = 1e-5;

/// A function of the call graph. Its index is its [`FunctionId`].
#[derive(Clone, Default)]
pub(super) struct Node {
    pub self_weight: f64,
    pub inclusive: f64,
    /// The weight of the calls that had no recorded caller, if there were any.
    pub from_outside: Option<f64>,
    /// Each caller, with the inclusive weight under it.
    pub callers: Vec<(usize, f64)>,
}

/// A stack, and the part of a function's time that is spent at or under it.
type Path = (StackId, f64);

/// Each stack with its self weight.
pub(super) fn stacks(nodes: &[Node], total: f64, builder: &mut Builder) -> Vec<(StackId, f64)> {
    let mut paths: Vec<Vec<Path>> = vec![Vec::new(); nodes.len()];
    let mut samples = Vec::new();
    for function in callers_first(nodes) {
        let node = &nodes[function];
        let mut parents = parents(node, &paths);
        parents.sort_by(|a, b| b.1.total_cmp(&a.1));
        let heavy =
            parents.iter().take_while(|(_, part)| part * node.inclusive > total * LEAST_SHARE).count();
        parents.truncate(heavy.clamp(1, MOST_PATHS));
        let parents = as_parts(parents).into_iter();
        paths[function] =
            parents.map(|(parent, part)| (builder.call(parent, FunctionId::new(function)), part)).collect();
        samples.extend(paths[function].iter().map(|&(stack, part)| (stack, part * node.self_weight)));
    }
    samples
}

/// The stacks that a function is called from. A caller with no paths yet closes a cycle, and adds none.
fn parents(node: &Node, paths: &[Vec<Path>]) -> Vec<Path> {
    let under = |&(caller, weight): &(usize, f64)| {
        paths[caller].iter().map(move |&(stack, part)| (stack, part * weight))
    };
    let mut parents: Vec<Path> = node.callers.iter().flat_map(under).collect();
    if node.from_outside.is_some() || parents.is_empty() {
        parents.push((StackId::EMPTY, node.from_outside.unwrap_or(0.0)));
    }
    as_parts(parents)
}

/// Scales the weights to add up to 1.
fn as_parts(mut paths: Vec<Path>) -> Vec<Path> {
    let (sum, count): (f64, _) = (paths.iter().map(|(_, weight)| weight).sum(), paths.len() as f64);
    paths.iter_mut().for_each(|(_, weight)| *weight = if sum > 0.0 { *weight / sum } else { 1.0 / count });
    paths
}

/// The reverse of the order in which a depth-first walk leaves the functions. It takes heavy calls first, so
/// that the light ones are those that close cycles.
fn callers_first(nodes: &[Node]) -> Vec<usize> {
    let mut callees = vec![Vec::new(); nodes.len()];
    for (callee, node) in nodes.iter().enumerate() {
        node.callers.iter().for_each(|&(caller, weight)| callees[caller].push((callee, weight)));
    }
    callees.iter_mut().for_each(|callees| callees.sort_by(|a, b| a.1.total_cmp(&b.1)));
    let mut roots: Vec<usize> = (0..nodes.len()).collect();
    let rank = |root: usize| (nodes[root].from_outside.unwrap_or(-1.0), nodes[root].inclusive);
    roots.sort_by(|&a, &b| rank(b).0.total_cmp(&rank(a).0).then(rank(b).1.total_cmp(&rank(a).1)));

    let (mut entered, mut left) = (vec![false; nodes.len()], Vec::new());
    let mut enter = |function: usize| !std::mem::replace(&mut entered[function], true);
    for root in roots {
        let mut open = Vec::from_iter(enter(root).then_some(root));
        while let Some(&function) = open.last() {
            match callees[function].pop() {
                Some((callee, _)) => open.extend(enter(callee).then_some(callee)),
                None => left.extend(open.pop()),
            }
        }
    }
    left.reverse();
    left
}
