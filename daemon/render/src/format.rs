//! How numbers and names are spelled, everywhere in the product.

use std::borrow::Cow;

use flameline_analysis::ConfidenceInterval;
use flameline_analysis::Weights;
use flameline_model::Dimension;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// What stands for a number that cannot be computed, such as a share of nothing.
pub const UNAVAILABLE: &str = "n/a";

/// A weight to three significant digits, for hints and sentences: `775 ms`, `1.89 s`, `3.2 MiB`, `1,234,567`.
pub fn weight(value: f64, dimension: Dimension) -> String {
    scaled(value, dimension, three_digits)
}

/// A weight to two decimals, for tables and tooltips: `871.81 ms`.
pub fn precise_weight(value: f64, dimension: Dimension) -> String {
    scaled(value, dimension, two_decimals)
}

/// A [`weight`] with its sign: `+310 ms`, `-95 ms`, `0 ms`.
pub fn delta(value: f64, dimension: Dimension) -> String {
    with_plus(value, weight(value, dimension))
}

/// Two [`weight`]s, with a unit that they share given once: `61 → 63 ms`, `900 ms → 1.2 s`.
pub fn change(weights: Weights, dimension: Dimension) -> String {
    let [before, now] = [weights.baseline, weights.current].map(|it| weight(it, dimension));
    match before.split_once(' ').zip(now.split_once(' ')) {
        Some(((number, unit), (_, other))) if unit == other || number == "0" => format!("{number} → {now}"),
        _ => format!("{before} → {now}"),
    }
}

/// A [`precise_weight`] with its sign.
pub fn precise_delta(value: f64, dimension: Dimension) -> String {
    with_plus(value, precise_weight(value, dimension))
}

/// A share, given in per cent: `31.0%`.
pub fn share(percent: f64) -> String {
    format!("{}%", one_decimal(percent))
}

/// The share that `part` has of `total`.
pub fn share_of(part: f64, total: f64) -> String {
    if total > 0.0 { share(100.0 * part / total) } else { UNAVAILABLE.to_owned() }
}

/// A share delta in percentage points: `+12.4 pp`, `-4.1 pp`, `0.0 pp`.
pub fn points(points: f64) -> String {
    with_plus(points, format!("{} pp", one_decimal(points)))
}

/// A relative change, given in per cent: `+25.0%`.
pub fn percent_change(percent: f64) -> String {
    with_plus(percent, share(percent))
}

/// A number of things: `1 run`, `1,204 samples`. The noun takes a plain `s`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number as f64, 0), if number == 1 { "" } else { "s" })
}

/// Text from a profile, safe to print on one line: control characters are spelled out, as in `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut spelled = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if is_unprintable(character) {
            spelled.extend(character.escape_default());
        } else {
            spelled.push(character);
        }
    }
    Cow::Owned(spelled)
}

/// A Markdown code block that no line of it can end.
pub fn code_block(language: &str, lines: &[String]) -> String {
    let text = lines
        .iter()
        .map(|line| printable(&line.replace('\t', "    ")).into_owned())
        .collect::<Vec<_>>()
        .join("\n");
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// `file:line`, the form that terminals and editors can follow.
pub fn location(file: &str, line: Option<u64>) -> String {
    line.filter(|&line| line > 0).map_or_else(|| file.to_owned(), |line| format!("{file}:{line}"))
}

/// As much of the start of `text` as fits in `columns`, with `…` for the rest.
pub fn shorten(text: &str, columns: usize) -> Cow<'_, str> {
    let (mut used, mut end) = (0, 0);
    for (at, character) in text.char_indices() {
        used += character.width().unwrap_or(0);
        if used > columns {
            return Cow::Owned(format!("{}…", &text[..end]));
        }
        if used < columns {
            end = at + character.len_utf8();
        }
    }
    Cow::Borrowed(text)
}

/// Fits a function's name in `columns`. What tells it from its neighbours is usually at the end, so an import
/// path goes first, and then the middle.
pub fn shorten_name(name: &str, columns: usize) -> Cow<'_, str> {
    if name.width() <= columns {
        return Cow::Borrowed(name);
    }
    let name = after_import_path(name).map_or(Cow::Borrowed(name), |rest| format!("…/{rest}").into());
    if name.width() <= columns {
        return name;
    }
    let start = shorten(&name, columns / 3 + 1);
    let mut room = columns.saturating_sub(start.width());
    let fits = |&(_, character): &(usize, char)| {
        room.checked_sub(character.width().unwrap_or(0)).map(|left| room = left).is_some()
    };
    let end = name.char_indices().rev().take_while(fits).last().map_or("", |(at, _)| &name[at..]);
    Cow::Owned(format!("{start}{end}"))
}

/// `search.Find` for `example.com/shop/search.Find`, or `None` if the name starts with no such path.
pub(crate) fn after_import_path(name: &str) -> Option<&str> {
    let qualified = &name[..name.find(['(', '[', '<', ' ']).unwrap_or(name.len())];
    Some(&name[qualified.rfind('/')? + 1..]).filter(|rest| !rest.is_empty())
}

/// Drops leading folders until `path` fits in `columns`; the file's own name always stays. Nothing marks
/// the cut, since an editor's terminal finds a file by the end of its path.
pub fn shorten_path(path: &str, columns: usize) -> &str {
    let mut tails =
        path.rmatch_indices(['/', '\\']).map(|(at, _)| &path[at + 1..]).filter(|tail| !tail.is_empty());
    match tails.next() {
        Some(last) if path.width() > columns => {
            tails.take_while(|tail| tail.width() <= columns).last().unwrap_or(last)
        }
        _ => path,
    }
}

