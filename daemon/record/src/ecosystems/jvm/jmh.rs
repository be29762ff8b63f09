//! The benchmarks of JMH. Each one, with each set of its parameters, is a step of its own.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use flameline_model::{CaseKind, Usage};
use serde::Deserialize;

use crate::Error;
use crate::cases::{Definition, Plan, Reported};
use crate::command::{CommandLine, take_option};
use crate::side::Side;
use crate::steps::{Harness, Step, as_if_alone, printed_by};

const MAIN_CLASS: &str = "org.openjdk.jmh.Main";
/// A jar of benchmarks holds a file of this name.
const SIGN: &str = "META-INF/BenchmarkList";
/// JMH refuses an option that is given twice, so the user's values for these are removed.
const REPLACED: [&str; 12] = ["-f", "-wf", "-i", "-r", "-wi", "-w", "-tu", "-foe", "-rf", "-rff", "-o", "-p"];
/// Both sides get the same time, since the compiler and a growing heap need time more than rounds.
const WARM_UPS: u32 = 15;
const ITERATIONS: u32 = 5;
const ITERATION_MS: u32 = 100;
/// The system maps a new page when it is first used. Without this, a heap that has just grown slows every round for
/// seconds. With it, the pause falls into one iteration.
const PRE_TOUCH: &str = "-XX:+AlwaysPreTouch ";

struct Benchmark {
    /// With its package and class.
    method: String,
    /// Each is `name=value`.
    parameters: Vec<String>,
}

struct Fork {
    name: String,
    method: String,
    root: PathBuf,
    results: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    mode: String,
    primary_metric: Metric,
}

#[derive(Deserialize)]
struct Metric {
    score: f64,
}

/// Empty for any other command than JMH's own.
pub(super) fn steps(side: &Side) -> Result<Vec<Step>, Error> {
    let Some(at) = options_start(&side.command) else { return Ok(Vec::new()) };
    let mut command = side.command.clone();
    // With `-o`, the list would go to the user's file.
    let mut options = command.words.split_off(at);
    take_option(&mut options, "-o");
    let listed = printed_by(command.whole()?.args(&options).arg("-lp"))?;
    REPLACED.iter().for_each(|flag| while take_option(&mut options, flag).is_some() {});
    let results = side.scratch().join("jmh.json");
    options.extend(["-f", "1", "-wf", "0", "-tu", "ms", "-foe", "false", "-rf", "json"].map(String::from));
    let counts =
        [("-wi", WARM_UPS), ("-i", ITERATIONS)].map(|(flag, count)| [flag.into(), count.to_string()]);
    let times = ["-w", "-r"].map(|flag| [flag.into(), format!("{ITERATION_MS}ms")]);
    options.extend([counts, times].into_iter().flatten().flatten());
    // JMH's own options for this would replace those of the benchmark's `@Fork`.
    let mut for_forks = OsString::from(PRE_TOUCH);
    for_forks.extend(command.variable("JAVA_TOOL_OPTIONS"));
    command.env.insert("JAVA_TOOL_OPTIONS".into(), for_forks);
    command.words.extend(options.into_iter().chain(["-rff".into(), results.display().to_string()]));
    let step = |Benchmark { method, parameters }| {
        let mut command = command.clone();
        // Leaving out all others works whatever the user's own patterns include.
        command.words.extend(["-e".into(), format!(r"^(?!\Q{method}\E$)")]);
        command.words.extend(parameters.iter().flat_map(|it| ["-p".into(), it.clone()]));
        let name = match parameters.is_empty() {
            true => method.clone(),
            false => format!("{method} ({})", parameters.join(", ")),
        };
        Step::with(command, Fork { name, method, root: side.root.clone(), results: results.clone() })
    };
    Ok(benchmarks(&listed).into_iter().map(step).collect())
}

/// The place of the first word that JMH gets.
fn options_start(command: &CommandLine) -> Option<usize> {
    let words = Some(&command.words).filter(|_| command.program_name() == "java")?;
    let has_benchmarks = |jar: &String| {
        let bytes = fs::read(command.folder.join(jar)).unwrap_or_default();
        memchr::memmem::find(&bytes, SIGN.as_bytes()).is_some()
    };
    let is_program =
        |pair: &[String]| pair[1] == MAIN_CLASS || (pair[0] == "-jar" && has_benchmarks(&pair[1]));
    words.windows(2).position(is_program).map(|at| at + 2)
}

