//! What the diff shows of the functions: the pairs that it proves or disproves, and the names of anonymous ones.

use flameline_analysis::{
    Choices, Comparison, Correction, Error, Matching, Observed, OwnedIdentity, RowId, SourceFacts, Which,
};
use flameline_load::Sides;
use flameline_source::DefinitionId;
use flameline_symbols::names;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Survey, Versions};
use crate::placed::PlacedFunction;

type Definition = (usize, DefinitionId);

/// Compares the sides. With their source, a function that the diff shows to be renamed or moved is paired too.
pub fn compare(sides: &Sides, choices: &Choices, versions: Option<&Versions>) -> Result<Comparison, Error> {
    let stored = sides.edits.as_ref().map(|edits| edits.facts.clone());
    let comparison = sides.compare(choices, stored.unwrap_or_default())?;
    let Some(versions) = versions.filter(|_| sides.edits.is_none()) else { return Ok(comparison) };
    let survey = Survey::of_changes(&comparison, versions);
    let may_follow = matches!(choices.matching, None | Some(Matching::Follow));
    let corrections = if may_follow { corrections(&survey) } else { Vec::new() };
    let names = Which::BOTH.map(|side| names_of_anonymous(&survey, side));
    match corrections.is_empty() {
        true => Ok(comparison.named(names)),
        false => sides.compare(choices, SourceFacts { corrections, names }),
    }
}

/// Those in the changed files, so that a function has the name that its hunk has.
fn names_of_anonymous(survey: &Survey, side: Which) -> Vec<(OwnedIdentity, String)> {
    let name = |function: &PlacedFunction| {
        let identity = survey.comparison.identity_of(function.member);
        let (file, id) = survey.definition_of(function).filter(|_| names::is_anonymous(identity.name))?;
        let outline = survey.diff.source(side as usize, file)?.outline()?;
        let name = (id != DefinitionId::TOP_LEVEL).then(|| outline.qualified_name(id))?;
        (!names::is_anonymous(&name)).then(|| (OwnedIdentity::new(identity), name))
    };
    survey.placed.functions.iter().filter(|function| function.member.side == side).filter_map(name).collect()
}

/// Only where a row and a definition are each other's alone, which a template's instances are not.
fn corrections(survey: &Survey) -> Vec<Correction> {
    let comparison = survey.comparison;
    let [old, new] = Which::BOTH.map(|side| defined(survey, side));
    let new_at: FxHashMap<Definition, &PlacedFunction> = new.values().copied().collect();
    let correction = |functions: [&PlacedFunction; 2], are_same| Correction {
        functions: functions.map(|function| OwnedIdentity::new(comparison.identity_of(function.member))),
        are_same,
    };
    let (mut corrections, mut parted) = (Vec::new(), FxHashSet::default());
    for (row, &(before, function)) in &old {
        let Some(&(now, partner)) = new.get(row) else { continue };
        let others = [survey.diff.counterpart(0, before), survey.diff.counterpart(1, now)];
        if others[0] != Some(now) && others != [None; 2] {
            parted.insert(*row);
            corrections.push(correction([function, partner], false));
        }
    }
    let is_free = |row: RowId| comparison.row(row).observed != Observed::Both || parted.contains(&row);
    for (&row, &(before, function)) in &old {
        let partner = survey.diff.counterpart(0, before).and_then(|now| new_at.get(&now));
        if let Some(partner) = partner.filter(|partner| is_free(row) && is_free(partner.row)) {
            corrections.push(correction([function, partner], true));
        }
    }
    corrections.sort();
    corrections
}

/// The rows of a side that are one definition of a changed file, each with one of its functions.
fn defined<'a>(survey: &'a Survey, side: Which) -> FxHashMap<RowId, (Definition, &'a PlacedFunction)> {
    let (mut by_row, mut by_definition) = (FxHashMap::default(), FxHashMap::default());
    let mut unsure = FxHashSet::default();
    for function in survey.placed.functions.iter().filter(|function| function.member.side == side) {
        let Some(definition) = survey.definition_of(function) else { continue };
        let first_row = *by_definition.entry(definition).or_insert(function.row);
        let first_definition = by_row.entry(function.row).or_insert((definition, function)).0;
        if (first_row, first_definition) != (function.row, definition)
            || function.found().is_some_and(|found| found.was_edited)
        {
            unsure.extend([first_row, function.row]);
        }
    }
    by_row.retain(|row, _| !unsure.contains(row));
    by_row
}
