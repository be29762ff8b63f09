//! Interning: how a reader fills a profile's tables.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::{
    Frame, FrameId, Function, FunctionId, Identity, Index, Label, LabelSetId, LineMeaning, Profile, Stack,
    StackId, StringId, Strings, Thread,
};

/// Equal strings, functions, frames and stacks each get one index, in order of first appearance.
#[derive(Clone, Debug)]
pub struct Builder {
    strings: Strings,
    functions: Table<Function>,
    frames: Table<Frame>,
    spellings: Vec<StringId>,
    label_sets: Table<Box<[Label]>>,
    stacks: Vec<Stack>,
    /// The stacks that do not come right after their parent.
    branches: FxHashMap<Stack, StackId>,
}

impl Default for Builder {
    fn default() -> Self {
        let empty = Stack { parent: StackId::EMPTY, frame: FrameId(0) };
        Self {
            strings: Strings::default(),
            functions: Table::new(),
            frames: Table::new(),
            spellings: Vec::new(),
            label_sets: Table { rows: vec![Box::default()], index: Index::default() },
            stacks: vec![empty],
            branches: FxHashMap::default(),
        }
    }
}

impl Builder {
    pub fn string(&mut self, text: &str) -> StringId {
        self.strings.intern(text)
    }

    pub fn function(&mut self, identity: Identity<'_>) -> FunctionId {
        let Identity { name, file, line, col } = identity;
        let (name, file) = (self.string(name), file.map(|file| self.string(file)));
        let function = Function { name, file, line, col, module: None, kind: None, activity: None };
        FunctionId::new(self.functions.intern(function, |f| (f.name, f.file, f.line, f.col)))
    }

    pub fn name(&self, function: FunctionId) -> &str {
        self.strings.get(self.functions.rows[function.index()].name)
    }

    pub fn set_module(&mut self, function: FunctionId, module: &str) {
        self.functions.rows[function.index()].module = Some(self.strings.intern(module));
    }

    pub fn set_kind(&mut self, function: FunctionId, kind: &str) {
        self.functions.rows[function.index()].kind = Some(self.strings.intern(kind));
    }

    /// The order of the labels makes no difference.
    pub fn label_set(&mut self, labels: &mut [Label]) -> LabelSetId {
        if labels.is_empty() {
            return LabelSetId::EMPTY;
        }
        labels.sort_unstable();
        let Table { rows, index } = &mut self.label_sets;
        let row = index.row(&*labels, rows.len(), |row| *rows[row] == *labels);
        if row == rows.len() {
            rows.push((&*labels).into());
        }
        LabelSetId::new(row)
    }

    pub fn frame(&mut self, frame: Frame) -> FrameId {
        FrameId::new(self.frames.intern(frame, |frame| *frame))
    }

    /// A new frame that remembers how a folded file spelled it. A profile has only such frames, or none.
    pub fn spelled_frame(&mut self, frame: Frame, spelling: &str) -> FrameId {
        self.spellings.push(self.strings.intern(spelling));
        self.frames.rows.push(frame);
        FrameId::new(self.frames.rows.len() - 1)
    }

    /// The stack that is `frame` on top of `parent`.
    #[inline(always)]
    pub fn stack(&mut self, parent: StackId, frame: FrameId) -> StackId {
        // Most stacks come right after their parent, being the rest of one new sample. Those need no hashing,
        // so they stay out of the index, which is then small enough for the processor's cache.
        let (stack, next) = (Stack { parent, frame }, parent.index() + 1);
        match self.stacks.get(next) {
            Some(&row) if row == stack => {}
            Some(_) => return self.branch(stack),
            None => self.stacks.push(stack),
        }
        StackId::new(next)
    }

    /// What [`Self::stack`] gives, if that is no new stack.
    #[inline]
    pub fn find_stack(&self, parent: StackId, frame: FrameId) -> Option<StackId> {
        let (stack, next) = (Stack { parent, frame }, parent.index() + 1);
        if *self.stacks.get(next)? == stack {
            Some(StackId::new(next))
        } else {
            self.branches.get(&stack).copied()
        }
    }

