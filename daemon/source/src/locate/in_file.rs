//! Which definition of a known file each recorded function is.
//!
//! The file may have been edited since the recording. If every named function is where the profile says,
//! lines decide. Otherwise the functions whose name is unique become landmarks, and the others are placed
//! only where the landmarks leave no doubt.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use flameline_symbols::Language;
use flameline_symbols::symbol::{Form, Symbol, words};
use rustc_hash::FxHashMap;

use super::same_named::{by_executing_lines, same_named};
use super::{Recorded, Spot};
use crate::edits::only;
use crate::outline::ScopeKind;
use crate::{DefinitionId, Outline, Position, SourceFile};

/// How well a file bears out that recorded functions are its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Agreement {
    Contradicts,
    /// The functions have no names to check.
    Silent,
    /// At least half are defined in it.
    Names,
    /// At least half are defined at their recorded lines.
    Lines,
}

/// Whether a function's recorded lines hold in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Fits,
    /// Lines were added or removed in it, or near it.
    Unsure,
    /// Lines were added or removed in it.
    Edited,
}

pub(super) fn place(file: &SourceFile, functions: &[Recorded]) -> Vec<(Spot, Fit)> {
    let Some(outline) = file.outline() else {
        return functions.iter().map(|function| place_in_text(file, function)).collect();
    };
    let search = Search::new(file, outline, functions);
    let fits = search.groups.iter().all(|group| search.group_fits(group));
    let landmarks = if fits { Vec::new() } else { search.landmarks() };
    let checked = search.check_lines();
    let mut spots = vec![(Spot::Unknown, Fit::Unsure); functions.len()];
    for group in &search.groups {
        for &at in &group.members {
            let function = &functions[at];
            let as_recorded = search.at_line(group, function, 0);
            let found = match function.row() {
                None => search.without_line(group, function),
                Some(_) if fits || as_recorded == Some(DefinitionId::TOP_LEVEL) => as_recorded,
                Some(_) => search.sole(group).or_else(|| search.between(&landmarks, group, function)),
            };
            let fit = match (found, function.row()) {
                (Some(id), Some(row))
                    if found == as_recorded
                        && function.gives_definition()
                        && id != DefinitionId::TOP_LEVEL =>
                {
                    checked.fit(row, outline[id].lines.end)
                }
                _ if fits && checked.displaced.is_empty() => Fit::Fits,
                _ => Fit::Unsure,
            };
            spots[at] = (found.map_or(Spot::Unknown, Spot::Definition), fit);
        }
    }
    spots
}

/// With no outline a function stands at its recorded line, and only its name near there confirms that line.
fn place_in_text(file: &SourceFile, function: &Recorded) -> (Spot, Fit) {
    /// Some compilers give the line of the opening brace, or of the first statement.
    const HEADER_LINES: u32 = 3;

    let sampled = function.executing.iter().filter_map(|at| at.line.checked_sub(1)).min();
    let Some(line) = function.row().or(sampled).filter(|&line| file.line(line).is_some()) else {
        return (Spot::Unknown, Fit::Unsure);
    };
    let symbol = Symbol::parse(function.name, file.language());
    let is_checkable = function.row().is_some() && function.gives_definition() && symbol.form == Form::Named;
    let is_named_there = |name: &str| {
        (line.saturating_sub(HEADER_LINES - 1)..=line)
            .filter_map(|line| file.line(line))
            .any(|text| text.contains(name))
    };
    let fits = !is_checkable || words(&symbol.name).next_back().is_none_or(is_named_there);
    (Spot::Line(line), if fits { Fit::Fits } else { Fit::Unsure })
}

/// The recorded lines of definitions, 0-based and sorted, by whether the definition is there now.
#[derive(Default)]
struct CheckedLines {
    in_place: Vec<u32>,
    displaced: Vec<u32>,
}

impl CheckedLines {
    /// A function that starts where it did has kept its length only if the next one starts where it did too.
    fn fit(&self, start: u32, end: u32) -> Fit {
        let first_from = |rows: &[u32], row| rows.get(rows.partition_point(|&other| other < row)).copied();
        match first_from(&self.displaced, start + 1) {
            None => Fit::Fits,
            Some(displaced) if first_from(&self.in_place, end).is_some_and(|next| next < displaced) => {
                Fit::Fits
            }
            Some(displaced) if displaced < end => Fit::Edited,
            Some(_) => Fit::Unsure,
        }
    }
}

