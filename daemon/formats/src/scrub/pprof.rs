//! What is kept of a pprof file. Its comments may hold the command line, and its string table what nothing uses.

use std::borrow::Cow;

use prost::encoding::{
    DecodeContext, WireType, decode_key, decode_varint, encode_key, encode_varint, skip_field,
};
use rustc_hash::FxHashSet;

use crate::secrets::Masks;
use crate::{Error, Result};

const STRING_TABLE: u32 = 6;

/// Of the fields of a profile, all but `comment` and `doc_url`.
const KEPT: [u32; 13] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14];

struct Field<'a> {
    tag: u32,
    whole: &'a [u8],
    /// Its value, or else the length of `body`.
    number: u64,
    body: &'a [u8],
}

pub(super) fn scrub(bytes: &[u8], masks: &Masks) -> Result<Option<Vec<u8>>> {
    let (mut used, mut out, mut index) = (FxHashSet::default(), Vec::new(), 0);
    for field in fields(bytes) {
        note_strings(&field?, &mut used)?;
    }
    for field in fields(bytes) {
        let Field { tag, whole, body, .. } = field?;
        if tag == STRING_TABLE {
            let text = String::from_utf8_lossy(body);
            let masked = masks.apply(&text);
            let kept = match &masked {
                _ if !used.contains(&index) => &[],
                Cow::Owned(masked) => masked.as_bytes(),
                Cow::Borrowed(_) => body,
            };
            encode_key(tag, WireType::LengthDelimited, &mut out);
            encode_varint(kept.len() as u64, &mut out);
            out.extend(kept);
            index += 1;
        } else if KEPT.contains(&tag) {
            out.extend(whole);
        }
    }
    Ok((out != bytes).then_some(out))
}

/// The numbers are those of `profile.proto`.
fn note_strings(field: &Field, used: &mut FxHashSet<u64>) -> Result<()> {
    let mut note = |message: &[u8], tags: &[u32]| {
        fields(message)
            .try_for_each(|it| it.map(|it| used.extend(tags.contains(&it.tag).then_some(it.number))))
    };
    match field.tag {
        // A value type's name and unit.
        1 | 11 => note(field.body, &[1, 2]),
        // The key, text and unit of a sample's labels.
        2 => fields(field.body)
            .flatten()
            .filter(|it| it.tag == 3)
            .try_for_each(|label| note(label.body, &[1, 2, 4])),
        // A mapping's file and build id.
        3 => note(field.body, &[5, 6]),
        // A function's names and file.
        5 => note(field.body, &[2, 3, 4]),
        // The frames to drop and to keep, and the default value type.
        7 | 8 | 14 => note(field.whole, &[field.tag]),
        _ => Ok(()),
    }
}

fn fields(mut message: &[u8]) -> impl Iterator<Item = Result<Field<'_>>> {
    std::iter::from_fn(move || {
        let start = std::mem::take(&mut message);
        let mut field = || {
            let mut rest = start;
            let (tag, wire_type) = decode_key(&mut rest)?;
            let mut value = rest;
            skip_field(wire_type, tag, &mut rest, DecodeContext::default())?;
            let number = decode_varint(&mut value).unwrap_or_default();
            let body = &value[..value.len().saturating_sub(rest.len())];
            message = rest;
            Ok(Field { tag, whole: &start[..start.len() - rest.len()], number, body })
        };
        (!start.is_empty()).then(|| field().map_err(|error: prost::DecodeError| Error::invalid(error)))
    })
}
