//! Reading one file, stream or response.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use flameline_formats::Options;
use flameline_model::Progress;
use flameline_store::recording::DESCRIPTION;
use flameline_store::snapshot::{TELLING_BYTES, starts};

use crate::error::Cause;
use crate::original::Kept;
use crate::perf_data::PerfScript;
use crate::profile::Parts;
use crate::run::Loaded;
use crate::sides::{Held, Key};
use crate::stream::Stream;
use crate::{Argument, Input, Keep, Loader, Runs, Sides, Stamp, http, pyroscope, snapshot, symbol_file};

/// It is read in a few milliseconds.
const LONGEST_START: u64 = 2 << 20;

/// The run of a side that was timed and not profiled.
const NO_PROFILE: &str = r#"{"$schema":"https://www.speedscope.app/file-format-schema.json","shared":{"frames":[]},
"profiles":[{"type":"sampled","name":"","unit":"milliseconds","startValue":0,"endValue":0,"samples":[],"weights":[]}]}"#;

impl Loader {
    /// `source` is no folder and no glob.
    pub(crate) fn read(&self, source: &Argument, label: &str) -> Result<Arc<Input>, Cause> {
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

    /// Reads enough of a file to tell its format.
    pub(crate) fn read_start(&self, path: &Path) -> Result<(), Cause> {
        let (file, mut start) = (File::open(path)?, Vec::new());
        file.take(LONGEST_START).read_to_end(&mut start)?;
        if start.is_empty() || starts(&start) || flameline_formats::is_perf_data(&start) {
            return Ok(());
        }
        self.read_sides(start.as_slice(), "", Kept::Nowhere).map(drop)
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
        stream.reader.by_ref().take(TELLING_BYTES).read_to_end(&mut start)?;
        let bytes = start.as_slice().chain(stream.reader);
        if starts(&start) {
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
}

fn is_perf_data(mut file: &File) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(8).read_to_end(&mut start)?;
    file.rewind()?;
    Ok(flameline_formats::is_perf_data(&start))
}