    /// Replaces the stacks with those of `other`, whose frame indices mean the same here.
    pub fn adopt_stacks(&mut self, other: Self) {
        (self.stacks, self.branches) = (other.stacks, other.branches);
    }

    /// The stack in which `parent` calls `function`, at no known line.
    pub fn call(&mut self, parent: StackId, function: FunctionId) -> StackId {
        let frame = self.frame(Frame::of(function));
        self.stack(parent, frame)
    }

    /// The stack without its innermost frame. The empty stack is its own parent.
    pub fn parent(&self, stack: StackId) -> StackId {
        self.stacks[stack.index()].parent
    }

    /// The rows of [`Profile::stacks`] so far.
    pub fn stacks(&self) -> &[Stack] {
        &self.stacks
    }

    /// The reader sets whichever of the profile's other fields its format has.
    pub fn finish(self, format: &'static str, threads: Vec<Thread>) -> Profile {
        Profile {
            format,
            strings: self.strings,
            functions: self.functions.rows,
            frames: self.frames.rows,
            spellings: self.spellings,
            stacks: self.stacks,
            label_sets: self.label_sets.rows,
            threads,
            line_meaning: LineMeaning::Definition,
            repeats_samples: false,
            counted_exactly: false,
            active_thread: None,
            default_value_type: None,
            duration_ms: None,
            metrics: Vec::new(),
            line_ticks: Vec::new(),
            exact_totals: None,
            warnings: Vec::new(),
        }
    }

    #[inline]
    fn branch(&mut self, stack: Stack) -> StackId {
        *self.branches.entry(stack).or_insert_with(|| {
            self.stacks.push(stack);
            StackId::new(self.stacks.len() - 1)
        })
    }
}

/// Rows, and an index over them that holds only row numbers.
#[derive(Clone, Debug)]
struct Table<Row> {
    rows: Vec<Row>,
    index: Index,
}

impl<Row> Table<Row> {
    fn new() -> Self {
        Self { rows: Vec::new(), index: Index::default() }
    }

    #[inline]
    fn intern<Key: Hash + Eq>(&mut self, row: Row, key_of: impl Fn(&Row) -> Key) -> usize {
        let key = key_of(&row);
        let at = self.index.row(&key, self.rows.len(), |at| key_of(&self.rows[at]) == key);
        if at == self.rows.len() {
            self.rows.push(row);
        }
        at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn absent_empty_and_zero_are_different_functions() {
        let mut builder = Builder::default();
        let absent = Identity::named("f");
        let identities = [
            absent,
            Identity { file: Some(""), ..absent },
            Identity { line: Some(0), ..absent },
            Identity { col: Some(0), ..absent },
            absent,
        ];
        assert_eq!(identities.map(|identity| builder.function(identity).0), [0, 1, 2, 3, 0]);
    }

    #[test]
    fn a_module_is_no_part_of_identity() {
        let mut builder = Builder::default();
        let function = builder.function(Identity::named("f"));
        builder.set_module(function, "libc");
        assert_eq!(builder.function(Identity::named("f")), function);
        assert_eq!(builder.finish("test", Vec::new()).module(function), Some("libc"));
    }

    #[test]
    fn stacks_share_their_prefixes() {
        let mut builder = Builder::default();
        let [a, b] = ["a", "b"].map(|name| builder.function(Identity::named(name)));
        let outer = builder.call(StackId::EMPTY, a);
        let inner = builder.call(outer, b);
        assert_eq!((outer, inner), (StackId(1), StackId(2)));
        assert_eq!(builder.call(outer, b), inner);
        let profile = builder.finish("test", Vec::new());
        assert_eq!(profile.frames_of(inner).map(|frame| frame.function).collect::<Vec<_>>(), [b, a]);
    }
}
