//! Nothing that a profile or a source map says leads to a file outside the workspace.

use flameline_source::{PathMap, Recorded};

use crate::checkout::{Checkout, defined, slashed, v8};

const SECRET: &str = "function f() {}";

#[test]
fn recorded_paths_do_not_leave() {
    let mut checkout = Checkout::of(&[("../secret.js", SECRET), ("src/a.js", "")]);
    checkout.path_map = PathMap::new(&checkout.root(), [("/ci", "."), (".", "src")]);
    let root = slashed(&checkout.root());
    let paths = [
        "../secret.js".into(),
        r"src\..\..\secret.js".into(),
        "../../secret.js".into(),
        "/ci/../secret.js".into(),
        format!("{root}/../secret.js"),
        format!("file://{root}/%2e%2e/secret.js"),
        format!("file://{root}/..%2fsecret.js"),
        slashed(&checkout.beside("secret.js")),
    ];
    let functions: Vec<Recorded> = paths.iter().map(|path| defined("f", path, 1)).collect();
    assert_eq!(checkout.place(&functions), ["elsewhere"; 8]);
}

#[cfg(unix)]
#[test]
fn links_do_not_leave() {
    use std::os::unix::fs::symlink;
    let checkout = Checkout::of(&[("../out/secret.js", SECRET), ("real.js", "function g() {}")]);
    symlink(checkout.beside("out/secret.js"), checkout.root().join("link.js")).unwrap();
    symlink(checkout.beside("out"), checkout.root().join("folder")).unwrap();
    symlink("real.js", checkout.root().join("alias.js")).unwrap();
    let by_name = Recorded { name: "f", ..Recorded::default() };
    let functions = [
        defined("f", "link.js", 1),
        defined("f", "/ci/folder/secret.js", 1),
        by_name,
        defined("g", "alias.js", 1),
    ];
    assert_eq!(checkout.place(&functions), ["elsewhere", "elsewhere", "elsewhere", "real.js:1"]);
}

/// As on macOS, where `/tmp` is `/private/tmp`.
#[cfg(unix)]
#[test]
fn a_root_may_itself_be_a_link() {
    let mut checkout = Checkout::of(&[("a.js", SECRET)]);
    std::os::unix::fs::symlink(checkout.root(), checkout.beside("link")).unwrap();
    checkout.sources = flameline_source::Sources::new(vec![checkout.beside("link")]);
    assert_eq!(checkout.place(&[defined("f", &slashed(&checkout.root().join("a.js")), 1)]), ["a.js:1"]);
    assert_eq!(checkout.sources.spelling(&checkout.root().join("a.js")), checkout.beside("link/a.js"));
}

#[test]
fn source_maps_do_not_leave() {
    let map = |source| format!(r#"{{"version":3,"sources":["{source}"],"names":[],"mappings":"AAAA"}}"#);
    let checkout = Checkout::of(&[
        ("../secret.ts", SECRET),
        ("../outside.map", &map("work/inside.ts")),
        ("inside.ts", SECRET),
        ("a.js", "function f() {}\n//# sourceMappingURL=../outside.map"),
        ("b.js", "function f() {}\n//# sourceMappingURL=b.js.map"),
        ("b.js.map", &map("../secret.ts")),
    ]);
    assert_eq!(checkout.place(&[v8("f", "a.js", 1, 11), v8("f", "b.js", 1, 11)]), ["a.js:1", "b.js:1"]);
}
