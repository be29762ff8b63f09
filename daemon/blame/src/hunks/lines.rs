//! What each line weighs on both sides, with all that it calls. A line that only moved is the same line.

use std::sync::{Arc, Mutex, PoisonError};

use flameline_analysis::{Change, Difference, Point, Prices, RowId, Series, Verdict, Weights, Which};
use flameline_source::SourceFile;
use rustc_hash::FxHashMap;

use super::Survey;
use crate::placed::{At, OncePerStack, PlacedFunction};

/// A lighter line, in per cent of the baseline's total, has no figures.
const LEAST_WEIGHT: f64 = 0.1;
/// A line has no figures if the calls that it may or may not have made are more than this part of its weight.
const MOST_UNPLACED: f64 = 0.1;

#[derive(Clone, Debug)]
pub(crate) struct LineDelta {
    /// The baseline's only for a line that is gone.
    pub side: Which,
    pub file: Arc<SourceFile>,
    /// From 0.
    pub line: u32,
    /// The function that spends most there.
    pub row: RowId,
    /// As recorded. `None` if it calls what another line of its function calls too, and the profile does not say
    /// which of them made the calls.
    pub weights: Option<Weights>,
    pub difference: Difference,
    /// Its cost changed, and not merely because that of a function which it calls did.
    pub is_marked: bool,
}

/// A side, the index of a file among those seen, and a line.
type Key = (Which, usize, u32);

/// What a function spent at a line in one run.
struct Spent {
    key: Key,
    row: RowId,
    weight: f64,
    /// It is that of calls which another line may have made.
    is_unplaced: bool,
}

struct Sums {
    series: Series,
    /// The line's weight in each function that ran it.
    rows: FxHashMap<(Which, RowId), f64>,
    unplaced: Weights,
}

#[derive(Default)]
struct Files {
    all: Vec<Arc<SourceFile>>,
    by_name: FxHashMap<(Which, std::path::PathBuf), usize>,
}

pub(super) fn deltas(survey: &Survey, prices: &Prices) -> Vec<LineDelta> {
    let Survey { comparison, diff, .. } = survey;
    let Some(changes) = comparison.changes() else { return Vec::new() };
    let files = Mutex::default();
    let spent = comparison.map_runs(|side, at, _| ((side, at), spent_in(survey, (side, at), &files)));
    let files: Files = files.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut sums: FxHashMap<Key, Sums> = FxHashMap::default();
    for ((side, at), spent) in spent.into_iter().flatten() {
        for Spent { key, row, weight, is_unplaced } in spent {
            let new = || Sums {
                series: comparison.series_of(|_, _| 0.0),
                rows: FxHashMap::default(),
                unplaced: Weights::default(),
            };
            let sums = sums.entry(key).or_insert_with(new);
            *sums.rows.entry((side, row)).or_default() += weight;
            if is_unplaced { sums.unplaced.add_to(side, weight) } else { sums.series.add(side, at, weight) }
        }
    }
    let mut lines = Vec::new();
    for (key, Sums { series, rows, unplaced }) in sums {
        let weights = comparison.mean(|side, run| series.of(side)[run]);
        let [known, unplaced] =
            [weights, comparison.side_weights(unplaced)].map(|it| it.baseline.max(it.current));
        let rank =
            |&((side, row), weight): &((Which, RowId), f64)| (side == Which::Current, weight.to_bits(), row);
        if let Some(((_, row), _)) =
            rows.into_iter().max_by_key(rank).filter(|_| changes.percent(known + unplaced) >= LEAST_WEIGHT)
        {
            lines.push((
                key,
                row,
                (unplaced <= MOST_UNPLACED * known).then_some(weights),
                changes.part(&series, Some(row)),
            ));
        }
    }
    lines.sort_by(|a, b| {
        (a.0.0 as u8, files.all[a.0.1].path(), a.0.2).cmp(&(b.0.0 as u8, files.all[b.0.1].path(), b.0.2))
    });
    let differences = changes.judge_parts(&lines.iter().map(|&(.., part)| part).collect::<Vec<_>>());
    let priced: FxHashMap<usize, bool> =
        prices.standing().flat_map(|it| it.parts.iter().map(|&hunk| (hunk, it.difference.rose()))).collect();
    let delta = |(((side, file, line), row, weights, _), mut difference): (
        (Key, RowId, Option<Weights>, _),
        Difference,
    )| {
        let (file, rose) = (files.all[file].clone(), difference.rose());
        let at = diff.file_at(side as usize, file.path()).map(|file| (file, line));
        let hunk =
            at.and_then(|at| diff.hunk_of(side as usize, at)).filter(|&hunk| !diff.hunks[hunk].is_cosmetic);
        let is_priced = |hunk: Option<usize>| hunk.is_some_and(|hunk| priced.get(&hunk) == Some(&rose));
        let is_own = comparison.change(row).own().is_some_and(|own| own.rose() == rose);
        let is_in_priced_loop = || is_priced(at.and_then(|at| diff.hunk_around(side as usize, at, 0)));
        let is_marked = difference.stands_out
            && weights.is_some()
            && (is_priced(hunk) || (hunk.is_none() && (is_own || is_in_priced_loop())));
        let is_via = matches!(comparison.change(row), Change::Via(via) if (via.percent > 0.0) == rose);
        if difference.stands_out && !is_marked && !is_via {
            // Work came here from another line, as to a call of a helper that was extracted.
            difference.stands_out = false;
            difference.cost.verdict =
                if difference.cost.verdict == Verdict::Unknown { Verdict::Unknown } else { Verdict::Noise };
        }
        LineDelta { side, file, line, row, weights, difference, is_marked }
    };
    lines.into_iter().zip(differences).map(delta).collect()
}

