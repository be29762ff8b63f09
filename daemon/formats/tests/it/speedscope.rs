//! speedscope files are checked, never repaired.

use flameline_model::{Identity, LineMeaning, Recording, Timing, Unit};

use crate::support::{assert_refused, codes, folded, identities, read};

const SCHEMA: &str = r#""$schema":"https://www.speedscope.app/file-format-schema.json""#;

/// Frames 0 and 2 have one identity.
const FRAMES: &str = r#"{"name":"a"},{"name":"b"},{"name":"a"}"#;

fn file(frames: &str, profiles: &str) -> String {
    format!(r#"{{{SCHEMA},"shared":{{"frames":[{frames}]}},"profiles":[{profiles}]}}"#)
}

/// `rest` may repeat a key to replace it.
fn profile(kind: &str, rest: &str) -> String {
    format!(r#"{{"type":"{kind}","name":"p","unit":"milliseconds","startValue":0,"endValue":10,{rest}}}"#)
}

fn sampled(samples: &str, weights: &str) -> String {
    profile("sampled", &format!(r#""samples":[{samples}],"weights":[{weights}]"#))
}

/// From events such as `O0@2 C0@5`.
fn evented(events: &str) -> String {
    let event = |text: &str| {
        let (frame, at) = text[1..].split_once('@').unwrap();
        format!(r#"{{"type":"{}","frame":{frame},"at":{at}}}"#, &text[..1])
    };
    profile(
        "evented",
        &format!(r#""events":[{}]"#, events.split_whitespace().map(event).collect::<Vec<_>>().join(",")),
    )
}

/// Checks that a file with a good profile and then `bad` opens, with `expected` as the second's fault.
#[track_caller]
fn assert_fault(bad: &str, expected: &str) {
    let read = read(file(FRAMES, &format!("{},{bad}", sampled("[0]", "10"))));
    assert_eq!(folded(&read), ["a 10"]);
    let fault = read.threads[1].fault.as_deref().unwrap_or("no fault");
    assert!(fault.starts_with("profile 1") && fault.contains(expected), "expected {expected:?} in {fault:?}");
}

#[test]
fn a_sampled_total_is_the_sum_of_the_weights_and_empty_stacks_stay_in_it() {
    let read = read(file(FRAMES, &sampled("[0,1],[],[2, 1],[1],[0,1]", "1,2,3,0,4")));
    assert_eq!(folded(&read), [" 2", "a;b 8"]);
    let thread = &read.threads[0];
    assert_eq!(
        (thread.recording, &thread.timing),
        (Recording::Sampled, &Timing::Consecutive { start_ms: 0.0 })
    );
    assert_eq!((&thread.warnings[..], read.duration_ms), (&[][..], Some(10.0)));
}

#[test]
fn bounds_that_disagree_by_more_than_rounding_are_disclosed() {
    let warnings = |profile: String| read(file(FRAMES, &profile)).threads.remove(0).warnings;
    let disclosed = warnings(sampled("[0]", "7"));
    assert_eq!(codes(&disclosed), ["bounds-disagree"]);
    assert!(disclosed[0].message.contains("add up to 7, but its bounds span 10"));
    assert_eq!(warnings(profile("sampled", r#""endValue":0.3,"samples":[[],[]],"weights":[0.1,0.2]"#)), []);
}

#[test]
fn an_evented_total_is_end_minus_start_with_gaps_unattributed() {
    let read = read(file(FRAMES, &evented("O0@1 O1@2 C1@2 O1@3 C1@5 C0@6 O1@7 C1@8")));
    assert_eq!(folded(&read), [" 4", "a 3", "a;b 2", "b 1"]);
    assert_eq!(read.threads[0].recording, Recording::Evented);
}

#[test]
fn only_time_gives_a_time_axis() {
    let thread = |rest: &str| {
        read(file(FRAMES, &profile("evented", &format!(r#""events":[],{rest}"#)))).threads.remove(0)
    };
    let seconds = thread(r#""unit":"seconds","startValue":2"#);
    assert_eq!(
        (seconds.columns[0].unit, seconds.timing),
        (Unit::Seconds, Timing::Consecutive { start_ms: 2000.0 })
    );
    assert_eq!(thread(r#""unit":"bytes""#).timing, Timing::Unknown);
}

#[test]
fn keys_come_in_any_order_and_unknown_ones_are_ignored() {
    let profiles = r#"{"weights":[4],"x":{"samples":1},"samples":[[1.0,0]],"endValue":4,"startValue":0,"unit":"none","name":"p","type":"sampled"}"#;
    let text =
        format!(r#"{{"nodes":[1],"profiles":[{profiles}],"shared":{{"x":0,"frames":[{FRAMES}]}},{SCHEMA}}}"#);
    assert_eq!(folded(&read(text)), ["b;a 4"]);
}

#[test]
fn of_duplicate_keys_the_last_wins_however_bad_the_first() {
    let twice = profile(
        "sampled",
        r#""unit":7,"unit":"none","samples":[[9],3],"weights":["x"],"samples":[[0]],"w\u0065ights":[10]"#,
    );
    let good = file(r#"{"name":1,"name":"z","line":-1,"line":null}"#, &twice);
    let text = format!(r#"{{"$schema":1,"shared":{{"frames":[7]}},"profiles":[{{}}],{}"#, &good[1..]);
    assert_eq!(folded(&read(text)), ["z 10"]);
    assert_refused(
        format!(r#"{},"shared":{{}}}}"#, &good[..good.len() - 1]),
        "`shared.frames` must be an array",
    );
}

#[test]
fn null_is_absent_but_empty_and_zero_are_not() {
    let frames = r#"{"name":"f","file":null,"line":null,"col":null},{"name":"f"},{"name":"f","file":"","line":0,"col":0}"#;
    let zero = Identity { name: "f", file: Some(""), line: Some(0), col: Some(0) };
    assert_eq!(identities(&read(file(frames, &sampled("", "")))), [Identity::named("f"), zero]);
}

#[test]
fn lines_are_definitions_only_where_the_exporter_is_known_to_write_those() {
    let good = file(FRAMES, &sampled("", ""));
    let meaning = |exporter| read(format!(r#"{{"exporter":"{exporter}",{}"#, &good[1..])).line_meaning;
    assert_eq!(
        ["pyinstrument", "py-spy@0.4.4"].map(meaning),
        [LineMeaning::Definition, LineMeaning::AsWritten]
    );
}

#[test]
fn the_schema_is_required() {
    let good = file(FRAMES, &sampled("", ""));
    assert_refused(good.replace("$schema", "x"), "`$schema` is missing");
    assert_refused(good.replace("speedscope.app", "example.com"), "a speedscope file's must be");
}

#[test]
fn lines_and_columns_are_non_negative_integers() {
    for bad in [r#""line":-1"#, r#""line":1.5"#, r#""col":"3""#, r#""col":9007199254740992"#] {
        let text = file(&format!(r#"{{"name":"a"}},{{"name":"b",{bad}}}"#), &sampled("", ""));
        assert_refused(&text, "frame 1: `");
        assert_refused(&text, "it must be a non-negative integer");
    }
    assert_refused(file(r#"{"file":"a"}"#, &sampled("", "")), "frame 0: `name` is missing");
}

#[test]
fn every_profiles_metadata_is_validated() {
    for (bad, expected) in [
        (r#""type":"other""#, "`type` is the string `other`"),
        (r#""name":null"#, "`name` is missing"),
        (r#""unit":"hours""#, "`unit` is the string `hours`"),
        (r#""startValue":"0""#, "`startValue` is the string `0`; it must be a number"),
        (r#""startValue":11"#, "`endValue` (10) is less than `startValue` (11)"),
        (r#""endValue":1.7e18"#, "`endValue` is 1700000000000000000; it must be within"),
        (r#""unit":"seconds","endValue":1e13"#, "`endValue` is 10000000000000; it must be within"),
    ] {
        let profiles = format!("{},{}", sampled("", ""), profile("sampled", bad));
        assert_refused(file(FRAMES, &profiles), &format!("profile 1: {expected}"));
    }
    assert_refused(file(FRAMES, ""), "at least one profile");
}

#[test]
fn the_active_profile_must_exist() {
    let two = file(FRAMES, &format!("{0},{0}", sampled("", "")));
    let with = |index| format!(r#"{{"activeProfileIndex":{index},{}"#, &two[1..]);
    assert_eq!(read(with(1)).active_thread, Some(1));
    assert_refused(with(2), "`activeProfileIndex` is 2; it must be from 0 to 1");
}

#[test]
fn bad_samples_are_a_fault_of_their_profile_alone() {
    assert_fault(&profile("sampled", r#""samples":[[0]]"#), "`weights` must be an array");
    assert_fault(&profile("sampled", r#""weights":[]"#), "`samples` must be an array");
    assert_fault(&sampled("[0],[0]", "1"), "one weight per stack");
    assert_fault(&sampled("[0],[0]", "1,\"2\""), "sample 1: the weight is the string `2`");
    assert_fault(&sampled("[0]", "null"), "sample 0: the weight is null");
    assert_fault(&sampled("[0]", "1e999"), "sample 0: the weight is not finite");
    assert_fault(&sampled("[0],[0]", "5,-1"), "sample 1: the weight is -1; it must not be negative");
    assert_fault(&sampled("[0]", "9007199254740992"), "must be at most 2^53 − 1");
    assert_fault(&sampled("[0],[0]", "9007199254740991,1"), "sample 1: the sum of the weights passes");
    assert_fault(
        &profile("sampled", r#""unit":"seconds","samples":[[]],"weights":[1e13]"#),
        "at most 2^53 − 1",
    );
    assert_fault(&sampled("[0],0", "1,1"), "sample 1: the stack must be an array");
    assert_fault(&sampled("[0],[0,3,1]", "1,0"), "sample 1: frame index 3 is out of range");
    assert_fault(&sampled("[5000000000]", "1"), "frame index 5000000000 is out of range");
    assert_fault(&sampled("[-1]", "1"), "a frame index is -1");
    assert_fault(&sampled("[[0]],[[0]]", "1,1"), "sample 0: a frame index is an array");
}

#[test]
fn bad_events_are_a_fault_of_their_profile_alone() {
    assert_fault(&evented("O0@-1 C0@1"), "event 0 is at -1, outside the profile's bounds of 0 to 10");
    assert_fault(&evented("O0@1 C0@11"), "event 1 is at 11, outside");
    assert_fault(&evented("O0@5 C0@4"), "event 1 is at 4, after one at 5");
    assert_fault(&evented("O0@1 O1@2 C1@3"), "event 0 opens `a`, which is never closed");
    assert_fault(&evented("C0@1"), "event 0 closes `a`, but no frame is open");
    assert_fault(
        &evented("O0@1 O1@1 C0@2"),
        "event 2 closes `a` (frame 0), but `b` (frame 1) is the open frame",
    );
    assert_fault(&evented("O0@1 C2@2"), "event 1 closes `a` (frame 2), but `a` (frame 0)");
    assert_fault(&evented("O3@1"), "frame index 3 is out of range");
    assert_fault(&evented("X0@1"), "event 0 must be an object whose `type`");
    assert_fault(&evented("O0@null"), "event 0 must have a number as its `at`");
    assert_fault(&profile("evented", r#""events":[],"startValue":-9e15,"endValue":9e15"#), "passes 2^53 − 1");
}

#[test]
fn a_file_larger_than_the_window_with_a_very_deep_stack_is_read_whole() {
    let samples = format!("{}[{}1]", "[0,1,0],[0,1],".repeat(30_000), "0,".repeat(100_000));
    let read = read(file(FRAMES, &sampled(&samples, &format!("{}4", "1,0.5,".repeat(30_000)))));
    let deep = format!("{}b 4", "a;".repeat(100_000));
    assert_eq!(folded(&read), [&deep, "a;b 15000", "a;b;a 30000"]);
}
