//! Folded stacks, one sample a line, and their two-count form, which holds a difference.

mod austin;
mod chunk;
mod difference;
mod evidence;
mod heading;
mod line;
pub(crate) mod names;

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use flameline_model::{
    Builder, Column, Counts, FrameId, LineMeaning, MAX_WEIGHT, Profile, StackId, Thread, Unit, Warning,
};

use crate::memo::{Fingerprint, Memo};
use crate::prefixes::Prefixes;
use crate::{Error, Input, Options, Profiles, Result, chunks, values};
use chunk::{Chunk, Sample, Skip};
use line::Line;

const CACHE_LINE: usize = 64;

/// Where known prefixes cover less than this part of a chunk, they cost more than they save. So many chunks are
/// then read without them. Either way gives the same tables.
const LEAST_KNOWN: f64 = 0.25;
const CHUNKS_WITHOUT_PREFIXES: usize = 12;

/// Whether the first lines leave no doubt, which saves trying the other text formats.
pub(crate) fn opens_plainly(head: &[u8]) -> bool {
    const LINES: usize = 4;
    let ends = memchr::memchr_iter(b'\n', head).take(LINES);
    let lines: Vec<_> =
        ends.scan(0, |start, end| Some(&head[std::mem::replace(start, end + 1)..end])).collect();
    lines.len() == LINES
        && lines.iter().all(|line| starts_with_sample(line))
        && lines.iter().any(|line| line::is_plain_stack(line))
}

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
    evidence::check_head(input.window())?;
    let austin = austin::Header::of(input.window())?;
    let mut file = File { title_lines: heading::title_lines(input.window(), terminator), ..File::default() };
    let without_prefixes = AtomicUsize::new(0);
    let uses_prefixes =
        || without_prefixes.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err();
    chunks::for_each(
        input,
        |text| memchr::memrchr(terminator, text).map(|end| end + 1),
        |chunk: &mut Chunk, text| chunk.parse(text, terminator, uses_prefixes()),
        |chunk, text| {
            file.commit(chunk, text)?;
            let known: usize = (0..chunk.samples.len()).map(|index| chunk.batch.known(index)).sum();
            if chunk.has_prefixes && (known as f64) < LEAST_KNOWN * text.len() as f64 {
                without_prefixes.store(CHUNKS_WITHOUT_PREFIXES, Relaxed);
            }
            Ok(())
        },
    )?;
    let Some(austin) = austin else { return file.finish(options.unit) };
    file.skipped.retain(|&(_, skip)| skip != Skip::Comment);
    let mut profiles = file.finish(austin.unit)?;
    austin.count_samples(&mut profiles.current.threads[0].columns[0]);
    Ok(profiles)
}

/// The tables of a folded profile.
#[derive(Clone, Default)]
struct Tables {
    builder: Builder,
    frames: Memo<FrameId>,
}

impl Tables {
    /// `key` is the spelling's.
    #[inline]
    fn frame(&mut self, key: Fingerprint, spelling: &[u8]) -> FrameId {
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
    title_lines: usize,
    /// By line number.
    skipped: Vec<(usize, Skip)>,
    prefixes: Prefixes,
}

impl File {
    fn commit(&mut self, chunk: &mut Chunk, text: &[u8]) -> Result<()> {
        for sample in &chunk.samples {
            let number = self.lines + sample.line + 1;
            if sample.weight > MAX_WEIGHT {
                return Err(Error::at(format!("line {number}"), "the weight is more than 2^53 − 1"));
            }
            self.weights.push(sample.weight);
            self.numbers.push(number);
        }
        self.add_stacks(chunk, text);
        self.skipped.extend(chunk.skipped.iter().map(|&(line, skip)| (self.lines + line + 1, skip)));
        self.lines += chunk.lines;
        Ok(())
    }

    fn add_stacks(&mut self, chunk: &mut Chunk, text: &[u8]) {
        if chunk.has_prefixes {
            self.prefixes.recognise(&mut chunk.batch);
            // Another core may have read the text. These loads fetch all that is needed of it at once.
            let unknown = |(index, sample): (usize, &Sample)| {
                text[sample.text.clone()][chunk.batch.known(index).saturating_sub(1)..]
                    .iter()
                    .step_by(CACHE_LINE)
            };
            black_box(chunk.samples.iter().enumerate().flat_map(unknown).fold(0, |bits, byte| bits | byte));
            chunk.find_names(text);
        }
        let Chunk { samples, batch, names, has_prefixes, .. } = chunk;
        self.tables.frames.prefetch(names.iter().map(|name| name.key));
        for name in names.iter() {
            let sample = &samples[name.sample];
            let is_hashed = *has_prefixes && !sample.has_inner_semicolon;
            let end = if is_hashed { name.text.end - sample.text.start } else { 0 };
            batch.push(name.sample, end, self.tables.frame(name.key, &text[name.text.clone()]));
        }
        self.stacks.extend(self.prefixes.intern(batch, &mut self.tables.builder));
    }

    fn finish(mut self, unit: Unit) -> Result<Profiles> {
        let of_kind = |skipped: &[(usize, Skip)], kind| -> Vec<usize> {
            skipped.iter().filter(|&&(_, skip)| skip == kind).map(|&(line, _)| line).collect()
        };
        let (strays, negative) =
            (of_kind(&self.skipped, Skip::Other), of_kind(&self.skipped, Skip::Negative));
        if self.stacks.is_empty() {
            return Err(match self.skipped.first() {
                Some((line, _)) => Error::UnknownFormat(format!(
                    "no line is a sample such as `main;parse 12` (line {line} is the first that is not)"
                )),
                None => Error::invalid("the file is empty"),
            });
        }
        let mut skipped = [of_kind(&self.skipped, Skip::Comment), strays.clone()].concat();
        let titles = self.numbers.partition_point(|&line| line <= self.title_lines);
        skipped.extend(self.numbers.drain(..titles));
        self.stacks.drain(..titles);
        self.weights.drain(..titles);

        let mut profile = self.tables.finish(self.stacks, self.weights, unit)?;
        evidence::check(&profile, &self.numbers, &strays)?;
        if heading::ends_in_total(&profile) {
            skipped.extend(self.numbers.pop());
            profile.threads[0].stacks.pop();
            profile.threads[0].columns[0].weights.pop();
        }
        let mut profiles = difference::split(profile, &self.numbers, unit)?;
        let heading = heading::warning(&profiles.current, &self.numbers);
        profiles.current.warnings.extend(heading.into_iter().chain(skip_warnings(&skipped, &negative)));
        Ok(profiles)
    }
}

fn skip_warnings(skipped: &[usize], negative: &[usize]) -> impl Iterator<Item = Warning> {
    let skipped = skipped.iter().min().map(|first| match skipped.len() {
        1 => format!("skipped 1 line that is not a sample: line {first}"),
        count => format!("skipped {count} lines that are not samples; the first is line {first}"),
    });
    let negative = negative.first().map(|first| match negative.len() {
        1 => format!("left out 1 stack whose weight is negative: line {first}"),
        count => format!("left out {count} stacks whose weights are negative; the first is line {first}"),
    });
    let skipped = skipped.map(|message| Warning::new("skipped-lines", message));
    skipped.into_iter().chain(negative.map(|message| Warning::new("negative-weights", message)))
}
