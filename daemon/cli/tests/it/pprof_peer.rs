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
