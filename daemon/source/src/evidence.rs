//! Whether a profile's sampled lines still fit a file whose text at the time of the recording is not known.
//!
//! A time stamp says nothing, since a checkout changes it. So the text must bear the lines out: a definition or a
//! call further down is where the profile has it, or else the lines fit their function better than lower ones would.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use flameline_symbols::symbol::{Symbol, words};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{ExecutingLine, Found, Locator, Place, Profiled, Recorded, SourceFile, Spot, Wanted};

/// A line with less of its function's weight may be a stray tick of inlined code.
const STRAY: f64 = 0.02;
/// With this much of a function's weight on blank lines and comments, the lines are another version's.
const MOST_OFF_CODE: f64 = 0.2;
/// How many inserted lines are looked for.
const LONGEST_SHIFT: u32 = 100;

/// A line at which a function was sampled.
#[derive(Clone, Copy, Debug)]
pub struct SampledLine<'a> {
    pub at: ExecutingLine<'a>,
    pub weight: f64,
    /// The recorded name of the function that it was calling.
    pub callee: Option<&'a str>,
}

impl Locator<'_> {
    /// Like [`Self::read`], but [`Found::lines_agree`] holds only where something bears it out. `sampled` gives the
    /// lines of the functions that it is asked for.
    pub fn read_sampled<'a>(
        &self,
        functions: &[Recorded],
        places: Vec<Place>,
        is_wanted: &Wanted,
        sampled: impl FnOnce(&[bool]) -> Vec<Vec<SampledLine<'a>>>,
    ) -> Vec<Place> {
        let mut places = self.read(functions, places, is_wanted);
        if self.adopt_better_fits(functions, &places, is_wanted) {
            places = self.read(functions, self.locate(functions), is_wanted);
        }
        let mut by_file = FxHashMap::<_, Vec<(usize, &mut Found)>>::default();
        for (at, place) in places.iter_mut().enumerate() {
            if let Place::Workspace(found) = place
                && found.lines_agree
            {
                by_file.entry(Arc::as_ptr(&found.file)).or_default().push((at, found));
            }
        }
        let (mut in_doubt, mut files) = (vec![false; functions.len()], Vec::new());
        for mut members in by_file.into_values().filter(|it| !self.profiled.is_certain(it[0].1.file.path())) {
            let anchors = members
                .iter()
                .filter(|(at, found)| extent(found).is_some() && functions[*at].gives_definition());
            let lowest_anchor = anchors.filter_map(|(_, found)| found.line).max();
            members
                .retain(|(_, found)| extent(found).is_none_or(|lines| lowest_anchor < Some(lines.end - 1)));
            members.iter().for_each(|&(at, _)| in_doubt[at] = true);
            files.extend((!members.is_empty()).then_some((members, lowest_anchor)));
        }
        if !files.is_empty() {
            let sampled = sampled(&in_doubt);
            for (mut members, lowest_anchor) in files {
                let misfits = misfits(&members, &sampled, lowest_anchor);
                members.iter_mut().for_each(|(_, found)| found.lines_agree = !misfits.contains(&found.spot));
            }
        }
        places
    }

    /// A profile may first have been opened on another branch. Once the file fits it, that is what was profiled.
    fn adopt_better_fits(&self, functions: &[Recorded], places: &[Place], is_wanted: &Wanted) -> bool {
        let newer =
            |file: &SourceFile| self.sources.saved(file.path()).filter(|now| now.text() != file.text());
        let guessed = misplaced(places).into_values().filter(|file| !self.profiled.is_certain(file.path()));
        let mut better: Vec<_> = guessed.filter_map(newer).collect();
        if !better.is_empty() {
            let today = Locator { profiled: &Profiled::default(), ..*self };
            let today = today.read(functions, today.locate(functions), is_wanted);
            let still = misplaced(&today);
            better.retain(|file| !still.contains_key(file.path()));
        }
        better.iter().for_each(|file| self.profiled.adopt(file.clone()));
        !better.is_empty()
    }
}

/// The files in which a function is not where the profile has it.
fn misplaced(places: &[Place]) -> FxHashMap<&Path, &SourceFile> {
    let found =
        places.iter().filter_map(|place| if let Place::Workspace(it) = place { Some(it) } else { None });
    found
        .filter(|found| found.spot != Spot::Unknown && !found.lines_agree && !found.is_source_mapped())
        .map(|found| (found.file.path(), &*found.file))
        .collect()
}

/// `None` for code outside functions, and where there is no outline.
fn extent(found: &Found) -> Option<Range<u32>> {
    found.definition().filter(|_| !found.is_top_level()).map(|definition| definition.lines.clone())
}