pub(super) fn agreement(file: &SourceFile, functions: &[Recorded]) -> Agreement {
    let verdicts: Vec<Agreement> = match file.outline() {
        Some(outline) => {
            let search = Search::new(file, outline, functions);
            search.groups.iter().map(|group| search.group_agreement(group)).collect()
        }
        None => functions.iter().map(|function| agreement_of_text(file, function)).collect(),
    };
    let count = |least| verdicts.iter().filter(|&&verdict| verdict >= least).count();
    let telling = verdicts.iter().filter(|&&verdict| verdict != Agreement::Silent).count();
    let reached = [Agreement::Lines, Agreement::Names].into_iter().find(|&level| count(level) * 2 >= telling);
    if telling == 0 { Agreement::Silent } else { reached.unwrap_or(Agreement::Contradicts) }
}

fn agreement_of_text(file: &SourceFile, function: &Recorded) -> Agreement {
    let symbol = Symbol::parse(function.name, file.language());
    let Some(name) = words(&symbol.name).next_back() else { return Agreement::Silent };
    match function.row().and_then(|row| file.line(row)) {
        Some(line) if line.contains(name) => Agreement::Lines,
        _ if file.text().contains(name) => Agreement::Names,
        _ => Agreement::Contradicts,
    }
}

fn is_script(file: &SourceFile) -> bool {
    file.language().is_some_and(Language::is_script)
}

struct Search<'a> {
    file: &'a SourceFile,
    outline: &'a Outline,
    functions: &'a [Recorded<'a>],
    groups: Vec<Group<'a>>,
}

/// The functions that were recorded under one name.
struct Group<'a> {
    symbol: Symbol,
    /// In source order.
    candidates: Cow<'a, [DefinitionId]>,
    members: Vec<usize>,
    /// Their distinct 0-based lines and their columns, in order.
    positions: Vec<(u32, Option<u32>)>,
    sole: OnceCell<Option<DefinitionId>>,
    /// By the number of landmarks above them: whether the others of that name between two landmarks all moved as far.
    moved_alike: RefCell<FxHashMap<usize, bool>>,
}

/// A function whose recorded line and present line are both known.
#[derive(Clone, Copy)]
struct Landmark {
    recorded: u32,
    present: u32,
    /// How far it moved. An executing line does not tell.
    shift: Option<i64>,
}

