//! The hints that come from a measurement and not from a profile: on a case that changed, and on a proven hunk.

use std::ops::Range;
use std::path::{Path, PathBuf};

use flameline_analysis::{Hunk, Proof, Which};
use flameline_blame::hints::Tone;
use flameline_render::report::blame;
use flameline_render::{hover, words};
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
        for (hunk, lines) in self.proven_in(path) {
            let Some(file) = self.in_source.sources.current(&self.in_source.sources.spelling(path)) else {
                continue;
            };
            let line = (hunk.main_line() - 1 + lines.start).saturating_sub(hunk.lines[1].start);
            let (change, price) = (blame::change(hunk), blame::price(answer, hunk).join(" · "));
            remarks.retain(|other| other.position.line != line);
            remarks.push(Remark {
                position: file.end_of_line(line),
                label: format!("{} {price}", words::arrow(change.rose())),
                tone: Tone::of(&change),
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
            .proven_in(path)
            .into_iter()
            .filter(|(hunk, lines)| blame::change(hunk).rose() && touches(lines));
        proven.filter_map(|(hunk, _)| undoing(hunk)).collect()
    }

    /// The proven hunks that a file still has, each with its lines now.
    fn proven_in(&self, path: &Path) -> Vec<(&Hunk, Range<u32>)> {
        if self.comparison.as_recorded().is_none_or(|measured| measured.proofs.is_none()) {
            return Vec::new();
        }
        let (sources, shown) = (&self.in_source.sources, blame::shown(self.answer()).into_iter());
        let proven = shown.filter(|hunk| hunk.proven().or(hunk.proven_in_memory()).is_some());
        let is_here = |(file, _): &(PathBuf, _)| sources.spelling(file) == sources.spelling(path);
        proven.filter_map(|hunk| Some((hunk, self.lines_now(hunk).filter(is_here)?.1))).collect()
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
