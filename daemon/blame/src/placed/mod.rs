//! Every observed function of both sides, with its place in the workspace.

mod lines;
mod notable;
mod recorded;
mod sampled;

use std::collections::BTreeSet;
use std::path::Path;

use flameline_analysis::{Comparison, Member, RowId, Which};
use flameline_model::{FunctionId, Identity, LineMeaning};
use flameline_source::{Found, Locator, Place, Question, SampledLine};
use rustc_hash::FxHashMap;

pub(crate) use lines::{At, OncePerStack, inlined_warning};
pub(crate) use notable::{LEAST_POINTS, LEAST_SHARE};
use recorded::Known;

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

/// The files to parse. Parsing is most of the work, and most files of a large program are too light for a hint.
#[derive(Clone, Copy)]
pub(crate) struct Reach<'a> {
    /// Whether to take in every file that [may have a hint](notable).
    pub notable: bool,
    /// The others, by side and path.
    pub also: &'a (dyn Fn(Which, &Path) -> bool + Sync),
}

impl Placed {
    /// Each side is placed on its own evidence, since the two were recorded from different source.
    pub fn new(comparison: &Comparison, locators: [&Locator; 2], reach: Reach) -> Self {
        let representatives = vec![None; comparison.rows().len()];
        let mut placed = Self {
            functions: Vec::new(),
            questions: Vec::new(),
            indices: Default::default(),
            representatives,
        };
        let baseline = placed.number(comparison, Which::Baseline, 0);
        let current = placed.number(comparison, Which::Current, baseline.len());
        let members = [baseline, current];
        let places = placed.place(comparison, &members, locators, reach);
        for (members, places) in members.into_iter().zip(places) {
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

    fn place(
        &self,
        comparison: &Comparison,
        members: &[Vec<(Member, RowId)>; 2],
        locators: [&Locator; 2],
        reach: Reach,
    ) -> [Vec<Place>; 2] {
        let known = both(|side| Known::of(comparison, side, &members[side as usize]));
        let recorded = both(|side| known[side as usize].recorded(comparison, &members[side as usize]));
        let places = both(|side| locators[side as usize].locate(&recorded[side as usize]));
        let notable = reach.notable.then(|| notable::files(comparison, members, &places, locators));
        let is_wanted = |side: Which, path: &Path| {
            let from_root = || locators[side as usize].sources.relative(path);
            notable.as_ref().is_some_and(|files| files.contains(from_root())) || (reach.also)(side, path)
        };
        // The current side goes first, since it decides which version of a file was profiled.
        let [of_baseline, of_current] = places;
        let of_current = locators[1].read_sampled(
            &recorded[1],
            of_current,
            &|path| is_wanted(Which::Current, path),
            |wanted| self.sampled_lines(comparison, members[0].len(), wanted),
        );
        [locators[0].read(&recorded[0], of_baseline, &|path| is_wanted(Which::Baseline, path)), of_current]
    }

    /// For each of the current side's functions that is `wanted`. Their indices start at `first`.
    fn sampled_lines<'a>(
        &self,
        comparison: &'a Comparison,
        first: usize,
        wanted: &[bool],
    ) -> Vec<Vec<SampledLine<'a>>> {
        let mut lines = vec![Vec::new(); wanted.len()];
        for (at, run) in comparison.current().runs().iter().enumerate() {
            let index_of = |function| Some(self.index_of(Which::Current, at, function)? - first);
            let functions = (0..run.profile.functions.len()).map(FunctionId::new);
            let wanted: Vec<bool> =
                functions.map(|it| index_of(it).is_some_and(|index| wanted[index])).collect();
            for (function, line) in sampled::lines(run, |function| wanted[function.index()]) {
                if let Some(index) = index_of(function) {
                    lines[index].push(line);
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

    /// Its file, if that was left unparsed.
    pub fn unread_file(&self) -> Option<&Path> {
        if let Place::Unread(lead) = &self.place { Some(&lead.path) } else { None }
    }

    /// Whether its line may be an executing one, so that other rows may be the same function.
    pub fn may_be_one_line(&self, comparison: &Comparison) -> bool {
        let identity = comparison.identity_of(self.member);
        comparison.profile_of(self.member).line_meaning == LineMeaning::AsWritten && identity.col.is_none()
    }

    /// The current side speaks for a row, and of its functions the one with the lowest line.
    fn rank(&self, comparison: &Comparison) -> impl Ord + use<> {
        let line = comparison.identity_of(self.member).line;
        let has_file = self.found().is_some() || self.unread_file().is_some();
        (self.member.side == Which::Current, has_file, std::cmp::Reverse(line))
    }
}

fn both<T: Send>(work: impl Fn(Which) -> T + Sync) -> [T; 2] {
    rayon::join(|| work(Which::Baseline), || work(Which::Current)).into()
}
