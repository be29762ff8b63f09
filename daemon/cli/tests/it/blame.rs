//! The priced diff. Profiles are written by hand as py-spy's folded stacks, over a baseline of 10,000 samples.

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, repository, squeezed};

/// `rank` has 2,000 samples, half of them in `score`.
const APP: &str = "\
LIMIT = 10

def score(item):
    return sum(range(LIMIT))

def rank(items):
    for item in items[:100]:
        weigh_carefully(item, items)
    return score(items)

def main():
    rank(load())
";

const STACKS: &str = "main:12 rank:8 1000, main:12 rank:9 score:4 1000";

/// `old` and `new` hold the source, and `a` and `b` five runs each.
fn project(new_files: &[(&str, &str)], stacks: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("old/app.py", APP)]);
    new_files.iter().for_each(|(name, text)| sandbox.write(&format!("new/{name}"), text));
    for run in 0..5 {
        for (side, stacks) in [("a", STACKS), ("b", stacks)] {
            // The rest of the program is steady. Its runs differ a little, and their mean is round.
            let rest = (0..8).map(|at| {
                format!(
                    "other{at} (/srv/rest.py:{}) {}\n",
                    at + 1,
                    998 + (run + at + usize::from(side == "b")) % 5
                )
            });
            sandbox.write(
                &format!("{side}/{run}"),
                stacks.split(", ").map(folded).chain(rest).collect::<String>(),
            );
        }
    }
    sandbox
}

/// From `main:12 rank:8@other.py 1000`.
pub fn folded(stack: &str) -> String {
    let (frames, weight) = stack.rsplit_once(' ').unwrap();
    let frame = |text: &str| {
        let (text, file) = text.split_once('@').unwrap_or((text, "app.py"));
        let (name, line) = text.split_once(':').unwrap();
        format!("{name} (/srv/{file}:{line})")
    };
    format!("{} {weight}\n", Vec::from_iter(frames.split(' ').map(frame)).join(";"))
}

const SIDES: &str = "a b --root new --baseline-root old";

fn blame(sandbox: &Sandbox) -> Value {
    sandbox.run(&format!("blame {SIDES} --json")).json()
}

/// `path:line cost` of each hunk that is beyond noise.
pub fn priced(report: &Value) -> Vec<String> {
    let hunks = report["hunks"].as_array().unwrap().iter().filter(|hunk| hunk["cost"]["verdict"] != "noise");
    hunks
        .map(|it| {
            format!(
                "{}:{} {:+.0}",
                it["path"].as_str().unwrap(),
                it["line"],
                it["cost"]["percent"].as_f64().unwrap()
            )
        })
        .collect()
}

/// Two lines on top, and a new line 11 that has 3,000 samples.
fn with_slow_line() -> Sandbox {
    let source = format!(
        "# Ranks items.\n\n{}",
        APP.replace("    return score", "    seen = sorted(items)\n    return score")
    );
    project(
        &[("app.py", &source)],
        "main:15 rank:10 1000, main:15 rank:11 3000, main:15 rank:12 score:6 1000",
    )
}

#[test]
fn a_new_line_has_its_price_and_is_numbered_as_git_does() {
    let report = blame(&with_slow_line());
    assert_eq!(priced(&report), ["app.py:11 +30"]);
    let keys = ["lines", "baseline_path", "baseline_line", "baseline_lines", "function"];
    assert_eq!(json!(keys.map(|key| &report["hunks"][0][key])), json!([1, "app.py", 8, 0, "rank"]));
    assert_eq!(report["elsewhere"]["verdict"], "noise");
}

#[test]
fn the_text_leads_with_the_answer_and_shows_the_lines() {
    let text = squeezed(&with_slow_line().run(&format!("blame {SIDES}")).text());
    assert!(
        text[0].starts_with("30% slower (")
            && text[0].ends_with(
                "): `rank` takes 4× as long. One of 2 edits likely explains it. Estimated from profiles."
            ),
        "{text:?}"
    );
    let hunk = [
        "new/app.py:11, in rank +30.0% +3,000 likely",
        "10 weigh_carefully(item, items) 1,000 → 1,000",
        "+ 11 seen = sorted(items) 0 → 3,000",
    ];
    assert_eq!(text[2..5], hunk);
}

#[test]
fn a_line_that_only_moved_is_unchanged_and_a_calling_line_carries_its_callee() {
    let sandbox = with_slow_line();
    let report = sandbox.run(&format!("annotate {SIDES} --json")).json();
    let lines = report["annotations"].as_array().unwrap().iter().filter(|it| it["kind"] == "line");
    let mut lines: Vec<_> =
        lines.map(|it| json!([it["line"], it["baseline"], it["current"], it["verdict"]])).collect();
    lines.sort_by_key(|it| it[0].as_u64());
    let expected = json!([
        [6, 1000, 1000, "noise"],
        [10, 1000, 1000, "noise"],
        [11, 0, 3000, "increased"],
        [12, 1000, 1000, "noise"],
        [15, 2000, 5000, "increased"]
    ]);
    assert_eq!(json!(lines), expected);
    let text = squeezed(&sandbox.run(&format!("annotate {SIDES}")).text());
    let marked: Vec<_> =
        text.iter().filter(|line| line.starts_with(char::is_numeric) && !line.contains("def ")).collect();
    assert_eq!(marked, ["11 seen = sorted(items) ▲ +3,000"]);
}

