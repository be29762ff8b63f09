//! The text of `perf script`: a header for each sample, then its call chain, innermost frame first.

mod chunk;
mod events;
mod lines;
mod scrub;
mod symbols;

use flameline_model::{Profile, StackId, Unit, Warning};

use crate::lines::Skipped;
use crate::prefixes::Prefixes;
use crate::recorder::{Counted, Recorder, Sample};
use crate::{Error, Input, Options, Profiles, Result, chunks, decode};
use chunk::Chunk;
use lines::{FrameRow, Header, SourceRow};
pub(crate) use scrub::scrub;
use symbols::Chain;

/// The arguments of `perf` that print a recording with its inlined frames and executing lines.
pub const PERF_SCRIPT_ARGUMENTS: &[&str] =
    &["script", "--inline", "-F", "+pid,+srcline", "--full-source-path", "--max-stack", "8192"];

/// A comment that `flameline record` writes first. Where no inlined frame is left out, a line's file is its function's.
pub const PERF_ALL_FRAMES: &str = "# every inlined frame is listed";

/// Whether a file that starts so is perf's binary recording, which only `perf` itself can give names to.
pub fn is_perf_data(head: &[u8]) -> bool {
    head.starts_with(b"PERFILE2") || head.starts_with(b"2ELIFREP")
}

pub(crate) fn detect(head: &[u8]) -> bool {
    let has_content = |line: &&[u8]| !line.trim_ascii().is_empty() && !line.starts_with(b"#");
    let lines = || head.split(|byte| b"\r\n".contains(byte)).filter(has_content);
    // A recording with no samples has only its header.
    if lines().next().is_none() {
        return head.starts_with(b"# ========") && memchr::memmem::find(head, b"# captured on").is_some();
    }
    let mut lines = lines().peekable();
    while let Some(line) = lines.next() {
        let next_is_frame = lines
            .peek()
            .is_some_and(|next| next.starts_with(b" ") && FrameRow::parse(next.trim_ascii()).is_some());
        let is_sample = |header: Header| {
            let is_complete =
                header.event.is_some() && header.tid.is_some() && !crate::folded::starts_with_sample(line);
            header.time_ms.is_some()
                && (next_is_frame || is_complete || header.frame().is_some() && line.contains(&b'('))
        };
        if is_chain_row(line) || Header::parse(&String::from_utf8_lossy(line)).is_some_and(is_sample) {
            return true;
        }
    }
    false
}

pub(crate) fn read(input: &mut Input, _: &Options) -> Result<Profiles> {
    let (mut script, terminator) = (Script::default(), decode::line_terminator(input.window()));
    chunks::for_each(
        input,
        |text| memchr::memrchr(terminator, text).map(|last| last + 1),
        |chunk: &mut Chunk, text| chunk.parse(if terminator == b'\n' { text } else { &[] }),
        |chunk, text| {
            let start = chunk.samples.first().map_or(0, |first| first.start);
            script.lines(&text[..start], terminator)?;
            let end = script.plain_samples(chunk, text)?.unwrap_or(start);
            script.lines(&text[end..], terminator)
        },
    )?;
    Ok(script.finish().into())
}

/// perf right-aligns a call chain's addresses in 16 columns after a tab, which a terminal turns into spaces. Older
/// releases of simpleperf put the tab after them.
fn is_chain_row(line: &[u8]) -> bool {
    let of_simpleperf = (line.get(16) == Some(&b'\t')).then_some(line);
    let Some(rest) = line.strip_prefix(b"\t").or(of_simpleperf).or_else(|| line.strip_prefix(b"        "))
    else {
        return false;
    };
    let is_address =
        |field: &[u8]| field[15] != b' ' && field.trim_ascii_start().iter().all(u8::is_ascii_hexdigit);
    rest.get(..16).is_some_and(is_address) && FrameRow::parse(rest.trim_ascii()).is_some()
}

#[derive(Default)]
struct Script {
    chain: Chain,
    prefixes: Prefixes,
    recorder: Recorder,
    line_number: usize,
    open: Option<Open>,
    /// The line above, if it meant nothing. A call chain below makes it a header with no time or event.
    unexplained: Option<String>,
    skipped: Skipped,
    has_chains: bool,
    has_modules: bool,
}

