//! The source line at which each part of a run's weight was spent.

use flameline_analysis::{Comparison, Point, Visit, Which};
use flameline_model::{FunctionId, Warning};
use flameline_source::ExecutingLine;
use flameline_symbols::names;
use rustc_hash::FxHashMap;

use super::Placed;

/// Where in its function's file some weight was spent. Lines count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum At {
    /// The profile gives the line.
    Line(u32),
    /// The profile gives only the callee, and the function has one line that calls it.
    Call(u32),
    /// The profile gives a line that is not the function's, as that of inlined code.
    Outside,
    Unknown,
}

impl At {
    pub fn line(self) -> Option<u32> {
        if let Self::Line(line) | Self::Call(line) = self { Some(line) } else { None }
    }
}

impl Placed {
    /// Every visit of a run, in preorder, with the index of its function if that was found and `is_wanted`.
    pub fn visit_lines<'a>(
        &self,
        comparison: &'a Comparison,
        (side, run): (Which, usize),
        is_wanted: impl Fn(usize) -> bool,
        mut visit: impl FnMut(Visit<'a>, Option<(usize, At)>),
    ) {
        let is_wanted = |&at: &u32| self.functions[at as usize].found().is_some() && is_wanted(at as usize);
        let indices: Vec<_> =
            self.indices[side as usize][run].iter().map(|at| at.filter(is_wanted)).collect();
        // By function. Most have one point, which is then found without a hash.
        let (mut last, mut known) = (vec![None; indices.len()], FxHashMap::default());
        let needs_line = |function: FunctionId| indices[function.index()].is_some();
        comparison.runs(side)[run].visit_points(needs_line, |it| {
            let Some(index) = indices[it.function.index()].map(|index| index as usize) else {
                return visit(it, None);
            };
            let last = &mut last[it.function.index()];
            last.take_if(|(point, _)| *point != it.point);
            let (_, at) = *last.get_or_insert_with(|| {
                let find = || self.line_at(comparison, (side, run), index, it.point);
                (it.point, *known.entry((index, it.point)).or_insert_with(find))
            });
            visit(it, Some((index, at)));
        });
    }

    /// The lines from which a function may have made a call.
    pub fn call_sites(
        &self,
        comparison: &Comparison,
        (side, run): (Which, usize),
        index: usize,
        callee: FunctionId,
    ) -> Vec<u32> {
        let name = names::tidy(comparison.runs(side)[run].profile.identity(callee).name);
        let callee = self.index_of(side, run, callee).and_then(|at| self.functions[at].found());
        self.functions[index].found().and_then(|found| found.call_sites(&name, callee)).unwrap_or_default()
    }

    fn line_at(
        &self,
        comparison: &Comparison,
        (side, run): (Which, usize),
        index: usize,
        point: Point,
    ) -> At {
        let function = &self.functions[index];
        let Some(found) = function.found() else { return At::Unknown };
        // py-spy gives the executing line in the place of the function's own.
        let head =
            found.definition().filter(|_| !found.is_top_level()).map_or(0, |it| u64::from(it.name_line) + 1);
        let own_line = comparison
            .identity_of(function.member)
            .line
            .filter(|&line| line > head && function.may_be_one_line(comparison));
        let executing = match (point, own_line.and_then(|line| u32::try_from(line).ok())) {
            (Point::Line { file, line }, _) => ExecutingLine { file, line },
            (Point::Tick(line), _) | (_, Some(line)) => ExecutingLine { file: None, line },
            (Point::Call(callee), None) => {
                let lines = self.call_sites(comparison, (side, run), index, callee);
                return if let [only] = lines[..] { At::Call(only) } else { At::Unknown };
            }
            (Point::Unknown, None) => return At::Unknown,
        };
        match found.line_of(executing) {
            Some(line) if found.holds(line) => At::Line(line),
            None if executing.file.is_some() => At::Unknown,
            _ => At::Outside,
        }
    }
}

/// Counts a key once in a stack, however often recursion comes back to it.
#[derive(Default)]
pub(crate) struct OncePerStack {
    /// The calls that lead to the node being visited: the callee's node, and the keys that the call opened.
    calls: Vec<(usize, [Option<u32>; 2])>,
    /// By key, so those should be small numbers.
    is_open: Vec<bool>,
}

impl OncePerStack {
    /// Takes every visit of a run in turn, and gives those of its keys that no caller has.
    pub fn admit(&mut self, visit: &Visit, keys: [Option<u32>; 2]) -> [Option<u32>; 2] {
        while let Some((_, closed)) = self.calls.pop_if(|(node, _)| *node != visit.node) {
            closed.into_iter().flatten().for_each(|key| self.is_open[key as usize] = false);
        }
        let new = keys.map(|key| key.filter(|&key| self.is_open.get(key as usize) != Some(&true)));
        if let Some(callee) = visit.callee {
            for key in new.into_iter().flatten().map(|key| key as usize) {
                self.is_open.resize(self.is_open.len().max(key + 1), false);
                self.is_open[key] = true;
            }
            self.calls.push((callee, new));
        }
        new
    }
}

/// For `name` and so many `others`, whose ticks lie outside them.
pub(crate) fn inlined_warning(name: &str, others: usize) -> Warning {
    let others = if others == 0 { String::new() } else { format!(" and {others} more") };
    let message = format!(
        "V8 charged inlined code to `{name}`{others}, so callees look too light and no line there gets figures. \
         Record with `node --no-turbo-inlining` to see each function's own time."
    );
    Warning::new("inlined", message)
}
