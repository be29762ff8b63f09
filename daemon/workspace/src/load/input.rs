//! Reading one file, stream or response.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex};

use flameline_analysis::Which;
use flameline_formats::{Error as FormatError, Options};
use flameline_model::{Progress, Unit, Warning};

use super::Stamp;
use super::error::Cause;
use super::original::{Kept, Original};
use super::perf_data::PerfScript;
use super::stream::{Copying, Stream};
use super::{Argument, Keep, Loader, http, pyroscope, symbol_file};
use crate::recording::DESCRIPTION;
use crate::sides::Loaded;
use crate::{Runs, Sides, snapshot};

/// The run of a side that was timed and not profiled.
const NO_PROFILE: &str = r#"{"$schema":"https://www.speedscope.app/file-format-schema.json","shared":{"frames":[]},
"profiles":[{"type":"sampled","name":"","unit":"milliseconds","startValue":0,"endValue":0,"samples":[],"weights":[]}]}"#;

/// What one file or URL held. A later load that is given it does not read an unchanged one again.
#[derive(Debug)]
pub struct Input {
    key: Key,
    held: Held,
}

#[derive(Debug)]
struct Held {
    sides: Sides,
    /// See [`flameline_formats::Profiles::if_one_side`].
    if_one_side: Option<Warning>,
}

/// The runs in one profile.
pub(crate) struct Parts {
    /// Present if it holds a difference.
    pub baseline: Option<Loaded>,
    pub current: Loaded,
    if_one_side: Option<Warning>,
}

#[derive(Debug, PartialEq)]
struct Key {
    source: Argument,
    stamp: Option<Stamp>,
    of_symbols: Option<Stamp>,
    units: [Option<Unit>; 2],
}

impl Input {
    /// The file that was read, if it was one.
    pub fn path(&self) -> Option<&Path> {
        self.key.source.path()
    }

    /// Whether it stands for a side that was timed and not profiled.
    pub(crate) fn is_description(&self) -> bool {
        self.path().is_some_and(|path| path.ends_with(DESCRIPTION))
    }

    pub(crate) fn is_stdin(&self) -> bool {
        self.key.source == Argument::Stdin
    }

    pub(super) fn is_saved_comparison(&self) -> bool {
        self.held.sides.saved.is_some() && self.held.sides.baseline.is_some()
    }

    /// A file that may be one profile or a difference is the latter only if it `is_compared` with nothing else.
    pub(super) fn sides(&self, is_compared: bool) -> Sides {
        let mut sides = self.held.sides.clone();
        if let Some(Warning { code, message }) = self.held.if_one_side.as_ref().filter(|_| !is_compared) {
            (sides.baseline, sides.edits) = (None, None);
            sides.current.warnings.push(Warning::new(code, format!("{}: {message}", sides.current.label)));
        }
        sides
    }

    /// How many runs it gives its side.
    pub(crate) fn runs(&self) -> usize {
        self.held.sides.current.runs.len()
    }
}

impl Loader {
    /// `source` is no folder and no glob.
    pub(super) fn read(&self, source: &Argument, label: &str) -> Result<Arc<Input>, Cause> {
        let stamp = source.path().map(fs::metadata).transpose()?.filter(|metadata| metadata.is_file());
        let key = self.key(source, stamp.as_ref().map(Stamp::of));
        if let Some(known) = self.known.iter().find(|known| known.key == key) {
            self.progress.advance(key.stamp.map_or(0, |stamp| stamp.size));
            return Ok(known.clone());
        }
        let stream = match source {
            Argument::Url(url) => self.announced(http::get(url, self.timeout)?),
            Argument::Pyroscope(query) => {
                let (stream, warnings) = pyroscope::fetch(query, self.timeout, self.max_input)?;
                let mut held = self.read_stream(self.announced(stream), label, Kept::Nowhere)?;
                held.sides.current.warnings.extend(warnings);
                return Ok(Arc::new(Input { key, held }));
            }
            Argument::Path(path) if key.stamp.is_some() => return self.read_file(source, path, label),
            _ if !self.pipes => {
                return Err("standard input and pipes can be read only on the command line".into());
            }
            Argument::Path(path) => Stream { reader: Box::new(File::open(path)?), size: None },
            _ => Stream { reader: Box::new(io::stdin()), size: None },
        };
        Ok(Arc::new(Input { key, held: self.read_stream(stream, label, Kept::Nowhere)? }))
    }

    fn key(&self, source: &Argument, stamp: Option<Stamp>) -> Key {
        let symbols = source.path().and_then(symbol_file::beside);
        let of_symbols = symbols.and_then(|path| path.metadata().ok()).as_ref().map(Stamp::of);
        Key { source: source.clone(), stamp, of_symbols, units: [self.unit, self.unit_override] }
    }

