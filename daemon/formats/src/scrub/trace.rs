//! What is kept of V8's profiles and of trace events. An event's `args` may hold requests, queries and screenshots.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::json::Rule::{self, Chosen, If, Keys, Whole};
use super::json::rewrite;
use crate::secrets::Masks;
use crate::{Result, detect};

pub(super) static V8: Rule = Keys(&[
    (&["nodes", "head", "samples", "timeDeltas", "timestamps", "startTime", "endTime", "source"], &Whole),
    (&["cpuProfile", "profile"], &V8),
]);

static FILE: Rule = Keys(&[
    (&["traceEvents"], &EVENT),
    (&["samples"], &BARE),
    (&["stackFrames"], &Keys(&[(&["*"], &Keys(&[(STACK_FRAME, &Whole)]))])),
]);

const STACK_FRAME: &[&str] = &["name", "category", "parent", "line", "column", "funcLine", "funcColumn"];
const FIELDS: &[&str] = &["ph", "name", "cat", "pid", "tid", "ts", "dur", "tdur", "id", "sf"];

static EVENT: Rule = Chosen(rule_of_event);
static BARE: Rule = Keys(&[(FIELDS, &Whole)]);
static LOCATED: Rule = Keys(&[(FIELDS, &Whole), (&["args"], &Keys(&[(&["filename", "line"], &Whole)]))]);
static SUMMARY: Rule = Keys(&[(FIELDS, &Whole), (&["args"], &Keys(&[(&["avg ms"], &If(is_number))]))]);
static NAMING: Rule = Keys(&[(FIELDS, &Whole), (&["args"], &Keys(&[(&["name"], &Whole)]))]);
static COUNTER: Rule = Keys(&[(FIELDS, &Whole), (&["args"], &Keys(&[(&["*"], &If(is_number))]))]);
static SAMPLES: Rule = Keys(&[(FIELDS, &Whole), (&["args"], &Keys(&[(&["data"], &V8)]))]);

pub(super) fn scrub(bytes: &[u8], masks: &Masks) -> Result<Option<Vec<u8>>> {
    let is_bare_list = bytes[detect::json_start(bytes)?] == b'[';
    let kept = rewrite(bytes, if is_bare_list { &EVENT } else { &FILE }, masks)?;
    // An empty list would be of no format.
    Ok(kept.map(|kept| if kept == b"[]" { br#"{"traceEvents":[]}"#.to_vec() } else { kept }))
}

fn rule_of_event(event: &[u8]) -> Option<&'static Rule> {
    #[derive(Deserialize)]
    struct Event {
        ph: String,
        #[serde(default)]
        name: Value,
    }
    #[derive(Deserialize)]
    struct Located {
        #[serde(rename = "args")]
        _args: Location,
    }
    #[derive(Deserialize)]
    struct Location {
        #[serde(rename = "filename")]
        _file: IgnoredAny,
        #[serde(rename = "line")]
        _line: u64,
    }

    let Event { ph, name } = serde_json::from_str(&String::from_utf8_lossy(event)).ok()?;
    match (ph.bytes().next()?, name.as_str().unwrap_or_default()) {
        (b'M', "thread_name" | "process_name") => Some(&NAMING),
        (b'P', "Profile" | "ProfileChunk") | (b'I' | b'i', "CpuProfile") => Some(&SAMPLES),
        (b'C', _) => Some(&COUNTER),
        // clang's summaries, and its time in headers.
        (b'X', name) if name.starts_with("Total ") => Some(&SUMMARY),
        (b'b' | b'e', "Source") => Some(&BARE),
        (b'B' | b'X', _) if serde_json::from_slice::<Located>(event).is_ok() => Some(&LOCATED),
        (b'B' | b'E' | b'X' | b'P', _) => Some(&BARE),
        _ => None,
    }
}

/// Some producers write a counter's number as a string.
fn is_number(value: &[u8]) -> bool {
    str::from_utf8(value).is_ok_and(|text| text.trim_matches('"').parse::<f64>().is_ok())
}
