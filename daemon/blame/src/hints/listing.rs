//! One function whole, with the weight of each line, as pprof's `-list` gives it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use flameline_analysis::{RowId, Totals, Which};
use flameline_source::{Edits, Found, Place, SourceFile, Spot};
use flameline_symbols::secret_files::holds_secrets;

use super::site::Site;
use super::{Hint, Hints};
use crate::placed::{At, MOST_TICKS_OUTSIDE, OncePerStack, Placed};

/// How much is listed of a function whose end is not known.
const LINES_WITHOUT_OUTLINE: u32 = 20;

/// Lines count from 0, in the file as it is now.
pub struct Listing {
    pub row: RowId,
    pub file: Arc<SourceFile>,
    pub name_line: u32,
    pub lines: RangeInclusive<u32>,
    /// The current side's, by line.
    pub weights: Result<BTreeMap<u32, Totals>, NoLineWeights>,
    /// V8 gave the weights, and it records no line for a call.
    pub has_ticks: bool,
    pub hints: Vec<Hint>,
}

#[derive(Clone, Copy)]
pub enum NoLineWeights {
    NoSamples,
    Edited,
    /// V8 inlined other functions, which take this part of the function's self weight.
    Inlined(f64),
    NotRecorded,
}

/// Why a function cannot be listed.
#[derive(Debug, thiserror::Error)]
pub enum NoSource {
    #[error("its source is not inside the root")]
    Elsewhere,
    #[error("{0} may hold secrets, so its text is not shown")]
    Secret(String),
    #[error("several files fit `{0}`; add a [path-map] entry to flameline.toml")]
    Ambiguous(String),
    #[error("{0} has no definition that is surely its own")]
    NoDefinition(String),
}

/// A function's weight by the line that it was executing, as the file was profiled.
#[derive(Default)]
struct LineWeights {
    lines: BTreeMap<u32, Totals>,
    /// The self weight on lines that are not the function's, as those of inlined code are.
    outside: f64,
    has_ticks: bool,
    has_drifted: bool,
}

impl Hints {
    /// It reads only inside the workspace.
    pub fn listing(&self, row: RowId) -> Result<Listing, NoSource> {
        let parsed = self.with_row(row);
        let found = match parsed.placed.of_row(row).map(|function| &function.place) {
            Some(Place::Workspace(found)) => found,
            Some(Place::Ambiguous(question)) => return Err(NoSource::Ambiguous(question.recorded.clone())),
            _ => return Err(NoSource::Elsewhere),
        };
        let file = found.file.path();
        let path = self.portable(file);
        if holds_secrets(path.as_ref(), found.file.text()) {
            return Err(NoSource::Secret(path));
        }
        let gone = || NoSource::NoDefinition(path.clone());
        let site = parsed.sites.iter().find(|site| site.rows.contains(&row) && is_same(&site.found, found));
        let (site, now) = site.zip(self.sources.current(file)).ok_or_else(gone)?;
        let edits = Edits::between(&found.file, &now);
        let carried = edits.carry(found.spot).ok_or_else(gone)?;

        let weights = self.line_weights(&parsed.placed, site);
        let obstacle = obstacle(site, &weights, carried.stale);
        let name_line = carried.name_range.start.line;
        let moved = |line: u32| match found.definition().filter(|_| !site.is_top_level()) {
            Some(definition) => (line + name_line).checked_sub(definition.name_line),
            None => edits.unchanged_line(line),
        };
        let known = weights.lines.iter().filter(|_| obstacle.is_none());
        let known: BTreeMap<u32, Totals> =
            known.filter_map(|(&line, &totals)| Some((moved(line)?, totals))).collect();
        let (first, last) = (carried.extent.start.line, carried.extent.end.line);
        let last = match found.spot {
            Spot::Line(_) => known.keys().copied().fold(last + LINES_WITHOUT_OUTLINE, u32::max),
            _ => last,
        };

        let shown = self.shown_in(&parsed, file);
        let hints = shown.iter().filter(|it| it.has_hint && Arc::ptr_eq(&it.hint.site, site));
        Ok(Listing {
            row,
            file: now.clone(),
            name_line,
            lines: first..=last,
            weights: obstacle.map_or(Ok(known), Err),
            has_ticks: weights.has_ticks,
            hints: hints.map(|it| it.hint.clone()).collect(),
        })
    }

    fn line_weights(&self, placed: &Placed, site: &Site) -> LineWeights {
        let (comparison, mut weights) = (&*self.answer, LineWeights::default());
        let runs = comparison.current().runs();
        for (at, run) in runs.iter().enumerate() {
            let (mut once, ticked) = (OncePerStack::default(), run.ticked());
            placed.visit_lines(
                comparison,
                (Which::Current, at),
                |_| true,
                |visit, place| {
                    let has_ticks = ticked[visit.function.index()];
                    let found = |function: usize| {
                        placed.functions[function].found().filter(|found| is_same(found, &site.found))
                    };
                    let own = place.and_then(|(function, at)| Some((found(function)?, at)));
                    let own =
                        own.filter(|&(_, at)| at != At::Unknown && (has_ticks || !matches!(at, At::Call(_))));
                    let weight = visit.weight / runs.len() as f64;
                    for line in
                        once.admit(&visit, [own.and_then(|(_, at)| at.line()), None]).into_iter().flatten()
                    {
                        weights.lines.entry(line).or_default().inclusive += weight;
                    }
                    let Some((found, at)) = own else { return };
                    weights.has_drifted |= !found.lines_agree;
                    weights.has_ticks |= has_ticks;
                    match (visit.callee, at.line()) {
                        (None, Some(line)) => weights.lines.entry(line).or_default().self_weight += weight,
                        (None, None) => weights.outside += weight,
                        (Some(_), _) => {}
                    }
                },
            );
        }
        weights
    }
}

fn is_same(a: &Found, b: &Found) -> bool {
    a.spot == b.spot && a.file.path() == b.file.path()
}

fn obstacle(site: &Site, weights: &LineWeights, is_stale: bool) -> Option<NoLineWeights> {
    let outside = weights.outside / site.self_weight.current;
    Some(match () {
        _ if site.inclusive.current == 0.0 => NoLineWeights::NoSamples,
        _ if is_stale || weights.has_drifted => NoLineWeights::Edited,
        _ if weights.has_ticks && outside > MOST_TICKS_OUTSIDE => NoLineWeights::Inlined(outside),
        _ if weights.lines.is_empty() => NoLineWeights::NotRecorded,
        _ => return None,
    })
}
