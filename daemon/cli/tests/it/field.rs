//! Files as other profilers' users have them. `fixtures/field/cases.json` gives each one's right answer.

use regex::Regex;
use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, function, gzip, repository};

#[test]
fn every_case_holds() {
    let folder = repository("fixtures/field");
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(folder.join("cases.json")).unwrap()).unwrap();
    let sandbox = Sandbox::with(&[]);
    let faults = cases.iter().flat_map(|case| {
        let arguments: Vec<_> =
            case["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
        let outcome = Outcome::of(sandbox.command(&arguments.join(" ")).arg("--json").current_dir(&folder));
        faults(&case["expect"], &outcome).into_iter().map(|fault| format!("{}: {fault}", case["name"]))
    });
    assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
}

fn faults(expect: &Value, outcome: &Outcome) -> Vec<String> {
    let mut faults = Vec::new();
    let mut check = |holds: bool, what: String| faults.extend((!holds).then_some(what));
    if let Some(pattern) = expect["stderr"].as_str() {
        // The regex crate has no look-ahead.
        let negated = pattern.strip_prefix("(?is)^(?!.*").and_then(|rest| rest.strip_suffix(')'));
        let regex = Regex::new(&negated.map_or(pattern.to_owned(), |inner| format!("(?i){inner}"))).unwrap();
        check(regex.is_match(&outcome.stderr) == negated.is_none(), format!("it says {:?}", outcome.stderr));
    }
    check(outcome.code == Some(expect["exit"].as_i64().unwrap_or(0) as i32), format!("{outcome:?}"));
    let Ok(report) = serde_json::from_str::<Value>(&outcome.stdout) else { return faults };

    let rows = report["functions"].as_array().unwrap();
    let is_close = |found: f64, wanted: &Value| (found - wanted.as_f64().unwrap()).abs() <= 1e-4 * found;
    let found_total = report.get("current").unwrap_or(&report)["total"].as_f64().unwrap();
    let own = |row: &Value| row["self"].get("current").unwrap_or(&row["self"]).as_f64().unwrap();
    let named = |part: String| rows.iter().filter(move |row| row["name"].as_str().unwrap().contains(&part));
    if let Some(unit) = expect.get("unit") {
        check(report["unit"] == *unit, format!("the unit is {}", report["unit"]));
    }
    if let Some(total) = expect.get("total") {
        check(is_close(found_total, total), format!("the total is {found_total}"));
    }
    for (name, weight) in expect["self"].as_object().into_iter().flatten() {
        let found: Vec<_> = named(name.clone()).map(own).filter(|&it| it > 0.0).collect();
        check(found.len() == 1 && is_close(found[0], weight), format!("{name} has {found:?}"));
    }
    for name in expect["absent"].as_array().into_iter().flatten() {
        let is_absent = named(name.as_str().unwrap().into()).all(|row| own(row) == 0.0);
        check(is_absent, format!("{name} has weight"));
    }
    if expect["all_paired"] == true {
        let unpaired: Vec<_> = rows.iter().filter(|row| row["observed"] != "both").collect();
        check(!rows.is_empty() && unpaired.is_empty(), format!("unpaired: {unpaired:?}"));
    }
    faults
}

#[test]
fn negative_values_make_a_difference_only_where_one_is_asked_for() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("allocs", std::fs::read(repository("fixtures/field/go-allocs-delta.pb.gz")).unwrap());
    assert!(sandbox.run("delta allocs --json").json()["baseline"].is_object());

    sandbox.run("snapshot allocs allocs -o saved");
    for line in ["hotspots allocs --json", "delta allocs allocs --json", "delta saved --json"] {
        let warnings = sandbox.run(line).json()["warnings"].to_string();
        assert!(
            warnings.contains("allocs: the negative values of") && !warnings.contains("unused"),
            "{warnings}"
        );
    }
}

#[test]
fn samplys_symbol_file_is_read_with_its_profile_and_stays_in_a_snapshot() {
    let profile = std::fs::read(repository("fixtures/formats/firefox/samply.json")).unwrap();
    let libs = serde_json::from_slice::<Value>(&profile).unwrap()["libs"].take();
    let id = &libs.as_array().unwrap().iter().find(|lib| lib["name"] == "w").unwrap()["breakpadId"];
    let library =
        json!({ "debug_id": id, "known_addresses": [[0x1172, 0]], "symbol_table": [{ "symbol": 0 }] });
    let sandbox = Sandbox::with(&[]);
    sandbox.write("runs/profile.json.gz", gzip(&profile));
    sandbox.write(
        "runs/profile.json.syms.json",
        json!({ "string_table": ["spin"], "data": [library] }).to_string(),
    );

    sandbox.run("snapshot runs runs -o saved");
    for side in ["runs/profile.json.gz", "runs", "runs/*", "saved"] {
        assert_eq!(
            function(&sandbox.run(&format!("hotspots {side} --json")).json(), "spin")["self"],
            20.0,
            "{side}"
        );
    }
}
