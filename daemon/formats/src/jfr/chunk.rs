//! One chunk of a recording: a header, then events. Values are decoded only when they are asked for.

use std::io::Read;

use rustc_hash::FxHashMap;

use super::bytes::{Cursor, Text};
use super::types::{Field, Layout, Types};
use crate::{Error, Input, Result};

pub(super) const MAGIC: &[u8] = b"FLR\0";

pub(super) const HEADER_SIZE: usize = 68;

/// The type of the events that hold constants.
pub(super) const CHECKPOINT: u64 = 1;

pub(super) struct Chunk {
    pub types: Types,
    /// Since 1970.
    pub start_nanos: i64,
    pub duration_nanos: u64,
    start_ticks: u64,
    ticks_per_second: u64,
    pub bytes: Vec<u8>,
    compressed: bool,
    /// Where each constant is, by its type and key.
    pub constants: FxHashMap<(u64, u64), usize>,
}

/// An event, a constant or a part of one.
#[derive(Clone, Copy)]
pub(super) struct Value<'c> {
    chunk: &'c Chunk,
    pub type_id: u64,
    cursor: Cursor<'c>,
}

impl Chunk {
    pub fn read(input: &mut Input) -> Result<Self> {
        let bytes = read_bytes(input)?;
        let header = |at| Cursor { bytes: &bytes, at, compressed: false }.long();
        let (metadata, ticks_per_second) = (header(24)?, header(56)?);
        if metadata == 0 || ticks_per_second == 0 {
            return Err(Error::invalid(
                "the chunk is unfinished; save a running recording with `jcmd PID JFR.dump`",
            ));
        }
        let compressed = bytes[HEADER_SIZE - 1] & 1 == 1;
        let mut chunk = Self {
            types: Types::read(Cursor {
                bytes: &bytes,
                at: usize::try_from(metadata).unwrap_or(usize::MAX),
                compressed,
            })?,
            start_nanos: header(32)? as i64,
            duration_nanos: header(40)?,
            start_ticks: header(48)?,
            ticks_per_second,
            bytes,
            compressed,
            constants: FxHashMap::default(),
        };
        chunk.constants = chunk.find_constants()?;
        Ok(chunk)
    }

    pub fn for_each_event<'c>(&'c self, mut visit: impl FnMut(Value<'c>) -> Result<()>) -> Result<()> {
        let mut start = HEADER_SIZE;
        while start < self.bytes.len() {
            let mut cursor = self.cursor(start);
            let size = cursor.size()?;
            let bytes = self.bytes.get(..start + size).filter(|_| size > 0);
            cursor.bytes =
                bytes.ok_or_else(|| cursor.error(format!("an event has the impossible size {size}")))?;
            visit(Value { chunk: self, type_id: cursor.long()?, cursor })?;
            start += size;
        }
        Ok(())
    }

    /// How long after the chunk's start an event's `startTime` is.
    pub fn milliseconds(&self, ticks: u64) -> f64 {
        ticks.wrapping_sub(self.start_ticks) as i64 as f64 * 1e3 / self.ticks_per_second as f64
    }

    /// A span of ticks, in whole nanoseconds.
    pub fn nanoseconds(&self, ticks: f64) -> f64 {
        (ticks * 1e9 / self.ticks_per_second as f64).round()
    }

    fn find_constants(&self) -> Result<FxHashMap<(u64, u64), usize>> {
        let mut constants = FxHashMap::default();
        self.for_each_event(|Value { type_id, mut cursor, .. }| {
            if type_id != CHECKPOINT {
                return Ok(());
            }
            // Its time, its duration, the distance to the one before, and why it was written.
            (0..3).try_for_each(|_| cursor.long().map(drop))?;
            cursor.byte()?;
            for _ in 0..cursor.size()? {
                let pool = cursor.long()?;
                for _ in 0..cursor.size()? {
                    let key = cursor.long()?;
                    constants.entry((pool, key)).or_insert(cursor.at);
                    self.types.skip(&mut cursor, pool, 0)?;
                }
            }
            Ok(())
        })?;
        Ok(constants)
    }

    pub fn cursor(&self, at: usize) -> Cursor<'_> {
        Cursor { bytes: &self.bytes, at, compressed: self.compressed }
    }

    /// A key that is in no pool is null, as it is for the JDK's own parser.
    fn constant(&self, type_id: u64, key: u64) -> Option<Value<'_>> {
        self.constants.get(&(type_id, key)).map(|&at| Value { chunk: self, type_id, cursor: self.cursor(at) })
    }
}

