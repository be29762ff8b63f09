//! The scripts that report the cases of Node's test runners and benchmark harnesses.

use std::ffi::OsString;
use std::fs;
use std::process::Command;

use crate::Error;
use crate::ecosystems::v8::CASES_FOLDER;
use crate::error::At;
use crate::run::Run;

const SCRIPTS: [(&str, &str); 7] = [
    ("index.cjs", include_str!("index.cjs")),
    ("report.cjs", include_str!("report.cjs")),
    ("node-test.cjs", include_str!("node-test.cjs")),
    ("jest.cjs", include_str!("jest.cjs")),
    ("vitest.cjs", include_str!("vitest.cjs")),
    ("tinybench.cjs", include_str!("tinybench.cjs")),
    ("mitata.cjs", include_str!("mitata.cjs")),
];
/// Any program may use these, so their scripts are loaded wherever they are installed.
const HARNESSES: [&str; 2] = ["tinybench", "mitata"];

/// Makes each Node of a compared run load the scripts, beside its other `options`.
pub(super) fn load(command: &mut Command, run: &Run, mut options: OsString) -> Result<(), Error> {
    if run.is_compared {
        let folder = run.side.scratch().join(CASES_FOLDER);
        if !folder.exists() {
            fs::create_dir(&folder).at(&folder)?;
            SCRIPTS.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text)).at(&folder)?;
        }
        options.push(format!(" --require {}", super::quoted(&folder.join(SCRIPTS[0].0))));
        let folders = || run.side.command.folder.ancestors().map(|folder| folder.join("node_modules"));
        let installed = HARNESSES.into_iter().filter(|name| folders().any(|it| it.join(name).exists()));
        command.env("FLAMELINE_HARNESSES", Vec::from_iter(installed).join(" "));
    }
    if !options.is_empty() {
        command.env("NODE_OPTIONS", options);
    }
    Ok(())
}
