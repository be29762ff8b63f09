//! A recording and its snapshot can be uploaded.

use super::{BUSY, Project};

#[test]
#[ignore = "needs node"]
fn they_hold_the_text_that_reports_show_and_no_secret() {
    let committed =
        [("main.js", BUSY), (".env", "A=1"), (".npmrc", ""), ("db.yml", ""), ("old.js", "// hidden")];
    let project = Project::commit(&committed);
    for (name, text) in [
        ("main.js", &*format!("{BUSY}require('./new.js'); require('./secrets.js');")),
        ("new.js", "// shown"),
        ("secrets.js", "// hidden"),
        ("unused.js", "// hidden"),
        (".env", "A=hidden"),
        (".npmrc", "hidden"),
        ("db.yml", "password: hidden1"),
    ] {
        project.write(name, text);
    }
    // In a copy, every file has a new date.
    let record = "cp -r . ../copy && cd ../copy && flameline record --against HEAD --runs 1 --budget 1ms -o ../out/runs \
        -- node main.js --token=hidden postgres://me:hidden@db/shop && \
        flameline snapshot ../out/runs --with-source -o ../out/kept.flameline && \
        flameline blame ../out/runs --json -o ../out/blame.json";
    project.run(record).text();
    assert_eq!(project.run("grep -rl hidden ../out").stdout, "");
    assert_eq!(project.run("ls ../out/runs/current/.sources | wc -l").text(), "2\n");
    assert_eq!(project.run("grep -rl '// shown' ../out/runs ../out/kept.flameline | wc -l").text(), "2\n");
}

#[test]
fn a_profile_cannot_have_a_file_of_secrets_printed() {
    let folded = "load (.env.local:1) 100\nkey (secrets.py:1) 100\n";
    let project = Project::commit(&[
        ("p.folded", folded),
        (".env.local", "A=hidden\n"),
        ("secrets.py", "def key(): return 'hidden'\n"),
    ]);
    let call = |name| {
        format!(
            r#"{{"jsonrpc":"2.0","id":"{name}","method":"tools/call","params":{{"name":"function","arguments":{{"name":"{name}","profile":"p.folded"}}}}}}"#
        )
    };
    let start = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}"#;
    project.write("calls", &[start, &call("load"), &call("key"), ""].join("\n"));
    let answers = project.run("flameline mcp < calls").text();
    assert!(answers.contains("secrets.py may hold secrets") && answers.contains("`load`"), "{answers}");
    assert!(!(answers + &project.run("flameline annotate p.folded").text()).contains("hidden"));
}