impl<'c> Value<'c> {
    /// Tells the value from all others of its chunk.
    pub fn offset(&self) -> usize {
        self.cursor.at
    }

    /// `None` if the field is null, or the type has no such field.
    pub fn field(&self, name: &str) -> Result<Option<Self>> {
        let Some((field, mut cursor)) = self.find(name)?.filter(|(field, _)| !field.is_array) else {
            return Ok(None);
        };
        if field.is_constant {
            return Ok(self.chunk.constant(field.type_id, cursor.long()?));
        }
        Ok(Some(Self { type_id: field.type_id, cursor, ..*self }))
    }

    /// The elements of an array that is stored in place.
    pub fn elements(&self, name: &str) -> Result<Vec<Self>> {
        let found = self.find(name)?.filter(|(field, _)| field.is_array && !field.is_constant);
        let Some((Field { type_id, .. }, mut cursor)) = found else { return Ok(Vec::new()) };
        (0..cursor.size()?)
            .map(|_| {
                let element = Self { type_id, cursor, ..*self };
                self.chunk.types.skip(&mut cursor, type_id, 0).map(|()| element)
            })
            .collect()
    }

    /// An integer or a boolean. One that is absent is 0.
    pub fn integer(&self, name: &str) -> Result<u64> {
        let Some(Self { type_id, mut cursor, .. }) = self.field(name)? else { return Ok(0) };
        match self.chunk.types.layout(type_id) {
            Layout::Integer(width) => cursor.integer(width),
            Layout::Bytes(1) => cursor.byte().map(u64::from),
            _ => Err(cursor.error(format!("the field `{name}` is no integer"))),
        }
    }

    /// A string, or a type such as `Symbol` that wraps one. One that is absent is empty.
    pub fn text(&self, name: &str) -> Result<String> {
        /// A wrapper, then a key of the pool of strings, then the text.
        const MOST_STEPS: usize = 3;
        let types = &self.chunk.types;
        let mut next = self.field(name)?;
        for _ in 0..MOST_STEPS {
            let Some(mut value) = next else { return Ok(String::new()) };
            next = match (types.layout(value.type_id), types.fields(value.type_id)) {
                (Layout::Text, _) => match value.cursor.text()? {
                    Text::Null => return Ok(String::new()),
                    Text::Inline(text) => return Ok(text),
                    Text::Constant(key) => self.chunk.constant(value.type_id, key),
                },
                (Layout::Fields, [only]) => value.field(types.name_of(only))?,
                _ => break,
            };
        }
        next.map_or(Ok(String::new()), |value| {
            Err(value.cursor.error(format!("the field `{name}` is no string")))
        })
    }

    fn find(&self, name: &str) -> Result<Option<(Field, Cursor<'c>)>> {
        let (types, mut cursor) = (&self.chunk.types, self.cursor);
        for field in types.fields(self.type_id) {
            if types.name_of(field) == name {
                return Ok(Some((*field, cursor)));
            }
            types.skip_field(&mut cursor, field, 0)?;
        }
        Ok(None)
    }
}

fn read_bytes(input: &mut Input) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read_to = |bytes: &mut Vec<u8>, size: u64| {
        input.take(size - bytes.len() as u64).read_to_end(bytes)?;
        match bytes.len() as u64 {
            found if found == size => Ok(()),
            found => Err(Error::invalid(format!(
                "it ends after {found} of {size} bytes; the file is cut short or still being written"
            ))),
        }
    };
    read_to(&mut bytes, HEADER_SIZE as u64)?;
    let mut header = Cursor { bytes: &bytes, at: 0, compressed: false };
    if header.take(MAGIC.len())? != MAGIC {
        return Err(Error::invalid("it does not start with `FLR`"));
    }
    let (major, minor, size) = (header.integer(2)?, header.integer(2)?, header.long()?);
    if !matches!(major, 1 | 2) {
        return Err(Error::invalid(format!(
            "its format is version {major}.{minor}, and Flameline reads 1 and 2; record with JDK 8u262 or later"
        )));
    }
    read_to(&mut bytes, size.max(HEADER_SIZE as u64))?;
    Ok(bytes)
}