/// What each function spent at each line in one run.
fn spent_in(survey: &Survey, (side, at): (Which, usize), files: &Mutex<Files>) -> Vec<Spent> {
    let Survey { comparison, placed, .. } = survey;
    let ticked = comparison.runs(side)[at].ticked();
    let (mut once, mut numbers, mut spent) = (OncePerStack::default(), FxHashMap::default(), Vec::new());
    // By function and line: for each of its keys, that key's number and its place in `spent`.
    let mut known = FxHashMap::default();
    let mut unplaced = FxHashMap::<_, f64>::default();
    let has_lines = |index: usize| survey.has_lines(&placed.functions[index]);
    placed.visit_lines(comparison, (side, at), has_lines, |visit, place| {
        if let (Some((index, At::Unknown)), Point::Call(callee), true) =
            (place, visit.point, ticked[visit.function.index()])
        {
            *unplaced.entry((index, callee)).or_default() += visit.weight;
        }
        let place = place.filter(|&(_, at)| ticked[visit.function.index()] || !matches!(at, At::Call(_)));
        let keys =
            place.and_then(|(index, at)| Some((index, at.line()?))).map_or([None; 2], |(index, line)| {
                *known.entry((index as u32, line)).or_insert_with(|| {
                    let function = &placed.functions[index];
                    let keys =
                        files.lock().unwrap_or_else(PoisonError::into_inner).keys(survey, function, line);
                    keys.unwrap_or_default().map(|key| {
                        let next = numbers.len() as u32;
                        spent.push(Spent { key: key?, row: function.row, weight: 0.0, is_unplaced: false });
                        Some((*numbers.entry(key?).or_insert(next), spent.len() as u32 - 1))
                    })
                })
            });
        let admitted = once.admit(&visit, keys.map(|key| key.map(|(number, _): (u32, u32)| number)));
        for (_, (_, at)) in admitted.into_iter().zip(keys).filter_map(|(new, key)| new.zip(key)) {
            spent[at as usize].weight += visit.weight;
        }
    });
    for ((index, callee), weight) in unplaced {
        let (function, mut files) =
            (&placed.functions[index], files.lock().unwrap_or_else(PoisonError::into_inner));
        let lines = placed.call_sites(comparison, (side, at), index, callee).into_iter();
        let keys = lines.filter_map(|line| files.keys(survey, function, line)?[0]);
        spent.extend(keys.map(|key| Spent { key, row: function.row, weight, is_unplaced: true }));
    }
    spent.retain(|it| it.weight > 0.0);
    spent
}

impl Files {
    /// Where a function's line is now. One that went into a helper counts at the new call of that too.
    fn keys(&mut self, survey: &Survey, function: &PlacedFunction, line: u32) -> Option<[Option<Key>; 2]> {
        let (diff, file) = (&survey.diff, &function.found()?.file);
        let (Which::Baseline, changed) = (function.member.side, survey.file_of(function)) else {
            return Some([Some(self.key(Which::Current, file, line)), None]);
        };
        let Some(changed) = changed else {
            let [old, new] = [0, 1].map(|side| survey.versions.locator(side).sources);
            let now = new.current(&new.roots().next()?.join(old.relative(file.path())))?;
            return Some([Some(self.key(Which::Current, &now, line)), None]);
        };
        let Some((to, new_line)) = diff.successor((changed, line)) else {
            return Some([Some(self.key(Which::Baseline, file, line)), None]);
        };
        let call = diff.call_in_place_of((changed, line)).zip(diff.source(1, changed));
        Some([
            Some(self.key(Which::Current, diff.source(1, to)?, new_line)),
            call.map(|(line, file)| self.key(Which::Current, file, line)),
        ])
    }

    fn key(&mut self, side: Which, file: &Arc<SourceFile>, line: u32) -> Key {
        let index = *self.by_name.entry((side, file.path().to_owned())).or_insert_with(|| {
            self.all.push(file.clone());
            self.all.len() - 1
        });
        (side, index, line)
    }
}
