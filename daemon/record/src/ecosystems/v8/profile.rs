//! A `.cpuprofile` file, as it is written.

use serde::{Deserialize, Deserializer, Serialize};

/// Times are in microseconds, on a clock that all processes share. A node comes before its children.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CpuProfile {
    pub nodes: Vec<Node>,
    #[serde(deserialize_with = "rounded")]
    pub start_time: i64,
    #[serde(deserialize_with = "rounded")]
    pub end_time: i64,
    pub samples: Vec<usize>,
    pub time_deltas: Vec<i64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Node {
    pub id: usize,
    pub call_frame: CallFrame,
    #[serde(default)]
    pub hit_count: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub position_ticks: Vec<LineTicks>,
}

/// Its line and column count from 0.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallFrame {
    pub function_name: String,
    pub script_id: String,
    pub url: String,
    pub line_number: i64,
    pub column_number: i64,
}

/// Its line counts from 1.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct LineTicks {
    pub line: i64,
    pub ticks: u64,
}

/// Bun writes fractions of a microsecond.
fn rounded<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    f64::deserialize(deserializer).map(|time| time.round() as i64)
}
