//! What a profile argument may be.

use serde_json::json;

use crate::support::{AFTER, Outcome, Sandbox, function, gzip};

/// `printf 'main 5\n' | sha256sum`
const SHA256: &str = "1da9c83a684dd7dc236efcb07494d77c59b786ad677635318b80a117c2448466";

#[test]
fn the_hash_is_of_the_decoded_text() {
    let sandbox = Sandbox::with(&[("plain", "main 5\n"), ("bom", "\u{feff}main 5\n")]);
    sandbox.write("gzip", gzip(b"main 5\n"));
    sandbox.write("utf16", "\u{feff}main 5\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for name in ["plain", "bom", "gzip", "utf16"] {
        let report = sandbox.run_with_input(&format!("delta {name} - --json"), sandbox.read(name)).json();
        assert_eq!([&report["baseline"]["sha256"], &report["current"]["sha256"]], [SHA256; 2], "{name}");
    }
}

#[test]
fn a_folder_or_a_glob_is_the_mean_of_its_runs() {
    let sandbox = Sandbox::with(&[
        ("old/1.txt", "f 10\n"),
        ("old/2.txt", "f 20\ng 4\n"),
        ("old/.hidden", "f 999\n"),
        ("old/README.md", "These are runs.\n"),
        ("old/nested/3.txt", "f 999\n"),
        ("new-1.txt", "f 30\n"),
        ("new-2.txt", "f 50\n"),
        ("new-3.txt", "f 40\n"),
    ]);
    let report = sandbox.run("delta old new-*.txt --json").json();
    let side = |name: &str| json!([report[name]["path"], report[name]["runs"], report[name]["total"]]);
    assert_eq!([side("baseline"), side("current")], [json!(["old", 2, 17]), json!(["new-*.txt", 3, 40])]);
    assert_eq!(function(&report, "f")["self"]["delta"], 25);
    assert_eq!(report["current"]["inputs"][2]["path"], "new-3.txt");
    assert!(report["warnings"].as_array().unwrap().iter().any(|warning| warning["code"] == "skipped-files"));
    sandbox.run("hotspots old/*").assert_refused("README.md: not a profile");
}

#[test]
fn a_file_that_holds_a_difference_gives_both_sides() {
    let sandbox = Sandbox::with(&[("both", "main;f 10 30\nmain;g 10 0\n"), ("b", AFTER)]);
    let report = sandbox.run("delta both --json").json();
    assert_eq!([&report["baseline"]["total"], &report["current"]["total"]], [20, 30]);
    assert_eq!(function(&report, "g")["observed"], "no-longer");
    assert!(sandbox.run("both").text().contains("Differential flame graph"));
    assert_eq!(sandbox.run("info both --json").json()["baseline"]["total"], 20);
    let hotspots = sandbox.run("hotspots both --json").json();
    assert_eq!(json!([hotspots["total"], hotspots["warnings"][0]["code"]]), json!([30, "unused-baseline"]));
    sandbox.run("delta both b").assert_refused("both: it holds both sides");
}

#[test]
fn a_wrong_argument_is_named() {
    let sandbox = Sandbox::with_sides();
    sandbox.write("empty/.keep", "");
    sandbox.write("cut.json", r#"{"nodes":[{"id":1,"#);
    sandbox.run("delta a gone.json").assert_refused("gone.json: no such file");
    sandbox.run("delta a cut.json").assert_refused("cut.json: ");
    sandbox.run("delta a empty").assert_refused("empty: the folder holds no files");
    sandbox.run("delta a x*.json").assert_refused("x*.json: no file matches");
    sandbox.run("delta a").assert_refused("a is only one side");
    sandbox.run("delta a b a").assert_refused("put a glob in quotes");
    sandbox.run("a b").assert_refused("2 profiles were given for one; `flameline delta` and");
    sandbox.run("hotspots s3://bucket/a").assert_refused("s3://bucket/a: only http and https");
    Outcome::of(sandbox.command("delta a").arg("")).assert_refused("a profile argument is empty");
    sandbox.run("delta - -").assert_refused("only once");
    sandbox.run("hotspots").assert_refused("no profile was given");
    sandbox.run("hotspots a --root nowhere").assert_refused("--root nowhere");
    sandbox.run("a -o nowhere/a.svg").assert_refused("cannot write nowhere/a.svg");
}

#[test]
fn the_size_limit_holds_for_files_streams_and_archives() {
    let large = "main;f 1\n".repeat(1000);
    let sandbox = Sandbox::with(&[("large", &large)]);
    sandbox.write("small.gz", gzip(large.as_bytes()));
    for name in ["large", "small.gz", "-"] {
        let refusal = sandbox.run_with_input(&format!("hotspots {name} --max-input 8KiB"), &large);
        refusal.assert_refused("8 KiB; raise it with --max-input");
        let line = format!("hotspots {name} --max-input 9000 --json");
        assert_eq!(sandbox.run_with_input(&line, &large).json()["total"], 1000);
    }
}
