//! From counts by file and line to those of hunks and functions.
//!
//! "Never ran" is a strong claim. Wherever code may have run unseen, its count is unknown and not 0.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use flameline_analysis::{HunkKind, HunkPlace, Which};
use flameline_blame::{Blame, Defined};
use flameline_model::{CountPair, EditPlace, Executions, FunctionCalls, Reasons};
use flameline_source::{DefinitionId, SourceFile};
use flameline_symbols::Language;

use crate::agreement::edits_of;
use crate::cases::Plan;
use crate::instrument::{FileTally, Tally};
use crate::own_code::source_of;
use crate::ready::Ready;

/// Fills in the calls and the executions. Each of the `runs` has the baseline's tally and the current side's.
pub(super) fn place(blame: &Blame, sides: [&Ready; 2], runs: &[[Tally; 2]], reasons: &mut Reasons) {
    let mut readers =
        Vec::from_iter(runs.iter().map(|run| [0, 1].map(|at| Reader::new(blame, sides[at], &run[at]))));
    for Defined { side, identity, definitions } in &blame.defined {
        let of_run = |readers: &mut [Reader; 2]| {
            [0, 1].map(|at| {
                definitions[at]
                    .as_ref()
                    .map_or(Some(0), |it| readers[at].file(&it.path, &it.file)?.calls(it.id))
            })
        };
        let calls = pair(&Vec::from_iter(readers.iter_mut().map(of_run)));
        // A function that was sampled has been called, so an instrument that denies it has missed something.
        let calls = calls.filter(|it| [it.baseline, it.current][*side as usize] > 0);
        let is_current = *side == Which::Current;
        reasons.calls.extend(calls.map(|calls| FunctionCalls {
            is_current,
            identity: identity.clone(),
            calls,
        }));
    }
    for (at, hunk) in blame.places().iter().enumerate().filter(|(_, hunk)| hunk.kind != HunkKind::Cosmetic) {
        let of_run =
            |readers: &mut [Reader; 2]| Which::BOTH.map(|side| readers[side as usize].hunk(hunk, side));
        let (lines, place) = (Vec::from_iter(readers.iter_mut().map(of_run)), blame.place_of(at));
        let each = || lines.iter().flatten().flatten();
        let reached = each().any(|count| count.is_some_and(|count| count > 0));
        if reached
            || (each().next().is_some() && each().all(Option::is_some) && !reasons.left_out.contains(&place))
        {
            let most = |lines: &Vec<Option<u64>>| lines.iter().copied().max().unwrap_or(Some(0));
            let counts = pair(&Vec::from_iter(lines.iter().map(|run| run.each_ref().map(most))));
            reasons.left_out.retain(|it| *it != place);
            reasons.executions.push(Executions { place, reached, counts });
        }
    }
}

/// The hunks that touch a test or a benchmark which the runs leave out.
pub(super) fn left_out(blame: &Blame, sides: [&Ready; 2], plan: &Plan) -> Vec<EditPlace> {
    let (mut edits, mut cases) = (edits_of(sides), HashMap::<_, Vec<_>>::new());
    for (side, ready) in sides.into_iter().enumerate() {
        let reported = ready.first_run.iter().flat_map(|run| run.cases.0.values());
        for definition in
            reported.filter(|it| plan.left_out.contains(&it.name)).filter_map(|it| it.definition.as_ref())
        {
            for (path, lines) in edits.changed_places(side, definition) {
                cases.entry((side, path)).or_default().push(lines);
            }
        }
    }
    let touches = |hunk: &HunkPlace, side: usize| {
        let (path, own) =
            (hunk.paths[side].as_ref().map(|it| PathBuf::from(blame.in_repository(it))), &hunk.lines[side]);
        let mut cases = path.as_deref().and_then(|path| cases.get(&(side, path))).into_iter().flatten();
        cases.any(|lines| lines.start < own.end && own.start < lines.end)
    };
    let hunks = blame.places().iter().enumerate();
    let hunks =
        hunks.filter(|(_, hunk)| hunk.kind != HunkKind::Cosmetic && (touches(hunk, 0) || touches(hunk, 1)));
    hunks.map(|(at, _)| blame.place_of(at)).collect()
}

/// The counts of the first run, and how far the others are from them.
fn pair(runs: &[[Option<u64>; 2]]) -> Option<CountPair> {
    let (&[baseline, current], others) = runs.split_first()?;
    let (baseline, current) = (baseline?, current?);
    let distances = others.iter().flat_map(|run| run.iter().zip([baseline, current]));
    let spread =
        distances.filter_map(|(other, first)| Some(other.as_ref()?.abs_diff(first))).max().unwrap_or(0);
    Some(CountPair { baseline, current, spread })
}

/// Reads one side's tally beside that side's source.
struct Reader<'a> {
    blame: &'a Blame,
    side: &'a Ready,
    tally: &'a Tally,
    /// The files that the side's first run read, by their whole paths. `None` if that is not known.
    read: Option<BTreeSet<PathBuf>>,
    files: HashMap<String, Option<CountedFile<'a>>>,
}

