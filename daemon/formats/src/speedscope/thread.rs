//! One entry of `profiles`, which is a thread in the model.

use flameline_model::{Column, Counts, Dimension, Recording, StackId, Thread, Unit};

use super::events::{self, Event};
use super::header::Header;
use super::samples::{self, Weights};
use super::{Checked, RawStacks, Tables, enter_object, list};
use crate::json::{Json, Scalar};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct RawThread {
    is_object: bool,
    kind: Scalar,
    name: Scalar,
    unit: Scalar,
    start: Scalar,
    end: Scalar,
    samples: Option<Vec<StackId>>,
    weights: Option<Weights>,
    events: Option<Vec<Event>>,
}

impl RawThread {
    pub fn read(json: &mut Json, stacks: &mut RawStacks) -> Result<Self> {
        let mut thread = Self { is_object: enter_object(json)?, ..Self::default() };
        while thread.is_object
            && let Some(key) = json.key()?
        {
            match key {
                b"type" => thread.kind = json.scalar()?,
                b"name" => thread.name = json.scalar()?,
                b"unit" => thread.unit = json.scalar()?,
                b"startValue" => thread.start = json.scalar()?,
                b"endValue" => thread.end = json.scalar()?,
                b"samples" => thread.samples = stacks.read_samples(json)?,
                b"weights" => thread.weights = Weights::read(json)?,
                b"events" => thread.events = list(json, |json| Event::read(json, stacks))?,
                _ => json.skip()?,
            }
        }
        Ok(thread)
    }

    /// The thread, and how many milliseconds its bounds span. Bad metadata fails the file; bad samples or events
    /// become the thread's fault.
    pub fn check(self, index: usize, tables: &mut Tables) -> Result<(Thread, Option<f64>)> {
        let (name, recording, header) =
            self.metadata(index).map_err(|rule| Error::at(format!("profile {index}"), rule))?;
        let thread = match recording {
            Recording::Sampled => samples::thread(&header, self.samples, self.weights, tables),
            Recording::Evented => events::thread(&header, self.events, tables),
        };
        let thread = thread.unwrap_or_else(|fault| {
            let (value_type, unit) = (header.value_type().into(), header.unit);
            let columns = vec![Column { value_type, unit, weights: Vec::new(), counts: Counts::Unknown }];
            Thread { recording, columns, fault: Some(fault), ..Thread::default() }
        });
        let is_span = header.unit.dimension() == Dimension::Milliseconds && header.end > header.start;
        Ok((Thread { name, ..thread }, is_span.then(|| header.unit.convert(header.end - header.start))))
    }

    fn metadata(&self, index: usize) -> Checked<(String, Recording, Header)> {
        if !self.is_object {
            return Err("it must be an object".into());
        }
        let recording = match text(&self.kind) {
            Some("sampled") => Recording::Sampled,
            Some("evented") => Recording::Evented,
            _ => return Err(format!("`type` is {}; it must be \"sampled\" or \"evented\"", self.kind)),
        };
        let name = text(&self.name).ok_or_else(|| format!("`name` is {}; it must be a string", self.name))?;
        let unit = UNITS
            .iter()
            .find(|(name, _)| Some(*name) == text(&self.unit))
            .map(|&(_, unit)| unit)
            .ok_or_else(|| {
                format!(
                    "`unit` is {}; it must be one of {}",
                    self.unit,
                    UNITS.map(|(name, _)| name).join(", ")
                )
            })?;
        let mut header = Header { index, unit, start: 0.0, end: 0.0 };
        let bound = |key: &str, value: &Scalar| match *value {
            Scalar::Number(number) if header.is_safe(number) => Ok(number),
            Scalar::Number(_) => {
                Err(format!("`{key}` is {value}; it must be within ±(2^53 − 1), in milliseconds too"))
            }
            _ => Err(format!("`{key}` is {value}; it must be a number")),
        };
        (header.start, header.end) = (bound("startValue", &self.start)?, bound("endValue", &self.end)?);
        if header.end < header.start {
            return Err(format!("`endValue` ({}) is less than `startValue` ({})", self.end, self.start));
        }
        Ok((name.to_owned(), recording, header))
    }
}

pub(crate) const UNITS: [(&str, Unit); 6] = [
    ("none", Unit::Count),
    ("nanoseconds", Unit::Nanoseconds),
    ("microseconds", Unit::Microseconds),
    ("milliseconds", Unit::Milliseconds),
    ("seconds", Unit::Seconds),
    ("bytes", Unit::Bytes),
];

fn text(value: &Scalar) -> Option<&str> {
    if let Scalar::Text(text) = value { Some(text) } else { None }
}