    fn announced(&self, stream: Stream) -> Stream {
        self.progress.expect(stream.size.unwrap_or(0));
        stream
    }

    fn read_file(&self, source: &Argument, path: &Path, label: &str) -> Result<Arc<Input>, Cause> {
        let file = File::open(path)?;
        let stamp = Stamp::of(&file.metadata()?);
        if self.keep == Keep::Everything {
            // The stamp will stand for this content in later loads, so no write may share it.
            std::thread::sleep(stamp.unsettled_for());
        }
        let key = self.key(source, Some(stamp));
        let held = if path.ends_with(DESCRIPTION) {
            self.read_sides(NO_PROFILE.as_bytes(), label, Kept::Nowhere)
        } else if is_perf_data(&file)? {
            // The text is what a snapshot keeps, since it needs neither perf nor the recorded programs.
            let text = PerfScript::start(path, self.network)?;
            self.read_stream(Stream { reader: Box::new(text), size: None }, label, Kept::Nowhere)
        } else {
            let stream = Stream { reader: Box::new(file.try_clone()?), size: Some(stamp.size) };
            let held = self.read_stream(stream, label, Kept::InPlace(path.to_owned(), stamp));
            held.and_then(|held| self.with_symbols(held, path, label))
        };
        if stamp.differs_in_content(&Stamp::of(&file.metadata()?)) {
            return Err(Cause::Changed);
        }
        Ok(Arc::new(Input { key, held: held? }))
    }

    fn with_symbols(&self, held: Held, path: &Path, label: &str) -> Result<Held, Cause> {
        let is_bare =
            held.sides.saved.is_none() && symbol_file::is_needed_by(&held.sides.current.runs[0].profile);
        match is_bare.then(|| symbol_file::beside(path)).flatten() {
            Some(symbols) => self.read_sides(
                symbol_file::joined(path, &symbols, &Progress::default())?,
                label,
                Kept::Nowhere,
            ),
            None => Ok(held),
        }
    }

    fn read_stream(&self, mut stream: Stream, label: &str, kept: Kept) -> Result<Held, Cause> {
        let mut start = Vec::new();
        stream.reader.by_ref().take(snapshot::TELLING_BYTES).read_to_end(&mut start)?;
        let bytes = start.as_slice().chain(stream.reader);
        if snapshot::starts(&start) {
            return Ok(Held { sides: snapshot::open(bytes, self)?, if_one_side: None });
        }
        self.check_size(stream.size.unwrap_or(0))?;
        self.read_sides(bytes, label, kept)
    }

    fn read_sides(&self, bytes: impl Read + Send, label: &str, kept: Kept) -> Result<Held, Cause> {
        let unit = self.unit_override.or(self.unit).unwrap_or(Options::default().unit);
        let Parts { baseline, current, if_one_side } = self.read_profile(bytes, label, unit, kept)?;
        let side = |run: Loaded| Runs::new(run.label(), vec![run]);
        Ok(Held { sides: Sides::new(baseline.map(side), side(current)), if_one_side })
    }

    pub(crate) fn check_size(&self, size: u64) -> Result<(), Cause> {
        if size > self.max_input {
            Err(FormatError::TooLarge { limit: self.max_input }.into())
        } else {
            Ok(())
        }
    }

    pub(crate) fn read_profile(
        &self,
        bytes: impl Read + Send,
        label: &str,
        unit: Unit,
        kept: Kept,
    ) -> Result<Parts, Cause> {
        let wants_copy = match self.keep {
            Keep::Nothing => false,
            Keep::Streams => matches!(kept, Kept::Nowhere),
            Keep::Everything => true,
        };
        let mut bytes = Copying::new(bytes, wants_copy);
        let options = Options { unit, max_input: self.max_input };
        let profiles = flameline_formats::read(&mut bytes, &options, &self.progress)?;
        let kept = bytes.copy.map_or(kept, |copy| Kept::Copy(Mutex::new(copy)));
        let original = Arc::new(Original::new(label, unit, kept));
        let run = |profile, part| Loaded::new(profile, original.clone(), part);
        let part = profiles.baseline.is_some().then_some(Which::Current);
        Ok(Parts {
            baseline: profiles.baseline.map(|baseline| run(baseline, Some(Which::Baseline))),
            current: run(profiles.current, part),
            if_one_side: profiles.if_one_side,
        })
    }
}

fn is_perf_data(mut file: &File) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(8).read_to_end(&mut start)?;
    file.rewind()?;
    Ok(flameline_formats::is_perf_data(&start))
}
