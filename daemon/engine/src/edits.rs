//! The priced diff as an editor or a page shows it: in words, and at the lines that the files have now.

use std::path::PathBuf;

use flameline_analysis::{ExcerptLine, Hunk, Mark, Which};
use flameline_blame::hints::Tone;
use flameline_render::report::blame;
use flameline_render::{reasons, words};
use flameline_source::LineMap;
use serde::Serialize;
use ts_rs::TS;

use crate::error::Result;
use crate::outcome::Outcome;

#[derive(Clone, Debug, Default, Serialize, TS)]
#[ts(export)]
pub struct PricedDiff {
    pub headline: String,
    /// The hunks whose cost is beyond noise: those that rose, the largest first, and then the largest gains.
    pub edits: Vec<PricedEdit>,
    /// What no hunk explains, its suspects, what would help to find it, and the edits that never ran.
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
    /// The same in the current side's text, as it was recorded.
    pub recorded_line: u32,
    /// The side whose lines the file has at this hunk: the current one or, after a swap, the baseline. Null if the
    /// hunk is stale, since they were edited after the recording.
    pub side_in_file: Option<Which>,
    pub function: Option<String>,
    /// Such as `▲ +30.2% · +212 ms`.
    pub label: String,
    pub tone: Tone,
    pub sentence: String,
    /// Undoing it was measured, and changed the time or the peak memory.
    pub proven: bool,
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
        let (blame, answer, hints) = (self.blame()?, self.answer(), self.hints());
        let line = |(it, text): (&ExcerptLine, String)| PricedLine {
            mark: it.mark,
            line: it.line,
            text,
            figures: blame::figures(answer, it),
            marked: it.is_marked,
        };
        let side = hints.options.side_in_tree;
        let edit = |hunk: &Hunk| {
            let (path, lines) = (hunk.paths[side as usize].as_deref(), &hunk.lines[side as usize]);
            let recorded =
                if side == Which::Current { hunk.main_line() } else { hunk.baseline_line().max(1) };
            let since = path
                .and_then(|path| blame.file(side, path))
                .map(|file| LineMap::between(file.text(), &hints.text_of(file.path()).unwrap_or_default()));
            let is_stale = since.as_ref().is_some_and(|map| !map.keeps(lines.clone()));
            PricedEdit {
                file: path.and_then(|path| std::path::absolute(self.inside_root(path.as_ref()).ok()?).ok()),
                path: hunk.path().to_owned(),
                baseline_path: hunk.paths[0].clone(),
                line: since.map_or(recorded, |map| map.nearest_line(recorded - 1) + 1),
                recorded_line: hunk.main_line(),
                side_in_file: (!is_stale).then_some(side),
                function: hunk.function.clone(),
                label: blame::label(answer, hunk),
                tone: Tone::of(&blame::change(hunk)),
                sentence: blame::sentence(answer, hunk),
                proven: hunk.proven().or(hunk.proven_in_memory()).is_some(),
                lines: blame::unindented(hunk).map(line).collect(),
            }
        };
        let rest = blame::rest(answer).map(|rest| match words::caveat(answer) {
            Some(caveat) => format!("{rest} {caveat}"),
            None => rest,
        });
        Ok(PricedDiff {
            headline: self.headline().to_owned(),
            edits: blame::shown(answer).into_iter().map(edit).collect(),
            rest: [rest, reasons::reach(answer)]
                .into_iter()
                .flatten()
                .reduce(|first, second| format!("{first} {second}")),
        })
    }
}
