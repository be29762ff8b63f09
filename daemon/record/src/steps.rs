//! The programs that make up one run of a side.
//!
//! Go repeats a benchmark for a fixed time, so a slower one merely gets fewer rounds. Here each benchmark is given the
//! same number of rounds on both sides.

use std::time::Duration;

use crate::command::CommandLine;

/// Unless the user gives a time, the benchmarks of a run share this...
const ALL: Duration = Duration::from_secs(5);
/// ...but each has from this much to Go's own default.
const EACH: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];

/// One program of a run.
#[derive(Clone)]
pub(crate) struct Step {
    pub command: CommandLine,
    pub benchmark: Option<Benchmark>,
}

#[derive(Clone)]
pub(crate) struct Benchmark {
    /// Its package's folder, and its name.
    pub id: (String, String),
    pub nanoseconds_a_round: f64,
    /// For how long the user wants it run.
    pub time: Option<Duration>,
    /// The argument that makes it run so many rounds.
    pub with_rounds: fn(u64) -> String,
}

impl Step {
    pub fn plain(command: CommandLine) -> Self {
        Self { command, benchmark: None }
    }
}

/// Each side's programs for a run. Also gives the benchmarks that are left out, since a side lacks them.
pub(crate) fn same_work(sides: &[&[Step]]) -> (Vec<Vec<CommandLine>>, Vec<String>) {
    let benchmarks =
        |steps: &&[Step]| steps.iter().filter_map(|step| step.benchmark.clone()).collect::<Vec<_>>();
    let all: Vec<_> = sides.iter().map(benchmarks).collect();
    let share = (ALL / all[0].len().max(1) as u32).clamp(EACH[0], EACH[1]);
    let mut left_out = Vec::new();
    let mut command = |Step { command, benchmark }: &Step| {
        let (mut command, Some(Benchmark { id, time, with_rounds, .. })) = (command.clone(), benchmark)
        else {
            return Some(command.clone());
        };
        let speeds =
            all.iter().map(|side| Some(side.iter().find(|other| other.id == *id)?.nanoseconds_a_round));
        let Some(speeds) = speeds.collect::<Option<Vec<f64>>>() else {
            left_out.push(id.1.clone());
            return None;
        };
        let rounds = time.unwrap_or(share).as_nanos() as f64 / speeds.into_iter().fold(0.1, f64::max);
        command.words.insert(1, with_rounds(rounds.ceil().clamp(1.0, 1e9) as u64));
        Some(command)
    };
    let commands = sides.iter().map(|steps| steps.iter().filter_map(&mut command).collect()).collect();
    (commands, left_out)
}
