//! The lines at which a run's functions were sampled, as evidence that they still fit the source.

use flameline_analysis::Run;
use flameline_model::{FrameId, FunctionId, LineMeaning};
use flameline_source::{ExecutingLine, SampledLine};
use rustc_hash::FxHashMap;

/// A line weighs all that ran at or under it.
pub(super) fn lines(run: &Run, is_wanted: impl Fn(FunctionId) -> bool) -> Vec<(FunctionId, SampledLine<'_>)> {
    let (profile, nodes) = (&*run.profile, &run.tree.nodes);
    let line_of = |frame: FrameId| {
        let frame = profile.frames[frame.index()];
        let own = profile.functions[frame.function.index()];
        let is_executing = profile.line_meaning == LineMeaning::AsWritten && own.col.is_none();
        let line = frame.line.or_else(|| u32::try_from(own.line.filter(|_| is_executing)?).ok())?;
        Some((frame.function, ExecutingLine { file: frame.file.map(|file| profile.strings.get(file)), line }))
    };
    let has_line: Vec<bool> = (0..profile.frames.len())
        .map(|at| line_of(FrameId::new(at)).is_some_and(|(function, _)| is_wanted(function)))
        .collect();
    let mut weights = FxHashMap::<(FrameId, Option<FunctionId>), f64>::default();
    let mut add = |node: usize, callee, weight: f64| {
        let frame = || profile.stacks[nodes[node].stack.index()].frame;
        if node > 0 && weight > 0.0 && is_wanted(nodes[node].function) && has_line[frame().index()] {
            *weights.entry((frame(), callee)).or_default() += run.tree.convert(weight);
        }
    };
    let walked = if has_line.contains(&true) { &nodes[..] } else { &[] };
    for (at, node) in walked.iter().enumerate().skip(1) {
        add(at, None, node.self_weight);
        add(node.parent as usize, Some(node.function), node.inclusive);
    }
    let of_frames = weights.into_iter().filter_map(|((frame, callee), weight)| {
        let (function, at) = line_of(frame)?;
        Some((function, SampledLine { at, weight, callee: callee.map(|it| profile.identity(it).name) }))
    });
    let of_ticks = profile.line_ticks.iter().filter(|it| run.threads.contains(&it.thread)).map(|it| {
        let at = ExecutingLine { file: None, line: it.line };
        (it.function, SampledLine { at, weight: it.ticks as f64, callee: None })
    });
    of_frames.chain(of_ticks).collect()
}
