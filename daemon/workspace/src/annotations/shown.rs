//! A file's hints, carried through the edits made since it was profiled.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use flameline_analysis::{Change, Verdict};
use flameline_source::{Carried, Edits, Range, SourceFile, Spot};
use rustc_hash::{FxHashMap, FxHashSet};

use super::label::{SEPARATOR, line_hint};
use super::parsed::Parsed;
use super::site::{Site, SiteId, Standing};
use super::{Annotation, Annotations, Kind, Tone};

pub(super) struct AnnotatedFile {
    profiled: Arc<SourceFile>,
    sites: Vec<SiteId>,
    last: Mutex<Option<Answer>>,
}

/// A version of the file, and the hints in it.
type Answer = (Arc<SourceFile>, Arc<[Shown]>);

pub(super) struct Shown {
    pub annotation: Annotation,
    pub extent: Range,
    pub has_hint: bool,
}

impl AnnotatedFile {
    pub fn group(sites: &[Site]) -> BTreeMap<PathBuf, Self> {
        // A path has one version here, and an address is much quicker to look up.
        let mut files = FxHashMap::default();
        for (at, site) in sites.iter().enumerate() {
            let profiled = &site.found.file;
            let new = || Self { profiled: profiled.clone(), sites: Vec::new(), last: Mutex::default() };
            files.entry(Arc::as_ptr(profiled)).or_insert_with(new).sites.push(SiteId::new(at));
        }
        files.into_values().map(|file| (file.profiled.path().to_owned(), file)).collect()
    }
}

impl Annotations {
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
        for &id in &file.sites {
            let site = &parsed.sites[id.index()];
            if let Some(carried) = edits.carry(site.found.spot) {
                self.show((id, site), carried, &edits, &now, &mut shown);
            }
        }
        // A closure's quiet hint would push its line's loud one out of sight.
        let is_marked_line = |it: &&Shown| it.annotation.kind == Kind::Line && it.has_hint;
        let marked: FxHashSet<u32> =
            shown.iter().filter(is_marked_line).map(|it| it.annotation.position.line).collect();
        for it in shown.iter_mut().filter(|it| it.annotation.tone == Tone::Quiet) {
            it.has_hint &= !marked.contains(&it.annotation.position.line);
        }
        shown.sort_by_key(|shown| {
            (shown.annotation.position.line, shown.annotation.kind == Kind::Line, shown.extent.start)
        });
        let shown: Arc<[Shown]> = shown.into();
        *last = Some((now.clone(), shown.clone()));
        shown
    }

    fn show(
        &self,
        (id, site): (SiteId, &Site),
        carried: Carried,
        edits: &Edits,
        now: &SourceFile,
        shown: &mut Vec<Shown>,
    ) {
        let Carried { name_range, extent, stale } = carried;
        let stale = stale || (site.found.was_edited && site.standing != Standing::NoLonger);
        let weights = site.weights(self.options.basis);
        let function = Annotation {
            path: now.path().into(),
            kind: Kind::Function,
            name: self.comparison.identity(site.row()).name.into(),
            row: site.row(),
            name_range,
            position: now.end_of_line(name_range.start.line),
            label: if stale {
                format!("stale{SEPARATOR}{}", site.hint.label)
            } else {
                site.hint.label.clone()
            },
            tone: site.hint.tone,
            strength: site.hint.strength,
            baseline: site.has_delta().then_some(weights.baseline),
            current: weights.current,
            verdict: match site.change {
                Change::Own(difference) => difference.cost.verdict,
                _ if site.has_delta() && self.comparison.evidence().can_judge() => Verdict::Noise,
                _ => Verdict::Unknown,
            },
            stale,
            site: id,
        };
        for hot in &site.heat {
            let Some(line) = slow_line(site, hot.line, carried, edits) else { continue };
            let (label, tone, strength) = line_hint(&self.comparison, hot);
            let (name_range, position) = (now.line_range(line), now.end_of_line(line));
            let annotation = Annotation {
                kind: Kind::Line,
                name_range,
                position,
                label,
                tone,
                strength,
                baseline: hot.delta.map(|(baseline, _)| baseline),
                current: hot.current,
                verdict: hot.delta.map_or(Verdict::Unknown, |(_, difference)| difference.cost.verdict),
                ..function.clone()
            };
            shown.push(Shown { annotation, extent: name_range, has_hint: hot.is_marked });
        }
        if !site.is_top_level() {
            shown.push(Shown { annotation: function, extent, has_hint: site.hint.is_shown });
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
