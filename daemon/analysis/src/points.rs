//! Where in its function each part of a run's weight was spent.

use flameline_model::FunctionId;
use rustc_hash::FxHashMap;

use crate::Run;

/// A place in a function, as far as the profile tells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Point<'a> {
    /// 1-based. The file is given where it may differ from the function's.
    Line {
        file: Option<&'a str>,
        line: u32,
    },
    /// V8's count of self weight. Inlined code has a line of another function, or of another file.
    Tick(u32),
    /// A call from a line that was not recorded.
    Call(FunctionId),
    Unknown,
}

/// Weight that one node of the run's tree spent at one point.
#[derive(Clone, Copy, Debug)]
pub struct Visit<'a> {
    pub node: usize,
    pub function: FunctionId,
    pub point: Point<'a>,
    /// The node that was called there. Without one, this is self weight.
    pub callee: Option<usize>,
    /// Converted.
    pub weight: f64,
}

impl Run {
    /// Every call and all self weight, in preorder: the call of a node comes before anything within it.
    /// Only the functions that `needs_line` are given their executing lines.
    pub fn visit_points<'a>(
        &'a self,
        needs_line: impl Fn(FunctionId) -> bool,
        mut visit: impl FnMut(Visit<'a>),
    ) {
        let (profile, nodes, unit) = (&*self.profile, &self.tree.nodes, self.tree.convert(1.0));
        let ticks = self.tick_parts();
        // In this tight loop the cache misses overlap, which in the walk below they would not.
        let lines: Vec<_> =
            profile.frames.iter().map(|it| it.line.filter(|_| needs_line(it.function))).collect();
        let frames: Vec<_> =
            nodes.iter().map(|node| profile.stacks[node.stack.index()].frame.index() as u32).collect();
        let line_of = |node: usize| {
            let frame = frames[node] as usize;
            let line = lines[frame].filter(|&line| line > 0)?;
            Some(Point::Line { file: profile.frames[frame].file.map(|file| profile.strings.get(file)), line })
        };
        for (at, node) in nodes.iter().enumerate().skip(1) {
            let parent = node.parent as usize;
            if parent != 0 {
                let point = line_of(parent).unwrap_or(Point::Call(node.function));
                let function = nodes[parent].function;
                visit(Visit {
                    node: parent,
                    function,
                    point,
                    callee: Some(at),
                    weight: unit * node.inclusive,
                });
            }
            let mut own = |point, part: f64| {
                visit(Visit {
                    node: at,
                    function: node.function,
                    point,
                    callee: None,
                    weight: unit * part * node.self_weight,
                })
            };
            match ticks.get(&node.function) {
                _ if node.self_weight <= 0.0 => {}
                Some(parts) => parts.iter().for_each(|&(line, part)| own(Point::Tick(line), part)),
                None => own(line_of(at).unwrap_or(Point::Unknown), 1.0),
            }
        }
    }

    /// By function, whether ticks place all of its self weight. Without that, its calls alone would leave its own
    /// lines with nothing. A minified script has no ticks, where the others of its profile do.
    pub fn ticked(&self) -> Vec<bool> {
        let has_ticks = !self.profile.line_ticks.is_empty();
        let mut ticked: Vec<bool> =
            self.function_totals.iter().map(|it| has_ticks && it.self_weight == 0.0).collect();
        self.profile.line_ticks.iter().for_each(|ticks| ticked[ticks.function.index()] = true);
        ticked
    }

    /// V8 counts ticks, not time, so a function's self weight is shared out among its lines.
    fn tick_parts(&self) -> FxHashMap<FunctionId, Vec<(u32, f64)>> {
        let mut parts: FxHashMap<FunctionId, Vec<(u32, f64)>> = FxHashMap::default();
        for ticks in
            self.profile.line_ticks.iter().filter(|it| it.ticks > 0 && self.threads.contains(&it.thread))
        {
            parts.entry(ticks.function).or_default().push((ticks.line, ticks.ticks as f64));
        }
        for lines in parts.values_mut() {
            let all: f64 = lines.iter().map(|&(_, ticks)| ticks).sum();
            lines.iter_mut().for_each(|(_, ticks)| *ticks /= all);
        }
        parts
    }
}