impl<'a> Search<'a> {
    fn new(file: &'a SourceFile, outline: &'a Outline, functions: &'a [Recorded<'a>]) -> Self {
        let mut by_name: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (at, function) in functions.iter().enumerate() {
            by_name.entry(function.name).or_default().push(at);
        }
        let group = |(name, members): (&str, Vec<usize>)| {
            // A JavaScript method may have any string for a name, which is then no path to take apart.
            let whole = name.replace(' ', "");
            let is_literal = is_script(file) && !name.is_empty() && !outline.named(&whole).is_empty();
            let symbol = match is_literal {
                true => Symbol { name: whole, ..Symbol::default() },
                false => Symbol::parse(name, file.language()),
            };
            let mut positions: Vec<_> =
                members.iter().filter_map(|&at| Some((functions[at].row()?, functions[at].col))).collect();
            positions.sort_unstable();
            positions.dedup();
            Group {
                candidates: same_named(file, outline, &symbol),
                symbol,
                members,
                positions,
                sole: OnceCell::new(),
                moved_alike: RefCell::default(),
            }
        };
        Self { file, outline, functions, groups: by_name.into_iter().map(group).collect() }
    }

    /// A name that the file lacks says nothing about lines: a macro or a decorator may have made it.
    fn group_fits(&self, group: &Group) -> bool {
        let fits =
            |function: &Recorded| function.row().is_none() || self.at_line(group, function, 0).is_some();
        group.symbol.form != Form::Named || group.candidates.is_empty() || self.members(group).all(fits)
    }

    /// Go's compiler writes closures that the source lacks, so only V8's, which have a column, are checked.
    fn check_lines(&self) -> CheckedLines {
        let mut checked = CheckedLines::default();
        for group in self.groups.iter().filter(|group| !group.candidates.is_empty()) {
            for function in self.members(group).filter(|function| function.gives_definition()) {
                let is_checkable = group.symbol.form == Form::Named
                    || (group.symbol.form == Form::Anonymous
                        && is_script(self.file)
                        && function.col.is_some());
                let Some(row) = function.row().filter(|_| is_checkable) else { continue };
                match self.at_line(group, function, 0) {
                    Some(_) => checked.in_place.push(row),
                    None => checked.displaced.push(row),
                }
            }
        }
        checked.in_place.sort_unstable();
        checked.displaced.sort_unstable();
        checked
    }

    fn group_agreement(&self, group: &Group) -> Agreement {
        let is_there =
            |function| self.at_line(group, function, 0).is_some_and(|id| id != DefinitionId::TOP_LEVEL);
        match group.symbol.form {
            _ if self.members(group).any(is_there) => Agreement::Lines,
            Form::Named if group.candidates.is_empty() => Agreement::Contradicts,
            Form::Named => Agreement::Names,
            _ => Agreement::Silent,
        }
    }

    /// The candidate that is at the recorded line, had that moved by `shift`.
    fn at_line(&self, group: &Group, function: &Recorded, shift: i64) -> Option<DefinitionId> {
        let is_script = is_script(self.file);
        let is_anonymous = group.symbol.form == Form::Anonymous;
        // V8 reports a script as an anonymous function at its very start.
        let is_whole_script =
            is_script && is_anonymous && (function.line, function.col) == (Some(1), Some(1));
        if group.symbol.form == Form::TopLevel || is_whole_script {
            return Some(DefinitionId::TOP_LEVEL);
        }
        let line = u32::try_from(i64::from(function.row()?) + shift).ok()?;
        let holds_line = |id: &DefinitionId| match function.gives_definition() {
            true => self.outline[*id].header_lines().contains(&line),
            false => self.outline[*id].lines.contains(&line),
        };
        let on_line = || self.outline.among_on_line(&group.candidates, line).filter(holds_line);
        let Some(col) = function.col.filter(|_| is_script) else {
            return self.innermost(&on_line().collect::<Vec<_>>(), line);
        };
        let offset = self.file.offset(Position { line, character: col.saturating_sub(1) });
        let holds_col = |id: &DefinitionId| {
            offset
                .is_some_and(|at| (self.outline[*id].bytes.start..self.outline[*id].body_start).contains(&at))
        };
        let around = || offset.into_iter().flat_map(|at| self.outline.around(at));
        let exact = around()
            .find(|id| holds_col(id) && holds_line(id) && group.candidates.binary_search(id).is_ok())
            .or_else(|| if is_anonymous { None } else { only(on_line()) });
        let is_renamed = |id: &DefinitionId| {
            let definition = &self.outline[*id];
            let starts_here =
                offset.is_some_and(|at| [definition.bytes.start, definition.name_bytes.start].contains(&at));
            let is_constructor =
                || self.file.text().get(definition.name_bytes.clone()) == Some("constructor");
            match group.symbol.form {
                // A minifier drops names that the source gives, and V8 has none for a computed key.
                Form::Anonymous => starts_here || (definition.name.starts_with('[') && holds_col(id)),
                // V8 infers names that the source does not give.
                Form::Named if definition.name.is_empty() => holds_col(id) && !group.symbol.scope.is_empty(),
                // A minifier's name, at the place that a source map gave.
                Form::Named if group.candidates.is_empty() && group.symbol.name.len() <= 2 => holds_col(id),
                // A bundler makes `_Cart` or `Cart2` of a class.
                Form::Named => {
                    starts_here && is_constructor() && group.symbol.name.contains(&definition.name)
                }
                _ => false,
            }
        };
        exact.or_else(|| around().filter(is_renamed).last())
    }

    /// Of definitions that hold one line, the one that it belongs to. Two that share it cannot be told apart.
    fn innermost(&self, holders: &[DefinitionId], line: u32) -> Option<DefinitionId> {
        let inner = *holders.last()?;
        let lines = &self.outline[inner].lines;
        (holders.len() == 1 || (lines.start < line && line + 1 < lines.end)).then_some(inner)
    }

    fn without_line(&self, group: &Group, function: &Recorded) -> Option<DefinitionId> {
        let is_vague = group.symbol.form == Form::Anonymous && group.symbol.scope.is_empty();
        let sole = only(group.candidates.iter()).copied().filter(|_| !is_vague);
        sole.or_else(|| by_executing_lines(self.file, self.outline, &group.candidates, function))
    }

    /// The only definition of a name, unless the profile shows that there used to be more.
    fn sole(&self, group: &Group) -> Option<DefinitionId> {
        *group.sole.get_or_init(|| self.find_sole(group))
    }

    fn find_sole(&self, group: &Group) -> Option<DefinitionId> {
        let id = *only(group.candidates.iter())?;
        let is_qualified = !group.symbol.scope.is_empty();
        let is_method = self.outline.scopes(id).next().is_some_and(|scope| scope.kind == ScopeKind::Type);
        let is_one = match self.members(group).any(Recorded::gives_definition) {
            true => {
                group.positions.len() == 1
                    || (group.positions[0].1.is_none() && self.spans(id, &group.positions))
            }
            false => is_qualified || !is_method || self.spans(id, &group.positions),
        };
        (is_one && (group.symbol.form == Form::Named || is_qualified)).then_some(id)
    }

    /// Whether a definition is long enough to have held all these lines.
    fn spans(&self, id: DefinitionId, positions: &[(u32, Option<u32>)]) -> bool {
        let ends = positions.first().zip(positions.last());
        ends.is_some_and(|(first, last)| ((last.0 - first.0) as usize) < self.outline[id].lines.len())
    }

    fn landmarks(&self) -> Vec<Landmark> {
        let landmark = |group: &Group| {
            let (recorded, _) = *group.positions.first()?;
            let id = self.sole(group).filter(|_| group.symbol.form == Form::Named)?;
            let is_python = self.file.language() == Some(Language::Python);
            let present =
                if is_python { self.outline[id].lines.start } else { self.outline[id].header_end_line };
            let is_exact = self.members(group).all(Recorded::gives_definition);
            Some(Landmark {
                recorded,
                present,
                shift: is_exact.then(|| i64::from(present) - i64::from(recorded)),
            })
        };
        let mut landmarks: Vec<Landmark> = self.groups.iter().filter_map(landmark).collect();
        landmarks.sort_by_key(|landmark| (landmark.recorded, landmark.present));
        landmarks
    }

    /// Places a function whose name is not unique by the landmarks on either side of it.
    fn between(&self, landmarks: &[Landmark], group: &Group, function: &Recorded) -> Option<DefinitionId> {
        let row = function.row()?;
        let (before, after) =
            landmarks.split_at(landmarks.partition_point(|landmark| landmark.recorded <= row));
        let above = before.last().copied().unwrap_or(Landmark { recorded: 0, present: 0, shift: Some(0) });
        let below =
            after.first().copied().unwrap_or(Landmark { recorded: u32::MAX, present: u32::MAX, shift: None });
        // What shared a line with a landmark still does. Otherwise the lines are a transpiler's, not this file's.
        let shares_line = !before.is_empty() && above.recorded == row;
        if let Some(shift) = above.shift.filter(|&shift| shares_line || below.shift == Some(shift)) {
            return self.at_line(group, function, shift);
        }
        let defined_before =
            |line| group.candidates.partition_point(|&id| self.outline[id].header_end_line < line);
        let candidates =
            group.candidates.get(defined_before(above.present)..defined_before(below.present))?;
        let recorded_before = |line| group.positions.partition_point(|&(row, _)| row < line);
        let peers = &group.positions[recorded_before(above.recorded)..recorded_before(below.recorded)];
        if peers.len() != candidates.len() {
            return None;
        }
        let shift_of =
            |at: usize| i64::from(self.outline[candidates[at]].header_end_line) - i64::from(peers[at].0);
        let at = peers.binary_search(&(row, function.col)).ok()?;
        // The counts may agree by chance, with one same_name deleted and another never sampled. And executing
        // lines may all be one function's. So it must have moved with a landmark, or with all the others of that name.
        let all_moved_alike = || (0..peers.len()).all(|other| shift_of(other) == shift_of(at));
        let moved_alike = *group.moved_alike.borrow_mut().entry(before.len()).or_insert_with(all_moved_alike);
        let moved_with_landmark = [above.shift, below.shift].contains(&Some(shift_of(at)));
        let is_told_apart = match function.gives_definition() {
            true => moved_with_landmark || (moved_alike && peers.len() > 1),
            false => moved_alike,
        };
        let has_evidence =
            group.symbol.form == Form::Named || function.col.is_some() || !group.symbol.scope.is_empty();
        self.at_line(group, function, shift_of(at))
            .filter(|&id| id == candidates[at] && is_told_apart && has_evidence)
    }

    fn members<'g>(&self, group: &'g Group) -> impl Iterator<Item = &'a Recorded<'a>> + use<'a, 'g> {
        let functions = self.functions;
        group.members.iter().map(move |&at| &functions[at])
    }
}
