//! bpftrace's maps with stacks in their keys: `@NAME[`, then frames and other keys, then `]: COUNT`.
//!
//! Each map is a value type, and the keys that are no stacks name a thread.

use flameline_model::Unit;

use super::{List, count, is_address, is_hexadecimal, is_indented};
use crate::error::quoted;
use crate::recorder::Counted;
use crate::values::value_type_of;
use crate::{Error, Input, Options, Profiles, Result, lines};

/// A map's entry that has been opened.
struct Entry {
    map: String,
    keys: Vec<String>,
}

pub(crate) fn detect(head: &[u8]) -> bool {
    let lines = lines::of_head(head);
    let opens_stack = |line| opening(line).is_some_and(|(_, keys)| keys.is_empty() || keys.ends_with(','));
    lines.clone().zip(lines.skip(1)).any(|(line, next)| opens_stack(line) && is_indented(next))
}

pub(crate) fn read(input: &mut Input, options: &Options) -> Result<Profiles> {
    let (mut list, mut open) = (List::default(), None::<Entry>);
    // Entries of one line, which are samples with empty stacks if their map has stacks.
    let (mut stackless, mut maps_of_stacks) = (Vec::new(), rustc_hash::FxHashSet::default());
    lines::for_each(input, |number, line| {
        let (mut entry, rest) = match (open.take(), opening(line)) {
            (None, Some((map, rest))) => (Entry { map: map.to_owned(), keys: Vec::new() }, rest),
            (None, None) => {
                if !matches!(line, "" | "^C") && !line.starts_with("Attach") {
                    list.skipped.add(number);
                }
                return Ok(());
            }
            (Some(_), Some(_)) => return Err(Error::invalid("the entry above has no count")),
            (Some(entry), None) if is_indented(line) => {
                let (symbol, module) = frame(line.trim_ascii_start());
                list.push(symbol, module);
                open = Some(entry);
                return Ok(());
            }
            (Some(entry), None) => (entry, line),
        };
        let (keys, value) = rest.rsplit_once("]:").map_or((rest, None), |(keys, value)| (keys, Some(value)));
        entry.keys.extend(keys.split(',').map(str::trim).filter(|key| !key.is_empty()).map(String::from));
        match (value.map(|value| count(value).ok_or(value)), list.frames.is_empty()) {
            (None, _) => open = Some(entry),
            (Some(Ok(count)), true) => stackless.push((number, entry, count)),
            (Some(Err(_)), true) => list.skipped.add(number),
            (Some(Ok(count)), false) => {
                close(&mut list, &entry, count, options.unit)?;
                maps_of_stacks.insert(entry.map);
            }
            (Some(Err(value)), false) => {
                let value = if value.is_empty() { "a histogram".into() } else { quoted(value.trim()) };
                return Err(Error::invalid(format!("the value is {value}; use `count()` or `sum()`")));
            }
        }
        Ok(())
    })?;
    if open.is_some() {
        return Err(super::cut_short());
    }
    for (number, entry, count) in stackless {
        if maps_of_stacks.contains(&entry.map) {
            close(&mut list, &entry, count, options.unit)?;
        } else {
            list.skipped.add(number);
        }
    }
    list.finish("bpftrace").map(Profiles::from)
}

/// The script says what is summed, and the output does not. So `unit` is the user's.
fn close(list: &mut List, entry: &Entry, count: f64, unit: Unit) -> Result<()> {
    let name = if entry.map.is_empty() { value_type_of(unit) } else { &entry.map };
    let counted = if unit == Unit::Count { Counted::Yes } else { Counted::No };
    let value_type = list.recorder.value_type(name, unit, counted)?;
    let name = if entry.keys.is_empty() { "main".to_owned() } else { entry.keys.join(" ") };
    let thread = list.recorder.thread(None, None, &name);
    list.close(thread, count, &[(value_type, 1.0)]);
    Ok(())
}

/// A map's name, and what follows its bracket. The terminal may have echoed a Ctrl-C before it.
fn opening(line: &str) -> Option<(&str, &str)> {
    let entry = line.strip_prefix("^C").unwrap_or(line).strip_prefix('@')?.split_once('[');
    entry.filter(|(map, _)| map.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
}

/// `SYMBOL+OFFSET`, or in the `perf` mode, `ADDRESS SYMBOL+OFFSET (MODULE)`. With debug information, the offset is
/// followed by `@FILE:LINE`.
fn frame(text: &str) -> (&str, &str) {
    let in_perf_mode =
        text.split_once(' ').filter(|(address, _)| address.len() >= 4 && is_hexadecimal(address));
    let (symbol, module) = match in_perf_mode {
        Some((_, rest)) => {
            rest.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).unwrap_or((rest, ""))
        }
        None if is_address(text) || text.len() >= 12 && is_hexadecimal(text) => return ("", ""),
        None => (text, ""),
    };
    let has_line = |place: &str| place.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    let symbol =
        symbol.split_once('@').filter(|(_, place)| has_line(place)).map_or(symbol, |(symbol, _)| symbol);
    (symbol.strip_prefix("[inlined] ").unwrap_or(symbol), if module == "[unknown]" { "" } else { module })
}
