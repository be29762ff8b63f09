//! The runs of one side, so far.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use flameline_workspace::recording::{Description, RecordedRun, Times, VERSION};

use crate::command::CommandLine;
use crate::error::At;
use crate::own_code::Sampled;
use crate::results::Results;
use crate::side::Side;
use crate::sources::Sources;
use crate::{Error, Profiler};

pub(crate) struct Take<'a> {
    pub side: &'a Side,
    /// Its name in the output folder.
    pub folder: &'static str,
    pub steps: Vec<CommandLine>,
    pub warnings: RefCell<BTreeSet<String>>,
    pub sampled: Sampled,
    profiler: Profiler,
    description: Description,
    sources: Sources,
}

impl<'a> Take<'a> {
    pub fn new(
        side: &'a Side,
        folder: &'static str,
        steps: Vec<CommandLine>,
        profiler: Profiler,
        started: &str,
    ) -> Self {
        let description = Description {
            version: VERSION,
            started: started.to_owned(),
            name: side.name.clone(),
            command: side.typed.words.clone(),
            profiler: profiler.to_string(),
            source: side.sources.state.clone(),
            runs: Vec::new(),
            warnings: Vec::new(),
            folder: Default::default(),
        };
        let (sources, sampled, warnings) = (side.sources.clone(), Sampled::default(), RefCell::default());
        Self { side, folder, steps, warnings, sampled, profiler, description, sources }
    }

    pub fn runs(&self) -> usize {
        self.description.runs.len()
    }

    /// Reads the run that the profiler has `written`, and keeps it if it is whole and of this side's code.
    pub fn add(
        &mut self,
        written: &Path,
        (times, is_interrupted): (Times, bool),
        sides: &[&Side],
        results: &Results,
    ) -> Result<(), Error> {
        let (side, turn) = (self.side, self.runs());
        let mut sampled = Sampled::default();
        sampled.add(&self.profiler.read(written)?);
        sampled.require_none_of_others(side, sides)?;
        sampled.of(side).for_each(|file| self.sources.note_sampled(file));
        if let Some(file) = sampled.of(side).find(|file| side.is_edited_since_start(file)) {
            let message =
                format!("{} was changed during the recording, so the runs may differ", file.display());
            self.warnings.get_mut().insert(message);
        }
        self.sampled.extend(sampled);

        let file = format!("run-{}.{}", turn + 1, self.profiler.extension());
        let kept = results.staged(self.folder).join(&file);
        self.profiler.keep(written, &kept, [&side.root, &side.sources.state.root])?;
        let bytes = fs::metadata(&kept).at(&kept)?.len();
        let order =
            turn * sides.len() + sides.iter().take_while(|other| !std::ptr::eq(**other, side)).count();
        self.description.runs.push(RecordedRun { file, bytes, turn, order, is_interrupted, times });
        Ok(())
    }

    pub fn describe(&mut self, results: &Results) -> Result<(), Error> {
        self.description.source = self.sources.state.clone();
        self.description.warnings = self.warnings.get_mut().iter().cloned().collect();
        results.describe(self.folder, &mut self.description, &self.sources.copies)
    }
}
