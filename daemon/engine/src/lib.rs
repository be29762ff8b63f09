//! What can be asked of Flameline, as plain calls and values.

pub use flameline_analysis::Matching;
pub use flameline_record as record;
