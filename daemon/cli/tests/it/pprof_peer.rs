//! `hotspots`, `callers` and `callees` against `go tool pprof`, on real Go recordings.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Outcome, Sandbox, repository, tool};

const RECORDINGS: [(&str, &str); 6] = [
    ("before.cpu", "ms"),
    ("after.cpu", "ms"),
    ("before.trimpath.cpu", "ms"),
    ("after.trimpath.cpu", "ms"),
    ("before.heap", "B"),
    ("after.heap", "B"),
];

/// Each function takes two runs of the binary, so only the first in pprof's order, the heaviest, are asked about.
const ASKED_ABOUT: usize = 15;

type Weights = BTreeMap<String, f64>;

/// One function's block in pprof's `-tree` report.
#[derive(Default)]
struct Node {
    name: String,
    flat: f64,
    cum: f64,
    callers: Weights,
    callees: Weights,
}

fn parse_tree(report: &str) -> Vec<Node> {
    let number = |text: &str| text.trim_end_matches(char::is_alphabetic).parse::<f64>().unwrap();
    let block = |block: &str| {
        let mut node = Node::default();
        for (numbers, name) in block.lines().filter_map(|line| line.split_once('|')) {
            let name = name.trim().trim_end_matches(" (inline)").to_owned();
            match numbers.split_whitespace().collect::<Vec<_>>()[..] {
                [flat, _, _, cum, _] => (node.name, node.flat, node.cum) = (name, number(flat), number(cum)),
                [weight, _] if node.name.is_empty() => drop(node.callers.insert(name, number(weight))),
                [weight, _] => drop(node.callees.insert(name, number(weight))),
                _ => panic!("an unexpected line in {block}"),
            }
        }
        node
    };
    report.split("-+-").skip(2).map(block).filter(|node| !node.name.is_empty()).collect()
}

fn weights(functions: &Value, key: &str) -> Weights {
    let entry =
        |function: &Value| (function["name"].as_str().unwrap().to_owned(), function[key].as_f64().unwrap());
    functions.as_array().unwrap().iter().map(entry).collect()
}

#[test]
#[ignore = "needs go"]
fn reports_agree_with_pprof() {
    let go = tool("go").unwrap();
    let sandbox = Sandbox::with(&[]);
    for (file, unit) in RECORDINGS {
        std::fs::copy(repository(&format!("fixtures/recorded/go/profiles/{file}.pb.gz")), sandbox.path("p"))
            .unwrap();
        let flags = format!(
            "tool pprof -symbolize=none -tree -nodecount=0 -nodefraction=0 -edgefraction=0 -unit={unit} p"
        );
        let mut nodes = parse_tree(&Outcome::of(sandbox.program(&go).args(flags.split(' '))).text());
        nodes.retain(|node| node.cum > 0.0);
        let hotspots = sandbox.run("hotspots p --json").json();
        let theirs =
            |weight: fn(&Node) -> f64| nodes.iter().map(|node| (node.name.clone(), weight(node))).collect();
        assert_eq!(weights(&hotspots["functions"], "self"), theirs(|node| node.flat), "{file}");
        assert_eq!(weights(&hotspots["functions"], "inclusive"), theirs(|node| node.cum), "{file}");

        assert!(nodes.len() > 3, "{file}");
        for node in nodes.iter().take(ASKED_ABOUT) {
            for (command, theirs) in [("callers", &node.callers), ("callees", &node.callees)] {
                let ours =
                    Outcome::of(sandbox.command(command).args(["p", &node.name, "--whole-name", "--json"]))
                        .json();
                assert_eq!(
                    &weights(&ours["functions"], "weight"),
                    theirs,
                    "{file}: {command} of {}",
                    node.name
                );
            }
        }
    }
}

/// Parks goroutines under labels, and writes their profile.
const LABELLED: &str = r#"package main
import ("context"; "os"; "runtime/pprof"; "sync")
var ready sync.WaitGroup
func park() { ready.Done(); select {} }
func start(count int, labels ...string) {
    pprof.Do(context.Background(), pprof.Labels(labels...), func(context.Context) {
        for i := 0; i < count; i++ { ready.Add(1); go park() }
    })
}
func main() {
    start(1, "route", "/cart", "user", "ann"); start(2, "route", "/cart/add"); start(4, "route", "/home", "user", "ann")
    ready.Wait()
    pprof.Lookup("goroutine").WriteTo(os.Stdout, 0)
}
"#;

#[test]
#[ignore = "needs go"]
fn filters_agree_with_pprof() {
    let (go, sandbox) = (tool("go").unwrap(), Sandbox::with(&[("main.go", LABELLED)]));
    sandbox.write("labelled", sandbox.program(&go).args(["run", "main.go"]).output().unwrap().stdout);
    for file in ["cpu", "heap"] {
        let recorded = repository(&format!("fixtures/recorded/go/profiles/after.{file}.pb.gz"));
        std::fs::copy(recorded, sandbox.path(file)).unwrap();
    }
    let cases = [
        ("cpu", "ms", "focus=mallocgc"),
        ("cpu", "ms", r"ignore=^runtime\.(map|gc)"),
        ("cpu", "ms", r"hide=^runtime\.|strings"),
        ("cpu", "ms", r"focus=search/.*\.go ignore=mapaccess hide=^sort|slices"),
        ("heap", "B", "label=bytes=1kb:"),
        ("heap", "B", "label=bytes=:128b"),
        ("labelled", "", "label=route=/cart"),
        ("labelled", "", "label=route=add,home"),
        ("labelled", "", "label=user:ann,route:/home"),
    ];
    for (file, unit, filters) in cases {
        let flags: String = filters.split(' ').map(|filter| format!(" --{filter}")).collect();
        let peer = format!(
            "tool pprof -symbolize=none -tree -nodecount=0 -nodefraction=0 -edgefraction=0 -unit={unit}{} {file}",
            flags.replace("--label", "--tagfocus")
        );
        let report = Outcome::of(sandbox.program(&go).args(peer.split(' '))).text();
        let mut nodes = parse_tree(&report);
        nodes.retain(|node| node.cum > 0.0);
        assert!(!nodes.is_empty(), "{filters}");
        let ours = sandbox.run(&format!("hotspots {file} --json{flags}")).json();
        let theirs =
            |weight: fn(&Node) -> f64| nodes.iter().map(|node| (node.name.clone(), weight(node))).collect();
        assert_eq!(weights(&ours["functions"], "self"), theirs(|node| node.flat), "{filters}");
        assert_eq!(weights(&ours["functions"], "inclusive"), theirs(|node| node.cum), "{filters}");
        assert!(report.contains(&format!(" of {}{unit} total", ours["total"])), "{filters}: {report}");
    }
}
