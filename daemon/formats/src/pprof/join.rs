//! Several pprof files as one, with the value types of them all.

use std::io::{Read, Write};

use flameline_model::Progress;
use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;
use prost::bytes::Bytes;

use super::{corrupt, proto};
use crate::{DEFAULT_MAX_INPUT, Result, decode};

/// Gives gzip-compressed protobuf. A sample has 0 of the value types that its file lacks. Every string, and so
/// every path, goes through `rename`.
pub fn join_pprof(
    files: &[Vec<u8>],
    default_value_type: &str,
    rename: impl Fn(&str) -> String,
) -> Result<Vec<u8>> {
    let mut whole = proto::Profile { strings: vec![Bytes::new()], ..Default::default() };
    let (mut samples, mut last_id) = (Vec::new(), 0);
    for bytes in files {
        let (mut plain, progress) = (Vec::new(), Progress::default());
        decode(&bytes[..], DEFAULT_MAX_INPUT, &progress)?.read_to_end(&mut plain)?;
        let mut file = proto::Profile::decode(Bytes::from(plain)).map_err(|error| corrupt(&error))?;
        // The file's strings and ids come after those so far. 0 stands for none.
        let (first_string, first_id) = (whole.strings.len() as i64, last_id);
        let string = |index: &mut i64| *index += if *index == 0 { 0 } else { first_string };
        let mut id = |id: &mut u64| {
            *id += if *id == 0 { 0 } else { first_id };
            last_id = last_id.max(*id);
        };
        whole
            .strings
            .extend(file.strings.iter().map(|text| Bytes::from(rename(&String::from_utf8_lossy(text)))));
        let mut columns = Vec::new();
        for mut kind in file.sample_types {
            [&mut kind.name, &mut kind.unit].into_iter().for_each(string);
            let name = whole.string(kind.name)?;
            let known =
                whole.sample_types.iter().position(|it| whole.string(it.name).is_ok_and(|it| it == name));
            columns.push(known.unwrap_or(whole.sample_types.len()));
            if name == default_value_type {
                whole.default_sample_type = kind.name;
                whole.duration_nanos += file.duration_nanos;
            }
            whole.sample_types.extend(known.is_none().then_some(kind));
        }
        for mapping in &mut file.mappings {
            id(&mut mapping.id);
            [&mut mapping.file, &mut mapping.build_id].into_iter().for_each(string);
        }
        for location in &mut file.locations {
            let functions = location.lines.iter_mut().map(|line| &mut line.function_id);
            functions.chain([&mut location.id, &mut location.mapping_id]).for_each(&mut id);
        }
        for function in &mut file.functions {
            id(&mut function.id);
            [&mut function.name, &mut function.system_name, &mut function.file].into_iter().for_each(string);
        }
        for bytes in file.samples {
            let mut sample = proto::Sample::decode(bytes).map_err(|error| corrupt(&error))?;
            sample.location_ids.iter_mut().for_each(&mut id);
            sample
                .labels
                .iter_mut()
                .flat_map(|it| [&mut it.key, &mut it.text, &mut it.unit])
                .for_each(string);
            let given = std::mem::replace(&mut sample.values, vec![0; whole.sample_types.len()]);
            columns.iter().zip(given).for_each(|(&column, value)| sample.values[column] = value);
            samples.push(sample);
        }
        whole.mappings.append(&mut file.mappings);
        whole.locations.append(&mut file.locations);
        whole.functions.append(&mut file.functions);
    }
    for mut sample in samples {
        sample.values.resize(whole.sample_types.len(), 0);
        whole.samples.push(sample.encode_to_vec().into());
    }
    let mut out = GzEncoder::new(Vec::new(), Compression::fast());
    out.write_all(&whole.encode_to_vec())?;
    Ok(out.finish()?)
}
