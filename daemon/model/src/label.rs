//! What a profiler says of a sample besides its stack, such as the request that it belongs to.

use crate::StringId;

/// pprof's sample label, or OTLP's attribute. A sample may have several with one key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label {
    pub key: StringId,
    pub value: LabelValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LabelValue {
    Text(StringId),
    /// The unit is as the file names it. Where it names none, pprof goes by the key, such as `bytes`.
    Number {
        value: i64,
        unit: Option<StringId>,
    },
}
