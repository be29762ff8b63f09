//! One file that holds a comparison: the inputs of both sides, and the choices made.
//!
//! The first line is JSON that says what follows. The rest is one gzip stream of the inputs, end to end. No
//! result is stored: numbers and hashes are computed again on opening.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

use flameline_analysis::{Matching, Which};
use flameline_formats::decode;
use flameline_formats::secrets::mask_urls;
use flameline_model::{Observations, Progress, Unit, Warning};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::atomic::{self, WriteError};
use crate::blame::StoredEdits;
use crate::load::{Cause, Kept, Original, Parts};
use crate::recording::RecordedRun;
use crate::sides::Loaded;
use crate::{Choices, Loader, Runs, Sides};

/// Raised only by a change that an older release would misread. Every earlier version stays readable.
pub const VERSION: u64 = 2;

/// How a snapshot of any version starts, apart from spaces.
const MAGIC: &[u8] = br#"{"flameline":"snapshot""#;

/// Enough to reach the [`MAGIC`] of a snapshot that was compressed again: zstd works in blocks of 128 KiB.
pub(crate) const TELLING_BYTES: u64 = 129 << 10;

const LONGEST_HEADER: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Header {
    flameline: String,
    version: u64,
    choices: Choices,
    inputs: Vec<StoredInput>,
    baseline: Option<StoredSide>,
    current: StoredSide,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    edits: Option<StoredEdits>,
}

#[derive(Serialize, Deserialize)]
struct StoredInput {
    /// A label, which is never opened.
    path: String,
    bytes: u64,
    unit: Unit,
}

#[derive(Serialize, Deserialize)]
struct StoredSide {
    path: String,
    runs: Vec<StoredRun>,
    /// When `record` began it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    started: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    timed: Option<Arc<Observations>>,
    /// By code and message, what loading found out that the inputs no longer show.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<(String, String)>,
}

/// The codes of the warnings that a side keeps.
const KEPT_WARNINGS: [&str; 6] =
    ["negative-weights", "left-out-run", "mixed-runs", "skipped-files", "clipped-range", "cut-tree"];

#[derive(Serialize, Deserialize)]
struct StoredRun {
    input: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    part: Option<Which>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    recorded: Option<RecordedRun>,
}

/// Saves atomically. Sides that were loaded from a stream must have been [kept](crate::Keep).
pub fn save(path: &Path, sides: &Sides, choices: &Choices) -> Result<(), WriteError> {
    atomic::write(path, |out| write(out, sides, choices))
}

/// Writes the inputs byte for byte as they were read, for a copy that stays on this machine.
pub fn write(out: &mut dyn Write, sides: &Sides, choices: &Choices) -> io::Result<()> {
    write_as(out, sides, choices, None, |run| Ok(run.original.clone()))
}

/// Writes a snapshot to pass on. What is no part of a profile, such as the environment, is left out.
pub fn export(
    out: &mut dyn Write,
    sides: &Sides,
    choices: &Choices,
    edits: Option<StoredEdits>,
) -> io::Result<()> {
    write_as(out, sides, choices, edits, |run| run.original.scrubbed(&run.profile))
}

fn write_as(
    out: &mut dyn Write,
    sides: &Sides,
    choices: &Choices,
    edits: Option<StoredEdits>,
    bytes_of: impl Fn(&Loaded) -> io::Result<Arc<Original>>,
) -> io::Result<()> {
    let mut runs = Vec::new();
    let baseline = sides.baseline.as_ref().map(|side| stored_side(side, &mut runs));
    let current = stored_side(&sides.current, &mut runs);
    let originals = runs.into_iter().map(bytes_of).collect::<io::Result<Vec<_>>>()?;
    let stored = |original: &Arc<Original>| {
        Ok(StoredInput { path: original.label.clone(), bytes: original.size()?, unit: original.unit })
    };
    let inputs = originals.iter().map(stored).collect::<io::Result<_>>()?;
    let choices = Choices { unit: Some(sides.current.runs[0].original.unit), ..choices.clone() };
    let header = Header {
        flameline: "snapshot".to_owned(),
        version: VERSION,
        choices,
        inputs,
        baseline,
        current,
        edits,
    };
    let header = serde_json::to_vec(&header)?;
    if header.len() as u64 >= LONGEST_HEADER {
        return Err(io::Error::other("the diff between the sides is too large for a snapshot"));
    }
    out.write_all(&header)?;
    out.write_all(b"\n")?;
    let mut body = GzEncoder::new(out, Compression::new(3));
    for original in originals {
        original.read(|bytes| io::copy(bytes, &mut body))?;
    }
    body.finish().map(drop)
}

