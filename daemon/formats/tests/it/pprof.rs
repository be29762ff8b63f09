//! pprof, from messages spelled out by their field numbers.

use flameline_model::{Counts, FunctionId, Identity, Profile, Unit};
use prost::encoding::encode_varint;

use crate::support::*;

const STRINGS: &[&str] = &[
    "",
    "samples",
    "count",
    "cpu",
    "nanoseconds",
    "main",
    "inlined",
    "a.go",
    "/bin/app",
    "thread name",
    "worker",
    "tid",
    "alloc_space",
    "bytes",
    "lock_time",
    "inuse_space",
    "pprof::base",
    "inl.*",
    "(",
];

fn text(value: &str) -> i64 {
    STRINGS.iter().position(|&known| known == value).unwrap() as i64
}

/// Integer fields, by number.
fn numbers(fields: &[(u64, i64)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &(number, value) in fields {
        encode_varint(number << 3, &mut bytes);
        encode_varint(value as u64, &mut bytes);
    }
    bytes
}

fn nested(number: u64, parts: &[Vec<u8>]) -> Vec<u8> {
    let (mut bytes, body) = (Vec::new(), parts.concat());
    encode_varint(number << 3 | 2, &mut bytes);
    encode_varint(body.len() as u64, &mut bytes);
    [bytes, body].concat()
}

fn value_type(number: u64, name: &str, unit: &str) -> Vec<u8> {
    nested(number, &[numbers(&[(1, text(name)), (2, text(unit))])])
}

fn sample(locations: &[i64], values: &[i64], labels: &[&[(u64, i64)]]) -> Vec<u8> {
    let fields: Vec<_> =
        locations.iter().map(|&id| (1, id)).chain(values.iter().map(|&value| (2, value))).collect();
    nested(2, &[numbers(&fields), labels.iter().flat_map(|label| nested(3, &[numbers(label)])).collect()])
}

/// Location 10 is `main`, 20 is `inlined` within `main`, and 30 has no symbol.
fn file(parts: &[Vec<u8>]) -> Vec<u8> {
    let line = |function, line| nested(4, &[numbers(&[(1, function), (2, line)])]);
    let tables = [
        nested(3, &[numbers(&[(1, 1), (5, text("/bin/app"))])]),
        nested(4, &[numbers(&[(1, 10)]), line(700, 0)]),
        nested(4, &[numbers(&[(1, 20)]), line(9, 21), line(700, 5)]),
        nested(4, &[numbers(&[(1, 30), (2, 1), (3, 0x4a10)])]),
        nested(5, &[numbers(&[(1, 700), (2, text("main")), (4, text("a.go")), (5, 3)])]),
        nested(5, &[numbers(&[(1, 9), (3, text("inlined"))])]),
    ];
    let strings = STRINGS.iter().flat_map(|string| nested(6, &[string.as_bytes().to_vec()])).collect();
    [parts.concat(), tables.concat(), strings].concat()
}

fn counts() -> Vec<u8> {
    value_type(1, "samples", "count")
}

fn column(profile: &Profile, value_type: &str) -> Vec<String> {
    folded_column(profile, &profile.threads[0], profile.threads[0].column(value_type).unwrap())
}

#[test]
fn the_leaf_comes_first_and_inlined_functions_are_frames() {
    let profile = read(file(&[
        counts(),
        sample(&[30, 20, 10], &[2], &[]),
        sample(&[10], &[1], &[]),
        sample(&[], &[4], &[]),
    ]));
    assert_eq!(folded(&profile), [" 4", "main 1", "main;main;inlined;0x4a10 in app 2"]);
    assert_eq!(
        identities(&profile)[0],
        Identity { name: "main", file: Some("a.go"), line: Some(3), col: None }
    );
    let frames =
        profile.frames_of(profile.threads[0].stacks[0]).map(|frame| (frame.line, frame.inline_depth));
    assert_eq!(frames.collect::<Vec<_>>(), [(None, 0), (Some(21), 1), (Some(5), 0), (None, 0)]);
    assert_eq!(
        (profile.module(FunctionId(2)), codes(&profile.warnings)),
        (Some("/bin/app"), vec!["unsymbolicated"])
    );
}

#[test]
fn every_value_type_is_kept_and_the_last_is_the_default_unless_one_is_named() {
    let parts = [
        counts(),
        value_type(1, "cpu", "nanoseconds"),
        value_type(1, "alloc_space", "bytes"),
        sample(&[10], &[2, 50, 64], &[]),
    ];
    let profile = read(file(&parts));
    assert_eq!(profile.default_value_type.as_deref(), Some("alloc_space"));
    let columns = profile.threads[0]
        .columns
        .iter()
        .map(|column| (column.unit, column.weights[0], column.counts.clone()));
    let expected = [
        (Unit::Count, 2.0, Counts::Weights),
        (Unit::Nanoseconds, 50.0, Counts::Given(vec![2.0])),
        (Unit::Bytes, 64.0, Counts::Unknown),
    ];
    assert_eq!(columns.collect::<Vec<_>>(), expected);
    let named = read(file(&[parts.concat(), numbers(&[(14, text("cpu")), (10, 2_000_000)])]));
    assert_eq!((named.default_value_type.as_deref(), named.duration_ms), (Some("cpu"), Some(2.0)));
}

#[test]
fn counts_become_time_where_there_is_a_period() {
    let profile = read(file(&[
        counts(),
        sample(&[10], &[3], &[]),
        value_type(11, "cpu", "nanoseconds"),
        numbers(&[(12, 1000)]),
    ]));
    assert_eq!(profile.default_value_type.as_deref(), Some("cpu"));
    assert_eq!([column(&profile, "cpu"), column(&profile, "samples")], [["main 3000"], ["main 3"]]);
}

#[test]
fn labels_name_threads() {
    let name = [(1, text("thread name")), (2, text("worker"))];
    let tid = |id| [(1, text("tid")), (3, id)];
    let other = [(1, text("bytes")), (3, 64)];
    let samples = [
        sample(&[10], &[1], &[&name, &tid(7)]),
        sample(&[10], &[2], &[&tid(8)]),
        sample(&[10], &[4], &[&other]),
    ];
    let profile = read(file(&[counts(), samples.concat(), sample(&[10], &[8], &[&other, &tid(7), &name])]));
    let threads = profile
        .threads
        .iter()
        .map(|thread| (&*thread.name, thread.tid, thread.columns[0].weights.iter().sum()));
    assert_eq!(
        threads.collect::<Vec<_>>(),
        [("worker", Some(7), 9.0), ("thread 8", Some(8), 2.0), ("unlabelled", None, 4.0)]
    );
}

#[test]
fn labels_are_kept_in_any_order() {
    let (name, size) =
        ([(1, text("main")), (2, text("worker"))], [(1, text("cpu")), (3, 64), (4, text("bytes"))]);
    let samples =
        [&[][..], &[&name[..], &size], &[], &[&size, &name]].map(|labels| sample(&[10], &[1], labels));
    let profile = read(file(&[counts(), samples.concat()]));
    let both = "cpu=64bytes main=worker";
    assert_eq!(labels(&profile, &profile.threads[0]), ["", both, "", both]);
    assert_eq!(profile.label_sets.len(), 2);
}

#[test]
fn negative_values_are_the_baseline_of_a_difference() {
    let profiles = try_read(file(&[
        counts(),
        sample(&[10], &[-3], &[]),
        sample(&[10], &[5], &[]),
        sample(&[30], &[-1], &[]),
    ]))
    .unwrap();
    assert_eq!(folded(&profiles.baseline.unwrap()), ["0x4a10 in app 1", "main 3"]);
    assert_eq!(folded(&profiles.current), ["main 5"]);
    assert_eq!(profiles.if_one_side.unwrap().message, "the negative values of `samples` were left out");
    let base = [(1, text("pprof::base")), (2, text("main"))];
    let labelled = try_read(file(&[counts(), sample(&[10], &[-3], &[&base])])).unwrap();
    assert!(labelled.baseline.is_some() && labelled.if_one_side.is_none());
}

#[test]
fn dropped_frames_take_their_callees_along_unless_they_are_kept_or_roots() {
    let with = |fields: &[(u64, i64)]| read(file(&[counts(), sample(&[30, 20], &[2], &[]), numbers(fields)]));
    let whole = ["main;inlined;0x4a10 in app 2"];
    assert_eq!(folded(&with(&[(7, text("inl.*"))])), ["main 2"]);
    assert_eq!(folded(&with(&[(7, text("inl.*")), (8, text("inlined"))])), whole);
    assert_eq!(folded(&with(&[(7, text("main"))])), whole);
    assert_eq!(codes(&with(&[(7, text("("))]).warnings), ["unsymbolicated", "invalid-pattern"]);
}

#[test]
fn an_address_counts_from_the_start_of_its_binary() {
    let mapping =
        nested(3, &[numbers(&[(1, 2), (2, 0x7000), (3, 0x9000), (4, 0x1000), (5, text("/bin/app"))])]);
    let location = |id, address| nested(4, &[numbers(&[(1, id), (2, 2), (3, address)])]);
    let parts = [counts(), mapping, location(40, 0x7123), location(41, 0x55), sample(&[40, 41], &[1], &[])];
    assert_eq!(folded(&read(file(&parts))), ["0x55 in app;0x1123 in app 1"]);
}

#[test]
fn dotnets_exporters_use_function_0_and_end_in_an_empty_value_type() {
    let with_last = |name| {
        let types = [
            value_type(1, "cpu", "nanoseconds"),
            value_type(1, "alloc_space", "bytes"),
            value_type(1, name, "nanoseconds"),
        ];
        let function = nested(5, &[numbers(&[(2, text("worker"))])]);
        let location = nested(4, &[numbers(&[(1, 40)]), nested(4, &[])]);
        read(file(&[types.concat(), function, location, sample(&[30, 40], &[5, 8, 0], &[])]))
    };
    let profile = with_last("lock_time");
    assert_eq!(
        (profile.default_value_type.as_deref(), folded(&profile)),
        (Some("cpu"), vec!["worker;0x4a10 in app 5".into()])
    );
    assert_eq!(with_last("inuse_space").default_value_type.as_deref(), Some("inuse_space"));
}

#[test]
fn a_profile_with_no_samples_opens() {
    assert_eq!(folded(&read(file(&[counts()]))), [""; 0]);
}

#[test]
fn a_broken_reference_is_named() {
    assert_refused(file(&[counts(), sample(&[11], &[1], &[])]), "sample 0: location 11 does not exist");
    assert_refused(
        file(&[counts(), sample(&[10], &[1, 2], &[])]),
        "sample 0: it has 2 values, but the profile has 1",
    );
    assert_refused(
        file(&[counts(), nested(5, &[numbers(&[(1, 4), (2, 99)])])]),
        "function 4: string 99 is out of range",
    );
    assert_refused(file(&[counts(), nested(4, &[numbers(&[(1, 10)])])]), "two locations have the id 10");
    let whole = file(&[counts(), sample(&[10], &[1], &[])]);
    assert_refused(&whole[..whole.len() - 2], "the pprof data is cut short or corrupt");
}
