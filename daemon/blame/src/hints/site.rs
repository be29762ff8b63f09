//! Rows gathered by the definition that they are in the source.
//!
//! The two rarely differ, but py-spy gives a definition one row for each executing line, and a row of
//! `name-file` may hold several definitions.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use flameline_analysis::{Basis, Change, Comparison, Difference, Matching, Observed, RowId, Weights, Which};
use flameline_model::{FunctionId, index_type};
use flameline_source::{Found, Place, SourceFile, Spot, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use ts_rs::TS;

use super::own;
use crate::placed::{Placed, PlacedFunction};

index_type!(
    /// A definition that holds profiled functions.
    SiteId
);

pub struct Site {
    pub(super) found: Found,
    /// The heaviest first.
    pub rows: Vec<RowId>,
    pub standing: Standing,
    pub self_weight: Weights,
    pub inclusive: Weights,
    /// Its self weight and that of the libraries that it calls.
    pub own: Weights,
    pub change: Change,
    /// The function whose change it shows as its own, because that one has no definition to stand by.
    pub stands_for: Option<RowId>,
    /// What the source calls the function whose change passes through it, where that is shorter.
    pub via_name: Option<String>,
    pub(super) heat: Vec<HotLine>,
    pub(super) emphasis: Emphasis,
}

/// How much a function's hint stands out.
#[derive(Clone, Copy, Default)]
pub(super) struct Emphasis {
    pub tone: Tone,
    pub strength: f64,
    /// Too small a change has a hover only.
    pub is_shown: bool,
    /// What hints are sorted by.
    pub size: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    More,
    Less,
    /// Noise, a change that is another function's, or a mere wrapper.
    #[default]
    Quiet,
    /// Heavy without a baseline to compare with, or a slow line.
    Hot,
}

#[derive(Clone, Copy)]
pub struct HotLine {
    /// From 0.
    pub line: u32,
    pub current: f64,
    /// The baseline's weight and the change, where the diff between the sides is known. The weights then include all
    /// that the line calls.
    pub delta: Option<(f64, Difference)>,
    /// In a comparison, only a line whose cost may have changed is.
    pub is_marked: bool,
}

/// What can honestly be said of a site's two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// There is no baseline.
    Alone,
    Compared,
    Newly,
    NoLonger,
    /// The baseline has it elsewhere, and the matching does not pair the two.
    Moved,
    /// Its row holds other definitions too, so its part of the baseline is unknown.
    Merged,
}

pub(super) struct Sites<'a> {
    comparison: &'a Comparison,
    placed: &'a Placed,
    list: Vec<Site>,
    /// Indexed like [`Placed::functions`].
    of_function: Vec<Option<SiteId>>,
    by_key: FxHashMap<Key, SiteId>,
}

/// Without an outline a line may hold several functions, which only their rows tell apart.
type Key = (*const SourceFile, Spot, Option<RowId>);

/// Where the current functions of one row are.
#[derive(Clone, Copy, PartialEq)]
enum Spread {
    One(SiteId),
    Several,
}

impl Tone {
    pub fn of(difference: &Difference) -> Self {
        if difference.rose() { Self::More } else { Self::Less }
    }
}

impl Site {
    pub fn row(&self) -> RowId {
        self.rows[0]
    }

    pub fn weights(&self, basis: Basis) -> Weights {
        match basis {
            Basis::SelfWeight => self.self_weight,
            Basis::Inclusive => self.inclusive,
        }
    }

    /// Code outside every function gets heat, but has no name for a hint to stand by.
    pub fn is_top_level(&self) -> bool {
        self.found.is_top_level()
    }

    /// Whether the profile has no path for it.
    pub fn is_found_by_name(&self) -> bool {
        self.found.step == Step::Name
    }

    /// Whether its recorded lines may no longer fit the file.
    pub fn has_drifted(&self) -> bool {
        !self.found.lines_agree && !self.found.is_source_mapped() && self.standing != Standing::NoLonger
    }

    pub fn has_delta(&self) -> bool {
        matches!(self.standing, Standing::Compared | Standing::Newly | Standing::NoLonger)
    }
}

