//! One function whole, with the weight of each line, as pprof's `-list` gives it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use flameline_analysis::{RowId, Totals, Which};
use flameline_model::Dimension;
use flameline_render::format;
use flameline_source::{Edits, Found, Place, Spot};
use flameline_symbols::names;
use flameline_symbols::secret_files::holds_secrets;
use serde::Serialize;
use ts_rs::TS;

use super::site::Site;
use super::{Annotations, Kind, Tone};
use crate::placed::{At, MOST_TICKS_OUTSIDE, OncePerStack, Placed};

/// How much is listed of a function whose end is not known.
const LINES_WITHOUT_OUTLINE: u32 = 20;

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct Listing {
    /// Tidied for display.
    pub name: String,
    pub file: PathBuf,
    /// The same, from the root on.
    pub path: String,
    /// Where the function is named. Lines count from 1.
    pub line: u32,
    pub hint: Option<String>,
    pub tone: Tone,
    pub unit: Dimension,
    pub lines: Vec<ListedLine>,
    /// Why the lines have no weights, or what to beware of in them.
    pub note: Option<String>,
}

/// Its weights are the current side's.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct ListedLine {
    pub line: u32,
    pub text: String,
    #[serde(rename = "self")]
    pub self_weight: f64,
    pub inclusive: f64,
    pub hint: Option<String>,
    pub tone: Tone,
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

impl Annotations {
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
        let site =
            parsed.sites.iter().position(|site| site.rows.contains(&row) && is_same(&site.found, found));
        let (id, now) = site.zip(self.sources.current(file)).ok_or_else(gone)?;
        let (site, edits) = (&parsed.sites[id], Edits::between(&found.file, &now));
        let carried = edits.carry(found.spot).ok_or_else(gone)?;

        let weights = self.line_weights(&parsed.placed, site);
        let doubt = self.doubt(site, &weights, carried.stale);
        let name_line = carried.name_range.start.line;
        let moved = |line: u32| match found.definition().filter(|_| !site.is_top_level()) {
            Some(definition) => (line + name_line).checked_sub(definition.name_line),
            None => edits.unchanged_line(line),
        };
        let known = weights.lines.iter().filter(|_| doubt.is_none());
        let known: BTreeMap<u32, Totals> =
            known.filter_map(|(&line, &totals)| Some((moved(line)?, totals))).collect();
        let (first, last) = (carried.extent.start.line, carried.extent.end.line);
        let last = match found.spot {
            Spot::Line(_) => known.keys().copied().fold(last + LINES_WITHOUT_OUTLINE, u32::max),
            _ => last,
        };

        let shown = self.shown_in(&parsed, file);
        let hints = shown
            .iter()
            .filter(|it| it.has_hint && it.annotation.site.index() == id)
            .map(|it| &it.annotation);
        // With nothing to compare, a slow line's hint would only repeat its weights.
        let of_lines = hints.clone().filter(|hint| hint.kind == Kind::Line && hint.tone != Tone::Hot);
        let of_lines: BTreeMap<_, _> = of_lines.map(|hint| (hint.position.line, hint)).collect();
        let listed = |line: u32| {
            let (totals, hint) = (known.get(&line).copied().unwrap_or_default(), of_lines.get(&line));
            Some(ListedLine {
                line: line + 1,
                text: now.line(line)?.to_owned(),
                self_weight: totals.self_weight,
                inclusive: totals.inclusive,
                hint: hint.map(|hint| hint.label.clone()),
                tone: hint.map_or(Tone::Quiet, |hint| hint.tone),
            })
        };
        let own = hints.clone().find(|hint| hint.kind == Kind::Function);
        let ticks_only = "V8 records no line for a call, so a call counts only if one line alone makes it.";
        Ok(Listing {
            name: names::tidy(self.comparison.identity(row).name).into_owned(),
            file: file.to_owned(),
            line: name_line + 1,
            hint: own.map(|hint| hint.label.clone()),
            tone: own.map_or(Tone::Quiet, |hint| hint.tone),
            unit: self.comparison.dimension(),
            lines: (first..=last).filter_map(listed).collect(),
            note: doubt.or(weights.has_ticks.then(|| ticks_only.to_owned())),
            path,
        })
    }

    fn line_weights(&self, placed: &Placed, site: &Site) -> LineWeights {
        let (comparison, mut weights) = (&*self.comparison, LineWeights::default());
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

    /// Why no line may be given a weight.
    fn doubt(&self, site: &Site, weights: &LineWeights, is_stale: bool) -> Option<String> {
        let outside = weights.outside / site.self_weight.current;
        Some(match () {
            _ if site.inclusive.current == 0.0 => "The current side has no samples in it.".to_owned(),
            _ if is_stale || weights.has_drifted => {
                "The file was edited after it was profiled, so its lines have no weights. Record again."
                    .to_owned()
            }
            _ if weights.has_ticks && outside > MOST_TICKS_OUTSIDE => format!(
                "V8 inlined other functions here, which take {} of its self weight, so its lines have no weights. \
                 Record with `node --no-turbo-inlining`.",
                format::share(100.0 * outside)
            ),
            _ if weights.lines.is_empty() => "The profile has no weights for its lines.".to_owned(),
            _ => return None,
        })
    }
}

fn is_same(a: &Found, b: &Found) -> bool {
    a.spot == b.spot && a.file.path() == b.file.path()
}