/// Reads what `-lp` prints: each method, and below it a line like `  param "size" = {1, 10}` for each parameter.
fn benchmarks(listed: &str) -> Vec<Benchmark> {
    let mut methods: Vec<Vec<Benchmark>> = Vec::new();
    for line in listed.lines().skip_while(|line| !line.starts_with("Benchmarks:")).skip(1) {
        let parameter =
            line.strip_prefix("  param \"").and_then(|it| it.strip_suffix('}')?.split_once("\" = {"));
        match (parameter, methods.last_mut()) {
            (Some((name, values)), Some(sets)) => {
                let with_each_value = |set: Benchmark| {
                    values.split(", ").map(move |value| Benchmark {
                        method: set.method.clone(),
                        parameters: [&set.parameters[..], &[format!("{name}={value}")]].concat(),
                    })
                };
                *sets = sets.drain(..).flat_map(with_each_value).collect();
            }
            _ if line.is_empty() => {}
            _ => methods.push(vec![Benchmark { method: line.to_owned(), parameters: Vec::new() }]),
        }
    }
    methods.into_iter().flatten().collect()
}

impl Harness for Fork {
    fn following(&self, command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        (!plan.left_out.contains(&self.name)).then_some(command)
    }

    fn cases(&self, _: &str, usage: &Usage) -> Vec<Reported> {
        let saved = fs::read(&self.results).unwrap_or_default();
        let _ = fs::remove_file(&self.results);
        // One that failed has no outcome, and one with several modes has one for each.
        let outcome =
            serde_json::from_slice::<Vec<Outcome>>(&saved).ok().and_then(|all| all.into_iter().next());
        let (class, method) = self.method.rsplit_once('.').unwrap_or_default();
        vec![Reported {
            passed: outcome.is_some(),
            ms: outcome.as_ref().map(|it| as_if_alone(it.ms(), usage)),
            own_rounds: outcome.as_ref().and_then(Outcome::rounds),
            definition: Some(Definition::of_java(&self.root, class, method)),
            ..Reported::new(CaseKind::Benchmark, &self.name, self.name.clone())
        }]
    }

    fn chooses_rounds_of(&self) -> Option<&str> {
        Some(&self.name)
    }
}

impl Outcome {
    /// Of one round.
    fn ms(&self) -> f64 {
        let score = self.primary_metric.score;
        if self.mode == "thrpt" { 1.0 / score } else { score }
    }

    /// `None` for a single shot, which does the same work whatever time it is given.
    fn rounds(&self) -> Option<f64> {
        // An iteration finishes the round that it has begun.
        (self.mode != "ss")
            .then(|| f64::from(WARM_UPS + ITERATIONS) * (f64::from(ITERATION_MS) / self.ms()).max(1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_set_of_parameters_is_a_benchmark() {
        let listed = "A banner\nBenchmarks: \nshop.B.sorts\n  param \"size\" = {1, 10}\n  param \"kind\" = {a, b}\nshop.B.adds\n";
        let names =
            benchmarks(listed).into_iter().map(|it| format!("{} {}", it.method, it.parameters.join(" ")));
        let sorts = ["size=1 kind=a", "size=1 kind=b", "size=10 kind=a", "size=10 kind=b"];
        let sorts = sorts.iter().map(|it| format!("shop.B.sorts {it}"));
        assert_eq!(Vec::from_iter(names), Vec::from_iter(sorts.chain(["shop.B.adds ".into()])));
    }

    #[test]
    fn every_mode_gives_the_time_of_a_round() {
        let read = |mode: &str| {
            let text = format!(r#"{{"mode":"{mode}","primaryMetric":{{"score":4.0}}}}"#);
            let outcome: Outcome = serde_json::from_str(&text).unwrap();
            (outcome.ms(), outcome.rounds())
        };
        // Twenty iterations of 100 ms, with the warm-up.
        assert_eq!(
            ["thrpt", "avgt", "ss"].map(read),
            [(0.25, Some(8000.0)), (4.0, Some(500.0)), (4.0, None)]
        );
    }
}
