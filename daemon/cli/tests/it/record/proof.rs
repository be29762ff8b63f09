//! A rise is proven by undoing hunks. The programs sleep, so that what each edit costs is known beforehand.

use std::net::TcpListener;

use serde_json::{Value, json};

use super::Project;

/// Its settings, each on a line of its own and so a hunk of its own, and then the program that reads them.
fn script(settings: &[(&str, u32)], program: &str) -> String {
    let lines = settings.iter().map(|(name, value)| format!("my ${name} = {value};\n# Setting {name}.\n"));
    format!(
        "{}sub pause {{ select undef, undef, undef, shift() / 1000 }}\n{program}\n",
        lines.collect::<String>()
    )
}

/// Each setting has its value in the baseline and in the working tree.
fn changed(settings: &[(&str, u32, u32)], program: &str) -> Project {
    let [old, new] = [0, 1].map(|side| Vec::from_iter(settings.iter().map(|it| (it.0, [it.1, it.2][side]))));
    let project = Project::commit(&[("app.pl", &script(&old, program))]);
    project.write("app.pl", &script(&new, program));
    project
}

impl Project {
    fn blamed(&self, options: &str) -> Value {
        self.run(&format!("flameline record --against HEAD --precision 15 {options} -- perl app.pl")).text();
        self.run("flameline blame --json").json()
    }
}

/// The line of each hunk that changed the cost, and its milliseconds to the nearest hundred.
#[track_caller]
fn prices(blame: &Value) -> Vec<(u64, f64)> {
    let baseline = blame["measured"]["wall"]["baseline"].as_f64().unwrap();
    let standing =
        blame["hunks"].as_array().unwrap().iter().filter(|hunk| hunk["cost"]["verdict"] != "noise");
    let price = |hunk: &Value| {
        assert_eq!(hunk["cost"], hunk["proof"], "{blame:#}");
        (
            hunk["line"].as_u64().unwrap(),
            (hunk["cost"]["percent"].as_f64().unwrap() * baseline / 1e4).round() * 100.0,
        )
    };
    standing.filter(|hunk| hunk["cost"]["verdict"] != "unknown").map(price).collect()
}

#[test]
#[ignore = "needs perl"]
fn one_slow_edit_among_fifty_is_proven_with_no_profiler() {
    let names = Vec::from_iter((0..50).map(|at| format!("s{at}")));
    let settings = Vec::from_iter(names.iter().map(|name| (&**name, 100, 400)));
    let project = changed(&settings, "pause($s37);");
    let state = project.run("git diff").text();
    let blame = project.blamed("");
    assert_eq!(prices(&blame), [(75, 300.0)]);
    assert!(blame["experiments"].as_u64().unwrap() <= 8, "{blame:#}");
    assert!(
        blame["headline"].as_str().unwrap().contains("One of 50 edits explains it: undoing it takes back")
    );
    assert!(
        project.run("flameline check --format github").stdout.starts_with("::error file=app.pl,line=75,")
    );
    assert_eq!(
        (project.run("git diff").text(), project.run("git worktree list").text().lines().count()),
        (state, 1)
    );

    project.run("flameline snapshot -o ../saved.json").text();
    assert_eq!(project.run("flameline blame --json ../saved.json").json()["hunks"], blame["hunks"]);
}

#[test]
#[ignore = "needs perl"]
fn two_causes_and_a_gain_each_get_their_price() {
    let settings = [("p", 0, 400), ("free", 1, 2), ("q", 0, 300), ("gain", 200, 0)];
    let blame = changed(&settings, "pause(100 + $p + $q + $gain);").blamed("--budget 2m");
    assert_eq!(prices(&blame), [(1, 400.0), (5, 300.0), (7, -200.0)]);
}

#[test]
#[ignore = "needs perl"]
fn edits_that_are_slow_only_together_are_said_to_be_so() {
    let project = changed(&[("p", 0, 1), ("free", 1, 2), ("q", 0, 300)], "pause(100 + $p * $q);");
    let blame = project.blamed("");
    assert_eq!(prices(&blame), [(1, 300.0), (5, 300.0)]);
    assert_eq!([&blame["hunks"][0]["group"], &blame["hunks"][1]["group"]], [&json!(1); 2]);
    assert!(project.run("flameline blame").text().contains("slow only together with 1 other edit"));
}

#[test]
#[ignore = "needs perl"]
fn a_version_that_skips_its_work_proves_nothing() {
    // With only one of the keys changed it is as fast as the baseline, but has found no rows.
    let program = "if ($written == $read) { pause(100 + $slow); print \"40 rows\\n\" } else { pause(100); print \"0 rows\\n\" }";
    let blame = changed(&[("written", 1, 2), ("read", 1, 2), ("slow", 0, 300)], program).blamed("");
    assert_eq!(prices(&blame), [(5, 300.0)]);
}

#[test]
#[ignore = "needs perl"]
fn a_version_that_never_ends_is_ended() {
    let program = "pause(1e6) if $written != $read; pause(100 + $slow);";
    let blame = changed(&[("written", 1, 2), ("read", 1, 2), ("slow", 0, 300)], program).blamed("");
    assert_eq!(prices(&blame), [(5, 300.0)]);
}

