//! Keeping the secrets in URLs out of everything that is shown or stored.
//!
//! No list of names can say which keys are secret, so a value is shown only if it is known to be harmless.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use flameline_model::{Profile, Strings};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Profiles;

/// What stands in a secret's place.
pub const MASK: &str = "***";

/// The keys whose value is shown if it is a number: Go's `/debug/pprof` options, and a script's version.
const NUMBERS: [&str; 6] = ["seconds", "debug", "gc", "v", "ver", "version"];

/// A URL without its user and password, and with [`MASK`] for the values of its query and its fragment.
///
/// ```
/// let shown = flameline_formats::secrets::mask_url("https://me:pw@host/cpu?seconds=5&jwt=abc#code=def");
/// assert_eq!(shown, "https://host/cpu?seconds=5&jwt=***#code=***");
/// ```
pub fn mask_url(url: &str) -> String {
    let url = without_user(url);
    let (address, mut rest) = url.split_at(parameters_start(&url));
    let mut shown = address.to_owned();
    while let Some(separator) = rest.chars().next() {
        let (pair, after) = rest[1..].split_at(rest[1..].find(['&', '#']).unwrap_or(rest.len() - 1));
        shown.push(separator);
        shown.push_str(&mask_pair(pair));
        rest = after;
    }
    shown
}

/// A text in which each URL is masked.
pub fn mask_urls(text: &str) -> Cow<'_, str> {
    Masks::default().apply(text)
}

/// How one file's URLs are masked. Those that would become alike are numbered, so that their functions stay apart.
#[derive(Default)]
pub(crate) struct Masks(FxHashMap<String, String>);

impl Masks {
    pub fn of(profiles: &Profiles) -> Self {
        let texts = profiles.baseline.iter().chain([&profiles.current]).flat_map(texts_with_urls);
        let found: BTreeSet<&str> = texts.flat_map(|text| urls(text).map(|url| &text[url])).collect();
        let (plain, secret): (Vec<_>, Vec<_>) =
            found.into_iter().map(|url| (url, mask_url(url))).partition(|(url, masked)| url == masked);
        let mut taken: FxHashSet<String> = plain.into_iter().map(|(_, url)| url).collect();
        let mut alike = FxHashMap::<String, usize>::default();
        let distinct = |(url, masked): (&str, String)| {
            let count = alike.entry(masked.clone()).or_default();
            loop {
                *count += 1;
                let candidate = numbered(&masked, *count);
                if taken.insert(candidate.clone()) {
                    return (url.to_owned(), candidate);
                }
            }
        };
        Self(secret.into_iter().map(distinct).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let (mut shown, mut copied) = (String::new(), 0);
        for range in urls(text) {
            let url = &text[range.clone()];
            let masked = self.0.get(url).cloned().unwrap_or_else(|| mask_url(url));
            if masked != url {
                shown.extend([&text[copied..range.start], &masked]);
                copied = range.end;
            }
        }
        if copied == 0 { text.into() } else { (shown + &text[copied..]).into() }
    }

    pub fn apply_to(&self, profiles: &mut Profiles) {
        if self.is_empty() {
            return;
        }
        for profile in profiles.baseline.iter_mut().chain([&mut profiles.current]) {
            profile.strings = profile.strings.map(|text| self.apply(text));
            let threads = profile.threads.iter_mut().map(|thread| &mut thread.name);
            let metrics = profile.metrics.iter_mut().map(|metric| &mut metric.name);
            threads.chain(metrics).for_each(|name| *name = self.apply(name).into_owned());
        }
    }
}

pub(crate) fn texts_with_urls(profile: &Profile) -> impl Iterator<Item = &str> {
    // One search of the whole table spares nearly every profile a search of each string.
    let strings = Some(&profile.strings).filter(|strings| strings.joined().contains("://"));
    let threads = profile.threads.iter().map(|thread| &*thread.name);
    let metrics = profile.metrics.iter().map(|metric| &*metric.name);
    strings.into_iter().flat_map(Strings::iter).chain(threads).chain(metrics)
}

/// Each URL from its `//` on, without the `:line:column` and the brackets that a frame's name puts after it.
fn urls(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text[from..].find("://")? + 1;
        let is_end = |letter: char| letter.is_whitespace() || "\"<>`".contains(letter);
        from = text[start..].find(is_end).map_or(text.len(), |length| start + length);
        let word = &text[start..from];
        let word = without_number(word.strip_suffix(']').unwrap_or(word), ")[").unwrap_or(word);
        let mut url = word.trim_end_matches([')', ',', '\'']);
        for _ in 0..2 {
            url = without_number(url, ":").unwrap_or(url);
        }
        Some(start..start + url.len())
    })
}