/// Adds a run to `inputs` for each of the side's inputs: both parts of a difference come from one.
fn stored_side<'a>(side: &'a Runs, inputs: &mut Vec<&'a Loaded>) -> StoredSide {
    let stored = |run: &'a Loaded| {
        let known = inputs.iter().position(|known| Arc::ptr_eq(&known.original, &run.original));
        let input = known.unwrap_or_else(|| {
            inputs.push(run);
            inputs.len() - 1
        });
        StoredRun { input, part: run.part, recorded: run.recorded.clone() }
    };
    let warnings = side.warnings.iter().map(|it| (it.code.to_owned(), it.message.clone())).collect();
    StoredSide {
        path: side.label.clone(),
        runs: side.runs.iter().map(stored).collect(),
        started: side.started.clone(),
        timed: side.timed.clone(),
        warnings,
    }
}

/// Whether these first bytes are a snapshot's.
pub(crate) fn starts(bytes: &[u8]) -> bool {
    let (mut start, unwatched) = (Vec::new(), Progress::default());
    if let Ok(text) = decode(bytes, u64::MAX, &unwatched) {
        // Whatever reads the whole input will meet the same fault, and report it.
        let _ = text.take(2 * MAGIC.len() as u64).read_to_end(&mut start);
    }
    start.retain(|byte| !byte.is_ascii_whitespace());
    start.starts_with(MAGIC)
}

pub(crate) fn open(bytes: impl Read + Send, loader: &Loader) -> Result<Sides, Cause> {
    // Progress and the size limit apply to the inputs inside.
    let unwatched = Progress::default();
    let mut bytes = BufReader::new(decode(bytes, u64::MAX, &unwatched)?);
    let header = read_header(&mut bytes)?;
    for input in &header.inputs {
        loader.check_size(input.bytes)?;
    }
    loader.progress.expect(header.inputs.iter().fold(0, |sum, input| input.bytes.saturating_add(sum)));
    let mut body = Body(GzDecoder::new(bytes));
    let mut inputs = Vec::new();
    for StoredInput { path, bytes, unit } in &header.inputs {
        let mut own = body.by_ref().take(*bytes);
        // The first release masked fewer secrets.
        let path = &mask_urls(path);
        let read = loader.read_profile(&mut own, path, loader.unit_override.unwrap_or(*unit), Kept::Nowhere);
        inputs.push(read.map_err(|cause| match cause {
            Cause::Format(flameline_formats::Error::Invalid(cause)) => {
                format!("its copy of {path}: {cause}").into()
            }
            cause => cause,
        })?);
        if own.limit() > 0 {
            return Err(damaged("it ends early").into());
        }
    }
    // Reading past the end verifies the checksum.
    if body.read(&mut [0])? > 0 {
        return Err(damaged("it holds more than its first line lists").into());
    }
    let baseline = header.baseline.map(|side| restored_side(side, &inputs)).transpose()?;
    if header.edits.as_ref().is_some_and(|edits| !edits.map.is_whole()) {
        return Err(damaged("it names a hunk that it does not list").into());
    }
    let (saved, edits) = (Some(header.choices), header.edits.map(Arc::new));
    Ok(Sides { baseline, current: restored_side(header.current, &inputs)?, saved, edits })
}

fn read_header(bytes: &mut impl BufRead) -> Result<Header, Cause> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let mut line = Vec::new();
    bytes.take(LONGEST_HEADER).read_until(b'\n', &mut line)?;
    let Versioned { version } = serde_json::from_slice(&line).map_err(damaged)?;
    if version > VERSION {
        return Err(format!(
            "this snapshot is from a newer version of Flameline (format {version}; this one reads up to {VERSION}). \
             Update Flameline to open it"
        )
        .into());
    }
    let mut header: Header = serde_json::from_slice(&line).map_err(damaged)?;
    if version == 1 {
        // That was the default when it was saved.
        header.choices.matching.get_or_insert(Matching::Exact);
    }
    Ok(header)
}

fn restored_side(side: StoredSide, inputs: &[Parts]) -> Result<Runs, Cause> {
    let run = |stored: &StoredRun| match (inputs.get(stored.input)?, stored.part) {
        (Parts { baseline, .. }, Some(Which::Baseline)) => baseline.clone(),
        (Parts { current, .. }, _) => Some(current.clone()),
    };
    let runs = side.runs.iter().map(run).collect::<Option<Vec<_>>>().filter(|runs| !runs.is_empty());
    let mut runs = runs.ok_or_else(|| damaged("a side lists runs that are not in it"))?;
    for (run, stored) in runs.iter_mut().zip(side.runs) {
        (run.is_vouched_for, run.recorded) = (true, stored.recorded);
    }
    let warning = |(code, message): (String, String)| {
        Some(Warning::new(KEPT_WARNINGS.into_iter().find(|known| *known == code)?, message))
    };
    let warnings = side.warnings.into_iter().filter_map(warning).collect();
    Ok(Runs {
        warnings,
        started: side.started,
        timed: side.timed,
        ..Runs::new(mask_urls(&side.path).into_owned(), runs)
    })
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the snapshot is damaged: {cause}")
}

/// Blames the snapshot, and not the input being read from it, for a fault of the outer stream.
struct Body<R>(GzDecoder<R>);

impl<R: BufRead> Read for Body<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| io::Error::other(damaged(error)))
    }
}
