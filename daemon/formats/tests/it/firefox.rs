use flameline_model::{Counts, Identity, Metric, Timing, Unit};

use crate::support::*;

const VERSIONS: [u32; 6] = [49, 56, 58, 60, 66, 70];

fn processed(version: u32) -> String {
    fixture_text(&format!("firefox/processed-{version}.json"))
}

#[test]
fn every_layout_gives_the_same_profile() {
    for version in VERSIONS {
        let profile = read(processed(version));
        assert_eq!(profile.value_types(), ["time", "samples", "cpu", "alloc_space"], "version {version}");
        let main = |value_type| folded_thread(&profile, "GeckoMain", value_type);
        assert_eq!(main("time"), [" 2", "main 2", "main;parse 2", "main;parse;sqrt 6"]);
        assert_eq!(main("cpu"), ["main 500", "main;parse;sqrt 1500"]);
        assert_eq!(main("alloc_space"), ["main;parse 64"]);
        assert_eq!(folded_thread(&profile, "Worker", "samples"), ["crunch 1", "crunch;crunch 1"]);

        let thread = &profile.threads[0];
        assert_eq!(thread.timing, Timing::At(vec![0.0, 1.0, 2.0, 4.0, 6.0]));
        assert_eq!(thread.columns[0].counts, Counts::Given(vec![1.0, 0.0, 3.0, 1.0, 1.0]));
        assert_eq!(frames(&profile, thread.stacks[2]), ["main :3", "parse :12", "sqrt"]);
        assert_eq!((profile.threads[1].pid, profile.threads[1].tid), (Some(10), Some(11)));
        let parse = Identity { name: "parse", file: Some("app.js"), line: Some(10), col: Some(15) };
        assert_eq!(profile.identity(function(&profile, "parse")), parse);
        assert_eq!(profile.module(function(&profile, "sqrt")), Some("libm.so.6"));
        let (times_ms, values) = (vec![0.0, 2.0, 4.0], vec![1000.0, 1500.0, 1200.0]);
        assert_eq!(
            profile.metrics,
            [Metric { name: "malloc (pid 10)".into(), unit: Unit::Bytes, times_ms, values }]
        );
    }
}

#[test]
fn times_may_be_steps() {
    let profile = read(processed(70).replace(r#""time":[101,103]"#, r#""timeDeltas":[101,2]"#));
    assert_eq!(profile.threads[1].timing, Timing::At(vec![1.0, 3.0]));
}

#[test]
fn times_too_large_to_subtract_are_none() {
    let profile = read(processed(70).replace(r#""time":[101,103]"#, r#""time":[-1e308,1e308]"#));
    assert_eq!((&profile.threads[1].timing, profile.duration_ms), (&Timing::Unknown, Some(6.0)));
}

#[test]
fn a_weight_may_be_a_time_or_a_size() {
    let weighed = |kind: &str| {
        processed(70).replace(
            r#""weightType":"samples","weight":null"#,
            &format!(r#""weightType":"{kind}","weight":[5,7]"#),
        )
    };
    assert_eq!(
        folded_thread(&read(weighed("tracing-ms")), "Worker", "traced"),
        ["crunch 5", "crunch;crunch 7"]
    );
    assert_eq!(read(weighed("bytes")).threads[1].column("bytes").unwrap().unit, Unit::Bytes);
    assert_refused(weighed("joules"), "thread `Worker`: the weight type `joules`");
}

#[test]
fn another_version_says_what_to_do() {
    let as_version =
        |version: &str| processed(70).replace(r#"Version":70"#, &format!(r#"Version":{version}"#));
    assert_refused(
        as_version("46"),
        "older than the versions 47 to 70 that Flameline reads; record it again",
    );
    assert_refused(
        as_version("71"),
        "newer than the versions 47 to 70 that Flameline reads; update Flameline",
    );
    assert_refused(
        fixture_text("firefox/gecko.json").replacen(r#""version": 33"#, r#""version": 37"#, 1),
        "version 37 of the raw Gecko format, newer",
    );
}

#[test]
fn bare_addresses_name_their_module_and_build() {
    let profile = read(fixture("firefox/samply.json"));
    assert_eq!(profile.threads.len(), 1, "a thread with no samples is left out");
    assert!(folded(&profile).contains(&"0x27249 in libc.so.6@EC61AC93;0x1172 in w@58E3866E 20".into()));
    assert_eq!(profile.module(function(&profile, "0x1172 in w@58E3866E")), Some("w"));
    assert_eq!(codes(&profile.warnings), ["unsymbolicated"]);
    assert!(
        profile.warnings[0].message.starts_with("6 of 17 functions")
            && profile.warnings[0].message.contains("samply load")
    );
}

#[test]
fn a_raw_profile_has_locations_in_its_strings() {
    let profile = read(fixture("firefox/gecko.json"));
    let expected = [" 0.5", "0x10 in libxul.so@ABCDEF01;draw 0.5", ";parse 1", "Reflow page (2) 0.5"];
    assert_eq!(folded(&profile), expected);
    let parse = Identity {
        name: "parse",
        file: Some("https://example.com:8080/app.js"),
        line: Some(10),
        col: Some(15),
    };
    assert_eq!(profile.identity(function(&profile, "parse")), parse);
    assert_eq!(profile.identity(function(&profile, "")).file, Some("https://example.com/main.js"));
    assert_eq!(frames(&profile, profile.threads[0].stacks[1]), ["", "parse :12"]);
    assert_eq!(profile.metrics[0].values, [100.0, 40.0]);
}

#[test]
fn a_child_process_shares_the_clock() {
    // It started 100 ms after its parent, whose first sample is at 5 ms.
    assert_eq!(read(fixture("firefox/gecko.json")).threads[1].timing, Timing::At(vec![96.0]));
}

#[test]
fn a_bad_index_or_a_cycle_is_refused() {
    let broken = |version, from: &str, to: &str| processed(version).replace(from, to);
    assert_refused(
        broken(70, r#""stack":[4,5]"#, r#""stack":[4,6]"#),
        "thread `Worker`: `stack[1]` is 6, but must be an index below 6",
    );
    assert_refused(broken(70, r#""prefixOffset":[0,1"#, r#""prefixOffset":[0,2"#), "`prefixOffset[1]` is 2");
    assert_refused(broken(60, r#""prefix":[null,0"#, r#""prefix":[1,0"#), "`prefix[0]` is 1");
    assert_refused(broken(70, r#""prefixOffset""#, r#""other""#), "one prefix for each frame");
}

#[test]
fn a_negative_weight_is_its_threads_fault() {
    let profile = read(processed(70).replace("[1,3,1,1]", "[1,-3,1,1]"));
    assert!(profile.threads[0].fault.as_ref().unwrap().contains("sample 1: its `time` weight is -6"));
    assert_eq!(profile.threads[1].fault, None);
}
