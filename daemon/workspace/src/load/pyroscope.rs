//! A side from a Pyroscope server, through `SelectMergeProfile` of its Connect API.
//!
//! The server's address comes from the environment together with the credentials, so that a query in
//! somebody else's `flameline.toml` cannot send them to another host.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use prost::Message;
use ureq::Agent;

use super::http;
use super::stream::Stream;

const METHOD: &str = "querier.v1.QuerierService/SelectMergeProfile";
const EXAMPLE: &str =
    r#"pyroscope:process_cpu:cpu:nanoseconds:cpu:nanoseconds{service_name="shop"}?from=now-1h"#;

/// `querier.v1.SelectMergeProfileRequest`. Times are milliseconds since 1970.
#[derive(Clone, PartialEq, Message)]
struct Request {
    #[prost(string, tag = "1")]
    profile_type_id: String,
    #[prost(string, tag = "2")]
    label_selector: String,
    #[prost(int64, tag = "3")]
    start: i64,
    #[prost(int64, tag = "4")]
    end: i64,
}

/// Sends `TYPE{SELECTOR}?from=TIME&until=TIME`. The answer is a pprof message.
pub(super) fn select_merge_profile(query: &str, timeout: Duration) -> Result<Stream, String> {
    let request = parse(query, milliseconds(SystemTime::now()))?;
    let server = variable("URL").ok_or("set FLAMELINE_PYROSCOPE_URL to the server's address")?;
    let url = http::parse(&format!("{}/{METHOD}", server.trim_end_matches('/')))
        .map_err(|cause| format!("FLAMELINE_PYROSCOPE_URL is {cause}"))?;
    // A redirect would carry the tenant, and perhaps the credentials, somewhere else.
    let agent: Agent = http::configure(&url, timeout).max_redirects(0).build().into();
    let mut post =
        agent.post(url.as_str()).content_type("application/proto").header("Connect-Protocol-Version", "1");
    let authorization = authorization();
    if let Some((scheme, credentials)) = &authorization {
        post = post.header("Authorization", format!("{scheme} {credentials}"));
    }
    if let Some(tenant) = variable("TENANT") {
        post = post.header("X-Scope-OrgID", tenant);
    }
    // A server may quote the request in its complaint.
    let secrets =
        [authorization.map(|(_, credentials)| credentials), variable("PASSWORD"), variable("TENANT")];
    http::body_of(post.send(request.encode_to_vec()), timeout).map_err(|message| {
        secrets.iter().flatten().fold(message, |message, secret| message.replace(secret, "***"))
    })
}

/// The query as it may be shown. Its selector stays as typed; a key put elsewhere in it by mistake is hidden.
pub(super) fn label(query: &str) -> String {
    let selector = query.find('{').zip(query.rfind('}')).filter(|(start, end)| start < end);
    let (start, end) = selector.map_or((query.len(), query.len()), |(start, end)| (start, end + 1));
    let before = http::label(&format!("pyroscope:{}", &query[..start]));
    before + &query[start..end] + &http::label(&query[end..])
}

fn variable(name: &str) -> Option<String> {
    let value = std::env::var(format!("FLAMELINE_PYROSCOPE_{name}")).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn authorization() -> Option<(&'static str, String)> {
    let basic = |user| BASE64_STANDARD.encode(format!("{user}:{}", variable("PASSWORD").unwrap_or_default()));
    variable("TOKEN").map(|token| ("Bearer", token)).or_else(|| Some(("Basic", basic(variable("USERNAME")?))))
}

fn parse(query: &str, now: i64) -> Result<Request, String> {
    // A regular expression in the selector may hold a `?` too.
    let selector_end = query.rfind('}').unwrap_or(0);
    let (series, range) =
        query.split_at(query[selector_end..].find('?').map_or(query.len(), |at| selector_end + at));
    let (profile_type, selector) = series.split_at(series.find('{').unwrap_or(series.len()));
    if profile_type.split(':').count() < 5 || profile_type.starts_with('/') {
        return Err(format!("`{profile_type}` is not a profile type; a query reads {EXAMPLE}"));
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
    Ok(Request { profile_type_id: profile_type.trim().to_owned(), label_selector, start, end })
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

fn milliseconds(time: SystemTime) -> i64 {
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
