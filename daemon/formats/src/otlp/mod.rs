//! OpenTelemetry's profiles, 1.8 to 1.11, as protobuf or JSON: one message, or the many of a collector's file.

mod dictionary;
mod layout;
mod proto;
mod samples;
mod scrub;

use crate::json::Json;
use crate::{Error, Input, Options, Profiles, Result};
use proto::Data;
use samples::Collection;
pub(crate) use scrub::scrub;

pub(crate) const KEYS: &[&str] =
    &["resourceProfiles", "dictionary.stackTable", "dictionary.stringTable", "dictionary.locationTable"];

const OLDER: &str = "this OTLP message has no stack table, so it is older than 1.8, cut short, or no profile; \
                     Flameline reads profiles of 1.8 to 1.11, so update the exporter, or export pprof";

/// The collector's file exporter puts a big-endian length before each message.
const PREFIX: usize = 4;

pub(crate) fn detect(head: &[u8]) -> bool {
    layout::opens_message(head) || is_prefixed(head)
}

pub(crate) fn read_protobuf(input: &mut Input, _: &Options) -> Result<Profiles> {
    let (bytes, mut collection) = (input.rest()?, Collection::default());
    if !is_prefixed(&bytes) {
        collection.add(&layout::decode(&bytes)?)?;
        return Ok(collection.finish().into());
    }
    let (mut rest, mut number) = (&bytes[..], 0);
    while !rest.is_empty() {
        let add = |(length, body): (&[u8; PREFIX], &[u8])| {
            let message = body.get(..u32::from_be_bytes(*length) as usize)?;
            Some(
                layout::decode(message)
                    .and_then(|data| collection.add(&data))
                    .map(|()| PREFIX + message.len()),
            )
        };
        let cut = || Err(Error::invalid("it ends too early; the file is cut short or still being written"));
        let length = rest.split_first_chunk().and_then(add).unwrap_or_else(cut);
        rest = &rest[length.map_err(|error| Error::at(format!("message {number}"), error))?..];
        number += 1;
    }
    Ok(collection.finish().into())
}

pub(crate) fn read_json(input: &mut Input, _: &Options) -> Result<Profiles> {
    let (mut json, mut collection, mut number) = (Json::new(input), Collection::default(), 0);
    while json.try_peek()?.is_some() {
        let data: Data = json.value()?;
        if data.dictionary.as_ref().is_none_or(|dictionary| dictionary.stack_table.is_empty())
            && !data.resource_profiles.is_empty()
        {
            return Err(Error::invalid(OLDER));
        }
        collection.add(&data).map_err(|error| Error::at(format!("message {number}"), error))?;
        number += 1;
    }
    Ok(collection.finish().into())
}

/// A message starts with 0x0a or 0x12, which as a length's first byte would mean over 160 MB.
fn is_prefixed(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|&first| first < 0x0a) && bytes.get(PREFIX..).is_some_and(layout::opens_message)
}
