//! From the profiles of any number of messages to threads and value types.

use flameline_model::{Builder, Dimension, Label, StackId, Unit};
use rustc_hash::FxHashSet;

use super::dictionary::{each, entry};
use super::proto::{self, AnyValue, Data, Dictionary, ResourceProfiles, ValueType};
use crate::recorder::{Counted, Recorder, Sample};
use crate::values::{unit_named, value_type_of};
use crate::{Error, Result, address};

const SYMBOLICATE: &str =
    "native code gets its names from a backend that has the binaries, so export from there";

#[derive(Default)]
pub(super) struct Collection {
    builder: Builder,
    recorder: Recorder,
    /// Times count from the first one seen, since `f64` cannot hold the nanoseconds since 1970.
    origin: Option<u64>,
    /// The earliest start and the latest end of a profile.
    span: Option<(u64, u64)>,
}

/// What attributes say of a sample's thread.
#[derive(Clone, Copy, Default)]
struct Owner<'d> {
    pid: Option<u64>,
    tid: Option<u64>,
    thread: &'d str,
    service: &'d str,
}

/// What one message's profiles are read with.
struct Message<'d> {
    dictionary: &'d Dictionary,
    stacks: Vec<StackId>,
    /// By attribute.
    labels: Vec<Option<Label>>,
    sample_types: FxHashSet<&'d str>,
}

/// Where a profile's values go.
struct Targets {
    /// Value types, each with its factor.
    scales: Vec<(usize, f64)>,
    /// A value is a number of samples.
    is_count: bool,
}

