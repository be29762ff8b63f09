//! JSON's numbers, strings and literals.

use std::fmt;
use std::io::BufRead;

use flameline_model::MAX_WEIGHT;
use serde::de::{Deserialize, Deserializer, IgnoredAny, Visitor};

use super::Json;
use crate::Result;
use crate::error::quoted;

/// A value of any type, to be judged once it is known that no later key replaces it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Scalar {
    /// Null, or never given.
    #[default]
    Absent,
    Number(f64),
    Text(String),
    /// What it was, for a message.
    Other(&'static str),
}

impl Scalar {
    pub fn into_text(self) -> Option<String> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A whole number from 0 to 2^53 − 1.
    #[inline]
    pub fn as_index(&self) -> Option<u64> {
        match *self {
            Self::Number(number)
                if (0.0..=MAX_WEIGHT).contains(&number) && number as i64 as f64 == number =>
            {
                Some(number as u64)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => out.write_str("missing"),
            Self::Number(number) if number.abs() >= 1e21 => write!(out, "{number:e}"),
            Self::Number(number) => write!(out, "{number}"),
            Self::Text(text) => write!(out, "the string {}", quoted(text)),
            Self::Other(kind) => out.write_str(kind),
        }
    }
}

impl Json<'_, '_> {
    /// A number too large for `f64` is infinite, as in JavaScript.
    #[inline(always)]
    pub fn number(&mut self) -> Result<f64> {
        self.peek()?;
        match plain_integer(self.input.window()) {
            Some((value, length)) => {
                self.input.consume(length);
                Ok(value as f64)
            }
            None => self.other_number(),
        }
    }

    /// Bytes that are not UTF-8, and halves of surrogate pairs, become U+FFFD.
    pub fn string(&mut self) -> Result<&str> {
        if self.peek()? != b'"' {
            return Err(self.expected("a string"));
        }
        if let Some(end) = plain_string_end(self.input.window()) {
            self.unescaped.clear();
            self.unescaped.push_str(&crate::decode::text(&self.input.split_off(end + 1)[1..end]));
        } else {
            // Read as bytes, a string is not checked for control characters.
            self.parse::<IgnoredAny>()?;
            self.unescaped = self.value::<Lossy>()?.0;
        }
        Ok(&self.unescaped)
    }

    /// Consumes the next value if it is null.
    #[inline]
    pub fn null(&mut self) -> Result<bool> {
        if self.peek()? == b'n' { self.value().map(|()| true) } else { Ok(false) }
    }

    /// Consumes the next value, whatever it is.
    #[inline]
    pub fn scalar(&mut self) -> Result<Scalar> {
        match self.peek()? {
            b'-' | b'0'..=b'9' => self.number().map(Scalar::Number),
            b'"' => self.string().map(|text| Scalar::Text(text.to_owned())),
            first => self.skip().map(|()| match first {
                b'n' => Scalar::Absent,
                b'{' => Scalar::Other("an object"),
                b'[' => Scalar::Other("an array"),
                _ => Scalar::Other("a boolean"),
            }),
        }
    }

    pub(super) fn skip_scalar(&mut self) -> Result<()> {
        let window = self.input.window();
        let plain = match window.first() {
            Some(b'"') => plain_string_end(window).map(|end| end + 1),
            _ => plain_integer(window).map(|(_, length)| length),
        };
        match plain {
            Some(length) => self.input.consume(length),
            None => drop(self.raw()?),
        }
        Ok(())
    }

    fn other_number(&mut self) -> Result<f64> {
        if !matches!(self.peek()?, b'-' | b'0'..=b'9') {
            return Err(self.expected("a number"));
        }
        let number = str::from_utf8(self.raw()?).ok().and_then(|text| text.parse().ok());
        number.ok_or_else(|| self.error("invalid number"))
    }
}

/// Reads the rest of an array from where an element starts. `each` gets every integer, and the place of the
/// comma or bracket after it. Returns false at anything but a plain integer up to `largest`.
#[inline]
pub(crate) fn plain_integers(text: &[u8], largest: u32, mut each: impl FnMut(u32, usize)) -> bool {
    let mut rest = text;
    loop {
        rest = after_space(rest);
        let Some((value, length)) = plain_integer(rest).filter(|&(value, _)| value <= largest.into()) else {
            return false;
        };
        rest = after_space(&rest[length..]);
        each(value as u32, text.len() - rest.len());
        match rest {
            [b',', more @ ..] => rest = more,
            _ => return rest.starts_with(b"]"),
        }
    }
}

#[inline(always)]
pub(crate) fn after_space(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\n' | b'\r' | b'\t', rest @ ..] = text {
        text = rest;
    }
    text
}

/// Where the string that opens `text` closes, if it does so with no escape or control character, and not in
/// the last few bytes. It is searched eight bytes at a time, since most strings are too short for `memchr`.
#[inline(always)]
pub(super) fn plain_string_end(text: &[u8]) -> Option<usize> {
    const EACH_BYTE: u64 = u64::MAX / 255;
    // Marks the first byte of a word that is less than `bound`, and perhaps later ones.
    let below =
        |word: u64, bound: u8| word.wrapping_sub(EACH_BYTE * u64::from(bound)) & !word & (EACH_BYTE << 7);
    let equal = |word: u64, byte: u8| below(word ^ (EACH_BYTE * u64::from(byte)), 1);
    let end = text[1..].as_chunks::<8>().0.iter().enumerate().find_map(|(index, &bytes)| {
        let word = u64::from_le_bytes(bytes);
        let special = equal(word, b'"') | equal(word, b'\\') | below(word, b' ');
        (special != 0).then(|| 1 + 8 * index + special.trailing_zeros() as usize / 8)
    })?;
    (text[end] == b'"').then_some(end)
}

/// The value and length of the integer that opens `text`, if it surely ends there and `f64` holds it exactly.
#[inline(always)]
pub(crate) fn plain_integer(text: &[u8]) -> Option<(i64, usize)> {
    const MOST_DIGITS: usize = 15;
    let mut value = 0;
    for (length, &byte) in text.iter().take(MOST_DIGITS + 1).enumerate() {
        if !byte.is_ascii_digit() {
            let well_formed = length == 1 || (length > 1 && text[0] != b'0');
            return (well_formed && !matches!(byte, b'.' | b'e' | b'E')).then_some((value, length));
        }
        value = value * 10 + i64::from(byte - b'0');
    }
    None
}

/// A string that JavaScript would accept, though it may not be Unicode.
struct Lossy(String);

impl<'de> Deserialize<'de> for Lossy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self(String::new()))
    }
}

impl Visitor<'_> for Lossy {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(String::from_utf8_lossy(bytes).into_owned()))
    }
}
