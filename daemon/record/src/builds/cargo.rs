//! `cargo run`, `cargo test` and `cargo bench`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use flameline_workspace::recording::fingerprint;
use serde_json::{Value, json};

use super::Runner;
use crate::command::CommandLine;
use crate::error::At;
use crate::side::Side;
use crate::{Error, Observer};

const TARGET_FLAGS: &str =
    "--lib --bin --bins --example --examples --test --tests --bench --benches --all-targets --doc";

/// A target folder of one side's own, inside the user's. It is kept, so that dependencies are compiled once.
///
/// Cargo tells stale from fresh by time stamps alone. Two trees that share a folder therefore run each other's code.
pub(crate) struct BuildFolder {
    pub path: PathBuf,
    /// It is locked while the folder is in use, and its time stamp says when that ended.
    lock: File,
}

/// Where the subcommand stands among the arguments.
pub(super) fn action(command: &CommandLine) -> Option<usize> {
    let words = command.arguments();
    let is_value = |at: usize| at > 0 && ["--config", "--color", "-C", "-Z"].contains(&&*words[at - 1]);
    let at = (0..words.len()).find(|&at| !words[at].starts_with(['-', '+']) && !is_value(at))?;
    (command.program_name() == "cargo" && ["run", "r", "test", "t", "bench"].contains(&&*words[at]))
        .then_some(at)
}

pub(super) fn programs(
    side: &mut Side,
    at: usize,
    observer: &Arc<dyn Observer>,
) -> Result<Vec<CommandLine>, Error> {
    let (command, runner) = (side.command.clone(), Runner::new(side)?);
    let (before, after) = command.arguments().split_at(at + 1);
    let (own, for_program) =
        after.split_at(after.iter().position(|word| word == "--").unwrap_or(after.len()));
    let mut own = own.to_vec();
    let target = match take_option(&mut own, "--target-dir") {
        Some(given) => side.typed.folder.join(given),
        None => target_folder(&side.typed, value_of(side.typed.arguments(), "--manifest-path").as_deref())
            .unwrap_or_else(|| side.scratch().to_owned()),
    };
    let folder = side.build_folder.insert(BuildFolder::take(&target, side)?).path.clone();

    let mut cargo = command.launch()?;
    cargo.args(before).env("CARGO_TARGET_DIR", &folder).env("CARGO_BUILD_BUILD_DIR", &folder);
    cargo.arg(format!("--config=target.'cfg(all())'.runner={}", json!(runner.words()?)));
    // Line tables alone would leave an inlined function without its module's name.
    for profile in
        ["dev", "release", "test", "bench"].map(String::from).into_iter().chain(value_of(&own, "--profile"))
    {
        cargo.args(["debug=1", "strip=false"].map(|setting| format!("--config=profile.{profile}.{setting}")));
    }
    let chooses = |word: &String| TARGET_FLAGS.split(' ').any(|flag| word.split('=').next() == Some(flag));
    if before[at].starts_with('t') && !own.iter().any(chooses) {
        // All but the examples in the documentation, which are compiled anew each time.
        cargo.arg("--tests");
    }
    cargo.args(own).args(for_program);
    runner.programs(cargo, side, observer)
}

/// The user's target folder, if a checkout would build into it too.
pub(crate) fn shared_target_folder(command: &CommandLine, root: &Path) -> Option<PathBuf> {
    let mut folders = command.folder.ancestors();
    folders.find(|folder| folder.join("Cargo.toml").is_file())?;
    let is_set =
        ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"].iter().any(|name| command.variable(name).is_some());
    target_folder(command, None).filter(|target| is_set || !target.starts_with(root))
}

fn target_folder(command: &CommandLine, manifest: Option<&str>) -> Option<PathBuf> {
    let mut cargo = command.beside("cargo");
    cargo
        .args(["metadata", "--no-deps", "--format-version=1"])
        .args(manifest.map(|it| format!("--manifest-path={it}")));
    let metadata: Value = serde_json::from_slice(&cargo.output().ok()?.stdout).ok()?;
    Some(metadata["target_directory"].as_str()?.into())
}

impl BuildFolder {
    /// A checkout takes any folder whose last build is older than its own files, so that Cargo compiles them.
    fn take(target: &Path, side: &Side) -> Result<Self, Error> {
        let parent = target.join("flameline");
        fs::create_dir_all(&parent).at(&parent)?;
        let kind = match side.worktree {
            Some(_) => "checkout".to_owned(),
            None => format!("tree-{}", &fingerprint(side.root.as_os_str().as_encoded_bytes())[..8]),
        };
        for number in 1.. {
            let path = dunce::canonicalize(&parent).at(&parent)?.join(format!("{kind}-{number}"));
            let name = path.with_extension("lock");
            let (is_new, lock) =
                (!name.exists(), File::options().create(true).truncate(false).write(true).open(&name));
            let lock = lock.at(&name)?;
            let last_used =
                lock.metadata().and_then(|it| it.modified()).unwrap_or_else(|_| SystemTime::now());
            if (is_new || side.worktree.is_none() || last_used < side.created) && lock.try_lock().is_ok() {
                return Ok(Self { path, lock });
            }
        }
        unreachable!("numbers do not run out")
    }
}

impl Drop for BuildFolder {
    fn drop(&mut self) {
        let _ = self.lock.write_all(b"\n");
    }
}

fn value_of(words: &[String], flag: &str) -> Option<String> {
    take_option(&mut words.to_vec(), flag)
}

/// Removes `FLAG VALUE` or `FLAG=VALUE`, and gives the value.
pub(super) fn take_option(words: &mut Vec<String>, flag: &str) -> Option<String> {
    let at = words.iter().position(|word| word.split('=').next() == Some(flag))?;
    match words.remove(at).split_once('=') {
        Some((_, value)) => Some(value.to_owned()),
        None => (at < words.len()).then(|| words.remove(at)),
    }
}
