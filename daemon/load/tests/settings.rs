//! Reading and editing `flameline.toml`, and its page in the manual.

use std::fs;
use std::path::Path;

use flameline_load::settings::{self, FILE_NAME, KEYS};
use serde_json::json;

const PAGE: &str = include_str!("../../../docs/settings.md");
const PLAIN: &str = "current = 'é.json'\nmatch = 'follow'\n\n[path-map]\n'/srv' = '.'\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<settings::Parsed, String> {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join(FILE_NAME), bytes).unwrap();
    settings::read(root.path()).map_err(|problem| problem.to_string())
}

fn edited(text: &str, edit: impl FnOnce(&Path) -> Result<(), settings::Problem>) -> String {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join(FILE_NAME), text).unwrap();
    edit(root.path()).unwrap();
    fs::read_to_string(root.path().join(FILE_NAME)).unwrap()
}

#[test]
fn the_manual_lists_every_key_and_its_example_is_valid() {
    let listed: Vec<_> = PAGE
        .lines()
        .filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0))
        .filter(|key| !key.starts_with("FLAMELINE_"))
        .collect();
    assert_eq!(listed, KEYS);
    let (example, _) = PAGE.split_once("```toml\n").unwrap().1.split_once("```").unwrap();
    assert_eq!(settings::parse(example).unwrap().warnings, []);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = read(PLAIN).unwrap();
    let with_mark = format!("\u{feff}{PLAIN}");
    assert_eq!(read(&with_mark).unwrap(), clean);
    assert_eq!(read(with_mark.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(), clean);
    assert_eq!(read(PLAIN.replace('\n', "\r\n")).unwrap(), clean);
    assert_eq!(
        read(PLAIN.replace("match = 'follow'", "Match='FOLLOW'").replace("path-map", "path_map")).unwrap(),
        clean
    );
}

#[test]
fn json_takes_the_same_keys() {
    let options =
        json!({ "current": "é.json", "match": "follow", "path-map": { "/srv": "." }, "basis": null });
    assert_eq!(settings::from_json(&options).unwrap(), read(PLAIN).unwrap());
}

#[test]
fn a_mistake_is_named_at_its_line() {
    let mistakes: [(&[u8], &str); 7] = [
        (b"\ncurrent = '\xe9.json'", "2: this line is not UTF-8"),
        (br#"current = "runs\before.json""#, "write a Windows path with /"),
        (b"[path-map]\n'/srv' = '.'\nmatch = 'follow'", "3: move `match` above [path-map]"),
        (b"max-input = '1'\nmax_input = '2'", "2: `max-input` is set twice"),
        (b"basis = true", "1: `basis`: expected text in quotes"),
        (b"timeout = 'soon'", "1: `timeout`: expected a time"),
        ("\nbasis\u{a0}= 'self'".as_bytes(), "this line holds U+00A0, so retype"),
    ];
    for (text, expected) in mistakes {
        let message = read(text).unwrap_err();
        assert!(message.starts_with("flameline.toml:") && message.contains(expected), "{message}");
    }
}

#[test]
fn an_edit_keeps_comments_and_line_ends() {
    let old = "# Ours.\r\nMatch = 'exact' # for now\r\n\r\n# CI.\r\n[path-map]\r\n";
    assert_eq!(
        edited(old, |root| settings::set(root, "match", Some("follow"))),
        old.replace("'exact'", "\"follow\"")
    );
    assert_eq!(
        edited(old, |root| settings::set(root, "match", None)),
        "# Ours.\r\n# for now\r\n\r\n# CI.\r\n[path-map]\r\n"
    );
    assert_eq!(
        edited(old, |root| settings::set_path_map_entry(root, "/srv", ".")),
        format!("{old}\"/srv\" = \".\"\r\n")
    );
}

#[test]
fn a_new_key_goes_below_the_opening_comment_and_above_the_tables() {
    let set = |root: &Path| settings::set(root, "match", Some("follow"));
    assert_eq!(edited("# Ours.", set), "# Ours.\nmatch = \"follow\"\n");
    assert_eq!(edited("[path-map]\n'/a' = '.'\n", set), "match = \"follow\"\n[path-map]\n'/a' = '.'\n");
}

#[test]
fn a_broken_file_is_not_edited() {
    let refuse =
        |root: &Path| settings::set(root, "basis", Some("self")).map_or(Ok(()), |()| panic!("it was"));
    assert_eq!(edited("match = [", refuse), "match = [");
}
