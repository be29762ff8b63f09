//! The finished tables of one profile.

use crate::{
    Activity, Frame, FrameId, Function, FunctionId, Identity, Label, LineMeaning, StackId, StringId, Strings,
    Thread, Unit, Warning,
};

/// Every index in a profile is valid in its table, and a stack's parent has a smaller index than the stack.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The format's name, as `flameline info` prints it.
    pub format: &'static str,
    pub strings: Strings,
    pub functions: Vec<Function>,
    pub frames: Vec<Frame>,
    /// Each frame's whole text, location and suffix included, if the file was folded. Otherwise empty.
    pub spellings: Vec<StringId>,
    /// Row 0 is [`StackId::EMPTY`], whose fields mean nothing.
    pub stacks: Vec<Stack>,
    /// By [`LabelSetId`](crate::LabelSetId). Row 0 is empty.
    pub label_sets: Vec<Box<[Label]>>,
    pub threads: Vec<Thread>,
    pub line_meaning: LineMeaning,
    /// The profiler makes up for a stall by sampling one stack again and again, as py-spy does.
    pub repeats_samples: bool,
    /// Events were counted one by one, as by callgrind, so another run gives the same counts.
    pub counted_exactly: bool,
    /// The thread that the file asks to have shown.
    pub active_thread: Option<usize>,
    /// The value type that the file asks to have shown. Otherwise it is each thread's first.
    pub default_value_type: Option<String>,
    /// How long the recording ran by the clock.
    pub duration_ms: Option<f64>,
    pub metrics: Vec<Metric>,
    pub line_ticks: Vec<LineTicks>,
    /// Present when the format has totals in place of stacks. The stacks are then an estimate, for graphs.
    pub exact_totals: Option<ExactTotals>,
    pub warnings: Vec<Warning>,
}

/// A stack is its innermost frame on top of a shorter stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stack {
    pub parent: StackId,
    pub frame: FrameId,
}

/// A named series over the threads' time axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    pub name: String,
    pub unit: Unit,
    /// Never decreasing.
    pub times_ms: Vec<f64>,
    pub values: Vec<f64>,
}

/// V8's count of the samples in which `function` was the leaf and `line` was executing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineTicks {
    /// Index into [`Profile::threads`].
    pub thread: usize,
    pub function: FunctionId,
    /// 1-based. For inlined code it lies in another function, or another file.
    pub line: u32,
    pub ticks: u64,
}

/// A call graph's totals, in the unit of the only thread's only column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExactTotals {
    pub functions: Vec<FunctionTotal>,
    pub edges: Vec<EdgeTotal>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FunctionTotal {
    pub function: FunctionId,
    pub self_weight: f64,
    pub inclusive: f64,
}

/// The callee's inclusive weight under one caller.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EdgeTotal {
    pub caller: FunctionId,
    pub callee: FunctionId,
    pub weight: f64,
}

impl Profile {
    #[inline]
    pub fn identity(&self, function: FunctionId) -> Identity<'_> {
        let Function { name, file, line, col, .. } = self.functions[function.index()];
        Identity { name: self.strings.get(name), file: file.map(|file| self.strings.get(file)), line, col }
    }

    pub fn module(&self, function: FunctionId) -> Option<&str> {
        self.functions[function.index()].module.map(|module| self.strings.get(module))
    }

    pub fn kind(&self, function: FunctionId) -> Option<&str> {
        self.functions[function.index()].kind.map(|kind| self.strings.get(kind))
    }

    #[inline]
    pub fn activity(&self, function: FunctionId) -> Option<Activity> {
        self.functions[function.index()].activity
    }

    /// The innermost frame of a stack that is not empty.
    #[inline]
    pub fn leaf_frame(&self, stack: StackId) -> Frame {
        debug_assert_ne!(stack, StackId::EMPTY);
        self.frames[self.stacks[stack.index()].frame.index()]
    }

    /// The innermost function of a stack that is not empty.
    #[inline]
    pub fn leaf_function(&self, stack: StackId) -> FunctionId {
        self.leaf_frame(stack).function
    }

    /// A stack's frames, innermost first.
    pub fn frames_of(&self, stack: StackId) -> impl Iterator<Item = Frame> + '_ {
        std::iter::successors(Some(stack), |stack| Some(self.stacks[stack.index()].parent))
            .take_while(|&stack| stack != StackId::EMPTY)
            .map(|stack| self.leaf_frame(stack))
    }

    /// The value types of all threads, each once, in the file's order.
    pub fn value_types(&self) -> Vec<&str> {
        let mut seen = rustc_hash::FxHashSet::default();
        let columns = self.threads.iter().flat_map(|thread| &thread.columns);
        columns.map(|column| column.value_type.as_str()).filter(|name| seen.insert(*name)).collect()
    }
}
