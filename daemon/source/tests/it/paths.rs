use std::path::Path;

use flameline_source::{PathMap, Place, Sources, Step, path_map_entry};

use crate::checkout::{Checkout, defined, executing, slashed};

const PARSE: &str = "def parse():\n    pass\n";
const MAIN: &str = "def main():\n    pass\n";

#[test]
fn each_step_answers_in_its_turn() {
    let mut checkout = Checkout::of(&[("a/x.py", PARSE), ("b/x.py", PARSE), ("main.py", MAIN)]);
    checkout.path_map = PathMap::new(&checkout.root(), [("/ci", "a"), ("/ci/a", "b")]);
    let url = format!("file://{}/a/x.py", slashed(&checkout.root()));
    let pathless = flameline_source::Recorded { name: "main.main", ..Default::default() };
    let functions = [
        defined("parse", "/ci/a/x.py", 1),
        defined("parse", &url, 1),
        defined("parse", "./b/x.py", 1),
        defined("parse", "/far/b/x.py", 1),
        pathless,
    ];
    assert_eq!(checkout.place(&functions), ["b/x.py:1", "a/x.py:1", "b/x.py:1", "b/x.py:1", "main.py:1"]);
    let step = |place| if let Place::Workspace(found) = place { found.step } else { panic!() };
    let steps: Vec<Step> = checkout.places(&functions).into_iter().map(step).collect();
    assert_eq!(steps, [Step::PathMap, Step::RecordedPath, Step::RecordedPath, Step::Suffix, Step::Name]);
}

#[test]
fn windows_paths_ignore_letter_case() {
    let mut checkout = Checkout::of(&[("src/Log.py", PARSE), ("other/x.py", PARSE)]);
    checkout.path_map = PathMap::new(&checkout.root(), [(r"d:\Build", "other")]);
    let paths = [
        r"C:\dev\SRC\log.py",
        "file:///C:/dev/src/Log.py",
        r"src\Log.py",
        r"\\nas\dev\src\Log.py",
        r"D:\build\x.py",
    ];
    let expected = ["src/Log.py:1", "src/Log.py:1", "src/Log.py:1", "src/Log.py:1", "other/x.py:1"];
    assert_eq!(checkout.place(&paths.map(|path| defined("parse", path, 1))), expected);
}

#[test]
fn two_files_with_one_suffix_are_a_question_that_one_answer_settles() {
    let (a, b) = ("package pkg\nfunc A() {}", "package pkg\nfunc B() {}");
    let mut checkout =
        Checkout::of(&[("x/pkg/a.go", a), ("y/pkg/a.go", a), ("x/pkg/b.go", b), ("y/pkg/b.go", b)]);
    let functions = [defined("pkg.A", "/app/pkg/a.go", 2), defined("pkg.B", "/app/pkg/b.go", 2)];
    assert_eq!(checkout.place(&functions), ["ask", "ask"]);

    let entry = path_map_entry("/app/pkg/a.go", &checkout.root().join("y/pkg/a.go"), &checkout.root());
    assert_eq!(entry, ("/app".into(), "y".into()));
    checkout.path_map = PathMap::new(&checkout.root(), [entry]);
    assert_eq!(checkout.place(&functions), ["y/pkg/a.go:2", "y/pkg/b.go:2"]);
}

#[test]
fn an_answer_always_leads_back_to_the_chosen_file() {
    for recorded in
        [r"C:\app\src\x.py", "webpack://app/./src/x.py", "x.py", "../src/x.py", "/x.py", "/app/renamed.py"]
    {
        let mut checkout = Checkout::of(&[("a/src/x.py", PARSE), ("b/src/x.py", PARSE)]);
        let root = checkout.root();
        checkout.path_map = PathMap::new(&root, [path_map_entry(recorded, &root.join("b/src/x.py"), &root)]);
        assert_eq!(checkout.place(&[defined("parse", recorded, 1)]), ["b/src/x.py:1"], "{recorded}");
    }
    assert_eq!(
        path_map_entry("/ci/src/a.rs", Path::new("/w/src/a.rs"), Path::new("/w")),
        ("/ci".into(), ".".into())
    );
}

#[test]
fn the_root_that_other_files_share_breaks_a_tie() {
    let checkout = Checkout::of(&[("main.py", MAIN), ("tools/main.py", MAIN), ("log/x.py", PARSE)]);
    assert_eq!(checkout.place(&[defined("main", "/ci/main.py", 1)]), ["ask"]);
    assert_eq!(
        checkout.place(&[defined("main", "/ci/main.py", 1), defined("parse", "/ci/log/x.py", 1)])[0],
        "main.py:1"
    );
}

#[test]
fn a_librarys_file_is_not_the_workspaces() {
    let checkout = Checkout::of(&[("main.py", MAIN), ("utils.py", PARSE), ("shop/x.py", PARSE)]);
    let functions = [
        defined("main", "/ci/main.py", 1),
        defined("parse", "/venv/lib/python3.12/site-packages/requests/utils.py", 1),
        defined("parse", "/usr/lib/python3.12/email/utils.py", 1),
        defined("parse", "/opt/lib/utils.py", 200),
        defined("quote", "/opt/other/utils.py", 1),
        defined("parse", "/venv/lib/python3.12/site-packages/shop/x.py", 1),
    ];
    assert_eq!(
        checkout.place(&functions),
        ["main.py:1", "elsewhere", "elsewhere", "elsewhere", "elsewhere", "shop/x.py:1"]
    );
}