impl<'a> Sites<'a> {
    pub fn new(comparison: &'a Comparison, placed: &'a Placed) -> Self {
        let of_function = vec![None; placed.functions.len()];
        let mut sites =
            Self { comparison, placed, list: Vec::new(), of_function, by_key: FxHashMap::default() };
        let spreads = sites.gather_current();
        sites.gather_baseline(&spreads);
        sites.weigh();
        sites.take_changes();
        sites
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = SiteId> + use<> {
        (0..self.list.len()).map(SiteId::new)
    }

    /// By its index in [`Placed::functions`].
    pub fn of_function(&self, function: usize) -> Option<SiteId> {
        self.of_function[function]
    }

    /// The site of each function of a run.
    pub fn of_run(&self, side: Which, run: usize) -> Vec<Option<SiteId>> {
        let functions = 0..self.comparison.runs(side)[run].profile.functions.len();
        functions
            .map(|function| self.of_function[self.placed.index_of(side, run, FunctionId::new(function))?])
            .collect()
    }

    /// By function of a run, whether it owns what runs in it. So does one in an unparsed file, or in one of several.
    pub fn owners(&self, side: Which, run: usize) -> Vec<bool> {
        let owns = |at: usize| {
            self.of_function[at].is_some()
                || matches!(self.placed.functions[at].place, Place::Unread(_) | Place::Ambiguous(_))
        };
        let functions = (0..self.comparison.runs(side)[run].profile.functions.len()).map(FunctionId::new);
        functions.map(|function| self.placed.index_of(side, run, function).is_some_and(owns)).collect()
    }

    pub fn into_list(self) -> Vec<Site> {
        self.list
    }

    fn functions(&self, side: Which) -> impl Iterator<Item = (usize, &'a PlacedFunction)> + use<'a> {
        self.placed.functions.iter().enumerate().filter(move |(_, function)| function.member.side == side)
    }

    fn gather_current(&mut self) -> FxHashMap<RowId, Spread> {
        let mut spreads: FxHashMap<RowId, Spread> = FxHashMap::default();
        for (at, function) in self.functions(Which::Current) {
            let row = self.comparison.row(function.row);
            // With no outline to gather them, a row's functions all stand at its lowest line.
            let has_outline = function.found().is_some_and(|found| matches!(found.spot, Spot::Definition(_)));
            let shown = if has_outline { Some(function) } else { self.placed.of_row(function.row) };
            let shown = shown.filter(|shown| {
                has_outline
                    || !row.merged
                    || shown.found().is_some_and(|found| matches!(found.spot, Spot::Line(_)))
            });
            let standing = match row.observed {
                _ if self.comparison.baseline().is_none() => Standing::Alone,
                Observed::Both => Standing::Compared,
                _ if row.moved => Standing::Moved,
                _ => Standing::Newly,
            };
            let site = shown.and_then(|shown| self.open(shown, standing));
            self.join(at, site);
            let spread = site.map_or(Spread::Several, Spread::One);
            if site.is_some() || row.merged {
                spreads
                    .entry(function.row)
                    .and_modify(|known| *known = if *known == spread { spread } else { Spread::Several })
                    .or_insert(spread);
            }
            if let Some(site) = site
                && (standing == Standing::Compared || self[site].standing == Standing::Newly)
            {
                self[site].standing = standing;
            }
        }
        for site in self.list.iter_mut().filter(|site| site.standing == Standing::Compared) {
            if site.rows.iter().any(|row| {
                spreads[row] == Spread::Several && self.comparison.row(*row).observed == Observed::Both
            }) {
                site.standing = Standing::Merged;
            }
        }
        spreads
    }

    /// A baseline function follows its row to the current side's definition. Its own place counts only
    /// where the row has no current side, since its line is one of the old source.
    fn gather_baseline(&mut self, spreads: &FxHashMap<RowId, Spread>) {
        let mut strays = FxHashSet::default();
        for (at, function) in self.functions(Which::Baseline) {
            let row = self.comparison.row(function.row);
            let own_site = key(function).and_then(|key| self.by_key.get(&key).copied());
            let site = match (spreads.get(&function.row), own_site.map(|site| self[site].standing)) {
                (Some(&Spread::One(site)), _) => {
                    let is_outlined = matches!(self[site].found.spot, Spot::Definition(_));
                    if row.merged && is_outlined && own_site != Some(site) {
                        self[site].standing = Standing::Merged;
                    }
                    Some(site)
                }
                (Some(Spread::Several), _) | (None, Some(Standing::Moved | Standing::NoLonger)) => own_site,
                (None, _) if row.observed != Observed::NoLonger => None,
                (None, Some(Standing::Compared)) => {
                    own_site.filter(|_| function.may_be_one_line(self.comparison))
                }
                (None, None) if !row.moved && is_named_definition(function) => {
                    self.open(function, Standing::NoLonger)
                }
                (None, _) => None,
            };
            self.join(at, site);
            if site.is_none() && row.moved && function.may_be_one_line(self.comparison) {
                let identity = self.comparison.identity_of(function.member);
                strays.insert((identity.name, identity.file));
            }
        }
        // With some of its baseline lines unaccounted for, a function's delta would be too large.
        for site in self.list.iter_mut().filter(|site| site.standing == Standing::Compared) {
            let identity = self.comparison.identity(site.row());
            if matches!(site.found.spot, Spot::Definition(_))
                && strays.contains(&(identity.name, identity.file))
            {
                site.standing = Standing::Moved;
            }
        }
    }

    /// The site of a function's place, made with `standing` if it is the first there.
    fn open(&mut self, function: &PlacedFunction, standing: Standing) -> Option<SiteId> {
        let (key, found) = (key(function)?, function.found()?);
        let list = &mut self.list;
        Some(*self.by_key.entry(key).or_insert_with(|| {
            let zero = Weights::default();
            list.push(Site {
                found: found.clone(),
                rows: Vec::new(),
                standing,
                self_weight: zero,
                inclusive: zero,
                own: zero,
                change: Change::Unknown,
                stands_for: None,
                heat: Vec::new(),
                via_name: None,
                emphasis: Emphasis::default(),
            });
            SiteId::new(list.len() - 1)
        }))
    }

    fn join(&mut self, function: usize, site: Option<SiteId>) {
        self.of_function[function] = site;
        if let Some(site) = site {
            self.list[site.index()].rows.push(self.placed.functions[function].row);
        }
    }

    /// Sums from the stacks, so that a stack with two of a site's functions counts once.
    fn weigh(&mut self) {
        if self.list.is_empty() {
            return;
        }
        let comparison = self.comparison;
        let mut sums = vec![[Weights::default(); 2]; self.len()];
        for (side, at, run) in comparison.all_runs() {
            let sites = self.of_run(side, at);
            for (site, totals) in run.totals_by(|function| sites[function.index()]) {
                sums[site.index()][0].add_to(side, totals.self_weight);
                sums[site.index()][1].add_to(side, totals.inclusive);
            }
            let (nodes, scale) = (&run.tree.nodes, own::weight_scale(comparison, side, run));
            let owns = self.owners(side, at);
            for (node, owner) in nodes.iter().zip(own::deepest(run, &owns)).filter(|&(_, owner)| owner != 0) {
                if let Some(site) = sites[nodes[owner as usize].function.index()] {
                    self[site].own.add_to(side, scale * node.self_weight);
                }
            }
        }
        for (site, sums) in self.list.iter_mut().zip(sums) {
            [site.self_weight, site.inclusive] = sums.map(|sums| comparison.side_weights(sums));
            let weight =
                |row: RowId| (comparison.row(row).inclusive.current, comparison.row(row).inclusive.baseline);
            site.rows.sort_by(|&a, &b| {
                let (first, second) = (weight(a), weight(b));
                let by_weight = second.0.total_cmp(&first.0).then(second.1.total_cmp(&first.1));
                by_weight.then_with(|| comparison.compare_identities(a, b))
            });
            site.rows.dedup();
        }
    }

    /// Gives each site the change of its rows. A culprit with no site of its own is shown by its deepest caller.
    fn take_changes(&mut self) {
        let comparison = self.comparison;
        let Some(changes) = comparison.changes() else { return };
        let mut shown = FxHashSet::default();
        for site in &mut self.list {
            // Of the definitions that one row merges, the one with most of its weight speaks for it.
            let speaks = |row: &RowId| {
                site.standing != Standing::Merged
                    || (comparison.matching() == Matching::Follow
                        && 2.0 * site.inclusive.current > comparison.row(*row).inclusive.current)
            };
            let rows = site.rows.iter().copied().filter(speaks);
            site.change = Change::of_several(rows.clone().map(|row| comparison.change(row)));
            if site.standing != Standing::Moved && !site.is_top_level() {
                shown.extend(site.rows.iter().copied());
            }
        }
        for culprit in &changes.culprits {
            let Some(function) = culprit.function.filter(|row| !shown.contains(row)) else { continue };
            let carries = |site: &&mut Site| match site.change {
                Change::Via(via) => {
                    via.function == function && via.percent / culprit.difference.cost.percent > 0.5
                }
                _ => false,
            };
            let callers =
                self.list.iter_mut().filter(|site| site.has_delta() && !site.is_top_level()).filter(carries);
            let grew =
                |site: &Site| changes.for_same_work(site.own).delta() * culprit.difference.weights.delta();
            if let Some(site) = callers.max_by(|a, b| grew(a).total_cmp(&grew(b))) {
                let baseline = site.own.baseline.max(-culprit.difference.weights.delta());
                let weights = Weights { baseline, current: baseline + culprit.difference.weights.delta() };
                (site.change, site.stands_for) =
                    (Change::Own(Difference { weights, ..culprit.difference }), Some(function));
            }
        }
    }
}

impl Index<SiteId> for Sites<'_> {
    type Output = Site;

    fn index(&self, id: SiteId) -> &Site {
        &self.list[id.index()]
    }
}

impl IndexMut<SiteId> for Sites<'_> {
    fn index_mut(&mut self, id: SiteId) -> &mut Site {
        &mut self.list[id.index()]
    }
}

fn key(function: &PlacedFunction) -> Option<Key> {
    let found = function.found().filter(|found| found.spot != Spot::Unknown)?;
    Some((Arc::as_ptr(&found.file), found.spot, matches!(found.spot, Spot::Line(_)).then_some(function.row)))
}

fn is_named_definition(function: &PlacedFunction) -> bool {
    function
        .found()
        .is_some_and(|found| found.definition().is_some_and(|definition| !definition.name.is_empty()))
}
