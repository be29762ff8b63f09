//! What is kept of a flight recording: its samples, their settings, and the constants that those lead to.
//!
//! The other events hold the environment, the system properties and the arguments. Their strings may lie among
//! the constants, so each chunk is written anew, with one checkpoint.

use std::collections::BTreeMap;
use std::io::BufRead;

use super::bytes::{Cursor, Text};
use super::chunk::{CHECKPOINT, Chunk, HEADER_SIZE};
use super::types::Layout;
use crate::secrets::Masks;
use crate::{Input, Result};

const EVENTS: [&str; 8] = [
    "jdk.ExecutionSample",
    "jdk.NativeMethodSample",
    "jdk.CPUTimeSample",
    "jdk.ObjectAllocationSample",
    "jdk.ObjectAllocationInNewTLAB",
    "jdk.ObjectAllocationOutsideTLAB",
    "jdk.ActiveSetting",
    "profiler.WallClockSample",
];

/// Where the header has the chunk's size, and then the offsets of its last checkpoint and of its metadata.
const OFFSETS_AT: usize = 8;

/// A constant's type and key.
type Key = (u64, u64);

pub(crate) fn scrub(bytes: &[u8], _: &Masks) -> Result<Option<Vec<u8>>> {
    let (mut input, mut out) = (Input::new(bytes), Vec::new());
    while !input.fill_buf()?.is_empty() {
        out.extend(rewrite(&Chunk::read(&mut input)?)?);
    }
    Ok((out != bytes).then_some(out))
}

fn rewrite(chunk: &Chunk) -> Result<Vec<u8>> {
    let kept = EVENTS.map(|name| chunk.types.id_of(name));
    let (mut out, mut wanted) = (chunk.bytes[..HEADER_SIZE].to_vec(), Vec::new());
    let mut start = HEADER_SIZE;
    while start < chunk.bytes.len() {
        let (event, mut cursor) = event_at(chunk, start)?;
        let type_id = cursor.long()?;
        if kept.contains(&Some(type_id)) {
            out.extend(event);
            note_constants(chunk, &mut cursor, type_id, &mut wanted)?;
        }
        start += event.len();
    }
    let checkpoint_at = out.len();
    out.extend(checkpoint(chunk, &reachable(chunk, wanted)?));
    let metadata_at = out.len();
    let old_metadata_at = Cursor { compressed: false, ..chunk.cursor(OFFSETS_AT + 16) }.long()?;
    out.extend(event_at(chunk, old_metadata_at as usize)?.0);
    let offsets = [out.len(), checkpoint_at, metadata_at].map(|offset| (offset as u64).to_be_bytes());
    out[OFFSETS_AT..OFFSETS_AT + 24].copy_from_slice(offsets.as_flattened());
    Ok(out)
}

/// An event's bytes, and a cursor at its type.
fn event_at(chunk: &Chunk, start: usize) -> Result<(&[u8], Cursor<'_>)> {
    let mut cursor = chunk.cursor(start);
    Ok((chunk.cursor(start).take(cursor.size()?)?, cursor))
}

/// The bytes of the `wanted` constants, and of all that they lead to.
fn reachable(chunk: &Chunk, mut wanted: Vec<Key>) -> Result<BTreeMap<Key, &[u8]>> {
    let mut found = BTreeMap::new();
    while let Some(key) = wanted.pop() {
        if let Some(&start) = chunk.constants.get(&key).filter(|_| !found.contains_key(&key)) {
            let mut cursor = chunk.cursor(start);
            note_constants(chunk, &mut cursor, key.0, &mut wanted)?;
            found.insert(key, &chunk.bytes[start..cursor.at]);
        }
    }
    Ok(found)
}

/// Moves past one value.
fn note_constants(chunk: &Chunk, cursor: &mut Cursor, type_id: u64, keys: &mut Vec<Key>) -> Result<()> {
    // A type that holds itself is refused here, so the walk below ends.
    chunk.types.skip(&mut cursor.clone(), type_id, 0)?;
    walk(chunk, cursor, type_id, keys)
}

fn walk(chunk: &Chunk, cursor: &mut Cursor, type_id: u64, keys: &mut Vec<Key>) -> Result<()> {
    match chunk.types.layout(type_id) {
        Layout::Text => {
            if let Text::Constant(key) = cursor.text()? {
                keys.push((type_id, key));
            }
        }
        Layout::Fields => {
            for field in chunk.types.fields(type_id) {
                for _ in 0..if field.is_array { cursor.size()? } else { 1 } {
                    match field.is_constant {
                        true => keys.push((field.type_id, cursor.long()?)),
                        false => walk(chunk, cursor, field.type_id, keys)?,
                    }
                }
            }
        }
        _ => chunk.types.skip(cursor, type_id, 0)?,
    }
    Ok(())
}

fn checkpoint(chunk: &Chunk, constants: &BTreeMap<Key, &[u8]>) -> Vec<u8> {
    let compressed = chunk.cursor(0).compressed;
    let (int, long) = (|it: usize| integer(it as u64, 4, compressed), |it| integer(it, 8, compressed));
    let constants: Vec<_> = constants.iter().collect();
    let pools: Vec<_> = constants.chunk_by(|(a, _), (b, _)| a.0 == b.0).collect();
    // It has no time, no duration, no checkpoint before it, and no reason.
    let mut body = [long(CHECKPOINT), long(0), long(0), long(0), vec![0], int(pools.len())].concat();
    for pool in pools {
        body.extend([long(pool[0].0.0), int(pool.len())].concat());
        for ((_, key), value) in pool {
            body.extend(long(*key));
            body.extend(**value);
        }
    }
    // An event's size counts its own bytes.
    let size = (1..).map(|own| (own, int(own + body.len()))).find(|(own, size)| size.len() == *own);
    [size.map(|(_, size)| size).unwrap_or_default(), body].concat()
}

/// What [`Cursor::integer`] reads.
fn integer(mut value: u64, width: usize, compressed: bool) -> Vec<u8> {
    if !compressed {
        return value.to_be_bytes()[8 - width..].to_vec();
    }
    let mut bytes = Vec::new();
    while value >= 0x80 && bytes.len() < 8 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}
