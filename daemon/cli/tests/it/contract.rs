//! What scripts rely on. Add to these lists freely; to change or remove an entry is to break someone's script.

use crate::support::{Sandbox, keys};

const READING: &str = "--thread all, --thread 0, --weight samples, --root ., --max-input 64MiB, --timeout 5m, \
    --unit ns, --unit us, --unit ms, --unit s, --unit bytes, --unit count";
const RANKING: &str = "--match exact, --match name-file, --match follow, --basis self, --basis inclusive, \
    --metric share, --metric absolute";
const TWO_SIDES: &str = "--baseline-thread 0, --normalize total";
const TABLE: &str = "--json, --top 0";
const FILE: &str = "-o out, --out out";
const PICTURE: &str = "--width 800, --max-depth 0, --inverted, --min-width 0.5, --font-size 10, --no-labels, \
    --raw-names, --palette hot, --palette module, --widths current, --widths combined";

#[test]
fn every_command_takes_its_options() {
    let commands: [(&str, &[&str]); 11] = [
        ("svg b", &[READING, FILE, PICTURE]),
        ("diff a b", &[RANKING, TWO_SIDES, FILE, PICTURE]),
        ("delta a b", &[READING, RANKING, TWO_SIDES, TABLE, FILE, "--csv"]),
        ("hotspots b", &[RANKING, TABLE, FILE, "--csv"]),
        ("callers b lex", &[TABLE, FILE]),
        ("callees b main", &[TABLE, FILE]),
        ("filter lex b", &[FILE]),
        ("annotate a b", &[TWO_SIDES, TABLE, "--root ."]),
        ("info b", &[TABLE, FILE]),
        ("convert b", &["--to folded, --to speedscope, --to pprof -o out"]),
        ("check a b --max-increase 99", &[TWO_SIDES, TABLE, "--format text, --format markdown"]),
    ];
    let sandbox = Sandbox::with_sides();
    for (command, groups) in commands {
        for option in groups.iter().flat_map(|group| group.split(", ")) {
            let outcome = sandbox.run(&format!("{command} {option}"));
            assert_eq!(outcome.code, Some(0), "{command} {option}: {}", outcome.stderr);
        }
    }
}

#[test]
fn the_defaults_stay() {
    let sandbox = Sandbox::with_sides();
    let picture = "--width 1400 --max-depth 32 --min-width 0.1 --font-size 12 --palette hot --widths current";
    let defaults = [
        ("svg b", picture),
        ("diff a b", "--basis inclusive --metric share --widths current"),
        ("delta a b --json", "--basis self --metric share --unit count"),
        ("check a b --max-increase 99 --json", "--basis self"),
    ];
    for (line, spelled_out) in defaults {
        assert_eq!(sandbox.run(line).text(), sandbox.run(&format!("{line} {spelled_out}")).text(), "{line}");
    }
    sandbox.write("many", (1..=25).map(|number| format!("f{number} 1\n")).collect::<String>());
    assert!(sandbox.run("hotspots many").text().contains("5 more rows"));
}

#[test]
fn the_json_keeps_its_keys() {
    let weights = "baseline current delta share_delta";
    let side = "path sha256 runs total unattributed";
    let delta = "match basis metric unit baseline current total_delta total_delta_percent functions warnings";
    let expected = [
        ("delta a b", "", delta),
        ("delta a b", "/baseline", side),
        ("delta a b", "/current", side),
        ("delta a b", "/functions/0", "name file line col observed moved self inclusive paired_with verdict"),
        ("delta a b", "/functions/0/self", weights),
        ("delta a b", "/functions/0/inclusive", weights),
        ("delta a b", "/warnings/0", "code message"),
        ("hotspots b", "", "unit total unattributed warnings functions"),
        ("hotspots b", "/functions/0", "name file line col self inclusive"),
        ("callers b lex", "", "unit total functions"),
        ("callers b lex", "/functions/0", "name file line col weight"),
        ("callees b main", "/functions/0", "name file line col weight"),
        ("annotate b", "/annotations/0", "path line kind name label"),
    ];
    let sandbox = Sandbox::with_sides();
    sandbox.write("src/parse.js", "\n".repeat(11) + "function parse() {}\n");
    for (line, pointer, wanted) in expected {
        let report = sandbox.run(&format!("{line} --json")).json();
        let present = keys(report.pointer(pointer).unwrap());
        assert!(wanted.split(' ').all(|key| present.contains(key)), "{line} {pointer}: {present:?}");
    }
}
