//! Stacks that fit a call graph, for the formats that record only totals by function and by caller.
//!
//! What a function does is split among the paths that lead to it in proportion to their weights. Calls that
//! close a cycle are left out. Every function and line keeps its exact self weight.

use flameline_model::{Builder, FrameId, StackId};

/// The paths through a call can be exponentially many. Its lighter ones give their weight to these.
const MOST_PATHS: usize = 24;

/// Of the total, what a stack must weigh to get its proportional part. Lighter ones are joined.
const LEAST_SHARE: f64 = 1e-5;

/// A function of the call graph.
#[derive(Clone, Default)]
pub(crate) struct Node {
    /// Its self weight, by the frame that was executing.
    pub own: Vec<(FrameId, f64)>,
    pub inclusive: f64,
    /// The weight of the calls that had no recorded caller, if there were any.
    pub from_outside: Option<f64>,
    pub callers: Vec<Call>,
}

#[derive(Clone, Copy)]
pub(crate) struct Call {
    /// The index of a node.
    pub caller: usize,
    /// The caller's frame.
    pub frame: FrameId,
    /// The callee's inclusive weight under it.
    pub weight: f64,
}

impl Node {
    pub fn self_weight(&self) -> f64 {
        self.own.iter().map(|(_, weight)| weight).sum()
    }
}

/// A stack that a function is called from, and its weight.
type Path = (StackId, f64);

/// Where some of a function's weight goes: to one of its frames, and from there to a callee if it has one.
struct Outflow {
    frame: FrameId,
    callee: Option<usize>,
    weight: f64,
}

/// Each stack with its self weight. `round` rounds down to a weight that the format can have.
pub(crate) fn stacks(nodes: &[Node], round: fn(f64) -> f64, builder: &mut Builder) -> Vec<(StackId, f64)> {
    let least = LEAST_SHARE * nodes.iter().map(Node::self_weight).sum::<f64>();
    let order = callers_first(nodes);
    let mut paths: Vec<Vec<Path>> = vec![Vec::new(); nodes.len()];
    let mut samples = Vec::new();
    for (&node, outflows) in order.iter().zip(outflows(nodes, &order)) {
        let mut parents = std::mem::take(&mut paths[node]);
        if nodes[node].from_outside.is_some() || parents.is_empty() {
            parents.push((StackId::EMPTY, nodes[node].from_outside.unwrap_or(0.0)));
        }
        for (outflow, mut parts) in outflows.iter().zip(split(parents, &outflows, least, round)) {
            if outflow.callee.is_some() {
                keep_heaviest(&mut parts);
            }
            let stacks =
                parts.into_iter().map(|(parent, weight)| (builder.stack(parent, outflow.frame), weight));
            outflow.callee.map_or(&mut samples, |callee| &mut paths[callee]).extend(stacks);
        }
    }
    samples
}

/// The outflows of each node of `order`, heaviest first. A call of an earlier node closes a cycle, and is none.
fn outflows(nodes: &[Node], order: &[usize]) -> Vec<Vec<Outflow>> {
    let mut places = vec![None; nodes.len()];
    let mut outflows: Vec<Vec<Outflow>> = Vec::new();
    for &node in order {
        for &Call { caller, frame, weight } in &nodes[node].callers {
            if let Some(place) = places[caller] {
                Vec::push(&mut outflows[place], Outflow { frame, callee: Some(node), weight });
            }
        }
        places[node] = Some(outflows.len());
        outflows.push(
            nodes[node].own.iter().map(|&(frame, weight)| Outflow { frame, callee: None, weight }).collect(),
        );
    }
    outflows.iter_mut().for_each(|outflows| outflows.sort_by(|a, b| b.weight.total_cmp(&a.weight)));
    outflows
}

/// Splits each outflow among the paths, so that both the outflows and the paths keep their weights.
///
/// Parts of at least `least` are proportional. What is left of each outflow then fills up what is left of
/// each path in turn, which takes few parts.
fn split(mut paths: Vec<Path>, outflows: &[Outflow], least: f64, round: fn(f64) -> f64) -> Vec<Vec<Path>> {
    paths.sort_by(|a, b| b.1.total_cmp(&a.1));
    let arriving: f64 = paths.iter().map(|(_, weight)| weight).sum();
    let leaving: f64 = outflows.iter().map(|outflow| outflow.weight).sum();
    let part_of =
        |weight: f64, path: &Path| if arriving > 0.0 { round(weight * path.1 / arriving) } else { 0.0 };
    let mut room: Vec<f64> = paths.iter().map(|path| part_of(leaving, path)).collect();

    let proportional = |outflow: &Outflow| -> Vec<Path> {
        let parts = paths.iter().map(|path| (path.0, part_of(outflow.weight, path)));
        parts.take_while(|&(_, part)| part > least).collect()
    };
    let mut split: Vec<Vec<Path>> = outflows.iter().map(proportional).collect();
    for parts in &split {
        room.iter_mut().zip(parts).for_each(|(room, (_, part))| *room -= part);
    }
    let mut next = 0;
    for (outflow, parts) in outflows.iter().zip(&mut split) {
        let (mut left, given) =
            (outflow.weight - parts.iter().map(|(_, part)| part).sum::<f64>(), parts.len());
        while left > 0.0 && next < paths.len() {
            let part = left.min(room[next].max(0.0));
            if next < given {
                parts[next].1 += part;
            } else if part > 0.0 {
                parts.push((paths[next].0, part));
            }
            (left, room[next]) = (left - part, room[next] - part);
            next += usize::from(room[next] <= 0.0);
        }
        // What rounding left over.
        match parts.first_mut() {
            Some(first) => first.1 = (first.1 + left).max(0.0),
            None => parts.push((paths[0].0, left)),
        }
    }
    split
}

fn keep_heaviest(paths: &mut Vec<Path>) {
    if paths.len() > MOST_PATHS {
        let sum = |paths: &[Path]| paths.iter().map(|(_, weight)| weight).sum::<f64>();
        paths.sort_by(|a, b| b.1.total_cmp(&a.1));
        let scale = sum(paths) / sum(&paths[..MOST_PATHS]);
        paths.truncate(MOST_PATHS);
        paths.iter_mut().for_each(|(_, weight)| *weight *= scale);
    }
}

/// For each node, the number of its cycle: the nodes that it calls and that call it, at any distance.
pub(crate) fn cycles(nodes: &[Node]) -> Vec<usize> {
    // Kosaraju's algorithm.
    let mut cycles = vec![usize::MAX; nodes.len()];
    for first in callers_first(nodes) {
        let mut open = vec![first];
        while let Some(node) = open.pop() {
            if cycles[node] == usize::MAX {
                cycles[node] = first;
                open.extend(nodes[node].callers.iter().map(|call| call.caller));
            }
        }
    }
    cycles
}

/// The reverse of the order in which a depth-first walk leaves the functions. It takes heavy calls first, so
/// that the light ones are those that close cycles.
fn callers_first(nodes: &[Node]) -> Vec<usize> {
    let mut callees = vec![Vec::new(); nodes.len()];
    for (callee, node) in nodes.iter().enumerate() {
        node.callers.iter().for_each(|call| callees[call.caller].push((callee, call.weight)));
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
