//! The scripts that report the cases of Node's test runners and benchmark harnesses.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Error;
use crate::ecosystems::v8::CASES_FOLDER;
use crate::error::At;
use crate::run::Run;
use crate::side::Side;

const SCRIPTS: [(&str, &str); 8] = [
    ("index.cjs", include_str!("index.cjs")),
    ("report.cjs", include_str!("report.cjs")),
    ("node-test.cjs", include_str!("node-test.cjs")),
    ("jest.cjs", include_str!("jest.cjs")),
    ("vitest.cjs", include_str!("vitest.cjs")),
    ("tinybench.cjs", include_str!("tinybench.cjs")),
    ("mitata.cjs", include_str!("mitata.cjs")),
    ("yarn.cjs", include_str!("yarn.cjs")),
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
        let option = format!("--require {}", super::quoted(&folder.join(SCRIPTS[0].0)));
        options.push(format!(" {option}"));
        // Other projects keep their PATH, since a build tool may build again when it changes.
        #[cfg(unix)]
        if packages(run.side).next().is_some() {
            super::stand_in::install(command, &folder, &option).at(&folder)?;
        }
        command.env("FLAMELINE_HARNESSES", installed_harnesses(run.side).join(" "));
    }
    if !options.is_empty() {
        command.env("NODE_OPTIONS", options);
    }
    Ok(())
}

/// Benchmarks are often a package of their own, below the folder that the command runs in.
fn installed_harnesses(side: &Side) -> Vec<&'static str> {
    let above = side.command.folder.ancestors().map(Path::to_owned);
    let folders = Vec::from_iter(above.chain(packages(side)));
    let is_installed = |name: &&str| folders.iter().any(|it| it.join("node_modules").join(name).exists());
    HARNESSES.into_iter().filter(is_installed).collect()
}

/// The folders of the project that have a package.json.
fn packages(side: &Side) -> impl Iterator<Item = PathBuf> {
    side.files().iter().filter_map(|file| Some(side.root.join(file.strip_suffix("package.json")?)))
}
