//! Units of weight, and the dimensions in which they compare.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The largest weight or sum of weights: 2^53 − 1, past which `f64` skips integers.
pub const MAX_WEIGHT: f64 = 9_007_199_254_740_991.0;

/// Whether two sums differ by no more than rounding explains: a relative error of 1e-9.
pub fn nearly_equal(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs())
}

/// The unit of a file's own numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unit {
    #[serde(rename = "ns")]
    Nanoseconds,
    #[serde(rename = "us")]
    Microseconds,
    #[serde(rename = "ms")]
    Milliseconds,
    #[serde(rename = "s")]
    Seconds,
    #[serde(rename = "bytes")]
    Bytes,
    #[serde(rename = "count")]
    Count,
}

/// The unit of every result. Weights compare only within one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum Dimension {
    Milliseconds,
    Bytes,
    #[serde(rename = "none")]
    Unitless,
}

impl Unit {
    pub fn dimension(self) -> Dimension {
        match self {
            Self::Bytes => Dimension::Bytes,
            Self::Count => Dimension::Unitless,
            _ => Dimension::Milliseconds,
        }
    }

    /// Converts to this unit's [`Dimension`]. Sum first, so that whole numbers stay exact.
    #[inline]
    pub fn convert(self, weight: f64) -> f64 {
        match self {
            Self::Nanoseconds => weight / 1e6,
            Self::Microseconds => weight / 1e3,
            Self::Seconds => weight * 1e3,
            Self::Milliseconds | Self::Bytes | Self::Count => weight,
        }
    }
}

impl Dimension {
    /// What is measured, for a sentence.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Milliseconds => "time",
            Self::Bytes => "bytes",
            Self::Unitless => "unitless counts",
        }
    }
}
