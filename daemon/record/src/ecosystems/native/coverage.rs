//! Rust's counts, from its compiler's source-based coverage. Only the workspace's own crates are compiled again.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::{env, fs, io};

use llvm_profparser::coverage::coverage_mapping::read_object_file;
use llvm_profparser::instrumentation_profile::types::InstrumentationProfile;
use llvm_profparser::{Counter, CounterType, ExprKind, FunctionRecordV3, RegionKind, merge_profiles};

use super::cargo::{IS_WRAPPER, Settings, counted_folder};
use super::nextest;
use crate::collector::files_in;
use crate::error::{At, Error};
use crate::instrument::{FileTally, Instrument, Tally};
use crate::request::Observer;
use crate::run::Run;
use crate::side::Side;
use crate::steps::Step;

pub(super) struct Coverage;

/// If this process was started as Cargo's wrapper of `rustc`, compiles with counters and gives the outcome.
pub(crate) fn act_as_rustc() -> Option<io::Result<ExitCode>> {
    env::var_os(IS_WRAPPER)?;
    let mut words = env::args_os().skip(1);
    let mut rustc = Command::new(words.next()?);
    rustc.args(words).env_remove(IS_WRAPPER);
    // A macro or a build script runs within the build, which is not counted.
    if !rustc
        .get_args()
        .any(|word| word == "proc-macro" || word.to_string_lossy().starts_with("build_script_"))
    {
        rustc.arg("-Cinstrument-coverage");
    }
    Some(rustc.status().map(|status| ExitCode::from(u8::from(!status.success()))))
}

impl Instrument<Tally> for Coverage {
    fn builds(&self, _: &Side) -> bool {
        true
    }

    fn build(&self, side: &Side, observer: &Arc<dyn Observer>) -> Result<Vec<Step>, Error> {
        super::built_by_cargo(side, Settings::Counted, true, observer)
    }

    fn measure(&self, run: &Run) -> Result<Tally, Error> {
        run.each_step(|step| {
            let mut command = step.whole()?;
            // The processes of one program add their counts to one file.
            command.env("LLVM_PROFILE_FILE", run.scratch.join("%m.profraw"));
            run.finish(command, &mut ())
        })?;
        // A file that no program holds may be a macro's or a build script's, so nothing is known of it.
        let mut tally = Tally::new(Box::new(|_| false));
        let (empty, written): (Vec<_>, Vec<_>) = files_in(run.scratch, "profraw")
            .into_iter()
            .partition(|it| it.metadata().is_ok_and(|it| it.len() == 0));
        tally.is_partial = !empty.is_empty();
        let profile = merge_profiles(&written).at(run.scratch)?;
        let version = profile
            .version()
            .ok_or_else(|| Error::Profiler("the program wrote no counts. It must end by itself".into()))?;

        // Several programs may hold one function, whose counts are then already added up.
        let mut seen = HashSet::new();
        for mapping in programs(run).iter().filter_map(|path| read_object_file(path, version).ok()) {
            let mut files = HashMap::new();
            for function in
                mapping.cov_fun.iter().filter(|it| seen.insert((it.header.name_hash, it.header.fn_hash)))
            {
                let list = function.header.filenames_ref;
                let paths = files.entry(list).or_insert_with(|| mapping.get_files_from_id(list));
                for (file, counted) in regions(function, &profile) {
                    if let Some(path) = paths.get(file) {
                        tally.add(path, counted);
                    }
                }
            }
        }
        Ok(tally)
    }
}

/// The run's own programs, and those of the workspace that its tests may start.
fn programs(run: &Run) -> BTreeSet<PathBuf> {
    let inside = |folder: &Path| {
        Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()))
    };
    // They lie in the folder of a profile, which may lie in that of a target.
    let profiles =
        inside(&counted_folder(run.side)).into_iter().flat_map(|it| inside(&it).into_iter().chain([it]));
    let named = run
        .steps
        .iter()
        .flat_map(|step| step.words.iter().map(PathBuf::from).chain(nextest::test_programs(step)));
    let built = profiles.flat_map(|folder| inside(&folder)).chain(named);
    built.filter(|path| run.side.has_built(path) && path.is_file()).collect()
}

/// One function's counts, by the index of each file in its list.
fn regions(function: &FunctionRecordV3, profile: &InstrumentationProfile) -> HashMap<usize, FileTally> {
    let record = profile
        .find_record_by_hash(function.header.name_hash)
        .filter(|it| it.hash == Some(function.header.fn_hash));
    let mut counts =
        Counts { function, counters: record.map_or(&[], |it| it.counts()), known: HashMap::new() };
    let mut files = HashMap::<_, FileTally>::new();
    for region in function.regions.iter().filter(|it| it.kind == RegionKind::Code) {
        let place = [region.loc.line_start, region.loc.column_start, region.loc.line_end].map(|it| it as u32);
        files.entry(region.file_id).or_default().note_block(place, counts.of(region.count).max(0) as u64);
    }
    files
}

/// Most regions have no counter of their own, but a sum or a difference of others.
struct Counts<'a> {
    function: &'a FunctionRecordV3,
    counters: &'a [u64],
    /// By expression.
    known: HashMap<u64, i64>,
}

impl Counts<'_> {
    fn of(&mut self, counter: Counter) -> i64 {
        match counter.kind {
            CounterType::Zero => 0,
            CounterType::ProfileInstrumentation => {
                self.counters.get(counter.id as usize).map_or(0, |&it| it as i64)
            }
            CounterType::Expression(_) if self.known.contains_key(&counter.id) => self.known[&counter.id],
            CounterType::Expression(kind) => {
                let Some(expression) = self.function.expressions.get(counter.id as usize) else { return 0 };
                let (left, right) = (self.of(expression.lhs), self.of(expression.rhs));
                *self.known.entry(counter.id).or_insert(if kind == ExprKind::Add {
                    left + right
                } else {
                    left - right
                })
            }
        }
    }
}
