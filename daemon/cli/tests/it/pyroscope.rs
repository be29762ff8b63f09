//! Pyroscope queries, against a stand-in on loopback that limits them as the server's source does.

use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::time::{SystemTime, UNIX_EPOCH};

use prost::Message;
use serde_json::{Value, json};

use crate::remote::{Received, receive, reply};
use crate::support::{Outcome, Sandbox};

const SERIES: &str = r#"pyroscope:process_cpu:samples:count:cpu:nanoseconds{app="shop"}"#;
const HOUR: i64 = 60 * 60 * 1000;

#[derive(Message)]
struct Request {
    #[prost(int64, tag = "3")]
    start: i64,
    #[prost(int64, tag = "4")]
    end: i64,
    #[prost(int64, tag = "5")]
    max_nodes: i64,
}

/// Its service is sampled once a minute.
#[derive(Clone, Copy)]
struct StandIn {
    /// It answers the current call with a flame graph.
    is_old: bool,
    look_back_hours: i64,
    /// How many nodes must be asked for to get the whole tree.
    nodes: i64,
    refuses: bool,
}

const USUAL: StandIn = StandIn { is_old: false, look_back_hours: 7 * 24, nodes: 0, refuses: false };

impl StandIn {
    fn ask(self, sandbox: &Sandbox, line: &str, variables: &[(&str, &str)]) -> (Outcome, Receiver<Received>) {
        let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
        let mut command = sandbox.command(line);
        command.env("FLAMELINE_PYROSCOPE_URL", format!("http://{}/prefix/", listener.local_addr().unwrap()));
        command.envs(variables.iter().map(|(name, value)| (format!("FLAMELINE_PYROSCOPE_{name}"), value)));
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let received = receive(&client);
                let (status, body) = self.answer(&received);
                sender.send(received).unwrap();
                reply(status, body)(&mut client);
            }
        });
        (Outcome::of(&mut command), requests)
    }

    fn answer(self, received: &Received) -> (&'static str, Vec<u8>) {
        if self.refuses {
            return ("401 Unauthorized", br#"{"code":"unauthenticated","message":"bad key hunter2"}"#.into());
        }
        let request = Request::decode(&received.body[..]).unwrap();
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64;
        let minutes = (request.end - request.start.max(now - self.look_back_hours * HOUR) + 30_000) / 60_000;
        let profile = match minutes {
            ..=0 => Vec::new(),
            _ => pprof(if request.max_nodes < self.nodes { "other" } else { "work" }, minutes as u64),
        };
        let body = match received.head[0].contains("SelectMergeStacktraces") {
            true if self.is_old => field(1, &field(1, b"total")),
            true => field(5, &field(1, &profile)),
            false => profile,
        };
        ("200 OK", body)
    }

    fn hotspots(self, range: &str) -> Value {
        self.ask(&Sandbox::with(&[]), &format!("hotspots {SERIES}{range} --json"), &[]).0.json()
    }
}

fn field(tag: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::bytes::encode(tag, &body.to_vec(), &mut bytes);
    bytes
}

/// One function's samples, with the period of a second that a server guesses for every CPU profile.
fn pprof(function: &str, samples: u64) -> Vec<u8> {
    let number = |tag, value: u64| {
        let mut bytes = Vec::new();
        prost::encoding::uint64::encode(tag, &value, &mut bytes);
        bytes
    };
    let pair = |tag, first, second| field(tag, &[number(1, first), number(2, second)].concat());
    let location = field(4, &[number(1, 1), field(4, &number(1, 1))].concat());
    let strings =
        ["", "samples", "count", "cpu", "nanoseconds", function].map(|text| field(6, text.as_bytes()));
    let period = [pair(11, 3, 4), number(12, 1_000_000_000)].concat();
    [pair(1, 1, 2), pair(2, 1, samples), location, pair(5, 1, 5), strings.concat(), period].concat()
}

fn codes(report: &Value) -> Vec<&str> {
    report["warnings"].as_array().unwrap().iter().map(|warning| warning["code"].as_str().unwrap()).collect()
}

