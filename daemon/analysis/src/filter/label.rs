//! pprof's `-tagfocus`: `KEY=VALUE`, where the value is patterns or a range such as `4kb:64kb`.

use flameline_model::{Label, LabelValue, Profile};
use regex::Regex;

use super::pattern;
use crate::Error;

pub(super) struct LabelFilter {
    /// Without one, every pattern must match some `key:value`. With one, any pattern its value.
    key: Option<String>,
    test: Test,
}

enum Test {
    Patterns(Vec<Regex>),
    Range { text: String, low: Option<Quantity>, high: Option<Quantity> },
}

/// A number in the smallest unit of its kind.
#[derive(Clone, Copy)]
struct Quantity {
    value: f64,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bytes,
    Time,
    Plain,
}

impl LabelFilter {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (key, value) = text.split_once('=').unwrap_or(("", text));
        let patterns = || value.split(',').map(|part| pattern("label", part)).collect::<Result<_, _>>();
        let test = range(value).map_or_else(|| patterns().map(Test::Patterns), Ok)?;
        Ok(Self { key: Some(key.to_owned()).filter(|key| !key.is_empty()), test })
    }

    /// By label set.
    pub fn matching(&self, profile: &Profile) -> Vec<bool> {
        profile.label_sets.iter().map(|labels| self.matches(profile, labels)).collect()
    }

    fn matches(&self, profile: &Profile, labels: &[Label]) -> bool {
        let text_of = |id| profile.strings.get(id);
        let labels =
            labels.iter().filter(|label| self.key.as_ref().is_none_or(|key| key == text_of(label.key)));
        let is_found = |pattern: &Regex| {
            labels.clone().any(|label| match (label.value, &self.key) {
                (LabelValue::Text(value), Some(_)) => pattern.is_match(text_of(value)),
                (LabelValue::Text(value), None) => {
                    pattern.is_match(&format!("{}:{}", text_of(label.key), text_of(value)))
                }
                (LabelValue::Number { .. }, _) => false,
            })
        };
        match &self.test {
            Test::Patterns(patterns) if self.key.is_some() => patterns.iter().any(is_found),
            Test::Patterns(patterns) => patterns.iter().all(is_found),
            Test::Range { text, low, high } => labels.clone().any(|label| match label.value {
                // Go's labels are all text, and pprof would find nothing for `worker=3`.
                LabelValue::Text(value) => text_of(value) == text,
                LabelValue::Number { value, unit } => {
                    let unit = unit.map(text_of).unwrap_or_else(|| match text_of(label.key) {
                        "alignment" | "request" => "bytes",
                        key => key,
                    });
                    let own = Quantity::new(value, unit)
                        .unwrap_or(Quantity { value: value as f64, kind: Kind::Plain });
                    let fits = |bound: &Quantity| bound.kind == own.kind || bound.kind == Kind::Plain;
                    let own =
                        |bound: &Quantity| if bound.kind == Kind::Plain { value as f64 } else { own.value };
                    low.iter().all(|low| fits(low) && own(low) >= low.value)
                        && high.iter().all(|high| fits(high) && own(high) <= high.value)
                }
            }),
        }
    }
}

/// `N`, `N:`, `:N` or `N:M`.
fn range(text: &str) -> Option<Test> {
    let (low, high) = text.split_once(':').unwrap_or((text, text));
    let bound = |text: &str| {
        let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        if text.is_empty() { Some(None) } else { Quantity::new(digits.parse().ok()?, unit).map(Some) }
    };
    let (low, high) = (bound(low)?, bound(high)?);
    low.or(high).map(|_| Test::Range { text: text.to_owned(), low, high })
}

impl Quantity {
    /// As in pprof, a kilobyte is 1,024 bytes.
    fn new(number: i64, unit: &str) -> Option<Self> {
        let unit = unit.to_lowercase();
        let (size, kind) = match unit.strip_suffix('s').filter(|single| single.len() > 1).unwrap_or(&unit) {
            "" => (1.0, Kind::Plain),
            "b" | "byte" => (1.0, Kind::Bytes),
            "kb" | "kbyte" | "kilobyte" => (1024.0, Kind::Bytes),
            "mb" | "mbyte" | "megabyte" => (1024_f64.powi(2), Kind::Bytes),
            "gb" | "gbyte" | "gigabyte" => (1024_f64.powi(3), Kind::Bytes),
            "tb" | "tbyte" | "terabyte" => (1024_f64.powi(4), Kind::Bytes),
            "ns" | "nanosecond" => (1.0, Kind::Time),
            "us" | "microsecond" => (1e3, Kind::Time),
            "ms" | "millisecond" => (1e6, Kind::Time),
            "s" | "sec" | "second" => (1e9, Kind::Time),
            "hr" | "hour" => (3.6e12, Kind::Time),
            _ => return None,
        };
        Some(Self { value: number as f64 * size, kind })
    }
}
