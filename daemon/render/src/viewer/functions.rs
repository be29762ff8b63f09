//! What the viewer knows about each row: its name, its hue, its key, and whether it is the user's own.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use flameline_analysis::{Basis, Comparison, Observed, RowId, Weights, Which};
use flameline_model::Identity;
use flameline_symbols::{Role, names};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::drawing::Bar;
use super::scope::Scope;
use super::{Context, FunctionKey, FunctionSummary, Measure, Measures};
use crate::format;
use crate::palette::{Palette, module_of};

/// A key's low bits come from the function's exact place, and the rest from what an edit leaves alone.
const PLACE_BITS: u32 = 21;
const PLACE_MASK: u64 = (1 << PLACE_BITS) - 1;
/// The most characters of a name that travel with every box and row. A C++ template can have thousands.
const LONGEST_NAME: usize = 240;

/// The cost that gets the strongest colour.
pub const FULL_COST: f64 = 10.0;

pub struct Functions {
    pub comparison: Arc<Comparison>,
    pub context: Context,
    index: OnceLock<Index>,
    in_workspace: OnceLock<Arc<[bool]>>,
}

struct Index {
    names: Vec<String>,
    slots: Vec<u8>,
    keys: Vec<FunctionKey>,
    rows: FxHashMap<FunctionKey, RowId>,
    palette: Palette,
}

impl Functions {
    pub fn new(comparison: Arc<Comparison>, context: Context) -> Self {
        Self { comparison, context, index: OnceLock::new(), in_workspace: OnceLock::new() }
    }

    /// Tidied, and whole.
    pub fn name(&self, row: RowId) -> &str {
        &self.index().names[row.index()]
    }

    pub fn slot(&self, row: RowId) -> u8 {
        self.index().slots[row.index()]
    }

    pub fn palette(&self) -> &Palette {
        &self.index().palette
    }

    pub fn key(&self, row: RowId) -> FunctionKey {
        self.index().keys[row.index()]
    }

    pub fn row(&self, key: FunctionKey) -> Option<RowId> {
        let known = self.index().rows.get(&key).copied();
        known.or_else(|| self.pick(key, self.comparison.row_ids().map(|row| (row, row))))
    }

    /// The candidate with that key or else, since an edit moves functions, the only one of its name and file.
    pub fn pick<T>(&self, key: FunctionKey, candidates: impl Iterator<Item = (RowId, T)>) -> Option<T> {
        let has_same_name = |row| self.key(row).0 >> PLACE_BITS == key.0 >> PLACE_BITS;
        let mut same_named: Vec<_> = candidates.filter(|&(row, _)| has_same_name(row)).collect();
        let exact = same_named.iter().position(|&(row, _)| self.key(row) == key);
        let index = exact.or((same_named.len() == 1).then_some(0))?;
        Some(same_named.swap_remove(index).1)
    }

    /// By row.
    pub fn in_workspace(&self) -> &Arc<[bool]> {
        self.in_workspace.get_or_init(|| self.comparison.row_ids().map(&self.context.in_workspace).collect())
    }

    /// By its name and path alone, so that nothing folds away where the source is not at hand.
    pub fn is_library(&self, row: RowId) -> bool {
        let it = &self.comparison;
        match Role::of(it.identity(row), it.module(row), it.kind(row), it.activity(row)) {
            Role::Fileless => it.changes().is_some_and(|changes| !changes.is_own(row)),
            role => role == Role::Library,
        }
    }

    pub fn table_basis(&self) -> Basis {
        self.context.basis.unwrap_or(Basis::SelfWeight)
    }

    pub fn graph_basis(&self) -> Basis {
        self.context.basis.unwrap_or(Basis::Inclusive)
    }

    /// The part of a function's own cost that arose in one frame. `None` unless the function itself changed.
    pub fn own_cost(&self, bar: &Bar) -> Option<f64> {
        let own = self.comparison.change(bar.function()?).own()?.cost.percent;
        let passing = bar.cost(Basis::Inclusive);
        (passing * own > 0.0).then(|| if passing.abs() < 0.9 * own.abs() { passing } else { own })
    }

