use std::sync::Arc;

use flameline_analysis::{
    Basis, Comparison, Error, Matching, Metric, Normalize, Observed, Options, Relation, Run, Selection,
    Weights,
};
use flameline_model::{Builder, Counts, MAX_WEIGHT, Profile, Recording, Unit};

use crate::sketch::*;

fn in_unit(unit: Unit, text: &str) -> Profile {
    let mut builder = Builder::default();
    let thread = thread(&mut builder, "main", unit, text);
    builder.finish("sketch", vec![thread])
}

fn weights(baseline: f64, current: f64) -> Weights {
    Weights { baseline, current }
}

#[test]
fn recursion_counts_once() {
    let profile = alone("walk;walk;walk 10\nwalk;visit;walk 5\nmain;walk 2");
    assert_eq!(row(&profile, "walk").inclusive.current, 17.0);
    assert_eq!(row(&profile, "walk").self_weight.current, 17.0);
    assert_eq!(row(&profile, "visit").inclusive.current, 5.0);
}

#[test]
fn unattributed_weight_stays_in_the_denominator() {
    let comparison = compare("a 50", "a 50\n50");
    assert_eq!((comparison.totals, comparison.unattributed), (weights(50.0, 100.0), weights(0.0, 50.0)));
    assert_eq!(row(&comparison, "a").self_weight.share_delta(comparison.totals), Some(-50.0));
}

#[test]
fn a_share_can_move_while_its_weight_does_not() {
    let comparison = compare("p;a 5\np;b 5\nq 10", "p;a 15\np;b 15\nq 10");
    let change = |name| {
        let inclusive = row(&comparison, name).inclusive;
        (inclusive.delta(), inclusive.share_delta(comparison.totals))
    };
    assert_eq!(change("p"), (20.0, Some(25.0)));
    assert_eq!(change("q"), (0.0, Some(-25.0)));
    assert_eq!(comparison.totals.delta_percent(), Some(100.0));
}

#[test]
fn small_changes_add_up_in_their_parent() {
    let leaves = |weight| (0..1000).map(|leaf| format!("parent;leaf{leaf} {weight}\n")).collect::<String>();
    assert_eq!(row(&compare(&leaves(4), &leaves(3)), "parent").inclusive.delta_percent(), Some(-25.0));
}

#[test]
fn shares_are_unavailable_when_a_total_is_zero() {
    let emptied = compare("a 5", "");
    assert_eq!(row(&emptied, "a").self_weight.share_delta(emptied.totals), None);
    assert_eq!(emptied.totals.delta_percent(), Some(-100.0));
    assert_eq!(warning(&emptied, "no-samples"), Some("sketch: no samples"));
    assert_eq!(compare("", "a 5").totals.delta_percent(), None);
}

#[test]
fn a_function_is_observed_only_with_positive_weight() {
    let comparison = compare("gone 1\nlate 0\nnever 0", "late 2\ngone 0");
    assert_eq!(comparison.rows().len(), 2);
    assert_eq!(row(&comparison, "gone").observed, Observed::NoLonger);
    assert_eq!(row(&comparison, "late").observed, Observed::Newly);
}

#[test]
fn time_converts_to_milliseconds_after_summing() {
    let seconds = in_unit(Unit::Seconds, &"a 0.01\n".repeat(216));
    let comparison = compare_profiles(seconds, in_unit(Unit::Nanoseconds, "a 2160000000"), Matching::Exact);
    assert_eq!(row(&comparison, "a").self_weight, weights(2160.0, 2160.0));
    assert_eq!(run(in_unit(Unit::Microseconds, "a 1500")).total, 1.5);
}

#[test]
fn the_largest_whole_numbers_stay_exact() {
    let comparison = compare("a 9007199254740990", "a 9007199254740991");
    assert_eq!(row(&comparison, "a").self_weight.delta(), 1.0);
}

#[test]
fn a_sum_or_a_converted_weight_past_the_limit_is_refused() {
    for profile in [profile(&format!("a {MAX_WEIGHT}\nb 1")), in_unit(Unit::Seconds, "a 9007199254741")] {
        let refusal = Run::new("big.json", Arc::new(profile), &Selection::default()).unwrap_err();
        assert_eq!(refusal, Error::TooHeavy { profile: "big.json".into() });
    }
}

