//! More files of one name than are ever compared one by one.

use crate::checkout::{Checkout, v8};

fn monorepo() -> Checkout {
    let checkout = Checkout::of(&[("packages/p97/src/only.js", "function only() {}\n")]);
    for package in 0..150 {
        checkout.write(&format!("packages/p{package}/package.json"), "{}");
        checkout.write(&format!("packages/p{package}/src/index.js"), "function run() {}\n");
    }
    checkout
}

#[test]
fn the_longest_end_of_the_path_finds_the_file() {
    let functions =
        [v8("run", "/ci/packages/p99/src/index.js", 1, 13), v8("run", "/other/src/index.js", 1, 13)];
    assert_eq!(monorepo().place(&functions), ["packages/p99/src/index.js:1", "ask"]);
}

#[test]
fn a_neighbour_tells_which_package_was_deployed() {
    let functions = [v8("only", "/app/src/only.js", 1, 14), v8("run", "/app/src/index.js", 1, 13)];
    assert_eq!(monorepo().place(&functions)[1], "packages/p97/src/index.js:1");
}