#[test]
fn dependencies_inside_the_workspace_are_not_its_own() {
    let checkout = Checkout::of(&[("node_modules/p/index.js", "function f() {}")]);
    let path = slashed(&checkout.root().join("node_modules/p/index.js"));
    assert_eq!(
        checkout.place(&[defined("f", &path, 1), defined("f", "/ci/node_modules/p/index.js", 1)]),
        ["elsewhere"; 2]
    );
}

#[test]
fn each_function_under_a_base_name_finds_its_own_file() {
    let checkout = Checkout::of(&[("util.py", PARSE), ("b/util.py", MAIN)]);
    let functions = ["parse", "main", "absent"].map(|name| executing(name, "util.py", 2));
    assert_eq!(checkout.place(&functions), ["util.py:1", "b/util.py:1", "elsewhere"]);
}

#[test]
fn ignored_folders_are_not_searched() {
    let checkout =
        Checkout::of(&[(".gitignore", "build/\n"), ("build/lib/x.py", PARSE), ("src/lib/x.py", PARSE)]);
    assert_eq!(checkout.place(&[defined("parse", "/ci/lib/x.py", 1)]), ["src/lib/x.py:1"]);
}

#[test]
fn every_root_is_searched() {
    let mut checkout = Checkout::of(&[("main.py", MAIN), ("../lib/log/x.py", PARSE)]);
    checkout.sources = Sources::new(vec![checkout.root(), checkout.beside("lib")]);
    assert_eq!(
        checkout.place(&[defined("main", "/a/main.py", 1), defined("parse", "/b/log/x.py", 1)]),
        ["main.py:1", "log/x.py:1"]
    );
}

#[test]
fn only_new_and_deleted_files_change_the_index() {
    let checkout = Checkout::of(&[(".gitignore", "build/\n"), ("main.py", MAIN)]);
    let parse = [defined("parse", "/ci/x.py", 1)];
    assert_eq!(checkout.place(&parse), ["elsewhere"]);
    checkout.write("build/y.py", PARSE);
    assert!(
        !checkout.sources.files_changed(&["main.py", "build/y.py"].map(|name| checkout.root().join(name)))
    );
    checkout.write("src/x.py", PARSE);
    assert!(checkout.sources.files_changed(&[checkout.root().join("src/x.py")]));
    assert_eq!(checkout.place(&parse), ["src/x.py:1"]);
    std::fs::remove_dir_all(checkout.root().join("src")).unwrap();
    assert!(checkout.sources.files_changed(&[checkout.root().join("src")]));
}

#[test]
fn other_languages_use_the_recorded_line() {
    let checkout = Checkout::of(&[("lib/cart.rb", "class Cart\n  def total\n  end\nend\n")]);
    let functions =
        [defined("Cart#total", "/app/lib/cart.rb", 2), defined("Cart#gone", "/app/lib/cart.rb", 90)];
    assert_eq!(checkout.place(&functions), ["lib/cart.rb:2", "lib/cart.rb:?"]);
}

#[test]
fn source_is_read_as_editors_save_it() {
    let checkout = Checkout::of(&[]);
    checkout.write(
        "wide.py",
        "\u{feff}\r\ndef parse():\r\n    pass\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    checkout.write("latin.py", b"# caf\xe9\ndef parse(): pass\n");
    assert_eq!(
        checkout.place(&[defined("parse", "wide.py", 2), defined("parse", "latin.py", 2)]),
        ["wide.py:2", "latin.py:2"]
    );
}

#[test]
fn between_two_checkouts_the_profiles_own_folder_wins() {
    let mut checkout = Checkout::of(&[("src/x.py", PARSE), ("../twin/src/x.py", PARSE)]);
    checkout.sources = flameline_source::Sources::new(vec![checkout.root(), checkout.beside("twin")]);
    checkout.path_map = PathMap::new(&checkout.beside("twin"), [("", ""); 0]);
    let pathless = flameline_source::Recorded { name: "x.parse", ..Default::default() };
    let paths = ["/ci/src/x.py", "src/x.py", "x.py"].map(|path| defined("parse", path, 1));
    for function in paths.into_iter().chain([pathless]) {
        let Place::Workspace(found) = &checkout.places(&[function])[0] else { panic!("{function:?}") };
        assert_eq!(found.file.path(), checkout.beside("twin").join("src").join("x.py"));
    }
}

#[test]
fn a_common_base_name_is_told_by_its_folders() {
    let checkout = Checkout::of(&[]);
    (0..40).for_each(|package| checkout.write(&format!("p{package}/x.py"), PARSE));
    checkout.write("q/p7/x.py", PARSE);
    let functions =
        ["/ci/p3/x.py", "/ci/q/p7/x.py", r"C:\ci\P9\X.py", "x.py"].map(|path| defined("parse", path, 1));
    assert_eq!(checkout.place(&functions), ["p3/x.py:1", "q/p7/x.py:1", "p9/x.py:1", "elsewhere"]);
}
