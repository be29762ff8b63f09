//! Vernier, a Ruby profiler. It merges equal neighbouring samples into one weight, and its `meta.interval` is
//! always 1, whatever the interval was.

use super::document::Meta;
use crate::recorder::Sample;

/// Its default.
const INTERVAL_MS: f64 = 0.5;

pub(super) const PRODUCT: &str = "Ruby/Vernier";

/// The file of a function that is written in C.
pub(super) const NATIVE_FILE: &str = "<cfunc>";

pub(super) fn wrote(meta: &Meta) -> bool {
    meta.product.as_deref() == Some(PRODUCT)
}

/// Each row lasts until the next, and the last for as long as its samples would at the others' rate. `None` for
/// samples that were taken by hand, which have no times.
pub(super) fn durations_ms(samples: &[Sample]) -> Option<Vec<f64>> {
    let times: Vec<f64> = samples.iter().map(|sample| sample.time_ms).collect::<Option<_>>()?;
    let mut durations: Vec<f64> = times.windows(2).map(|pair| (pair[1] - pair[0]).max(0.0)).collect();
    let (last, others) = samples.split_last()?;
    let (time, count): (f64, f64) = (durations.iter().sum(), others.iter().map(|sample| sample.count).sum());
    durations.push(last.count * if count > 0.0 { time / count } else { INTERVAL_MS });
    (time > 0.0 || others.is_empty()).then_some(durations)
}

/// Whether a stack of this category was waiting, be it for I/O or for the interpreter's lock.
pub(super) fn is_waiting(meta: &Meta, category: Option<f64>) -> bool {
    let category = category.and_then(|category| meta.categories.get(category as usize));
    category.is_some_and(|category| matches!(&*category.name, "Idle" | "Stalled"))
}
