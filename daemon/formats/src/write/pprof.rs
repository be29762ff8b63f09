//! pprof's format.

use std::io::{self, Write};

use flameline_model::{ALLOCATED, Column, Counts, Dimension, FunctionId, Profile, StackId, Thread, Unit};
use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;
use prost::bytes::Bytes;
use rustc_hash::FxHashMap;

use super::{ANONYMOUS, Samples, factor, unit_name};
use crate::pprof::proto;

/// Writes gzip-compressed protobuf. Time is in nanoseconds, and threads become `thread` labels.
///
/// pprof's values are integers. A fraction is carried over to the next sample, so that the total is kept.
pub fn pprof(samples: &Samples, out: impl Write) -> io::Result<()> {
    let mut file = File::default();
    file.string("");
    let unit = if samples.unit().dimension() == Dimension::Milliseconds {
        Unit::Nanoseconds
    } else {
        samples.unit()
    };
    let has_counts =
        |(_, column): (_, &Column)| matches!(column.counts, Counts::OnePerRow | Counts::Given(_));
    let is_sampled = unit == Unit::Nanoseconds || samples.value_type == ALLOCATED;
    let with_counts = is_sampled && samples.value_type != "samples" && samples.columns().all(has_counts);
    if with_counts {
        file.add_value_type("samples", Unit::Count);
    }
    file.add_value_type(samples.value_type, unit);
    file.add_locations(samples.profile);
    file.message.duration_nanos = samples.profile.duration_ms.map_or(0, |ms| (ms * 1e6).round() as i64);

    let is_labelled = samples.columns().count() > 1;
    let (mut sample, mut frames, mut carried) = (proto::Sample::default(), Vec::new(), 0.0);
    for (thread, column) in samples.columns() {
        sample.labels = if is_labelled { file.labels(thread) } else { Vec::new() };
        for (stack, weight, count) in merged(thread, column) {
            let exact = weight * factor(column.unit, unit) + carried;
            let value = exact.round().max(0.0);
            carried = exact - value;
            samples.frames(stack, &mut frames);
            sample.location_ids = frames.iter().map(|frame| u64::from(frame.0) + 1).collect();
            sample.values =
                with_counts.then_some(count.ceil() as i64).into_iter().chain([value as i64]).collect();
            file.message.samples.push(sample.encode_to_vec().into());
        }
    }
    let mut out = GzEncoder::new(out, Compression::default());
    out.write_all(&file.message.encode_to_vec())?;
    out.finish()?.flush()
}

/// Whether [`pprof`] has to round the weights. A fraction of a nanosecond does not count.
pub fn pprof_rounds(samples: &Samples) -> bool {
    let mut weights = samples.columns().flat_map(|(_, column)| &column.weights);
    samples.unit().dimension() != Dimension::Milliseconds && weights.any(|weight| weight.fract() != 0.0)
}

/// Each stack once, with its weight and its number of samples.
fn merged(thread: &Thread, column: &Column) -> Vec<(StackId, f64, f64)> {
    let (mut places, mut rows) = (FxHashMap::default(), Vec::new());
    for (row, (&stack, &weight)) in
        thread.stacks.iter().zip(&column.weights).enumerate().filter(|(_, (_, w))| **w > 0.0)
    {
        let place = *places.entry(stack).or_insert_with(|| {
            rows.push((stack, 0.0, 0.0));
            rows.len() - 1
        });
        rows[place].1 += weight;
        rows[place].2 += if let Counts::Given(counts) = &column.counts { counts[row] } else { 1.0 };
    }
    rows
}

#[derive(Default)]
struct File {
    message: proto::Profile,
    strings: FxHashMap<String, i64>,
}

impl File {
    fn string(&mut self, text: &str) -> i64 {
        *self.strings.entry(text.to_owned()).or_insert_with(|| {
            self.message.strings.push(Bytes::copy_from_slice(text.as_bytes()));
            self.message.strings.len() as i64 - 1
        })
    }

    fn add_value_type(&mut self, name: &str, unit: Unit) {
        let unit = self.string(if unit == Unit::Count { "count" } else { unit_name(unit) });
        let name = self.string(name);
        self.message.sample_types.push(proto::ValueType { name, unit });
    }

    /// Every frame is a location, whose id is one more than the frame's index.
    fn add_locations(&mut self, profile: &Profile) {
        // Without a mapping that says so, pprof looks for a program to take the symbols from.
        self.message.mappings.push(proto::Mapping { id: 1, has_functions: true, ..Default::default() });
        for (id, function) in (1..).zip((0..profile.functions.len()).map(FunctionId::new)) {
            let identity = profile.identity(function);
            // With neither a name nor a file, it would be read as an address.
            let is_blank = identity.name.is_empty() && identity.file.is_none_or(str::is_empty);
            let name = if is_blank { ANONYMOUS } else { identity.name };
            let (name, file) = (self.string(name), self.string(identity.file.unwrap_or_default()));
            let start_line = identity.line.unwrap_or_default() as i64;
            // With a system name, pprof would demangle and shorten the name anew.
            self.message.functions.push(proto::Function { id, name, system_name: 0, file, start_line });
        }
        for (id, frame) in (1..).zip(&profile.frames) {
            let line = frame.line.filter(|_| frame.file.is_none()).unwrap_or_default().into();
            let lines = vec![proto::Line { function_id: u64::from(frame.function.0) + 1, line }];
            self.message.locations.push(proto::Location { id, mapping_id: 1, address: 0, lines });
        }
    }

    fn labels(&mut self, thread: &Thread) -> Vec<proto::Label> {
        let name = proto::Label {
            key: self.string("thread"),
            text: self.string(&thread.name),
            ..Default::default()
        };
        let ids = [("tid", thread.tid), ("pid", thread.pid)].into_iter().filter_map(|(key, id)| {
            Some(proto::Label {
                number: i64::try_from(id?).ok()?,
                key: self.string(key),
                ..Default::default()
            })
        });
        std::iter::once(name).chain(ids).collect()
    }
}
