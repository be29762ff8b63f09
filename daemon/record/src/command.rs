//! The user's command, as one side runs it.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use flameline_formats::secrets::MASK;

use crate::Error;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct CommandLine {
    /// Never empty.
    pub words: Vec<String>,
    pub folder: PathBuf,
    /// Set on top of our own environment.
    pub env: BTreeMap<String, OsString>,
}

impl CommandLine {
    pub fn new(words: &[String], folder: &Path) -> Result<Self, Error> {
        let mut words = match words {
            [text] if !folder.join(text).is_file() => split(text, cfg!(windows))?,
            _ => words.to_vec(),
        };
        let assignments: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
        words.drain(..assignments.len());
        if words.is_empty() {
            return Err(Error::Refused("there is no command to record; give it after `--`".into()));
        }
        Ok(Self { words, folder: folder.to_owned(), env: assignments.into_iter().collect() })
    }

    pub fn arguments(&self) -> &[String] {
        &self.words[1..]
    }

    /// The program's name in lower case, with no folder and no Windows extension.
    pub fn program_name(&self) -> String {
        program_name(&self.words[0])
    }

    /// Looks the program up ourselves: the system would miss `npm.cmd` on Windows, and platforms differ in
    /// which folder a relative path starts from.
    pub fn program(&self) -> Result<PathBuf, Error> {
        let name = &self.words[0];
        which::which_in(name, self.variable("PATH"), &self.folder).map_err(|_| {
            let fault = if self.folder.join(name).is_file() { Error::NotRunnable } else { Error::NoProgram };
            fault(name.clone())
        })
    }

    /// The program, with no arguments yet.
    pub fn launch(&self) -> Result<Command, Error> {
        Ok(self.beside(self.program()?))
    }

    pub fn whole(&self) -> Result<Command, Error> {
        let mut command = self.launch()?;
        command.args(self.arguments());
        Ok(command)
    }

    pub fn variable(&self, name: &str) -> Option<OsString> {
        self.env.get(name).cloned().or_else(|| env::var_os(name))
    }

    /// Puts a folder in front of the PATH.
    pub fn search_first(&mut self, folder: &Path) {
        let path = self.variable("PATH").unwrap_or_default();
        let folders = [folder.to_owned()].into_iter().chain(env::split_paths(&path));
        self.env.extend(env::join_paths(folders).ok().map(|path| ("PATH".into(), path)));
    }

    /// Its words as a recording stores them. No list can say which options are secret, so a value is kept only if it
    /// is known to be harmless: a file, a subcommand or a small number.
    pub fn without_secrets(&self) -> Vec<String> {
        let is_word = |text: &str| {
            text.len() <= 24 && text.bytes().all(|it| it.is_ascii_lowercase() || b"-_:".contains(&it))
        };
        let is_harmless = |value: &str, option: &str| {
            let is_guarded =
                ["pass", "pin", "token", "key", "secret", "code"].iter().any(|it| option.contains(it));
            let is_number = value.len() <= 3 && value.parse::<u16>().is_ok();
            !is_guarded && (is_number || self.folder.join(value).exists())
        };
        let shown = |(at, word): (usize, &String)| {
            let before = at
                .checked_sub(1)
                .map(|at| &*self.words[at])
                .filter(|it| it.starts_with('-') && !it.contains('='));
            match word.split_once('=') {
                _ if at == 0 => word.clone(),
                Some((option, value)) if option.starts_with("--") && is_word(option) => {
                    format!("{option}={}", if is_harmless(value, option) { value } else { MASK })
                }
                _ if (word.starts_with("--") && is_word(word))
                    || (word.starts_with('-') && word.len() == 2) =>
                {
                    word.clone()
                }
                _ if at <= 2
                    && before.is_none_or(|it| it == "-m")
                    && !word.starts_with('-')
                    && is_word(word) =>
                {
                    word.clone()
                }
                _ if is_harmless(word, before.unwrap_or_default()) => word.clone(),
                _ => MASK.into(),
            }
        };
        self.words.iter().enumerate().map(shown).collect()
    }

    /// Any program, in this side's folder and environment.
    pub fn beside(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("PWD", &self.folder).envs(&self.env);
        command
    }

    /// Shell text, in this side's folder and environment.
    #[cfg(not(windows))]
    pub fn shell(&self, text: &str) -> Command {
        let mut command = self.beside("sh");
        command.args(["-c", text]);
        command
    }

