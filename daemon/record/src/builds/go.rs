//! `go run` and `go test`.

use std::sync::Arc;

use super::Runner;
use super::cargo::take_option;
use crate::command::CommandLine;
use crate::side::Side;
use crate::{Error, Observer};

/// Set for the runner.
pub(super) const COPY_PROGRAMS: &str = "FLAMELINE_COPY_PROGRAMS";

/// Where the subcommand stands among the arguments.
pub(super) fn action(command: &CommandLine) -> Option<usize> {
    let at = after_folder(command.arguments(), 0);
    let is_run = command.arguments().get(at).is_some_and(|action| action == "run" || action == "test");
    (command.program_name() == "go" && is_run).then_some(at)
}

pub(crate) fn is_test(command: &CommandLine) -> bool {
    action(command).is_some_and(|at| command.arguments()[at] == "test")
}

pub(super) fn programs(
    side: &Side,
    at: usize,
    observer: &Arc<dyn Observer>,
) -> Result<Vec<CommandLine>, Error> {
    let (words, runner) = (side.command.arguments(), Runner::new(side)?);
    let (before, after) = words.split_at(after_folder(words, at + 1));
    let mut after = after.to_vec();
    // Go has quotes, but no escapes.
    let quoted = runner
        .words()?
        .map(|word| if word.contains('\'') { format!("\"{word}\"") } else { format!("'{word}'") });
    // Go leaves the symbols out of a program that it is only going to run, and what was inlined into its `main`.
    let debug = [("-ldflags", "-s=false -w=false"), ("-gcflags", "-dwarf=true")]
        .map(|(flag, ours)| format!("{flag}={} {ours}", take_option(&mut after, flag).unwrap_or_default()));
    let mut go = side.command.launch()?;
    go.args(before).args(["-exec", &quoted.join(" ")]).args(debug).args(after);
    go.env(COPY_PROGRAMS, "1");
    let mut programs = runner.programs(go, side, observer)?;
    programs.sort_by(|a, b| a.folder.cmp(&b.folder));
    for program in &mut programs {
        // The log is for Go's cache of results, in a folder that has gone.
        program.words.retain(|word| !word.starts_with("-test.testlogfile="));
        program.env.remove(COPY_PROGRAMS);
    }
    Ok(programs)
}

/// `-C DIR` must come before any other flag.
fn after_folder(words: &[String], start: usize) -> usize {
    match words.get(start) {
        Some(flag) if flag == "-C" => words.len().min(start + 2),
        Some(flag) if flag.starts_with("-C=") => start + 1,
        _ => start,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_action_follows_the_folder() {
        let at = |text: &str| action(&CommandLine::new(&[text.into()], ".".as_ref()).unwrap());
        assert_eq!(
            ["go test -bench .", "go -C api run .", "go build test"].map(at),
            [Some(0), Some(2), None]
        );
    }
}
