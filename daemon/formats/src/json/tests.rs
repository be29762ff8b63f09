//! The cursor accepts what serde_json accepts, and reads the same values.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde::de::IgnoredAny;

use super::{Json, plain_integers};
use crate::{Input, Result};

/// Reads `text` after so much space that the window's edge falls at its byte `edge`.
fn read<T>(text: &str, edge: usize, read: impl FnOnce(&mut Json) -> Result<T>) -> Option<T> {
    let first = crate::input::WINDOW - edge;
    let padded = format!("[\"{}\",{text}]", " ".repeat(first - 4));
    let mut input = Input::new(padded.as_bytes());
    input.grow().ok()?;
    input.split_off(first);
    let mut json = Json::new(&mut input);
    let value = read(&mut json).ok()?;
    (!json.element().ok()? && json.end().is_ok()).then_some(value)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn numeric_arrays_agree_with_serde_json(
        numbers in prop::collection::vec(r" ?-?[0-9]{1,18}(\.[0-9]{0,9})?([eE][-+]?[0-9]{0,2})?|[1-9][0-9]{0,17}| ?[0-9]{1,3} ?", 0..3),
        edge in 0..30usize,
    ) {
        let text = format!("[{}]", numbers.join(","));
        let expected = serde_json::from_str::<Vec<f64>>(&text).ok();
        prop_assert_eq!(read(&text, edge, |json| json.list(|json| json.number())), expected.clone());
        let mut integers = Vec::new();
        if plain_integers(&text.as_bytes()[1..], u32::MAX, |integer, _| integers.push(integer)) {
            prop_assert_eq!(Some(integers.into_iter().map(f64::from).collect()), expected);
        }
    }

    #[test]
    fn strings_agree_with_serde_json(text in r#""([a-z é😀]{1,9}|[!#\]]|[\t"]|\\[n"\\x]|\\u00e9|\\ud83d\\ude00){0,5}""#, edge in 0..16usize) {
        let expected = serde_json::from_str::<String>(&text).ok();
        prop_assert_eq!(read(&text, edge, |json| json.string().map(String::from)), expected);
    }

    #[test]
    fn syntax_is_judged_as_by_serde_json(
        place in 0..48usize,
        replacement in r#"[\[\]{},:"0-9. \nnx-]?"#,
        edge in 0..48usize,
    ) {
        let mut text = r#"{"a" :[10,-2.5e3,{},[]],"b\n":{"c":null},"":true}"#.to_owned();
        text.replace_range(place..=place, &replacement);
        let expected = serde_json::from_str::<IgnoredAny>(&text).is_ok();
        prop_assert_eq!(read(&text, edge, |json| json.skip()).is_some(), expected);
    }
}

#[test]
fn half_a_surrogate_pair_is_read_as_javascript_would() {
    let text = read(r#""a\ud800""#, 0, |json| json.string().map(String::from)).unwrap();
    assert!(text.starts_with("a\u{fffd}"));
}
