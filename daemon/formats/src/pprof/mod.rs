//! pprof's protobuf, as Go, Pyroscope, Parca and many others write it.

mod columns;
mod labels;
mod locations;
pub(crate) mod proto;
mod samples;
mod threads;

use std::borrow::Cow;

use flameline_model::{Builder, Profile};
use prost::Message;
use prost::bytes::Bytes;
use prost::encoding::{WireType, decode_key, decode_varint};

use crate::{Error, Input, Options, Profiles, Result, address, decode};
use columns::ValueTypes;
use labels::Labels;
use threads::Threads;

/// The format has no magic number, so the head must be nothing but fields that a profile has.
pub(crate) fn detect(mut head: &[u8]) -> bool {
    // Every sample type, sample and string table has a byte that no text has.
    if !head.iter().take(4096).any(|&byte| byte <= 0x08) {
        return false;
    }
    let mut fields = 0;
    while let Ok((tag, wire_type)) = decode_key(&mut head) {
        let Ok(value) = decode_varint(&mut head) else { break };
        match (tag, wire_type) {
            (1..=6 | 11 | 13, WireType::LengthDelimited) => {
                head = head.get(value as usize..).unwrap_or_default()
            }
            (7..=10 | 12..=15, WireType::Varint) => {}
            // What breaks off after a good start is a corrupt profile, and should be called that.
            _ => break,
        }
        fields += 1;
        if head.is_empty() {
            return fields >= 2;
        }
    }
    fields >= 4
}

pub(crate) fn read(input: &mut Input, _: &Options) -> Result<Profiles> {
    let file = proto::Profile::decode(Bytes::from(input.rest()?)).map_err(|error| corrupt(&error))?;
    if !file.strings.first().is_some_and(|first| first.is_empty()) {
        return Err(corrupt(&"its string table is missing, or does not start with the empty string"));
    }
    let types = ValueTypes::of(&file)?;
    let mut builder = Builder::default();
    let (mut threads, mut labels) = (Threads::new(&file), Labels::new(&file));
    samples::read(&file, &mut builder, |stack, sample, builder| {
        threads.add(stack, sample, labels.intern(&sample.labels, builder)?)
    })?;

    let mut profile = builder.finish("pprof", Vec::new());
    profile.default_value_type = types.default.clone();
    profile.duration_ms = (file.duration_nanos > 0).then(|| file.duration_nanos as f64 / 1e6);
    address::warn(
        &mut profile,
        "`go tool pprof -proto PROGRAM FILE > named.pb.gz` adds the program's symbols",
    );
    let threads = threads.finish()?;
    let side = |sign| threads.iter().map(|thread| thread.side(sign, &types)).collect();
    let is_difference = labels.has_base || threads.iter().any(|thread| thread.has_negative_values());
    if is_difference {
        // pprof adds up the durations of the two sides.
        profile.duration_ms = None;
    }
    let baseline =
        is_difference.then(|| Profile { threads: side(-1.0), warnings: Vec::new(), ..profile.clone() });
    Ok(Profiles { baseline, current: Profile { threads: side(1.0), ..profile } })
}

fn corrupt(cause: &dyn std::fmt::Display) -> Error {
    Error::invalid(format!("the pprof data is cut short or corrupt: {cause}"))
}

impl proto::Profile {
    fn string(&self, index: i64) -> Result<Cow<'_, str>> {
        let bytes = usize::try_from(index).ok().and_then(|index| self.strings.get(index));
        let missing = || {
            Error::invalid(format!("string {index} is out of range; the table has {}", self.strings.len()))
        };
        bytes.map(|bytes| decode::text(bytes)).ok_or_else(missing)
    }
}
