//! The text of a query: `TYPE{SELECTOR}?from=TIME&until=TIME`.

use std::time::{SystemTime, UNIX_EPOCH};

use flameline_formats::secrets::mask_url;
use prost::Message;

const EXAMPLE: &str =
    r#"pyroscope:process_cpu:cpu:nanoseconds:cpu:nanoseconds{service_name="shop"}?from=now-1h"#;

/// `querier.v1.SelectMergeStacktracesRequest`. `SelectMergeProfileRequest` has the same first five fields.
#[derive(Clone, PartialEq, Message)]
pub(super) struct Request {
    #[prost(string, tag = "1")]
    pub profile_type_id: String,
    #[prost(string, tag = "2")]
    pub label_selector: String,
    /// In milliseconds since 1970, as is `end`.
    #[prost(int64, tag = "3")]
    pub start: i64,
    #[prost(int64, tag = "4")]
    pub end: i64,
    #[prost(int64, optional, tag = "5")]
    pub max_nodes: Option<i64>,
    #[prost(int32, tag = "6")]
    pub format: i32,
}

/// The query as it may be shown. Its selector and its times stay as typed; a key put in it by mistake is hidden.
pub fn label(query: &str) -> String {
    let (series, range) = split(query);
    let (profile_type, selector) = series.split_at(series.find('{').unwrap_or(series.len()));
    let shown = |pair: &str| match pair.split_once('=') {
        Some(("from" | "until" | "to", time)) if parse_time(time, i64::MAX).is_ok() => pair.to_owned(),
        _ => mask_url(&format!("?{pair}"))[1..].to_owned(),
    };
    let pairs =
        range.strip_prefix('?').map(|pairs| pairs.split('&').map(shown).collect::<Vec<_>>().join("&"));
    let range = pairs.map_or_else(String::new, |pairs| format!("?{pairs}"));
    format!("{}{selector}{range}", mask_url(&format!("pyroscope:{profile_type}")))
}

/// The series, and the range from its `?` on. A regular expression in the selector may hold a `?` too.
fn split(query: &str) -> (&str, &str) {
    let selector_end = query.rfind('}').unwrap_or(0);
    query.split_at(query[selector_end..].find('?').map_or(query.len(), |at| selector_end + at))
}

pub(super) fn parse(query: &str, now: i64) -> Result<Request, String> {
    let (series, range) = split(query);
    let (profile_type, selector) = series.split_at(series.find('{').unwrap_or(series.len()));
    if profile_type.split(':').count() < 5 || profile_type.starts_with('/') {
        return Err(format!("`{}` is not a profile type; a query reads {EXAMPLE}", mask_url(profile_type)));
    }
    let (mut start, mut end) = (None, now);
    for pair in range.split(['?', '&']).filter(|pair| !pair.is_empty()) {
        match pair.split_once('=') {
            Some(("from", time)) => start = Some(parse_time(time, now)?),
            Some(("until" | "to", time)) => end = parse_time(time, now)?,
            _ => return Err(format!("a query takes only `from` and `until`, as in {EXAMPLE}")),
        }
    }
    let start = start.unwrap_or(end - 60 * 60 * 1000);
    if start >= end {
        return Err("`from` must be earlier than `until`".to_owned());
    }
    let label_selector = if selector.is_empty() { "{}" } else { selector }.to_owned();
    Ok(Request {
        profile_type_id: profile_type.trim().to_owned(),
        label_selector,
        start,
        end,
        ..Request::default()
    })
}

fn parse_time(text: &str, now: i64) -> Result<i64, String> {
    // As seconds this is the year 5138, and as milliseconds 1973.
    const FIRST_IN_MILLISECONDS: i64 = 100_000_000_000;
    let ago = |span: &str| i64::try_from(humantime::parse_duration(span).ok()?.as_millis()).ok();
    let time = match (text.strip_prefix("now"), text.parse::<i64>()) {
        (Some(""), _) => Some(now),
        (Some(rest), _) => rest.strip_prefix('-').and_then(ago).map(|span| now - span),
        (None, Ok(seconds @ 0..FIRST_IN_MILLISECONDS)) => Some(seconds * 1000),
        (None, Ok(milliseconds)) => Some(milliseconds),
        (None, Err(_)) => humantime::parse_rfc3339(text).ok().map(milliseconds),
    };
    time.filter(|&time| time >= 0).ok_or_else(|| {
        format!("`{text}` is not a time; write now, now-30m, 2026-01-31T12:00:00Z (UTC) or a Unix time")
    })
}

pub(super) fn milliseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |span| span.as_millis() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: i64 = 1_700_000_000_000;

    #[test]
    fn the_range_defaults_to_the_last_hour() {
        let request = parse("a:b:c:d:e", NOW).unwrap();
        assert_eq!((&*request.label_selector, request.start, request.end), ("{}", NOW - 3_600_000, NOW));
    }

    #[test]
    fn a_selector_may_hold_a_question_mark() {
        let request = parse(r#"a:b:c:d:e{pod=~"web-?.*"}?from=now-2h&until=now-90m"#, NOW).unwrap();
        assert_eq!(request.label_selector, r#"{pod=~"web-?.*"}"#);
        assert_eq!((request.start, request.end), (NOW - 7_200_000, NOW - 5_400_000));
    }

    #[test]
    fn a_label_keeps_the_selector_and_no_secret() {
        let series = r#"a:b:c:d:e{url=~"https?://x@y", monkey="b"}"#;
        assert_eq!(label(&format!("{series}?token=abc")), format!("pyroscope:{series}?token=***"));
        assert_eq!(label("//me:abc@host/a"), "pyroscope://host/a");
    }

    #[test]
    fn every_spelling_of_a_time_agrees() {
        for text in ["now", "1700000000", "1700000000000", "2023-11-14T22:13:20Z"] {
            assert_eq!(parse_time(text, NOW), Ok(NOW), "{text}");
        }
    }

    #[test]
    fn a_mistake_is_named() {
        let error = |query| parse(query, NOW).unwrap_err();
        assert!(error("cpu{}").contains("`cpu` is not a profile type"));
        assert!(error("a:b:c:d:e?from=yesterday").contains("`yesterday` is not a time"));
        assert!(error("a:b:c:d:e?from=now&until=now-1h").contains("earlier"));
        assert!(error("a:b:c:d:e?tenant=x").contains("only `from` and `until`"));
    }
}
