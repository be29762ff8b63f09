//! From the rows of a call chain to a stack.

use flameline_model::{Builder, Frame, FrameId, FunctionId, Identity, StackId};

use super::lines::{FrameRow, SourceRow};
use crate::address::base_name;
use crate::folded::names::locate;
use crate::memo::Memo;

/// The call chain that is being read, innermost row first.
#[derive(Default)]
pub(super) struct Chain {
    pub builder: Builder,
    pub has_all_frames: bool,
    rows: Vec<Row>,
    /// The last chain's rows, outermost first, each with the stack that ends in it. Most of them recur.
    previous: Vec<(Row, Top)>,
    symbols: Memo<Symbol>,
}

#[derive(Clone, Copy)]
struct Symbol {
    function: FunctionId,
    frame: FrameId,
    /// It was first seen inlined, and such rows may name no module.
    lacks_module: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Row {
    frame: Frame,
    /// The frame's index, as long as nothing is known beyond its function.
    plain: Option<FrameId>,
    inlined: bool,
}

#[derive(Clone, Copy)]
struct Top {
    stack: StackId,
    inline_depth: u16,
}

impl Row {
    fn inline_depth(&self, of_caller: u16) -> u16 {
        if self.inlined { of_caller.saturating_add(1) } else { 0 }
    }

    #[inline]
    fn intern(&self, inline_depth: u16, builder: &mut Builder) -> FrameId {
        let plain = self.plain.filter(|_| !self.inlined);
        plain.unwrap_or_else(|| builder.frame(Frame { inline_depth, ..self.frame }))
    }
}

impl Chain {
    pub fn ends_inlined(&self) -> bool {
        self.rows.last().is_some_and(|row| row.inlined)
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn clear(&mut self) {
        self.rows.clear();
    }

    #[inline]
    pub fn push(&mut self, row: &FrameRow) {
        let inlined = row.module == b"inlined";
        let module = if inlined { &[] } else { row.module };
        let Symbol { function, frame, .. } = match row.symbol {
            b"" | b"[unknown]" => self.unknown(module),
            symbol => self.symbol(symbol, module),
        };
        self.rows.push(Row { frame: Frame::of(function), plain: Some(frame), inlined });
    }

    /// Gives the last row its executing line.
    pub fn locate(&mut self, source: &SourceRow) {
        let Some(row) = self.rows.last_mut() else { return };
        row.inlined |= source.inlined;
        if let Some((file, line)) = source.place {
            row.plain = None;
            if line > 0 {
                (row.frame.file, row.frame.line) = (Some(self.builder.string(file)), Some(line));
            }
            // Rust's `line-tables-only` names a function `new` or `{closure#0}`, which only its file tells apart.
            let name = self.builder.name(row.frame.function);
            let is_bare =
                || !name.starts_with('<') && name.split('<').next().is_some_and(|name| !name.contains("::"));
            if self.has_all_frames || (source.inlined && file.ends_with(".rs") && is_bare()) {
                let name = name.to_owned();
                row.frame.function =
                    self.builder.function(Identity { file: Some(file), ..Identity::named(&name) });
            }
        }
    }

    /// The stack of the rows so far, which it takes.
    pub fn take_stack(&mut self) -> StackId {
        let shared = self
            .rows
            .iter()
            .rev()
            .zip(&self.previous)
            .take_while(|(row, (previous, _))| *row == previous)
            .count();
        self.previous.truncate(shared);
        let mut top =
            self.previous.last().map_or(Top { stack: StackId::EMPTY, inline_depth: 0 }, |&(_, top)| top);
        for row in self.rows.drain(..).rev().skip(shared) {
            let inline_depth = row.inline_depth(top.inline_depth);
            let frame = row.intern(inline_depth, &mut self.builder);
            top = Top { stack: self.builder.stack(top.stack, frame), inline_depth };
            self.previous.push((row, top));
        }
        top.stack
    }

    /// Takes the rows so far, and gives `each` the frames of the innermost `count`, outermost first.
    pub fn take_frames(&mut self, count: usize, mut each: impl FnMut(usize, FrameId)) {
        let mut inline_depth = 0;
        for (index, row) in self.rows.drain(..).enumerate().rev() {
            inline_depth = row.inline_depth(inline_depth);
            if index < count {
                each(index, row.intern(inline_depth, &mut self.builder));
            }
        }
    }

    /// All the unnamed code of one module is one function, since its addresses change with every run.
    fn unknown(&mut self, module: &[u8]) -> Symbol {
        match module {
            b"" | b"[unknown]" => self.symbol(b"[unknown]", b""),
            _ => {
                let path = String::from_utf8_lossy(module);
                let name = if is_jit(&path) { "jit" } else { base_name(&path) };
                self.symbol(format!("[{name}]").as_bytes(), module)
            }
        }
    }

    #[inline]
    fn symbol(&mut self, symbol: &[u8], module: &[u8]) -> Symbol {
        if let Some(known) = self.symbols.get(symbol).filter(|known| !known.lacks_module || module.is_empty())
        {
            return known;
        }
        let function = self.new_function(&String::from_utf8_lossy(symbol), &String::from_utf8_lossy(module));
        let frame = self.builder.frame(Frame::of(function));
        let new = Symbol { function, frame, lacks_module: module.is_empty() };
        self.symbols.replace(symbol, new);
        new
    }

    fn new_function(&mut self, symbol: &str, module: &str) -> FunctionId {
        if is_jit(module) {
            // A runtime's symbols hold the function's place, and its map's name holds a process id.
            let function = self.builder.function(locate(symbol));
            self.builder.set_kind(function, "jit");
            return function;
        }
        let function = self.builder.function(Identity::named(symbol));
        if !matches!(module, "" | "[unknown]") {
            self.builder.set_module(function, module);
        }
        if module.starts_with("[kernel")
            || module.contains("vmlinu")
            || module.contains(".ko") && module.contains("/modules/")
        {
            self.builder.set_kind(function, "kernel");
        }
        function
    }
}

/// `perf-PID.map`, or what `perf inject --jit` writes.
fn is_jit(module: &str) -> bool {
    let name = base_name(module);
    name.starts_with("perf-") && name.ends_with(".map") || name.starts_with("jitted-")
}
