//! Every observed function of both sides, with its place in the workspace.

mod lines;
mod sampled;

use std::borrow::Cow;
use std::collections::BTreeSet;

use flameline_analysis::{Comparison, Member, RowId, Run, Which};
use flameline_model::{FunctionId, Identity, LineMeaning};
use flameline_source::{ExecutingLine, Found, Locator, Place, Question, Recorded, SampledLine};
use flameline_symbols::names;
use rustc_hash::FxHashMap;

pub(crate) use lines::{At, OncePerStack, inlined_warning};

/// With more of a function's ticks than this outside it, those inside may be another file's too.
pub(crate) const MOST_TICKS_OUTSIDE: f64 = 0.2;

pub(crate) struct Placed {
    /// The baseline's first. A function that several runs of a side observed is here once.
    pub functions: Vec<PlacedFunction>,
    pub questions: Vec<Question>,
    /// By side, run and [`FunctionId`]: an index into `functions`.
    indices: [Vec<Vec<Option<u32>>>; 2],
    /// By row: the function that best shows where the row is.
    representatives: Vec<Option<u32>>,
}

pub(crate) struct PlacedFunction {
    pub member: Member,
    pub row: RowId,
    pub place: Place,
}

impl Placed {
    /// Each side is placed on its own evidence, since the two were recorded from different source.
    pub fn new(comparison: &Comparison, [of_baseline, of_current]: [&Locator; 2]) -> Self {
        let representatives = vec![None; comparison.rows().len()];
        let mut placed = Self {
            functions: Vec::new(),
            questions: Vec::new(),
            indices: Default::default(),
            representatives,
        };
        let baseline = placed.number(comparison, Which::Baseline, 0);
        let current = placed.number(comparison, Which::Current, baseline.len());
        // The current side goes first, since it decides which version of a file was profiled.
        let sampled = || placed.sampled_lines(comparison, baseline.len(), current.len());
        let of_current = with_recorded(comparison, &current, |it| of_current.place_sampled(it, sampled));
        let of_baseline = with_recorded(comparison, &baseline, |it| of_baseline.place(it));
        for (members, places) in [(baseline, of_baseline), (current, of_current)] {
            let function = |((member, row), place)| PlacedFunction { member, row, place };
            placed.functions.extend(members.into_iter().zip(places).map(function));
        }
        for (index, function) in placed.functions.iter().enumerate() {
            let best = &mut placed.representatives[function.row.index()];
            if best.is_none_or(|best| {
                function.rank(comparison) > placed.functions[best as usize].rank(comparison)
            }) {
                *best = Some(index as u32);
            }
        }
        let questions = comparison.row_ids().filter_map(|row| match &placed.of_row(row)?.place {
            Place::Ambiguous(question) => Some(&**question),
            _ => None,
        });
        placed.questions = questions.collect::<BTreeSet<_>>().into_iter().cloned().collect();
        placed
    }

    /// The index of a run's function, if the run observed it.
    pub fn index_of(&self, side: Which, run: usize, function: FunctionId) -> Option<usize> {
        self.indices[side as usize][run][function.index()].map(|index| index as usize)
    }

    pub fn of_row(&self, row: RowId) -> Option<&PlacedFunction> {
        Some(&self.functions[(*self.representatives.get(row.index())?)? as usize])
    }

    pub fn in_workspace(&self, row: RowId) -> bool {
        self.of_row(row).is_some_and(|function| !matches!(function.place, Place::Elsewhere(_)))
    }

