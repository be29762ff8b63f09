//! Verdicts and intervals.

use flameline_analysis::Basis::{Inclusive, SelfWeight};
use flameline_analysis::Verdict::{Decreased, Increased, Noise, Unknown};
use flameline_analysis::{Change, Comparison, ConfidenceInterval, Matching, Verdict};
use flameline_model::{Counts, Profile};

use crate::sketch::{alone, compare_profiles, compare_runs, counted, id, warning};

/// Functions `a`, `b`, … under `main`, with these numbers of samples.
pub fn flat(samples: &[u32]) -> String {
    samples.iter().zip('a'..).map(|(samples, name)| format!("main;{name} {samples}\n")).collect()
}

pub fn once(baseline: &[u32], current: &[u32]) -> Comparison {
    compare_runs(&[flat(baseline)], &[flat(current)])
}

pub fn uncounted(baseline: &[u32], current: &[u32]) -> Comparison {
    let [baseline, current] = [baseline, current].map(|side| counted(&flat(side), Counts::Unknown));
    compare_profiles(baseline, current, Matching::Exact)
}

fn verdicts<const N: usize>(comparison: &Comparison) -> [Verdict; N] {
    let mut names = 'a'..;
    [(); N].map(|()| comparison.verdict(id(comparison, &names.next().unwrap().to_string()), SelfWeight))
}

fn assert_bounds(interval: Option<ConfidenceInterval>, low: f64, high: f64) {
    let interval = interval.unwrap();
    assert!((interval.low - low).abs() < 0.01 && (interval.high - high).abs() < 0.01, "{interval:?}");
}

#[test]
fn only_the_function_that_changed_gets_a_verdict() {
    let comparison = once(&[1000; 5], &[3000, 1000, 1000, 1000, 1000]);
    assert_eq!(verdicts(&comparison), [Increased, Noise, Noise, Noise, Noise]);
    assert_eq!(comparison.change(id(&comparison, "b")), Change::Noise);
    assert_eq!(comparison.verdict(id(&comparison, "main"), Inclusive), Increased);
}

#[test]
fn the_speed_of_the_machine_changes_no_verdict() {
    assert_eq!(verdicts(&once(&[1000; 5], &[2000; 5])), [Noise; 5]);
    assert_eq!(
        verdicts(&once(&[1000; 5], &[1500, 750, 750, 750, 750])),
        [Increased, Noise, Noise, Noise, Noise]
    );
}

#[test]
fn with_few_functions_equal_work_is_assumed() {
    assert_eq!(verdicts(&once(&[5000, 5000], &[5000, 1000])), [Noise, Decreased]);
    assert_eq!(verdicts(&once(&[5000, 5000], &[7000, 7000])), [Noise, Noise]);
}

#[test]
fn when_half_the_functions_change_equal_work_tells_which() {
    assert_eq!(verdicts(&once(&[1000; 4], &[1020, 990, 300, 300])), [Noise, Noise, Decreased, Decreased]);
}

#[test]
fn when_most_functions_speed_up_unevenly_the_rest_did_not_grow() {
    let comparison = once(&[5000; 5], &[5050, 4950, 2500, 1800, 1200]);
    assert_eq!(verdicts(&comparison), [Noise, Noise, Decreased, Decreased, Decreased]);
}

#[test]
fn a_few_light_functions_are_no_yardstick() {
    // Against the 36 samples of the last three, even this is within noise.
    assert_eq!(
        verdicts(&once(&[500, 500, 12, 12, 12], &[1200, 200, 12, 12, 12])),
        [Increased, Decreased, Noise]
    );
}

#[test]
fn very_many_samples_do_not_make_a_slight_change_real() {
    let million = 1_000_000;
    assert_eq!(verdicts(&once(&[million; 5], &[1_030_000, million, million, million, million])), [Noise; 5]);
}

#[test]
fn one_runs_interval_doubles_the_binomial_variance() {
    // 2 × (0.2 × 0.8 + 0.3 × 0.7 + 2 × 2 / 10,000) / 10,000 is 0.8607² pp, and t(1000) is 1.962.
    let comparison = once(&[2000, 8000], &[3000, 7000]);
    assert_bounds(comparison.judgement(id(&comparison, "a"), SelfWeight).share_interval, 8.31, 11.69);
}

#[test]
fn samples_that_a_profiler_repeats_count_for_less() {
    // One sample a millisecond is worth one in 25: 25 × 0.3704 / 10,000 is 3.043² pp.
    let [baseline, current] = [[2000, 8000], [3000, 7000]]
        .map(|side| Profile { repeats_samples: true, ..counted(&flat(&side), Counts::Weights) });
    let comparison = compare_profiles(baseline, current, Matching::Exact);
    assert_bounds(comparison.judgement(id(&comparison, "a"), SelfWeight).share_interval, 4.03, 15.97);
}

