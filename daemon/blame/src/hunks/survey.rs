//! Each side's functions, placed in that side's own source.

use std::path::Path;
use std::sync::Arc;

use flameline_analysis::{Comparison, Prices, RowId, Which};
use flameline_model::Warning;
use flameline_source::{DefinitionId, Diff, ExecutingLine, FileHunk, Spot, Step, Version};
use flameline_symbols::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Versions;
use crate::placed::{MOST_TICKS_OUTSIDE, Placed, PlacedFunction, Reach, inlined_warning};

pub(super) struct Survey<'a> {
    pub comparison: &'a Comparison,
    pub versions: &'a Versions,
    pub placed: Placed,
    pub diff: Arc<Diff>,
    /// The rows whose recorded lines do not fit the source on one side. Lines of the other side alone would look
    /// like a change.
    without_lines: FxHashSet<RowId>,
    with_inlined_code: Vec<RowId>,
}

impl<'a> Survey<'a> {
    /// It parses the changed files alone.
    pub fn of_changes(comparison: &'a Comparison, versions: &'a Versions) -> Self {
        Self::new(
            comparison,
            versions,
            Reach { notable: false, also: &|side, path| versions.may_differ(side, path) },
        )
    }

    /// It also parses the files that may have a hint, and those that use a changed constant.
    pub fn whole(comparison: &'a Comparison, versions: &'a Versions) -> Self {
        let also = |side: Which, path: &Path| {
            let diff = versions.diff.get().filter(|diff| diff.has_changed_constants());
            let file = || versions.locator(side as usize).sources.current(path);
            versions.may_differ(side, path)
                || diff.is_some_and(|diff| file().is_some_and(|file| diff.constant_in(file.text()).is_some()))
        };
        if versions.diff.get().is_none() {
            Self::of_changes(comparison, versions);
        }
        Self::new(comparison, versions, Reach { notable: true, also: &also })
    }

    fn new(comparison: &'a Comparison, versions: &'a Versions, reach: Reach) -> Self {
        let placed = Placed::new(comparison, [&versions.locator(0), &versions.locator(1)], reach);
        let diff = versions.diff.get_or_init(|| Arc::new(diff(versions, &placed))).clone();
        let fits = |function: &PlacedFunction| {
            let is_own_build = |file| function.member.side == Which::Current || versions.is_baselines(file);
            function
                .found()
                .is_some_and(|found| found.lines_agree && found.generated_file().is_none_or(is_own_build))
        };
        let unfit = placed.functions.iter().filter(|function| !fits(function)).map(|function| function.row);
        let with_inlined_code = with_inlined_code(comparison, &placed);
        let without_lines = unfit.chain(with_inlined_code.iter().copied()).collect();
        Self { comparison, versions, placed, diff, without_lines, with_inlined_code }
    }

    pub fn has_lines(&self, function: &PlacedFunction) -> bool {
        !self.without_lines.contains(&function.row)
    }

    /// The changed file that a function is in.
    pub fn file_of(&self, function: &PlacedFunction) -> Option<usize> {
        self.diff.file_at(function.member.side as usize, function.found()?.file.path())
    }

    /// That file, and the function's definition there.
    pub fn definition_of(&self, function: &PlacedFunction) -> Option<(usize, DefinitionId)> {
        let Spot::Definition(id) = function.found()?.spot else { return None };
        Some((self.file_of(function)?, id))
    }

    /// The rows of compiled code for which the profiles have only a name. Their weight holds that of all that was inlined
    /// into them. There are none unless an edited function is in no profile, and so may be among that.
    pub fn hiding_edits(&self) -> FxHashSet<RowId> {
        let is_compiled_name = |function: &&PlacedFunction| {
            let language =
                function.found().filter(|found| found.step == Step::Name).and_then(|it| it.file.language());
            matches!(language, Some(Language::C | Language::Cpp | Language::Rust))
        };
        let mut rows =
            FxHashSet::from_iter(self.placed.functions.iter().filter(is_compiled_name).map(|it| it.row));
        let current = self.placed.functions.iter().filter(|it| it.member.side == Which::Current);
        let seen = FxHashSet::from_iter(current.filter_map(|function| self.definition_of(function)));
        let is_unseen = |hunk: &FileHunk| {
            let edited = self.diff.definition_at(1, (hunk.file, hunk.lines[1].start));
            !hunk.is_cosmetic && edited.is_some_and(|id| !seen.contains(&(hunk.file, id)))
        };
        if rows.is_empty() || !self.diff.hunks.iter().any(is_unseen) {
            return FxHashSet::default();
        }
        for (side, at, run) in self.comparison.all_runs() {
            let with_lines = run.profile.frames.iter().filter(|frame| frame.line.is_some());
            for row in with_lines.filter_map(|frame| self.comparison.row_of(side, at, frame.function)) {
                rows.remove(&row);
            }
        }
        rows
    }

