//! One function whole, with the weight and the hint of each line.

use std::path::PathBuf;

use flameline_blame::Hints;
use flameline_blame::hints::{self, Hint, NoLineWeights, Tone};
use flameline_model::Dimension;
use serde::Serialize;
use ts_rs::TS;

use crate::{format, label};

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

impl Listing {
    pub fn new(hints: &Hints, listing: &hints::Listing) -> Self {
        let spell = |hint: Option<&Hint>| {
            (hint.map(|it| label::of(hints, it)), hint.map_or(Tone::Quiet, |it| it.tone))
        };
        let listed = |line: u32| {
            let totals =
                listing.weights.as_ref().ok().and_then(|it| it.get(&line)).copied().unwrap_or_default();
            // With nothing to compare, a slow line's hint would only repeat its weights.
            let is_here = |it: &&Hint| it.line.is_some() && it.tone != Tone::Hot && it.position.line == line;
            let (hint, tone) = spell(listing.hints.iter().find(is_here));
            let (text, self_weight) = (listing.file.line(line)?.to_owned(), totals.self_weight);
            Some(ListedLine { line: line + 1, text, self_weight, inclusive: totals.inclusive, hint, tone })
        };
        let (hint, tone) = spell(listing.hints.iter().find(|it| it.line.is_none()));
        Self {
            name: hints.answer.name(listing.row).into_owned(),
            file: listing.file.path().to_owned(),
            path: hints.portable(listing.file.path()),
            line: listing.name_line + 1,
            hint,
            tone,
            unit: hints.answer.dimension(),
            lines: listing.lines.clone().filter_map(listed).collect(),
            note: note(listing),
        }
    }
}

fn note(listing: &hints::Listing) -> Option<String> {
    Some(match listing.weights {
        Ok(_) if !listing.has_ticks => return None,
        Ok(_) => "V8 records no line for a call, so a call counts only if one line alone makes it.".into(),
        Err(NoLineWeights::NoSamples) => "The current side has no samples in it.".into(),
        Err(NoLineWeights::Edited) => {
            "The file was edited after it was profiled, so its lines have no weights. Record again.".into()
        }
        Err(NoLineWeights::Inlined(part)) => format!(
            "V8 inlined other functions here, which take {} of its self weight, so its lines have no weights. \
             Record with `node --no-turbo-inlining`.",
            format::share(100.0 * part)
        ),
        Err(NoLineWeights::NotRecorded) => "The profile has no weights for its lines.".into(),
    })
}
