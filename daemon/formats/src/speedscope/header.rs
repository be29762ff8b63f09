//! What the checks of samples and of events need to know of their profile.

use flameline_model::{MAX_WEIGHT, Unit};

/// A profile's metadata, found valid.
pub(super) struct Header {
    pub index: usize,
    pub unit: Unit,
    pub start: f64,
    pub end: f64,
}

impl Header {
    /// Profiles of one dimension share a value type, so that they can be selected together.
    pub fn value_type(&self) -> &'static str {
        crate::values::value_type_of(self.unit)
    }

    /// Whether `value` is within ±(2^53 − 1), in the file's unit and converted.
    #[inline]
    pub fn is_safe(&self, value: f64) -> bool {
        value.abs() <= MAX_WEIGHT
            && (self.unit != Unit::Seconds || self.unit.convert(value).abs() <= MAX_WEIGHT)
    }
}