#[test]
fn a_query_is_the_current_call_and_its_credentials_are_never_kept() {
    let (sandbox, query) = (Sandbox::with_sides(), format!("{SERIES}?from=1&until=120"));
    let server = StandIn { look_back_hours: 1_000_000, ..USUAL };
    let credentials = [("TOKEN", "s3cret"), ("TENANT", "team-7")];
    let (outcome, requests) = server.ask(&sandbox, &format!("snapshot a {query} -o s"), &credentials);
    let Received { head, body } = requests.recv().unwrap();
    assert_eq!(head[0], "POST /prefix/querier.v1.QuerierService/SelectMergeStacktraces HTTP/1.1");
    for header in ["content-type: application/proto", "authorization: Bearer s3cret", "x-scope-orgid: team-7"]
    {
        assert!(head.iter().any(|line| line == header), "no {header} in {head:?}");
    }
    // Fields 1 to 4: the type, the selector, and 1,000 and 120,000 ms. Field 6 is the format: 4, for pprof.
    let series = b"\x0a\x29process_cpu:samples:count:cpu:nanoseconds\x12\x0c{app=\"shop\"}";
    assert_eq!(body, [&series[..], b"\x18\xe8\x07\x20\xc0\xa9\x07\x30\x04"].concat());
    let kept = String::from_utf8_lossy(&sandbox.read("s")).into_owned() + &outcome.stderr;
    assert!(!kept.contains("s3cret") && !kept.contains("team-7"));
    let report = sandbox.run("delta s --json").json();
    assert_eq!(json!([report["current"]["path"], report["current"]["total"]]), json!([query, 2]));
}

#[test]
fn counts_stay_counts_on_new_and_old_servers() {
    for is_old in [false, true] {
        let report = StandIn { is_old, ..USUAL }.hotspots("");
        assert_eq!(json!([report["total"], report["unit"], report["warnings"]]), json!([60, "none", []]));
    }
}

#[test]
fn a_clipped_range_is_not_presented_as_whole() {
    let week = "?from=now-178h&until=now-158h";
    assert_eq!(codes(&USUAL.hotspots(week)), ["clipped-range"]);
    let report = StandIn { look_back_hours: 30 * 24, ..USUAL }.hotspots(week);
    assert_eq!(json!([report["total"], report["warnings"]]), json!([1200, []]));
    let short = StandIn { look_back_hours: 48, ..USUAL };
    assert_eq!(codes(&short.hotspots("?from=now-58h&until=now-38h")), ["clipped-range"]);
    let (outcome, _) = USUAL.ask(&Sandbox::with(&[]), &format!("hotspots {SERIES}?until=now-9d"), &[]);
    outcome.assert_refused("no samples in this range; by default it looks back only 7 days");
}

#[test]
fn a_cut_tree_is_asked_for_again_or_named_even_in_a_snapshot() {
    let whole = StandIn { nodes: 10_000, ..USUAL }.hotspots("");
    assert_eq!(json!([whole["functions"][0]["name"], whole["warnings"]]), json!(["work", []]));
    let sandbox = Sandbox::with_sides();
    StandIn { nodes: i64::MAX, ..USUAL }.ask(&sandbox, &format!("snapshot a {SERIES} -o s"), &[]).0.text();
    assert!(codes(&sandbox.run("delta s --json").json()).contains(&"cut-tree"));
}

#[test]
fn an_error_is_shown_without_the_credentials() {
    let (sandbox, line) = (Sandbox::with(&[]), format!("hotspots {SERIES}"));
    sandbox.run(&line).assert_refused("set FLAMELINE_PYROSCOPE_URL");
    let credentials = [("USERNAME", "me"), ("PASSWORD", "hunter2")];
    let (outcome, requests) = StandIn { refuses: true, ..USUAL }.ask(&sandbox, &line, &credentials);
    outcome.assert_refused("401 Unauthorized: bad key ***");
    assert!(requests.recv().unwrap().head.contains(&"authorization: Basic bWU6aHVudGVyMg==".to_owned()));
}
