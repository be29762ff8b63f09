//! The workspace crate, through its public interface.

mod annotations;
mod settings;
