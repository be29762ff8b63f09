//! The lines that show a hunk.

use std::path::Path;

use flameline_analysis::{ExcerptLine, Hunk, Mark, Prices, Which};
use flameline_source::{DefinitionId, Diff};
use rustc_hash::FxHashMap;

use super::LineDelta;

/// A longer hunk shows its heaviest lines, and then those nearest to them.
const MOST_LINES: usize = 12;
/// Where no single line changed beyond noise, the untouched ones with this much of a hunk's cost are shown.
const LEAST_PART: f64 = 0.1;

type Deltas<'a> = FxHashMap<(Which, &'a Path, u32), &'a LineDelta>;

pub(super) fn fill(diff: &Diff, lines: &[LineDelta], prices: &mut Prices) {
    let deltas: Deltas = lines.iter().map(|it| ((it.side, it.file.path(), it.line), it)).collect();
    for hunk in &mut prices.hunks {
        hunk.excerpt = excerpt(diff, &deltas, hunk, f64::INFINITY);
        if hunk.difference.stands_out && !hunk.excerpt.iter().any(|line| line.is_marked) {
            hunk.excerpt = excerpt(diff, &deltas, hunk, LEAST_PART);
        }
    }
}

/// The line before it, its own lines, and the untouched ones of its function that it made slower or faster.
fn excerpt(diff: &Diff, deltas: &Deltas, blamed: &Hunk, least_part: f64) -> Vec<ExcerptLine> {
    let file = diff.hunks[blamed.parts[0]].file;
    let shown = |side: Which, mark: Mark, line: u32| {
        let source = diff.source(side as usize, file)?;
        let delta = deltas.get(&(side, source.path(), line));
        let text = source.line(line).filter(|text| !text.trim().is_empty())?.to_owned();
        Some(ExcerptLine {
            mark,
            line: line + 1,
            text,
            weights: delta.and_then(|it| it.weights.and(Some(it.difference.weights))),
            is_unknown: delta.is_some_and(|it| it.weights.is_none()),
            is_marked: delta.is_some_and(|it| it.is_marked),
        })
    };
    let is_untouched = |line: &u32| diff.hunk_of(1, (file, *line)).is_none();
    // Each with its place in the new version, before which a hunk's old lines stand.
    let mut lines: Vec<((u32, bool), ExcerptLine)> = Vec::new();
    for hunk in blamed.parts.iter().map(|&hunk| &diff.hunks[hunk]) {
        let [old, new] = hunk.lines.clone();
        let function = diff.definition_at(1, (file, new.start)).filter(|&id| id != DefinitionId::TOP_LEVEL);
        let body = function
            .zip(diff.source(1, file).and_then(|it| it.outline()))
            .map(|(id, outline)| outline[id].lines.clone());
        let before =
            new.start.checked_sub(1).filter(|line| body.as_ref().is_some_and(|body| body.contains(line)));
        let around = body.unwrap_or_default().filter(|_| blamed.difference.stands_out).filter(is_untouched);
        let moved_with_it = |it: &ExcerptLine| {
            let part = it.weights.map_or(0.0, |it| it.delta() / blamed.difference.weights.delta());
            part > if it.is_marked { 0.0 } else { least_part }
        };
        let context = before.filter(is_untouched).and_then(|line| shown(Which::Current, Mark::Same, line));
        let same = around
            .filter_map(|line| shown(Which::Current, Mark::Same, line))
            .filter(moved_with_it)
            .chain(context);
        let added = new.clone().filter_map(|line| shown(Which::Current, Mark::Added, line));
        lines.extend(same.chain(added).map(|it| ((it.line - 1, true), it)));
        lines.extend(
            old.filter_map(|line| shown(Which::Baseline, Mark::Removed, line))
                .map(|it| ((new.start, false), it)),
        );
    }
    let order = |(place, it): &((u32, bool), ExcerptLine)| (*place, it.line);
    lines.sort_by_key(order);
    lines.dedup_by_key(|it| order(it));
    let weight = |it: &ExcerptLine| it.weights.map_or(0.0, |it| it.delta().abs());
    lines.sort_by(|a, b| weight(&b.1).total_cmp(&weight(&a.1)));
    let least = lines.first().map_or(0.0, |(_, it)| LEAST_PART * weight(it));
    let heavy = lines.iter().take(MOST_LINES).take_while(|(_, it)| weight(it) > least);
    let heavy = Vec::from_iter(heavy.map(|&((line, _), _)| line));
    lines[heavy.len()..].sort_by_key(|((line, _), it)| {
        (it.mark == Mark::Removed, heavy.iter().map(|other| other.abs_diff(*line)).min())
    });
    lines.truncate(MOST_LINES);
    lines.sort_by_key(order);
    lines.into_iter().map(|(_, line)| line).collect()
}
