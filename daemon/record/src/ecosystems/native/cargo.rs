//! `cargo run`, `cargo test` and `cargo bench`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use cargo_config2::{Config, ResolveOptions};
use serde_json::json;

use crate::build_folder::{BuildFolder, target_folder};
use crate::command::{CommandLine, take_option};
use crate::ecosystems::runner::Runner;
use crate::error::At;
use crate::side::Side;
use crate::{Error, Observer};

/// Set while Cargo builds with this program as its wrapper of `rustc`.
pub(super) const IS_WRAPPER: &str = "FLAMELINE_WRAPS_RUSTC";
const TARGET_FLAGS: &str =
    "--lib --bin --bins --example --examples --test --tests --bench --benches --all-targets --doc";

/// Where the subcommand stands among the arguments, if the program is Cargo.
pub(super) fn subcommand(command: &CommandLine) -> Option<usize> {
    let words = command.arguments();
    let is_value = |at: usize| at > 0 && ["--config", "--color", "-C", "-Z"].contains(&&*words[at - 1]);
    let at = (0..words.len()).find(|&at| !words[at].starts_with(['-', '+']) && !is_value(at));
    at.filter(|_| command.program_name() == "cargo")
}

/// The same, if it is one that runs programs.
pub(super) fn action(command: &CommandLine) -> Option<usize> {
    subcommand(command).filter(|&at| ["run", "r", "test", "t", "bench"].contains(&&*command.arguments()[at]))
}

/// How the programs are compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Settings {
    AsTyped,
    WithDebugInformation,
    /// The same, and the workspace's own crates count their calls and lines.
    Counted,
}

/// The arguments that are not for the program.
fn own_arguments(command: &CommandLine) -> &[String] {
    command.arguments().split(|word| word == "--").next().unwrap_or_default()
}

/// Whether the command asks for another profile than Cargo's unoptimised default.
pub(super) fn is_optimised(command: &CommandLine) -> bool {
    let own = own_arguments(command);
    let profile = value_of(own, "--profile").or_else(|| value_of(own, "--cargo-profile"));
    action(command).is_some_and(|at| own[at] == "bench")
        || own.iter().any(|word| word == "--release" || word == "-r")
        || profile.is_some_and(|name| name != "dev" && name != "test")
}

/// A side that is built again keeps its folder, so that only what changed is compiled.
pub(super) fn take_build_folder(side: &mut Side) -> Result<(), Error> {
    if side.build_folder.is_none() {
        let target = match value_of(own_arguments(&side.command), "--target-dir") {
            Some(given) => side.typed.folder.join(given),
            None => {
                target_folder(&side.typed, value_of(side.typed.arguments(), "--manifest-path").as_deref())
                    .unwrap_or_else(|| side.scratch().to_owned())
            }
        };
        let checked_out = side.twin.as_ref().map(|_| side.created);
        side.build_folder = Some(BuildFolder::take(&target, &side.root, checked_out)?);
    }
    Ok(())
}

/// Cargo with its `first` arguments, set to build into the side's folder. The caller adds its `own` options, which name
/// a profile with `profile_option`.
pub(super) fn building(
    side: &Side,
    settings: Settings,
    first: &[String],
    own: &mut Vec<String>,
    profile_option: &str,
) -> Result<Command, Error> {
    take_option(own, "--target-dir");
    let mut folder = side.build_folder.as_ref().expect("the side has taken a folder").path.clone();
    let mut cargo = side.command.launch()?;
    cargo.args(first);
    if settings == Settings::AsTyped {
        folder.push("as-typed");
    } else {
        // Line tables alone would leave an inlined function without its module's name.
        let usual = ["dev", "release", "test", "bench"].map(String::from);
        for profile in usual.into_iter().chain(value_of(own, profile_option)) {
            cargo.args(["debug=1", "strip=false"].map(|it| format!("--config=profile.{profile}.{it}")));
        }
    }
    cargo.env("CARGO_TARGET_DIR", &folder).env("CARGO_BUILD_BUILD_DIR", &folder);
    if settings == Settings::Counted {
        // Cargo keeps what a wrapper compiled apart from the rest, so the dependencies are shared. Only the finished
        // programs would replace those that are timed.
        cargo.env("CARGO_TARGET_DIR", counted_folder(side));
        cargo.env("RUSTC_WORKSPACE_WRAPPER", std::env::current_exe().at("flameline")?).env(IS_WRAPPER, "1");
        cargo.env("LLVM_PROFILE_FILE", side.scratch().join("build-%m.profraw"));
    }
    Ok(cargo)
}

