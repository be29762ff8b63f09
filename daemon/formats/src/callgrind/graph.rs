//! From the summed costs of a Callgrind file to a profile.

use flameline_model::{
    Builder, EdgeTotal, ExactTotals, Frame, FrameId, FunctionId, FunctionTotal, Identity, Profile, Recording,
    StringId, Strings, Warning,
};
use rustc_hash::FxHashMap;

use super::names;
use crate::call_graph::{self, Call, Node};
use crate::recorder::{Counted, Recorder, Sample};
use crate::{Result, address};

/// A function as the file names it, which may be at one depth of recursion or under certain callers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Context {
    pub name: StringId,
    pub file: Option<StringId>,
    pub object: Option<StringId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub file: Option<StringId>,
    pub line: Option<u32>,
}

/// A function's own work at a place, or its calls of a function from there.
type Key = (Context, Place, Option<Context>);

#[derive(Default)]
pub(super) struct Costs {
    pub events: Vec<String>,
    /// The file says that Callgrind wrote it.
    pub is_valgrind: bool,
    /// The file is Cachegrind's, or like it.
    pub counts_instructions: bool,
    rows: Vec<(Key, Vec<f64>)>,
    by_key: FxHashMap<Key, usize>,
}

/// The costs of one [`Key`], between nodes.
struct Row<'a> {
    node: usize,
    frame: FrameId,
    callee: Option<usize>,
    costs: &'a [f64],
}

/// The nodes of the call graph.
#[derive(Default)]
struct Nodes {
    builder: Builder,
    /// Each node's function, and whether its calls lie inside other calls of that function.
    functions: Vec<(FunctionId, bool)>,
    by_context: FxHashMap<Context, usize>,
    by_name: FxHashMap<(StringId, FunctionId), usize>,
}

impl Costs {
    /// The sums so far, by event.
    pub fn at(&mut self, function: Context, place: Place, callee: Option<Context>) -> &mut [f64] {
        let key = (function, place, callee);
        let row = *self.by_key.entry(key).or_insert_with(|| {
            self.rows.push((key, Vec::new()));
            self.rows.len() - 1
        });
        self.rows[row].1.resize(self.events.len(), 0.0);
        &mut self.rows[row].1
    }

    pub fn into_profile(self, strings: &Strings) -> Result<Profile> {
        let has_calls = self.rows.iter().any(|((.., callee), _)| callee.is_some());
        let (nodes, rows) = self.resolve(strings, has_calls);
        let Nodes { mut builder, functions, .. } = nodes;
        let (mut recorder, mut exact_totals) = (Recorder::default(), None);
        let thread = recorder.new_thread(None, None, "main");
        for (index, event) in self.events.iter().enumerate() {
            let (name, unit, scale) = names::event(event);
            let value_type = recorder.value_type(name, unit, Counted::No)?;
            let graph =
                graph(&rows, functions.len(), |costs| costs.get(index).map_or(0.0, |cost| cost * scale));
            for (stack, weight) in call_graph::stacks(&graph, f64::floor, &mut builder) {
                recorder.push(thread, Sample { stack, time_ms: None, count: 1.0 }, [(value_type, weight)]);
            }
            if has_calls && self.events.len() == 1 {
                exact_totals = Some(totals(&graph, &functions));
            }
        }
        let mut profile = recorder.finish(builder, "Callgrind");
        profile.threads[0].recording = Recording::Evented;
        profile.counted_exactly = self.is_valgrind || self.counts_instructions;
        profile.exact_totals = exact_totals;
        if has_calls {
            let message =
                "a Callgrind file has costs by line and by caller, not stacks, so the graph is an estimate";
            profile.warnings.push(Warning::new("estimated-graph", message));
        }
        Ok(profile)
    }