#[test]
#[ignore = "needs perl"]
fn peak_memory_is_proven_too() {
    let program = "my $kept = 'x'; $kept x= $size << 20; pause(300);";
    let blame = changed(&[("free", 1, 2), ("size", 1, 41), ("other", 1, 2)], program).blamed("");
    let hunks = blame["hunks"].as_array().unwrap();
    let proven = Vec::from_iter(hunks.iter().filter(|hunk| hunk["memory_proof"]["verdict"] == "increased"));
    let baseline = blame["measured"]["peak_memory"]["baseline"].as_f64().unwrap();
    let mebibytes =
        proven[0]["memory_proof"]["percent"].as_f64().unwrap() / 100.0 * baseline / f64::from(1 << 20);
    assert!(proven.len() == 1 && proven[0]["line"] == 3 && (35.0..45.0).contains(&mebibytes), "{blame:#}");
}

#[test]
#[ignore = "needs perl"]
fn a_file_with_no_hunks_is_undone_whole() {
    let program = "pause(100 * -s 'model.bin'); open my $model, '<', 'model.bin';";
    let project = Project::commit(&[("app.pl", &script(&[("free", 1)], program)), ("model.bin", "\0")]);
    project.write("app.pl", &script(&[("free", 2)], program));
    project.write("model.bin", "\0\0\0\0");
    let blame = project.blamed("");
    assert!(
        blame["headline"].as_str().unwrap().contains("Undoing the change to model.bin takes back"),
        "{blame:#}"
    );
    assert_eq!(prices(&blame), []);
}

#[test]
#[ignore = "needs perl"]
fn half_undone_code_reaches_another_programs_server_only_if_asked() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    std::thread::spawn(move || server.incoming().for_each(drop));
    let program =
        format!("use IO::Socket::INET; IO::Socket::INET->new('127.0.0.1:{port}'); pause(100 + $slow);");
    let project = changed(&[("free", 1, 2), ("slow", 0, 300)], &program);
    let blame = project.blamed("");
    let reason = blame["unproven"].as_str().unwrap();
    assert!(reason.contains(&format!("connects to port {port}")) && reason.contains("--proof"), "{reason}");
    assert_eq!((prices(&blame), &blame["experiments"]), (vec![], &json!(0)));
    assert_eq!(prices(&project.blamed("--proof")), [(3, 300.0)]);
    assert_eq!(project.blamed("--no-proof")["experiments"], json!(null));
}

#[test]
#[ignore = "needs perl"]
fn a_server_that_the_command_starts_is_no_obstacle() {
    let program = "use IO::Socket::INET; my $own = IO::Socket::INET->new(Listen => 1, LocalAddr => '127.0.0.1');\n\
                   IO::Socket::INET->new('127.0.0.1:' . $own->sockport) or die; pause(100 + $slow);";
    assert_eq!(prices(&changed(&[("free", 1, 2), ("slow", 0, 300)], program).blamed("")), [(3, 300.0)]);
}

#[test]
#[ignore = "needs perl"]
fn a_command_that_writes_outside_its_tree_gets_no_proof() {
    // Cargo's folder for tests is neither a temporary folder of the system nor a cache.
    let outside = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let real = outside.path().canonicalize().unwrap();
    let program = format!("open my $data, '>', '{}/data' or die; pause(100 + $slow);", real.display());
    let project = changed(&[("free", 1, 2), ("slow", 0, 300)], &program);
    project
        .run("env -u CARGO_TARGET_DIR flameline record --against HEAD --precision 15 -- perl app.pl")
        .text();
    let blame = project.run("flameline blame --json").json();
    let is_harmless = ["/tmp", "/var/tmp"].iter().any(|folder| real.starts_with(folder))
        || real.iter().any(|it| it == ".cache");
    assert_eq!(
        blame["unproven"].as_str().is_some_and(|it| it.contains("outside its tree")),
        !is_harmless,
        "{blame:#}"
    );
}

#[test]
#[ignore = "needs perl"]
fn bisect_proves_the_hunk_of_its_commit() {
    let project = changed(&[("free", 1, 2), ("slow", 0, 300)], "pause(100 + $slow);");
    project.run("git commit -qam slow && git commit -q --allow-empty -m later").text();
    let found = project.run("flameline bisect HEAD~2 --precision 15 --json -- perl app.pl").json();
    assert_eq!((&found["subject"], prices(&found["blame"])), (&json!("slow"), vec![(3, 300.0)]));
}

#[test]
#[ignore = "needs perl"]
fn memory_that_depends_on_the_folder_is_laid_at_no_edit() {
    // Only the working tree has a folder named `.git`. A checkout has a file.
    let project = changed(&[("unused", 1, 2)], "my $kept = 'x' x (-d '.git' ? 4e7 : 1); pause(50);");
    let blame = project.blamed("");
    assert_eq!(blame["measured"]["peak_memory"]["cost"]["verdict"], "noise", "{blame:#}");
    assert_eq!(blame["hunks"][0]["memory_proof"], Value::Null);
}
