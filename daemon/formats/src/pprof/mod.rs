//! pprof's protobuf, as Go, Pyroscope, Parca and many others write it.

mod columns;
mod drop_frames;
mod join;
mod labels;
mod locations;
pub(crate) mod proto;
mod samples;
mod threads;

use std::borrow::Cow;

use flameline_model::{Builder, Profile, Warning};
use prost::Message;
use prost::bytes::Bytes;
use prost::encoding::{WireType, decode_key, decode_varint};

use crate::error::quoted;
use crate::{Error, Input, Options, Profiles, Result, address, decode};
use columns::ValueTypes;
pub use join::join_pprof;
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
    let mut types = ValueTypes::of(&file)?;
    let mut builder = Builder::default();
    let (mut threads, mut labels) = (Threads::new(&file), Labels::new(&file));
    samples::read(&file, &mut builder, |stack, sample, builder| {
        threads.add(stack, sample, labels.intern(&sample.labels, builder)?)
    })?;

    let mut profile = builder.finish("pprof", Vec::new());
    profile.duration_ms = (file.duration_nanos > 0).then(|| file.duration_nanos as f64 / 1e6);
    address::warn(
        &mut profile,
        "`go tool pprof -proto PROGRAM FILE > named.pb.gz` adds the program's symbols",
    );
    let mut threads = threads.finish()?;
    let (drop, keep) = (file.string(file.drop_frames)?, file.string(file.keep_frames)?);
    if let Some(remainders) = drop_frames::remainders(&mut profile, &drop, &keep) {
        threads.iter_mut().for_each(|thread| thread.replace_stacks(&remainders));
    }
    let has = |value, test: fn(i64) -> bool| threads.iter().any(|thread| thread.values(value).any(test));
    types.avoid_empty_default(|value| has(value, |number| number != 0));
    profile.default_value_type = types.default.clone();

    let negative: Vec<_> = types.names(|value| has(value, i64::is_negative)).map(quoted).collect();
    let side = |sign| threads.iter().map(|thread| thread.side(sign, &types)).collect();
    if negative.is_empty() && !labels.has_base {
        return Ok(Profile { threads: side(1.0), ..profile }.into());
    }
    // Go's `?seconds=N` profiles have a few negative values too, as where memory was freed.
    let message = format!("the negative values of {} were left out", negative.join(", "));
    let if_one_side = (!labels.has_base).then(|| Warning::new("negative-weights", message));
    // In a difference, pprof adds up the durations of the two sides.
    let baseline =
        Profile { threads: side(-1.0), warnings: Vec::new(), duration_ms: None, ..profile.clone() };
    profile.duration_ms = profile.duration_ms.filter(|_| !labels.has_base);
    Ok(Profiles { baseline: Some(baseline), current: Profile { threads: side(1.0), ..profile }, if_one_side })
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
