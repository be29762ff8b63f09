//! Folded stacks, one sample a line, and their two-count form, which holds a difference.

mod chunk;
mod difference;
mod heading;
mod line;
pub(crate) mod names;

use flameline_model::{
    Builder, Column, Counts, FrameId, LineMeaning, MAX_WEIGHT, Profile, StackId, Thread, Unit, Warning,
};

use crate::memo::{Fingerprint, Memo};
use crate::{Error, Input, Options, Profiles, Result, chunks, values};
use chunk::{BLOCK, Chunk};
use line::Line;

/// Any text may be folded stacks: a banner or a first line can be longer than the head.
pub(crate) fn detect(head: &[u8]) -> bool {
    let is_text = |error: std::str::Utf8Error| error.error_len().is_none();
    !head.contains(&0) || str::from_utf8(head).map_or_else(is_text, |_| true)
}

pub(crate) fn starts_with_sample(head: &[u8]) -> bool {
    let end = memchr::memchr(b'\n', head).unwrap_or(head.len());
    matches!(Line::parse(&head[..end]), Line::Sample { .. })
}

pub(crate) fn read(input: &mut Input, options: &Options) -> Result<Profiles> {
    let terminator = crate::decode::line_terminator(input.window());
    let mut file = File::default();
    chunks::for_each(
        input,
        |text| memchr::memrchr(terminator, text).map(|end| end + 1),
        |chunk: &mut Chunk, text| chunk.parse(text, terminator),
        |chunk, text| file.commit(chunk, text),
    )?;
    file.finish(options.unit)
}

/// The tables of a folded profile.
#[derive(Clone, Default)]
struct Tables {
    builder: Builder,
    frames: Memo<FrameId>,
}

impl Tables {
    fn frame(&mut self, spelling: &[u8]) -> FrameId {
        let key = Fingerprint::from(spelling);
        self.frames.get(key).unwrap_or_else(|| {
            let frame = names::frame(&mut self.builder, &crate::decode::text(spelling));
            self.frames.insert(key, frame);
            frame
        })
    }

    fn finish(self, stacks: Vec<StackId>, weights: Vec<f64>, unit: Unit) -> Result<Profile> {
        if weights.iter().sum::<f64>().max(unit.convert(weights.iter().sum())) > MAX_WEIGHT {
            return Err(Error::invalid("the weights add up to more than 2^53 − 1"));
        }
        let are_counts = unit == Unit::Count && weights.iter().all(|weight| weight.fract() == 0.0);
        let counts = if are_counts { Counts::Weights } else { Counts::Unknown };
        let columns = vec![Column { value_type: values::value_type_of(unit).into(), unit, weights, counts }];
        let thread = Thread { name: "main".into(), stacks, columns, ..Thread::default() };
        Ok(Profile { line_meaning: LineMeaning::AsWritten, ..self.builder.finish("folded", vec![thread]) })
    }
}

/// What the chunks so far add up to.
#[derive(Default)]
struct File {
    tables: Tables,
    stacks: Vec<StackId>,
    weights: Vec<f64>,
    /// Each sample's line number.
    numbers: Vec<usize>,
    lines: usize,
    skipped: usize,
    first_skipped: Option<usize>,
    /// By the start of a line, the stack of the frames that end within it.
    prefixes: Memo<StackId>,
}

impl File {
    fn commit(&mut self, chunk: &Chunk, text: &[u8]) -> Result<()> {
        for sample in &chunk.samples {
            let number = self.lines + sample.line + 1;
            if sample.weight > MAX_WEIGHT {
                return Err(Error::at(format!("line {number}"), "the weight is more than 2^53 − 1"));
            }
            let stack = self.stack(&text[sample.text.clone()], &chunk.prefixes[sample.prefixes.clone()]);
            self.stacks.push(stack);
            self.weights.push(sample.weight);
            self.numbers.push(number);
        }
        self.first_skipped = self.first_skipped.or(chunk.skipped.first().map(|line| self.lines + line + 1));
        self.skipped += chunk.skipped.len();
        self.lines += chunk.lines;
        Ok(())
    }

    /// Most of a stack is the start of an earlier one, wherever in the file that was. Only the frames after the
    /// longest known prefix are looked at.
    fn stack(&mut self, text: &[u8], prefixes: &[Fingerprint]) -> StackId {
        if text.is_empty() {
            return StackId::EMPTY;
        }
        let known = |blocks: usize| Some((blocks, self.prefixes.get(prefixes[blocks - 1])?));
        let (mut blocks, mut stack) =
            (1..=prefixes.len()).rev().find_map(known).unwrap_or((0, StackId::EMPTY));
        let from = memchr::memrchr(b';', &text[..blocks * BLOCK]).map_or(0, |end| end + 1);
        let mut start = from;
        for end in memchr::memchr_iter(b';', &text[from..]).map(|end| from + end).chain([text.len()]) {
            for &prefix in &prefixes[blocks..end / BLOCK] {
                self.prefixes.insert_bounded(prefix, stack);
            }
            let frame = self.tables.frame(&text[start..end]);
            stack = self.tables.builder.stack(stack, frame);
            (blocks, start) = (end / BLOCK, end + 1);
        }
        stack
    }

    fn finish(self, unit: Unit) -> Result<Profiles> {
        if self.stacks.is_empty() {
            return Err(match self.first_skipped {
                Some(line) => Error::UnknownFormat(format!(
                    "no line is a sample such as `main;parse 12` (line {line} is the first that is not)"
                )),
                None => Error::invalid("the file is empty"),
            });
        }
        let profile = self.tables.finish(self.stacks, self.weights, unit)?;
        let mut profiles = difference::split(profile, &self.numbers, unit)?;
        profiles.current.warnings.extend(heading::warning(&profiles.current, &self.numbers));
        if let Some(first) = self.first_skipped {
            let message = match self.skipped {
                1 => format!("skipped 1 line that is not a sample: line {first}"),
                count => format!("skipped {count} lines that are not samples; the first is line {first}"),
            };
            profiles.current.warnings.push(Warning::new("skipped-lines", message));
        }
        Ok(profiles)
    }
}
