//! Why profiles that were read cannot be analysed as asked.

use flameline_model::Dimension;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{key} `{pattern}` is not a regular expression: {cause}")]
    BadPattern { key: &'static str, pattern: String, cause: String },
    #[error("{profile}: no thread is `{wanted}`; it has {available}")]
    NoSuchThread { profile: String, wanted: String, available: String },

    #[error("{profile}: no value type is `{wanted}`; the chosen threads have {available}")]
    NoSuchValueType { profile: String, wanted: String, available: String },

    #[error("{profile}: {fault}")]
    ThreadFault { profile: String, fault: String },

    #[error("{profile}: the weights sum to more than 2^53 − 1, past which results would not be exact")]
    TooHeavy { profile: String },

    #[error("{side}: there are no runs")]
    NoRuns { side: String },

    #[error(
        "{first} measures {} and {second} measures {}, which do not compare; choose a value type with \
         --weight, or say what a folded file's numbers are with --unit",
        first_dimension.noun(),
        second_dimension.noun()
    )]
    Dimensions { first: String, first_dimension: Dimension, second: String, second_dimension: Dimension },

    #[error("{side}: it does not say how long it ran, so --normalize duration cannot apply; try `total`")]
    NoDuration { side: String },
}
