//! What a comparison discloses about its inputs and its pairing.

use flameline_model::{Dimension, Recording, Warning};
use flameline_symbols::{NameKey, Style, names};
use rustc_hash::FxHashSet;

use crate::cost::ENOUGH_SAMPLES;
use crate::{Change, Changes, Evidence, Matching, Measured, Numbers, Observed, Row, RowId, Which};

/// Unless a strict matching was chosen, doubts about the pairing are raised only where they could change the answer.
pub(crate) fn about(
    numbers: &Numbers,
    changes: Option<&Changes>,
    measured: Option<&Measured>,
    is_strict: bool,
) -> Vec<Warning> {
    if measured.is_some_and(|measured| measured.unprofiled.is_some()) {
        return Vec::new();
    }
    let mut seen = FxHashSet::default();
    let of_runs = numbers.all_runs().flat_map(|(_, _, run)| &run.warnings);
    // A clock gives the answer for a command that is too brief to be sampled.
    let is_moot =
        |warning: &&Warning| warning.code == "no-samples" && changes.is_some_and(|it| it.is_measured);
    let mut warnings: Vec<Warning> =
        of_runs.filter(|warning| !is_moot(warning) && seen.insert(&warning.message)).cloned().collect();
    let is_cause = |row| changes.is_some_and(|changes| matches!(changes.of(row), Some(Change::Own(_))));
    let found = [
        moved_functions(numbers),
        merged_locations(numbers, |row| is_strict || is_cause(row)),
        mixed_types(numbers),
        mixed_value_types(numbers),
        unitless(numbers),
        missing_files(numbers, is_strict, is_cause),
        few_samples(numbers).filter(|_| !changes.is_some_and(|changes| changes.is_measured)),
        changes.filter(|changes| changes.is_work_unknown()).map(|_| timed_benchmark()),
    ];
    warnings.extend(found.into_iter().flatten());
    warnings
}

fn timed_benchmark() -> Warning {
    let message = "the command runs for a fixed time, and its functions do not show how many rounds each side made, \
                   so the cost cannot be told; record one benchmark at a time, or a fixed amount of work";
    Warning::new("timed-benchmark", message)
}

fn few_samples(numbers: &Numbers) -> Option<Warning> {
    let evidence = Evidence::new(numbers);
    let message = format!("{}: a verdict needs {ENOUGH_SAMPLES} samples a side", evidence.summary());
    (numbers.baseline().is_some() && evidence.has_few_samples()).then(|| Warning::new("few-samples", message))
}

fn moved_functions(numbers: &Numbers) -> Option<Warning> {
    let moved = || numbers.rows().iter().filter(|row| row.moved);
    let of_side = |side| {
        let weight: f64 = moved().map(|row| row.self_weight.of(side)).sum();
        let total = numbers.totals.of(side);
        let count = moved().filter(|row| row.inclusive.of(side) > 0.0).count();
        (count, if total > 0.0 { 100.0 * weight.abs() / total } else { 0.0 })
    };
    let [(baseline_count, baseline), (current_count, current)] =
        [Which::Baseline, Which::Current].map(of_side);
    let count = baseline_count.max(current_count);
    let message = format!(
        "`{}` leaves {} unpaired that only moved, with {current:.1}% of the current weight and {baseline:.1}% \
         of the baseline's; --match follow pairs {}",
        numbers.matching(),
        functions(count),
        if count == 1 { "it" } else { "them" },
    );
    (count > 0).then(|| Warning::new("moved-functions", message))
}

fn merged_locations(numbers: &Numbers, matters: impl Fn(RowId) -> bool) -> Option<Warning> {
    let (count, example) = count_and_heaviest(numbers, |id, row| row.merged && matters(id))?;
    let why = match numbers.matching() {
        Matching::Follow => "the profile cannot tell them apart",
        _ => "`name-file` ignores lines and columns",
    };
    let rows = if count == 1 { "1 row merges".to_owned() } else { format!("{count} rows merge") };
    let message = format!("{rows} locations that may be distinct functions, such as `{example}`: {why}");
    Some(Warning::new("merged-locations", message))
}

fn mixed_types(numbers: &Numbers) -> Option<Warning> {
    let has = |recording| numbers.all_runs().any(|(_, _, run)| run.is_recorded_as(recording));
    let message = "sampled and evented profiles are mixed: a sampled total is the sum of its samples, while an \
                   evented one is its whole span, gaps included";
    (has(Recording::Sampled) && has(Recording::Evented)).then(|| Warning::new("mixed-types", message))
}

/// Formats name the same thing differently, so only names within one format are compared.
fn mixed_value_types(numbers: &Numbers) -> Option<Warning> {
    let first = &numbers.current().runs()[0];
    let mut runs = numbers.all_runs().map(|(_, _, run)| run);
    let other =
        runs.find(|run| run.profile.format == first.profile.format && run.value_type != first.value_type)?;
    let message = format!(
        "{} measures `{}` and {} measures `{}`; choose one with --weight",
        other.label, other.value_type, first.label, first.value_type
    );
    Some(Warning::new("mixed-value-types", message))
}

fn unitless(numbers: &Numbers) -> Option<Warning> {
    let message = "the weights have no unit, so absolute deltas hold only if both sides count the same thing at \
                   the same rate";
    let applies = numbers.baseline().is_some() && numbers.dimension() == Dimension::Unitless;
    applies.then(|| Warning::new("unitless", message))
}

/// It matters for a cause that has no name either, and for a heavy function whose file only one side recorded.
fn missing_files(numbers: &Numbers, is_strict: bool, is_cause: impl Fn(RowId) -> bool) -> Option<Warning> {
    numbers.baseline()?;
    let has_file = |id| numbers.identity(id).file.is_some_and(|file| !file.is_empty());
    let is_unpaired = |row: &Row| {
        row.observed != Observed::Both && row.self_weight.combined() >= numbers.totals.combined() / 200.0
    };
    let unpaired = numbers.row_ids().filter(|&id| is_unpaired(numbers.row(id)) && has_file(id));
    let with_file: FxHashSet<&str> = unpaired.map(|id| numbers.identity(id).name).collect();
    let matters = |id, row: &Row| {
        let function = numbers.identity(id);
        (is_cause(id) && NameKey::of(function).style == Style::Anonymous)
            || (is_unpaired(row) && with_file.contains(function.name))
    };
    // A state of the runtime has no source, and so no functions of one name.
    let is_meant =
        |id, row: &Row| !has_file(id) && (is_strict || matters(id, row)) && numbers.activity(id).is_none();
    let (count, example) = count_and_heaviest(numbers, is_meant)?;
    let message = format!(
        "no file is recorded for {}, such as `{example}`: functions that share such a name count as one",
        functions(count)
    );
    Some(Warning::new("missing-files", message))
}

fn count_and_heaviest(numbers: &Numbers, is_meant: impl Fn(RowId, &Row) -> bool) -> Option<(usize, String)> {
    let rows: Vec<RowId> = numbers.row_ids().filter(|&id| is_meant(id, numbers.row(id))).collect();
    let weight = |id| numbers.row(id).self_weight.combined();
    let heaviest = rows.iter().copied().min_by(|&a, &b| {
        crate::weights::heaviest_first(weight(a), weight(b)).then_with(|| numbers.compare_identities(a, b))
    })?;
    Some((rows.len(), names::tidy(numbers.identity(heaviest).name).chars().take(80).collect()))
}

fn functions(count: usize) -> String {
    if count == 1 { "1 function".to_owned() } else { format!("{count} functions") }
}
