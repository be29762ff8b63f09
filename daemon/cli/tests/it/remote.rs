//! Sides that come over HTTP, from servers that the tests start on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::thread::{self, JoinHandle};

use crate::support::{AFTER, Outcome, Sandbox, function, repository, tool};

const QUERY: &str = r#"pyroscope:process_cpu:cpu:nanoseconds:cpu:nanoseconds{app="shop"}?from=1&until=2"#;

struct Received {
    /// The request line and the headers, in lowercase up to each colon.
    head: Vec<String>,
    body: Vec<u8>,
}

/// Takes one request, lets `answer` reply, and waits for the client to hang up.
fn serve(answer: impl FnOnce(&mut TcpStream) + Send + 'static) -> (String, JoinHandle<Received>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let server = thread::spawn(move || {
        let mut client = BufReader::new(listener.accept().unwrap().0);
        let lines = client.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let lowered = |line: String| {
            line.split_once(": ")
                .map_or(line.clone(), |(name, value)| format!("{}: {value}", name.to_lowercase()))
        };
        let head: Vec<String> = lines.map(lowered).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        client.read_exact(&mut body).unwrap();
        answer(client.get_mut());
        let _ = client.read(&mut [0]);
        Received { head, body }
    });
    (address, server)
}

fn reply(status: &'static str, body: impl Into<Vec<u8>>) -> impl FnOnce(&mut TcpStream) + Send {
    let body = body.into();
    move |client| {
        write!(client, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
        // The client may have refused by the length alone.
        let _ = client.write_all(&body);
    }
}

#[test]
fn a_url_is_a_side_and_its_password_is_sent_but_never_kept() {
    let sandbox = Sandbox::with_sides();
    let (address, server) = serve(reply("200 OK", AFTER));
    sandbox.run(&format!("snapshot a http://me:hunter2@{address}/cpu?token=hunter2 -o s")).text();
    let head = server.join().unwrap().head;
    assert_eq!(head[0], "GET /cpu?token=hunter2 HTTP/1.1");
    assert!(head.contains(&"authorization: Basic bWU6aHVudGVyMg==".to_owned()), "{head:?}");
    assert!(!String::from_utf8_lossy(&sandbox.read("s")).contains("hunter2"));
    let report = sandbox.run("delta s --json").json();
    assert_eq!(report["current"]["path"], format!("http://{address}/cpu?token=***"));
    assert_eq!(report["total_delta"], 50);
}

#[test]
fn a_failure_is_told_in_the_servers_own_words() {
    let (address, _) = serve(reply("500 Internal Server Error", "cpu profiling already in use\n"));
    let outcome = Sandbox::with(&[]).run(&format!("hotspots http://{address}/"));
    outcome.assert_refused("the server answered 500 Internal Server Error: cpu profiling already in use");
}

#[test]
fn an_empty_answer_is_no_profile() {
    let (address, _) = serve(reply("200 OK", ""));
    Sandbox::with(&[])
        .run(&format!("hotspots http://{address}/"))
        .assert_refused("200 OK, but sent no profile");
}

#[test]
fn a_silent_or_stalling_server_times_out() {
    for start in ["", "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nmain 1\n"] {
        let (address, _) = serve(|client| client.write_all(start.as_bytes()).unwrap());
        let outcome = Sandbox::with(&[]).run(&format!("hotspots http://{address}/ --timeout 1s"));
        outcome.assert_refused("timed out after 1s; allow longer with --timeout");
    }
}

#[test]
fn a_body_that_breaks_off_is_no_profile() {
    let (address, _) = serve(|client| {
        client.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nmain 1\n").unwrap();
        client.shutdown(std::net::Shutdown::Write).unwrap();
    });
    Sandbox::with(&[]).run(&format!("hotspots http://{address}/")).assert_refused("the connection failed");
}

#[test]
fn an_endless_body_stops_at_the_size_limit() {
    let (address, _) = serve(|client| {
        client.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n").unwrap();
        while client.write_all("main 1\n".repeat(1000).as_bytes()).is_ok() {}
    });
    Sandbox::with(&[])
        .run(&format!("hotspots http://{address}/ --max-input 1MiB"))
        .assert_refused("--max-input");
}

fn ask_pyroscope(sandbox: &Sandbox, line: &str, address: &str, variables: &[(&str, &str)]) -> Outcome {
    let mut command = sandbox.command(line);
    command.env("FLAMELINE_PYROSCOPE_URL", format!("http://{address}/prefix/"));
    Outcome::of(
        command.envs(variables.iter().map(|(name, value)| (format!("FLAMELINE_PYROSCOPE_{name}"), value))),
    )
}

#[test]
fn a_pyroscope_query_is_a_select_merge_profile_call() {
    let sandbox = Sandbox::with(&[]);
    let recording = std::fs::read(repository("fixtures/recorded/go/profiles/after.cpu.pb.gz")).unwrap();
    let mut message = Vec::new();
    flate2::read::GzDecoder::new(&recording[..]).read_to_end(&mut message).unwrap();
    sandbox.write("local", &recording);
    let (address, server) = serve(reply("200 OK", message));
    let credentials = [("TOKEN", "s3cret"), ("TENANT", "team-7")];
    let outcome = ask_pyroscope(&sandbox, &format!("snapshot local {QUERY} -o s"), &address, &credentials);

    let Received { head, body } = server.join().unwrap();
    assert_eq!(head[0], "POST /prefix/querier.v1.QuerierService/SelectMergeProfile HTTP/1.1");
    for header in ["content-type: application/proto", "authorization: Bearer s3cret", "x-scope-orgid: team-7"]
    {
        assert!(head.iter().any(|line| line == header), "no {header} in {head:?}");
    }
    // Fields 1 to 4: the type, the selector, and 1,000 and 2,000 ms as varints.
    assert_eq!(
        body,
        b"\x0a\x2bprocess_cpu:cpu:nanoseconds:cpu:nanoseconds\x12\x0c{app=\"shop\"}\x18\xe8\x07\x20\xd0\x0f"
    );

    let kept = String::from_utf8_lossy(&sandbox.read("s")).into_owned() + &outcome.stderr;
    assert!(!kept.contains("s3cret") && !kept.contains("team-7"));
    let report = sandbox.run("delta s --json").json();
    assert_eq!(report["current"]["path"], QUERY);
    assert_eq!(report["current"]["sha256"], report["baseline"]["sha256"]);
    assert_eq!(report["current"]["total"], 3100);
}

#[test]
fn a_pyroscope_error_is_shown_without_the_credentials() {
    let sandbox = Sandbox::with(&[]);
    let line = format!("hotspots {QUERY}");
    sandbox.run(&line).assert_refused("set FLAMELINE_PYROSCOPE_URL");
    let (address, server) =
        serve(reply("401 Unauthorized", r#"{"code":"unauthenticated","message":"bad key hunter2"}"#));
    let outcome = ask_pyroscope(&sandbox, &line, &address, &[("USERNAME", "me"), ("PASSWORD", "hunter2")]);
    outcome.assert_refused("401 Unauthorized: bad key ***");
    assert!(server.join().unwrap().head.contains(&"authorization: Basic bWU6aHVudGVyMg==".to_owned()));
}

struct KilledOnDrop(Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "needs go"]
fn a_real_go_program_is_profiled_through_debug_pprof() {
    let go = tool("go").unwrap();
    let sandbox = Sandbox::with(&[("main.go", include_str!("debug_pprof.go"))]);
    let program = sandbox.path(&format!("server{}", std::env::consts::EXE_SUFFIX));
    Outcome::of(
        sandbox.program(go).env("CGO_ENABLED", "0").args(["build", "-o"]).arg(&program).arg("main.go"),
    )
    .text();
    let mut server = KilledOnDrop(sandbox.program(program).stdout(Stdio::piped()).spawn().unwrap());
    let address = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let hotspots = |path: &str| sandbox.run(&format!("hotspots http://{address}/debug/pprof/{path} --json"));

    let cpu = hotspots("profile?seconds=1").json();
    assert!(cpu["unit"] == "milliseconds" && function(&cpu, "main.spin")["inclusive"].as_f64() > Some(0.0));
    assert_eq!(function(&hotspots("heap?gc=1").json(), "main.hold")["self"], 64 << 20);
    hotspots("nonsense").assert_refused("404 Not Found: Unknown profile");
}