fn without_number<'a>(text: &'a str, separator: &str) -> Option<&'a str> {
    text.rsplit_once(separator).filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(rest, _)| rest)
}

fn without_user(url: &str) -> Cow<'_, str> {
    let Some((scheme, rest)) = url.split_once("//").filter(|(scheme, _)| !scheme.contains(['?', '#'])) else {
        return url.into();
    };
    let authority = &rest[..rest.find(['/', '?', '#']).unwrap_or(rest.len())];
    // A password that was typed with a bare `/`, `?` or `#` leaves something that is no port after the colon.
    let port = authority.rsplit(['@', ']']).next().and_then(|host| host.split_once(':'));
    let is_broken = port.is_some_and(|(_, port)| !port.is_empty() && port.parse::<u16>().is_err());
    match (if is_broken { rest } else { authority }).rfind('@') {
        // A bundler's `webpack://@scope/package` has no user.
        Some(at) if at > 0 => format!("{scheme}//{}", &rest[at + 1..]).into(),
        _ => url.into(),
    }
}

/// Where the query or the fragment starts, or a parameter of the path such as `;jsessionid=`.
fn parameters_start(url: &str) -> usize {
    let end = url.find(['?', '#']).unwrap_or(url.len());
    url[..end].find(';').filter(|&at| url[at..end].contains('=')).unwrap_or(end)
}

fn mask_pair(pair: &str) -> Cow<'_, str> {
    let is_masked =
        |value: &str| value.strip_prefix(MASK).is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit()));
    let is_number = |value: &str| value.len() <= 12 && value.bytes().all(|it| b"0123456789.".contains(&it));
    match pair.split_once('=') {
        Some((key, value)) if !value.trim_start_matches('=').is_empty() => {
            let is_shown = is_masked(value) || (NUMBERS.contains(&key) && is_number(value));
            if is_shown { pair.into() } else { format!("{key}={MASK}").into() }
        }
        // With no value it may be a token itself, and its `=` the padding of Base64.
        _ if pair.is_empty() || is_masked(pair) => pair.into(),
        _ => MASK.into(),
    }
}

fn numbered(masked: &str, number: usize) -> String {
    match masked.rsplit_once(MASK) {
        _ if number == 1 => masked.to_owned(),
        Some((before, after)) => format!("{before}{MASK}{number}{after}"),
        None => format!("{masked}#{MASK}{number}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_known_to_be_harmless_is_shown() {
        for (url, shown) in [
            ("https://me:p@ss@host/a@b?seconds=5&X-Amz-Sig=abc", "https://host/a@b?seconds=5&X-Amz-Sig=***"),
            (
                "http://h/?jwt=a&pwd=b&code=1234#access_token=d",
                "http://h/?jwt=***&pwd=***&code=***#access_token=***",
            ),
            ("http://h/?seconds=abc&abc&YWJj==#abc", "http://h/?seconds=***&***&***#***"),
            ("http://h/a;jsessionid=abc", "http://h/a;jsessionid=***"),
            ("http://h/?next=http://other/?a=b;c=d", "http://h/?next=***"),
            ("http://me:pa/ss@host/cpu", "http://host/cpu"),
            ("http://me:pa?s#s@host/cpu", "http://host/cpu"),
            ("http://[::1]:80/@scope/a.js", "http://[::1]:80/@scope/a.js"),
            ("webpack://@scope/app/./a.js", "webpack://@scope/app/./a.js"),
        ] {
            assert_eq!([mask_url(url), mask_url(shown)], [shown; 2]);
        }
    }

    #[test]
    fn a_frames_location_stays_around_its_url() {
        assert_eq!(mask_urls("f (https://h/a.js?k=a)b:12:3)[4]"), "f (https://h/a.js?k=***:12:3)[4]");
        assert_eq!(mask_urls("GET http://a:b@h/ é http://h/?k=é"), "GET http://h/ é http://h/?k=***");
    }
}
