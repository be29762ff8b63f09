//! Writes the reference in docs/cli.md from the commands' definitions, and fails when the page is out of date.

use std::fmt::Write;
use std::path::Path;

use clap::{Arg, Command, CommandFactory};

use crate::Cli;

const UPDATE: &str = "FLAMELINE_UPDATE_DOCS=1 cargo test -p flameline --bin flameline";
const ALIKE: &str = "An argument that several commands have is described under the first. A command of one side lacks\n\
`--baseline-thread`, `--baseline-root`, `--normalize` and `--since`.";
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
    let shown = |command: &Command| -> Vec<Arg> {
        command.get_arguments().filter(|it| !it.is_hide_set() && it.get_id() != "help").cloned().collect()
    };
    let delta = commands.iter().find(|command| command.get_name() == "delta").unwrap();
    let shared: Vec<Arg> = shown(delta).into_iter().filter(|it| it.get_help_heading().is_some()).collect();
    let mut text = format!("\n## Shared options\n\n{}\n## Commands\n\n{ALIKE}\n", table(&shared));
    let mut told: Vec<String> = Vec::new();
    for command in &commands {
        let (has, own): (Vec<Arg>, Vec<Arg>) = shown(command).into_iter().partition(|it| {
            it.get_help_heading().is_some() && shared.iter().any(|other| other.get_id() == it.get_id())
        });
        let (known, new): (Vec<Arg>, Vec<Arg>) = own.into_iter().partition(|it| told.contains(&row(it)));
        told.extend(new.iter().map(row));
        let lacking: Vec<_> = shared.iter().filter(|it| !has.contains(it)).collect();
        let of_shared = match lacking.len() {
            0 => Some("the shared options".to_owned()),
            count if count == shared.len() => None,
            _ if lacking.iter().all(|it| is_of_baseline(it)) => {
                Some("the shared options of one side".to_owned())
            }
            _ => panic!("{} takes only some shared options", command.get_name()),
        };
        let takes: Vec<_> = of_shared.into_iter().chain(known.iter().filter_map(flag)).collect();
        let takes = if takes.is_empty() { String::new() } else { format!(" Takes {}.", takes.join(", ")) };
        let usage = command.clone().render_usage().to_string();
        let (name, about) = (command.get_name(), command.get_about().unwrap());
        let usage = usage.trim_start_matches("Usage: ");
        writeln!(text, "\n### {name}\n\n`{usage}`\n\n{about}.{takes}").unwrap();
        if !new.is_empty() {
            write!(text, "\n{}", table(&new)).unwrap();
        }
    }
    text
}

fn is_of_baseline(option: &Arg) -> bool {
    flag(option).is_some_and(|flag| ALIKE.contains(&flag))
}

fn flag(option: &Arg) -> Option<String> {
    Some(format!("`--{}`", option.get_long()?))
}

fn table(arguments: &[Arg]) -> String {
    let rows: String = arguments.iter().map(row).collect();
    format!("| argument | meaning |\n|---|---|\n{rows}")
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
    if !default.is_empty() {
        write!(meaning, ". Default: {default}").unwrap();
    }
    format!("| `{short}{argument}` | {} |\n", meaning.replace('|', "\\|"))
}
