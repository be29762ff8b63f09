//! Which profiler a command calls for, told by what it really runs.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use flameline_symbols::Language;

use crate::activity;
use crate::collector::Profiler;
use crate::command::program_name;
use crate::ecosystems::{self, PERF, Program};
use crate::error::Error;
use crate::file_kinds::has_extension;
use crate::process::Child;
use crate::run::Companion;
use crate::scaffolding::is_scaffolding;

/// A trial that is cut short has seen enough after so much work.
const ENOUGH: Duration = Duration::from_millis(500);
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

/// A kind of program with less of the work than this is not worth a profile.
const LEAST_PART: f64 = 0.05;

/// For how long each profiler's programs were seen running. `None` is for other interpreters.
#[derive(Default)]
pub(crate) struct Work(Vec<(Option<Profiler>, Duration)>);

impl Work {
    pub fn busiest(&self) -> Option<Profiler> {
        self.0.iter().max_by_key(|(_, time)| *time)?.0
    }

    /// The busiest that can see one of the `changed` files. A native library among the project's files that were
    /// `read` works inside another kind of program.
    pub fn best_for<'a>(
        &self,
        changed: &[String],
        mut read: impl Iterator<Item = &'a PathBuf>,
    ) -> Option<Profiler> {
        let least = self.0.iter().map(|(_, time)| *time).sum::<Duration>().mul_f64(LEAST_PART);
        let seen =
            self.0.iter().filter_map(|&(profiler, time)| Some((profiler?, time)).filter(|_| time >= least));
        let library =
            read.any(|file| has_extension(file, "so dylib node pyd")).then_some((PERF, Duration::ZERO));
        let languages = Vec::from_iter(changed.iter().filter_map(|path| Language::of(path.as_ref())));
        let suited =
            seen.chain(library).filter(|(profiler, _)| languages.iter().any(|&it| profiler.sees(it)));
        Some(suited.max_by_key(|(_, time)| *time)?.0)
    }
}

/// Watches a run with no profiler, to see which kind of program does the work.
pub(crate) struct Trial {
    pub work: Work,
    /// A native program that is not the user's counts for little.
    root: PathBuf,
    own_program: PathBuf,
    last_look: Instant,
    is_cut_short: bool,
    has_seen_enough: bool,
}

impl Trial {
    pub fn new(root: &Path, is_cut_short: bool) -> Self {
        Self {
            work: Work::default(),
            root: root.to_owned(),
            own_program: std::env::current_exe().unwrap_or_default(),
            last_look: Instant::now(),
            is_cut_short,
            has_seen_enough: false,
        }
    }

    fn look(&mut self, process: u32, time: Duration) -> Option<()> {
        let (program, words) = activity::program(process)?;
        // The supervisor's child is a copy of this program until it has started the command.
        if program == self.own_program {
            return None;
        }
        let is_own =
            program.starts_with(&self.root) && !program.iter().any(|folder| folder == "node_modules");
        let is_tool = |word: &String| is_scaffolding(word.split([' ', '.']).next().unwrap_or(word).as_ref());
        let (profiler, weight) = match ecosystems::named(&program_name(&program.to_string_lossy())) {
            // As `npm test`, or `python -m pip`.
            Some(Program::Known(_))
                if words
                    .iter()
                    .filter(|word| !word.starts_with('-'))
                    .take(2)
                    .any(|word| is_tool(&program_name(word)) && !self.root.join(word).is_file()) =>
            {
                return None;
            }
            _ if !is_own && is_scaffolding(&program) => return None,
            Some(Program::Known(profiler)) => (Some(profiler), 1.0),
            Some(Program::OtherInterpreter) => (None, 0.5),
            _ if is_own || program.to_string_lossy().contains("go-build") => (Some(PERF), 1.0),
            _ if !program.starts_with("/usr") => (Some(PERF), 0.05),
            _ => return None,
        };
        // A program that only waits is still better than none.
        let weight = weight * if activity::is_running(process) { 1.0 } else { 0.01 };
        let Work(work) = &mut self.work;
        let at = work.iter().position(|(known, _)| *known == profiler).unwrap_or_else(|| {
            work.push((profiler, Duration::ZERO));
            work.len() - 1
        });
        work[at].1 += time.mul_f64(weight);
        self.has_seen_enough |= self.is_cut_short && (work[at].1 > ENOUGH || activity::is_listening(process));
        Some(())
    }
}

impl Companion for Trial {
    fn attend(&mut self, program: &Child) -> Result<bool, Error> {
        if self.last_look.elapsed() >= BETWEEN_LOOKS {
            let time = std::mem::replace(&mut self.last_look, Instant::now()).elapsed();
            // The first process is the supervisor.
            activity::processes(&[program.id()])
                .into_iter()
                .skip(1)
                .for_each(|it| self.look(it, time).unwrap_or_default());
        }
        Ok(false)
    }

    fn has_seen_enough(&self) -> bool {
        self.has_seen_enough
    }
}
