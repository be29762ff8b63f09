//! The numbers and strings that a chunk is made of.

use std::fmt::Display;

use crate::{Error, Result};

/// A position in one chunk. Every read is checked, and allocates no more than the bytes that it consumes.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    /// Whether integers have a variable length.
    pub compressed: bool,
}

pub(super) enum Text {
    Null,
    /// A key of the pool of strings.
    Constant(u64),
    Inline(String),
}

impl<'a> Cursor<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes.get(self.at..).and_then(|rest| rest.get(..count));
        let taken = taken.ok_or_else(|| self.error("a value runs past the end of its chunk or event"))?;
        self.at += count;
        Ok(taken)
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    /// An integer that takes `width` bytes when it is not compressed.
    pub fn integer(&mut self, width: usize) -> Result<u64> {
        if !self.compressed {
            return Ok(self.take(width)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)));
        }
        let mut value = 0;
        for shift in (0..56).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        // Unlike protobuf's, the ninth byte is the last and has eight bits.
        Ok(value | u64::from(self.byte()?) << 56)
    }

    pub fn long(&mut self) -> Result<u64> {
        self.integer(8)
    }

    /// A length, a count or an index.
    pub fn size(&mut self) -> Result<usize> {
        Ok(self.integer(4)? as u32 as usize)
    }

    pub fn text(&mut self) -> Result<Text> {
        Ok(Text::Inline(match self.byte()? {
            0 => return Ok(Text::Null),
            1 => String::new(),
            2 => return self.long().map(Text::Constant),
            3 => String::from_utf8_lossy(self.counted_bytes()?).into_owned(),
            4 => {
                let units = (0..self.size()?).map(|_| Ok(self.integer(2)? as u16));
                String::from_utf16_lossy(&units.collect::<Result<Vec<_>>>()?)
            }
            5 => self.counted_bytes()?.iter().copied().map(char::from).collect(),
            other => return Err(self.error(format!("a string has the unknown encoding {other}"))),
        }))
    }

    #[cold]
    pub fn error(&self, cause: impl Display) -> Error {
        Error::at(format!("byte {}", self.at), cause)
    }

    fn counted_bytes(&mut self) -> Result<&'a [u8]> {
        let count = self.size()?;
        self.take(count)
    }
}
