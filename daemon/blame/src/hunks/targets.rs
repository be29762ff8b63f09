//! Which hunk each point of the profiles belongs to.

use std::collections::BTreeSet;

use flameline_analysis::{
    EditMap, EditedFunction, HunkKind, HunkPlace, KeptCall, OwnedIdentity, OwnedPoint, Point, RowId, Target,
};
use flameline_source::{Diff, FileHunk};
use rustc_hash::FxHashMap;

use super::Survey;
use crate::placed::PlacedFunction;

/// Comparing hunks with each other takes time by the square, so no more than this many are compared.
const MOST_COMPARED: usize = 500;

pub(super) fn edit_map(survey: &Survey) -> EditMap {
    let Survey { comparison, placed, diff, .. } = survey;
    let hiding = survey.hiding_edits();
    let of_whole = |it: &PlacedFunction| of_function(survey, it).filter(|_| !hiding.contains(&it.row));
    let mut whole: Vec<Option<Target>> = placed.functions.iter().map(of_whole).collect();
    // A function that was found on one side only must not seem to have come or gone.
    let by_row: FxHashMap<RowId, Target> = placed
        .functions
        .iter()
        .zip(&whole)
        .filter_map(|(it, target)| Some((it.row, target.clone()?)))
        .collect();
    for (function, target) in placed.functions.iter().zip(&mut whole) {
        if function.found().is_none_or(|found| found.definition().is_none()) {
            *target = by_row.get(&function.row).cloned();
        }
    }

    let mut points: Vec<FxHashMap<OwnedPoint, Option<u32>>> = vec![FxHashMap::default(); whole.len()];
    let mut own_lines = vec![None; whole.len()];
    let is_wanted: Vec<bool> =
        placed.functions.iter().map(|it| survey.file_of(it).is_some() && survey.has_lines(it)).collect();
    let of_runs = comparison.map_runs(|side, at, run| {
        let (mut points, mut own_lines) = (FxHashMap::default(), FxHashMap::default());
        placed.visit_lines(
            comparison,
            (side, at),
            |index| is_wanted[index],
            |visit, place| {
                let Some((index, place)) = place else { return };
                let point = match (visit.point, place) {
                    (Point::Line { file, line }, _) => OwnedPoint::Line(file.map(String::from), line),
                    (Point::Tick(line), _) => OwnedPoint::Line(None, line),
                    // py-spy's line is part of the function's identity.
                    (_, crate::placed::At::Line(line)) => {
                        own_lines.insert(index, line);
                        return;
                    }
                    (Point::Call(callee), _) => {
                        OwnedPoint::Call(OwnedIdentity::new(run.profile.identity(callee)))
                    }
                    (Point::Unknown, _) => return,
                };
                points.insert((index, point), place.line());
            },
        );
        (points, own_lines)
    });
    for (points_of_run, own_lines_of_run) in of_runs.into_iter().flatten() {
        for ((index, point), line) in points_of_run {
            points[index].insert(point, line);
        }
        own_lines_of_run.into_iter().for_each(|(index, line)| own_lines[index] = Some(line));
    }

    let mut map =
        EditMap { hunks: diff.hunks.iter().map(|hunk| place(diff, hunk)).collect(), ..EditMap::default() };
    for (((function, whole), points), own_line) in
        placed.functions.iter().zip(whole).zip(points).zip(own_lines)
    {
        let of = |line: Option<u32>| of_line(survey, function, line?);
        let mut points: Vec<_> =
            points.into_iter().filter_map(|(point, line)| Some((point, of(line)?))).collect();
        points.sort_by(|a, b| a.0.cmp(&b.0));
        let otherwise = of(own_line).or(whole.clone());
        let kept_calls =
            kept_calls(diff, points.iter().map(|(_, target)| target).chain(&otherwise), whole.as_ref());
        if points.is_empty() && otherwise.is_none() {
            continue;
        }
        let (side, definition) = (function.member.side as usize, survey.definition_of(function));
        map.functions[side].push(EditedFunction {
            identity: OwnedIdentity::new(comparison.identity_of(function.member)),
            name: definition.and_then(|(file, id)| diff.name_of(side, (file, id))),
            is_paired: definition.is_none_or(|definition| diff.counterpart(side, definition).is_some()),
            points,
            otherwise,
            kept_calls,
        });
    }
    let targets = map.functions.iter().flatten().flat_map(EditedFunction::targets);
    let mut sampled: Vec<usize> = targets.flat_map(Target::hunks).copied().collect();
    sampled.sort_unstable();
    sampled.dedup();
    map.alike = diff.alike(&sampled[..sampled.len().min(MOST_COMPARED)]);
    map
}

/// Those of the changed lines among a function's `targets`. They count as its untouched lines do, which have `whole`.
fn kept_calls<'a>(
    diff: &Diff,
    targets: impl Iterator<Item = &'a Target>,
    whole: Option<&Target>,
) -> Vec<KeptCall> {
    let changed =
        BTreeSet::from_iter(targets.filter(|it| matches!(it, Target::Changed(_))).map(|it| it.hunks()[0]));
    let of = |hunk: usize| {
        let others =
            Vec::from_iter(whole.iter().flat_map(|it| it.hunks()).copied().filter(|&other| other != hunk));
        let target = (!others.is_empty()).then_some(Target::Near(others));
        diff.kept_calls(&diff.hunks[hunk]).into_iter().map(move |name| KeptCall {
            hunk,
            name,
            target: target.clone(),
        })
    };
    changed.into_iter().flat_map(of).collect()
}

/// For the weight at an untouched or unknown line.
fn of_function(survey: &Survey, function: &PlacedFunction) -> Option<Target> {
    let side = function.member.side as usize;
    let hunks = survey.definition_of(function).map(|definition| survey.diff.hunks_in(side, definition));
    hunks.filter(|hunks| !hunks.is_empty()).map(Target::Near).or_else(|| {
        let found = function.found().filter(|found| !found.is_top_level())?;
        let mut lines = found.definition()?.lines.clone();
        lines.find_map(|line| survey.diff.constant_in(found.file.line(line)?)).map(Target::Constant)
    })
}

fn of_line(survey: &Survey, function: &PlacedFunction, line: u32) -> Option<Target> {
    let (diff, side, found) = (&survey.diff, function.member.side as usize, function.found()?);
    let at = (survey.file_of(function)?, line);
    let body = found.definition().filter(|_| !found.is_top_level()).map_or(0, |it| it.name_line + 1);
    let changed = diff.hunk_of(side, at).filter(|&hunk| !diff.hunks[hunk].is_cosmetic).map(Target::Changed);
    changed
        .or_else(|| diff.hunk_around(side, at, body).map(|hunk| Target::Near(vec![hunk])))
        .or_else(|| diff.constant_in(found.file.line(line)?).map(Target::Constant))
}

fn place(diff: &Diff, hunk: &FileHunk) -> HunkPlace {
    let function = |side: usize| {
        let (line, _) = diff.text_of(side, hunk).find(|(_, text)| text.contains(char::is_alphanumeric))?;
        diff.name_of(side, (hunk.file, diff.definition_at(side, (hunk.file, line))?))
    };
    HunkPlace {
        paths: diff.files[hunk.file].versions.each_ref().map(|it| it.as_ref().map(|it| it.name.clone())),
        lines: hunk.lines.clone(),
        function: function(1).or_else(|| function(0)),
        kind: match () {
            _ if hunk.is_cosmetic => HunkKind::Cosmetic,
            _ if diff.changes_a_wait(hunk) => HunkKind::Waiting,
            _ => HunkKind::Code,
        },
    }
}
