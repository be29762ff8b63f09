//! Between loaded sides and a [snapshot](flameline_store::snapshot).

use std::io::{self, Read, Write};
use std::sync::Arc;

use flameline_analysis::{Choices, Which};
use flameline_formats::decode;
use flameline_formats::secrets::mask_urls;
use flameline_model::{Progress, Warning};
use flameline_store::snapshot::{self, Header, StoredEdits, StoredInput, StoredRun, StoredSide, damaged};

use crate::error::Cause;
use crate::original::{Kept, Original};
use crate::profile::Parts;
use crate::run::Loaded;
use crate::{Loader, Runs, Sides};

/// The codes of the warnings that a side keeps.
const KEPT_WARNINGS: [&str; 7] = [
    "recording",
    "negative-weights",
    "left-out-run",
    "mixed-runs",
    "skipped-files",
    "clipped-range",
    "cut-tree",
];

/// Writes the inputs byte for byte as they were read, and a recording's source, for a copy that stays on this machine.
/// Sides that were loaded from a stream must have been [kept](crate::Keep).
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
    let mut sides = sides.clone();
    sides.baseline.iter_mut().chain([&mut sides.current]).for_each(|side| side.source = None);
    write_as(out, &sides, choices, edits, |run| run.original.scrubbed(&run.profile))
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
    snapshot::write(out, &Header { choices, inputs, baseline, current, edits }, |body| {
        originals.iter().try_for_each(|original| original.read(|bytes| io::copy(bytes, body)).map(drop))
    })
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
        source: side.source.clone(),
        warnings,
    }
}

pub(crate) fn open(bytes: impl Read + Send, loader: &Loader) -> Result<Sides, Cause> {
    // Progress and the size limit apply to the inputs inside.
    let unwatched = Progress::default();
    let (header, mut body) = snapshot::open(decode(bytes, u64::MAX, &unwatched)?)?;
    for input in &header.inputs {
        loader.check_size(input.bytes)?;
    }
    loader.progress.expect(header.inputs.iter().fold(0, |sum, input| input.bytes.saturating_add(sum)));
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
    let (saved, edits) = (Some(header.choices), header.edits.map(Arc::new));
    Ok(Sides { saved, edits, ..Sides::new(baseline, restored_side(header.current, &inputs)?) })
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
        source: side.source,
        ..Runs::new(mask_urls(&side.path).into_owned(), runs)
    })
}
