//! A look at protobuf whose message type is not yet known.

use prost::encoding::{WireType, decode_key, decode_varint};

/// Each field's number, with its bytes if it has a length. It stops where the message does or breaks.
pub(crate) fn fields(mut message: &[u8]) -> impl Iterator<Item = (u32, Option<&[u8]>)> {
    std::iter::from_fn(move || {
        let (tag, wire_type) = decode_key(&mut message).ok()?;
        let length = match wire_type {
            WireType::LengthDelimited => usize::try_from(decode_varint(&mut message).ok()?).ok()?,
            WireType::Varint => decode_varint(&mut message).ok().map(|_| 0)?,
            WireType::SixtyFourBit => 8,
            WireType::ThirtyTwoBit => 4,
            WireType::StartGroup | WireType::EndGroup => return None,
        };
        let (body, rest) = message.split_at(length.min(message.len()));
        message = rest;
        Some((tag, (wire_type == WireType::LengthDelimited).then_some(body)))
    })
}