    /// The verdict is for `basis`.
    pub fn summary(&self, row: RowId, scope: &Scope, basis: Basis) -> FunctionSummary {
        let comparison = &self.comparison;
        let (identity, totals) = (comparison.identity(row), comparison.row(row));
        let change = comparison.change(row);
        let cost = change.own().map(|own| own.cost.percent).filter(|_| scope.is_compared);
        let on = |basis| measure(scope.weights(row, basis), scope.totals, cost);
        let describe = |other: Identity<'_>| match place(other).map(|place| file_name(&place).to_owned()) {
            Some(place) if other.name == identity.name => place,
            Some(place) => format!("{} at {place}", brief(&names::tidy(other.name))),
            None => brief(&names::tidy(other.name)),
        };
        FunctionSummary {
            row: row.0,
            key: self.key(row),
            name: brief(self.name(row)),
            recorded: brief(identity.name),
            place: place(identity),
            slot: self.slot(row),
            measures: Measures { own: on(Basis::SelfWeight), inclusive: on(Basis::Inclusive) },
            note: match totals.observed {
                Observed::Both => None,
                _ if totals.moved => Some("moved"),
                Observed::Newly => Some("newly observed"),
                Observed::NoLonger => Some("no longer observed"),
            },
            paired_with: comparison.paired_with(row).map(describe),
            verdict: scope.is_compared.then(|| comparison.verdict(row, basis)),
        }
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.comparison))
    }
}

pub fn measure(weights: Weights, totals: Weights, cost: Option<f64>) -> Measure {
    Measure {
        baseline: weights.baseline,
        current: weights.current,
        delta: weights.delta(),
        baseline_share: weights.share(Which::Baseline, totals),
        current_share: weights.share(Which::Current, totals),
        share_delta: weights.share_delta(totals),
        cost,
    }
}

/// The file and the line.
pub fn place(identity: Identity<'_>) -> Option<String> {
    identity.file.filter(|file| !file.is_empty()).map(|file| format::location(file, identity.line))
}

/// Text from a profile, on one line and of bounded length.
pub fn brief(text: &str) -> String {
    format::shorten(&format::printable(text), LONGEST_NAME).into_owned()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl Index {
    fn new(comparison: &Comparison) -> Self {
        let all = || (0..comparison.rows().len()).into_par_iter().with_min_len(1024).map(RowId::new);
        let names: Vec<String> = all().map(|row| comparison.name(row).into()).collect();
        let module = |row: RowId| {
            module_of(
                Identity { name: &names[row.index()], ..comparison.identity(row) },
                comparison.module(row),
            )
        };
        let modules: Vec<&str> = all().map(module).collect();
        let weights = comparison.rows().iter().map(|row| row.self_weight.combined());
        let palette = Palette::new(modules.iter().copied().zip(weights));
        let slots = modules.iter().map(|module| palette.slot(module)).collect();
        let hashes: Vec<_> = all().map(|row| hashes(comparison.identity(row))).collect();
        let mut rows = FxHashMap::with_capacity_and_hasher(hashes.len(), FxBuildHasher);
        let keys = comparison.row_ids().map(|row| claim_key(hashes[row.index()], row, &mut rows)).collect();
        Self { names, slots, keys, rows, palette }
    }
}

/// Of its name and file, and of its exact place.
fn hashes(identity: Identity<'_>) -> (u32, u64) {
    let name = FxBuildHasher.hash_one((identity.name, identity.file.map(file_name)));
    (name as u32, FxBuildHasher.hash_one(identity) & PLACE_MASK)
}

fn claim_key(
    (mut name, mut place): (u32, u64),
    row: RowId,
    rows: &mut FxHashMap<FunctionKey, RowId>,
) -> FunctionKey {
    let first = place;
    loop {
        let key = FunctionKey(u64::from(name) << PLACE_BITS | place);
        if let Entry::Vacant(free) = rows.entry(key) {
            free.insert(row);
            return key;
        }
        place = (place + 1) & PLACE_MASK;
        name = name.wrapping_add(u32::from(place == first));
    }
}