#[test]
fn a_loop_bound_is_charged_for_its_untouched_body() {
    let source = APP.replace(":100]", ":400]").replace("return score(items)", "return score(items[0])");
    let sandbox = project(&[("app.py", &source)], "main:12 rank:8 4000, main:12 rank:9 score:4 1000");
    assert_eq!(priced(&blame(&sandbox)), ["app.py:7 +30"]);
}

#[test]
fn a_new_call_is_charged_for_the_untouched_code_that_it_runs() {
    let source = APP.replace("    rank(load())", "    rank(load())\n    score(None)");
    let sandbox = project(&[("app.py", &source)], &format!("{STACKS}, main:13 score:4 2000"));
    assert_eq!(priced(&blame(&sandbox)), ["app.py:13 +20"]);
}

#[test]
fn a_deleted_line_saves_what_it_took() {
    let source = APP.replace("    return score(items)\n", "");
    let report = blame(&project(&[("app.py", &source)], "main:11 rank:8 1000"));
    assert_eq!(priced(&report), ["app.py:8 -10"]);
    assert_eq!([&report["hunks"][0]["lines"], &report["hunks"][0]["baseline_line"]], [0, 9]);
}

#[test]
fn a_constant_is_a_suspect_and_an_innocent_caller_is_not_blamed() {
    let source = APP
        .replace("LIMIT = 10", "LIMIT = 40")
        .replace("    rank(load())", "    print('start')\n    rank(load())");
    let report = blame(&project(&[("app.py", &source)], "main:13 rank:8 1000, main:13 rank:9 score:4 4000"));
    assert!(priced(&report).is_empty(), "{report:#}");
    assert_eq!(
        (report["elsewhere"]["percent"].as_f64().unwrap().round(), &report["elsewhere"]["verdict"]),
        (30.0, &json!("increased"))
    );
    assert_eq!(report["suspects"], json!([{ "path": "app.py", "line": 1 }]));
}

/// `score` is renamed and goes to another file, where no call or position would pair it.
fn with_refactoring(weight: u32) -> Sandbox {
    let app =
        APP.replace("def score(item):\n    return sum(range(LIMIT))\n\n", "").replace("score(", "rate(");
    let app = app.replace("        weigh_carefully(item, items)", "        weigh(item, items)")
        + "\ndef weigh(item, items):\n    weigh_carefully(item, items)\n";
    let rating = "def rate(item):\n    return sum(range(LIMIT))\n";
    project(
        &[("app.py", &app), ("rating.py", rating)],
        &format!("main:9 rank:5 weigh:12 1000, main:9 rank:6 rate:2@rating.py {weight}"),
    )
}

#[test]
fn a_rename_a_move_and_an_extracted_helper_cost_nothing() {
    let sandbox = with_refactoring(1000);
    let report = blame(&sandbox);
    assert!(priced(&report).is_empty() && report["elsewhere"]["verdict"] == "noise", "{report:#}");
    assert!(!sandbox.run(&format!("annotate {SIDES}")).text().contains(['▲', '▼']));
}

#[test]
fn a_snapshot_gives_the_same_prices_anywhere_and_holds_source_only_if_asked() {
    let sandbox = with_slow_line();
    let direct = (blame(&sandbox), sandbox.run(&format!("delta {SIDES} --json")).json());
    sandbox.run(&format!("snapshot {SIDES} -o plain.flameline")).text();
    sandbox.run(&format!("snapshot {SIDES} --with-source -o full.flameline")).text();
    for folder in ["a", "b", "old", "new"] {
        std::fs::remove_dir_all(sandbox.path(folder)).unwrap();
    }
    for (file, has_source) in [("plain.flameline", false), ("full.flameline", true)] {
        let [blame, delta] =
            ["blame", "delta"].map(|command| sandbox.run(&format!("{command} {file} --json")).json());
        assert_eq!((&blame["hunks"], &delta), (&direct.0["hunks"], &direct.1));
        assert_eq!(String::from_utf8_lossy(&sandbox.read(file)).contains("sorted(items)"), has_source);
        assert_eq!(sandbox.run(&format!("blame {file}")).text().contains("sorted(items)"), has_source);
    }
    sandbox.run("blame plain.flameline --thread all").assert_refused("placed for its own thread");
}

