//! Leaving out of a file what is no part of its profile, so that it can be passed on.
//!
//! A profiler notes much beside its samples: the environment, the command line, the arguments of events. Each
//! format has a list of what is kept, never of what goes, and its result is a file of the same format. That is
//! read again and must give the same profile, so a list that has fallen behind its reader changes no number.

pub(crate) mod json;
mod pprof;
mod trace;

use flameline_model::{FunctionId, Profile, Progress};

use crate::secrets::{Masks, texts_with_urls};
use crate::{Error, Options, Profiles, Result, detect, firefox, jfr, otlp, perf};

/// Gives `None` if there is nothing to leave out.
type Scrubber = fn(&[u8], &Masks) -> Result<Option<Vec<u8>>>;

/// Whether [`scrub`] may change the file that a profile was read from.
pub fn applies_to(profile: &Profile) -> bool {
    scrubber(profile.format).is_some() || texts_with_urls(profile).any(|text| text.contains("://"))
}

/// The file without what is no part of its profile, or `None` if it holds nothing else. `bytes` are
/// [decoded](crate::decode).
pub fn scrub(bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let (options, progress) = (Options { max_input: u64::MAX, ..Options::default() }, Progress::default());
    let mut whole = crate::read_unmasked(bytes, &options, &progress)?;
    let masks = Masks::of(&whole);
    let scrubber = match (scrubber(whole.current.format), whole.current.format) {
        (Some(scrubber), _) => scrubber,
        _ if masks.is_empty() => return Ok(None),
        (None, "cProfile") => {
            return Err(Error::invalid(
                "a URL in it has a secret; `flameline convert` writes it with that masked",
            ));
        }
        _ if detect::json_start(bytes).is_ok_and(|at| bytes.get(at) == Some(&b'{')) => {
            |bytes: &[u8], masks: &Masks| json::rewrite(bytes, &json::Rule::Whole, masks)
        }
        _ => with_masked_frames,
    };
    let Some(kept) = scrubber(bytes, &masks)? else { return Ok(None) };
    masks.apply_to(&mut whole);
    match crate::read_unmasked(&kept[..], &options, &progress) {
        Ok(again) if are_alike(&whole, &again) => Ok(Some(kept)),
        _ => Err(Error::invalid(
            "leaving out what is no part of the profile would change it, which is a bug in Flameline; \
             `flameline convert` writes the samples alone",
        )),
    }
}

/// The other formats hold nothing but the profile.
fn scrubber(format: &str) -> Option<Scrubber> {
    Some(match format {
        "cpuprofile" | "heapprofile" => |bytes, masks| json::rewrite(bytes, &trace::V8, masks),
        "Chrome trace" => trace::scrub,
        "Firefox Profiler" | "Gecko" => firefox::scrub,
        "pprof" => pprof::scrub,
        "OTLP" => otlp::scrub,
        "JFR" => jfr::scrub,
        "perf script" => perf::scrub,
        "Callgrind" => |bytes, _| Ok(without_lines(bytes, |line| line.starts_with(b"cmd:"))),
        _ => return None,
    })
}

/// In text, a semicolon ends a frame, and so any URL in it.
fn with_masked_frames(text: &[u8], masks: &Masks) -> Result<Option<Vec<u8>>> {
    let text = String::from_utf8_lossy(text);
    Ok(Some(Vec::from_iter(text.split(';').map(|frame| masks.apply(frame))).join(";").into_bytes()))
}

fn without_lines(text: &[u8], goes: impl Fn(&[u8]) -> bool) -> Option<Vec<u8>> {
    let terminator = crate::decode::line_terminator(text);
    let lines = text.split_inclusive(|&byte| byte == terminator);
    let kept: Vec<u8> = lines.filter(|line| !goes(line)).flatten().copied().collect();
    (kept.len() < text.len()).then_some(kept)
}

fn are_alike(first: &Profiles, second: &Profiles) -> bool {
    let baselines = match (&first.baseline, &second.baseline) {
        (Some(first), Some(second)) => is_alike(first, second),
        (first, second) => first.is_none() && second.is_none(),
    };
    baselines && is_alike(&first.current, &second.current)
}

/// Nothing is put in another order, so the tables must agree row by row.
fn is_alike(first: &Profile, second: &Profile) -> bool {
    fn tables(it: &Profile) -> impl PartialEq {
        let choices =
            (it.format, it.active_thread, &it.default_value_type, it.duration_ms, it.counted_exactly);
        (choices, &it.stacks, &it.metrics, &it.line_ticks, &it.exact_totals)
    }
    fn functions(it: &Profile) -> impl Iterator<Item = impl PartialEq> {
        (0..it.functions.len())
            .map(FunctionId::new)
            .map(|id| (it.identity(id), it.module(id), it.kind(id), it.activity(id)))
    }
    fn frames(it: &Profile) -> impl Iterator<Item = impl PartialEq> {
        it.frames.iter().map(|frame| (frame.function, frame.line, frame.file.map(|id| it.strings.get(id))))
    }
    fn threads(it: &Profile) -> impl Iterator<Item = impl PartialEq> {
        it.threads.iter().map(|it| {
            let columns = it.columns.iter().map(|it| (&it.value_type, it.unit, &it.weights, &it.counts));
            (&it.name, it.pid, it.tid, &it.stacks, &it.labels, &it.timing, columns.collect::<Vec<_>>())
        })
    }
    tables(first) == tables(second)
        && functions(first).eq(functions(second))
        && frames(first).eq(frames(second))
        && threads(first).eq(threads(second))
}