    /// Shell text, in this side's folder and environment.
    #[cfg(windows)]
    pub fn shell(&self, text: &str) -> Command {
        use std::os::windows::process::CommandExt;
        let mut command = self.beside("cmd");
        // cmd does not undo the usual quoting. With /s it strips just the outer pair of quotes.
        command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{text}\""));
        command
    }

    pub fn text(&self) -> String {
        self.words.join(" ")
    }
}

pub(crate) fn program_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    let bare = [".exe", ".cmd", ".bat"].iter().find_map(|extension| name.strip_suffix(extension));
    bare.unwrap_or(&name).to_owned()
}

pub(crate) fn without_version(name: &str) -> &str {
    name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.' || letter == '-')
}

/// The program that a script's `#!` line names.
pub(crate) fn interpreter_of(script: &Path) -> Option<String> {
    let mut line = String::new();
    BufReader::new(File::open(script).ok()?.take(256)).read_line(&mut line).ok()?;
    let words = line.strip_prefix("#!")?.split_whitespace();
    words.filter(|word| !word.starts_with('-')).map(program_name).find(|name| name != "env")
}

/// Removes `FLAG VALUE` or `FLAG=VALUE`, and gives the value.
pub(crate) fn take_option(words: &mut Vec<String>, flag: &str) -> Option<String> {
    let at = words.iter().position(|word| word.split('=').next() == Some(flag))?;
    match words.remove(at).split_once('=') {
        Some((_, value)) => Some(value.to_owned()),
        None => (at < words.len()).then(|| words.remove(at)),
    }
}

/// `NAME=value`, as a shell takes it in front of a program.
fn assignment(word: &str) -> Option<(String, OsString)> {
    let (name, value) = word.split_once('=')?;
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_name.then(|| (name.to_owned(), value.into()))
}

fn split(text: &str, backslash_separates: bool) -> Result<Vec<String>, Error> {
    let escaped = if backslash_separates { text.replace('\\', r"\\") } else { text.to_owned() };
    let words =
        shlex::split(&escaped).ok_or_else(|| Error::Refused(format!("`{text}` has an unclosed quote")))?;
    match words.iter().find(|word| ["&&", "||", "|", ";", "<", ">", ">>"].contains(&word.as_str())) {
        Some(operator) => Err(Error::Refused(format!(
            "the command does not run in a shell, so `{operator}` cannot work; \
             give preparations to --build, or put them in a script"
        ))),
        None => Ok(words),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_known_to_be_harmless_is_stored() {
        let stored = |text: &str| {
            CommandLine::new(&[text.into()], env!("CARGO_MANIFEST_DIR").as_ref())
                .unwrap()
                .without_secrets()
                .join(" ")
        };
        assert_eq!(stored("npm run bench -- --size=20 src/lib.rs"), "npm run bench -- --size=20 src/lib.rs");
        assert_eq!(
            stored(
                "node Cargo.toml --token=abc --pin 123 -p hunter -phunter postgres://me:pw@db/shop KEY=abc"
            ),
            "node Cargo.toml --token=*** --pin *** -p *** *** *** ***"
        );
    }

    #[test]
    fn one_string_splits_like_a_shell() {
        assert_eq!(split("node 'my app.js' -n 3", false).unwrap(), ["node", "my app.js", "-n", "3"]);
        assert!(split("node 'my app.js", false).unwrap_err().to_string().contains("unclosed quote"));
        assert!(split("make && ./app", false).unwrap_err().to_string().contains("--build"));
    }

    #[test]
    fn only_assignments_before_the_program_set_variables() {
        let command = CommandLine::new(&["A=1 B_2=x=y ./a=b C=3".to_owned()], Path::new(".")).unwrap();
        assert_eq!(command.words, ["./a=b", "C=3"]);
        assert_eq!(command.env, BTreeMap::from([("A".into(), "1".into()), ("B_2".into(), "x=y".into())]));
    }

    #[test]
    fn windows_paths_keep_their_backslashes() {
        let words = split(r#""C:\Program Files\node.exe" src\main.js"#, true).unwrap();
        assert_eq!(words, [r"C:\Program Files\node.exe", r"src\main.js"]);
        assert_eq!(program_name(&words[0]), "node");
        assert_eq!(program_name(r"C:\tools\NPM.CMD"), "npm");
        assert_eq!(program_name("/usr/bin/python3.12"), "python3.12");
    }
}