#[test]
#[cfg(unix)]
fn a_revision_works_in_a_subfolder_with_a_renamed_and_untracked_file() {
    let source = APP.replace("    return score", "    seen = sorted(items)\n    return score");
    let stacks = "main:13@shop.py rank:8@shop.py 1000, main:13@shop.py rank:9@shop.py 3000, main:13@shop.py rank:10@shop.py score:4@shop.py 1000";
    let sandbox = project(&[("shop.py", &source)], stacks);
    let setup = "mkdir -p repo/web && cp old/app.py repo/web && cd repo && git init -q && git add . && \
                 git -c user.name=test -c user.email= commit -qm first && rm web/app.py && cp ../new/shop.py web";
    Outcome::of(sandbox.shell(setup).env("GIT_CONFIG_GLOBAL", "/dev/null")).text();
    let report = sandbox.run("blame a b --root repo/web --since HEAD --json").json();
    assert_eq!(
        (priced(&report), &report["hunks"][0]["baseline_path"]),
        (vec!["shop.py:9 +30".to_owned()], &json!("app.py"))
    );

    let outcome = sandbox.run("check a b --root repo/web --since HEAD --format github");
    assert_eq!(outcome.code, Some(1));
    assert!(
        outcome.stdout.starts_with(
            "::warning file=web/shop.py,line=9,endLine=9,title=This edit likely costs 30.0%25::"
        ),
        "{outcome:?}"
    );
    sandbox.run("delta a b --root repo/web --since absent").assert_refused("`absent` is not a commit");
}

#[test]
fn a_comment_leads_with_the_hunk_whose_text_stays_text() {
    let source =
        APP.replace("    return score", "    seen = sorted(items)  # ``` @team \u{1b}[2J\n    return score");
    let sandbox = project(
        &[("app.py", &source)],
        "main:13 rank:8 1000, main:13 rank:9 3000, main:13 rank:10 score:4 1000",
    );
    let comment = sandbox.run(&format!("check {SIDES} --format markdown")).stdout;
    let [hunk, table] = ["▲ **app.py:9** This edit likely costs 30.0%", "| function |"]
        .map(|text| comment.find(text).expect(&comment));
    assert!(hunk < table && comment.contains("````diff\n") && !comment.contains('\u{1b}'), "{comment}");
    assert!(!sandbox.run(&format!("blame {SIDES}")).text().contains('\u{1b}'));
}

#[test]
fn without_the_baselines_source_it_says_how_to_name_it() {
    let sandbox = with_slow_line();
    sandbox.run("blame a b --root new").assert_refused("name it with --since REV or --baseline-root DIR");
    sandbox.run("blame a b --baseline-root absent").assert_refused("--baseline-root absent: no such folder");
}

#[test]
fn in_each_real_recording_the_dearest_hunk_is_the_planted_one() {
    let cases = [
        ("node", "noinline.cpuprofile", "src/pricing.js", 35),
        ("typescript", "noinline.cpuprofile", "src/formula.ts", 42),
        ("python", "pyspy.speedscope.json", "logstats/parse.py", 29),
        ("python", "cprofile.prof", "logstats/parse.py", 29),
        ("go", "cpu.pb.gz", "search/index.go", 59),
        ("go", "trimpath.cpu.pb.gz", "search/index.go", 59),
        ("java", "jfr", "src/shop/Planner.java", 29),
        ("native", "perf-srcline.txt.gz", "src/render.rs", 9),
    ];
    for (case, kind, path, line) in cases {
        let words = format!(
            "blame profiles/before.{kind} profiles/after.{kind} --root after --baseline-root before --json"
        );
        let report = Outcome::of(
            Sandbox::with(&[]).command(&words).current_dir(repository("fixtures/recorded").join(case)),
        )
        .json();
        let first = &report["hunks"][0];
        assert!(
            first["path"] == path && first["line"] == line && first["cost"]["verdict"] != "noise",
            "{case} {kind}: {first}"
        );
    }
}

#[test]
fn a_closure_on_the_slow_line_leaves_it_to_the_lines_hint() {
    let mut command = Sandbox::with(&[]).command("annotate --top 0");
    let text = Outcome::of(command.current_dir(repository("fixtures/demo"))).text();
    let hints: Vec<_> = text.lines().filter(|line| line.contains("const changes")).collect();
    assert!(matches!(hints[..], [only] if only.contains('▲')), "{text}");
}

#[test]
fn the_demo_has_one_dear_edit_and_no_warning() {
    for command in ["blame", "annotate", "delta"] {
        let outcome =
            Outcome::of(Sandbox::with(&[]).command(command).current_dir(repository("fixtures/demo")));
        assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
    }
    let report =
        Outcome::of(Sandbox::with(&[]).command("blame --json").current_dir(repository("fixtures/demo")))
            .json();
    assert!(matches!(&priced(&report)[..], [only] if only.starts_with("src/labels.js:9 +")), "{report:#}");
}
