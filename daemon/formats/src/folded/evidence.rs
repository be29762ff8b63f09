//! Telling folded stacks from other text whose lines end in numbers, such as a table or a log.

use flameline_model::{Profile, StackId};

use super::heading::is_sentence;
use super::line::{is_plain_stack, split_weight};
use crate::{Error, Result, unread};

/// How many samples are looked at.
const MOST_SAMPLES: usize = 1000;

/// How many stray lines a banner may have, however few the samples are.
const BANNER_LINES: usize = 8;

/// Refuses a well-known report by name, unless stacks follow it.
pub(super) fn check_head(head: &[u8]) -> Result<()> {
    let mut lines = head.split(|byte| matches!(byte, b'\r' | b'\n'));
    match lines.any(is_plain_stack) {
        true => Ok(()),
        false => unread::report_advice(head).map_or(Ok(()), |advice| Err(Error::invalid(advice))),
    }
}

/// `lines` holds each sample's line number, and `strays` those of the lines that are neither samples nor comments.
pub(super) fn check(profile: &Profile, lines: &[usize], strays: &[usize]) -> Result<()> {
    let stacks = &profile.threads[0].stacks;
    let leaf = |stack: StackId| match stack {
        StackId::EMPTY => "",
        _ => profile.strings.get(profile.spellings[profile.stacks[stack.index()].frame.index()]),
    };
    // In source code and in prose, a space or nothing follows a semicolon.
    let is_nested = |stack: StackId| {
        profile.stacks[stack.index()].parent != StackId::EMPTY
            && leaf(stack).starts_with(|first| first != ' ')
    };
    let examined = &stacks[..stacks.len().min(MOST_SAMPLES)];
    let mostly = |test: &dyn Fn(&str) -> bool| {
        2 * examined.iter().filter(|&&stack| !is_nested(stack) && test(leaf(stack))).count() > examined.len()
    };
    let among = strays.iter().filter(|line| (lines[0]..lines[lines.len() - 1]).contains(line)).count();
    let is_word = |name: &str| is_sentence(name) || !name.contains(char::is_alphabetic);
    let is_other_text = if stacks.iter().any(|&stack| is_nested(stack)) {
        among > BANNER_LINES.max(2 * stacks.len())
    } else {
        among > stacks.len()
            || strays.len() > BANNER_LINES.max(stacks.len())
            || !strays.is_empty() && mostly(&is_word)
    };
    if is_other_text || mostly(&is_table_row) {
        let cause = match strays.first() {
            Some(stray) => format!("line {stray} is the first that is not a sample"),
            None => format!("line {} is a row of a table", lines[0]),
        };
        return Err(Error::UnknownFormat(format!(
            "some lines end in numbers, but the text is not folded stacks such as `main;parse 12` ({cause})"
        )));
    }
    Ok(())
}

/// Columns are parted by tabs or several spaces, or are all numbers. One more number may be a baseline's count.
fn is_table_row(name: &str) -> bool {
    let name = split_weight(name.as_bytes()).map_or(name.as_bytes(), |(name, _)| name);
    let has_gap = name.contains(&b'\t') || memchr::memmem::find(name, b"  ").is_some();
    has_gap
        || split_weight(name).is_some_and(|(rest, _)| {
            split_weight(rest).is_some() || !rest.iter().any(u8::is_ascii_alphabetic)
        })
}
