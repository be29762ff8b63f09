//! Folded stacks.

use std::io::{self, BufWriter, Write};

use flameline_model::{
    Builder, Dimension, FrameId, FunctionId, Identity, Profile, StackId, Unit, nearly_equal,
};

use super::{ANONYMOUS, Samples, factor};

/// Writes the stacks that `keep` accepts, one line for each, in the order of their first samples. Returns the
/// unit of the numbers.
///
/// A folded file keeps its names and weights. From other formats a location goes in the name, as in
/// `parse (a.py:12)`, and time is in a unit that makes it whole, since most tools read no fractions.
pub fn folded(samples: &Samples, keep: impl Fn(StackId) -> bool, out: impl Write) -> io::Result<Unit> {
    let profile = samples.profile;
    let (names, merged) = (Names::of(profile), &mut Builder::default());
    // Frames that differ only in their executing line have one name, so their stacks share a line.
    let mut line_of = vec![StackId::EMPTY];
    for row in &profile.stacks[1..] {
        line_of.push(merged.stack(line_of[row.parent.index()], names.by_frame[row.frame.index()]));
    }

    let (mut sums, mut order) = (vec![0.0; merged.stacks().len()], Vec::new());
    let summed_in = samples.unit();
    for (thread, column) in samples.columns() {
        let factor = factor(column.unit, summed_in);
        for (&stack, weight) in thread.stacks.iter().zip(&column.weights).filter(|&(_, &weight)| weight > 0.0)
        {
            let sum = &mut sums[line_of[stack.index()].index()];
            order.extend((*sum == 0.0).then_some(stack));
            *sum += weight * factor;
        }
    }
    order.retain(|&stack| keep(stack));

    let is_rounded = profile.spellings.is_empty() && summed_in.dimension() == Dimension::Milliseconds;
    let unit = if is_rounded { whole_unit(summed_in, &sums) } else { summed_in };
    let (mut out, mut frames) = (BufWriter::with_capacity(1 << 16, out), Vec::new());
    for stack in order {
        samples.frames(stack, &mut frames);
        for (depth, frame) in frames.iter().rev().enumerate() {
            out.write_all(if depth == 0 { b"" } else { b";" })?;
            out.write_all(names.texts[names.by_frame[frame.index()].index()].as_bytes())?;
        }
        let weight = sums[line_of[stack.index()].index()] * factor(summed_in, unit);
        writeln!(out, " {}", if is_rounded { weight.round() } else { weight })?;
    }
    out.flush().map(|()| unit)
}

/// The coarsest unit, no coarser than `unit`, in which all `sums` are whole.
fn whole_unit(unit: Unit, sums: &[f64]) -> Unit {
    let is_whole = |finer: &Unit| {
        sums.iter().map(|sum| sum * factor(unit, *finer)).all(|sum| nearly_equal(sum, sum.round()))
    };
    let units = [Unit::Seconds, Unit::Milliseconds, Unit::Microseconds].into_iter();
    units.skip_while(|&coarser| coarser != unit).find(is_whole).unwrap_or(Unit::Nanoseconds)
}

struct Names {
    texts: Vec<String>,
    /// Indices into `texts`.
    by_frame: Vec<FrameId>,
}

impl Names {
    fn of(profile: &Profile) -> Self {
        if !profile.spellings.is_empty() {
            let texts = profile.spellings.iter().map(|&text| profile.strings.get(text).to_owned()).collect();
            return Self { texts, by_frame: (0..profile.frames.len()).map(FrameId::new).collect() };
        }
        let functions = (0..profile.functions.len()).map(FunctionId::new);
        let texts = functions.map(|function| spell(profile.identity(function))).collect();
        Self { texts, by_frame: profile.frames.iter().map(|frame| FrameId(frame.function.0)).collect() }
    }
}

fn spell(identity: Identity) -> String {
    let Identity { name, file, line, col } = identity;
    let text = match (file.filter(|file| !file.is_empty()), line, col) {
        // With no name, a stack of one frame would be read as the empty stack.
        (None, ..) if name.trim().is_empty() => ANONYMOUS.to_owned(),
        (None, ..) => name.to_owned(),
        (Some(file), None, _) => format!("{name} ({file})"),
        (Some(file), Some(line), None) => format!("{name} ({file}:{line})"),
        (Some(file), Some(line), Some(col)) => format!("{name} ({file}:{line}:{col})"),
    };
    // The format has no escapes.
    text.replace(';', ":").replace(['\n', '\r'], " ")
}