    fn resolve(&self, strings: &Strings, has_calls: bool) -> (Nodes, Vec<Row<'_>>) {
        // Cachegrind lists a function once for each file that was inlined into it, and marks none as its own.
        let has_own_files = has_calls || !self.counts_instructions;
        let own_file = |context: Context| context.file.filter(|_| has_own_files);
        let (mut nodes, mut rows) = (Nodes::default(), Vec::new());
        for &((function, place, callee), ref costs) in &self.rows {
            let mut node_of = |context| nodes.node(Context { file: own_file(context), ..context }, strings);
            let (node, callee) = (node_of(function), callee.map(node_of));
            let file = known(place.file, strings).filter(|_| place.file != own_file(function));
            let frame = Frame {
                line: place.line.filter(|_| known(place.file, strings).is_some()),
                file: file.map(|file| nodes.builder.string(file)),
                ..Frame::of(nodes.functions[node].0)
            };
            rows.push(Row { node, frame: nodes.builder.frame(frame), callee, costs });
        }
        (nodes, rows)
    }
}

impl Nodes {
    fn node(&mut self, context: Context, strings: &Strings) -> usize {
        if let Some(&node) = self.by_context.get(&context) {
            return node;
        }
        let (name, is_inner) = names::split_context(strings.get(context.name));
        let module = known(context.object, strings).unwrap_or_default();
        let function = match name.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok()) {
            Some(address) => address::function(&mut self.builder, address, module, ""),
            None => self
                .builder
                .function(Identity { file: known(context.file, strings), ..Identity::named(name) }),
        };
        if !module.is_empty() {
            self.builder.set_module(function, module);
        }
        let node = *self.by_name.entry((context.name, function)).or_insert_with(|| {
            self.functions.push((function, is_inner));
            self.functions.len() - 1
        });
        self.by_context.insert(context, node);
        node
    }
}

fn known(name: Option<StringId>, strings: &Strings) -> Option<&str> {
    name.map(|name| strings.get(name)).filter(|name| !matches!(*name, "" | "???" | "php:internal" | "~"))
}

/// The call graph of one event.
fn graph(rows: &[Row<'_>], size: usize, weight_of: impl Fn(&[f64]) -> f64) -> Vec<Node> {
    let (mut nodes, mut arriving) = (vec![Node::default(); size], vec![0.0; size]);
    for &Row { node, frame, callee, costs } in rows {
        match (callee, weight_of(costs)) {
            (_, 0.0) => {}
            (Some(callee), weight) => {
                nodes[callee].callers.push(Call { caller: node, frame, weight });
                if callee != node {
                    arriving[callee] += weight;
                    nodes[node].inclusive += weight;
                }
            }
            (None, weight) => {
                nodes[node].own.push((frame, weight));
                nodes[node].inclusive += weight;
            }
        }
    }
    for (node, arriving) in nodes.iter_mut().zip(arriving) {
        node.from_outside = Some(node.inclusive - arriving).filter(|&weight| weight > 0.0);
    }
    nodes
}

/// Where a writer does not set recursive calls apart, they count again at each turn of their cycle. No function
/// weighs more than its whole cycle does.
fn totals(nodes: &[Node], functions: &[(FunctionId, bool)]) -> ExactTotals {
    let cycles = call_graph::cycles(nodes);
    let mut cycle_weights = vec![0.0; nodes.len()];
    for (node, &cycle) in nodes.iter().zip(&cycles) {
        cycle_weights[cycle] += node.self_weight();
        for call in node.callers.iter().filter(|call| cycles[call.caller] != cycle) {
            cycle_weights[cycles[call.caller]] += call.weight;
        }
    }
    let mut totals = ExactTotals::default();
    let mut edges = std::collections::BTreeMap::new();
    for (index, (node, &(function, is_inner))) in nodes.iter().zip(functions).enumerate() {
        let inclusive = node.inclusive.min(cycle_weights[cycles[index]]);
        let outermost = if is_inner { 0.0 } else { inclusive };
        totals.functions.push(FunctionTotal {
            function,
            self_weight: node.self_weight(),
            inclusive: outermost,
        });
        for call in node.callers.iter().filter(|call| !is_inner || call.caller != index) {
            *edges.entry((functions[call.caller].0, function)).or_insert(0.0) += call.weight.min(inclusive);
        }
    }
    totals.edges.extend(edges.into_iter().map(|((caller, callee), weight)| EdgeTotal {
        caller,
        callee,
        weight,
    }));
    totals
}