struct CountedFile<'a> {
    /// `None` if none of the file's code was loaded.
    tally: Option<&'a FileTally>,
    calls: HashMap<DefinitionId, u64>,
    /// The file may also have run where it was not counted.
    is_partial: bool,
}

impl<'a> Reader<'a> {
    fn new(blame: &'a Blame, side: &'a Ready, tally: &'a Tally) -> Self {
        // A build is not watched, and may make a program of any file.
        let footprint = side.footprint().filter(|it| !it.is_partial && side.side.build.is_none());
        let read = footprint.map(|it| {
            [&it.read, &it.built_from, &it.ran]
                .into_iter()
                .flatten()
                .map(|it| source_of(it.as_ref()))
                .collect()
        });
        Self { blame, side, tally, read, files: HashMap::new() }
    }

    /// `None` if nothing is known of the file.
    fn file(&mut self, path: &str, source: &SourceFile) -> Option<&CountedFile<'a>> {
        let Self { blame, side, tally, read, files } = self;
        let count = || {
            let path = blame.in_repository(path);
            let whole_path = side.side.root.join(&path);
            let is_unread = read.as_ref().is_some_and(|read| !read.contains(&whole_path));
            let Some(counted) = tally.files.get(&dunce::canonicalize(&whole_path).ok()?) else {
                let never_ran = is_unread && (tally.unlisted)(&whole_path);
                return never_ran.then(|| CountedFile {
                    tally: None,
                    calls: HashMap::new(),
                    is_partial: tally.is_partial,
                });
            };
            let mut calls = HashMap::new();
            for (id, count) in
                counted.entries.iter().filter_map(|(&at, &count)| Some((source.function_at(at)?, count)))
            {
                calls.entry(id).or_insert(count);
            }
            // A compiled program has no use for its source, unless it builds and runs another program.
            let may_be_built_again = is_compiled(source) && read.is_some() && !is_unread;
            Some(CountedFile {
                tally: Some(counted),
                calls,
                is_partial: tally.is_partial || may_be_built_again,
            })
        };
        files.entry(path.to_owned()).or_insert_with(count).as_ref()
    }

    /// The count of each line of code that the hunk has on a side.
    fn hunk(&mut self, hunk: &HunkPlace, side: Which) -> Vec<Option<u64>> {
        let (lines, blame) = (hunk.lines[side as usize].clone(), self.blame);
        let Some(path) = hunk.paths[side as usize].as_ref().filter(|_| !lines.is_empty()) else {
            return Vec::new();
        };
        let Some(source) = blame.file(side, path).filter(|it| it.outline().is_some()) else {
            return vec![None];
        };
        let Some(file) = self.file(path, source) else { return vec![None] };
        // What a new file declares can matter only through another hunk that uses it.
        let is_whole_file = hunk.paths.contains(&None);
        let counts = lines.filter(|&line| source.has_code(line)).map(|line| (line, file.line(source, line)));
        let counts = counts.filter(|&(line, count)| {
            count.is_some() || !is_whole_file || file.is_partial || source.function_of_line(line).is_some()
        });
        counts.map(|(_, count)| count).collect()
    }
}

impl CountedFile<'_> {
    fn calls(&self, id: DefinitionId) -> Option<u64> {
        if self.is_partial { None } else { self.tally.map_or(Some(0), |_| self.calls.get(&id).copied()) }
    }

    fn line(&self, source: &SourceFile, line: u32) -> Option<u64> {
        let function = source.function_of_line(line);
        let calls = function.and_then(|(id, _)| self.tally.map_or(Some(0), |_| self.calls.get(&id).copied()));
        let is_header = function.is_some_and(|(_, is_header)| is_header);
        let count = match (self.tally, source.language()?) {
            // Loading such a file runs all of its top level.
            (None, Language::Python | Language::JavaScript) => Some(0),
            (None, _) => calls,
            // Rust's compiler may run a `const fn` itself.
            (_, Language::Rust)
                if calls == Some(0) && function.is_some_and(|(id, _)| is_const_fn(source, id)) =>
            {
                None
            }
            // `export const price = () => {` runs once, but only as a declaration.
            (_, language) if is_header && language.is_script() && calls.is_some() => calls,
            (Some(tally), _) => {
                tally.lines.get(&line).copied().or(calls.filter(|&calls| is_header || calls == 0))
            }
        };
        count.filter(|&count| count > 0 || !self.is_partial)
    }
}

fn is_compiled(source: &SourceFile) -> bool {
    matches!(source.language(), Some(Language::Go | Language::Rust))
}

fn is_const_fn(source: &SourceFile, id: DefinitionId) -> bool {
    let name = source.name_range(id).start;
    source
        .line(name.line)
        .is_some_and(|text| text.split_whitespace().take_while(|it| *it != "fn").any(|it| it == "const"))
}
