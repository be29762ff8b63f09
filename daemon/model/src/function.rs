//! Functions, and the frames that execute in them.

use serde::Serialize;

use crate::{FunctionId, StringId};

/// What makes two functions the same under exact pairing. Absent, `""` and `0` all differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Identity<'a> {
    pub name: &'a str,
    pub file: Option<&'a str>,
    /// 1-based. [`LineMeaning`] says which line it is.
    pub line: Option<u64>,
    /// 1-based.
    pub col: Option<u64>,
}

impl<'a> Identity<'a> {
    /// A function with no location.
    pub fn named(name: &'a str) -> Self {
        Self { name, file: None, line: None, col: None }
    }
}

/// A row of the function table: an interned [`Identity`], and facts that are no part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    pub name: StringId,
    pub file: Option<StringId>,
    pub line: Option<u64>,
    pub col: Option<u64>,
    /// The binary, library or package.
    pub module: Option<StringId>,
    /// Such as `kernel`, `jit`, `inlined` or `native`.
    pub kind: Option<StringId>,
    pub activity: Option<Activity>,
}

/// What a frame stands for, if that is none of the program's own calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    GarbageCollection,
    /// The runtime's work outside any function, as V8's `(program)`.
    Engine,
    /// Time in which nothing ran.
    Waiting,
}

/// A point of execution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: FunctionId,
    /// The executing line, 1-based.
    pub line: Option<u32>,
    /// The file of `line`, where the format gives it apart from the function's. perf gives that of the
    /// innermost inlined code, so it need not be where the function is defined.
    pub file: Option<StringId>,
    /// 0 for a real call; 1 and up for each level inlined into it.
    pub inline_depth: u16,
}

impl Frame {
    /// A frame of which only the function is known.
    pub fn of(function: FunctionId) -> Self {
        Self { function, line: None, file: None, inline_depth: 0 }
    }
}

/// What the `line` of a profile's functions is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineMeaning {
    /// Where the function is defined, as in V8's profiles, pprof and cProfile.
    #[default]
    Definition,
    /// The format does not say. py-spy writes the executing line, so one function may have many rows.
    AsWritten,
}
