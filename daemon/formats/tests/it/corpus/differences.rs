use super::manifest::Answer;
pub const REFUSALS: &[(&str, &str)] = &[];
pub const DIFFERENCES: &[(&str, Answer)] = &[];
