//! What every profile that a reader returns must satisfy. The fuzzer shares this file.

use flameline_formats::Profiles;
use flameline_model::{Counts, Profile, Thread, Timing};

pub fn check(profiles: &Profiles) {
    profiles.baseline.iter().chain([&profiles.current]).for_each(check_profile);
}

fn check_profile(profile: &Profile) {
    for (index, stack) in profile.stacks.iter().enumerate().skip(1) {
        assert!(stack.parent.index() < index && stack.frame.index() < profile.frames.len());
    }
    assert!(profile.frames.iter().all(|frame| frame.function.index() < profile.functions.len()));
    assert!(profile.active_thread.is_none_or(|thread| thread < profile.threads.len()));
    assert!(profile.line_ticks.iter().all(|ticks| ticks.thread < profile.threads.len()));
    assert!(profile.duration_ms.is_none_or(f64::is_finite));
    for metric in &profile.metrics {
        assert!(metric.times_ms.is_sorted() && metric.times_ms.len() == metric.values.len());
        assert!(metric.times_ms.iter().chain(&metric.values).all(|number| number.is_finite()));
    }
    profile
        .threads
        .iter()
        .filter(|thread| thread.fault.is_none())
        .for_each(|thread| check_thread(profile, thread));
}

fn check_thread(profile: &Profile, thread: &Thread) {
    let length = thread.stacks.len();
    assert!(thread.stacks.iter().all(|stack| stack.index() < profile.stacks.len()));
    assert!(thread.labels.is_empty() || thread.labels.len() == length);
    assert!(thread.labels.iter().all(|labels| labels.index() < profile.label_sets.len()));
    for column in &thread.columns {
        assert_eq!(column.weights.len(), length);
        assert!(column.weights.iter().all(|weight| weight.is_finite() && *weight >= 0.0));
        if let Counts::Given(counts) = &column.counts {
            assert!(counts.len() == length && counts.iter().all(|count| count.is_finite() && *count >= 0.0));
        }
    }
    match &thread.timing {
        Timing::At(times) => {
            assert!(times.len() == length && times.is_sorted() && times.iter().all(|time| time.is_finite()))
        }
        Timing::Consecutive { start_ms } => assert!(start_ms.is_finite()),
        Timing::Unknown => {}
    }
}
