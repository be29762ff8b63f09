//! Fetching a profile over HTTP.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flameline_formats::secrets::{MASK, mask_url, mask_urls};
use percent_encoding::percent_decode_str;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::{Host, Position, Url};

use crate::stream::Stream;

const MOST_REDIRECTS: usize = 10;

/// Sends a GET. Go's `/debug/pprof` records for `seconds` before it answers, so those are added to the time-out.
pub(crate) fn get(text: &str, timeout: Duration) -> Result<Stream, String> {
    let first = parse(text)?;
    let seconds =
        first.query_pairs().find(|(key, _)| key == "seconds").and_then(|(_, value)| value.parse().ok());
    let timeout = timeout + Duration::from_secs(u64::from(seconds.unwrap_or(0_u32)));
    let (started, mut secrets, mut url) = (Instant::now(), Secrets::default(), first.clone());
    for _ in 0..=MOST_REDIRECTS {
        secrets.add_url(&url);
        let mut request = agent(&url, timeout.saturating_sub(started.elapsed())).get(without_user(&url));
        // The password goes to no other server than the one that it was typed for.
        let credentials = basic(&url).or_else(|| basic(&first).filter(|_| url.origin() == first.origin()));
        if let Some(credentials) = credentials {
            request = request.header("Authorization", format!("Basic {credentials}"));
        }
        let response = request.call();
        let redirect = response.as_ref().ok().filter(|response| response.status().is_redirection());
        let Some(location) = redirect.and_then(|response| response.headers().get("location")) else {
            return body_of(response, timeout, &secrets);
        };
        url = (url.join(&String::from_utf8_lossy(location.as_bytes())).ok())
            .filter(|next| ["http", "https"].contains(&next.scheme()))
            .ok_or("the server redirects to something that is no http or https URL")?;
    }
    Err(format!("the server redirects more than {MOST_REDIRECTS} times"))
}

/// A URL's user and password as Basic authentication has them. In the URL they are percent-encoded.
pub(crate) fn basic(url: &Url) -> Option<String> {
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    (pair != ":").then(|| BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<_>>()))
}

/// ureq would send them itself, and undecoded.
pub(crate) fn without_user(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery])
}

/// What a request carried that a server's answer must not repeat.
#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    /// A shorter text is part of too many words to be taken for the secret.
    const SHORTEST: usize = 4;

    /// A server may escape a secret in any way, but none changes its runs of letters and digits.
    pub fn add(&mut self, secret: &str) {
        let decoded = percent_decode_str(secret).decode_utf8_lossy();
        let runs = decoded.split(|letter: char| !letter.is_ascii_alphanumeric());
        self.0
            .extend(runs.chain([secret, &decoded]).filter(|it| it.len() >= Self::SHORTEST).map(String::from));
        self.0.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    }

    pub fn add_url(&mut self, url: &Url) {
        let pairs = url.query().into_iter().chain(url.fragment()).flat_map(|pairs| pairs.split('&'));
        let hidden = pairs.filter(|pair| mask_url(&format!("?{pair}"))[1..] != **pair);
        let values = hidden.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        let credentials = basic(url);
        values
            .chain([url.username()])
            .chain(url.password())
            .chain(credentials.as_deref())
            .for_each(|it| self.add(it));
    }

    /// A word with a query is masked as a URL is, since a server may quote a request without its host.
    fn hide(&self, text: &str) -> String {
        let text = self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK));
        let word = |word: &str| match word.find('?') {
            Some(at) if word[at..].contains('=') => mask_url(word),
            _ => mask_urls(word).into_owned(),
        };
        text.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
    }
}

pub(crate) fn parse(text: &str) -> Result<Url, String> {
    Url::parse(text).map_err(|error| format!("not a valid URL: {error}"))
}

/// It follows no redirect.
pub(crate) fn agent(url: &Url, timeout: Duration) -> Agent {
    #[expect(deprecated, reason = "the provider that replaces ring needs a far heavier C build")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(timeout))
        .user_agent(concat!("flameline/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.build());
    (if is_loopback(url) { config.proxy(None) } else { config }).build().into()
}

/// The body of a successful response. Any other is an error in the server's own words.
pub(crate) fn body_of(
    response: Result<Response<Body>, ureq::Error>,
    timeout: Duration,
    secrets: &Secrets,
) -> Result<Stream, String> {
    let response = response.map_err(|error| secrets.hide(&describe(error, timeout)))?;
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
    let _ = body.take(64 << 10).read_to_end(&mut start);
    // It is cut only now, since half of a secret would not be found.
    Err(
        match secrets
            .hide(&complaint(&String::from_utf8_lossy(&start)))
            .chars()
            .take(2000)
            .collect::<String>()
        {
            words if words.is_empty() => format!("the server answered {status}"),
            words => format!("the server answered {status}: {words}"),
        },
    )
}

/// Connect, and most JSON APIs, put the text in `message`.
fn complaint(body: &str) -> String {
    let json = serde_json::from_str::<serde_json::Value>(body).unwrap_or_default();
    json["message"].as_str().unwrap_or(body).to_owned()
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
