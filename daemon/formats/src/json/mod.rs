//! A cursor over streamed JSON.
//!
//! serde_json is fast only on a slice, and its visitors recurse. This cursor walks the punctuation between
//! values, so that a file of any size or depth passes through a small window. It reads plain integers and
//! strings without escapes itself, and hands every other value to serde_json.

mod bulk;
mod repeats;
mod scalar;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::BufRead;

use serde::de::{DeserializeOwned, IgnoredAny};

pub(crate) use bulk::Bulk;
pub(crate) use scalar::{Scalar, after_space, plain_integer, plain_integers};

use crate::{Error, Input, Result};

pub(crate) struct Json<'i, 'a> {
    pub input: &'i mut Input<'a>,
    /// A container has just opened, so no comma is due.
    opened: bool,
    /// The last string that could not be borrowed from the window.
    unescaped: String,
    /// What [`Self::memoized`] may be asked for next.
    ahead: VecDeque<repeats::Braced>,
}

impl<'i, 'a> Json<'i, 'a> {
    pub fn new(input: &'i mut Input<'a>) -> Self {
        Self { input, opened: false, unescaped: String::new(), ahead: VecDeque::new() }
    }

    /// The first byte of what comes next, or `None` at the end of the input.
    #[inline(always)]
    pub fn try_peek(&mut self) -> Result<Option<u8>> {
        match self.input.window().first() {
            Some(&byte) if byte > b' ' => Ok(Some(byte)),
            _ => self.peek_past_space(),
        }
    }

    /// The first byte of what comes next.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<u8> {
        self.try_peek()?.ok_or_else(|| self.cut_short())
    }

    /// Enters an object. Call [`Self::key`] until it returns `None`, and read or skip each value.
    #[inline]
    pub fn object(&mut self) -> Result<()> {
        self.expect(b'{', "an object").map(|()| self.opened = true)
    }

    /// Enters an array. Call [`Self::element`] until it returns false, and read or skip each value.
    #[inline]
    pub fn array(&mut self) -> Result<()> {
        self.expect(b'[', "an array").map(|()| self.opened = true)
    }

    #[inline(always)]
    pub fn key(&mut self) -> Result<Option<&[u8]>> {
        if !self.has_more(b'}', "`,` or `}`")? {
            return Ok(None);
        }
        if self.peek()? != b'"' {
            return Err(self.expected("a key"));
        }
        let window = self.input.window();
        if let Some(end) = scalar::plain_string_end(window).filter(|&end| window.get(end + 1) == Some(&b':'))
        {
            return Ok(Some(&self.input.split_off(end + 2)[1..end]));
        }
        self.other_key().map(Some)
    }

    #[inline(always)]
    pub fn element(&mut self) -> Result<bool> {
        self.has_more(b']', "`,` or `]`")
    }

    /// An array, each element read by `element`. A null is an empty array.
    pub fn list<T>(&mut self, mut element: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut list = Vec::new();
        if !self.null()? {
            self.array()?;
            while self.element()? {
                list.push(element(self)?);
            }
        }
        Ok(list)
    }

    /// The next value as a whole, through serde. It has to fit in memory.
    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        let (value, length) = self.parse()?;
        self.input.consume(length);
        Ok(value)
    }

    /// The text of the next value.
    pub fn raw(&mut self) -> Result<&[u8]> {
        let (IgnoredAny, length) = self.parse()?;
        Ok(self.input.split_off(length))
    }

    /// Checks the next value's syntax and drops it, whatever its size and depth.
    pub fn skip(&mut self) -> Result<()> {
        let mut in_object = Vec::new();
        loop {
            match self.peek()? {
                b'{' => self.object().map(|()| in_object.push(true))?,
                b'[' => self.array().map(|()| in_object.push(false))?,
                _ => self.skip_scalar()?,
            }
            loop {
                let Some(&object) = in_object.last() else { return Ok(()) };
                if if object { self.key()?.is_some() } else { self.element()? } {
                    break;
                }
                in_object.pop();
            }
        }
    }

    /// Checks that nothing follows the document.
    pub fn end(&mut self) -> Result<()> {
        self.try_peek()?.map_or(Ok(()), |_| Err(self.error("text follows the end of the JSON")))
    }

    /// A fault at the cursor's line and column.
    #[cold]
    pub fn error(&self, cause: impl Display) -> Error {
        Error::at(self.input.place(0), cause)
    }

    /// A key with an escape, with space before its colon, or across the window's edge.
    fn other_key(&mut self) -> Result<&[u8]> {
        self.string()?;
        self.expect(b':', "`:`")?;
        Ok(self.unescaped.as_bytes())
    }

    fn peek_past_space(&mut self) -> Result<Option<u8>> {
        loop {
            let window = self.input.fill_buf()?;
            let space = window.len() - after_space(window).len();
            let next = window.get(space).copied();
            self.input.consume(space);
            if next.is_some() || space == 0 {
                return Ok(next);
            }
        }
    }

    #[inline(always)]
    fn has_more(&mut self, closer: u8, wanted: &str) -> Result<bool> {
        let opened = std::mem::take(&mut self.opened);
        match self.peek()? {
            byte if byte == closer => {
                self.input.consume(1);
                return Ok(false);
            }
            _ if opened => {}
            b',' => self.input.consume(1),
            _ => return Err(self.expected(wanted)),
        }
        Ok(true)
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8, wanted: &str) -> Result<()> {
        if self.peek()? != byte {
            return Err(self.expected(wanted));
        }
        self.input.consume(1);
        Ok(())
    }

    /// The next value and the length of its text, which is then all in the window.
    fn parse<T: DeserializeOwned>(&mut self) -> Result<(T, usize)> {
        self.peek()?;
        loop {
            let window = self.input.window();
            let mut values = serde_json::Deserializer::from_slice(window).into_iter();
            let result = values.next().ok_or_else(|| self.cut_short())?;
            let reached =
                result.as_ref().map_or_else(|error| offset_of(error, window), |_| values.byte_offset());
            // What stops at the window's edge may read differently with more behind it.
            let at_edge = reached >= window.len() || result.as_ref().is_err_and(serde_json::Error::is_eof);
            if at_edge && self.input.grow()? {
                continue;
            }
            return result.map(|value| (value, reached)).map_err(|error| self.refusal(&error, reached));
        }
    }

    /// serde_json's error, with its place in the file instead of that in the window.
    #[cold]
    fn refusal(&self, error: &serde_json::Error, reached: usize) -> Error {
        if error.is_eof() {
            return self.cut_short();
        }
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Error::at(self.input.place(reached.saturating_sub(1)), cause)
    }

    #[cold]
    fn expected(&self, wanted: &str) -> Error {
        let found = self.input.window().first().map_or(String::new(), |byte| byte.escape_ascii().to_string());
        self.error(format!("expected {wanted}, found `{}`", found.replace("\\\"", "\"")))
    }

    #[cold]
    fn cut_short(&self) -> Error {
        let end = self.input.place(self.input.window().len());
        Error::at(end, "the JSON ends too early; the file is cut short or still being written")
    }
}

/// How many bytes of `text` serde_json had read when it failed.
fn offset_of(error: &serde_json::Error, text: &[u8]) -> usize {
    let line_start =
        error.line().checked_sub(2).and_then(|breaks| memchr::memchr_iter(b'\n', text).nth(breaks));
    line_start.map_or(0, |newline| newline + 1) + error.column()
}
