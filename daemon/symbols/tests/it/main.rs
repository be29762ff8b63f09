//! What names and paths mean.

mod names;
mod roles;
