//! Functions that share a name with another's definition, or whose own is hard to see.

use flameline_source::Recorded;

use crate::checkout::{Checkout, defined, v8};

#[test]
fn an_engines_built_in_is_not_the_workspaces_same_name() {
    let checkout = Checkout::of(&[("a.js", "function main() {}\nfunction read() {}")]);
    let built_in = Recorded { name: "read", file: Some(""), ..Recorded::default() };
    assert_eq!(checkout.place(&[v8("main", "a.js", 1, 14), built_in]), ["a.js:1", "elsewhere"]);
}

#[test]
fn the_c_librarys_names_are_not_those_of_a_program_that_qualifies_its_own() {
    Checkout::of(&[
        ("src/main.rs", "fn main() {}\nfn work() {}\nfn read() {}\nimpl A { fn clone(&self) {} }"),
        ("tools/plot.py", "def write(): pass"),
        ("src/glue.c", "void glue(void) {}"),
    ])
    .assert_names(&[
        ("app::work", "src/main.rs:2"),
        ("main", "src/main.rs:1"),
        ("glue", "src/glue.c:1"),
        ("read", "elsewhere"),
        ("clone", "elsewhere"),
        ("write", "elsewhere"),
    ]);
    Checkout::of(&[("a.cpp", "struct File {\n void open() {}\n void read() {}\n};")])
        .assert_names(&[("File::open()", "a.cpp:2"), ("read", "elsewhere")]);
}

#[test]
fn a_stray_script_has_no_part_in_a_c_program() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let program = names.map(|name| format!("void {name}(void) {{}}\n")).concat();
    let mut functions = names.map(|name| Recorded { name, ..Recorded::default() }).to_vec();
    functions.push(Recorded { name: "read", ..Recorded::default() });
    let places = Checkout::of(&[("a.c", &program), ("plot.py", "def read(): pass")]).place(&functions);
    assert_eq!(places[5..], ["a.c:6", "elsewhere"]);
}

#[test]
fn a_rust_type_is_not_another_modules_of_the_same_name() {
    Checkout::of(&[
        ("src/a.rs", "#[derive(Default)]\nstruct Builder;"),
        ("src/b.rs", "struct Builder;\nimpl Default for Builder { fn default() -> Self { Builder } }"),
    ])
    .assert_names(&[
        ("<app::a::Builder as core::default::Default>::default", "elsewhere"),
        ("<app::b::Builder as core::default::Default>::default", "src/b.rs:2"),
    ]);
}

#[test]
fn a_closure_in_a_macro_is_not_the_one_beside_it() {
    Checkout::of(&[("src/lib.rs", "fn f() {\n g(|a| a);\n assert!(g(|b| b));\n}")])
        .assert_names(&[("app::f::{{closure}}", "src/lib.rs:?")]);
}

#[test]
fn java_classes_without_a_name() {
    let text = "class A {\n void run() {\n  new Thread() {\n   public void run() {} };\n  class Local {\n   void run() {} }\n }\n}";
    Checkout::of(&[("A.java", text)]).assert_names(&[
        ("A.run()V", "A.java:2"),
        ("A$1.run()V", "A.java:4"),
        ("A$1Local.run()V", "A.java:6"),
    ]);
}

#[test]
fn cpp_behind_macros_and_conditionals() {
    let text = "\
GEO_NAMESPACE_BEGIN
class GEO_API Shape {
GEO_PRIVATE:
  GEO_INLINE int area(int side) const GEO_NOEXCEPT { return 1; }
  int area(unsigned side) { return 2; }
#ifdef GEO_WIDE
  long
#else
  int
#endif
  edges() { return 3; }
};
GEO_NAMESPACE_END
";
    Checkout::of(&[("shape.h", text)]).assert_names(&[
        ("geo::v2::Shape::area(int) const", "shape.h:4"),
        ("geo::v2::Shape::area(unsigned int)", "shape.h:5"),
        ("geo::v2::Shape::edges()", "shape.h:11"),
        ("other::Shape::edges()", "elsewhere"),
    ]);
}

#[test]
fn a_javascript_method_may_have_any_string_for_a_name() {
    let text = "x = {\nProgram() {},\n'Program:exit'() {},\n'Program[a], b'() {},\n[key]() {},\n};";
    let at = |name, line, col| v8(name, "a.js", line, col);
    assert_eq!(
        Checkout::of(&[("a.js", text)]).place(&[
            at("Program:exit", 3, 15),
            at("Program[a], b", 4, 16),
            at("", 5, 6)
        ]),
        ["a.js:3", "a.js:4", "a.js:5"]
    );
}

#[test]
fn a_class_that_a_bundler_renamed() {
    let checkout = Checkout::of(&[("a.ts", "class Cart {\n  constructor() {}\n}")]);
    assert_eq!(checkout.place(&[v8("_Cart", "a.ts", 2, 3)]), ["a.ts:2"]);
}

/// tsx runs a file as one long line, and leaves no source map behind.
#[test]
fn lines_of_a_transpiler_do_not_choose_between_same_named() {
    let text = "class A {\n  done() {}\n  next() {}\n}\nclass B {\n  done() {}\n}";
    let functions = [v8("done", "a.ts", 2, 300), v8("next", "a.ts", 2, 400)];
    assert_eq!(Checkout::of(&[("a.ts", text)]).place(&functions), ["a.ts:?", "a.ts:3"]);
}

#[test]
fn a_deleted_method_is_not_its_unsampled_same_name() {
    let text = "def first(): pass\nclass B:\n    def run(self): pass\ndef last(): pass\nclass C:\n    def run(self): pass";
    let at = |name, line| defined(name, "a.py", line);
    assert_eq!(
        Checkout::of(&[("a.py", text)]).place(&[at("first", 1), at("run", 5), at("last", 9)]),
        ["a.py:1", "a.py:?", "a.py:4"]
    );
}

#[test]
fn a_minified_name_stands_where_its_source_map_put_it() {
    let checkout = Checkout::of(&[("a.ts", "class Lexer {\n  constructor(text) {\n    work();\n  }\n}\n")]);
    assert_eq!(checkout.place(&[v8("x", "a.ts", 2, 14), v8("y", "a.ts", 3, 5)]), ["a.ts:2", "a.ts:?"]);
}
