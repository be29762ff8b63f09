//! The distinct identities that each side observed, over all its runs.

use flameline_model::{Identity, Index};

use super::{Member, RowId};
use crate::side::Sides;

pub(super) struct Catalog<'a> {
    pub sides: &'a Sides,
    pub entries: Vec<Entry<'a>>,
    /// By side, run and function.
    pub entry_of: [Vec<Vec<Option<u32>>>; 2],
    /// How many distinct identities the two sides have together.
    pub identities: usize,
}

/// One identity on one side.
pub(super) struct Entry<'a> {
    pub member: Member,
    pub identity: Identity<'a>,
    /// Shared with the other side's entry of the same identity, if there is one.
    pub exact_row: RowId,
}

impl<'a> Catalog<'a> {
    pub fn new(sides: &'a Sides) -> Self {
        let expected = sides.all_runs().map(|(_, _, run)| run.function_totals.len()).max().unwrap_or(0);
        // Within one run, functions are distinct already.
        let mut index = sides.all_runs().nth(1).map(|_| Index::with_capacity(expected));
        let mut entries_of_row: Vec<[Option<u32>; 2]> = Vec::with_capacity(expected);
        let mut entries: Vec<Entry> =
            Vec::with_capacity(expected * (1 + usize::from(sides.baseline.is_some())));
        let mut entry_of = [Vec::new(), Vec::new()];
        for (side, run_index, run) in sides.all_runs() {
            let mut of_run = vec![None; run.function_totals.len()];
            for function in run.observed() {
                let identity = run.profile.identity(function);
                let has_identity = |row: usize| {
                    let [baseline, current] = entries_of_row[row];
                    baseline.or(current).is_some_and(|entry| entries[entry as usize].identity == identity)
                };
                let new = entries_of_row.len();
                let exact_row =
                    RowId::new(index.as_mut().map_or(new, |it| it.row(identity, new, has_identity)));
                if exact_row.index() == entries_of_row.len() {
                    entries_of_row.push([None; 2]);
                }
                let entry = entries_of_row[exact_row.index()][side as usize].get_or_insert_with(|| {
                    let member = Member { side, run: run_index as u32, function };
                    entries.push(Entry { member, identity, exact_row });
                    entries.len() as u32 - 1
                });
                of_run[function.index()] = Some(*entry);
            }
            entry_of[side as usize].push(of_run);
        }
        Self { sides, entries, entry_of, identities: entries_of_row.len() }
    }
}
