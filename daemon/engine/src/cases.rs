//! The tests and benchmarks that changed, as an editor shows them: in words, and at the lines that the files have now.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use flameline_blame::hints::Tone;
use flameline_model::CaseLine;
use flameline_render::{cases, hover};
use flameline_source::Position;
use flameline_store::recording::line_fingerprint;
use serde::Serialize;
use ts_rs::TS;

use crate::outcome::Outcome;
use crate::remarks::Remark;

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct ListedCase {
    pub name: String,
    /// Such as `▲ 4.1× slower · 20 → 82 ms`.
    pub label: String,
    pub tone: Tone,
    pub sentence: String,
    /// Null if its definition is not known, or is not in the file any more.
    pub file: Option<PathBuf>,
    /// From 1, in the file as it is now.
    pub line: Option<u32>,
    /// It was recorded alone, so the choice `case` can name it.
    pub alone: bool,
}

impl Outcome {
    /// Those that got slower come first.
    pub fn changed_cases(&self) -> Vec<ListedCase> {
        let (answer, definitions) = (self.answer(), self.definitions());
        let listed = |(at, it): (usize, &flameline_analysis::CaseChange)| {
            let (change, name) = (it.change()?, &it.case.name);
            let place =
                definitions.get(&**name).and_then(|(file, line)| Some((file, self.end_of(file, line)?)));
            Some(ListedCase {
                name: name.clone(),
                label: cases::label(&change),
                tone: Tone::of(&change),
                sentence: cases::sentence(answer, at)? + ".",
                file: place.map(|(file, _)| file.clone()),
                line: place.map(|(_, end)| end.line + 1),
                alone: self.sides.cases.contains(name),
            })
        };
        answer.cases().iter().enumerate().filter_map(listed).collect()
    }

    /// One on each definition, for all of its cases that changed.
    pub(crate) fn remarks_on_cases(&self, path: &Path) -> Vec<Remark> {
        let (answer, definitions) = (self.answer(), self.definitions());
        let sources = &self.in_source.sources;
        let (path, mut by_line) = (sources.spelling(path), Vec::<(&CaseLine, Vec<usize>)>::new());
        for (at, it) in answer.cases().iter().enumerate().filter(|(_, it)| it.change().is_some()) {
            let Some(&(_, line)) = definitions.get(&*it.case.name).filter(|(file, _)| *file == path) else {
                continue;
            };
            match by_line.iter_mut().find(|(known, _)| *known == line) {
                Some((_, cases)) => cases.push(at),
                None => by_line.push((line, vec![at])),
            }
        }
        let hint = |(line, cases): (&CaseLine, Vec<usize>)| {
            let (first, position) = (&answer.cases()[cases[0]], self.end_of(&path, line)?);
            let text = sources.current(&path)?.line(position.line)?.to_owned();
            Some(Remark {
                position,
                label: cases::hint(first, &text, cases.len() - 1)?,
                tone: Tone::of(&first.change()?),
                hover: hover::of_cases(answer, &cases),
            })
        };
        by_line.into_iter().filter_map(hint).collect()
    }

    /// By the case's name, with the file that is meant here.
    fn definitions(&self) -> HashMap<&str, (PathBuf, &CaseLine)> {
        let changed = self.comparison.measured().into_iter().flat_map(|measured| &measured.changed);
        let file = |line: &CaseLine| {
            let path =
                self.answer().blame.as_ref().map_or(Some(&*line.path), |it| it.under_root(&line.path))?;
            Some(
                self.in_source
                    .sources
                    .spelling(&std::path::absolute(self.inside_root(path.as_ref()).ok()?).ok()?),
            )
        };
        changed
            .filter_map(|case| {
                Some((&*case.name, case.definition.as_ref().and_then(|it| Some((file(it)?, it)))?))
            })
            .collect()
    }

    /// The end of the nearest line that still reads as the recorded one did.
    fn end_of(&self, file: &Path, recorded: &CaseLine) -> Option<Position> {
        let file = self.in_source.sources.current(file)?;
        let is_it =
            |line: &u32| file.line(*line).is_some_and(|text| line_fingerprint(text) == recorded.fingerprint);
        let moved = || {
            (0..file.text().lines().count() as u32).filter(is_it).min_by_key(|it| it.abs_diff(recorded.line))
        };
        Some(file.end_of_line(Some(recorded.line).filter(is_it).or_else(moved)?))
    }
}
