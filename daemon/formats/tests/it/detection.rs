//! Formats are told apart by content.

use crate::support::{assert_refused, codes, folded, read};

const V8: &str = r#"{"nodes":[{"id":1,"callFrame":{"functionName":"f"}}],"startTime":0,"endTime":5,"samples":[1],"timeDeltas":[0]}"#;

#[test]
fn the_telling_key_may_come_after_much_else() {
    let filler = r#"{"nodes":"]}\"","x":[1.5e3,null]},"#.repeat(20_000);
    let profile = read(format!(r#"{{"notes":[{filler}0],{}"#, &V8[1..]));
    assert_eq!((profile.format, folded(&profile)), ("cpuprofile", vec!["f 5".to_owned()]));
}

#[test]
fn json_may_be_indented_below_blank_lines() {
    let value: serde_json::Value = serde_json::from_str(V8).unwrap();
    let profile = read(format!("\n \n  {value:#}\n\n").replace('\n', "\r\n"));
    assert_eq!(folded(&profile), ["f 5"]);
    assert_eq!(profile.warnings, []);
}

#[test]
fn a_banner_above_json_is_skipped_and_reported() {
    let profile = read(format!("\n> shop@1.0.0 profile 2\n{{\"level\":30}}\n[info] done\n\n{V8}"));
    assert_eq!(folded(&profile), ["f 5"]);
    assert_eq!(codes(&profile.warnings), ["skipped-lines"]);
    assert_eq!(profile.warnings[0].message, "skipped 3 lines above the JSON; the first is line 2");
}

#[test]
fn folded_stacks_may_start_like_json_or_markup() {
    for name in
        ["[unknown]", "{main}", "{}", "[]", "{\"a\":1}", "{\"a", "[{x}]", "<svg onload=x>", "<html>", "a\0b"]
    {
        assert_eq!(folded(&read(format!("{name};f 2\n"))), [format!("{name};f 2")]);
    }
}

#[test]
fn json_below_folded_stacks_is_only_a_skipped_line() {
    assert_eq!(folded(&read("a;b 2\n{\"nodes\":3}\n")), ["a;b 2"]);
}

#[test]
fn other_json_is_not_taken_for_folded_stacks() {
    for text in
        ["{\n  \"size\": 5\n}\n", "banner\n{\n  \"size\": 5\n}\n", "{}", "[\n  1,\n  2\n]\n", "{\"a\": 5\n}"]
    {
        assert_refused(text, "not a profile");
    }
    assert_refused("{\n  \"size\": 5\n", "line 3, column 1: the JSON ends too early");
}

#[test]
fn a_syntax_error_names_its_line_and_column_far_into_a_file() {
    let blank = "\n".repeat(300_000);
    assert_refused(format!("{{\"nodes\":[],{blank}  \"a\": tru}}"), "line 300001, column 11: expected ident");
    assert_refused(format!("{V8} x"), "text follows the end of the JSON");
}

#[test]
fn an_unknown_value_may_be_nested_deeply() {
    let deep = format!("{}{}", "[{\"\":".repeat(50_000), "}]".repeat(50_000)).replace(":}", ":0}");
    assert_eq!(folded(&read(format!(r#"{{"":{deep},{}"#, &V8[1..]))), ["f 5"]);
}

#[test]
fn a_known_file_is_named_with_the_command_that_makes_a_readable_one() {
    assert_refused(b"PERFILE2h\0\0\0\0\0\0\0", "perf script -i FILE");
    assert_refused(r#"{"snapshot":{"meta":{"node_fields":[]}},"nodes":[1,2]}"#, "node --heap-prof");
    assert_refused("<?xml version=\"1.0\"?>\n<!DOCTYPE svg>\n<svg>\nvar x = 1\n</svg>", "an SVG picture");
    assert_refused("<!DOCTYPE HTML>\n<html><svg></svg></html>", "an HTML page");
    assert_refused(r#"{"recording":{"events":[]}}"#, "open the .jfr file itself");
    assert_refused(r#"{"linux-perf-json-version":1,"samples":[]}"#, "perf script");
    assert_refused(format!("{:\0<257}ustar\0a;b 1\nc 2\n", "a.folded"), "tar -xf");
    assert_refused(b"{)\x03z\x04a.py...)\x01z\x0b__sampled__T0", "--collapsed");
    assert_refused(b"\x0a\x04\x18\x00\x50\x01".repeat(5), "traceconv json");
    assert_refused("heap profile: 1: 2 [3: 4] @ heap/1048576\n", "go tool pprof -proto");
    assert_refused(b"a\0;\0b\0 \x001\0", "UTF-16 text with no byte order mark");
}

#[test]
fn anything_else_is_no_profile() {
    assert_refused("", "the file is empty");
    assert_refused("\n \r\n", "the file is empty");
    assert_refused("\nDear reader,\nhello.\n", "line 2 is the first");
    assert_refused(b"\x89PNG\r\n\x1a\n\0\0 5\n", "in no known format");
}

#[test]
fn a_file_with_no_samples_measures_time() {
    for text in [r#"{"traceEvents":[]}"#, "# ========\n# captured on : Monday\n#\n"] {
        assert_eq!(read(text).value_types(), ["time"]);
    }
}