    /// For each of the current side's `count` functions, whose indices start at `first`.
    fn sampled_lines<'a>(
        &self,
        comparison: &'a Comparison,
        first: usize,
        count: usize,
    ) -> Vec<Vec<SampledLine<'a>>> {
        let mut lines = vec![Vec::new(); count];
        for (at, run) in comparison.current().runs().iter().enumerate() {
            for (function, line) in sampled::lines(run) {
                if let Some(index) = self.index_of(Which::Current, at, function) {
                    lines[index - first].push(line);
                }
            }
        }
        lines
    }

    /// Gives each distinct function of a side an index, from `first` on.
    fn number(&mut self, comparison: &Comparison, side: Which, first: usize) -> Vec<(Member, RowId)> {
        let runs = comparison.runs(side);
        let mut members = Vec::new();
        let mut known: FxHashMap<Identity, u32> = FxHashMap::default();
        for (at, run) in runs.iter().enumerate() {
            let mut indices = vec![None; run.profile.functions.len()];
            for function in run.observed() {
                let Some(row) = comparison.row_of(side, at, function) else { continue };
                let next = (first + members.len()) as u32;
                let index = if runs.len() == 1 {
                    next
                } else {
                    *known.entry(run.profile.identity(function)).or_insert(next)
                };
                if index == next {
                    members.push((Member { side, run: at as _, function }, row));
                }
                indices[function.index()] = Some(index);
            }
            self.indices[side as usize].push(indices);
        }
        members
    }
}

impl PlacedFunction {
    pub fn found(&self) -> Option<&Found> {
        match &self.place {
            Place::Workspace(found) => Some(found),
            _ => None,
        }
    }

    /// Whether its line may be an executing one, so that other rows may be the same function.
    pub fn may_be_one_line(&self, comparison: &Comparison) -> bool {
        let identity = comparison.identity_of(self.member);
        comparison.profile_of(self.member).line_meaning == LineMeaning::AsWritten && identity.col.is_none()
    }

    /// The current side speaks for a row, and of its functions the one with the lowest line.
    fn rank(&self, comparison: &Comparison) -> impl Ord + use<> {
        let line = comparison.identity_of(self.member).line;
        (self.member.side == Which::Current, self.found().is_some(), std::cmp::Reverse(line))
    }
}

fn with_recorded(
    comparison: &Comparison,
    members: &[(Member, RowId)],
    place: impl FnOnce(&[Recorded]) -> Vec<Place>,
) -> Vec<Place> {
    let Some((first, _)) = members.first() else { return Vec::new() };
    let executing: Vec<_> = comparison.runs(first.side).iter().map(|run| executing_lines(run)).collect();
    let demangled = |name| names::demangle(name).map_or(Cow::Borrowed(name), Cow::Owned);
    let names: Vec<Cow<str>> =
        members.iter().map(|(member, _)| demangled(comparison.identity_of(*member).name)).collect();
    let narrow = |number: Option<u64>| number.and_then(|number| u32::try_from(number).ok());
    let mut recorded = Vec::with_capacity(members.len());
    for ((member, _), name) in members.iter().zip(&names) {
        let (profile, identity) = (comparison.profile_of(*member), comparison.identity_of(*member));
        recorded.push(Recorded {
            name,
            file: identity.file,
            line: narrow(identity.line),
            col: narrow(identity.col),
            line_meaning: profile.line_meaning,
            module: profile
                .module(member.function)
                .or(profile.kind(member.function).filter(|&kind| kind == "kernel").map(|_| "[kernel]")),
            executing: executing[member.run as usize].get(&member.function).map_or(&[], Vec::as_slice),
        });
    }
    place(&recorded)
}

/// The sampled lines of the functions that have no line of their own to be placed by.
fn executing_lines(run: &Run) -> FxHashMap<FunctionId, Vec<ExecutingLine<'_>>> {
    let profile = &*run.profile;
    let mut lines: FxHashMap<FunctionId, Vec<ExecutingLine>> = FxHashMap::default();
    for frame in &profile.frames {
        if let Some(line) = frame.line
            && profile.functions[frame.function.index()].line.is_none_or(|line| line == 0)
        {
            let file = frame.file.map(|file| profile.strings.get(file));
            lines.entry(frame.function).or_default().push(ExecutingLine { file, line });
        }
    }
    lines
}