    /// What puts the prices in doubt.
    pub fn warnings(&self, prices: &Prices) -> Vec<Warning> {
        let weight = |row: &RowId| self.comparison.row(*row).self_weight.combined();
        let heaviest = self.with_inlined_code.iter().copied().max_by(|a, b| weight(a).total_cmp(&weight(b)));
        let heaviest = heaviest.filter(|row| weight(row) >= 0.05 * self.comparison.totals.combined());
        let mut warnings = Vec::from_iter(heaviest.map(|row| inlined_warning(&self.comparison.name(row), 0)));
        if self.hiding_edits().into_iter().any(|row| self.comparison.change(row).own().is_some()) {
            let message = "the program has no line tables, so its profile cannot show the edits that were inlined; \
                           build it with -g, or for Cargo with `debug = 1`";
            warnings.push(Warning::new("no-line-tables", message));
        }
        for side in Which::BOTH {
            let name = ["the baseline", "the current side"][side as usize];
            let functions = || self.placed.functions.iter().filter(|function| function.member.side == side);
            let is_heavy = |row: RowId| {
                self.comparison
                    .row(row)
                    .inclusive
                    .share(side, self.comparison.totals)
                    .is_some_and(|share| share >= 1.0)
            };
            let is_other =
                |it: &&PlacedFunction| it.found().is_some_and(|found| found.was_edited) && is_heavy(it.row);
            if functions().all(|function| function.found().is_none() && function.unread_file().is_none()) {
                let message = format!(
                    "no function of {name} was found in its source, so no hunk has a price; name the checkout with --root"
                );
                warnings.push(Warning::new("no-source", message));
            } else if let Some(found) = functions().find(is_other).and_then(PlacedFunction::found) {
                let file = self.versions.locator(side as usize).sources.relative(found.file.path()).display();
                let message = format!(
                    "{name} was recorded from another version of {file}, so the hunks may not be those that were measured"
                );
                warnings.push(Warning::new("other-source", message));
            }
        }
        let files = prices
            .standing()
            .filter_map(|hunk| self.diff.files[self.diff.hunks[hunk.parts[0]].file].versions[1].as_ref());
        let is_edited = |it: &&Version| {
            std::fs::File::open(it.file.path())
                .and_then(flameline_source::decode)
                .is_ok_and(|now| !now.lines().eq(it.file.text().lines()))
        };
        if let Some(Version { name, .. }) = files.into_iter().find(is_edited) {
            warnings.push(Warning::new(
                "edited-since",
                format!("{name} was edited after it was recorded; its lines are shown as they were"),
            ));
        }
        warnings
    }
}

/// Build output only repeats the hunks of its source, so it is left out.
fn diff(versions: &Versions, placed: &Placed) -> Diff {
    let generated: FxHashSet<&Path> =
        placed.functions.iter().filter_map(|it| it.found()?.generated_file()).collect();
    let is_generated = |it: &Version| {
        let last_line = it.file.text().lines().next_back();
        it.name.ends_with(".map")
            || generated.contains(it.file.path())
            || last_line.is_some_and(|line| line.starts_with("//# sourceMappingURL="))
    };
    Diff::new(versions.candidates().filter(|file| !file.iter().flatten().any(is_generated)).collect())
}

/// The rows with so many ticks outside their function that those inside may be another file's too.
fn with_inlined_code(comparison: &Comparison, placed: &Placed) -> Vec<RowId> {
    let mut ticks: FxHashMap<(RowId, Which), [f64; 2]> = FxHashMap::default();
    for (side, at, run) in comparison.all_runs() {
        for it in &run.profile.line_ticks {
            let Some(function) = placed.index_of(side, at, it.function).map(|at| &placed.functions[at])
            else {
                continue;
            };
            let Some(found) = function.found() else { continue };
            let is_inside = found
                .line_of(ExecutingLine { file: None, line: it.line })
                .is_some_and(|line| found.holds(line));
            ticks.entry((function.row, side)).or_default()[usize::from(is_inside)] += it.ticks as f64;
        }
    }
    // A few stray ticks prove nothing, and neither do those of a side on which the function hardly ran.
    let is_inlined = |row: RowId, outside: f64| {
        let all = Which::BOTH.map(|side| ticks.get(&(row, side)).map_or(0.0, |ticks| ticks.iter().sum()));
        outside >= 5.0 && outside > MOST_TICKS_OUTSIDE * all[0].max(all[1])
    };
    let rows = ticks.iter().filter(|&(&(row, _), &[outside, _])| is_inlined(row, outside));
    rows.map(|(&(row, _), _)| row).collect()
}
