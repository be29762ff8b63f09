//! The verdict comes from timed runs, for any command.
//!
//! Tests share the machine, so each change is large and each bound is wide. The scheduler's own tests hold the fine
//! points.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::Project;
use crate::support::Outcome;

/// About a tenth of a second of work for each `ROUNDS`.
const SPIN: &str = "my $sum = 0; $sum += $_ % 7 for 1 .. ROUNDS * 2_500_000;\n";

/// `source` is committed with 1 for `ROUNDS`, and then has `rounds`.
fn edited((name, source): (&str, &str), rounds: &str) -> Project {
    let project = Project::commit(&[(name, &source.replace("ROUNDS", "1"))]);
    project.write(name, &source.replace("ROUNDS", rounds));
    project
}

impl Project {
    /// Records, and gives the exit code and the report of `check`. The latter has the recording's `stderr`.
    #[track_caller]
    fn checked(&self, arguments: &str) -> (Option<i32>, Value) {
        let recorded = self.run(&format!("flameline record --against HEAD --precision 25 {arguments}"));
        assert_eq!(recorded.code, Some(0), "{recorded:?}");
        let checked = self.run("flameline check --max-increase 30 --json");
        let mut report = serde_json::from_str(&checked.stdout).unwrap_or(json!({ "error": checked.stderr }));
        report["stderr"] = recorded.stderr.into();
        report["printed"] = recorded.stdout.into();
        report["functions"].take();
        (checked.code, report)
    }
}

#[track_caller]
fn assert_within(cost: &Value, low: f64, high: f64) {
    assert!(
        (low..high).contains(&cost["percent"].as_f64().unwrap()),
        "{cost} is not within {low} and {high}"
    );
}

#[track_caller]
fn assert_has(report: &Value, key: &str, words: &str) {
    assert!(report[key].as_str().is_some_and(|text| text.contains(words)), "no {words:?} in {report:#}");
}

#[test]
#[ignore = "needs perl"]
fn a_command_with_no_profiler_is_timed_and_its_snapshot_says_the_same() {
    let project = edited(("work.pl", SPIN), "3");
    let (code, report) = project.checked("-- perl work.pl");
    assert_eq!((code, &report["cost"]["verdict"]), (Some(1), &json!("increased")), "{report:#}");
    assert_within(&report["cost"], 140.0, 260.0);
    assert_eq!(report["cost"], report["measured"]["wall"]["cost"]);
    assert_eq!(report["measured"]["at_once"], cfg!(target_os = "linux"), "{report:#}");
    assert_has(&report, "printed", "no profiler suits what `perl` runs");
    assert_eq!(project.run("ls .flameline/runs/current").text(), "");

    let kept = project
        .run("flameline snapshot -o ../kept.flameline && flameline delta ../kept.flameline --json")
        .json();
    assert_eq!((&kept["measured"], &kept["headline"]), (&report["measured"], &report["headline"]));
    let swapped =
        project.run("flameline delta .flameline/runs/current .flameline/runs/baseline --json").json();
    let factor = |report: &Value| 1.0 + report["cost"]["percent"].as_f64().unwrap() / 100.0;
    assert!((factor(&swapped) * factor(&report) - 1.0).abs() < 1e-9);
}

