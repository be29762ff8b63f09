//! The generated files are esbuild's output for `CART`.

use crate::checkout::{Checkout, v8};

const CART: &str = "\
type N = number;

export function total(xs: N[]): N {
  return xs.reduce((a, b) => a + b, 0);
}
export class Cart {
  constructor(readonly xs: N[]) {}
  sum(): N { return total(this.xs); }
}
";

const MINIFIED: &str = "\
function o(r){return r.reduce((t,n)=>t+n,0)}var e=class{constructor(t){this.xs=t}xs;sum(){return o(this.xs)}};export{e as Cart,o as total};
//# sourceMappingURL=app.js.map
";

const MINIFIED_MAP: &str = r#"{
  "version": 3,
  "sources": ["../src/cart.ts"],
  "mappings": "AAEO,SAASA,EAAMC,EAAY,CAChC,OAAOA,EAAG,OAAO,CAACC,EAAGC,IAAMD,EAAIC,EAAG,CAAC,CACrC,CACO,IAAMC,EAAN,KAAW,CAChB,YAAqBH,EAAS,CAAT,QAAAA,CAAU,CAAV,GACrB,KAAS,CAAE,OAAOD,EAAM,KAAK,EAAE,CAAG,CACpC",
  "names": ["total", "xs", "a", "b", "Cart"]
}"#;

const INLINE: &str = "\
function total(xs) {
  return xs.reduce((a, b) => a + b, 0);
}
class Cart {
  constructor(xs) {
    this.xs = xs;
  }
  xs;
  sum() {
    return total(this.xs);
  }
}
export {
  Cart,
  total
};
//# sourceMappingURL=data:application/json;base64,ewogICJ2ZXJzaW9uIjogMywKICAic291cmNlcyI6IFsiLi4vc3JjL2NhcnQudHMiXSwKICAibWFwcGluZ3MiOiAiQUFFTyxTQUFTLE1BQU0sSUFBWTtBQUNoQyxTQUFPLEdBQUcsT0FBTyxDQUFDLEdBQUcsTUFBTSxJQUFJLEdBQUcsQ0FBQztBQUNyQztBQUNPLE1BQU0sS0FBSztBQUFBLEVBQ2hCLFlBQXFCLElBQVM7QUFBVDtBQUFBLEVBQVU7QUFBQSxFQUFWO0FBQUEsRUFDckIsTUFBUztBQUFFLFdBQU8sTUFBTSxLQUFLLEVBQUU7QUFBQSxFQUFHO0FBQ3BDOyIsCiAgIm5hbWVzIjogW10KfQo=
";

fn place_minified(checkout: &Checkout) -> Vec<String> {
    let at = |name, before: &str| {
        v8(name, "file:///ci/dist/app.js", 1, (MINIFIED.find(before).unwrap() + before.len() + 1) as u32)
    };
    checkout.place(&[at("o", "function o"), at("", "reduce("), at("e", "constructor"), at("sum", "sum")])
}

const IN_CART: [&str; 4] = ["src/cart.ts:3", "src/cart.ts:4", "src/cart.ts:7", "src/cart.ts:8"];

#[test]
fn a_minified_bundle_in_an_ignored_folder() {
    let files = [
        (".gitignore", "dist"),
        ("src/cart.ts", CART),
        ("dist/app.js", MINIFIED),
        ("dist/app.js.map", MINIFIED_MAP),
    ];
    assert_eq!(place_minified(&Checkout::of(&files)), IN_CART);
}

#[test]
fn an_ignored_folder_of_a_project_below_the_root() {
    let files = [
        (".gitignore", "dist"),
        ("web/package.json", ""),
        ("web/src/cart.ts", CART),
        ("web/dist/app.js", MINIFIED),
        ("web/dist/app.js.map", MINIFIED_MAP),
    ];
    assert_eq!(place_minified(&Checkout::of(&files))[0], "web/src/cart.ts:3");
}

#[test]
fn sources_named_by_url() {
    let map = MINIFIED_MAP.replace("../src", "webpack://shop/./src");
    assert_eq!(
        place_minified(&Checkout::of(&[
            ("src/cart.ts", CART),
            ("dist/app.js", MINIFIED),
            ("dist/app.js.map", &map)
        ])),
        IN_CART
    );
}

#[test]
fn a_bundled_dependency_is_not_the_workspaces() {
    let map = MINIFIED_MAP.replace("../src", "../node_modules/shop");
    let files = [("node_modules/shop/cart.ts", CART), ("dist/app.js", MINIFIED), ("dist/app.js.map", &map)];
    assert_eq!(place_minified(&Checkout::of(&files)), ["elsewhere"; 4]);
}

#[test]
fn a_broken_map_leaves_the_build_output() {
    let files = [("src/cart.ts", CART), ("dist/app.js", MINIFIED), ("dist/app.js.map", &MINIFIED_MAP[..60])];
    assert_eq!(place_minified(&Checkout::of(&files)), ["dist/app.js:1"; 4]);
}

#[test]
fn an_inline_map_and_a_source_edited_since_the_build() {
    let at = |name, line, col| v8(name, "/ci/dist/cart.js", line, col);
    let functions = [at("total", 1, 15), at("", 2, 20), at("Cart", 5, 14), at("sum", 9, 6)];
    let checkout = Checkout::of(&[("src/cart.ts", CART), ("dist/cart.js", INLINE)]);
    assert_eq!(checkout.place(&functions), IN_CART);
    checkout.write("src/cart.ts", format!("\n\n\n\n\n{CART}"));
    assert_eq!(
        checkout.place(&functions),
        ["src/cart.ts:8", "src/cart.ts:9", "src/cart.ts:12", "src/cart.ts:13"]
    );
}

#[test]
fn a_bundles_top_level_is_no_files() {
    let map = r#"{"version":3,"sources":["a.ts","b.ts"],"names":[],"mappings":"AAAA;ACAA"}"#;
    let bundle = "a();\nb();\n//# sourceMappingURL=app.js.map";
    let checkout =
        Checkout::of(&[("app.js", bundle), ("app.js.map", map), ("a.ts", "a();"), ("b.ts", "b();")]);
    assert_eq!(checkout.place(&[v8("", "app.js", 1, 1)]), ["app.js:?"]);
}
