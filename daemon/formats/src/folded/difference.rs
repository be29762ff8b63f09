//! Telling `a;b 3 5`, a baseline and a current count, from `a;worker 3 5`, a name that ends in a number.
//!
//! No single line can tell, so a file is first read as one profile. It is a difference if every stack then
//! ends in a number.

use flameline_model::{Profile, StackId, Unit, Warning};

use super::Tables;
use super::line::split_weight;
use crate::{Profiles, Result};

/// `lines` holds each sample's line number.
pub(super) fn split(mut profile: Profile, lines: &[usize], unit: Unit) -> Result<Profiles> {
    let stacks = &profile.threads[0].stacks;
    let mut single = (0..stacks.len()).filter(|&sample| first_count(&profile, stacks[sample]).is_none());
    match single.next() {
        None if has_a_name(&profile) && !has_caller_named_like_leaf(&profile) => {
            return sides(&profile, unit);
        }
        // With most lines of one count, the others are plainly names.
        Some(first) if single.take(stacks.len() / 4).count() < stacks.len() / 4 => {
            let message = format!(
                "most lines end in two numbers, as in a difference, but line {} has one; the file was read as a \
                 single profile whose names end in numbers",
                lines[first]
            );
            profile.warnings.push(Warning::new("ambiguous-counts", message));
        }
        _ => {}
    }
    Ok(profile.into())
}

/// The leaf's name without its number, and the number. A number alone is the count of the empty stack.
fn first_count(profile: &Profile, stack: StackId) -> Option<(Option<&[u8]>, f64)> {
    let row = Some(profile.stacks[stack.index()]).filter(|_| stack != StackId::EMPTY)?;
    let spelling = profile.strings.get(profile.spellings[row.frame.index()]);
    let alone =
        || spelling.parse::<u64>().ok().filter(|_| row.parent == StackId::EMPTY).map(|n| (None, n as f64));
    split_weight(spelling.as_bytes()).map(|(name, count)| (Some(name), count)).or_else(alone)
}

/// Stacks that are nothing but a number each are process ids or the like.
fn has_a_name(profile: &Profile) -> bool {
    profile.threads[0].stacks.iter().any(|&stack| matches!(first_count(profile, stack), Some((Some(_), _))))
}

/// A `worker 3` that also calls something is a name, whatever the other lines look like.
fn has_caller_named_like_leaf(profile: &Profile) -> bool {
    let frame_of = |stack: StackId| profile.stacks[stack.index()].frame.index();
    let mut is_leaf = vec![false; profile.frames.len()];
    profile.threads[0].stacks.iter().for_each(|&stack| is_leaf[frame_of(stack)] = true);
    profile.stacks.iter().any(|row| row.parent != StackId::EMPTY && is_leaf[frame_of(row.parent)])
}

fn sides(read: &Profile, unit: Unit) -> Result<Profiles> {
    let thread = &read.threads[0];
    let mut tables = Tables::default();
    let mut is_leaf = vec![false; read.stacks.len()];
    thread.stacks.iter().for_each(|stack| is_leaf[stack.index()] = true);

    let mut renamed = vec![(StackId::EMPTY, 0.0); read.stacks.len()];
    for (index, row) in read.stacks.iter().enumerate().skip(1) {
        let spelling = read.strings.get(read.spellings[row.frame.index()]).as_bytes();
        let split = if is_leaf[index] { first_count(read, StackId::new(index)) } else { None };
        let (name, count) = split.unwrap_or((Some(spelling), 0.0));
        let frame = name.map(|name| tables.frame(name.into(), name));
        let parent = renamed[row.parent.index()].0;
        renamed[index] = (frame.map_or(parent, |frame| tables.builder.stack(parent, frame)), count);
    }
    let (stacks, first): (Vec<_>, _) = thread.stacks.iter().map(|stack| renamed[stack.index()]).unzip();
    Ok(Profiles {
        if_one_side: None,
        baseline: Some(tables.clone().finish(stacks.clone(), first, unit)?),
        current: tables.finish(stacks, thread.columns[0].weights.clone(), unit)?,
    })
}
