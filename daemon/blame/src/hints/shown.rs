//! A file's hints, carried through the edits made since it was profiled.

use std::path::Path;
use std::sync::{Arc, PoisonError};

use flameline_analysis::{Change, Verdict, Which};
use flameline_source::{Carried, Edits, LineMap, SourceFile, Spot};
use rustc_hash::FxHashSet;

use super::parsed::{Parsed, Shown};
use super::site::{Emphasis, Site, Standing, Tone};
use super::{Hint, Hints, Kind, emphasis};

impl Hints {
    /// Every profiled function that the file still has, and their slow lines, in order.
    pub(super) fn shown(&self, path: &Path) -> Arc<[Shown]> {
        self.shown_in(&self.with_file(path), path)
    }

    pub(super) fn shown_in(&self, parsed: &Parsed, path: &Path) -> Arc<[Shown]> {
        let file = parsed.files.get(path).or_else(|| parsed.files.get(&self.sources.spelling(path)));
        let Some((file, now)) =
            file.and_then(|file| Some((file, self.sources.current(file.profiled.path())?)))
        else {
            return Arc::default();
        };
        let mut last = file.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, shown)) = last.as_ref().filter(|(text, _)| Arc::ptr_eq(text, &now)) {
            return shown.clone();
        }
        let edits = Edits::between(&file.profiled, &now);
        let mut shown = Vec::new();
        let to_baseline = self.lines_to_swapped_baseline(&now);
        for site in &file.sites {
            let Some(carried) = edits.carry(site.found.spot) else { continue };
            let lines = carried.extent.start.line..carried.extent.end.line + 1;
            let is_as_recorded = to_baseline.as_ref().is_some_and(|map| map.keeps(lines));
            let was_edited = carried.stale || (site.found.was_edited && site.standing != Standing::NoLonger);
            self.show(site, was_edited && !is_as_recorded, carried, &edits, &now, &mut shown);
        }
        // A closure's quiet hint would push its line's highlighted one out of sight.
        let is_marked_line = |it: &&Shown| it.hint.kind() == Kind::Line && it.has_hint;
        let marked: FxHashSet<u32> =
            shown.iter().filter(is_marked_line).map(|it| it.hint.position.line).collect();
        for it in shown.iter_mut().filter(|it| it.hint.tone == Tone::Quiet) {
            it.has_hint &= !marked.contains(&it.hint.position.line);
        }
        shown.sort_by_key(|shown| {
            (shown.hint.position.line, shown.hint.kind() == Kind::Line, shown.extent.start)
        });
        let shown: Arc<[Shown]> = shown.into();
        *last = Some((now.clone(), shown.clone()));
        shown
    }

    /// After a swap the working tree differs from the current side, and that is no edit.
    fn lines_to_swapped_baseline(&self, now: &SourceFile) -> Option<LineMap> {
        let blame =
            self.answer.blame.as_ref().ok().filter(|_| self.options.side_in_tree == Which::Baseline)?;
        Some(LineMap::between(now.text(), blame.file(Which::Baseline, &self.portable(now.path()))?.text()))
    }

    fn show(
        &self,
        site: &Arc<Site>,
        stale: bool,
        carried: Carried,
        edits: &Edits,
        now: &SourceFile,
        shown: &mut Vec<Shown>,
    ) {
        let Carried { name_range, extent, .. } = carried;
        let function = Hint {
            path: now.path().into(),
            site: site.clone(),
            line: None,
            basis: self.options.basis,
            name_range,
            position: now.end_of_line(name_range.start.line),
            tone: site.emphasis.tone,
            strength: site.emphasis.strength,
            verdict: match site.change {
                Change::Own(difference) => difference.cost.verdict,
                _ if site.has_delta() && self.answer.evidence().can_judge() => Verdict::Noise,
                _ => Verdict::Unknown,
            },
            stale,
        };
        for hot in &site.heat {
            let Some(line) = slow_line(site, hot.line, carried, edits) else { continue };
            let Emphasis { tone, strength, .. } = emphasis::of_line(&self.answer, hot);
            let (name_range, position) = (now.line_range(line), now.end_of_line(line));
            let hint = Hint {
                line: Some(*hot),
                name_range,
                position,
                tone,
                strength,
                verdict: hot.delta.map_or(Verdict::Unknown, |(_, difference)| difference.cost.verdict),
                ..function.clone()
            };
            shown.push(Shown { hint, extent: name_range, has_hint: hot.is_marked });
        }
        if !site.is_top_level() {
            shown.push(Shown { hint: function, extent, has_hint: site.emphasis.is_shown });
        }
    }
}

/// Where a profiled line is now. The lines of an edited function have lost their meaning, and the line
/// that names a function has that function's hint.
fn slow_line(site: &Site, line: u32, carried: Carried, edits: &Edits) -> Option<u32> {
    match site.found.spot {
        _ if site.is_top_level() => edits.unchanged_line(line),
        Spot::Line(own) => edits.unchanged_line(line).filter(|_| line != own),
        _ => {
            let below_name =
                line.checked_sub(site.found.definition()?.name_line).filter(|&lines| lines > 0)?;
            (!carried.stale).then_some(carried.name_range.start.line + below_name)
        }
    }
}
