//! Fetching a profile over HTTP.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Body};
use url::{Host, Url};

use super::stream::Stream;

/// Sends a GET. Go's `/debug/pprof` records for `seconds` before it answers, so those are added to the time-out.
pub(super) fn get(text: &str, timeout: Duration) -> Result<Stream, String> {
    let url = parse(text)?;
    let seconds =
        url.query_pairs().find(|(key, _)| key == "seconds").and_then(|(_, value)| value.parse().ok());
    let timeout = timeout + Duration::from_secs(u64::from(seconds.unwrap_or(0_u32)));
    let agent: Agent = configure(&url, timeout).build().into();
    body_of(agent.get(url.as_str()).call(), timeout)
}

/// The URL as it may be shown and stored: without its user, its password or anything that looks like a key.
pub(super) fn label(text: &str) -> String {
    const SECRETS: [&str; 7] = ["auth", "credential", "key", "passw", "secret", "sig", "token"];
    let (address, query) =
        text.split_once('?').map_or((text, None), |(address, query)| (address, Some(query)));
    let (scheme, rest) = address.split_once("//").unwrap_or(("", address));
    // A password typed with a bare `/` makes the URL invalid, and must stay out of that error too.
    let authority = if Url::parse(text).is_ok() { rest.split('/').next().unwrap_or(rest) } else { rest };
    let address =
        authority.rfind('@').map_or(address.to_owned(), |at| format!("{scheme}//{}", &rest[at + 1..]));
    let shown = |pair: &str| match pair.split_once('=') {
        Some((key, _)) if SECRETS.iter().any(|word| key.to_lowercase().contains(word)) => {
            format!("{key}=***")
        }
        _ => pair.to_owned(),
    };
    match query {
        Some(query) => format!("{address}?{}", query.split('&').map(shown).collect::<Vec<_>>().join("&")),
        None => address,
    }
}

pub(super) fn parse(text: &str) -> Result<Url, String> {
    Url::parse(text).map_err(|error| format!("not a valid URL: {error}"))
}

pub(super) fn configure(url: &Url, timeout: Duration) -> ConfigBuilder<AgentScope> {
    #[expect(deprecated, reason = "the provider that replaces ring needs a far heavier C build")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .timeout_global(Some(timeout))
        .user_agent(concat!("flameline/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.build());
    if is_loopback(url) { config.proxy(None) } else { config }
}

/// The body of a successful response. Any other is an error in the server's own words.
pub(super) fn body_of(
    response: Result<Response<Body>, ureq::Error>,
    timeout: Duration,
) -> Result<Stream, String> {
    let response = response.map_err(|error| describe(error, timeout))?;
    let status = response.status();
    if status.is_success() && response.headers().get("content-length").is_some_and(|length| length == "0") {
        return Err(format!("the server answered {status}, but sent no profile"));
    }
    let size = response.body().content_length();
    let body = TimedBody { reader: response.into_body().into_reader(), timeout };
    if status.is_success() {
        return Ok(Stream { reader: Box::new(body), size });
    }
    let mut start = Vec::new();
    // The status is the news; a body that breaks off adds what it can.
    let _ = body.take(2000).read_to_end(&mut start);
    Err(match complaint(&String::from_utf8_lossy(&start)) {
        words if words.is_empty() => format!("the server answered {status}"),
        words => format!("the server answered {status}: {words}"),
    })
}

/// An error body on one line. Connect, and most JSON APIs, put the text in `message`.
fn complaint(body: &str) -> String {
    let json = serde_json::from_str::<serde_json::Value>(body).unwrap_or_default();
    json["message"].as_str().unwrap_or(body).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn describe(error: ureq::Error, timeout: Duration) -> String {
    match error {
        ureq::Error::Timeout(_) => {
            format!("timed out after {}; allow longer with --timeout", humantime::format_duration(timeout))
        }
        // Its text repeats the URL, password and all.
        ureq::Error::BadUri(_) => "not a valid URL".to_owned(),
        ureq::Error::Io(error) => format!("the connection failed: {error}"),
        error => format!("the request failed: {error}"),
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Words a failure in the middle of the body as one before it is worded.
struct TimedBody {
    reader: ureq::BodyReader<'static>,
    timeout: Duration,
}

impl Read for TimedBody {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).map_err(|error| io::Error::other(describe(error.into(), self.timeout)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_holds_no_secret() {
        assert_eq!(
            label("https://me:p@ss@host/a@b?seconds=5&X-Amz-Signature=abc"),
            "https://host/a@b?seconds=5&X-Amz-Signature=***"
        );
        assert_eq!(label("http://me:pa/ss@host/cpu"), "http://host/cpu");
    }
}