/// By 0-based line, what was sampled in one function.
type Lines = BTreeMap<u32, Line>;

#[derive(Default)]
struct Line {
    weight: f64,
    callees: Vec<String>,
}

/// `members` are the functions of one file that reach below `lowest_anchor`, the last line known to be in place.
fn misfits(
    members: &[(usize, &mut Found)],
    sampled: &[Vec<SampledLine>],
    lowest_anchor: Option<u32>,
) -> FxHashSet<Spot> {
    let file = &*members[0].1.file;
    let mut functions = FxHashMap::<Spot, (Range<u32>, Lines)>::default();
    for (at, found) in members {
        let extent = extent(found).unwrap_or(0..u32::MAX);
        let (_, lines) = functions.entry(found.spot).or_insert_with(|| (extent.clone(), Lines::new()));
        for sample in &sampled[*at] {
            let Some(at) = found.line_of(sample.at).filter(|at| extent.contains(at)) else { continue };
            let line = lines.entry(at).or_default();
            line.weight += sample.weight;
            line.callees.extend(sample.callee.map(|name| Symbol::parse(name, file.language()).name));
        }
    }
    let calls = functions
        .values()
        .flat_map(|(_, lines)| lines)
        .filter(|(at, line)| line.is_called_in(text(file, **at)));
    let lowest_anchor = lowest_anchor.max(calls.map(|(&at, _)| at).max());
    functions.retain(|_, (extent, lines)| !fits(file, extent, lines, lowest_anchor));
    functions.into_keys().collect()
}

fn fits(file: &SourceFile, extent: &Range<u32>, lines: &Lines, lowest_anchor: Option<u32>) -> bool {
    let total: f64 = lines.values().map(|line| line.weight).sum();
    let Some((&heaviest, _)) = lines.iter().max_by(|a, b| a.1.weight.total_cmp(&b.1.weight)) else {
        return true;
    };
    if lowest_anchor >= Some(heaviest) {
        return true;
    }
    let off_code = lines.iter().filter(|(at, _)| !is_code(text(file, **at))).map(|(_, line)| line.weight);
    if off_code.sum::<f64>() > MOST_OFF_CODE * total {
        return false;
    }
    // Outside a function's definition any line may follow, so another alignment says nothing.
    if extent.end == u32::MAX {
        return true;
    }
    // Lines that were inserted above the heaviest one would have moved it and all below it alike.
    let (promise, moved) =
        (promise(file, extent), lines.range(heaviest..).filter(|(_, it)| it.weight >= STRAY * total));
    let score = |shift: u32| -> Option<f64> {
        let of = |(at, line): (&u32, &Line)| {
            let own = *promise.get((at + shift - extent.start) as usize)?;
            let is_call = line.is_called_in(text(file, at + shift));
            (shift == 0 || own > 0).then(|| line.weight * f64::from(own + 4 * u32::from(is_call)))
        };
        moved.clone().map(of).sum()
    };
    // Nearly every hot line has one like it beneath, so a tie with the very next line is no doubt.
    let as_recorded = score(0);
    (1..=LONGEST_SHIFT).all(|shift| score(shift) < as_recorded || (shift == 1 && score(1) == as_recorded))
}

impl Line {
    fn is_called_in(&self, text: &str) -> bool {
        is_code(text) && words(text).any(|word| self.callees.iter().any(|callee| callee == word))
    }
}

/// For each line of a function, how likely a profiler is to find time in it: more for a call, and in a loop.
fn promise(file: &SourceFile, extent: &Range<u32>) -> Vec<u32> {
    let mut loop_indent = None;
    let of = |at: u32| {
        let line = text(file, at);
        if !is_code(line) {
            return 0;
        }
        let indent = line.len() - line.trim_start().len();
        loop_indent = loop_indent.filter(|&outer| indent > outer);
        if words(line).any(|word| ["for", "while", "loop", "do", "forEach"].contains(&word)) {
            loop_indent = loop_indent.or(Some(indent));
        }
        match words(line).next() {
            None => 1,
            Some(_) => 2 + u32::from(line.contains('(')) + 2 * u32::from(loop_indent.is_some()),
        }
    };
    extent.clone().map(of).collect()
}

fn text(file: &SourceFile, line: u32) -> &str {
    file.line(line).unwrap_or_default()
}

fn is_code(line: &str) -> bool {
    let line = line.trim();
    !line.is_empty() && !["//", "#", "/*", "* ", "*/"].iter().any(|start| line.starts_with(start))
}
