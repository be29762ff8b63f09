//! The priced diff as an editor or a page shows it: in words, and at the lines that the files have now.

use std::path::PathBuf;

use flameline_render::report::blame::{BlamedHunk, ExcerptLine, Mark};
use flameline_render::{answer, format};
use flameline_source::LineMap;
use flameline_workspace::annotations::Tone;
use serde::Serialize;
use ts_rs::TS;

use crate::error::Result;
use crate::outcome::Outcome;

#[derive(Clone, Debug, Default, Serialize, TS)]
#[ts(export)]
pub struct PricedDiff {
    pub headline: String,
    /// The hunks whose cost is beyond noise: those that rose, the dearest first, and then the largest gains.
    pub edits: Vec<PricedEdit>,
    /// What no hunk explains, and its suspects.
    pub rest: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PricedEdit {
    /// Null if the file was deleted.
    pub file: Option<PathBuf>,
    /// From the root.
    pub path: String,
    /// Null if the baseline has no such file.
    pub baseline_path: Option<String>,
    /// From 1, in the file as it is now.
    pub line: u32,
    pub function: Option<String>,
    /// Such as `▲ +30.2% · +212 ms`.
    pub label: String,
    pub tone: Tone,
    pub sentence: String,
    /// Empty where the source is not at hand.
    pub lines: Vec<PricedLine>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct PricedLine {
    pub mark: Mark,
    /// From 1, as it was profiled. That of a removed line is the baseline's.
    pub line: u32,
    pub text: String,
    /// Such as `61 → 63 ms`.
    pub figures: Option<String>,
    /// Its cost changed.
    pub marked: bool,
}

impl Outcome {
    pub fn priced_diff(&self) -> Result<PricedDiff> {
        let (blame, comparison) = (self.blame()?, &self.comparison);
        let line = |(it, text): (&ExcerptLine, String)| PricedLine {
            mark: it.mark,
            line: it.line,
            text,
            figures: it.weights.map(|weights| format::change(weights, comparison.dimension())),
            marked: it.is_marked,
        };
        let edit = |hunk: &BlamedHunk| {
            let (rose, profiled) = (hunk.difference.rose(), hunk.main_line());
            let carried = blame.current_file(hunk).and_then(|(path, text)| {
                LineMap::between(text, &self.annotations().text_of(path)?).new_line(profiled - 1)
            });
            PricedEdit {
                file: hunk.paths[1]
                    .as_ref()
                    .and_then(|path| std::path::absolute(self.inside_root(path.as_ref()).ok()?).ok()),
                path: hunk.path().to_owned(),
                baseline_path: hunk.paths[0].clone(),
                line: carried.map_or(profiled, |line| line + 1),
                function: hunk.function.clone(),
                label: format!("{} {}", answer::arrow(rose), hunk.price(comparison).join(" · ")),
                tone: if rose { Tone::More } else { Tone::Less },
                sentence: hunk.sentence(comparison),
                lines: hunk.unindented().map(line).collect(),
            }
        };
        let report = &blame.report;
        Ok(PricedDiff {
            headline: report.headline(comparison),
            edits: report.standing().map(edit).collect(),
            rest: report.rest(comparison),
        })
    }
}
