use flameline_analysis::{Basis, Comparison, Matching, Metric, Observed, Row, Which};
use flameline_model::nearly_equal;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::sketch::*;

/// A function as (name, file, line). Name 0 is anonymous.
type Stacks = Vec<(Vec<(u8, u8, u8)>, f64)>;

fn stacks() -> impl Strategy<Value = Stacks> {
    let weight = (0u32..5000).prop_map(|hundredths| f64::from(hundredths) / 100.0);
    prop::collection::vec((prop::collection::vec((0u8..4, 0u8..2, 1u8..9), 0..6), weight), 0..12)
}

fn matching() -> impl Strategy<Value = Matching> {
    prop::sample::select(vec![Matching::Exact, Matching::NameFile, Matching::Follow])
}

fn text(stacks: &Stacks, root: &str, shift: u8) -> String {
    let frame = |&(name, file, line): &(u8, u8, u8)| {
        format!("{}|{root}/{file}.js|{}|1", ["", "a", "b", "c"][name as usize], line + shift)
    };
    let line = |(frames, weight): &(Vec<_>, f64)| {
        format!("{} {weight}\n", frames.iter().map(frame).collect::<Vec<_>>().join(";"))
    };
    stacks.iter().map(line).collect()
}

fn compared(baseline: &Stacks, current: &Stacks, matching: Matching) -> Comparison {
    compare_profiles(profile(&text(baseline, "/app", 0)), profile(&text(current, "/app", 0)), matching)
}

fn table(comparison: &Comparison) -> Vec<(String, Row)> {
    let ranked = comparison.ranked(Basis::SelfWeight, Metric::Share).into_iter();
    ranked.map(|row| (format!("{:?}", comparison.identity(row)), *comparison.row(row))).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn self_and_unattributed_make_the_total(a in stacks(), b in stacks(), matching in matching()) {
        let comparison = compared(&a, &b, matching);
        for (side, stacks) in [(Which::Baseline, &a), (Which::Current, &b)] {
            let attributed: f64 = comparison.rows().iter().map(|row| row.self_weight.of(side)).sum();
            let total: f64 = stacks.iter().map(|(_, weight)| weight).sum();
            prop_assert!(nearly_equal(attributed + comparison.unattributed.of(side), total));
            prop_assert!(nearly_equal(comparison.totals.of(side), total));
        }
    }

    #[test]
    fn inclusive_lies_between_self_and_the_total(a in stacks(), b in stacks(), matching in matching()) {
        let comparison = compared(&a, &b, matching);
        for row in comparison.rows() {
            for side in [Which::Baseline, Which::Current] {
                prop_assert!(row.self_weight.of(side) <= row.inclusive.of(side));
                prop_assert!(row.inclusive.of(side) <= comparison.totals.of(side));
            }
        }
    }

    #[test]
    fn swapping_the_sides_negates_every_delta(a in stacks(), b in stacks(), matching in matching()) {
        let deltas = |comparison: Comparison, sign: f64| {
            let of_row = |row: &Row| [row.self_weight, row.inclusive].map(|weights| {
                [weights.delta(), weights.share_delta(comparison.totals).unwrap_or(0.0)].map(|delta| sign * delta + 0.0)
            });
            let mut deltas: Vec<_> = comparison.rows().iter().map(of_row).collect();
            deltas.sort_by(|a, b| a.partial_cmp(b).unwrap());
            deltas
        };
        prop_assert_eq!(deltas(compared(&a, &b, matching), 1.0), deltas(compared(&b, &a, matching), -1.0));
    }

    #[test]
    fn the_order_of_frames_and_samples_changes_nothing(a in stacks(), b in stacks(), matching in matching()) {
        let reversed = |stacks: &Stacks| stacks.iter().rev().cloned().collect::<Stacks>();
        prop_assert_eq!(table(&compared(&a, &b, matching)), table(&compared(&reversed(&a), &reversed(&b), matching)));
    }

    #[test]
    fn follow_sees_no_change_in_shifted_code_in_another_checkout(a in stacks(), shift in 0u8..12) {
        let comparison = follow(&text(&a, "/old", 0), &text(&a, "/new", shift));
        for row in comparison.rows() {
            prop_assert_eq!((row.observed, row.self_weight.delta(), row.inclusive.delta()), (Observed::Both, 0.0, 0.0));
        }
    }
}