#[test]
fn dimensions_do_not_mix() {
    for unit in [Unit::Bytes, Unit::Count] {
        let refusal =
            Comparison::new(Some(side([in_unit(unit, "a 1")])), side([profile("a 1")]), Options::default());
        assert!(matches!(refusal, Err(Error::Dimensions { .. })));
    }
}

#[test]
fn doubtful_comparisons_warn() {
    let codes = |comparison: Comparison| comparison.warnings.iter().map(|w| w.code).collect::<Vec<_>>();
    let located = "a|a.js 1";
    let mut evented = profile(located);
    evented.threads[0].recording = Recording::Evented;
    let counts = || in_unit(Unit::Count, located);
    assert!(codes(compare_profiles(evented, profile(located), Matching::Exact)).contains(&"mixed-types"));
    assert!(codes(compare_profiles(counts(), counts(), Matching::Exact)).contains(&"unitless"));
    assert!(codes(compare("a 1", "a 1")).contains(&"missing-files"));
    assert!(codes(compare(located, located)).iter().all(|&code| code == "few-samples"));
}

#[test]
fn a_side_is_the_mean_of_its_runs() {
    let runs = side([profile("a 10\nb 6"), profile("a 20")]);
    let comparison = Comparison::new(Some(side([profile("a 9")])), runs, Options::default()).unwrap();
    assert_eq!(comparison.totals, weights(9.0, 18.0));
    assert_eq!(row(&comparison, "a").self_weight, weights(9.0, 15.0));
    assert_eq!(row(&comparison, "b").self_weight, weights(0.0, 3.0));
}

#[test]
fn normalizing_scales_the_baseline() {
    let normalized = |normalize, baseline_ms| {
        let baseline = Profile { duration_ms: baseline_ms, ..profile("a 10\nb 30") };
        let current = Profile { duration_ms: Some(3000.0), ..profile("a 40\nb 40") };
        let options = Options { normalize: Some(normalize), ..Options::default() };
        Comparison::new(Some(side([baseline])), side([current]), options).map(|c| row(&c, "a").self_weight)
    };
    assert_eq!(normalized(Normalize::Total, None), Ok(weights(20.0, 40.0)));
    assert_eq!(normalized(Normalize::Duration, Some(1000.0)), Ok(weights(30.0, 40.0)));
    assert!(matches!(normalized(Normalize::Duration, None), Err(Error::NoDuration { .. })));
}

#[test]
fn rows_rank_by_the_size_of_the_chosen_change() {
    let comparison = compare("main;a 80\nmain;b 10\nmain;c 10", "main;a 110\nmain;b 70\nmain;c 20");
    let ranking = |basis, metric| {
        comparison
            .ranked(basis, metric)
            .into_iter()
            .map(|row| comparison.identity(row).name)
            .collect::<Vec<_>>()
    };
    // a falls by 25 pp and b rises by as much, so b's larger absolute delta decides.
    assert_eq!(ranking(Basis::SelfWeight, Metric::Share), ["b", "a", "c", "main"]);
    assert_eq!(ranking(Basis::Inclusive, Metric::Absolute), ["main", "b", "a", "c"]);
}

#[test]
fn uneven_samples_are_worth_fewer() {
    assert_eq!(run(profile("a 2\na 2\nb 2\nb 2")).samples, Some(4.0));
    assert_eq!(run(profile("a 1\nb 3")).samples, Some(1.6));
    let mut merged = profile("a 30\nb 10");
    merged.threads[0].columns[0].counts = Counts::Given(vec![3.0, 1.0]);
    assert_eq!(run(merged).samples, Some(4.0));
}

#[test]
fn a_neighbour_counts_once_in_a_stack_and_is_never_the_function_itself() {
    let profile = alone("a;f;f;g 1\na;f;a;f;h 2\nb;f 4\nf;g 8");
    let neighbours = |relation| {
        let found = profile.neighbours(&profile.rows_named("f"), relation);
        found.iter().map(|n| (profile.identity(n.row).name, n.weight.current)).collect::<Vec<_>>()
    };
    assert_eq!(neighbours(Relation::Callers), [("b", 4.0), ("a", 3.0)]);
    assert_eq!(neighbours(Relation::Callees), [("g", 9.0), ("a", 2.0), ("h", 2.0)]);
}

#[test]
fn a_very_deep_stack_needs_no_recursion() {
    let profile = alone(&format!("{}leaf 3", "a;b;".repeat(100_000)));
    assert_eq!(row(&profile, "a").inclusive.current, 3.0);
}
