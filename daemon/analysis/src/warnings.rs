//! What a comparison discloses about its inputs and its pairing.

use flameline_model::{Dimension, Recording, Warning};
use flameline_symbols::names;

use crate::{Comparison, Matching, Row, RowId, Which};

pub(crate) fn about(comparison: &Comparison) -> Vec<Warning> {
    let mut warnings: Vec<Warning> = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    let of_runs = comparison.sides.all_runs().flat_map(|(_, _, run)| &run.warnings);
    warnings.extend(of_runs.filter(|warning| seen.insert(&warning.message)).cloned());
    let checks = [moved_functions, merged_locations, mixed_types, mixed_value_types, unitless, missing_files];
    warnings.extend(checks.iter().filter_map(|check| check(comparison)));
    warnings
}

fn moved_functions(comparison: &Comparison) -> Option<Warning> {
    let moved = || comparison.rows().iter().filter(|row| row.moved);
    let of_side = |side| {
        let weight: f64 = moved().map(|row| row.self_weight.of(side)).sum();
        let total = comparison.totals.of(side);
        let count = moved().filter(|row| row.inclusive.of(side) > 0.0).count();
        (count, if total > 0.0 { 100.0 * weight.abs() / total } else { 0.0 })
    };
    let [(baseline_count, baseline), (current_count, current)] =
        [Which::Baseline, Which::Current].map(of_side);
    let count = baseline_count.max(current_count);
    let message = format!(
        "`{}` leaves {} unpaired that only moved, with {current:.1}% of the current weight and {baseline:.1}% \
         of the baseline's; --match follow pairs {}",
        comparison.options.matching,
        functions(count),
        if count == 1 { "it" } else { "them" },
    );
    (count > 0).then(|| Warning::new("moved-functions", message))
}

fn merged_locations(comparison: &Comparison) -> Option<Warning> {
    let (count, example) = count_and_heaviest(comparison, |_, row| row.merged)?;
    let why = match comparison.options.matching {
        Matching::Follow => "the profile cannot tell them apart",
        _ => "`name-file` ignores lines and columns",
    };
    let rows = if count == 1 { "1 row merges".to_owned() } else { format!("{count} rows merge") };
    let message = format!("{rows} locations that may be distinct functions, such as `{example}`: {why}");
    Some(Warning::new("merged-locations", message))
}

fn mixed_types(comparison: &Comparison) -> Option<Warning> {
    let has = |recording| comparison.sides.all_runs().any(|(_, _, run)| run.is_recorded_as(recording));
    let message = "sampled and evented profiles are mixed: a sampled total is the sum of its samples, while an \
                   evented one is its whole span, gaps included";
    (has(Recording::Sampled) && has(Recording::Evented)).then(|| Warning::new("mixed-types", message))
}

/// Formats name the same thing differently, so only names within one format are compared.
fn mixed_value_types(comparison: &Comparison) -> Option<Warning> {
    let first = &comparison.current().runs()[0];
    let mut runs = comparison.sides.all_runs().map(|(_, _, run)| run);
    let other =
        runs.find(|run| run.profile.format == first.profile.format && run.value_type != first.value_type)?;
    let message = format!(
        "{} measures `{}` and {} measures `{}`; choose one with --weight",
        other.label, other.value_type, first.label, first.value_type
    );
    Some(Warning::new("mixed-value-types", message))
}

fn unitless(comparison: &Comparison) -> Option<Warning> {
    let message = "the weights have no unit, so absolute deltas hold only if both sides count the same thing at \
                   the same rate";
    let applies = comparison.baseline().is_some() && comparison.dimension() == Dimension::Unitless;
    applies.then(|| Warning::new("unitless", message))
}

fn missing_files(comparison: &Comparison) -> Option<Warning> {
    /// V8 lists these among its functions. They have no source, and so no namesakes.
    const STATES: [&str; 3] = ["(garbage collector)", "(program)", "(idle)"];

    comparison.baseline()?;
    let has_no_file = |id, _: &Row| {
        let function = comparison.identity(id);
        function.file.is_none_or(str::is_empty) && !STATES.contains(&function.name)
    };
    let (count, example) = count_and_heaviest(comparison, has_no_file)?;
    let message = format!(
        "no file is recorded for {}, such as `{example}`: functions that share such a name count as one",
        functions(count)
    );
    Some(Warning::new("missing-files", message))
}

fn count_and_heaviest(
    comparison: &Comparison,
    is_meant: impl Fn(RowId, &Row) -> bool,
) -> Option<(usize, String)> {
    let rows: Vec<RowId> = comparison.row_ids().filter(|&id| is_meant(id, comparison.row(id))).collect();
    let weight = |id| comparison.row(id).self_weight.combined();
    let heaviest = rows.iter().copied().min_by(|&a, &b| {
        crate::weights::heaviest_first(weight(a), weight(b)).then_with(|| comparison.compare_identities(a, b))
    })?;
    Some((rows.len(), names::tidy(comparison.identity(heaviest).name).chars().take(80).collect()))
}

fn functions(count: usize) -> String {
    if count == 1 { "1 function".to_owned() } else { format!("{count} functions") }
}
