//! A sampled profile: stacks, and a weight for each.

use flameline_model::{Column, Counts, Dimension, StackId, Thread, Unit, Warning, nearly_equal};

use super::header::Header;
use super::{Checked, Tables, list};
use crate::Result;
use crate::intervals::consecutive;
use crate::json::{Json, Scalar};

pub(super) struct Weights {
    /// NaN where a weight is no number.
    values: Vec<f64>,
    first_other: Option<Scalar>,
}

impl Weights {
    pub fn read(json: &mut Json) -> Result<Option<Self>> {
        let mut first_other = None;
        let values = list(json, |json| {
            if matches!(json.peek()?, b'-' | b'0'..=b'9') {
                return json.number();
            }
            first_other.get_or_insert(json.scalar()?);
            Ok(f64::NAN)
        })?;
        Ok(values.map(|values| Self { values, first_other }))
    }
}

pub(super) fn thread(
    header: &Header,
    samples: Option<Vec<StackId>>,
    weights: Option<Weights>,
    tables: &Tables,
) -> Checked<Thread> {
    let place = format!("profile {}", header.index);
    let mut stacks = samples.ok_or_else(|| format!("{place}: `samples` must be an array of stacks"))?;
    let weights =
        weights.ok_or_else(|| format!("{place}: `weights` must be an array, with one weight per stack"))?;
    if stacks.len() != weights.values.len() {
        let (samples, weights) = (stacks.len(), weights.values.len());
        return Err(format!(
            "{place}: `samples` has {samples} stacks and `weights` has {weights}; there must be one weight per stack"
        ));
    }
    let mut total = 0.0;
    for (sample, (stack, &weight)) in stacks.iter_mut().zip(&weights.values).enumerate() {
        total += weight;
        let resolved = match tables.stack(*stack) {
            None => Err("the stack must be an array of frame indices".into()),
            Some(Err(index)) => Err(tables.out_of_range(index)),
            Some(Ok(stack)) if weight >= 0.0 && header.is_safe(total) => Ok(stack),
            Some(_) => Err(broken_rule(header, weight, weights.first_other.as_ref())),
        };
        *stack = resolved.map_err(|rule| format!("{place}, sample {sample}: {rule}"))?;
    }
    let (unit, weights) = (header.unit, weights.values);
    let column =
        Column { value_type: header.value_type().into(), unit, counts: counts(unit, &weights), weights };
    let (timing, warnings) = (consecutive(header.start, unit), Vec::from_iter(bounds_warning(header, total)));
    Ok(Thread { stacks, columns: vec![column], timing, warnings, ..Thread::default() })
}

#[cold]
fn broken_rule(header: &Header, weight: f64, first_other: Option<&Scalar>) -> String {
    let shown = Scalar::Number(weight);
    match first_other {
        Some(Scalar::Absent) if weight.is_nan() => "the weight is null; it must be a number".into(),
        Some(other) if weight.is_nan() => format!("the weight is {other}; it must be a number"),
        _ if weight.is_infinite() => "the weight is not finite".into(),
        _ if weight < 0.0 => format!("the weight is {shown}; it must not be negative"),
        _ if !header.is_safe(weight) => {
            format!("the weight is {shown}; it must be at most 2^53 − 1, in milliseconds too")
        }
        _ => "the sum of the weights passes 2^53 − 1, in the file's unit or in milliseconds".into(),
    }
}

/// The format does not say how many samples a row stands for. Equal times are a profiler's ticks; whole unitless
/// numbers are counts of them. Other rows may be merged, or be measured times, so they tell nothing.
fn counts(unit: Unit, weights: &[f64]) -> Counts {
    match unit.dimension() {
        Dimension::Unitless if weights.iter().all(|weight| weight.fract() == 0.0) => Counts::Weights,
        Dimension::Milliseconds
            if weights.len() > 1 && weights.iter().all(|&weight| nearly_equal(weight, weights[0])) =>
        {
            Counts::OnePerRow
        }
        _ => Counts::Unknown,
    }
}

fn bounds_warning(header: &Header, total: f64) -> Option<Warning> {
    let span = header.end - header.start;
    // Large bounds lose digits in the subtraction, which is rounding too.
    let lost = f64::EPSILON * header.start.abs().max(header.end.abs());
    (!nearly_equal(span, total) && (span - total).abs() > lost).then(|| {
        let shown = |value: f64| format!("{value:.8e}").parse().unwrap_or(value);
        let (span, total, index) = (shown(span), shown(total), header.index);
        let message = format!("profile {index}: its weights add up to {total}, but its bounds span {span}; the total is the sum of the weights");
        Warning::new("bounds-disagree", message)
    })
}
