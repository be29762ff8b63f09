//! Programs that do not end by themselves.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::Project;
use crate::support::function;

const SERVER: &str = "
function answer(sum) { for (let i = 0; i < 2e7; i++) sum = (sum * 31 + i) & 0xffff; return `${sum}`; }
const server = require('http').createServer((_, response) => response.end(answer(0)));
process.on('SIGINT', process.exit).on('SIGTERM', process.exit);
setTimeout(() => server.listen(process.env.SOCKET, () => console.log('ready', answer(0))), 300);";

const REQUESTS: &str = "
const ask = (left) => left && require('http').get({ socketPath: process.env.SOCKET }, (response) => {
  console.log('answered');
  response.resume().on('end', () => ask(left - 1));
});
ask(3);";

fn server() -> Project {
    Project::commit(&[("server.js", SERVER), ("requests.js", REQUESTS)])
}

#[test]
#[ignore = "needs node"]
fn ctrl_c_keeps_the_run_and_sets_the_earlier_one_aside() {
    for signal in ["INT", "TERM"] {
        let project = server();
        project.write("runs/current/run-1.cpuprofile", "earlier");
        let mut command = project.shell("exec flameline record -o runs -- SOCKET=../socket node server.js");
        let mut recorder = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(recorder.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.starts_with("ready")));
        project.run(&format!("kill -{signal} {}", recorder.id())).text();
        assert!(lines.any(|line| line.contains("wrote 1 run")));
        assert!(recorder.wait().unwrap().success());
        function(&project.run("flameline hotspots runs --json --top 0").json(), "answer");
        assert_eq!(project.run("cat runs/earlier/1/current/run-1.cpuprofile").text(), "earlier");
    }
}

#[test]
#[ignore = "needs node"]
fn a_load_starts_when_the_server_listens_and_ends_the_run() {
    let project = server();
    let record = |load| {
        project.run(&format!(
            "rm -f ../socket; flameline record --load '{load}' -- SOCKET=../socket node server.js"
        ))
    };
    let outcome = record("node requests.js");
    assert_eq!((outcome.code, outcome.stderr.matches("answered").count()), (Some(0), 3), "{outcome:?}");
    function(&project.run("flameline hotspots --json --top 0").json(), "answer");
    record("exit 7").assert_refused("`exit 7` failed (exit status: 7)");
}

#[test]
#[ignore = "needs node"]
fn a_duration_ends_the_run() {
    let project = server();
    project.run("flameline record --duration 4s -- SOCKET=../socket node server.js").text();
    assert!(project.description(".flameline/runs/current")["runs"][0]["wall_ms"].as_f64() >= Some(4000.0));
    project
        .run("flameline record --duration soon -- node server.js")
        .assert_refused("expected a time such as");
}
