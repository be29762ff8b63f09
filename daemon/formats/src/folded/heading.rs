//! A title or a total that ends in a number is a sample by the format's rule. Where the text shows it to be none,
//! it is skipped. Where it only looks like one, it is counted, and pointed out.

use flameline_model::{Profile, StackId, Warning};

use super::line::{Line, is_plain_stack};
use crate::error::quoted;

/// How many samples at the top may be a title's lines.
const MOST_TITLE_LINES: usize = 8;

/// How many lines at the top are a title: they have no callers, call nothing, and a blank line parts them from
/// stacks that are not themselves parted so.
pub(super) fn title_lines(head: &[u8], terminator: u8) -> usize {
    let lines = || head.split(move |&byte| byte == terminator).map(<[u8]>::trim_ascii_end);
    let Some(first) = lines().take(2 * MOST_TITLE_LINES).position(is_plain_stack) else { return 0 };
    let top: Vec<_> = lines().take(first).collect();
    let Some(length) = top.iter().rposition(|line| line.is_empty()) else { return 0 };
    let is_caller = |line: &&[u8]| match Line::parse(line) {
        Line::Sample { stack, .. } => {
            lines().any(|other| other.strip_prefix(stack).is_some_and(|rest| rest.starts_with(b";")))
        }
        _ => false,
    };
    let mut below = lines().skip(first + 1);
    let is_spaced = below.next().is_some_and(<[u8]>::is_empty) && below.any(|line| !line.is_empty());
    if is_spaced || top[..length].iter().any(is_caller) { 0 } else { length }
}

/// Whether the last sample is a `Total` of all the others.
pub(super) fn ends_in_total(profile: &Profile) -> bool {
    let thread = &profile.threads[0];
    let (Some(&last), Some((total, others))) = (thread.stacks.last(), thread.columns[0].weights.split_last())
    else {
        return false;
    };
    last != StackId::EMPTY
        && profile.stacks[last.index()].parent == StackId::EMPTY
        && is_total(profile.identity(profile.leaf_function(last)).name)
        && others.len() > 1
        && *total == others.iter().sum::<f64>()
}

/// `lines` holds each sample's line number.
pub(super) fn warning(profile: &Profile, lines: &[usize]) -> Option<Warning> {
    let stacks = &profile.threads[0].stacks;
    let is_nested = |stack: &StackId| profile.stacks[stack.index()].parent != StackId::EMPTY;
    let (first, last) = (stacks.iter().position(is_nested)?, stacks.iter().rposition(is_nested)?);
    let name = |sample: usize| {
        let frame = profile.stacks[stacks[sample].index()].frame;
        (stacks[sample] != StackId::EMPTY)
            .then(|| (sample, profile.strings.get(profile.spellings[frame.index()])))
    };
    let titles = (0..first.min(MOST_TITLE_LINES)).filter_map(name).filter(|(_, name)| is_sentence(name));
    let total = (last + 1..stacks.len()).next_back().and_then(name).filter(|(_, name)| is_total(name));
    let calls_nothing =
        |&(sample, _): &(usize, &str)| profile.stacks.iter().all(|row| row.parent != stacks[sample]);
    let (sample, name) = titles.chain(total).find(calls_nothing)?;
    let message = format!(
        "line {} ends in a number, so {} was counted as a function; if it is a title or a total, start it with `# `",
        lines[sample],
        quoted(name)
    );
    Some(Warning::new("ambiguous-line", message))
}

/// Several words, and none of the brackets that come with a space in a function's name.
pub(super) fn is_sentence(name: &str) -> bool {
    name.contains(' ') && !name.contains(['(', '[', '<']) && super::names::locate(name).file.is_none()
}

fn is_total(name: &str) -> bool {
    name.split(' ').next().is_some_and(|word| word.eq_ignore_ascii_case("total"))
}
