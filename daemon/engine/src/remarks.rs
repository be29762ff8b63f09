//! The hints that come from a measurement and not from a profile: on a case that changed, on a hunk that was proven or
//! allocates differently, and on one that never ran.

use std::ops::Range;
use std::path::{Path, PathBuf};

use flameline_analysis::{Hunk, Proof, Which};
use flameline_blame::hints::Tone;
use flameline_render::report::blame;
use flameline_render::{hover, reasons};
use flameline_source::{LineMap, Position};

use crate::outcome::Outcome;

pub struct Remark {
    /// The end of its line.
    pub position: Position,
    pub label: String,
    pub tone: Tone,
    /// Markdown.
    pub hover: String,
}

/// What undoes a proven hunk, with the rest of its group.
pub struct Undoing {
    pub title: String,
    /// Each file's lines as it is now, from 0, and the baseline's text for them.
    pub replacements: Vec<(PathBuf, Range<u32>, String)>,
}

impl Outcome {
    /// At most one a line.
    pub fn remarks(&self, path: &Path) -> Vec<Remark> {
        let (answer, mut remarks) = (self.answer(), self.remarks_on_cases(path));
        let file = || self.in_source.sources.current(&self.in_source.sources.spelling(path));
        for (_, lines) in self.hunks_in(path, self.never_run()) {
            let ([label, hover], Some(file)) = (reasons::NEVER_RAN.map(String::from), file()) else {
                continue;
            };
            let line = lines.clone().find(|&line| file.has_code(line)).unwrap_or(lines.start);
            remarks.push(Remark { position: file.end_of_line(line), label, tone: Tone::Quiet, hover });
        }
        for (hunk, lines) in self.measured_in(path) {
            let Some(file) = file() else { continue };
            let line = (hunk.main_line() - 1 + lines.start).saturating_sub(hunk.lines[1].start);
            remarks.retain(|other| other.position.line != line);
            remarks.push(Remark {
                position: file.end_of_line(line),
                label: blame::label(answer, hunk),
                tone: Tone::of(&blame::change(hunk)),
                hover: hover::of_hunk(answer, hunk),
            });
        }
        remarks
    }

    /// For each proven hunk that added a cost and touches these lines.
    pub fn undoings(&self, path: &Path, touched: Range<u32>) -> Vec<Undoing> {
        let undoing = |hunk: &Hunk| {
            let (blame, proof) = (self.blame().ok()?, hunk.proven().or(hunk.proven_in_memory())?);
            let is_with_it =
                |it: &Option<Proof>| it.as_ref().is_some_and(|it| it.group == proof.group && !it.holds);
            let along = blame.prices.hunks.iter().filter(|it| {
                proof.group.is_some() && (is_with_it(&it.proof) || is_with_it(&it.memory_proof))
            });
            let replacement = |hunk: &Hunk| {
                let old = blame.file(
                    Which::Baseline,
                    hunk.paths[0].as_ref().filter(|_| hunk.paths[0] == hunk.paths[1])?,
                )?;
                let text = old
                    .text()
                    .split_inclusive('\n')
                    .skip(hunk.lines[0].start as usize)
                    .take(hunk.lines[0].len());
                let (file, lines) = self.lines_now(hunk)?;
                let mut text = String::from_iter(text);
                text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
                Some((file, lines, text))
            };
            let replacements: Vec<_> =
                [hunk].into_iter().chain(along).map(replacement).collect::<Option<_>>()?;
            // A group may hold a whole file, which has no hunk.
            (replacements.len() == proof.along + 1).then_some(())?;
            let others = if proof.along > 0 {
                format!(", and {} that must go with it", proof.along)
            } else {
                String::new()
            };
            let price = blame::price(self.answer(), hunk).into_iter().next().unwrap_or_default();
            Some(Undoing { title: format!("Undo this edit{others} ({price})"), replacements })
        };
        // An edit that only removed lines has its hint on the line before them.
        let touches = |lines: &Range<u32>| {
            lines.start.saturating_sub(u32::from(lines.is_empty())) < touched.end
                && touched.start < lines.end.max(1)
        };
        let proven = self
            .measured_in(path)
            .into_iter()
            .filter(|(hunk, lines)| blame::change(hunk).rose() && touches(lines));
        proven.filter_map(|(hunk, _)| undoing(hunk)).collect()
    }

    /// The hunks of a file that were proven, or that change the allocations.
    fn measured_in(&self, path: &Path) -> Vec<(&Hunk, Range<u32>)> {
        if self.comparison.as_recorded().is_none() {
            return Vec::new();
        }
        let is_measured =
            |it: &&Hunk| it.proven().or(it.proven_in_memory()).is_some() || it.allocation_change().is_some();
        self.hunks_in(path, blame::shown(self.answer()).into_iter().filter(is_measured))
    }

    /// Those that only delete lines have no place for a hint.
    fn never_run(&self) -> impl Iterator<Item = &Hunk> {
        let hunks = self
            .comparison
            .reasons()
            .and_then(|_| self.blame().ok())
            .into_iter()
            .flat_map(|it| &it.prices.hunks);
        hunks.filter(|hunk| hunk.reached == Some(false) && !hunk.lines[1].is_empty())
    }

    /// Those of the hunks that a file still has, each with its lines now.
    fn hunks_in<'a>(
        &self,
        path: &Path,
        hunks: impl Iterator<Item = &'a Hunk>,
    ) -> Vec<(&'a Hunk, Range<u32>)> {
        let sources = &self.in_source.sources;
        let is_here = |(file, _): &(PathBuf, _)| sources.spelling(file) == sources.spelling(path);
        let may_be_here =
            |hunk: &&Hunk| Path::new(hunk.path()).file_name() == sources.spelling(path).file_name();
        hunks
            .filter(may_be_here)
            .filter_map(|hunk| Some((hunk, self.lines_now(hunk).filter(is_here)?.1)))
            .collect()
    }

    /// `None` if the hunk was edited after the recording.
    fn lines_now(&self, hunk: &Hunk) -> Option<(PathBuf, Range<u32>)> {
        let recorded = self.blame().ok()?.file(Which::Current, hunk.paths[1].as_ref()?)?;
        let map = LineMap::between(recorded.text(), &self.hints().text_of(recorded.path())?);
        let lines = Some(&hunk.lines[1]).filter(|lines| map.keeps((*lines).clone()))?;
        let start = match lines.start.checked_sub(1).filter(|_| lines.is_empty()) {
            Some(before) => map.new_line(before)? + 1,
            None => map.new_line(lines.start)?,
        };
        Some((recorded.path().to_owned(), start..start + lines.len() as u32))
    }
}
