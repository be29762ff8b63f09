//! A title or a total that ends in a number is a sample by the format's rule. It is counted, and pointed out.

use flameline_model::{Profile, StackId, Warning};

use crate::error::quoted;

/// How many samples at the top may be a title's lines.
const MOST_TITLE_LINES: usize = 8;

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
fn is_sentence(name: &str) -> bool {
    name.contains(' ') && !name.contains(['(', '[', '<']) && super::names::locate(name).file.is_none()
}

fn is_total(name: &str) -> bool {
    name.split(' ').next().is_some_and(|word| word.eq_ignore_ascii_case("total"))
}