/// Where the programs that count are put.
pub(super) fn counted_folder(side: &Side) -> PathBuf {
    side.build_folder.as_ref().expect("the side has taken a folder").path.join("counted")
}

pub(super) fn programs(
    side: &Side,
    settings: Settings,
    at: usize,
    observer: &Arc<dyn Observer>,
) -> Result<Vec<CommandLine>, Error> {
    let (command, runner) = (side.command.clone(), Runner::new(side, "programs")?);
    let (before, after) = command.arguments().split_at(at + 1);
    let (own, for_program) =
        after.split_at(after.iter().position(|word| word == "--").unwrap_or(after.len()));
    let mut own = own.to_vec();
    let mut cargo = building(side, settings, before, &mut own, "--profile")?;
    let configured = Configured::new(&command, value_of(&own, "--target"))?;
    configured.replace_runner(&mut cargo, &runner.words()?);
    let chooses = |word: &String| TARGET_FLAGS.split(' ').any(|flag| word.split('=').next() == Some(flag));
    if before[at].starts_with('t') && !own.iter().any(chooses) {
        // All but the examples in the documentation, which are compiled anew each time.
        cargo.arg("--tests");
    }
    cargo.args(own).args(for_program);
    let mut programs = runner.programs(cargo, side, observer)?;
    for program in &mut programs {
        program.words.splice(..0, configured.runner.clone());
        // A test may start a Cargo of its own.
        if program.env.remove(IS_WRAPPER).is_some() {
            program.env.remove("RUSTC_WORKSPACE_WRAPPER");
        }
    }
    Ok(programs)
}

/// What Cargo's settings say of how programs are run.
struct Configured {
    triple: String,
    /// The project's own, which each run must still go through.
    runner: Vec<String>,
}

impl Configured {
    fn new(command: &CommandLine, target: Option<String>) -> Result<Self, Error> {
        let read = || {
            let variables =
                std::env::vars_os().chain(command.env.iter().map(|(name, it)| (name.into(), it.clone())));
            let config =
                Config::load_with_options(&command.folder, ResolveOptions::default().env(variables))?;
            let target = config.build_target_for_config(target)?.remove(0);
            let words = config
                .runner(&target)?
                .into_iter()
                .flat_map(|it| [it.path.into()].into_iter().chain(it.args));
            let runner = words.map(|word: OsString| word.to_string_lossy().into_owned()).collect();
            Ok(Self { triple: target.triple().to_owned(), runner })
        };
        read().map_err(|cause: cargo_config2::Error| {
            Error::Refused(format!("Cargo's settings cannot be read: {cause}"))
        })
    }

    /// A triple's runner goes before that of any `cfg`. Only the variable replaces one of any form, but Cargo splits it
    /// at spaces.
    fn replace_runner(&self, cargo: &mut Command, words: &[String]) {
        let variable = format!("CARGO_TARGET_{}_RUNNER", self.triple.to_uppercase().replace(['-', '.'], "_"));
        match words.iter().any(|word| word.contains(char::is_whitespace)) {
            true => cargo.env_remove(variable).arg(format!(
                "--config=target.'{}'.runner={}",
                self.triple,
                json!(words)
            )),
            false => cargo.env(variable, words.join(" ")),
        };
    }
}

fn value_of(words: &[String], flag: &str) -> Option<String> {
    take_option(&mut words.to_vec(), flag)
}
