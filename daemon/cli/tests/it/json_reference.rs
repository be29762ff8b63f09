//! docs/json.md against real reports. Its tables are read as a schema, so each key and type in them is checked.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::{Outcome, Sandbox, keys, page, quoted, repository};

/// Checks a report of a real recording, which alone has counts.
pub fn check(report: &Value, heading: &str) {
    Schema::of(&page("json.md")).check_object(report, heading);
}

struct Schema {
    /// The headings that no report has matched yet.
    unseen: BTreeSet<String>,
    /// By heading and key, the type.
    objects: BTreeMap<String, BTreeMap<String, String>>,
}

impl Schema {
    /// A table row gives keys and their type. A line that starts `Every key of [X]` adds those of X.
    fn of(page: &str) -> Self {
        let (mut objects, mut inherited) = (BTreeMap::<String, BTreeMap<_, _>>::new(), Vec::new());
        let mut heading = "";
        for line in page.lines().take_while(|line| *line != "## Warning codes") {
            match line.trim_end_matches(" |").split(" | ").collect::<Vec<_>>()[..] {
                _ if line.starts_with("##") => heading = line.trim_start_matches(['#', ' ']),
                _ if line.starts_with("Every key of [") => inherited.push((heading, link(line).unwrap())),
                [names, kind, ..] if names.starts_with("| `") => {
                    let typed = quoted(names).map(|key| (key.to_owned(), kind.to_owned()));
                    objects.entry(heading.to_owned()).or_default().extend(typed);
                }
                _ => {}
            }
        }
        // The page goes from the whole to its parts, so the last to inherit are inherited from.
        for (heir, other) in inherited.into_iter().rev() {
            let keys = objects[other].clone();
            objects.get_mut(heir).unwrap().extend(keys);
        }
        Self { unseen: objects.keys().cloned().collect(), objects }
    }

    fn check_object(&mut self, value: &Value, heading: &str) {
        let types = self.objects[heading].clone();
        let documented: BTreeSet<&str> = types.keys().map(String::as_str).collect();
        assert_eq!(keys(value), documented, "the report's keys, and those under `{heading}` in docs/json.md");
        self.unseen.remove(heading);
        types.iter().for_each(|(key, kind)| self.check(&value[key], kind, key));
    }

    fn check(&mut self, value: &Value, kind: &str, key: &str) {
        let fits = match (value, kind.trim_end_matches(" or null")) {
            (Value::Null, _) => kind.ends_with(" or null"),
            (Value::Array(items), kind) if kind.starts_with("list of ") => {
                return items.iter().for_each(|item| self.check(item, &kind["list of ".len()..], key));
            }
            (Value::Object(_), kind) if kind.starts_with('[') => {
                return self.check_object(value, link(kind).unwrap());
            }
            (Value::String(word), kind) => kind == "text" || quoted(kind).any(|allowed| allowed == word),
            (Value::Number(_), "number") | (Value::Bool(_), "boolean") => true,
            _ => false,
        };
        assert!(fits, "docs/json.md gives `{key}` as {kind}, but it is {value}");
    }
}

fn link(text: &str) -> Option<&str> {
    Some(text.split_once('[')?.1.split_once(']')?.0)
}

#[test]
fn every_key_is_documented_with_its_type() {
    let sandbox = Sandbox::with(&[
        ("both", "f 10 30\n"),
        ("old/a.py", "ROUNDS = 1\n\n\ndef f():\n    return spin(ROUNDS)\n"),
        ("new/a.py", "ROUNDS = 3\n\n\ndef f():\n    return spin(ROUNDS)\n"),
        ("before", "f (a.py:5) 1000\ng 1000\n"),
        ("after", "f (a.py:5) 3000\ng 1000\n"),
    ]);
    let both = sandbox.path("both");
    let run = |line: &str| {
        let mut command = sandbox.command(line);
        command.current_dir(repository("fixtures/recorded/python")).arg("--json");
        let outcome = Outcome::of(if line == "info" { command.arg(&both) } else { &mut command });
        serde_json::from_str::<Value>(&outcome.stdout).unwrap_or_else(|_| panic!("{line}: {outcome:?}"))
    };
    let (one, runs) =
        ("profiles/repeats/after-1.speedscope.json", "profiles/repeats/before* profiles/repeats/after*");
    let reports = [
        ("delta", format!("delta {runs} --match follow --normalize duration")),
        ("delta", "delta profiles/before.cprofile.prof profiles/after.cprofile.prof".to_owned()),
        ("delta", "delta ../../demo/runs".to_owned()),
        ("check", format!("check {runs} --max-increase 1 --max-total-increase 1")),
        ("hotspots", format!("hotspots {one}")),
        ("callers and callees", format!("callers {one} parse")),
        ("annotate", format!("annotate {runs} --match follow --root after")),
        ("annotate --function", format!("annotate {runs} --root after --function parse")),
        ("info", format!("info {one}")),
        ("info", "info ../../formats/otlp/v1.10.pb".to_owned()),
        ("info", "info".to_owned()),
    ];
    let mut schema = Schema::of(&page("json.md"));
    reports.iter().for_each(|(heading, line)| schema.check_object(&run(line), heading));
    let blame = sandbox.run("blame before after --baseline-root old --root new --json").text();
    schema.check_object(&serde_json::from_str(&blame).unwrap(), "blame");
    let cases = crate::cases::recording().run("check runs --json").stdout;
    schema.check_object(&serde_json::from_str(&cases).unwrap(), "check");
    // The recorder's tests check these.
    assert_eq!(Vec::from_iter(schema.unseen), ["Counts"], "no report has these");
}

#[test]
fn every_csv_column_is_documented_in_order() {
    let (sandbox, page) = (Sandbox::with_sides(), page("json.md"));
    for line in ["delta a b --csv", "hotspots b --csv"] {
        let text = sandbox.run(line).text();
        let header = text.lines().next().unwrap();
        assert!(page.lines().any(|line| line == header), "docs/json.md lacks {header}");
    }
}
