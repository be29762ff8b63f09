use super::{Project, slowed};
use crate::support::{repository, tool};

const WORK: &str = "\
function parse(sum) { for (let i = 0; i < STEPS * 1e5; i++) sum = (sum * 31 + i) & 0xffff; return sum; }
function draw(sum) { for (let i = 0; i < 6e5; i++) sum = (sum * 31 + i) & 0xffff; return sum; }
exports.work = () => { for (let round = 0, sum = 0; round < 150; round++) sum = draw(parse(sum)); };
";

/// The types make the compiled lines differ. Once it is slowed, `parse` is on line 7 and its loop on line 8.
const TYPED: &str = "\
interface Sum {
  value: number;
}

function parse(sum: Sum[\"value\"]): number {
  for (let i = 0; i < STEPS * 1e5; i++) sum = (sum * 31 + i) & 0xffff;
  return sum;
}

export function work(): void {
  for (let round = 0, sum = 0; round < 200; round++) sum = parse(sum);
}
";

fn with_main(main: &str) -> Project {
    slowed(
        ("work.js", WORK),
        &[
            ("main.js", main),
            (
                "job.js",
                "require('./work.js').work(); (process.send ?? ((it) => require('worker_threads').parentPort.postMessage(it))).call(process, 'done'); for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);",
            ),
        ],
    )
}

fn finds_in_typescript(packages: &std::path::Path, files: &[(&str, &str)], command: &str) {
    let always = [(".gitignore", "node_modules\n"), (".npmrc", "update-notifier=false\n")];
    let project = slowed(("work.ts", TYPED), &[files, &always].concat());
    // Vite writes its cache there, so it is a folder of the project's own.
    project
        .run(&format!("mkdir node_modules && ln -s '{0}'/* '{0}'/.bin node_modules", packages.display()))
        .text();
    let culprit = project.finds("parse", command);
    assert!(
        culprit["file"].as_str().unwrap().ends_with("/repo/work.ts") && culprit["line"] == 7,
        "{culprit}"
    );
    assert_eq!(project.hottest_line("work.ts"), 8);
}

#[test]
#[ignore = "needs node"]
fn node() {
    with_main("require('./work.js').work()").finds("parse", "-- node main.js");
}

#[test]
#[ignore = "needs node"]
fn a_worker_with_flags_of_its_own_that_is_terminated() {
    let main = "const worker = new (require('worker_threads').Worker)('./job.js', { execArgv: ['--no-warnings'], env: {} });
        worker.on('message', () => worker.terminate());";
    with_main(main).finds("parse", "-- node main.js");
}

#[test]
#[ignore = "needs node"]
fn a_blocked_child_that_a_signal_ends() {
    let start = "const { fork, execSync } = require('child_process'), child = fork('./job.js');
        child.on('exit', (_, signal) => require('assert').ok(signal));";
    for ending in ["child.kill('SIGKILL')", "execSync(`kill ${child.pid}`)"] {
        with_main(&format!("{start} child.on('message', () => {ending});")).finds("parse", "-- node main.js");
    }
}

#[test]
#[ignore = "needs npm"]
fn vitest_behind_npm() {
    let files = [
        ("package.json", r#"{ "type": "module", "scripts": { "test": "vitest run" } }"#),
        (
            "work.test.ts",
            "import { test } from 'vitest'; import { work } from './work'; test('work', work, 600_000);",
        ),
    ];
    finds_in_typescript(&repository("node_modules"), &files, "-- npm test");
}

#[test]
#[ignore = "needs npx"]
fn tsx() {
    let files =
        [("package.json", r#"{ "type": "module" }"#), ("main.ts", "import { work } from './work'; work();")];
    finds_in_typescript(&repository("node_modules"), &files, "-- npx tsx main.ts");
}

#[test]
#[ignore = "needs jest"]
fn jest() {
    let jest = tool("jest").unwrap().canonicalize().unwrap();
    let files = [
        (
            "package.json",
            r#"{ "babel": { "presets": [["@babel/preset-env", { "targets": "node 20" }], "@babel/preset-typescript"] } }"#,
        ),
        ("work.test.ts", "import { work } from './work'; test('work', work, 600_000);"),
    ];
    finds_in_typescript(
        jest.ancestors().find(|it| it.ends_with("node_modules")).unwrap(),
        &files,
        "-- npx jest",
    );
}

#[test]
#[ignore = "needs node22"]
fn node_run() {
    let package =
        ("package.json", r#"{ "scripts": { "bench": "node -e \"require('./work.js').work()\"" } }"#);
    let node = tool("node22").unwrap().canonicalize().unwrap();
    let arguments = format!("-- \"PATH={}:$PATH\" node --run bench", node.parent().unwrap().display());
    slowed(("work.js", WORK), &[package]).finds("parse", &arguments);
}

#[test]
#[ignore = "needs node"]
fn a_new_await_is_reported_as_waiting() {
    let main = "require('./work.js').work(); setTimeout(() => {}, (STEPS - 1) * 80);";
    slowed(("main.js", main), &[("work.js", &WORK.replace("STEPS", "1"))])
        .finds("waiting", "-- node main.js");
}

#[test]
#[ignore = "needs node"]
fn its_own_test_runner() {
    let test = ("work.test.js", "require('node:test')('work', require('./work.js').work)");
    slowed(("work.js", WORK), &[test]).finds("parse", "-- node --test");
}

#[test]
#[ignore = "needs npm"]
fn a_script_or_a_synchronous_child_with_an_environment_of_its_own() {
    let files = [
        ("package.json", r#"{ "scripts": { "bench": "NODE_OPTIONS=--no-warnings node main.mjs" } }"#),
        (
            "main.mjs",
            "import { execFileSync } from 'child_process'; execFileSync(process.execPath, ['job.js'], { env: {} })",
        ),
        ("job.js", "require('./work.js').work()"),
    ];
    let project = slowed(("work.js", WORK), &files);
    project.run("flameline record -- npm run bench").text();
    assert!(project.stacks().iter().any(|stack| stack.ends_with("parse")));
}

#[test]
#[ignore = "needs node24"]
fn a_child_that_a_signal_ends_on_node_24() {
    let main = "const { fork, execSync } = require('child_process'), child = fork('./job.js');
        child.on('message', () => execSync(`kill ${child.pid}`));";
    let project = with_main(main);
    project
        .run(&format!(
            "flameline record -- '{}' main.js",
            tool("node24").unwrap().canonicalize().unwrap().display()
        ))
        .text();
    assert!(project.stacks().iter().any(|stack| stack.ends_with("parse")));
}
