//! The language server. It is the only crate that knows LSP.

pub mod protocol;
