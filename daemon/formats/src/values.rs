//! The names of units and value types.

use flameline_model::{Column, Counts, Dimension, Unit};

/// The value type of a file that gives only a unit.
pub(crate) fn value_type_of(unit: Unit) -> &'static str {
    match unit.dimension() {
        Dimension::Milliseconds => "time",
        Dimension::Bytes => "bytes",
        Dimension::Unitless => "samples",
    }
}

/// The value type of a file with no samples to tell it by. Time lets it compare with most other profiles.
pub(crate) fn no_time() -> Column {
    let unit = Unit::Milliseconds;
    Column { value_type: value_type_of(unit).into(), unit, weights: Vec::new(), counts: Counts::Unknown }
}

/// A unit as pprof and OTLP name it, and what to multiply a value by. An unknown unit is a count.
pub(crate) fn unit_named(name: &str) -> (Unit, f64) {
    let name = name.to_lowercase();
    match name.strip_suffix('s').filter(|singular| singular.chars().count() > 1).unwrap_or(&name) {
        "ns" | "nanosecond" | "nano" => (Unit::Nanoseconds, 1.0),
        "us" | "μs" | "µs" | "microsecond" | "micro" => (Unit::Microseconds, 1.0),
        "ms" | "millisecond" | "milli" => (Unit::Milliseconds, 1.0),
        "s" | "sec" | "second" => (Unit::Seconds, 1.0),
        "min" | "minute" => (Unit::Seconds, 60.0),
        "h" | "hr" | "hour" => (Unit::Seconds, 3600.0),
        "b" | "by" | "byte" => (Unit::Bytes, 1.0),
        "kb" | "kib" | "kbyte" | "kilobyte" => (Unit::Bytes, 1024.0),
        "mb" | "mib" | "mbyte" | "megabyte" => (Unit::Bytes, 1024.0 * 1024.0),
        "gb" | "gib" | "gbyte" | "gigabyte" => (Unit::Bytes, 1024.0 * 1024.0 * 1024.0),
        _ => (Unit::Count, 1.0),
    }
}
