//! As much of Python's `marshal` format as `pstats` writes.

use std::fmt::Display;
use std::rc::Rc;

use crate::{Error, Result};

/// On a type code, it says that later values may refer to this one.
const REFERABLE: u8 = 0x80;

/// The statistics, a function's, its callers, a caller, and that caller's name.
const DEEPEST: usize = 4;

#[derive(Clone)]
pub(super) enum Value {
    Number(f64),
    Text(Rc<str>),
    Tuple(Rc<[Value]>),
    Dict(Rc<[(Value, Value)]>),
}

/// Whether `head` opens a dict that is empty, or whose first key is a tuple of three.
pub(super) fn opens_statistics(head: &[u8]) -> bool {
    match head {
        [0xfb, b'0'] => true,
        [dict, tuple, rest @ ..] if dict & !REFERABLE == b'{' => match tuple & !REFERABLE {
            b')' => rest.starts_with(&[3]),
            b'(' => rest.starts_with(&[3, 0, 0, 0]),
            _ => false,
        },
        _ => false,
    }
}

pub(super) fn load(bytes: &[u8]) -> Result<Value> {
    let mut loader = Loader { bytes, at: 0, referable: Vec::new() };
    let value = loader.value(0)?;
    if loader.at < bytes.len() {
        return Err(loader.error("more follows the statistics; merge files with Python's `pstats.Stats.add`"));
    }
    Ok(value)
}

struct Loader<'a> {
    bytes: &'a [u8],
    at: usize,
    referable: Vec<Option<Value>>,
}

impl<'a> Loader<'a> {
    fn value(&mut self, depth: usize) -> Result<Value> {
        if depth > DEEPEST {
            return Err(self.error("values nest deeper than cProfile's do"));
        }
        let [code] = self.array()?;
        // A container takes its number before its contents do.
        let number = (code & REFERABLE != 0).then(|| {
            self.referable.push(None);
            self.referable.len() - 1
        });
        let value = self.contents(code & !REFERABLE, depth)?;
        // cProfile shares no callers among functions, and a small file that did could stand for a huge one.
        if let Some(number) = number.filter(|_| !holds_entries(&value)) {
            self.referable[number] = Some(value.clone());
        }
        Ok(value)
    }

    fn contents(&mut self, code: u8, depth: usize) -> Result<Value> {
        Ok(match code {
            b'i' => Value::Number(i32::from_le_bytes(self.array()?).into()),
            b'I' => Value::Number(i64::from_le_bytes(self.array()?) as f64),
            b'l' => Value::Number(self.big_integer()?),
            b'g' => Value::Number(f64::from_le_bytes(self.array()?)),
            b'z' | b'Z' | b'a' | b'A' | b'u' | b't' | b's' => {
                let length = self.length(matches!(code, b'z' | b'Z'))?;
                Value::Text(String::from_utf8_lossy(self.take(length)?).into())
            }
            b')' | b'(' => {
                let length = self.length(code == b')')?;
                if length > 5 {
                    return Err(self.error("a tuple is longer than any of cProfile's"));
                }
                Value::Tuple((0..length).map(|_| self.value(depth + 1)).collect::<Result<_>>()?)
            }
            b'{' => self.dict(depth)?,
            b'r' => {
                let number = self.length(false)?;
                let value = self.referable.get(number).cloned().flatten();
                value.ok_or_else(|| self.error(format!("there is no value {number} to refer to")))?
            }
            other => {
                return Err(
                    self.error(format!("cProfile writes no value of type `{}`", other.escape_ascii()))
                );
            }
        })
    }

    fn dict(&mut self, depth: usize) -> Result<Value> {
        let mut entries = Vec::new();
        while self.bytes.get(self.at) != Some(&b'0') {
            entries.push((self.value(depth + 1)?, self.value(depth + 1)?));
        }
        self.at += 1;
        Ok(Value::Dict(entries.into()))
    }

    /// Digits of 15 bits, the lowest first. Their count carries the sign.
    fn big_integer(&mut self) -> Result<f64> {
        let count = i32::from_le_bytes(self.array()?);
        let digits = self.take((count.unsigned_abs() as usize).saturating_mul(2))?.chunks_exact(2).rev();
        let size = digits
            .fold(0.0, |size, digit| size * 32768.0 + f64::from(u16::from_le_bytes([digit[0], digit[1]])));
        Ok(size.copysign(count.into()))
    }

    fn length(&mut self, is_short: bool) -> Result<usize> {
        Ok(if is_short { self.array::<1>()?[0].into() } else { u32::from_le_bytes(self.array()?) as usize })
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = self.take(N)?;
        Ok(std::array::from_fn(|index| bytes[index]))
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.at..].get(..count);
        let taken = taken.ok_or_else(|| {
            self.error("the data ends too early; the file is cut short or still being written")
        })?;
        self.at += count;
        Ok(taken)
    }

    fn error(&self, cause: impl Display) -> Error {
        Error::at(format!("byte {}", self.at), cause)
    }
}

fn holds_entries(value: &Value) -> bool {
    match value {
        Value::Dict(entries) => !entries.is_empty(),
        Value::Tuple(items) => items.iter().any(holds_entries),
        Value::Number(_) | Value::Text(_) => false,
    }
}
