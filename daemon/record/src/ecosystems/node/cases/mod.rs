//! The scripts that report the cases of Node's test runners and of tinybench.

use std::ffi::OsString;
use std::fs;
use std::process::Command;

use crate::Error;
use crate::ecosystems::v8::CASES_FOLDER;
use crate::error::At;
use crate::run::Run;

const SCRIPTS: [(&str, &str); 6] = [
    ("index.cjs", include_str!("index.cjs")),
    ("report.cjs", include_str!("report.cjs")),
    ("node-test.cjs", include_str!("node-test.cjs")),
    ("jest.cjs", include_str!("jest.cjs")),
    ("vitest.cjs", include_str!("vitest.cjs")),
    ("tinybench.cjs", include_str!("tinybench.cjs")),
];

/// Makes each Node of a compared run load the scripts, beside its other `options`.
pub(super) fn load(command: &mut Command, run: &Run, mut options: OsString) -> Result<(), Error> {
    if run.is_compared {
        let folder = run.scratch.join(CASES_FOLDER);
        fs::create_dir_all(&folder).at(&folder)?;
        SCRIPTS.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text)).at(&folder)?;
        options.push(format!(" --require {}", super::quoted(&folder.join(SCRIPTS[0].0))));
        if run.side.command.folder.ancestors().any(|folder| folder.join("node_modules/tinybench").exists()) {
            command.env("FLAMELINE_HAS_TINYBENCH", "1");
        }
    }
    if !options.is_empty() {
        command.env("NODE_OPTIONS", options);
    }
    Ok(())
}
