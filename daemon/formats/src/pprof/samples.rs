//! Decoding samples, which are most of a file, and interning their stacks.

use std::ops::Range;

use flameline_model::{Builder, StackId};
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, encode_varint};

use super::locations::Locations;
use super::{corrupt, proto};
use crate::prefixes::{Batch, Prefixes};
use crate::{Error, Result};

/// How many samples are interned together.
const BATCH: usize = 256;

/// A location may hold any number of inlined frames, so a few bytes could ask for billions of stacks.
const MOST_STACKS: usize = 1 << 27;

/// The number of [`proto::Sample::location_ids`].
const LOCATION_IDS: u32 = 1;

/// Gives `add` each sample's stack, values and labels.
pub(super) fn read(
    file: &proto::Profile,
    builder: &mut Builder,
    mut add: impl FnMut(StackId, &proto::Sample, &mut Builder) -> Result<()>,
) -> Result<()> {
    let locations = Locations::intern(file, builder)?;
    let (mut prefixes, mut batch) = (Prefixes::default(), Batch::<32>::default());
    let mut samples = vec![Sample::default(); BATCH];
    let mut ids = Vec::new();
    for (number, encoded) in file.samples.chunks(BATCH).enumerate() {
        let place =
            |index: usize| move |error| Error::at(format!("sample {}", number * BATCH + index), error);
        let samples = &mut samples[..encoded.len()];
        batch.clear();
        ids.clear();
        for (index, (sample, encoded)) in samples.iter_mut().zip(encoded).enumerate() {
            sample.decode(encoded, &mut ids).map_err(|cause| corrupt(&cause)).map_err(place(index))?;
            batch.add(&ids[sample.ids.clone()]);
        }
        prefixes.recognise(&mut batch);
        for (index, sample) in samples.iter().enumerate() {
            let pushed = ids_after(&ids[sample.ids.clone()], batch.known(index)).try_for_each(|(id, end)| {
                let id = id.ok_or_else(|| corrupt(&"a location id has more than 64 bits"))?;
                locations.frames(id)?.for_each(|frame| batch.push(index, end, frame));
                if builder.stacks().len() + batch.frames() > MOST_STACKS {
                    return Err(Error::invalid(format!(
                        "the profile has more than {MOST_STACKS} call paths"
                    )));
                }
                Ok(())
            });
            pushed.map_err(place(index))?;
        }
        for (index, (stack, sample)) in prefixes.intern(&batch, builder).into_iter().zip(samples).enumerate()
        {
            add(stack, &sample.rest, builder).map_err(place(index))?;
        }
    }
    Ok(())
}

#[derive(Clone, Default)]
struct Sample {
    /// Where its location ids are: still as varints, but with the bytes reversed to put the outermost first.
    ids: Range<usize>,
    rest: proto::Sample,
}

impl Sample {
    fn decode(
        &mut self,
        mut encoded: &[u8],
        ids: &mut Vec<u8>,
    ) -> std::result::Result<(), Box<dyn std::error::Error>> {
        let start = ids.len();
        self.rest.clear();
        while !encoded.is_empty() {
            match decode_key(&mut encoded)? {
                (LOCATION_IDS, WireType::Varint) => encode_varint(decode_varint(&mut encoded)?, ids),
                (LOCATION_IDS, WireType::LengthDelimited) => {
                    let length = usize::try_from(decode_varint(&mut encoded)?)?;
                    let packed =
                        encoded.split_off(..length).filter(|packed| packed.last().is_none_or(ends_varint));
                    ids.extend(packed.ok_or("its location ids break off")?);
                }
                (tag, wire_type) => {
                    self.rest.merge_field(tag, wire_type, &mut encoded, DecodeContext::default())?
                }
            }
        }
        ids[start..].reverse();
        self.ids = start..ids.len();
        Ok(())
    }
}

/// The ids that do not end within the first `known` of the `reversed` bytes, each with its end.
fn ids_after(reversed: &[u8], known: usize) -> impl Iterator<Item = (Option<u64>, usize)> {
    let from = reversed[..known].iter().rposition(ends_varint).unwrap_or(0);
    reversed[from..].chunk_by(|_, next| !ends_varint(next)).scan(from, |end, bytes| {
        *end += bytes.len();
        Some((
            bytes.iter().try_fold(0_u64, |id, byte| Some(id.checked_mul(128)? | u64::from(byte & 0x7f))),
            *end,
        ))
    })
}

fn ends_varint(byte: &u8) -> bool {
    *byte < 0x80
}
