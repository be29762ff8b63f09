//! Commands that end with another code than 0, as a linter does that has findings.
//!
//! Such a command is measured if every run of both sides gives the same code. But a run that stops early is also a
//! short one, so it must not be taken for a fast one.

use std::path::Path;

use crate::command::CommandLine;
use crate::process::Exit;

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
    let is_suite = |word: &String| word.split(['/', ':', '-', '.', '_']).any(|part| SUITES.contains(&part));
    let runs_suite = command
        .words
        .iter()
        .take(4)
        .filter(|word| !word.contains('/') || **word == command.words[0])
        .any(is_suite);
    if runs_suite {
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
