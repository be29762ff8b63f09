//! A recorded path without what differs between machines and builds.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use regex::Captures;

use crate::library;

/// One spelling for a path or URL, whichever system or profiler wrote it.
pub fn clean(path: &str) -> String {
    let path = match path.split_once("://") {
        Some((scheme, rest)) => {
            let rest = percent_decode_str(rest.split(['?', '#']).next().unwrap_or(rest)).decode_utf8_lossy();
            if scheme == "file" { rest.into_owned() } else { format!("{scheme}://{rest}") }
        }
        None => path.to_owned(),
    };
    let path = path.replace('\\', "/");
    let path = path.strip_prefix("./").unwrap_or(&path);
    match path.strip_prefix('/').unwrap_or(path).as_bytes() {
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("/{}{}", drive.to_ascii_lowercase() as char, &path.trim_start_matches('/')[1..])
        }
        _ => path.to_owned(),
    }
}

/// A clean path without versions and content hashes. A dependency's starts where its package manager's
/// folder ends, under a heading that no real path has.
pub fn without_noise(path: &str) -> String {
    let path = library::split(path)
        .map_or(Cow::Borrowed(path), |(store, rest)| format!("{LIBRARY}{}/{rest}", store as u8).into());
    let path = VERSION.replace_all(&path, "/");
    let is_hash = |text: &str| text.contains(|c: char| c.is_ascii_digit()) || has_scrambled_case(text);
    let drop_hash =
        |found: &Captures<'_>| if is_hash(&found[1]) { found[2].to_owned() } else { found[0].to_owned() };
    BUNDLE_HASH.replace(&path, drop_hash).into_owned()
}

/// Whether a path, after [`without_noise`], is a dependency's or a toolchain's and not the checkout's.
pub fn is_library(path: &str) -> bool {
    path.starts_with(LIBRARY) || library::is_library(path)
}

/// A dependency's path from its package's name on, after [`without_noise`].
pub fn in_library(path: &str) -> Option<&str> {
    Some(path.strip_prefix(LIBRARY)?.split_once('/')?.1)
}

const LIBRARY: &str = "\0library";

pattern!(VERSION = r"(?:@v?|-)[0-9]+\.[0-9]+\.[0-9]+[^/]*/");
pattern!(BUNDLE_HASH = r"[.-]([0-9a-f]{6,64}|[A-Za-z0-9_-]{8})((?:\.chunk|\.bundle|\.min)*\.[cm]?js)$");

/// `BxKaZqLm` is a hash, and `renderer` and `UserCard` are words.
fn has_scrambled_case(text: &str) -> bool {
    text.chars().filter(char::is_ascii_uppercase).count() >= 3
}
