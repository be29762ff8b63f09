//! The tracers that print each distinct stack once, a frame a line and leaf first, with its count.

pub(crate) mod bcc;
pub(crate) mod bpftrace;
pub(crate) mod dtrace;

use flameline_model::{Builder, Frame, FrameId, Identity, Profile, StackId, Warning};

use crate::lines::Skipped;
use crate::recorder::{Recorder, Sample};
use crate::{Error, Result, address};

/// The stacks so far, and the frames of the one whose count is still to come.
#[derive(Default)]
struct List {
    builder: Builder,
    recorder: Recorder,
    frames: Vec<FrameId>,
    skipped: Skipped,
    /// How many stacks had a negative count.
    negative: usize,
    /// How many of the printed frames were bare addresses, and how many had a name.
    unnamed: usize,
    named: usize,
}

impl List {
    /// Adds the caller of the last frame. `symbol` may end in an offset, or be a bare address.
    fn push(&mut self, symbol: &str, module: &str) {
        let symbol = without_offset(symbol);
        let (symbol, is_kernel) =
            symbol.strip_suffix("_[k]").map_or((symbol, false), |symbol| (symbol, true));
        let function = if is_address(symbol) || matches!(symbol, "" | "[unknown]") {
            self.unnamed += 1;
            address::unnamed_code(&mut self.builder, module)
        } else {
            self.named += 1;
            self.builder.function(Identity::named(symbol))
        };
        if !module.is_empty() {
            self.builder.set_module(function, module);
        }
        if is_kernel {
            self.builder.set_kind(function, "kernel");
        }
        self.frames.push(self.builder.frame(Frame::of(function)));
    }

    /// Ends the stack. `scales` are the value types that its count goes into, each with its factor.
    fn close(&mut self, thread: usize, count: f64, scales: &[(usize, f64)]) {
        let frames = self.frames.drain(..).rev();
        let stack = frames.fold(StackId::EMPTY, |stack, frame| self.builder.stack(stack, frame));
        if count < 0.0 {
            self.negative += 1;
        } else {
            let weights = scales.iter().map(|&(value_type, scale)| (value_type, count * scale));
            self.recorder.push(thread, Sample { stack, time_ms: None, count }, weights);
        }
    }

    fn finish(self, format: &'static str) -> Result<Profile> {
        if !self.frames.is_empty() {
            return Err(cut_short());
        }
        let mut profile = self.recorder.finish(self.builder, format);
        profile.warnings.extend(self.skipped.warning("no part of a stack"));
        if self.negative > 0 {
            let message = format!("stacks with a negative count were left out ({})", self.negative);
            profile.warnings.push(Warning::new("negative-weights", message));
        }
        // A few are usual, in the C library's start-up code.
        if self.unnamed > self.named {
            let message = "most frames have no name; a tracer looks names up when it prints, so the program \
                           must still be running then, and have its symbols";
            profile.warnings.push(Warning::new("unsymbolicated", message));
        }
        Ok(profile)
    }
}

fn cut_short() -> Error {
    Error::invalid("the last stack has no count; the file is cut short or still being written")
}

/// A whole number, which a tracer's sum may leave negative.
fn count(text: &str) -> Option<f64> {
    text.trim_ascii_start().parse::<i64>().ok().map(|count| count as f64)
}

fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}

/// Whether an indented count follows an indented line that `is_sign` knows.
fn has_count_below<'a>(lines: impl Iterator<Item = &'a str> + Clone, is_sign: impl Fn(&str) -> bool) -> bool {
    let mut pairs = lines.clone().zip(lines.skip(1));
    pairs.any(|(above, line)| {
        is_indented(above) && is_indented(line) && count(line).is_some() && is_sign(above)
    })
}

fn is_address(word: &str) -> bool {
    word.strip_prefix("0x").is_some_and(is_hexadecimal)
}

fn is_hexadecimal(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Drops `+0x1c` or `+28`.
fn without_offset(symbol: &str) -> &str {
    let split =
        symbol.rsplit_once('+').filter(|(_, offset)| is_address(offset) || offset.parse::<u64>().is_ok());
    split.map_or(symbol, |(name, _)| name)
}
