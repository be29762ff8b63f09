//! The profiled runs of the sides, so far.

use std::fs;
use std::sync::{Arc, PoisonError};
use std::time::SystemTime;

use flameline_model::Observations;
use flameline_store::recording::{BASELINE, CURRENT, Description, RecordedRun, VERSION};

use crate::collector::{self, Profiler};
use crate::ecosystems::NO_PROFILER;
use crate::error::{At, Error};
use crate::own_code::Sampled;
use crate::process::Output;
use crate::recorder::Runs;
use crate::results::Results;
use crate::side::Side;
use crate::sources::Sources;

/// The baseline is first, if there is one.
pub(crate) struct ProfiledRuns<'a> {
    sides: Vec<ProfiledSide<'a>>,
    pub results: Results,
}

struct ProfiledSide<'a> {
    runs: Runs<'a>,
    /// Its name in the output folder.
    folder: &'static str,
    sampled: Sampled,
    description: Description,
    sources: Sources,
}

impl<'a> ProfiledRuns<'a> {
    pub fn new(sides: Vec<Runs<'a>>, results: Results) -> Self {
        let started = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let folders = &[BASELINE, CURRENT][2 - sides.len()..];
        let profiled = |(runs, &folder): (Runs<'a>, _)| {
            let side = runs.side;
            let description = Description {
                version: VERSION,
                started: started.clone(),
                name: side.name.clone(),
                command: side.typed.without_secrets(),
                profiler: NO_PROFILER.into(),
                source: side.sources.state.clone(),
                runs: Vec::new(),
                timed: None,
                warnings: Vec::new(),
                folder: Default::default(),
            };
            ProfiledSide {
                runs,
                folder,
                sampled: Sampled::default(),
                description,
                sources: side.sources.clone(),
            }
        };
        Self { sides: sides.into_iter().zip(folders).map(profiled).collect(), results }
    }

    /// Of each side.
    pub fn runs(&self) -> usize {
        self.sides[0].description.runs.len()
    }

    pub fn side(&self, at: usize) -> &Runs<'a> {
        &self.sides[at].runs
    }

    pub fn sampled(&self, side: usize) -> &Sampled {
        &self.sides[side].sampled
    }

    /// A run of a side with no profiler has `used` this code.
    pub fn note_used(&mut self, side: usize, used: &Sampled) {
        let profiled = &mut self.sides[side];
        used.note_in(&mut profiled.sources, profiled.runs.side);
    }

    pub fn warnings(&self, side: usize) -> &[String] {
        &self.sides[side].description.warnings
    }

    /// Profiles each side once, or none if one fails. They take turns at going first.
    pub fn add(&mut self, profiler: Profiler, output: Output) -> Result<(), Error> {
        let (turn, sides) =
            (self.runs(), Vec::from_iter(self.sides.iter().map(|profiled| profiled.runs.side)));
        let added = (0..sides.len()).try_for_each(|place| {
            let profiled = &mut self.sides[(turn + place) % sides.len()];
            profiled.add(profiler, output, turn * sides.len() + place, &sides, &self.results)
        });
        for profiled in self.sides.iter_mut().filter(|_| added.is_err()) {
            for run in profiled.description.runs.split_off(turn) {
                let path = self.results.staged(profiled.folder).join(run.file);
                fs::remove_file(&path).at(&path)?;
            }
        }
        added
    }

    /// Writes what stands beside the runs, with the `timed` runs of two sides.
    pub fn describe(&mut self, timed: Option<&[Observations; 2]>) -> Result<(), Error> {
        for (at, profiled) in self.sides.iter_mut().enumerate() {
            let warnings = profiled.runs.warnings.get_mut().unwrap_or_else(PoisonError::into_inner);
            profiled.description.warnings = warnings.iter().cloned().collect();
            profiled.description.source = profiled.sources.state.clone();
            profiled.description.timed = timed.map(|timed| Arc::new(timed[at].clone()));
            self.results.describe(profiled.folder, &mut profiled.description, &profiled.sources.copies)?;
        }
        Ok(())
    }
}

impl ProfiledSide<'_> {
    /// Keeps a new run if it is whole and of this side's code. `order` counts the runs of all sides.
    fn add(
        &mut self,
        profiler: Profiler,
        output: Output,
        order: usize,
        sides: &[&Side],
        results: &Results,
    ) -> Result<(), Error> {
        let (side, turn) = (self.runs.side, self.description.runs.len());
        let file = format!("run-{}.{}", turn + 1, profiler.extension());
        let kept = results.staged(self.folder).join(&file);
        let (times, is_interrupted, sampled) = self.runs.profile(turn, output, |run| {
            let (times, mut sampled) = (profiler.record(run)?, Sampled::default());
            sampled.add(&collector::read(profiler, run.profile)?);
            sampled.require_none_of_others(side, sides)?;
            if let Some(file) = sampled.of(side).find(|file| side.is_edited_since_start(file)) {
                run.warn(&format!(
                    "{} was changed during the recording, so the runs may differ",
                    file.display()
                ));
            }
            collector::keep(profiler, run.profile, &kept, [&side.root, &side.sources.state.root])?;
            Ok((times, sides.len() == 1 && run.observer.is_interrupted(), sampled))
        })?;
        sampled.note_in(&mut self.sources, side);
        self.sampled.extend(sampled);
        let bytes = fs::metadata(&kept).at(&kept)?.len();
        self.description.profiler = profiler.name().into();
        self.description.runs.push(RecordedRun { file, bytes, turn, order, is_interrupted, times });
        Ok(())
    }
}
