//! One file that holds a comparison: the inputs of both sides, and the choices made.
//!
//! The first line is JSON that says what follows. The rest is one gzip stream of the inputs, end to end. No
//! result is stored: numbers and hashes are computed again on opening.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;

use flameline_analysis::{Choices, EditMap, Matching, SourceFacts, Which};
use flameline_formats::{Error, decode};
use flameline_model::{Observations, Progress, Unit};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::recording::{RecordedRun, RecordedSource};

/// Raised only by a change that an older release would misread. Every earlier version stays readable.
pub const VERSION: u64 = 2;

/// How a snapshot of any version starts, apart from spaces.
const MAGIC: &[u8] = br#"{"flameline":"snapshot""#;

/// Enough to reach the [`MAGIC`] of a snapshot that was compressed again: zstd works in blocks of 128 KiB.
pub const TELLING_BYTES: u64 = 129 << 10;

const LONGEST_HEADER: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub choices: Choices,
    pub inputs: Vec<StoredInput>,
    pub baseline: Option<StoredSide>,
    pub current: StoredSide,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edits: Option<StoredEdits>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredInput {
    /// A label, which is never opened.
    pub path: String,
    pub bytes: u64,
    pub unit: Unit,
}

#[derive(Serialize, Deserialize)]
pub struct StoredSide {
    pub path: String,
    pub runs: Vec<StoredRun>,
    /// When `record` began it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timed: Option<Arc<Observations>>,
    /// Only in a copy that stays on this machine, such as a pin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Arc<RecordedSource>>,
    /// By code and message, what loading found out that the inputs no longer show.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredRun {
    pub input: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Which>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded: Option<RecordedRun>,
}

/// What a snapshot keeps of a diff.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StoredEdits {
    pub map: EditMap,
    #[serde(flatten)]
    pub facts: SourceFacts,
    /// The changed files that have no hunks.
    pub unread: Vec<String>,
    /// Both versions of each changed file, if the user asked for them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<BTreeMap<String, [Option<String>; 2]>>,
}

impl StoredEdits {
    /// The same for the sides the other way round.
    pub fn swap(&mut self) {
        self.map.swap();
        self.facts.swap();
        self.files.iter_mut().flat_map(BTreeMap::values_mut).for_each(|texts| texts.reverse());
    }
}

/// `fill` writes the inputs that the header lists, in its order.
pub fn write(
    out: &mut dyn Write,
    header: &Header,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        flameline: &'a str,
        version: u64,
        #[serde(flatten)]
        header: &'a Header,
    }

    let line = serde_json::to_vec(&Line { flameline: "snapshot", version: VERSION, header })?;
    if line.len() as u64 >= LONGEST_HEADER {
        return Err(io::Error::other("the diff between the sides is too large for a snapshot"));
    }
    out.write_all(&line)?;
    out.write_all(b"\n")?;
    let mut body = GzEncoder::new(out, Compression::new(3));
    fill(&mut body)?;
    body.finish().map(drop)
}

/// Reads the header from decoded bytes, and gives it with the inputs that follow.
pub fn open<R: Read>(bytes: R) -> Result<(Header, Body<BufReader<R>>), Error> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let (mut bytes, mut line) = (BufReader::new(bytes), Vec::new());
    bytes.by_ref().take(LONGEST_HEADER).read_until(b'\n', &mut line)?;
    let Versioned { version } = serde_json::from_slice(&line).map_err(damaged)?;
    if version > VERSION {
        return Err(Error::Invalid(format!(
            "this snapshot is from a newer version of Flameline (format {version}; this one reads up to {VERSION}). \
             Update Flameline to open it"
        )));
    }
    let mut header: Header = serde_json::from_slice(&line).map_err(damaged)?;
    if version == 1 {
        // That was the default when it was saved.
        header.choices.matching.get_or_insert(Matching::Exact);
    }
    if header.edits.as_ref().is_some_and(|edits| !edits.map.is_whole()) {
        return Err(damaged("it names a hunk that it does not list"));
    }
    Ok((header, Body(GzDecoder::new(bytes))))
}

/// Whether these first bytes are a snapshot's.
pub fn starts(bytes: &[u8]) -> bool {
    let (mut start, unwatched) = (Vec::new(), Progress::default());
    if let Ok(text) = decode(bytes, u64::MAX, &unwatched) {
        // Whatever reads the whole input will meet the same fault, and report it.
        let _ = text.take(2 * MAGIC.len() as u64).read_to_end(&mut start);
    }
    start.retain(|byte| !byte.is_ascii_whitespace());
    start.starts_with(MAGIC)
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("the snapshot is damaged: {cause}"))
}

/// Blames the snapshot, and not the input being read from it, for a fault of the outer stream.
pub struct Body<R>(GzDecoder<R>);

impl<R: BufRead> Read for Body<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| io::Error::other(damaged(error).to_string()))
    }
}
