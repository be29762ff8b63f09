//! Telling OTLP's protobuf from other bytes, and its layouts from each other. None of them has a version.

use prost::Message;
use prost::encoding::decode_varint;
use rustc_hash::FxHashSet;

use super::OLDER;
use super::proto::{Data, Dictionary, Sample};
use crate::wire::fields;
use crate::{Error, Result};

const AMBIGUOUS: &str =
    "the samples read as OTLP 1.9 and as 1.10, with different meanings; export them as JSON";

/// Whether `head` opens a message. It may end anywhere inside it.
pub(super) fn opens_message(head: &[u8]) -> bool {
    // Blank lines read as nested fields too, but every real message has a byte that no text has.
    if !head.iter().any(|&byte| byte <= 0x08) {
        return false;
    }
    let Some((tag, Some(body))) = fields(head).next() else { return false };
    let inner: Vec<_> = fields(body).take(4).collect();
    let are_messages =
        |last| !inner.is_empty() && inner.iter().all(|&(tag, body)| tag <= last && body.is_some());
    match tag {
        // In pprof, field 1 holds only numbers.
        1 => are_messages(3) && inner.iter().any(|&(tag, _)| tag == 2 || body.len() > 4096),
        // In pprof, field 2 holds up to three lists, none empty. A dictionary's tables start with an empty entry.
        2 => are_messages(7) && (inner[0].0 > 3 || inner[0].1.is_some_and(<[u8]>::is_empty)),
        _ => false,
    }
}

/// A message of any layout from 1.8 on, with its samples as 1.10 has them.
pub(super) fn decode(bytes: &[u8]) -> Result<Data> {
    let corrupt = |error| Error::invalid(format!("the OTLP data is cut short or corrupt: {error}"));
    // An older layout seldom decodes, so it is looked for first, in a message that is known to be whole.
    <()>::decode(bytes).map_err(corrupt)?;
    // In 1.7, the dictionary's field 7 held units, which are numbers.
    let is_stack = |stack| fields(stack).all(|(tag, _)| tag == 1);
    if !within(bytes, 2).flat_map(|dictionary| within(dictionary, 7)).any(is_stack) {
        return Err(Error::invalid(OLDER));
    }
    let mut data = Data::decode(bytes).map_err(corrupt)?;
    if has_values_in_field_2(bytes, &mut data)? {
        for sample in data.samples_mut() {
            sample.values =
                std::mem::replace(&mut sample.attribute_indices, std::mem::take(&mut sample.link));
        }
    }
    Ok(data)
}

/// 1.10 moved a sample's values from field 2 to 4, its attributes from 3 to 2, and its link from 4 to 3.
fn has_values_in_field_2(bytes: &[u8], data: &mut Data) -> Result<bool> {
    // Values and attributes are lists, and a link is a number.
    let sample_fields = || profiles(bytes).flat_map(|profile| within(profile, 2)).flat_map(fields);
    let is_old = sample_fields().any(|field| matches!(field, (3, Some(_)) | (4, None)));
    let is_new = sample_fields().any(|field| matches!(field, (4, Some(_)) | (3, None)));
    match (is_old, is_new) {
        (true, true) => Err(Error::invalid("the samples mix the layouts of OTLP 1.9 and 1.10")),
        (false, false) => judge_field_2(bytes, data),
        _ => Ok(is_old),
    }
}

/// With only field 2 to go by, its numbers must make sense in just one way.
fn judge_field_2(bytes: &[u8], data: &mut Data) -> Result<bool> {
    let dictionary = data.dictionary.take().unwrap_or_default();
    let elsewhere = attributes_used_elsewhere(bytes, &dictionary);
    let (mut can_be_values, mut can_be_attributes, mut shared, mut own) = (true, true, false, false);
    for Sample { attribute_indices: numbers, timestamps_unix_nano: times, .. } in
        data.samples_mut().map(|sample| &*sample)
    {
        can_be_values &= numbers.is_empty() || times.is_empty() || numbers.len() == times.len();
        // A sample needs values or timestamps, and has no attribute twice.
        can_be_attributes &=
            (numbers.is_empty() || !times.is_empty()) && are_distinct_attributes(numbers, &dictionary);
        shared |= numbers.iter().any(|number| elsewhere.contains(number));
        own |= numbers.iter().any(|number| !elsewhere.contains(number));
    }
    data.dictionary = Some(dictionary);
    match (can_be_values, can_be_attributes) {
        // A dictionary holds only what is used, and a sample's attributes are not a location's.
        (true, true) if shared && own => Err(Error::invalid(AMBIGUOUS)),
        (true, true) => Ok(shared),
        _ => Ok(can_be_values),
    }
}

fn are_distinct_attributes(numbers: &[i64], dictionary: &Dictionary) -> bool {
    let mut keys = FxHashSet::default();
    numbers.iter().all(|&number| {
        let attribute = usize::try_from(number).ok().and_then(|index| dictionary.attribute_table.get(index));
        attribute.is_some_and(|attribute| attribute.key_strindex != 0 && keys.insert(attribute.key_strindex))
    })
}

fn attributes_used_elsewhere(bytes: &[u8], dictionary: &Dictionary) -> FxHashSet<i64> {
    let mappings = dictionary.mapping_table.iter().flat_map(|mapping| &mapping.attribute_indices);
    let locations = dictionary.location_table.iter().flat_map(|location| &location.attribute_indices);
    // A profile's own are its field 12 in 1.8, and 11 later.
    let lists = profiles(bytes).flat_map(|profile| within(profile, 11).chain(within(profile, 12)));
    let own = lists.flat_map(|mut list| std::iter::from_fn(move || decode_varint(&mut list).ok()));
    mappings.chain(locations).map(|&index| index.into()).chain(own.map(|index| index as i64)).collect()
}

fn profiles(data: &[u8]) -> impl Iterator<Item = &[u8]> {
    within(data, 1).flat_map(|resource| within(resource, 2)).flat_map(|scope| within(scope, 2))
}

fn within(message: &[u8], wanted: u32) -> impl Iterator<Item = &[u8]> {
    fields(message).filter_map(move |(tag, body)| body.filter(|_| tag == wanted))
}
