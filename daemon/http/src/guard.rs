//! Who may ask, and what the page may do.

use std::io;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;

/// The page loads its own script and style and talks to its own site. Nothing may frame it, and no link tells
/// another site its address.
const POLICY: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub fn new_token() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| io::Error::other(cause.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

pub async fn check(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let given = path.split('/').nth(1).unwrap_or_default();
    let mut response = if !is_from_here(request.headers()) {
        (StatusCode::FORBIDDEN, "Flameline answers only its own page, at 127.0.0.1 or localhost.\n")
            .into_response()
    } else if !bool::from(given.as_bytes().ct_eq(token.as_bytes())) {
        (StatusCode::FORBIDDEN, "Open the whole address that `flameline serve` printed.\n").into_response()
    } else if path.len() == token.len() + 1 {
        Redirect::temporary(&format!("{path}/")).into_response()
    } else {
        next.run(request).await
    };
    response.headers_mut().extend(POLICY.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Another site can point its own name at loopback, but cannot make a browser send ours. The port is not
/// checked, because an SSH tunnel may end at any.
fn is_from_here(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| {
        ["127.0.0.1", "localhost", "[::1]"].iter().any(|name| host.host().eq_ignore_ascii_case(name))
            && !host.as_str().contains('@')
            && headers.get_all(header::ORIGIN).iter().all(|origin| *origin == format!("http://{host}"))
    })
}
