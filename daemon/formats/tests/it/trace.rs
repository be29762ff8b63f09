use flameline_model::{Identity, LineMeaning, Profile, Recording, Timing};
use proptest::prelude::*;

use crate::mutation::seeded;
use crate::support::*;

/// Events written as `B name 1`, `E name 2` or `X name 1 5`, apart by commas. The name `_` is none.
fn trace(events: &str) -> Profile {
    let event = |text: &str| {
        let words: Vec<_> = text.split_whitespace().collect();
        let name = if words[1] == "_" { String::new() } else { format!(r#""name":"{}","#, words[1]) };
        let duration = words.get(3).map_or(String::new(), |duration| format!(r#","dur":{duration}"#));
        format!(r#"{{{name}"ph":"{}","ts":{}{duration}}}"#, words[0], words[2])
    };
    read(format!("[{}]", events.split(',').map(event).collect::<Vec<_>>().join(",")))
}

#[track_caller]
fn assert_reads(events: &str, nanoseconds: &[&str], warnings: &[&str]) {
    let profile = trace(events);
    assert_eq!(folded(&profile), nanoseconds);
    assert_eq!(codes(&profile.warnings), warnings);
}

#[test]
fn a_child_listed_before_its_parent_nests() {
    assert_reads("X child 2 3, X parent 0 10", &["parent 7000", "parent;child 3000"], &[]);
    assert_reads("X child 0 3, X parent 0 10", &["parent 7000", "parent;child 3000"], &[]);
    assert_reads("B child 0, E child 3, B parent 0, E parent 10", &["parent 7000", "parent;child 3000"], &[]);
}

#[test]
fn of_two_equal_spans_the_first_is_the_parent() {
    assert_reads("B a 0, X b 0 4, B c 0, E _ 4, E _ 4", &["a;b;c 4000"], &[]);
}

#[test]
fn a_gap_is_unattributed() {
    let profile = trace("X a 100 1, X a 103 1");
    assert_eq!(folded(&profile), [" 2000", "a 2000"]);
    assert_eq!(
        (profile.threads[0].recording, &profile.threads[0].timing),
        (Recording::Evented, &Timing::Consecutive { start_ms: 0.0 })
    );
}

#[test]
fn an_end_with_no_beginning_is_skipped_with_a_warning() {
    assert_reads("E _ 0, B a 1, E a 3", &["a 2000"], &["unmatched-events"]);
    assert_reads("B a 1, E lost 2, E a 3", &["a 2000"], &["unmatched-events"]);
}

#[test]
fn an_end_may_have_another_name_or_come_first() {
    assert_reads("B start 1, E stop 3", &["start 2000"], &[]);
    assert_reads("B a 0, E b 1, B b 1, E a 3", &["a 3000"], &[]);
}

#[test]
fn an_event_with_no_end_lasts_as_long_as_its_parent() {
    assert_reads("B a 0, X b 1 2, X c 4 1", &["a 2000", "a;b 2000", "a;c 1000"], &["unmatched-events"]);
    assert_reads("X a 0 4, B b 3, X c 4 5", &["a 3000", "a;b 1000", "c 5000"], &["unmatched-events"]);
}

#[test]
fn rounding_makes_no_sibling_a_child() {
    assert_reads("X a 0.1 0.2, X b 0.3 0.5", &["a 200", "b 500"], &[]);
    assert_reads("X a 0 11, X b 10 20", &["a 10000", "b 20000"], &[]);
    assert_reads("X a 0 10, X b 5 6", &["a 5000", "a;b 5000"], &[]);
}

#[test]
fn a_real_overlap_is_disclosed() {
    assert_reads("X a 0 10, X b 6 20", &["a 6000", "b 20000"], &["overlapping-events"]);
}

#[test]
fn metadata_needs_no_time() {
    let profile = read(
        r#"[{"ph":"M","name":"thread_name","tid":"7","args":{"name":"io"}},{"ph":"X","name":"a","tid":7,"ts":0,"dur":1}]"#,
    );
    assert_eq!(folded_thread(&profile, "io", "time"), ["a 1000"]);
    assert_eq!((profile.threads[0].tid, profile.warnings.len()), (Some(7), 0));
}

#[test]
fn the_closing_bracket_is_optional() {
    for ending in ["", "\n", ",", ",\n", ",\n]", "]"] {
        assert_eq!(folded(&read(format!(r#"[{{"ph":"X","name":"a","ts":0,"dur":1}}{ending}"#))), ["a 1000"]);
    }
    assert_refused(r#"[{"ph":"X","name":"a","ts":0,"dur":1},{"ph":"X","na"#, "cut short");
    assert_refused(r#"{"traceEvents":[{"ph":"X","name":"a","ts":0,"dur":1}"#, "cut short");
}

#[test]
fn args_give_a_location_and_nothing_else() {
    let profile = read(
        r#"[{"args":{"filename":"a.py","line":3},"name":"f","ph":"B","ts":0},{"args":{"filename":"a.py","line":3},"name":"f","ph":"E","ts":1},
            {"args":{"n":1},"name":"g","ph":"X","ts":1,"dur":1},{"args":{"n":2},"name":"g","ph":"X","ts":2,"dur":1}]"#,
    );
    assert_eq!(
        identities(&profile),
        [Identity { name: "f", file: Some("a.py"), line: Some(3), col: None }, Identity::named("g")]
    );
    assert_eq!(profile.line_meaning, LineMeaning::AsWritten);
}

#[test]
fn a_v8_profile_is_a_value_type_of_its_own() {
    let profile = read(fixture("trace/embedded.json"));
    assert_eq!(profile.value_types(), ["cpu", "time"]);
    assert_eq!(folded_thread(&profile, "main", "cpu"), ["main 2", "main;parse 9"]);
    assert_eq!(folded_thread(&profile, "main (events)", "time"), ["task 7000", "task;parse 3000"]);
    assert_eq!(profile.line_meaning, LineMeaning::Definition);
    assert_refused(
        fixture_text("trace/embedded.json").replace(r#""samples": [3]"#, r#""samples": [8]"#),
        "thread `main`: sample 2: node 8",
    );
}

#[test]
fn nodes_of_a_dropped_chunk_are_lost_frames() {
    let profile = read(
        r#"[{"ph":"P","name":"ProfileChunk","ts":0,"args":{"data":{"timeDeltas":[0,3,4],"cpuProfile":{
            "nodes":[{"id":9,"parent":7,"callFrame":{"functionName":"f"}}],"samples":[9,8,9]}}}}]"#,
    );
    assert_eq!(folded(&profile), ["(lost frames) 4", "(lost frames);f 3"]);
    assert_eq!(codes(&profile.warnings), ["truncated-stacks"]);
}

#[test]
fn counters_are_metrics() {
    let metrics = read(fixture("trace/embedded.json")).metrics;
    let series: Vec<_> = metrics.iter().map(|metric| (&*metric.name, &metric.values[..])).collect();
    assert_eq!(series, [("heap total", &[64.0][..]), ("heap used", &[10.0, 30.0])]);
    assert_eq!(metrics[1].times_ms.iter().map(|time| (time * 1e3).round()).collect::<Vec<_>>(), [0.0, 5.0]);
}

#[test]
fn samples_point_into_stack_frames() {
    let text = fixture_text("trace/stack-frames.json");
    assert_eq!(folded(&read(&text)), ["main 5000", "main;parse 20000"]);
    assert_refused(text.replace(r#""category": "app""#, r#""parent": 2"#), "cycle");
    assert_refused(text.replace(r#""sf": 2"#, r#""sf": 3"#), "stack frame `3`: it is not in `stackFrames`");
}

#[test]
fn a_stack_may_be_100_000_deep() {
    let events: Vec<_> = (0..100_000).map(|start| format!("X f {start} {}", 2 * (100_000 - start))).collect();
    assert_eq!(trace(&events.join(",")).stacks.len(), 100_001);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_order_of_events_changes_nothing(
        events in Just(vec!["B a 0", "X b 0 4", "B c 1", "E c 4", "B b 4", "X c 5 1", "E b 9", "E a 10", "X a 12 1"]).prop_shuffle(),
    ) {
        let expected = [" 2000", "a 2000", "a;b 5000", "a;b;c 4000"];
        prop_assert_eq!(folded(&trace(&events.join(","))), expected);
    }
}
