//! Pairing by evidence, for code that was edited, rebuilt or checked out elsewhere.
//!
//! Files are paired first. Within a file, entries with one noise-free name are functions of one name. Each side's
//! functions of one name are gathered into definitions, and the two sides' definitions are aligned. What stays ambiguous
//! stays unpaired.

mod align;
mod calls;
mod files;
mod gather;
mod landmarks;
mod moved_files;
mod path;
mod roots;

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use flameline_symbols::{NameKey, Style};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::calls::Calls;
use super::{Catalog, Grouping, Member, RowId};
use crate::{Run, Which};

pub(super) fn group(catalog: &Catalog<'_>) -> Grouping {
    let (keys, files) = rayon::join(|| name_keys(catalog), || files::Files::new(catalog));
    let evidence = Evidence { catalog, keys, calls: OnceCell::new(), own_line_only: OnceCell::new() };
    let names = evidence.name_numbers();
    let files = files.pair(&evidence, &names);
    let mut order: Vec<u32> = (0..catalog.entries.len() as u32).collect();
    order.sort_by_cached_key(|&entry| (files[entry as usize], names[entry as usize]));

    let mut grouping = Grouping { rows: vec![RowId(0); order.len()], merged: Vec::new() };
    for entries in order.chunk_by_mut(|&a, &b| files[a as usize] == files[b as usize]) {
        let mut file = gather::definitions(&evidence, entries, &names);
        align::pair(&evidence, &mut file);
        file.write_rows(&mut grouping);
    }
    grouping
}

/// What the profiles say about each entry.
struct Evidence<'a> {
    catalog: &'a Catalog<'a>,
    /// By exact row.
    keys: Vec<NameKey<'a>>,
    /// By entry. It takes a pass over every stack, and only ambiguous names need it.
    calls: OnceCell<Vec<Calls>>,
    /// By side, run and function.
    own_line_only: OnceCell<[Vec<Vec<bool>>; 2]>,
}

impl<'a> Evidence<'a> {
    fn key(&self, entry: u32) -> &NameKey<'a> {
        &self.keys[self.catalog.entries[entry as usize].exact_row.index()]
    }

    fn calls(&self, entry: u32) -> Calls {
        self.calls.get_or_init(|| calls::of_entries(self))[entry as usize]
    }

    /// The part of its side's weight that some entries of one side have, at least.
    fn share(&self, entries: &[u32]) -> f64 {
        let of_entry = |&entry: &u32| {
            let Member { side, run, function } = self.catalog.entries[entry as usize].member;
            let run = &self.catalog.sides.runs(side)[run as usize];
            run.function_totals[function.index()].inclusive / run.total
        };
        entries.iter().map(of_entry).sum()
    }

    /// Whether every frame of the function is at the very line where it is said to start.
    fn executes_only_its_own_line(&self, member: Member) -> bool {
        let of_run = |run: &Arc<Run>| {
            let profile = &run.profile;
            let mut only = vec![true; profile.functions.len()];
            for frame in &profile.frames {
                let start = profile.functions[frame.function.index()].line;
                only[frame.function.index()] &= frame.line.is_some_and(|line| Some(u64::from(line)) == start);
            }
            only
        };
        let sides = self.own_line_only.get_or_init(|| {
            [Which::Baseline, Which::Current]
                .map(|side| self.catalog.sides.runs(side).iter().map(of_run).collect())
        });
        sides[member.side as usize][member.run as usize][member.function.index()]
    }

    /// By entry: a number that is equal where keys are.
    fn name_numbers(&self) -> Vec<u32> {
        let mut index = FxHashMap::with_capacity_and_hasher(self.keys.len(), Default::default());
        let numbers: Vec<u32> =
            (self.keys.iter().zip(0..)).map(|(key, new)| *index.entry(key).or_insert(new)).collect();
        self.catalog.entries.iter().map(|entry| numbers[entry.exact_row.index()]).collect()
    }
}

fn name_keys<'a>(catalog: &Catalog<'a>) -> Vec<NameKey<'a>> {
    let mut identities = Vec::with_capacity(catalog.identities);
    for entry in &catalog.entries {
        if entry.exact_row.index() == identities.len() {
            identities.push(entry.identity);
        }
    }
    identities.into_par_iter().with_min_len(1024).map(NameKey::of).collect()
}

/// Both sides' functions in one file.
struct File<'a> {
    /// Those of one name are adjacent, the baseline's first, and in the order of their positions.
    definitions: Vec<Definition<'a>>,
    same_named: Vec<NameGroup>,
}

/// The definitions that share a name, as a range for each side.
struct NameGroup {
    style: Style,
    sides: [Range<usize>; 2],
}

/// The entries of one side that are taken to be one function of the source.
struct Definition<'a> {
    side: Which,
    /// Never empty.
    entries: &'a [u32],
    line: Option<i64>,
    col: Option<u64>,
    /// `line` is merely the lowest that was sampled, so it tells nothing exact about an edit.
    is_line_rough: bool,
    /// Tells apart functions of one name that have no position.
    tag: u64,
    merged: bool,
    partner: Option<usize>,
}

impl File<'_> {
    fn write_rows(&self, grouping: &mut Grouping) {
        for definition in &self.definitions {
            if definition.side == Which::Baseline && definition.partner.is_some() {
                continue;
            }
            let row = RowId::new(grouping.merged.len());
            let partner = definition.partner.map(|partner| &self.definitions[partner]);
            grouping.merged.push(definition.merged || partner.is_some_and(|partner| partner.merged));
            for &entry in definition.entries.iter().chain(partner.into_iter().flat_map(|p| p.entries)) {
                grouping.rows[entry as usize] = row;
            }
        }
    }
}
