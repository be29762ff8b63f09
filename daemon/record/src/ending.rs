//! Commands that end with another code than 0, as a linter does that has findings.
//!
//! Such a command is measured if every run of both sides gives the same code. But a run that stops early is also a
//! short one, so it must not be taken for a fast one.

use std::path::Path;

use crate::command::CommandLine;
use crate::process::Exit;
use crate::scaffolding::is_among;

/// What runtimes print when a program dies of an exception, a panic or a signal. A long stack trace leaves only its
/// frames in view.
const CRASHES: [&str; 13] = [
    "traceback (most recent call last)",
    "\n  file \"",
    "\n    at ",
    "\n\tat ",
    "\n\tfrom ",
    "\nnode.js v",
    "exception in thread",
    "panicked at",
    " +0x",
    "fatal error",
    "segmentation fault",
    "core dumped",
    "\nsyntaxerror:",
];
/// A shell gives this code and those above it for a program that it could not start, or that a signal ended.
const FIRST_SHELL_CODE: i32 = 126;
/// The words of commands that run tests.
const SUITES: [&str; 9] =
    ["test", "tests", "pytest", "unittest", "jest", "vitest", "mocha", "nextest", "ctest"];

/// The code of a program that chose to end with it. `None` for one that crashed.
pub(crate) fn chosen_code(exit: &Exit) -> Option<i32> {
    exit.status
        .code()
        .filter(|&code| code == 0 || ((1..FIRST_SHELL_CODE).contains(&code) && !exit.mentions(&CRASHES)))
}

/// A sentence if the sides may have done different work before they gave the same code. Each comes with its root.
pub(crate) fn blind_spot(
    command: &CommandLine,
    sides: [(&Exit, &Path); 2],
    seems_faster: bool,
) -> Option<String> {
    if runs_suite(command) {
        return Some(
            "Tests fail on both sides, so they may not have done the same work. Leave those tests out".into(),
        );
    }
    let [old, new] = sides.map(|(exit, root)| {
        // Times and line numbers differ between any two runs or versions.
        exit.last_lines
            .replace(&*root.to_string_lossy(), "")
            .replace(|letter: char| letter.is_ascii_digit(), "")
    });
    (seems_faster && (old != new || old.trim().is_empty())).then(|| {
        format!(
            "Both sides fail ({}), and their output does not show that they got equally far",
            sides[0].0.status
        )
    })
}

/// By its program, its options and what it is first told to do. A later word may be a folder that a linter checks.
fn runs_suite(command: &CommandLine) -> bool {
    let leads_on = |word: &&String| word.starts_with('-') || is_among("run exec clean python python3", word);
    let leading = command.arguments().iter().take_while(leads_on).count();
    let mut words = command.arguments().iter().take(leading + 1).cloned().chain([command.program_name()]);
    words.any(|word| word.split(['/', ':', '-', '.', '_']).any(|part| SUITES.contains(&part)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suite_is_told_from_a_linter_that_checks_its_folder() {
        let runs = |text: &str| runs_suite(&CommandLine::new(&[text.into()], ".".as_ref()).unwrap());
        assert!(
            ["npm run test:unit", "node --test", "uv run python -m pytest", "mvn clean test", "jest"]
                .into_iter()
                .all(runs)
        );
        assert!(!["eslint src test", "npx eslint test", "ruff check tests"].into_iter().any(runs));
    }
}
