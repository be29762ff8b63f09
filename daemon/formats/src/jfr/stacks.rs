//! From a chunk's stack traces and methods to the model's.

use flameline_model::{Builder, Frame, FunctionId, Identity, StackId};
use rustc_hash::FxHashMap;

use super::chunk::Value;
use crate::Result;

/// What one chunk's constants have come to, by their offsets.
#[derive(Default)]
pub(super) struct Stacks {
    traces: FxHashMap<usize, (StackId, usize)>,
    methods: FxHashMap<usize, FunctionId>,
}

impl Stacks {
    /// Gives its depth too.
    pub fn stack(&mut self, trace: Value, builder: &mut Builder) -> Result<(StackId, usize)> {
        if let Some(&stack) = self.traces.get(&trace.offset()) {
            return Ok(stack);
        }
        let (mut stack, mut inline_depth) = (StackId::EMPTY, 0_u16);
        let frames = trace.elements("frames")?;
        for frame in frames.iter().rev() {
            let frame_type = frame.text("type")?;
            inline_depth = if frame_type == "Inlined" { inline_depth.saturating_add(1) } else { 0 };
            let function = self.function(frame.field("method")?, &frame_type, builder)?;
            let line = u32::try_from(frame.integer("lineNumber")? as i32).ok().filter(|&line| line > 0);
            let frame = builder.frame(Frame { function, line, file: None, inline_depth });
            stack = builder.stack(stack, frame);
        }
        self.traces.insert(trace.offset(), (stack, frames.len()));
        Ok((stack, frames.len()))
    }

    fn function(
        &mut self,
        method: Option<Value>,
        frame_type: &str,
        builder: &mut Builder,
    ) -> Result<FunctionId> {
        let Some(method) = method else { return Ok(builder.function(Identity::named("[unknown]"))) };
        if let Some(&function) = self.methods.get(&method.offset()) {
            return Ok(function);
        }
        let class = method.field("type")?.map_or(Ok(String::new()), |class| class.text("name"))?;
        let (name, descriptor) = (method.text("name")?, method.text("descriptor")?);
        // async-profiler files native code under its library, or no class, with a made-up descriptor.
        let function = if class.is_empty() || descriptor == "()L;" {
            let function = builder.function(Identity::named(&name));
            set_module(builder, function, &class);
            function
        } else {
            let (class, package) = dotted(&class);
            let function = builder.function(Identity::named(&format!("{class}.{name}{descriptor}")));
            set_module(builder, function, &class[..package]);
            function
        };
        match frame_type {
            "Native" | "C++" => builder.set_kind(function, "native"),
            "Kernel" => builder.set_kind(function, "kernel"),
            _ => {}
        }
        self.methods.insert(method.offset(), function);
        Ok(function)
    }
}

fn set_module(builder: &mut Builder, function: FunctionId, module: &str) {
    if !module.is_empty() {
        builder.set_module(function, module);
    }
}

/// A class's name as Java writes it, and the length of its package. A slash before a digit is no separator:
/// it starts the number of a hidden class, such as a lambda's.
fn dotted(class: &str) -> (String, usize) {
    let starts_number =
        |&(at, _): &(usize, &str)| class[at + 1..].starts_with(|next: char| next.is_ascii_digit());
    let (path, number) =
        class.split_at(class.match_indices('/').find(starts_number).map_or(class.len(), |(at, _)| at));
    (path.replace('/', ".") + number, path.rfind('/').unwrap_or(0))
}
