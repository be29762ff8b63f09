//! What each key means. TOML and JSON both come through here, as JSON values.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::de::value::{Error as WordError, StringDeserializer};
use serde_json::Value;

use super::{Parsed, Problem, Settings};

pub const KEYS: [&str; 20] = [
    "baseline",
    "current",
    "since",
    "match",
    "basis",
    "metric",
    "thread",
    "baseline-thread",
    "weight",
    "case",
    "unit",
    "normalize",
    "focus",
    "ignore",
    "hide",
    "label",
    "only-my-code",
    "max-input",
    "timeout",
    PATH_MAP,
];

pub(super) const PATH_MAP: &str = "path-map";

/// Reads a client's options. `null`, for the whole or for a key, is the same as leaving it out.
pub fn from_json(options: &Value) -> Result<Parsed, Problem> {
    let mut parsed = Parsed::default();
    match options {
        Value::Null => {}
        Value::Object(entries) => entries.iter().try_for_each(|(key, value)| parsed.add(key, value, None))?,
        other => {
            return Err(Problem { message: format!("settings must be an object, not {other}"), line: None });
        }
    }
    Ok(parsed)
}

/// One of an enumeration's words, in any letter case.
pub fn parse_word<Word: DeserializeOwned>(text: &str) -> Result<Word, String> {
    Word::deserialize(StringDeserializer::<WordError>::new(text.trim().to_lowercase()))
        .map_err(|error| error.to_string().replacen("unknown variant", "unknown value", 1))
}

/// A number of bytes, such as `64MiB`.
pub fn parse_size(text: &str) -> Result<u64, String> {
    match text.trim().parse::<bytesize::ByteSize>() {
        Ok(size) if size.as_u64() > 0 => Ok(size.as_u64()),
        _ => Err(format!("expected a size such as 64MiB or 4GiB, not `{text}`")),
    }
}

/// A length of time, such as `90s` or `5m`. A bare number is seconds.
pub fn parse_timeout(text: &str) -> Result<Duration, String> {
    const LONGEST: Duration = Duration::from_secs(365 * 24 * 60 * 60);
    let words = text.trim().to_lowercase();
    let seconds = words.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| humantime::parse_duration(&words).ok()).filter(|time| !time.is_zero());
    time.map(|time| time.min(LONGEST))
        .ok_or_else(|| format!("expected a time such as 90s or 5m, not `{text}`"))
}

/// The key that `written` means: `Path_Map` and `pathMap` are `path-map`.
pub(super) fn canonical(written: &str) -> Option<&'static str> {
    let letters = |key: &str| key.replace(['-', '_', ' '], "").to_lowercase();
    KEYS.into_iter().find(|key| letters(key) == letters(written))
}

impl Parsed {
    pub(super) fn add(&mut self, written: &str, value: &Value, line: Option<u32>) -> Result<(), Problem> {
        match canonical(written) {
            None => self.warnings.push(Problem { message: unknown_key(written), line }),
            Some(_) if value.is_null() => {}
            Some(key) => assign(&mut self.settings, key, value)
                .map_err(|cause| Problem { message: format!("`{written}`: {cause}"), line })?,
        }
        Ok(())
    }
}

fn assign(settings: &mut Settings, key: &str, value: &Value) -> Result<(), String> {
    let choices = &mut settings.choices;
    match key {
        "baseline" => settings.baseline = Some(side(value)?),
        "current" => settings.current = Some(side(value)?),
        "since" => settings.since = Some(text(value)?),
        "match" => choices.matching = Some(parse_word(&text(value)?)?),
        "basis" => choices.basis = Some(parse_word(&text(value)?)?),
        "metric" => choices.metric = Some(parse_word(&text(value)?)?),
        "thread" => choices.thread = Some(text(value)?),
        "baseline-thread" => choices.baseline_thread = Some(text(value)?),
        "weight" => choices.weight = Some(text(value)?),
        "case" => choices.case = Some(text(value)?),
        "unit" => choices.unit = Some(parse_word(&text(value)?)?),
        "normalize" => choices.normalize = Some(parse_word(&text(value)?)?),
        "focus" => choices.filter.focus = Some(text(value)?),
        "ignore" => choices.filter.ignore = Some(text(value)?),
        "hide" => choices.filter.hide = Some(text(value)?),
        "label" => choices.filter.label = Some(text(value)?),
        "only-my-code" => {
            choices.filter.only_my_code = Some(value.as_bool().ok_or("expected true or false")?)
        }
        "max-input" => settings.max_input = Some(parse_size(&text(value)?)?),
        "timeout" => settings.timeout = Some(parse_timeout(&text(value)?)?),
        _ => settings.path_map.extend(path_map(value)?),
    }
    choices.filter.check().map_err(|error| error.to_string())
}

fn side(value: &Value) -> Result<Vec<String>, String> {
    let arguments = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    arguments.iter().map(text).filter(|argument| !argument.as_ref().is_ok_and(String::is_empty)).collect()
}

fn path_map(value: &Value) -> Result<BTreeMap<String, String>, String> {
    let entries = value.as_object().ok_or("expected a table of recorded paths and the paths here")?;
    let entry = |(from, to): (&String, &Value)| match to {
        Value::String(to) => Ok((without_escapes(from)?, without_escapes(to)?)),
        Value::Object(_) => {
            Err(format!("the path that starts with `{from}` holds a dot, so it needs quotes"))
        }
        other => Err(format!("`{from}` must map to a path in quotes, not to {other}")),
    };
    entries.iter().map(entry).collect()
}

fn text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => without_escapes(text.trim_matches(' ')),
        Value::Number(number) => Ok(number.to_string()),
        other => Err(format!("expected text in quotes, not {other}")),
    }
}

/// `"runs\before.json"` is valid TOML and valid JSON, but holds a backspace where its author meant a folder.
fn without_escapes(text: &str) -> Result<String, String> {
    if text.contains(char::is_control) {
        return Err(format!("{text:?} holds a control character; {BACKSLASH_ADVICE}"));
    }
    Ok(text.to_owned())
}

pub(super) const BACKSLASH_ADVICE: &str = "write a Windows path with / or in 'single quotes'";

fn unknown_key(written: &str) -> String {
    let likeness = |key: &&str| strsim::jaro_winkler(key, &written.to_lowercase());
    match KEYS
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|key| likeness(key) > 0.8)
    {
        Some(near) => format!("`{written}` is not a setting and was ignored; did you mean `{near}`?"),
        None => format!("`{written}` is not a setting and was ignored"),
    }
}