#[test]
fn runs_that_agree_by_luck_are_doubted_when_the_other_functions_vary() {
    let verdict = |swing: u32| {
        let (low, high) = (5000 - swing, 5000 + swing);
        let others = [[low, high, low, high], [5000; 4], [high, low, high, low]];
        let runs = |a: u32| others.map(|others| flat(&[&[a][..], &others].concat()));
        verdicts(&compare_runs(&runs(5000), &runs(5700)))
    };
    assert_eq!([verdict(0), verdict(1000)], [[Increased], [Noise]]);
}

#[test]
fn repeated_runs_give_welchs_interval() {
    // Shares of 18, 20, 22 against 28, 30, 32: the standard error is 1.633. Each side has 2 + 4 degrees
    // of freedom, and t(12) is 2.179.
    let runs = |shares: [u32; 3]| shares.map(|share| flat(&[share * 100, 10_000 - share * 100]));
    let comparison = compare_runs(&runs([18, 20, 22]), &runs([28, 30, 32]));
    assert_bounds(comparison.judgement(id(&comparison, "a"), SelfWeight).share_interval, 6.44, 13.56);
}

#[test]
fn runs_that_disagree_are_not_pooled() {
    let runs = |samples: [u32; 3]| samples.map(|a| flat(&[a, 5000, 5000, 5000, 5000]));
    assert_eq!(verdicts(&compare_runs(&runs([2000, 5000, 8000]), &runs([4000, 7000, 10_000]))), [Noise]);
    assert_eq!(verdicts(&compare_runs(&runs([4950, 5000, 5050]), &runs([6950, 7000, 7050]))), [Increased]);
}

#[test]
fn the_total_needs_repeated_runs() {
    let runs = |totals: [u32; 3]| totals.map(|total| flat(&[total / 5; 5]));
    let slower = compare_runs(&runs([9900, 10_000, 10_100]), &runs([14_900, 15_000, 15_100]));
    assert_eq!(slower.total_judgement().0, Increased);
    // The logarithms vary by 1% and 0.667%, so the standard error is 0.694%, with 3.5 degrees of freedom.
    let interval = slower.total_judgement().1.unwrap();
    assert!((46.0..48.0).contains(&interval.low) && (52.0..54.0).contains(&interval.high), "{interval:?}");

    let erratic = compare_runs(&runs([5000, 10_000, 15_000]), &runs([7000, 12_000, 17_000]));
    assert_eq!(erratic.total_judgement().0, Noise);
    assert_eq!(once(&[1000], &[9000]).total_judgement().0, Unknown);
}

#[test]
fn uncounted_samples_need_repeated_runs() {
    let comparison = uncounted(&[1000; 5], &[3000, 1000, 1000, 1000, 1000]);
    assert_eq!(verdicts(&comparison), [Unknown; 5]);
    assert_eq!(warning(&comparison, "few-samples"), None);

    let runs = |a: [u32; 3]| a.map(|a| counted(&flat(&[a, 1000, 1000, 1000, 1000]), Counts::Unknown));
    let [baseline, current] = [[990, 1000, 1010], [1990, 2000, 2010]].map(runs).map(crate::sketch::side);
    assert_eq!(
        verdicts(&Comparison::new(Some(baseline), current, Default::default()).unwrap()),
        [Increased, Noise]
    );
}

#[test]
fn under_100_samples_there_is_no_verdict() {
    let comparison = once(&[9, 90], &[900, 90]);
    assert_eq!(verdicts(&comparison), [Unknown; 2]);
    assert!(warning(&comparison, "few-samples").unwrap().contains("1 run and 99 samples"));
    assert_eq!(verdicts(&once(&[10, 90], &[900, 90])), [Increased, Noise]);
}

#[test]
fn a_function_that_grew_rose_though_its_share_fell() {
    let comparison = once(&[1000; 6], &[30_000, 2000, 1000, 1000, 1000, 1000]);
    assert!(comparison.change(id(&comparison, "b")).own().unwrap().rose());
}

#[test]
fn an_empty_or_absent_side_gets_no_verdict() {
    let empty = compare_runs(&["a 500"], &[""]);
    assert!(empty.changes().is_none());
    assert_eq!(empty.judgement(id(&empty, "a"), SelfWeight).share_interval, None);
    assert_eq!(verdicts(&alone("a 500")), [Unknown]);
}
