//! pprof's value types.

use flameline_model::{ALLOCATED, Column, Counts, Dimension, Unit};
use rustc_hash::FxHashSet;

use super::proto;
use crate::values::unit_named;
use crate::{Error, Result};

/// More than any profiler writes. Every thread has a column of each, which must not multiply without bound.
const MOST_VALUE_TYPES: usize = 256;

pub(super) struct ValueTypes {
    types: Vec<ValueType>,
    pub default: Option<String>,
    is_default_named: bool,
    /// Which of a sample's values is the number of samples merged into it.
    count: Option<usize>,
}

struct ValueType {
    name: String,
    unit: Unit,
    /// Which of a sample's values it is made from, and what that is multiplied by.
    value: usize,
    scale: f64,
}

impl ValueTypes {
    pub fn of(file: &proto::Profile) -> Result<Self> {
        if file.sample_types.len() > MOST_VALUE_TYPES {
            return Err(Error::invalid(format!("the profile has more than {MOST_VALUE_TYPES} sample types")));
        }
        let read = |value: usize, given: &proto::ValueType| -> Result<ValueType> {
            let (unit, scale) = unit_named(&file.string(given.unit)?);
            Ok(ValueType { name: file.string(given.name)?.into_owned(), unit, value, scale })
        };
        let types = file.sample_types.iter().enumerate().map(|(value, given)| read(value, given));
        let mut types: Vec<_> =
            types.collect::<Result<_>>().map_err(|error| Error::at("sample types", error))?;
        let named = file.string(file.default_sample_type)?;
        let mut default = types
            .iter()
            .position(|kind| !named.is_empty() && kind.name == named)
            .or(types.len().checked_sub(1));
        let is_count = |kind: &ValueType| {
            kind.unit == Unit::Count && matches!(&*kind.name, "samples" | "sample" | "cpu" | "wall")
        };
        let count = types.iter().position(is_count);

        // Counts become time, so that another sampling rate does not look like a change.
        let is_time = |kind: &ValueType| kind.unit.dimension() == Dimension::Milliseconds;
        if let (Some(value), Some(period)) = (count, &file.period_type)
            && let period = read(value, period)?
            && file.period > 0
            && is_time(&period)
            && !types.iter().any(is_time)
        {
            default = if default == count { Some(types.len()) } else { default };
            let name = if period.name.is_empty() { "time".into() } else { period.name };
            types.push(ValueType { name, scale: period.scale * file.period as f64, ..period });
        }
        make_names_distinct(&mut types);
        let default = default.map(|default| types[default].name.clone());
        Ok(Self { default, is_default_named: !named.is_empty(), types, count })
    }

    /// A file that names no default has its last value type as that. .NET's exporters end in one that is often
    /// empty, so then CPU time takes its place. Go's heap in use stays, so that two sides choose alike.
    pub fn avoid_empty_default(&mut self, has_values: impl Fn(usize) -> bool) {
        let default = self.types.iter().find(|kind| Some(&kind.name) == self.default.as_ref());
        if self.is_default_named
            || default.is_none_or(|kind| has_values(kind.value) || kind.name.starts_with("inuse_"))
        {
            return;
        }
        let filled = || self.types.iter().filter(|kind| has_values(kind.value));
        let is_time = |kind: &&ValueType| kind.unit.dimension() == Dimension::Milliseconds;
        let cpu = filled().filter(is_time).find(|kind| kind.name.starts_with("cpu"));
        if let Some(kind) = cpu.or_else(|| filled().find(is_time)).or_else(|| filled().next_back()) {
            self.default = Some(kind.name.clone());
        }
    }

    /// The names of the value types whose values pass the test.
    pub fn names(&self, test: impl Fn(usize) -> bool) -> impl Iterator<Item = &str> {
        self.types.iter().filter(move |kind| test(kind.value)).map(|kind| kind.name.as_str())
    }

    /// `values(n)` gives every sample's value number `n`.
    pub fn columns(&self, values: impl Fn(usize) -> Vec<f64>) -> Vec<Column> {
        let column = |kind: &ValueType| {
            let mut weights = values(kind.value);
            weights.iter_mut().for_each(|weight| *weight *= kind.scale);
            let counts = match self.count {
                Some(count) if count == kind.value && kind.unit == Unit::Count => Counts::Weights,
                Some(count) if kind.unit.dimension() == Dimension::Milliseconds || kind.name == ALLOCATED => {
                    Counts::Given(values(count))
                }
                _ => Counts::Unknown,
            };
            Column { value_type: kind.name.clone(), unit: kind.unit, weights, counts }
        };
        self.types.iter().map(column).collect()
    }
}

/// `--weight` must be able to name each.
fn make_names_distinct(types: &mut [ValueType]) {
    let mut taken = FxHashSet::default();
    for kind in types {
        if kind.name.is_empty() {
            kind.name = crate::values::value_type_of(kind.unit).into();
        }
        let given = kind.name.clone();
        for number in 2.. {
            if taken.insert(kind.name.clone()) {
                break;
            }
            kind.name = format!("{given}_{number}");
        }
    }
}
