//! A DTrace aggregation by `stack()`, `ustack()` or both: frames as ``MODULE`SYMBOL+OFFSET``, then the count.

use flameline_model::Unit;

use super::{List, count, has_count_below, is_address, is_indented};
use crate::recorder::Counted;
use crate::{Error, Input, Options, Profiles, Result, lines};

/// Keys that are no stacks, such as `execname`, are indented by this much. Frames are indented by 14.
const KEY_INDENT: usize = 2;

pub(crate) fn detect(head: &[u8]) -> bool {
    let lines = lines::of_head(head);
    let has_frames = lines.clone().any(|line| is_indented(line) && line.contains('`') && !line.contains(';'));
    lines.clone().any(is_header)
        || has_frames && has_count_below(lines, |above| !crate::folded::starts_with_sample(above.as_bytes()))
}

pub(crate) fn read(input: &mut Input, options: &Options) -> Result<Profiles> {
    let (mut list, mut keys) = (List::default(), Vec::<String>::new());
    // The script says what is summed, and the output does not.
    let counted = if options.unit == Unit::Count { Counted::Yes } else { Counted::No };
    let value_type =
        list.recorder.value_type(crate::values::value_type_of(options.unit), options.unit, counted)?;
    lines::for_each(input, |number, line| {
        let text = line.trim_ascii_start();
        let is_key = line.len() - text.len() <= KEY_INDENT && !text.contains('`') && !is_address(text);
        let mut closing = None;
        if matches!(text, "" | "^C") || is_header(line) || is_probe(text) || line.starts_with("dtrace: desc")
        {
        } else if !is_indented(line) {
            list.skipped.add(number);
        } else if text.contains("-- Distribution --") {
            return Err(Error::invalid(
                "this is a DTrace histogram; aggregate stacks with `count()` or `sum()`",
            ));
        } else if let Some(count) = count(text) {
            closing = Some(count);
        } else if is_key {
            // A key that comes last shares its line with the count.
            let last = text.rsplit_once("  ").filter(|_| !list.frames.is_empty());
            let last = last.and_then(|(key, last)| Some((key, count(last)?)));
            keys.extend(last.map_or(text, |(key, _)| key).split_ascii_whitespace().map(String::from));
            closing = last.map(|(_, count)| count);
        } else {
            let (module, symbol) = text.split_once('`').unwrap_or(("", text));
            list.push(symbol, module);
        }
        if let Some(count) = closing {
            let name = if keys.is_empty() { "main".to_owned() } else { std::mem::take(&mut keys).join(" ") };
            let thread = list.recorder.thread(None, None, &name);
            list.close(thread, count, &[(value_type, 1.0)]);
        }
        Ok(())
    })?;
    if !keys.is_empty() && list.frames.is_empty() {
        return Err(Error::invalid(
            "this DTrace output ends in rows that are no stacks; aggregate by `ustack()`",
        ));
    }
    list.finish("DTrace").map(Profiles::from)
}

fn is_header(line: &str) -> bool {
    line.split_ascii_whitespace().eq(["CPU", "ID", "FUNCTION:NAME"])
}

/// `CPU ID FUNCTION:NAME` of a probe that fired, such as the one that ends the script.
fn is_probe(text: &str) -> bool {
    let mut words = text.split_ascii_whitespace();
    let mut is_number = || words.next().is_some_and(|word| word.parse::<u32>().is_ok());
    is_number() && is_number() && words.next().is_some_and(|name| name.contains(':'))
}
