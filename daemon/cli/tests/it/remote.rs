//! Sides that come over HTTP, from servers that the tests start on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::thread::{self, JoinHandle};

use crate::support::{AFTER, Outcome, Sandbox, function, tool};

pub struct Received {
    /// The request line and the headers, in lowercase up to each colon.
    pub head: Vec<String>,
    pub body: Vec<u8>,
}

/// Takes one request, lets `answer` reply, and waits for the client to hang up.
fn serve(answer: impl FnOnce(&mut TcpStream) + Send + 'static) -> (String, JoinHandle<Received>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let server = thread::spawn(move || {
        let mut client = listener.accept().unwrap().0;
        let received = receive(&client);
        answer(&mut client);
        let _ = client.read(&mut [0]);
        received
    });
    (address, server)
}

pub fn receive(client: &TcpStream) -> Received {
    let mut client = BufReader::new(client);
    let lines = client.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let lowered = |line: String| {
        line.split_once(": ")
            .map_or(line.clone(), |(name, value)| format!("{}: {value}", name.to_lowercase()))
    };
    let head: Vec<String> = lines.map(lowered).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    client.read_exact(&mut body).unwrap();
    Received { head, body }
}

fn redirect(location: String) -> impl FnOnce(&mut TcpStream) + Send {
    move |client| {
        write!(client, "HTTP/1.1 302 Found\r\nLocation: {location}\r\nContent-Length: 0\r\n\r\n").unwrap()
    }
}

pub fn reply(status: &'static str, body: impl Into<Vec<u8>>) -> impl FnOnce(&mut TcpStream) + Send {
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

#[test]
fn no_report_shows_a_value_that_is_not_known_to_be_harmless() {
    let sandbox = Sandbox::with_sides();
    for command in ["delta --json", "diff", "delta"] {
        let (address, _) = serve(reply("200 OK", AFTER));
        let query = "?seconds=0&jwt=hunter2&pwd=hunter2&code=hunter2&hunter2#access_token=hunter2";
        let outcome = sandbox.run(&format!("{command} a http://{address}/cpu{query}"));
        let shown = outcome.stderr.clone() + &outcome.text();
        assert!(!shown.contains("hunter2") && shown.contains("access_token=***"), "{shown}");
    }
}

#[test]
fn a_script_url_in_a_profile_is_masked_too() {
    let sandbox = Sandbox::with(&[("p", "main (https://cdn/app.js?sig=hunter2:12) 5\n")]);
    for command in ["hotspots --json", "svg", "convert --to folded", "convert --to speedscope"] {
        let shown = sandbox.run(&format!("{command} p")).text();
        assert!(!shown.contains("hunter2") && shown.contains("app.js?sig=***"), "{shown}");
    }
}

#[test]
fn a_password_is_sent_decoded() {
    let (address, server) = serve(reply("200 OK", AFTER));
    Sandbox::with(&[]).run(&format!("hotspots http://m%40e:YWJj==@{address}/")).text();
    // `printf 'm@e:YWJj==' | base64`
    assert!(server.join().unwrap().head.contains(&"authorization: Basic bUBlOllXSmo9PQ==".to_owned()));
}

#[test]
fn a_server_that_quotes_the_request_gives_no_secret_away() {
    let quote =
        "no route for GET /cpu?pin=123 as me:swordfish (bWU6c3dvcmRmaXNo); bad jwt hunter2&#x2F;hunter3";
    let (address, _) = serve(reply("404 Not Found", quote));
    Sandbox::with(&[])
        .run(&format!("hotspots http://me:swordfish@{address}/cpu?pin=123&jwt=hunter2%2Fhunter3"))
        .assert_refused("no route for GET /cpu?pin=*** as me:*** (***); bad jwt ***&#x2F;***");
}

#[test]
fn a_redirect_neither_shows_a_secret_nor_carries_the_password_elsewhere() {
    let sandbox = Sandbox::with(&[]);
    let (address, _) = serve(redirect("http://[broken/?sig=hunter2".to_owned()));
    let outcome = sandbox.run(&format!("hotspots http://{address}/"));
    outcome.assert_refused("redirects to something that is no http or https URL");
    assert!(!outcome.stderr.contains("hunter2"));

    let (second, server) = serve(reply("200 OK", AFTER));
    let (first, _) = serve(redirect(format!("http://{second}/signed")));
    assert_eq!(sandbox.run(&format!("hotspots http://me:hunter2@{first}/ --json")).json()["total"], 250);
    assert!(!server.join().unwrap().head.iter().any(|line| line.starts_with("authorization")));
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