#[test]
#[ignore = "needs python3"]
fn a_profiler_that_is_missing_or_fails_leaves_the_timing_unless_it_was_asked_for() {
    let project = edited(("work.py", "for _ in range(ROUNDS * 4_000_000): pass\n"), "4");
    project.run("printf '#!/bin/sh\\necho Error: it broke; exit 1\\n' > ../spy && chmod +x ../spy").text();
    for (spy, reason) in [("absent", "pip install py-spy"), ("../spy", "it broke")] {
        let record = format!("FLAMELINE_PY_SPY={spy} flameline record --against HEAD --precision 40 --json");
        let report = project.run(&format!("{record} -- python3 work.py")).json();
        assert_eq!(report["cost"]["verdict"], "increased", "{report:#}");
        assert!(project.run("flameline delta").text().contains(reason));
        project.run(&format!("{record} --profiler py-spy -- python3 work.py")).assert_refused(reason);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs perl"]
fn sides_that_share_a_file_a_port_or_a_linked_folder_take_turns() {
    let listen =
        "use IO::Socket::INET; IO::Socket::INET->new(Listen => 1, LocalAddr => 'localhost:PORT') or die;";
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    for (first, shared) in [
        ("open my $file, '>', \"$ENV{TMPDIR}/state\" or die;", "tmp/state, which the command writes"),
        ("open my $file, '>', 'linked/cache' or die;", "elsewhere/cache, which"),
        (&listen.replace("PORT", &port), &format!("both use port {port}")),
    ] {
        let project = edited(("work.pl", &format!("{first}\n{SPIN}")), "1.0");
        project
            .run("mkdir ../elsewhere && ln -s ../elsewhere linked && echo linked >> .git/info/exclude")
            .text();
        let (_, report) = project.checked("-- perl work.pl");
        assert_eq!(report["measured"]["at_once"], false, "{report:#}");
        assert_has(&report, "stderr", shared);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs perl"]
fn a_file_of_each_sides_own_and_a_cache_that_is_filled_once_are_not_shared() {
    let files = "open my $own, '>', 'out.txt' or die; my $cache = \"$ENV{TMPDIR}/cache\";
        open my $file, -e $cache ? '<' : '>', $cache or die;";
    let project = edited(("work.pl", &format!("{files}\n{SPIN}")), "1.0");
    let (code, report) = project.checked("-- perl work.pl");
    assert_eq!((code, &report["measured"]["at_once"]), (Some(0), &json!(true)), "{report:#}");
    assert_eq!(project.checked("--in-turns -- perl work.pl").1["measured"]["at_once"], false);
}

#[test]
#[ignore = "needs perl"]
fn a_command_that_runs_for_a_fixed_time_is_never_no_change() {
    let source = "use Time::HiRes 'time'; my ($end, $sum) = (time + 0.5, 0);
        while (time < $end) { $sum += $_ for 1 .. ROUNDS * 1000 }\n";
    let project = edited(("work.pl", source), "3");
    for options in ["", "--in-turns"] {
        let (code, report) = project.checked(&format!("{options} -- perl work.pl"));
        assert_eq!(code, Some(2), "{report:#}");
        assert_has(&report, "printed", "The command runs for a fixed time, which hides the cost.");
    }
}

#[test]
#[ignore = "needs cc"]
fn an_installed_program_that_both_sides_run_does_not_pass() {
    let source = "int main(void) { for (volatile int i = 0; i < ROUNDS * 5e7; i++); }";
    let project = Project::commit(&[
        ("app.c", &source.replace("ROUNDS", "1")),
        ("run.sh", "cc -c app.c -o /dev/null && \"$TMPDIR/app\"\n"),
    ]);
    project.write("app.c", &source.replace("ROUNDS", "2"));
    project.run("cc app.c -o \"$TMPDIR/app\"").text();
    let (code, report) = project.checked("--profiler none -- sh run.sh");
    assert_eq!(code, Some(2), "{report:#}");
    assert_has(&report, "printed", "The command ran none of the repository's code");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs perl"]
fn an_orphans_time_and_the_memory_of_all_processes_count() {
    // Each grandchild holds 40 MB while all of them work. The pipe closes when they have ended.
    let source = "pipe my $done, my $working;
        for (1 .. ROUNDS) {
            next if fork;
            exit if fork;
            my $kept = 'x'; $kept x= 40_000_000; my $sum = 0; $sum += $_ % 7 for 1 .. 5_000_000; exit;
        }
        close $working; <$done>;\n";
    let project = edited(("work.pl", source), "3");
    let measured = project.checked("-- perl work.pl").1["measured"].take();
    assert_within(&measured["cpu"]["cost"], 130.0, 270.0);
    assert_within(&measured["peak_memory"]["cost"], 130.0, 220.0);
    let limited = project.run("flameline check --max-increase 1000 --max-memory-increase 50");
    assert!(
        limited.code == Some(1) && limited.stdout.starts_with("Failed: peak memory rose by"),
        "{limited:?}"
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs perl"]
fn a_new_wait_costs_wall_time_and_no_cpu_time() {
    let source = format!("select undef, undef, undef, (ROUNDS - 1) * 0.5;\n{}", SPIN.replace("ROUNDS", "2"));
    let (code, report) = edited(("work.pl", &source), "2").checked("-- perl work.pl");
    let wall = |side: &str| report["measured"]["wall"][side].as_f64().unwrap();
    assert!(code == Some(1) && (420.0..600.0).contains(&(wall("current") - wall("baseline"))), "{report:#}");
    assert_within(&report["measured"]["cpu"]["cost"], -25.0, 25.0);
    assert_has(&report, "headline", "It waits");
}

#[test]
#[ignore = "needs node, perl"]
fn the_time_of_a_helper_program_lands_on_no_function_that_did_not_change() {
    let helper = SPIN.replace("ROUNDS", "ROUNDS * 2");
    let main = format!(
        "{}require('child_process').spawn('perl', ['helper.pl']);",
        super::BUSY.replace("3e7", "2e8")
    );
    let project = Project::commit(&[("main.js", &main), ("helper.pl", &helper.replace("ROUNDS", "1"))]);
    project.write("helper.pl", &helper.replace("ROUNDS", "4"));
    let (code, report) = project.checked("--no-proof -- node main.js");
    assert_eq!((code, &report["culprits"]), (Some(1), &json!([])), "{report:#}");
    assert_has(&report, "printed", "work that the profiler does not see");
    assert_has(&report, "printed", "The suspect is `helper.pl:1`");
}

#[test]
#[ignore = "needs node, perl"]
fn a_call_that_waits_for_a_helper_program_is_charged_for_it() {
    let main = format!(
        "function own() {{ {} }}\nfunction helped() {{ require('child_process').execSync('perl helper.pl'); }}\nown(); helped();",
        super::BUSY.replace("3e7", "2e8")
    );
    let project = Project::commit(&[("main.js", &main), ("helper.pl", &SPIN.replace("ROUNDS", "2"))]);
    project.write("helper.pl", &SPIN.replace("ROUNDS", "8"));
    let (_, report) = project.checked("-- node main.js");
    assert_eq!(
        crate::support::column(&json!({ "functions": report["culprits"] }), "name"),
        json!(["helped"]),
        "{report:#}"
    );
}

const SERVER: &str = "
function answer(sum) { for (let i = 0; i < ROUNDS * 4e6; i++) sum = (sum * 31 + i) & 0xffff; return `${sum}`; }
require('fs').rmSync(process.env.SOCKET, { force: true });
require('http').createServer((_, response) => response.end(answer(0))).listen(process.env.SOCKET);";

fn served(requests: &str) -> (Option<i32>, Value) {
    let ask = "const ask = () => new Promise((done) =>
        require('http').get({ socketPath: process.env.SOCKET }, (response) => response.resume().on('end', done)));";
    let project = Project::commit(&[
        ("server.js", &SERVER.replace("ROUNDS", "1")),
        ("load.js", &format!("{ask}\n{requests}")),
    ]);
    project.write("server.js", &SERVER.replace("ROUNDS", "3"));
    project.checked("--profiler none --load 'node load.js' -- \"SOCKET=$TMPDIR/socket\" node server.js")
}

#[test]
#[ignore = "needs node"]
fn a_servers_load_is_timed_and_a_window_is_judged_by_cpu_time() {
    let (code, report) = served("(async () => { for (let left = 40; left; left--) await ask(); })();");
    assert_eq!((code, &report["cost"]), (Some(1), &report["measured"]["wall"]["cost"]), "{report:#}");

    let (code, report) =
        served("for (let at = 0; at < 10; at++) setTimeout(ask, 60 * at); setTimeout(() => {}, 1500);");
    assert_eq!((code, &report["cost"]), (Some(1), &report["measured"]["cpu"]["cost"]), "{report:#}");
    assert_has(&report, "headline", "more CPU time");

    let (code, report) =
        served("(async () => { for (const end = Date.now() + 1000; Date.now() < end; ) await ask(); })();");
    assert_eq!(code, Some(2), "{report:#}");
}

#[test]
#[ignore = "needs perl"]
fn ctrl_c_keeps_the_finished_pairs_and_gives_their_answer() {
    let project = edited(("work.pl", SPIN), "2");
    project.write("runs/current/run-1.cpuprofile", "earlier");
    let before = project.run("git worktree list").text();
    let mut command = project.shell(
        "exec flameline record --against HEAD --precision 0.01 --budget 10m --json -o runs -- perl work.pl",
    );
    let mut recorder = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(recorder.stderr.take().unwrap()).lines().map(Result::unwrap);
    let progress = lines.find(|line| line.contains("Timing pair 8")).unwrap();
    assert!(progress.contains("%) so far · about ") && progress.ends_with(" left"), "{progress}");
    project.run(&format!("kill -INT {}", recorder.id())).text();

    let report = Outcome::from(recorder.wait_with_output().unwrap()).json();
    assert!(report["measured"]["pairs"].as_u64() >= Some(7), "{report:#}");
    assert_within(&report["cost"], 50.0, 150.0);
    assert_eq!(project.run("cat runs/earlier/1/current/run-1.cpuprofile").text(), "earlier");
    assert_eq!(project.run("git worktree list").text(), before);
}

#[test]
#[ignore = "needs perl"]
fn bisect_times_a_command_that_has_no_profiler() {
    let project = Project::commit(&[("work.pl", &SPIN.replace("ROUNDS", "1"))]);
    for (subject, rounds) in [("a", "1.0"), ("b", "3"), ("c", "3.0")] {
        project.write("work.pl", &SPIN.replace("ROUNDS", rounds));
        project.run(&format!("git commit -qam {subject}")).text();
    }
    let report = project.run("flameline bisect HEAD~3 --precision 25 --json -- perl work.pl").json();
    assert_eq!(report["subject"], "b", "{report:#}");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs perl, fixed addresses"]
fn runs_at_once_share_a_layout_of_memory_and_each_pair_has_another() {
    assert_each_pair_has_its_own(
        r"open my $maps, '<', '/proc/self/maps'; my ($libc) = grep /libc\./, <$maps>; $libc =~ /^\w+/; $address = $&;",
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs perl, fixed addresses"]
fn runs_at_once_start_their_stacks_at_one_place_in_a_page_and_each_pair_at_another() {
    // Field 48 is where the arguments start. The stack is right below them. Runs with random addresses are left out,
    // since a page has so few places that they would often share one by chance.
    assert_each_pair_has_its_own(
        r"open my $persona, '<', '/proc/self/personality'; exit unless hex(<$persona> =~ s/\s//r) & 0x40000;
        open my $stat, '<', '/proc/self/stat'; my @fields = split ' ', <$stat>;
        $address = ($fields[47] - 8 * keys %ENV) % 4096;",
    );
}

/// `finds_address` is Perl that sets `$address`. Each run leaves a file that is named after it.
#[cfg(target_os = "linux")]
fn assert_each_pair_has_its_own(finds_address: &str) {
    let source = format!(r#"{finds_address} open my $file, '>', "$ENV{{TMPDIR}}/at-$address-$$";"#);
    let project = Project::commit(&[("work.pl", source.as_str())]);
    project
        .run("flameline record --against HEAD --profiler none --precision 0.01 --budget 3s -- perl work.pl")
        .text();
    let runs = project.description(".flameline/runs/current")["timed"]["runs"].take();
    let at_once = runs.as_array().unwrap().iter().filter(|run| run["at_once"] == true).count();
    let shared = project.run("ls ../tmp | grep ^at- | cut -d- -f2 | sort | uniq -d | wc -l").text();
    // Of some thousand addresses, two pairs may draw the same.
    assert!(
        at_once >= 3 && (at_once * 9 / 10..=at_once).contains(&shared.trim().parse().unwrap()),
        "{shared} of {at_once}"
    );
}

#[test]
#[ignore = "needs node"]
fn with_no_profile_an_edit_in_a_function_is_as_much_a_suspect_as_any() {
    let main = |label: &str, rounds: u32| {
        format!(
            "console.log('{label}');\n\nfunction spin() {{\n  for (let i = 0; i < {rounds}e8; i++);\n}}\nspin();\n"
        )
    };
    let project = Project::commit(&[("main.js", &main("a", 1))]);
    project.write("main.js", &main("b", 9));
    let (_, report) = project.checked("--profiler none --no-proof -- node main.js");
    assert_has(&report, "printed", "The suspects are `main.js:1`, `main.js:4`.");
    let (_, proven) = project.checked("--profiler none -- node main.js");
    assert_has(&proven, "headline", "One of 2 edits explains it");
    assert_has(&proven, "printed", "\nmain.js:4, in spin");
}
