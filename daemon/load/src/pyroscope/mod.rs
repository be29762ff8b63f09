//! A side from a Pyroscope server, through its Connect API.
//!
//! The server's address comes from the environment together with the credentials, so that a query in
//! somebody else's `flameline.toml` cannot send them to another host.
//!
//! A server moves the start of a range up to its look-back, and cuts a tree down to a number of nodes. Its answer
//! tells of neither, so both are looked for here.

mod answer;
mod query;

use std::io::{self, Read};
use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flameline_model::Warning;
use prost::Message;

use crate::error::Cause;
use crate::http::{self, Secrets};
use crate::stream::Stream;
use answer::Answer;
use query::Request;
pub(super) use query::label;

/// `PROFILE_FORMAT_PPROF`.
const PPROF: i32 = 4;

const DAY: i64 = 24 * 60 * 60 * 1000;
/// The default of `-querier.max-query-lookback`.
const USUAL_LOOK_BACK: i64 = 7 * DAY;
/// The default of `-querier.max-flamegraph-nodes-max`.
const MOST_NODES: i64 = 1 << 20;

/// The pprof message that answers `query`, and warnings for what may be missing from it.
pub(super) fn fetch(query: &str, timeout: Duration, max_input: u64) -> Result<(Stream, Vec<Warning>), Cause> {
    let now = query::milliseconds(SystemTime::now());
    let request = query::parse(query, now)?;
    let address = variable("URL").ok_or("set FLAMELINE_PYROSCOPE_URL to the server's address")?;
    let server = Server { address, timeout, max_input };
    let mut answer = server.select(&request)?;
    if answer.total == 0.0 && request.start < now - USUAL_LOOK_BACK {
        return Err("the server has no samples in this range; by default it looks back only 7 days".into());
    }
    if answer.cut > 0.0 {
        // A server that allows fewer nodes refuses, and then the first answer is the best there is.
        answer = server.select(&Request { max_nodes: Some(MOST_NODES), ..request.clone() }).unwrap_or(answer);
    }
    let warning = |code, message: String| Warning::new(code, format!("{}: {message}", label(query)));
    let clipped = server.clipping(&request, &answer, now).map(|message| warning("clipped-range", message));
    let cut = (answer.cut > 0.0).then(|| {
        let share = 100.0 * answer.cut / answer.total;
        let message = format!(
            "the server cut the tree, and put {share:.1}% of the weight under `other`, so light functions are \
             missing; narrow the query"
        );
        warning("cut-tree", message)
    });
    let bytes = answer.into_pprof();
    let stream = Stream { size: Some(bytes.len() as u64), reader: Box::new(io::Cursor::new(bytes)) };
    Ok((stream, clipped.into_iter().chain(cut).collect()))
}

struct Server {
    address: String,
    timeout: Duration,
    max_input: u64,
}

impl Server {
    /// A server from before July 2026 ignores the format and sends a flame graph, so it gets the deprecated call.
    fn select(&self, request: &Request) -> Result<Answer, Cause> {
        let response = self.call("SelectMergeStacktraces", &Request { format: PPROF, ..request.clone() })?;
        match answer::profile_in(response)? {
            Some(profile) => Answer::of(profile),
            None => Answer::of(self.call("SelectMergeProfile", request)?),
        }
    }

    /// Asks for the start of an old range alone. A server that clipped the range has nothing there.
    fn clipping(&self, request: &Request, whole: &Answer, now: i64) -> Option<String> {
        if request.start >= now - DAY || whole.total == 0.0 {
            return None;
        }
        let beyond = now - USUAL_LOOK_BACK - request.start;
        let tenth = ((request.end - request.start) / 10).max(1);
        let length = if beyond > 0 { tenth.min(beyond) } else { tenth };
        let start = self.select(&Request { end: request.start + length, ..request.clone() }).ok();
        match start.map(|start| start.total) {
            Some(0.0) => Some(
                "the start of the range has no samples, so the profile covers less time than was asked for; a \
                 server drops what lies beyond its look-back, by default 7 days"
                    .to_owned(),
            ),
            Some(total) if total < whole.total => None,
            _ => (beyond > 0).then(|| {
                "the range starts beyond a server's usual look-back of 7 days, so it may be clipped".to_owned()
            }),
        }
    }

    /// No redirect is followed: it would carry the tenant, and perhaps the credentials, somewhere else.
    fn call(&self, method: &str, request: &Request) -> Result<Vec<u8>, Cause> {
        let url = http::parse(&format!(
            "{}/querier.v1.QuerierService/{method}",
            self.address.trim_end_matches('/')
        ))
        .map_err(|cause| format!("FLAMELINE_PYROSCOPE_URL is {cause}"))?;
        let mut secrets = Secrets::default();
        secrets.add_url(&url);
        ["PASSWORD", "TENANT"].into_iter().filter_map(variable).for_each(|secret| secrets.add(&secret));
        let mut post = http::agent(&url, self.timeout)
            .post(http::without_user(&url))
            .content_type("application/proto")
            .header("Connect-Protocol-Version", "1");
        if let Some((scheme, credentials)) = authorization().or_else(|| Some(("Basic", http::basic(&url)?))) {
            secrets.add(&credentials);
            post = post.header("Authorization", format!("{scheme} {credentials}"));
        }
        if let Some(tenant) = variable("TENANT") {
            post = post.header("X-Scope-OrgID", tenant);
        }
        let (response, mut bytes) = (post.send(request.encode_to_vec()), Vec::new());
        // A message with no fields has no bytes, and is how a server says that it found nothing.
        if !response
            .as_ref()
            .is_ok_and(|it| it.status().is_success() && it.body().content_length() == Some(0))
        {
            let body = http::body_of(response, self.timeout, &secrets)?.reader;
            body.take(self.max_input.saturating_add(1)).read_to_end(&mut bytes)?;
        }
        match bytes.len() as u64 > self.max_input {
            true => Err(flameline_formats::Error::TooLarge { limit: self.max_input }.into()),
            false => Ok(bytes),
        }
    }
}

fn variable(name: &str) -> Option<String> {
    let value = std::env::var(format!("FLAMELINE_PYROSCOPE_{name}")).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn authorization() -> Option<(&'static str, String)> {
    let basic = |user| BASE64_STANDARD.encode(format!("{user}:{}", variable("PASSWORD").unwrap_or_default()));
    variable("TOKEN").map(|token| ("Bearer", token)).or_else(|| Some(("Basic", basic(variable("USERNAME")?))))
}
