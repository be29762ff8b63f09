//! A case that changed is recorded alone, and can be chosen with `--case`.

use serde_json::json;

use super::Project;
use super::cases::case;

const LIBRARY: &str = "def spin(n):\n    total = 0\n    for at in range(n):\n        total += at * at\n    return total\n\n\n\
                       def circle():\n    return spin(SIZE)\n\n\ndef square():\n    return spin(900_000)\n";
const TESTS: &str = "import pytest, shop\n\n\n@pytest.mark.parametrize('shape', ['circle', 'square'])\n\
                     def test_area(shape):\n    getattr(shop, shape)()\n";

fn project() -> Project {
    Project::commit(&[("shop.py", &LIBRARY.replace("SIZE", "900_000")), ("test_a.py", TESTS)])
}

#[test]
#[ignore = "needs pytest, py-spy"]
fn a_slower_case_gets_its_hunk_and_its_own_samples() {
    let project = project();
    project.write("shop.py", &LIBRARY.replace("SIZE", "5_400_000"));
    project.run("flameline record --against HEAD --precision 10 -- pytest -q").text();
    let blame = project.run("flameline blame --json").json();
    assert!(blame["headline"].as_str().unwrap().contains("× slower, from shop.py:9"), "{blame:#}");
    assert_eq!(blame["hunks"][0]["cases"], json!(["test_a.py::test_area[circle]"]));

    let functions = |options: &str| project.run(&format!("flameline delta --top 0 {options}")).text();
    let [whole, alone] = ["", "--case CIRCLE"].map(functions);
    assert!(whole.contains("square") && alone.contains("circle") && !alone.contains("square"), "{alone}");
    let own = project.run("flameline blame --case circle --json").json();
    assert!(own["hunks"][0]["line"] == 9 && !own["hunks"][0]["proof"].is_null(), "{own:#}");
    let refused = project.run("flameline delta --case square");
    assert!(refused.code == Some(2) && refused.stderr.contains("not recorded alone"), "{refused:?}");

    // A snapshot keeps the case's hunk, and the next recording leaves nothing of this one.
    project.run("flameline snapshot -o ../saved.json").text();
    assert_eq!(project.run("flameline blame --json ../saved.json").json()["headline"], blame["headline"]);
    project.record("-- pytest -q").text();
    assert_eq!(project.run("find .flameline -name .cases -o -name earlier").text(), "");
}

#[test]
#[ignore = "needs pytest"]
fn bisect_follows_one_case_while_another_hides_it() {
    let project = project();
    let slower = LIBRARY.replace("SIZE", "3_600_000");
    let steps = [("both", slower.replace("900_000", "9")), ("later", slower.replace("900_000", "8"))];
    project.run("git commit -q --allow-empty -m nothing").text();
    for (subject, library) in steps {
        project.write("shop.py", &library);
        project.run(&format!("git commit -qam {subject}")).text();
    }
    let line = "flameline bisect HEAD~3 --case circle --profiler none --precision 8 --json -- pytest -q";
    let found = project.run(line).json();
    assert_eq!(found["subject"], "both");
    // Four times the work.
    assert!((200.0..420.0).contains(&found["cost"]["percent"].as_f64().unwrap()), "{found:#}");
}

#[test]
#[ignore = "needs pytest"]
fn a_slower_fixture_is_found_outside_the_cases() {
    let fixture =
        |seconds| format!("import pytest, time\n@pytest.fixture\ndef shop(): time.sleep({seconds})\n");
    let project =
        Project::commit(&[("conftest.py", &fixture(0.1)), ("test_a.py", "def test_a(shop): pass\n")]);
    project.write("conftest.py", &fixture(0.7));
    let report = project.run("flameline record --against HEAD --profiler none --json -- pytest -q").json();
    let outside = &report["measured"]["outside_cases"];
    let added = outside["current"].as_f64().unwrap() - outside["baseline"].as_f64().unwrap();
    assert!((450.0..800.0).contains(&added) && outside["cost"]["verdict"] == "increased", "{report:#}");
    assert_eq!(case(&report, "test_a")["cost"]["verdict"], "noise");
}
