//! Line diffs, against git's.

use std::process::Command;

use flameline_source::LineMap;

const OLD: &str =
    "fn a() {\n    one();\n}\n\nfn b() {\n    two();\n    three();\n}\n\nfn c() {\n    four();\n}\n";

fn git_headers(old: &str, new: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    [("old", old), ("new", new)]
        .iter()
        .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let arguments =
        "diff --no-index --no-color --no-ext-diff --diff-algorithm=myers --indent-heuristic -U0 old new";
    let diff =
        Command::new("git").args(arguments.split(' ')).current_dir(folder.path()).output().unwrap().stdout;
    let header = |line: &str| Some(line.strip_prefix("@@ ")?.split(" @@").next()?.to_owned());
    String::from_utf8(diff).unwrap().lines().filter_map(header).collect()
}

#[test]
fn hunks_are_numbered_as_git_numbers_them() {
    let edits = [
        format!("use x;\n{OLD}"),
        format!("{OLD}\nfn d() {{\n}}\n"),
        OLD.replace("fn a() {\n    one();\n}\n\n", ""),
        OLD.replace("fn c", "fn new() {\n    two();\n}\n\nfn c"),
        OLD.replace("one", "1").replace("    three();\n", "").replace("four();", "4();\n    5();"),
        OLD.replace("    two", "        two"),
        String::new(),
    ];
    let range = |start, count| if count == 1 { format!("{start}") } else { format!("{start},{count}") };
    for new in edits {
        let map = LineMap::between(OLD, &new);
        let hunks = map.hunks().iter();
        let headers = hunks.map(|it| {
            format!(
                "-{} +{}",
                range(it.old.start + u32::from(!it.old.is_empty()), it.old.len()),
                range(it.new.start + u32::from(!it.new.is_empty()), it.new.len())
            )
        });
        assert_eq!(headers.collect::<Vec<_>>(), git_headers(OLD, &new), "{new}");
    }
}

#[test]
fn a_line_is_in_the_other_text_or_in_a_hunk() {
    let map = LineMap::between("a\nb\nc\nd\n", "x\ny\na\nc\nD\n");
    assert_eq!([0, 1, 2, 3].map(|line| map.new_line(line)), [Some(2), None, Some(3), None]);
    assert_eq!([0, 1, 2, 3].map(|line| map.hunk_of_old(line)), [None, Some(1), None, Some(2)]);
    assert_eq!([0, 1, 2, 3, 4].map(|line| map.old_line(line)), [None, None, Some(0), Some(2), None]);
    assert_eq!([0, 1, 2, 3, 4].map(|line| map.hunk_of_new(line)), [Some(0), Some(0), None, None, Some(2)]);
}

#[test]
fn line_endings_are_no_change_and_indentation_need_not_be() {
    assert_eq!(LineMap::between(OLD, &OLD.replace('\n', "\r\n")).hunks(), []);
    assert_eq!(LineMap::ignoring_indentation(OLD, &OLD.replace("    ", "\t")).hunks(), []);
}
