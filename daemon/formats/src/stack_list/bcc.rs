//! bcc's `profile`, `offcputime`, `stackcount` and their like: frames, then `- COMMAND (PID)`, then the count.

use flameline_model::Unit;

use super::{List, count, has_count_below, is_address, is_hexadecimal, is_indented};
use crate::recorder::Counted;
use crate::{Error, Input, Options, Profiles, Result, lines};

/// What the header says that a count is.
#[derive(Clone, Copy)]
enum Measure {
    Hertz(f64),
    Microseconds,
    Events,
}

pub(crate) fn detect(head: &[u8]) -> bool {
    let lines = lines::of_head(head);
    let has_header = lines.clone().any(|line| measure(line).is_some());
    // `profile -f` has no header, but may have been appended to one.
    has_header && !lines.clone().any(|line| line.contains(';') && !is_indented(line))
        || has_count_below(lines, |above| owner(above.trim_ascii_start()).is_some())
}

pub(crate) fn read(input: &mut Input, _: &Options) -> Result<Profiles> {
    let (mut list, mut measured, mut thread) = (List::default(), Measure::Events, None);
    lines::for_each(input, |number, line| {
        let text = line.trim_ascii_start();
        if let Some(measure) = measure(line) {
            measured = measure;
        } else if matches!(text, "" | "--" | "^C" | "Detaching...") {
        } else if !is_indented(line) {
            list.skipped.add(number);
        } else if let Some(count) = count(text) {
            let thread = thread.take().unwrap_or_else(|| list.recorder.thread(None, None, "main"));
            let scales = scales(measured, &mut list)?;
            list.close(thread, count, &scales);
        } else if let Some((command, pid)) = owner(text) {
            thread = Some(list.recorder.thread(Some(pid), None, command));
        } else if text.starts_with("waker: ") || text.starts_with("target: ") {
            return Err(Error::invalid(
                "this is bcc's list of wake-ups, which joins two threads' stacks; print it folded, with `-f`",
            ));
        } else {
            let (symbol, module) = frame(text);
            list.push(symbol, module);
        }
        Ok(())
    })?;
    if thread.is_some() {
        return Err(super::cut_short());
    }
    list.finish("bcc").map(Profiles::from)
}

fn measure(line: &str) -> Option<Measure> {
    if let Some(rest) = line.strip_prefix("Sampling at ").filter(|rest| rest.contains(" stack")) {
        let hertz = rest.split_once(" Hertz").and_then(|(hertz, _)| hertz.parse::<u32>().ok());
        return Some(
            hertz.filter(|&hertz| hertz > 0).map_or(Measure::Events, |hertz| Measure::Hertz(hertz.into())),
        );
    }
    let rest = line.strip_prefix("Tracing ")?;
    if rest.contains(" time (us)") && rest.contains(" stack") {
        return Some(Measure::Microseconds);
    }
    rest.contains(" functions for \"").then_some(Measure::Events)
}

fn scales(measure: Measure, list: &mut List) -> Result<Vec<(usize, f64)>> {
    let mut scale =
        |name, unit, counted, factor| Ok((list.recorder.value_type(name, unit, counted)?, factor));
    let mut scales = Vec::new();
    match measure {
        Measure::Microseconds => return Ok(vec![scale("off-cpu", Unit::Microseconds, Counted::No, 1.0)?]),
        Measure::Hertz(hertz) => scales.push(scale("cpu", Unit::Milliseconds, Counted::Yes, 1e3 / hertz)?),
        Measure::Events => {}
    }
    scale("samples", Unit::Count, Counted::Yes, 1.0).map(|samples| [scales, vec![samples]].concat())
}

/// `- COMMAND (PID)`, or from `stackcount -P`, `COMMAND [PID]`.
fn owner(text: &str) -> Option<(&str, u64)> {
    let (command, pid) = match text.strip_prefix("- ") {
        Some(rest) => rest.strip_suffix(')')?.rsplit_once(" (")?,
        None => text.strip_suffix(']')?.rsplit_once(" [")?,
    };
    Some((unquoted(command.trim_ascii()), pid.parse().ok()?))
}

/// `#NUMBER ADDRESS SYMBOL+OFFSET [MODULE]` or `… (MODULE+OFFSET)`. All but the symbol depend on options.
fn frame(text: &str) -> (&str, &str) {
    let mut text = text;
    let is_number = |word: &str| word.strip_prefix('#').is_some_and(|number| number.parse::<u32>().is_ok());
    while let Some((word, rest)) = text.split_once(' ')
        && (is_number(word) || is_address(word) || word.len() >= 6 && is_hexadecimal(word))
    {
        text = rest.trim_ascii_start();
    }
    let text = unquoted(text);
    let in_brackets = text.strip_suffix(']').and_then(|text| text.rsplit_once(" ["));
    // C++ and Rust end names in brackets too, as in `f() [clone .cold]`.
    let in_brackets = in_brackets.filter(|(_, module)| !module.contains(' '));
    let in_parentheses =
        || text.strip_suffix(')')?.rsplit_once(" (").filter(|(_, module)| module.contains("+0x"));
    let (symbol, module) = in_brackets.or_else(in_parentheses).unwrap_or((text, ""));
    (symbol, super::without_offset(module))
}

/// Under Python 3, some releases print `b'name'`.
fn unquoted(text: &str) -> &str {
    text.strip_prefix("b'").and_then(|text| text.strip_suffix('\'')).unwrap_or(text)
}