/// Besides the controls, these break lines, reorder the text around them, or are illegal in XML.
fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Units from the smallest up, each with its size in the dimension's own unit.
fn units(dimension: Dimension) -> &'static [(f64, &'static str)] {
    const KIB: f64 = 1024.0;
    match dimension {
        Dimension::Milliseconds => &[(1e-6, " ns"), (1e-3, " µs"), (1.0, " ms"), (1e3, " s")],
        Dimension::Bytes => &[
            (1.0, " B"),
            (KIB, " KiB"),
            (KIB * KIB, " MiB"),
            (KIB * KIB * KIB, " GiB"),
            (KIB * KIB * KIB * KIB, " TiB"),
        ],
        Dimension::Unitless => &[(1.0, "")],
    }
}

/// Spells `value` in the smallest unit in which it rounds to less than one of the next.
fn scaled(value: f64, dimension: Dimension, decimals: fn(f64) -> usize) -> String {
    let units = units(dimension);
    let fits = |&at: &usize| {
        let (size, next) = (units[at].0, units[at + 1].0);
        if value == 0.0 {
            return size == 1.0;
        }
        let number = value.abs() / size;
        let shift = 10f64.powi(decimals(number) as i32);
        (number * shift).round() / shift < (next / size).round()
    };
    let (size, suffix) = units[(0..units.len() - 1).find(fits).unwrap_or(units.len() - 1)];
    let number = value / size;
    grouped(number, decimals(number.abs())) + suffix
}

fn three_digits(magnitude: f64) -> usize {
    if magnitude == 0.0 { 0 } else { (2.0 - magnitude.log10().floor()).clamp(0.0, 9.0) as usize }
}

/// A fraction gets more, so that a small weight does not read as none.
fn two_decimals(magnitude: f64) -> usize {
    three_digits(magnitude).max(2)
}

/// With thousands separators, and without trailing zeros.
pub(crate) fn grouped(number: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", number.abs());
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let mut text = String::from(if number < 0.0 && !is_zero(&digits) { "-" } else { "" });
    for (at, digit) in whole.chars().enumerate() {
        if at > 0 && (whole.len() - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    match fraction.trim_end_matches('0') {
        "" => text,
        fraction => format!("{text}.{fraction}"),
    }
}

fn one_decimal(number: f64) -> String {
    let text = format!("{number:.1}");
    if is_zero(&text) { "0.0".to_owned() } else { text }
}

fn with_plus(value: f64, text: String) -> String {
    if value > 0.0 && !is_zero(&text) { format!("+{text}") } else { text }
}

fn is_zero(text: &str) -> bool {
    !text.contains(|digit| matches!(digit, '1'..='9'))
}

/// `+36.1 to +47.9`
pub fn bounds(ConfidenceInterval { low, high }: ConfidenceInterval) -> String {
    let [low, high] = [low, high].map(|bound| percent_change(bound).replace('%', ""));
    format!("{low} to {high}")
}

#[cfg(test)]
mod tests {
    use flameline_model::Dimension::{Bytes, Milliseconds, Unitless};

    use super::*;

    #[test]
    fn time_scales_to_a_readable_unit() {
        let times = [0.0, 0.000_042, 0.5, 95.0, 871.8082, 999.7, 1893.0, 7_200_000.0];
        assert_eq!(
            times.map(|time| weight(time, Milliseconds)),
            ["0 ms", "42 ns", "500 µs", "95 ms", "872 ms", "1 s", "1.89 s", "7,200 s"]
        );
        assert_eq!(precise_weight(871.8082, Milliseconds), "871.81 ms");
        assert_eq!(precise_weight(999.7, Milliseconds), "999.7 ms");
    }

    #[test]
    fn bytes_scale_by_1024() {
        let sizes = [0.0, 1023.0, 1024.0, 1536.0, 3.0 * 1024.0 * 1024.0];
        assert_eq!(sizes.map(|size| weight(size, Bytes)), ["0 B", "1,023 B", "1 KiB", "1.5 KiB", "3 MiB"]);
    }

    #[test]
    fn counts_get_separators_and_no_unit() {
        let counts = [0.0, 0.004, 2.5, 999.0, 1000.0, 1_234_567.0];
        assert_eq!(counts.map(|n| weight(n, Unitless)), ["0", "0.004", "2.5", "999", "1,000", "1,234,567"]);
        assert_eq!([count(1, "run"), count(1204, "sample")], ["1 run", "1,204 samples"]);
    }

    #[test]
    fn only_what_is_not_zero_has_a_sign() {
        assert_eq!([310.0, -95.0, -0.0].map(|time| delta(time, Milliseconds)), ["+310 ms", "-95 ms", "0 ms"]);
        assert_eq!([12.44, -4.1, 0.01, -0.01].map(points), ["+12.4 pp", "-4.1 pp", "0.0 pp", "0.0 pp"]);
        assert_eq!(percent_change(25.0), "+25.0%");
    }

    #[test]
    fn a_share_of_nothing_is_unavailable() {
        assert_eq!([share_of(31.0, 100.0), share_of(0.0, 0.0)], ["31.0%", "n/a"]);
    }

    #[test]
    fn a_name_keeps_its_end() {
        let name = "example.com/shop/search.dropDuplicates";
        assert_eq!(
            [30, 15].map(|room| shorten_name(name, room)),
            ["…/search.dropDuplicates", "…/sea…uplicates"]
        );
    }

    #[test]
    fn escape_sequences_are_spelled_out() {
        assert_eq!(printable("a\x1b[31m\n\u{9b}\u{202e}é"), r"a\u{1b}[31m\n\u{9b}\u{202e}é");
    }
}