/// The sample whose rows are being read.
struct Open {
    thread: usize,
    time_ms: Option<f64>,
    /// The event's sum over all types of core, if it has one, and its own.
    value_types: [Option<usize>; 2],
    weight: f64,
    /// Until a call chain begins, the chain holds the frame from the header's line.
    in_chain: bool,
    /// With no headers, only a blank line parts one sample from the next.
    has_header: bool,
    /// A blank line has come, which ends the sample unless more of its rows follow.
    paused: bool,
}

impl Script {
    /// Only the file's last line can lack its `terminator`.
    fn lines(&mut self, text: &[u8], terminator: u8) -> Result<()> {
        let mut start = 0;
        for end in memchr::memchr_iter(terminator, text) {
            self.line(&text[start..end])?;
            start = end + 1;
        }
        if start == text.len() { Ok(()) } else { self.last_line(&text[start..]) }
    }

    /// Reads a chunk's samples up to the first with an odd row, and returns where the last one ends.
    fn plain_samples(&mut self, Chunk { samples, batch }: &mut Chunk, text: &[u8]) -> Result<Option<usize>> {
        if samples.is_empty() {
            return Ok(None);
        }
        self.close();
        self.prefixes.recognise(batch);
        let (mut opened, mut ends) = (Vec::with_capacity(samples.len()), Vec::new());
        for (index, sample) in samples.iter().enumerate() {
            if self.new_rows(&text[sample.chain.clone()], batch.known(index), &mut ends).is_none() {
                self.chain.clear();
                break;
            }
            self.chain.take_frames(ends.len(), |row, frame| batch.push(index, ends[row], frame));
            self.line_number += 1;
            self.start(&sample.header(text))?;
            self.line_number += sample.lines - 1;
            self.has_chains = true;
            opened.extend(self.open.take());
        }
        batch.truncate(opened.len());
        for (open, stack) in opened.iter().zip(self.prefixes.intern(batch, &mut self.chain.builder)) {
            self.record(open, stack);
        }
        Ok(samples[..opened.len()].last().map(|last| last.chain.end + 2))
    }

