//! What a file holds beside its profile, and the secrets in its URLs.

use std::io::Read;
use std::path::Path;

use flameline_formats::decode;
use flameline_formats::scrub::scrub;
use flameline_model::Progress;
use serde_json::{Value, json};

use crate::support::{files_under, fixture, fixture_text, fixtures, folded, identities, read, try_read};

const SECRET: &str = "hunter2";

fn decoded(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    decode(bytes, u64::MAX, &Progress::default()).unwrap().read_to_end(&mut plain).unwrap();
    plain
}

fn holds(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

/// What is kept of a file that holds [`SECRET`].
#[track_caller]
fn scrubbed(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let bytes = bytes.as_ref();
    let kept = scrub(bytes).unwrap().expect("something is left out");
    assert!(holds(bytes, SECRET) && !holds(&kept, SECRET), "{}", String::from_utf8_lossy(&kept));
    assert_eq!(folded(&read(&kept)), folded(&read(bytes)));
    kept
}

/// Scrubbing checks its own result against the reader, so it fails where a list lacks what a reader uses.
fn assert_all_scrub(folder: &Path) {
    let files = files_under(folder).into_iter().map(|path| (std::fs::read(&path).unwrap(), path));
    let profiles: Vec<_> = files.filter(|(bytes, _)| try_read(bytes).is_ok()).collect();
    let fails = |(bytes, _): &&(Vec<u8>, _)| match scrub(&decoded(bytes)) {
        Ok(Some(kept)) => !scrub(&kept).is_ok_and(|again| again.is_none_or(|again| again == kept)),
        result => result.is_err(),
    };
    let failed: Vec<_> = profiles.iter().filter(fails).map(|(_, path)| path).collect();
    assert!(!profiles.is_empty() && failed.is_empty(), "{failed:#?}");
}

#[test]
fn every_fixture_reads_the_same_when_scrubbed() {
    assert_all_scrub(&fixtures());
    assert_all_scrub(&fixtures().join("../field"));
}

#[test]
#[ignore = "needs the corpus"]
fn other_projects_files_read_the_same_when_scrubbed() {
    let corpus = std::env::var_os("FLAMELINE_CORPUS").expect("FLAMELINE_CORPUS is set");
    assert_all_scrub(&Path::new(&corpus).join("public"));
}

#[test]
fn a_file_that_is_all_profile_stays_whole() {
    let names =
        ["speedscope/two-profiles.json", "folded/locations.txt", "v8/small.cpuprofile", "pprof/heap.pb"];
    names.iter().for_each(|name| assert_eq!(scrub(&fixture(name)).unwrap(), None, "{name}"));
}

#[test]
fn a_flight_recording_loses_its_environment_properties_and_arguments() {
    let recording = decoded(&fixture("jfr/secrets.jfr.gz"));
    let planted =
        ["hunter2-environment", "hunter2-property", "hunter2-argument", "hunter2-in-a-pooled-string"];
    assert!(planted.iter().all(|secret| holds(&recording, secret)));
    assert!(!folded(&read(scrubbed(recording))).is_empty());
}

#[test]
fn a_trace_loses_its_arguments_and_the_events_that_are_not_read() {
    let events = json!([
        { "ph": "M", "name": "thread_name", "tid": 1, "args": { "name": "ui", "user": SECRET } },
        { "ph": "M", "name": "process_labels", "args": { "labels": SECRET } },
        { "ph": "X", "name": "query", "tid": 1, "ts": 0, "dur": 9, "args": { "sql": SECRET, "filename": SECRET } },
        { "ph": "X", "name": "f", "tid": 1, "ts": 1, "dur": 2, "args": { "filename": "a.py", "line": 3, "x": SECRET } },
        { "ph": "i", "name": SECRET, "tid": 1, "ts": 2 },
        { "ph": "C", "name": "heap", "ts": 2, "args": { "used": 5, "owner": SECRET } },
    ]);
    scrubbed(json!({ "metadata": { "command_line": SECRET }, "traceEvents": events }).to_string());
    let unclosed = format!("logged in as {SECRET}\n{},", events.to_string().strip_suffix(']').unwrap());
    let profile = read(scrubbed(unclosed));
    assert_eq!((&*profile.threads[0].name, &profile.metrics[0].values[..]), ("ui", &[5.0][..]));
}

#[test]
fn perfs_text_loses_its_header_its_side_band_and_a_tracepoints_fields() {
    let kept = scrubbed(
        "# ========\n# cmdline : perf record app --password hunter2\n# ========\nthe program said hunter2\n\
         app 7 1.000000: PERF_RECORD_MMAP2 7/7: r-xp /home/hunter2/lib.so\n\
         app 7 1.500000: sched:sched_process_exec: filename=/bin/hunter2\n\t401000 main+0x1 (/bin/app)\n\
         |12 login(\"hunter2\");\n\n",
    );
    assert_eq!(folded(&read(kept)), ["main 1"]);
}

#[test]
fn a_firefox_profile_loses_its_markers_their_strings_and_its_pages() {
    for (name, strings) in [
        ("firefox/samply.json", "/threads/0/stringArray"),
        ("firefox/processed-70.json", "/shared/stringArray"),
        ("firefox/gecko.json", "/threads/0/stringTable"),
    ] {
        let mut file: Value = serde_json::from_str(&fixture_text(name)).unwrap();
        file.pointer_mut(strings).unwrap().as_array_mut().unwrap().push(SECRET.into());
        file["threads"][0]["markers"] = json!({ "data": [{ "URI": SECRET }] });
        file["pages"] = json!([{ "url": SECRET }]);
        file["meta"]["arguments"] = SECRET.into();
        scrubbed(file.to_string());
    }
}

#[test]
fn a_pprof_file_loses_its_comments() {
    // One more string in field 6, and a comment in field 13.
    scrubbed([&fixture("pprof/heap.pb")[..], b"\x32\x07hunter2\x68\x01"].concat());
}

#[test]
fn otlp_loses_the_attributes_of_its_resources() {
    let mut file: Value = serde_json::from_str(&fixture_text("otlp/v1.10.json")).unwrap();
    let attribute = json!({ "key": "process.command_line", "value": { "stringValue": SECRET } });
    file["resourceProfiles"][0]["resource"] = json!({ "attributes": [attribute] });
    file["resourceProfiles"][0]["scopeProfiles"][0]["profiles"][0]["originalPayload"] = SECRET.into();
    file["dictionary"]["stringTable"].as_array_mut().unwrap().push(SECRET.into());
    scrubbed(file.to_string());
}

#[test]
fn scripts_whose_urls_differ_by_a_secret_stay_apart() {
    let node = |id, url: &str| json!({ "id": id, "callFrame": { "functionName": "f", "url": url } });
    let file = json!({
        "nodes": [
            { "id": 1, "callFrame": { "functionName": "(root)" }, "children": [2, 3] },
            node(2, "https://me:hunter2@cdn/a.js?v=3&sig=hunter2a"),
            node(3, "https://cdn/a.js?v=3&sig=hunter2b"),
        ],
        "samples": [2, 3], "timeDeltas": [0, 5], "startTime": 0, "endTime": 12,
    });
    for bytes in [file.to_string().into_bytes(), scrubbed(file.to_string().replace('/', "\\/"))] {
        let profile = read(bytes);
        let mut files: Vec<_> = identities(&profile).iter().filter_map(|function| function.file).collect();
        files.sort_unstable();
        assert_eq!(files, ["https://cdn/a.js?v=3&sig=***", "https://cdn/a.js?v=3&sig=***2"]);
    }
}

#[test]
fn a_file_that_is_all_profile_still_loses_the_secrets_in_its_urls() {
    scrubbed(format!("main (https://h/a.js?key={SECRET}:1:2);draw (https://me:{SECRET}@h/b.js:3:4) 5\n"));
    let profile = json!({ "type": "sampled", "name": "a", "unit": "none", "startValue": 0, "endValue": 1, "samples": [[0]], "weights": [1] });
    let frames = json!([{ "name": "main", "file": format!("https://h/a.js?key={SECRET}") }]);
    scrubbed(json!({ "$schema": "https://www.speedscope.app/file-format-schema.json", "shared": { "frames": frames }, "profiles": [profile] }).to_string());
}
