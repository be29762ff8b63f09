//! Running the binary in a folder of its own.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_flameline");

/// 200 in all. `parse` has 40 self and 80 inclusive.
pub const BEFORE: &str =
    "main;parse (src/parse.js:12) 40\nmain;parse (src/parse.js:12);lex 40\nmain;draw 100\nmain;old 20\n";

/// 250 in all, 10 of them unattributed. `parse` has 100 self and 150 inclusive.
pub const AFTER: &str =
    "main;parse (src/parse.js:12) 100\nmain;parse (src/parse.js:12);lex 50\nmain;draw 85\nmain;new 5\n 10\n";

pub struct Sandbox {
    folder: TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self { folder: tempfile::tempdir().unwrap() };
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    /// Holds [`BEFORE`] as `a` and [`AFTER`] as `b`.
    pub fn with_sides() -> Self {
        Self::with(&[("a", BEFORE), ("b", AFTER)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Any program, run in the folder and blind to the terminal and the credentials of whoever runs the tests.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        let personal = ["COLUMNS", "NO_COLOR", "CLICOLOR", "FLAMELINE_LOG", "FLAMELINE_PYROSCOPE"];
        for (name, _) in std::env::vars_os() {
            if personal.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command
    }

    /// `flameline` with the words of `line`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    pub fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Outcome {
        let mut command = self.command(line);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // It may rightly refuse before it has read everything.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child.wait_with_output().unwrap().into()
    }

    /// A line of `sh`, in which `flameline` is the binary.
    pub fn shell(&self, line: &str) -> Command {
        let others = std::env::var_os("PATH").unwrap_or_default();
        let folders =
            Path::new(BINARY).parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&others));
        let mut command = self.program("sh");
        command.args(["-c", line]).env("PATH", std::env::join_paths(folders).unwrap());
        command
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// The output of a command that succeeded.
    #[track_caller]
    pub fn text(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// Checks for exit code 2, no output, and a message that holds `expected`.
    #[track_caller]
    pub fn assert_refused(&self, expected: &str) {
        assert!(self.code == Some(2) && self.stdout.is_empty(), "{self:?}");
        assert!(self.stderr.contains(expected), "expected {expected:?} in {:?}", self.stderr);
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A page of the manual.
pub fn page(name: &str) -> String {
    fs::read_to_string(repository("docs").join(name)).unwrap()
}

/// What stands between backticks.
pub fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

pub fn keys(object: &Value) -> BTreeSet<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

/// The program that `FLAMELINE_<NAME>` names, or else the one on PATH. Without it a test is skipped, except in CI.
pub fn tool(name: &str) -> Option<PathBuf> {
    let variable = format!("FLAMELINE_{}", name.to_uppercase());
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let on_path = || {
        std::env::split_paths(&std::env::var_os("PATH")?)
            .map(|folder| folder.join(&file))
            .find(|path| path.is_file())
    };
    let found = std::env::var_os(&variable).map(PathBuf::from).or_else(on_path);
    if found.is_none() {
        assert_ne!(std::env::var("CI").as_deref(), Ok("true"), "CI needs {name}");
        println!("Skipped a test that needs {name} (on PATH, or {variable})");
    }
    found
}

/// One key of each of a report's functions.
pub fn column(report: &Value, key: &str) -> Value {
    report["functions"].as_array().unwrap().iter().map(|function| function[key].clone()).collect()
}

#[track_caller]
pub fn function<'a>(report: &'a Value, name: &str) -> &'a Value {
    let functions = report["functions"].as_array().unwrap();
    functions
        .iter()
        .find(|function| function["name"] == name)
        .unwrap_or_else(|| panic!("no {name} in {report}"))
}

/// Lines with each run of spaces made one, so that a test does not depend on the widths of columns.
pub fn squeezed(text: &str) -> Vec<String> {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Stacks over a few one-letter names, with their weights.
pub fn stacks() -> impl Strategy<Value = Vec<(Vec<String>, u32)>> {
    prop::collection::vec((prop::collection::vec("[a-d]", 1..7), 1..500_u32), 1..25)
}

pub fn folded(stacks: &[(Vec<String>, u32)]) -> String {
    stacks.iter().map(|(names, weight)| format!("{} {weight}\n", names.join(";"))).collect()
}