impl Collection {
    pub fn add(&mut self, data: &Data) -> Result<()> {
        let Some(dictionary) = &data.dictionary else { return Ok(()) };
        let types = data
            .resource_profiles
            .iter()
            .flat_map(profiles)
            .filter_map(|profile| profile.sample_type.as_ref());
        let sample_types =
            types.map(|given| dictionary.string(given.type_strindex)).collect::<Result<_>>()?;
        let (stacks, labels) = (dictionary.stacks(&mut self.builder)?, dictionary.labels(&mut self.builder)?);
        let message = Message { dictionary, stacks, labels, sample_types };
        let mut number = 0;
        for resource in &data.resource_profiles {
            let owner = Owner::of_resource(resource, dictionary)?;
            for profile in profiles(resource) {
                self.add_profile(profile, owner, &message)
                    .map_err(|error| Error::at(format!("profile {number}"), error))?;
                number += 1;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> flameline_model::Profile {
        let mut profile = self.recorder.finish(self.builder, "OTLP");
        profile.duration_ms =
            self.span.map(|(start, end)| (end - start) as f64 / 1e6).or(profile.duration_ms);
        let columns = &profile.threads[0].columns;
        let time = columns.iter().find(|column| column.unit.dimension() == Dimension::Milliseconds);
        profile.default_value_type = time.map(|column| column.value_type.clone());
        address::warn(&mut profile, SYMBOLICATE);
        profile
    }

    fn add_profile(&mut self, profile: &proto::Profile, owner: Owner, message: &Message) -> Result<()> {
        if profile.duration_nano > 0 {
            let (start, end) =
                (profile.time_unix_nano, profile.time_unix_nano.saturating_add(profile.duration_nano));
            self.span = Some(self.span.map_or((start, end), |span| (span.0.min(start), span.1.max(end))));
        }
        let targets = self.targets(profile, message)?;
        each("sample", &profile.samples, |sample| self.add_sample(sample, owner, &targets, message)).map(drop)
    }

    fn targets(&mut self, profile: &proto::Profile, message: &Message) -> Result<Targets> {
        let (name, unit, scale) = value_type(profile.sample_type.as_ref(), message.dictionary)?;
        let (period_name, period_unit, period_scale) =
            value_type(profile.period_type.as_ref(), message.dictionary)?;
        let is_count = unit == Unit::Count && matches!(name, "samples" | "sample");
        let mut scales = Vec::new();
        // Counts become time, unless another profile of the message has that time already.
        if is_count
            && profile.period > 0
            && period_unit.dimension() == Dimension::Milliseconds
            && !message.sample_types.contains(period_name)
        {
            scales.push((
                self.recorder.value_type(period_name, period_unit, Counted::Yes)?,
                profile.period as f64 * period_scale,
            ));
        }
        let is_timed = profile.samples.iter().all(|sample| !sample.timestamps_unix_nano.is_empty());
        scales.push((
            self.recorder.value_type(
                name,
                unit,
                if is_count || is_timed { Counted::Yes } else { Counted::No },
            )?,
            scale,
        ));
        Ok(Targets { scales, is_count })
    }

    fn add_sample<'d>(
        &mut self,
        sample: &proto::Sample,
        mut owner: Owner<'d>,
        targets: &Targets,
        message: &Message<'d>,
    ) -> Result<()> {
        let mut labels = Vec::new();
        for &index in &sample.attribute_indices {
            let (key, value) = message.dictionary.attribute(index)?;
            owner.learn(key, value, message.dictionary)?;
            labels.extend(message.labels[index as usize]);
        }
        let labels = self.builder.label_set(&mut labels);
        let thread = self.recorder.thread(
            owner.pid,
            owner.tid,
            if owner.thread.is_empty() { owner.service } else { owner.thread },
        );
        let stack = *entry("stack", &message.stacks, sample.stack_index)?;
        let (values, times) = (&sample.values, &sample.timestamps_unix_nano);
        let length = values.len().max(times.len());
        if length == 0 || [values.len(), times.len()].iter().any(|&given| given != 0 && given != length) {
            let cause = format!(
                "it has {} values and {} timestamps, but needs either, or as many of both",
                values.len(),
                times.len()
            );
            return Err(Error::invalid(cause));
        }
        for event in 0..length {
            let value = values.get(event).map_or(1.0, |&value| value as f64);
            let time_ms = times
                .get(event)
                .map(|&time| time.wrapping_sub(*self.origin.get_or_insert(time)) as i64 as f64 / 1e6);
            let sample = Sample { stack, time_ms, count: if targets.is_count { value } else { 1.0 } };
            self.recorder.push(
                thread,
                sample,
                targets.scales.iter().map(|&(value_type, scale)| (value_type, value * scale)),
            );
            self.recorder.label_last(thread, labels);
        }
        Ok(())
    }
}

impl<'d> Owner<'d> {
    fn of_resource(resource: &'d ResourceProfiles, dictionary: &'d Dictionary) -> Result<Self> {
        let mut owner = Self::default();
        for attribute in resource.resource.iter().flat_map(|resource| &resource.attributes) {
            let key = if attribute.key.is_empty() {
                dictionary.string(attribute.key_strindex)?
            } else {
                &attribute.key
            };
            owner.learn(key, attribute.value.as_ref(), dictionary)?;
        }
        Ok(owner)
    }

    fn learn(&mut self, key: &str, value: Option<&'d AnyValue>, dictionary: &'d Dictionary) -> Result<()> {
        let number = value.and_then(|value| u64::try_from(value.int_value?).ok());
        match key {
            "process.pid" => self.pid = number,
            "thread.id" => self.tid = number,
            "thread.name" => self.thread = dictionary.text(value)?,
            "service.name" => self.service = dictionary.text(value)?,
            _ => {}
        }
        Ok(())
    }
}

fn profiles(resource: &ResourceProfiles) -> impl Iterator<Item = &proto::Profile> {
    resource.scope_profiles.iter().flat_map(|scope| &scope.profiles)
}

/// A name, a unit, and the factor to that unit.
fn value_type<'d>(given: Option<&ValueType>, dictionary: &'d Dictionary) -> Result<(&'d str, Unit, f64)> {
    let ValueType { type_strindex, unit_strindex } = given.cloned().unwrap_or_default();
    let (name, (unit, scale)) =
        (dictionary.string(type_strindex)?, unit_named(dictionary.string(unit_strindex)?));
    Ok((if name.is_empty() { value_type_of(unit) } else { name }, unit, scale))
}
