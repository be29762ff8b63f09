//! The statistics that Python's `cProfile` and `profile` save: totals by function and by caller, and no stacks.
//!
//! The file is `{function: (primitive calls, calls, self, inclusive, {caller: (calls, _, _, inclusive)})}`,
//! in seconds, and a function is `(file, line, name)`.

mod marshal;

use flameline_model::{
    Builder, Column, Counts, EdgeTotal, ExactTotals, Frame, FrameId, FunctionId, FunctionTotal, Identity,
    MAX_WEIGHT, Recording, Thread, Unit, Warning,
};

use crate::call_graph::{self, Call, Node};
use crate::{Error, Input, Options, Profiles, Result};
use marshal::Value::{self, Dict, Number, Text, Tuple};

const ESTIMATE: &str = "cProfile records totals by function and by caller, not stacks: those totals are exact, \
                        but the graph is an estimate";

/// Python's sampling profiler marks its statistics with a last entry, `("__sampled__",): True`.
const SAMPLED_ENDING: &[u8] = b"__sampled__T0";
const SAMPLED: &str = "these are the statistics of Python's sampling profiler, which drop the stacks; record with \
                       `python -m profiling.sampling run --collapsed SCRIPT`";

pub(crate) fn detect(head: &[u8]) -> bool {
    marshal::opens_statistics(head)
}

pub(crate) fn read(input: &mut Input, _: &Options) -> Result<Profiles> {
    let bytes = input.rest()?;
    if bytes.ends_with(SAMPLED_ENDING) {
        return Err(Error::invalid(SAMPLED));
    }
    let Dict(entries) = marshal::load(&bytes)? else {
        return Err(Error::invalid("the data is no dict"));
    };
    let mut graph = Graph::default();
    for (number, (function, totals)) in entries.iter().enumerate() {
        graph.add(function, totals).map_err(|cause| Error::at(format!("function {number}"), cause))?;
    }
    let Graph { mut builder, nodes } = graph;
    let total = nodes.iter().map(Node::self_weight).sum();
    if Unit::Seconds.convert(total) > MAX_WEIGHT {
        return Err(Error::invalid("the times add up to more than 2^53 - 1 ms"));
    }
    let (stacks, weights) = call_graph::stacks(&nodes, |weight| weight, &mut builder).into_iter().unzip();
    let column = Column { value_type: "time".into(), unit: Unit::Seconds, weights, counts: Counts::Unknown };
    let thread = Thread { recording: Recording::Evented, stacks, columns: vec![column], ..Thread::default() };
    let mut profile = builder.finish("cProfile", vec![thread]);
    profile.exact_totals = Some(exact_totals(&nodes, total));
    profile.warnings.push(Warning::new("estimated-graph", ESTIMATE));
    Ok(profile.into())
}

#[derive(Default)]
struct Graph {
    builder: Builder,
    /// By [`FunctionId`].
    nodes: Vec<Node>,
}

impl Graph {
    fn add(&mut self, function: &Value, totals: &Value) -> Result<(), String> {
        let function = self.function(function)?;
        let [_, Number(calls), Number(self_weight), Number(inclusive), Dict(callers)] = items(totals) else {
            return Err("its totals are not `(calls, calls, time, time, callers)`".into());
        };
        let (self_weight, inclusive) = (seconds(*self_weight)?, seconds(*inclusive)?);
        let (mut other_calls, mut other_weight) = (*calls, inclusive);
        let own = vec![(self.frame(function), self_weight)];
        let mut node = Node { own, inclusive, ..Node::default() };
        for (caller, totals) in callers.iter() {
            let (count, weight) = match (totals, items(totals)) {
                (_, [Number(count), _, _, Number(weight)]) => (*count, seconds(*weight)?),
                // The `profile` module gives only each caller's number of calls.
                (Number(count), _) => (*count, seconds(inclusive * count / calls.max(1.0))?),
                _ => return Err("a caller's totals are not `(calls, calls, time, time)`".into()),
            };
            (other_calls, other_weight) = (other_calls - count, other_weight - weight);
            let caller = self.function(caller)?;
            node.callers.push(Call { caller, frame: self.frame(caller), weight });
        }
        // A function's calls to itself lie inside those from elsewhere.
        let inner: f64 =
            node.callers.iter().filter(|call| call.caller == function).map(|call| call.weight).sum();
        node.from_outside = (other_calls > 0.0).then(|| (other_weight + inner).max(0.0));
        self.nodes[function] = node;
        Ok(())
    }

    fn frame(&mut self, function: usize) -> FrameId {
        self.builder.frame(Frame::of(FunctionId::new(function)))
    }

    fn function(&mut self, key: &Value) -> Result<usize, String> {
        let [Text(file), Number(line), Text(name)] = items(key) else {
            return Err("a function is not `(file, line, name)`".into());
        };
        // A built-in has the file `~` and the line 0.
        let file = Some(&**file).filter(|&file| file != "~");
        let line = Some(*line as u64).filter(|&line| line > 0);
        let function = self.builder.function(Identity { name, file, line, col: None });
        if file.is_none() {
            self.builder.set_kind(function, "native");
        }
        self.nodes.resize(self.nodes.len().max(function.index() + 1), Node::default());
        Ok(function.index())
    }
}

fn items(value: &Value) -> &[Value] {
    if let Tuple(items) = value { items } else { &[] }
}

fn seconds(time: f64) -> Result<f64, String> {
    if (0.0..=MAX_WEIGHT).contains(&time) {
        Ok(time)
    } else {
        Err(format!("a time is {time:e}, but must be from 0 to 2^53 - 1"))
    }
}

/// Rounding, and calls that were open when the profiler stopped, can put an inclusive time outside its bounds.
fn exact_totals(nodes: &[Node], total: f64) -> ExactTotals {
    let mut totals = ExactTotals::default();
    for (function, node) in nodes.iter().enumerate().map(|(index, node)| (FunctionId::new(index), node)) {
        let self_weight = node.self_weight();
        let inclusive = node.inclusive.max(self_weight).min(total);
        totals.functions.push(FunctionTotal { function, self_weight, inclusive });
        totals.edges.extend(node.callers.iter().map(|&Call { caller, weight, .. }| EdgeTotal {
            caller: FunctionId::new(caller),
            callee: function,
            weight: weight.min(inclusive),
        }));
    }
    totals
}
