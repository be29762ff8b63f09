//! The files are written by OpenTelemetry's own bindings; `fixtures/formats/otlp/make.py` says what they hold.

use flameline_model::{Identity, Timing};

use crate::support::*;

fn prefixed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_be_bytes(), message].concat()
}

#[test]
fn every_layout_gives_the_same_profile() {
    for name in ["1.8", "1.9", "1.10"]
        .iter()
        .flat_map(|version| ["pb", "json"].map(|kind| format!("otlp/v{version}.{kind}")))
    {
        let profile = read(fixture(&name));
        assert_eq!(profile.value_types(), ["cpu", "samples", "alloc_space"], "{name}");
        assert_eq!(folded_thread(&profile, "worker", "samples"), ["main 2", "main;parse;peek 3"], "{name}");
        assert_eq!(folded_thread(&profile, "worker", "cpu"), ["main 20000000", "main;parse;peek 30000000"]);
        assert_eq!(folded_thread(&profile, "reader", "samples"), ["main;0x4a10 in libc.so.6 1"]);
        assert_eq!(folded_thread(&profile, "", "alloc_space"), ["main;parse;peek 4096"]);

        let worker = &profile.threads[0];
        assert_eq!((worker.tid, &worker.timing), (Some(7), &Timing::At(vec![0.0, 10.0, 30.0, 40.0])));
        assert_eq!(frames(&profile, worker.stacks[0]), ["main :5", "parse :12", "+peek :21"]);
        assert_eq!(labels(&profile, worker), ["thread.id=7 thread.name=worker"; 4]);
        let parse = Identity { name: "parse", file: Some("app.go"), line: Some(10), col: None };
        assert_eq!(profile.identity(function(&profile, "parse")), parse);
        assert_eq!((profile.duration_ms, codes(&profile.warnings)), (Some(100.0), vec!["unsymbolicated"]));
    }
}

#[test]
fn field_2_is_values_in_1_9_and_attributes_in_1_10() {
    assert_eq!(folded_thread(&read(fixture("otlp/v1.9-field-2.pb")), "", "samples"), ["main 3"]);
    assert_eq!(folded_thread(&read(fixture("otlp/v1.10-field-2.pb")), "reader", "samples"), ["main 1"]);
}

#[test]
fn an_older_layout_gets_a_message() {
    for bytes in [fixture("otlp/v1.7.pb"), fixture("otlp/v1.7.json"), prefixed(&fixture("otlp/v1.7.pb"))] {
        assert_refused(bytes, "older than 1.8");
    }
}

#[test]
fn a_collectors_file_holds_many_messages() {
    let protobuf = [prefixed(&fixture("otlp/v1.8.pb")), prefixed(&fixture("otlp/v1.10.pb"))].concat();
    for bytes in [protobuf.clone(), fixture("otlp/v1.10.json").repeat(2)] {
        assert_eq!(folded_thread(&read(bytes), "worker", "samples"), ["main 4", "main;parse;peek 6"]);
    }
    assert_refused(&protobuf[..protobuf.len() - 1], "message 1: it ends too early");
}

#[test]
fn a_sample_that_breaks_a_rule_is_named() {
    let broken = |from: &str, to: &str| fixture_text("otlp/v1.10.json").replace(from, to);
    assert_refused(
        broken(r#""stackIndex": 3"#, r#""stackIndex": 4"#),
        "profile 0: sample 2: stack 4 is out of range",
    );
    assert_refused(broken(r#"["2"]"#, r#"["2", "2"]"#), "sample 1: it has 2 values and 1 timestamps");
    assert_refused(broken("[3, 1]", "[9, 1]"), "stack 3: location 9 is out of range");
    assert!(
        read(broken(r#"["2"]"#, r#"["-2"]"#)).threads[0]
            .fault
            .as_ref()
            .unwrap()
            .contains("must be 0 or more")
    );
}

#[test]
fn a_cut_message_is_refused() {
    let whole = fixture("otlp/v1.10.pb");
    assert_refused(&whole[..whole.len() - 5], "the OTLP data is cut short or corrupt");
}
