//! What is kept of OTLP messages. A resource's attributes hold the command line, the host and the user.
//!
//! Only the fields that the reader knows are written again, as protobuf in the newest layout.

use prost::Message;
use rustc_hash::FxHashSet;

use super::proto::{Attribute, Data, Dictionary, KeyValue};
use super::{PREFIX, is_prefixed, layout};
use crate::json::Json;
use crate::secrets::Masks;
use crate::{Input, Result, detect};

const OF_RESOURCE: [&str; 4] = ["process.pid", "thread.id", "thread.name", "service.name"];

pub(crate) fn scrub(bytes: &[u8], masks: &Masks) -> Result<Option<Vec<u8>>> {
    let mut out = Vec::new();
    for mut data in messages(bytes)? {
        let Some(mut dictionary) = data.dictionary.take() else { continue };
        keep_used(&mut data, &mut dictionary, masks);
        let message = Data { dictionary: Some(dictionary), ..data }.encode_to_vec();
        out.extend((message.len() as u32).to_be_bytes());
        out.extend(message);
    }
    // The length of a large message would be taken for a field, and one alone needs none.
    if out.first_chunk().is_some_and(|length| u32::from_be_bytes(*length) as usize + PREFIX == out.len()) {
        out.drain(..PREFIX);
    }
    Ok(Some(out))
}

/// The file has been read, so it is whole.
fn messages(mut bytes: &[u8]) -> Result<Vec<Data>> {
    let mut messages = Vec::new();
    if is_prefixed(bytes) {
        while let Some((length, rest)) = bytes.split_first_chunk() {
            let (message, rest) = rest.split_at(rest.len().min(u32::from_be_bytes(*length) as usize));
            messages.push(layout::decode(message)?);
            bytes = rest;
        }
    } else if super::detect(bytes) {
        messages.push(layout::decode(bytes)?);
    } else {
        let mut input = Input::new(&bytes[detect::json_start(bytes)?..]);
        let mut json = Json::new(&mut input);
        while json.try_peek()?.is_some() {
            messages.push(json.value()?);
        }
    }
    Ok(messages)
}

fn keep_used(data: &mut Data, dictionary: &mut Dictionary, masks: &Masks) {
    let (mut attributes, mut strings) = (FxHashSet::<i64>::default(), FxHashSet::default());
    for sample in data.samples_mut() {
        sample.link.clear();
        attributes.extend(&sample.attribute_indices);
    }
    let is_kept = |it: &KeyValue| {
        OF_RESOURCE.contains(&if it.key.is_empty() {
            dictionary.string(it.key_strindex).unwrap_or_default()
        } else {
            &it.key
        })
    };
    let mut values = Vec::new();
    for resource in &mut data.resource_profiles {
        if let Some(resource) = &mut resource.resource {
            resource.attributes.retain(is_kept);
            strings.extend(resource.attributes.iter().map(|it| it.key_strindex));
            values.extend(resource.attributes.iter_mut().flat_map(|it| &mut it.value));
        }
        let profiles = resource.scope_profiles.iter().flat_map(|scope| &scope.profiles);
        let types = profiles.flat_map(|it| it.sample_type.iter().chain(&it.period_type));
        strings.extend(types.flat_map(|it| [it.type_strindex, it.unit_strindex]));
    }
    let of_mappings = dictionary.mapping_table.iter().flat_map(|it| &it.attribute_indices);
    let of_locations = dictionary.location_table.iter().flat_map(|it| &it.attribute_indices);
    attributes.extend(of_mappings.chain(of_locations).map(|&index| i64::from(index)));
    for (index, attribute) in (0..).zip(&mut dictionary.attribute_table) {
        if !attributes.contains(&index) {
            *attribute = Attribute::default();
        }
        strings.extend([attribute.key_strindex, attribute.unit_strindex]);
        values.extend(&mut attribute.value);
    }
    for value in values {
        strings.insert(value.string_value_strindex);
        value.string_value = masks.apply(&value.string_value).into_owned();
    }
    strings.extend(dictionary.mapping_table.iter().map(|it| it.filename_strindex));
    let functions = dictionary.function_table.iter();
    strings
        .extend(functions.flat_map(|it| [it.name_strindex, it.system_name_strindex, it.filename_strindex]));
    for (index, text) in (0..).zip(&mut dictionary.string_table) {
        *text = if strings.contains(&index) { masks.apply(text).into_owned() } else { String::new() };
    }
}
