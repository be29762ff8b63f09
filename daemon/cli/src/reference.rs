//! Writes the reference in docs/cli.md from the commands' definitions, and fails when the page is out of date.

use std::fmt::Write;
use std::path::Path;

use clap::{Arg, Command, CommandFactory};

use crate::Cli;

const UPDATE: &str = "FLAMELINE_UPDATE_DOCS=1 cargo test -p flameline --bin flameline";
const MARKER: &str = "<!-- The rest is generated:";

#[test]
fn the_reference_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/cli.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (by_hand, _) = page.split_once(MARKER).expect("the page has lost its marker");
    let expected = format!("{by_hand}{MARKER} {UPDATE} -->\n{}", reference());
    if std::env::var_os("FLAMELINE_UPDATE_DOCS").is_some() {
        std::fs::write(path, expected).unwrap();
    } else {
        assert!(page == expected, "docs/cli.md is out of date; run: {UPDATE}");
    }
}

#[test]
fn every_command_has_an_example() {
    for command in commands() {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(help.contains("Example") && help.contains("flameline "), "{}", command.get_name());
    }
}

fn commands() -> Vec<Command> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    cli.get_subcommands().cloned().collect()
}

fn reference() -> String {
    let commands = commands();
    let delta = commands.iter().find(|command| command.get_name() == "delta").unwrap();
    let shared: Vec<&Arg> =
        delta.get_arguments().filter(|argument| argument.get_help_heading().is_some()).collect();
    let mut text = format!("\n## Shared options\n\n{}\n## Commands\n", table(shared.iter().copied()));
    for command in &commands {
        let is_shared = |argument: &Arg| shared.iter().any(|other| other.get_id() == argument.get_id());
        let has = |argument: &Arg| command.get_arguments().any(|own| own.get_id() == argument.get_id());
        let lacking: Vec<_> = shared.iter().filter(|argument| !has(argument)).map(|it| flag(it)).collect();
        let takes = match lacking.len() {
            0 => " It takes the shared options.".to_owned(),
            count if count == shared.len() => String::new(),
            _ => format!(" It takes the shared options except {}.", lacking.join(" and ")),
        };
        let usage = command.clone().render_usage().to_string();
        let (name, about) = (command.get_name(), command.get_about().unwrap());
        let usage = usage.trim_start_matches("Usage: ");
        writeln!(text, "\n### {name}\n\n`{usage}`\n\n{about}.{takes}").unwrap();
        let is_own = |it: &&Arg| !is_shared(it) && !it.is_hide_set() && it.get_id() != "help";
        let own: Vec<_> = command.get_arguments().filter(is_own).collect();
        if !own.is_empty() {
            write!(text, "\n{}", table(own)).unwrap();
        }
    }
    text
}

fn flag(option: &Arg) -> String {
    format!("`--{}`", option.get_long().unwrap())
}

fn table<'a>(arguments: impl IntoIterator<Item = &'a Arg>) -> String {
    let rows: String = arguments.into_iter().map(row).collect();
    format!("| argument | meaning | default |\n|---|---|---|\n{rows}")
}

fn row(argument: &Arg) -> String {
    let short = argument.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
    // A default that depends on the command or the file is told in the help's own text.
    let (meaning, told) = help.split_once(" [default: ").unwrap_or((&help, ""));
    let (mut meaning, mut default) = (meaning.to_owned(), told.trim_end_matches(']').to_owned());
    if argument.get_action().takes_values() {
        let values: Vec<_> =
            argument.get_possible_values().iter().map(|it| format!("`{}`", it.get_name())).collect();
        if !values.is_empty() {
            write!(meaning, ". One of {}", values.join(", ")).unwrap();
        }
        default.extend(argument.get_default_values().iter().map(|value| value.to_string_lossy()));
    }
    format!("| `{short}{argument}` | {} | {default} |\n", meaning.replace('|', "\\|"))
}