    /// Pushes the rows of a call chain that do not lie within its last `known` bytes, and notes how far from the end
    /// each starts. `None` if one is odd.
    fn new_rows(&mut self, chain: &[u8], known: usize, ends: &mut Vec<usize>) -> Option<()> {
        ends.clear();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', chain).chain([chain.len()]) {
            let line = &chain[start..end];
            if line.starts_with(b"\t") {
                let is_known = chain.len() - start < known;
                // How deep a function is inlined shows only in the rows of its callers.
                if is_known && !self.chain.ends_inlined() {
                    break;
                }
                let row = FrameRow::parse(line.trim_ascii())?;
                self.has_modules |= !row.module.is_empty();
                self.chain.push(&row);
                ends.extend((!is_known).then_some(chain.len() - start));
            } else {
                let text = str::from_utf8(line.strip_prefix(b"  ")?).ok()?.trim_ascii();
                let is_frame = FrameRow::parse(text.as_bytes()).is_some();
                if text.is_empty() || is_frame || Header::parse(text).is_some() {
                    return None;
                }
                self.chain.locate(&SourceRow::parse(text));
            }
            start = end + 1;
        }
        Some(())
    }

    #[inline]
    fn line(&mut self, line: &[u8]) -> Result<()> {
        self.line_number += 1;
        let text = line.trim_ascii();
        match line.first() {
            _ if text.is_empty() => {
                self.blank_line();
                Ok(())
            }
            Some(&first) if first == b'\t' || is_chain_row(line) => match FrameRow::parse(text) {
                Some(row) => self.frame(&row),
                None if self.is_inside_sample() => {
                    Err(self.error("expected a frame, as `ADDRESS SYMBOL (MODULE)`"))
                }
                None => self.other_line(line),
            },
            Some(b'#') if text == PERF_ALL_FRAMES.as_bytes() => {
                self.chain.has_all_frames = true;
                Ok(())
            }
            // Comments, and the source text of `-F +srccode`.
            Some(b'#' | b'|') => Ok(()),
            _ => self.other_line(line),
        }
    }

    fn blank_line(&mut self) {
        match &mut self.open {
            Some(open) if open.has_header => open.paused = true,
            Some(_) => self.close(),
            None => {}
        }
    }

    fn is_inside_sample(&self) -> bool {
        self.open.as_ref().is_some_and(|open| !open.paused)
    }

    fn other_line(&mut self, line: &[u8]) -> Result<()> {
        let text = String::from_utf8_lossy(line);
        if let Some(header) = Header::parse(&text) {
            return self.start(&header);
        }
        if self.open.is_some() && line.starts_with(b"  ") || self.is_inside_sample() && line.starts_with(b" ")
        {
            // An editor may have turned the tab before a frame into spaces.
            match FrameRow::parse(line.trim_ascii()).filter(|row| !row.symbol.is_empty()) {
                Some(row) => self.frame(&row)?,
                None => self.chain.locate(&SourceRow::parse(text.trim_ascii())),
            }
            return Ok(());
        }
        // A message of perf's own can land inside a call chain, which then goes on.
        let is_inside_chain = self.open.as_ref().is_some_and(|open| open.in_chain && !open.paused);
        if !is_inside_chain {
            self.close();
            self.unexplained = Some(text.into_owned());
        }
        self.skipped.add(self.line_number);
        Ok(())
    }

    /// perf ends every line, so one with no end that lacks its module was cut.
    fn last_line(&mut self, line: &[u8]) -> Result<()> {
        let text = line.trim_ascii();
        let is_source_row = line.starts_with(b"  ")
            && !self.chain.is_empty()
            && text.contains(&b':')
            && !text.contains(&b' ');
        let is_whole = text.is_empty() || text.ends_with(b")") || text.starts_with(b"#") || is_source_row;
        let is_sample = self.is_inside_sample() || Header::parse(&String::from_utf8_lossy(text)).is_some();
        if self.has_modules && is_sample && !is_whole {
            self.line_number += 1;
            return Err(
                self.error("the text ends inside a sample; the file is cut short or still being written")
            );
        }
        self.line(line)
    }

    #[inline]
    fn frame(&mut self, row: &FrameRow) -> Result<()> {
        if self.open.is_none() {
            let above = self.unexplained.take();
            if above.is_some() {
                self.skipped.take_back();
            }
            self.start(&Header::of_thread(&above.unwrap_or_default()))?;
        }
        if let Some(open) = &mut self.open {
            if !open.in_chain {
                self.chain.clear();
            }
            (open.in_chain, open.paused, self.has_chains) = (true, false, true);
        }
        self.has_modules |= !row.module.is_empty();
        self.chain.push(row);
        Ok(())
    }

    fn start(&mut self, header: &Header) -> Result<()> {
        self.close();
        if header.is_side_band() {
            return Ok(());
        }
        let event = header.event.unwrap_or("samples");
        let unit = if header.period.is_some() { events::unit(event) } else { Unit::Count };
        let mut value_type = |name: &str| self.recorder.value_type(name, unit, Counted::Yes);
        let sum = events::over_all_cores(event).map(|sum| value_type(&sum)).transpose();
        let value_types = sum.and_then(|sum| Ok([sum, Some(value_type(event)?)]));
        let value_types = value_types.map_err(|error| self.error(error))?;
        let thread = self.recorder.thread(header.pid, header.tid, header.comm);
        let weight = header.period.map_or(1.0, |period| period as f64);
        let (time_ms, has_header) = (header.time_ms, header.time_ms.is_some() || header.tid.is_some());
        self.open =
            Some(Open { thread, time_ms, value_types, weight, in_chain: false, has_header, paused: false });
        if let Some(row) = header.frame() {
            self.has_modules |= !row.module.is_empty();
            self.chain.push(&row);
        }
        Ok(())
    }

    fn close(&mut self) {
        self.unexplained = None;
        if let Some(open) = self.open.take() {
            let stack = self.chain.take_stack();
            self.record(&open, stack);
        }
    }

    fn record(&mut self, &Open { thread, time_ms, value_types, weight, .. }: &Open, stack: StackId) {
        let weights = value_types.into_iter().flatten().map(|value_type| (value_type, weight));
        self.recorder.push(thread, Sample { stack, time_ms, count: 1.0 }, weights);
    }

    #[cold]
    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(format!("line {}", self.line_number), cause)
    }

    fn finish(mut self) -> Profile {
        self.close();
        let mut profile = self.recorder.finish(self.chain.builder, "perf script");
        events::shorten_names(&mut profile);
        profile.warnings.extend(self.skipped.warning("no part of a sample"));
        if !self.has_chains
            && profile.threads.iter().flat_map(|thread| &thread.stacks).any(|&stack| stack != StackId::EMPTY)
        {
            let message =
                "the samples have no call chains, so no function has callers; record with `perf record -g`";
            profile.warnings.push(Warning::new("no-call-chains", message));
        }
        profile
    }
}
