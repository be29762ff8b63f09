//! The tests of a program that has Rust's own harness.

use std::path::PathBuf;

use flameline_model::{CaseKind, Usage};

use crate::cases::{Definition, Plan, Reported};
use crate::command::CommandLine;
use crate::steps::{Harness, Step, scoped};

/// A program that has the harness holds this text.
pub(super) const SIGN: &str = "RUST_TEST_THREADS";

struct Tests {
    scope: String,
    folder: PathBuf,
}

pub(super) fn step(mut command: CommandLine, scope: String) -> Step {
    command.words.retain(|word| word != "--quiet" && word != "-q");
    command.words.extend(["-Zunstable-options", "--report-time"].map(String::from));
    // Any value lets the harness take those options. To a compiler that a test starts, this one only names a crate.
    if command.variable("RUSTC_BOOTSTRAP").is_none() {
        command.env.insert("RUSTC_BOOTSTRAP".into(), "flameline".into());
    }
    let folder = command.folder.clone();
    Step::with(command, Tests { scope, folder })
}

impl Harness for Tests {
    fn following(&self, mut command: CommandLine, plan: &Plan) -> Option<CommandLine> {
        let prefix = scoped(&self.scope, "");
        let skipped = Vec::from_iter(plan.left_out.iter().filter_map(|name| name.strip_prefix(&prefix)));
        if !skipped.is_empty() {
            // `--exact` holds for the user's own filters too, so what those chose is named one by one.
            let kept = plan
                .kept
                .get(&self.scope)
                .into_iter()
                .flatten()
                .filter_map(|name| name.strip_prefix(&prefix));
            command.words.retain(|word| word != "--exact");
            let skips = skipped.into_iter().flat_map(|name| ["--skip", name]);
            command.words.extend(["--exact"].into_iter().chain(skips).chain(kept).map(String::from));
        }
        (!plan.left_out_groups.contains(&self.scope)).then_some(command)
    }

    /// What a test prints may come between its name and its outcome.
    fn cases(&self, output: &str, _: &Usage) -> Vec<Reported> {
        let (mut name, mut cases) = (None, Vec::new());
        for line in output.lines() {
            let named = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ..."));
            name = named.map(|(name, _)| name.trim_end_matches(" - should panic")).or(name);
            let Some((before, seconds)) = line.strip_suffix("s>").and_then(|it| it.rsplit_once(" <")) else {
                continue;
            };
            let (Some(name), Ok(seconds)) = (name.take(), seconds.parse::<f64>()) else { continue };
            let function = name.rsplit("::").next().unwrap_or(name).to_owned();
            cases.push(Reported {
                passed: before.ends_with("ok"),
                ms: Some(1e3 * seconds),
                resolution_ms: 1.0,
                definition: Some(Definition::Named {
                    function,
                    folder: self.folder.clone(),
                    ending: ".rs".into(),
                }),
                ..Reported::new(CaseKind::Test, &self.scope, scoped(&self.scope, name))
            });
        }
        cases
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outcomes_are_read_around_a_tests_own_output() {
        let printed = "test a::b ... ok <0.250s>\ntest c ... ignored\ntest d - should panic ... hello\nFAILED <0.002s>\n";
        let cases = Tests { scope: "shop".into(), folder: ".".into() }.cases(printed, &Usage::default());
        assert_eq!(
            Vec::from_iter(cases.iter().map(|it| (&*it.name, it.passed, it.ms.unwrap()))),
            [("shop: a::b", true, 250.0), ("shop: d", false, 2.0)]
        );
    }
}
