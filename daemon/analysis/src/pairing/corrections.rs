//! Pairs that the source proves or disproves, which the profiles alone could only guess.

use rustc_hash::FxHashMap;

use super::{Catalog, Grouping, RowId};
use crate::{Correction, Which};

/// Whether any of them applied.
pub(super) fn apply(catalog: &Catalog<'_>, grouping: &mut Grouping, corrections: &[Correction]) -> bool {
    if corrections.is_empty() {
        return false;
    }
    let entries = catalog.entries.iter().enumerate();
    let by_identity: FxHashMap<_, _> =
        entries.map(|(at, entry)| ((entry.member.side, entry.identity), at)).collect();
    // Each side of a row has a place of its own, so that a correction can part or join them.
    let mut places: Vec<[usize; 2]> = (0..grouping.merged.len()).map(|row| [row; 2]).collect();
    let (mut unused, mut has_applied) = (places.len(), false);
    for are_same in [false, true] {
        for correction in corrections.iter().filter(|it| it.are_same == are_same) {
            let row = |side: Which| {
                by_identity
                    .get(&(side, correction.functions[side as usize].get()))
                    .map(|&at| grouping.rows[at].index())
            };
            let Some((old, new)) = row(Which::Baseline).zip(row(Which::Current)) else { continue };
            places[old][0] = if are_same { places[new][1] } else { unused };
            (unused, has_applied) = (unused + 1, true);
        }
    }
    let mut numbers = FxHashMap::default();
    let mut merged = Vec::new();
    for (row, entry) in grouping.rows.iter_mut().zip(&catalog.entries) {
        let number = *numbers.entry(places[row.index()][entry.member.side as usize]).or_insert(merged.len());
        merged.resize(merged.len().max(number + 1), false);
        merged[number] |= grouping.merged[row.index()];
        *row = RowId::new(number);
    }
    grouping.merged = merged;
    has_applied
}
